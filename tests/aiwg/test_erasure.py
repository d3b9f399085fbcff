import shutil

import pytest
from aiwg_files import CONTEXT, SIDECAR, TEXT, entry, fact
from support import claude_lines

from compound_memory.core.store.journal import Transaction

DOOMED, KEPT = "Zebrafish is the code name.", "Builds run on Linux."
PURGE = ("purge", "notes/plan.md", "--dependent-action", "delete")


@pytest.fixture
def project(theirs):
    theirs.raw = theirs.write_intake("plan.md", f"{DOOMED}\n")
    theirs.write_facts(fact(DOOMED, source=theirs.raw), fact(KEPT))
    theirs.write_entries(entry("name", "Zebrafish", source=theirs.raw), entry("queue", "NATS"))
    theirs.write_output("zebrafish.md", theirs.raw)
    theirs.write_output("zebrafish-2.md", theirs.raw, pending=True)
    return theirs


def test_no_file_that_we_keep_or_adopted_from_holds_the_words(project):
    project.apply("use")
    project.apply(*PURGE)
    assert project.holding("Zebrafish") == []
    assert project.lines() == [KEPT] and project.entries() == {"NATS": "active"} and project.is_settled()


def test_the_views_are_clean_if_the_process_dies_right_after_the_receipt(project, monkeypatch):
    project.apply("use")
    operation_id = project.json(*PURGE)["operationId"]

    def die(self):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Transaction, "finish", die)
        assert project.run(*PURGE, "--confirm", "--operation-id", operation_id)[0] == 130
    assert not {project.root / name for name in (TEXT, SIDECAR, CONTEXT)} & set(project.holding("Zebrafish"))
    assert project.integrity() == "ok"
    project.add("Logs are kept for a week.")
    assert project.holding("Zebrafish") == []


def test_an_unrelated_change_does_not_void_the_preview(project):
    project.apply("use")
    operation_id = project.json(*PURGE)["operationId"]
    project.add("Logs are kept for a week.")
    project.json(*PURGE, "--confirm", "--operation-id", operation_id)
    assert project.lines() == [KEPT, "Logs are kept for a week."]


@pytest.mark.parametrize(("name", "added"), [(TEXT, b"Typed by hand.\n"), (SIDECAR, b"}")])
def test_a_purge_waits_for_repair_where_a_view_was_edited(project, name, added):
    project.apply("use")
    edited = (project.root / name).read_bytes() + added
    project.write(name, edited)
    error = project.json(*PURGE, code=1)["error"]
    assert error["code"] == "UNADOPTED_EDITS" and "repair" in error["message"]
    assert (project.root / name).read_bytes() == edited
    project.apply("repair")
    project.apply(*PURGE)
    assert project.holding("Zebrafish") == []


def test_an_old_view_does_not_bring_purged_words_back(project):
    project.apply("use")
    old = {name: (project.root / name).read_bytes() for name in (TEXT, SIDECAR, CONTEXT)}
    project.apply(*PURGE)
    shutil.rmtree(project.private)
    for name, content in old.items():
        project.write(name, content)
    project.apply("repair")
    assert project.holding("Zebrafish") == []


def test_configured_files_lose_only_the_erased_facts(project):
    project.save(".aiwg/memory/line-memory.config.json", {"path": ".aiwg/f.txt", "metadataPath": ".aiwg/f.json"})
    (project.root / TEXT).rename(project.root / ".aiwg/f.txt")
    (project.root / SIDECAR).rename(project.root / ".aiwg/f.json")
    project.apply("use")
    project.apply(*PURGE)
    assert project.holding("Zebrafish") == [] and project.is_settled()
    assert (project.root / ".aiwg/f.txt").read_text() == f"{KEPT}\n"


def test_aiwgs_copy_of_a_transcript_goes_with_ours(theirs):
    theirs.write_intake("chat.jsonl", claude_lines([f"Decision: {DOOMED}"]), "sessions")
    theirs.apply("use")
    theirs.apply("sessions", "sync")
    theirs.apply("purge", theirs.json("sessions", "list")["items"][0]["sessionId"])
    assert theirs.holding("Zebrafish") == [] and theirs.is_settled()
