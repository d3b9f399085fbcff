import json
import shutil

import pytest
from aiwg_files import CONTEXT, SIDECAR, TEXT, AiwgProject, entry, fact, sha
from support import FAKE_TOKEN

from compound_memory.core.aiwg import rendering, views

FIRST, SECOND, THIRD = "Builds run on Linux.", "The cache expires after ten minutes.", "Refunds need two approvals."


@pytest.fixture
def project(ours):
    ours.first, ours.second = ours.add(FIRST, "--source-ref", "note:planning"), ours.add(SECOND)
    ours.entry = ours.set("database", "Postgres")
    ours.commit()
    return ours


def saved(project):
    return {name: (project.root / name).read_bytes() for name in (TEXT, SIDECAR, CONTEXT)}


def restore(project, files):
    for name, content in files.items():
        project.write(name, content)


def lose_private_store(project):
    shutil.rmtree(project.private)


def test_views_have_aiwgs_formats_and_stay_out_of_git(project):
    project.apply("line", "retire", project.second, "--by", project.first, "--reason", "merged")
    sidecar, store = project.load(SIDECAR), project.load(CONTEXT)
    assert project.lines() == [FIRST] and sidecar["schemaVersion"] == "aiwg.line-memory.v1"
    first, second = sidecar["entries"][project.first], sidecar["entries"][project.second]
    assert list(first) == list(fact("x")) and first["digest"] == sha(FIRST)
    assert (first["sources"][0]["ref"], first["sources"][0]["reviewer"]) == ("note:planning", "tester")
    assert (second["status"], second["disposition"]["replacement"]) == ("superseded", project.first)
    assert (store["workspaceId"], store["revision"]) == (sha("shop"), 1)
    assert list(store["entries"][project.entry]) == list(entry("a", "b"))
    assert "line-memory" not in project.git("status", "--porcelain", "-uall")
    assert "Linux" not in next(project.private.glob("views-*")).read_text()


def test_an_added_line_is_neither_overwritten_nor_served_until_repair(project):
    project.write(TEXT, f"{FIRST}\n{SECOND}\n{THIRD}\n")
    status = project.json("status")
    assert status["lineMemory"]["integrity"] == "repairable" and "compound-memory repair" in status["nextActions"]
    assert "Refunds" not in json.dumps(status)
    assert "repair" in project.apply("line", "add", "Logs are kept for a week.")["notes"][0]
    assert project.lines() == [FIRST, SECOND, THIRD] and "Refunds" not in project.pack("refunds approvals")
    project.apply("repair")
    assert project.lines() == [FIRST, SECOND, "Logs are kept for a week.", THIRD]
    assert THIRD in project.pack("refunds approvals") and project.is_settled()


@pytest.mark.parametrize("private_store_lost", [False, True])
def test_a_deleted_line_is_archived(project, private_store_lost):
    if private_store_lost:
        lose_private_store(project)
    project.write(TEXT, f"{FIRST}\n")  # This is also what the text held before the second fact.
    project.apply("repair")
    assert project.facts("--all") == {FIRST: "active", SECOND: "archived"} and project.is_settled()


def test_a_changed_line_supersedes_the_old_one_and_can_be_undone(project):
    project.write(TEXT, f"{FIRST}\n{SECOND.replace('ten', 'five')}\n")
    repaired = project.apply("repair")
    assert "five" in project.json("why", project.json("why", project.second)["replacedBy"])["text"]
    project.apply("undo", repaired["operationId"])
    assert project.lines() == [FIRST, SECOND] and project.is_settled()


def test_a_retired_line_typed_again_comes_back(project):
    project.apply("line", "retire", project.first)
    project.write(TEXT, f"{SECOND}\n{FIRST}\n")
    project.apply("repair")
    assert project.json("why", project.first)["state"] == "active"


def test_aiwgs_adds_sources_and_retirements_are_adopted(project):
    known = project.load(SIDECAR)["entries"]
    known[project.first]["sources"].append({"ref": "note:retro", "reviewer": "lead"})
    added = fact(THIRD)
    project.write_facts(known[project.first], known[project.second] | {"status": "archived"}, added)
    project.apply("repair")
    assert project.facts("--all") == {FIRST: "active", SECOND: "archived", THIRD: "active"}
    assert project.json("why", added["id"])["text"] == THIRD
    assert set(project.json("why", project.first)["sources"]) == {"note:planning", "note:retro"}
    assert project.json("why", project.first)["approvedBy"] == "tester" and project.is_settled()


def test_reading_with_aiwg_or_saving_differently_is_no_edit(project):
    sidecar = project.load(SIDECAR)
    sidecar["entries"][project.first] |= {"accessCount": 9, "updatedAt": "2099-01-01T00:00:00.000Z"}
    project.save(SIDECAR, sidecar)
    project.write(TEXT, f"\ufeff{SECOND} \r\n\r\n{FIRST}")
    project.write(CONTEXT, json.dumps(project.load(CONTEXT), sort_keys=True))
    assert project.integrity() == "ok"
    project.add(THIRD)
    assert project.lines() == [FIRST, SECOND, THIRD]


def test_decomposed_accents_are_no_edit(ours):
    ours.add("The caf\u00e9 opens at nine.")
    ours.write(TEXT, "The cafe\u0301 opens at nine.\n")
    assert ours.integrity() == "ok"


def test_a_refresh_reads_only_the_facts_that_changed_and_gives_what_repair_would(project, monkeypatch):
    read, load = [], rendering.load_fact
    monkeypatch.setattr(rendering, "load_fact", lambda snapshot, handle: read.append(handle) or load(snapshot, handle))
    project.apply("line", "retire", project.second)
    assert read == [project.second] and project.is_settled()


@pytest.mark.parametrize("private_store_lost", [False, True])
def test_views_from_before_later_changes_are_only_behind(project, private_store_lost):
    old = saved(project)
    project.add(THIRD)
    project.apply("line", "retire", project.first)
    project.set("database", "SQLite")
    current = saved(project)
    restore(project, old)
    if private_store_lost:
        lose_private_store(project)
    assert project.integrity() == "ok"
    assert {step["action"] for step in project.json("repair")["steps"]} == {"rewrite view"}
    project.apply("repair")
    assert saved(project) == current and project.git("diff", "--stat") == "" and project.is_settled()


def test_another_branchs_views_are_only_behind(project):
    project.git("switch", "-qc", "idea")
    project.add(THIRD)
    project.apply("line", "retire", project.first)
    project.set("database", "SQLite")
    project.commit()
    project.git("switch", "-q", "main")
    assert project.integrity() == "ok"
    project.add("Logs are kept for a week.")
    assert project.lines() == [FIRST, SECOND, "Logs are kept for a week."]
    assert list(project.load(CONTEXT)["entries"]) == [project.entry]


def test_an_edit_to_a_view_that_is_behind_takes_back_nothing_that_was_pulled(project, tmp_path):
    project.git("clone", "-q", ".", tmp_path / "clone")
    clone = AiwgProject(tmp_path / "clone", git=False)
    assert clone.integrity() == "ok" and clone.json("use")["operationId"] is None
    clone.apply("repair")
    project.add(THIRD)
    project.apply("line", "retire", project.first)
    project.commit()
    clone.git("pull", "-q")
    assert clone.integrity() == "ok"
    clone.write(TEXT, f"{FIRST}\n{SECOND}\nTyped in the clone.\n")
    clone.apply("repair")
    assert clone.lines() == [SECOND, THIRD, "Typed in the clone."]


@pytest.mark.parametrize("written", [0, 1])
def test_a_crash_between_views_leaves_them_behind(project, monkeypatch, written):
    replace, done = views.replace_file, []

    def failing(path, chunks):
        if len(done) == written:
            raise OSError("The power failed")
        done.append(replace(path, chunks))

    with monkeypatch.context() as patch:
        patch.setattr(views, "replace_file", failing)
        assert "not refreshed" in project.apply("line", "add", THIRD)["notes"][0]
    assert project.integrity() == "ok"
    project.apply("repair")
    assert project.lines() == [FIRST, SECOND, THIRD] and project.is_settled()


def test_views_begun_afresh_delete_nothing(project):
    project.write_facts(fact(THIRD), fact(FIRST.replace("Linux", "macOS"), "archived"))
    project.write_entries(entry("queue", "NATS"))
    project.apply("repair")
    assert project.lines() == [FIRST, SECOND, THIRD]
    assert project.entries() == {"Postgres": "active", "NATS": "active"}


def test_the_same_words_under_two_handles_stay_one_active_fact(project):
    known = project.load(SIDECAR)["entries"].values()
    project.write_facts(*known, fact(FIRST), fact(SECOND))
    project.apply("repair")
    handles = {item["handle"] for item in project.json("line", "list")["items"]}
    assert handles == {project.first, fact(SECOND)["id"]} and project.is_settled()


def test_aiwgs_new_value_supersedes_ours(project):
    old = project.load(CONTEXT)["entries"][project.entry]
    project.write_entries(old | {"status": "superseded"}, entry("database", "SQLite", supersedes=project.entry))
    edited = saved(project)[CONTEXT]
    project.add(THIRD)
    assert saved(project)[CONTEXT] == edited and THIRD in project.lines()
    project.apply("repair")
    assert project.entries() == {"Postgres": "superseded", "SQLite": "active"} and project.is_settled()


def test_a_value_edited_by_hand_is_a_new_entry_that_the_repairer_approves(project):
    project.write(CONTEXT, saved(project)[CONTEXT].replace(b"Postgres", b"SQLite"))
    project.apply("repair", "--reviewer", "second")
    assert project.entries() == {"Postgres": "superseded", "SQLite": "active"}
    assert project.json("why", "database")["approvedBy"] == "second" and project.is_settled()


def test_edited_dates_and_deleted_entries_are_adopted(project):
    project.set("queue", "NATS")
    kept = project.load(CONTEXT)["entries"][project.entry]
    project.write_entries(kept | {"expiresAt": "2099-01-01T00:00:00Z"})
    project.apply("repair")
    assert project.entries() == {"Postgres": "active", "NATS": "revoked"}
    assert project.json("why", project.entry)["expiresAt"] == "2099-01-01T00:00:00Z" and project.is_settled()


@pytest.mark.parametrize("name", [SIDECAR, CONTEXT])
@pytest.mark.parametrize("content", [b'{"entries": {"Builds', b"", b"[]", b'{"schemaVersion": "v9", "entries": {}}'])
def test_a_corrupt_view_is_reported_and_kept(project, name, content):
    project.write(name, content)
    project.write(TEXT, f"{FIRST}\n{SECOND}\n{THIRD}\n")
    status = project.json("status", code=1)
    assert status["lineMemory"]["integrity"] == "invalid" and name in status["integrityFailures"][0]["detail"]
    project.add("Logs are kept for a week.")
    project.set("queue", "NATS")
    assert (project.root / name).read_bytes() == content
    project.apply("repair")
    assert [path.read_bytes() for path in (project.private / "discarded").iterdir()] == [content]
    assert len(project.lines()) == 4 and len(project.load(CONTEXT)["entries"]) == 2 and project.is_settled()


def test_use_leaves_a_corrupt_sidecar_and_mending_it_restores_the_handles(theirs):
    theirs.write_facts(original := fact(FIRST, source="note:planning"))
    whole = (theirs.root / SIDECAR).read_bytes()
    theirs.write(SIDECAR, whole[:-9])
    theirs.apply("use")
    assert (theirs.root / SIDECAR).read_bytes() == whole[:-9] and theirs.facts() == {FIRST: "active"}
    theirs.write(SIDECAR, whole)
    theirs.apply("repair")
    assert [item["handle"] for item in theirs.json("line", "list")["items"]] == [original["id"]]


def test_one_bad_entry_does_not_cost_the_others_their_handles(ours):
    ours.write_facts(good := fact(FIRST), fact(SECOND) | {"accessCount": "many"})
    ours.apply("repair")
    assert ours.json("why", good["id"])["text"] == FIRST and ours.lines() == [FIRST, SECOND]


def test_a_view_that_is_a_link_is_reported_and_not_written_through(project, tmp_path):
    (outside := tmp_path / "outside.txt").write_text("Not ours.\n")
    (project.root / TEXT).unlink()
    try:
        (project.root / TEXT).symlink_to(outside)
    except OSError:
        pytest.skip("this system does not allow links")
    project.add(THIRD)
    assert project.integrity() == "invalid" and "symbolic link" in project.json("repair")["notes"][0]
    assert outside.read_text() == "Not ours.\n"


def test_a_secret_in_a_record_does_not_reach_a_view(project, monkeypatch):
    with monkeypatch.context() as patch:  # As a merge could bring it.
        for owner in ("facts", "entries"):
            patch.setattr(f"compound_memory.core.{owner}.changes.screen", lambda *args, **options: None)
        project.add(f"Deploy with {FAKE_TOKEN} only.")
        project.set("deploy", f"with {FAKE_TOKEN}")
    assert not any(FAKE_TOKEN.encode() in content for content in saved(project).values())
    lose_private_store(project)
    assert project.integrity() == "ok"
