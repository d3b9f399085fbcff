import json
import os
import stat
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from support import FAKE_TOKEN, Project, claude_lines

from compound_memory.core import CompoundMemoryError, Memory
from compound_memory.core.service.facts import Facts
from compound_memory.core.store.locking import locked

ADD = ("line", "add", "The API listens on 8080.")


def test_a_preview_writes_nothing_and_its_id_ignores_the_clock(project):
    before = project.stored()
    ids = {
        Memory(project.root, clock=lambda year=year: datetime(year, 1, 1, tzinfo=UTC))
        .add_facts("A fact.")
        .preview()["operationId"]
        for year in (2026, 2030)
    }
    assert len(ids) == 1
    assert project.stored() == before


def test_a_refused_set_up_leaves_no_trace(tmp_path):
    project = Project(tmp_path / "p", use=False)
    assert project.error("use", "--confirm", "--operation-id", "0" * 64) == "STALE_PREVIEW"
    assert project.stored() == {}
    assert project.error(*ADD) == "NOT_SET_UP"


@pytest.mark.parametrize("wrong", ["sha256:" + "0" * 64, "", "abc", "*", "sha256:"])
def test_a_wrong_id_changes_nothing(project, wrong):
    before = project.stored()
    assert project.error(*ADD, "--confirm", "--operation-id", wrong) == "STALE_PREVIEW"
    assert project.stored() == before


def test_an_applied_id_is_a_duplicate_only_for_its_own_request(project):
    first = project.apply(*ADD)
    confirm = ("--confirm", "--operation-id", first["operationId"])
    again = project.json(*ADD, *confirm)
    assert (first["duplicate"], again["duplicate"]) == (False, True)
    assert again["receipt"]["receiptId"] == first["receipt"]["receiptId"]
    assert project.error("line", "add", "Something else.", *confirm) == "STALE_PREVIEW"
    assert project.json(*ADD)["operationId"] is None


def test_only_a_related_change_voids_a_preview(project):
    words = ("update", "decision", "db", "Postgres", "--source-ref", "note:a", "--reason", "agreed")
    previewed = project.json(*words)["operationId"]
    project.add("An unrelated fact.")
    project.set("cache", "Redis")
    assert project.json(*words)["operationId"] == previewed
    project.set("db", "MySQL")
    assert project.error(*words, "--confirm", "--operation-id", previewed) == "STALE_PREVIEW"


def test_an_id_does_not_confirm_in_another_workspace(project, tmp_path):
    other = Project(tmp_path / "other")
    assert other.error(*ADD, "--confirm", "--operation-id", project.json(*ADD)["operationId"]) == "STALE_PREVIEW"


def test_dry_run_beats_confirm_and_confirm_needs_an_id(project):
    previewed = project.json(*ADD)["operationId"]
    assert project.json(*ADD, "--dry-run", "--confirm", "--operation-id", previewed)["status"] == "preview"
    assert project.error(*ADD, "--confirm", code=2) == "USAGE"
    assert project.facts() == {}


def test_the_core_makes_and_checks_the_phrase(project):
    adding = Memory(project.root).add_facts("One fact.", "Another fact.")
    preview = adding.preview()
    assert preview["phrase"] == f"apply 2 {preview['operationId'][7:11]}"
    for typed in ("", "yes", "apply", "apply 1 " + preview["operationId"][7:11]):
        with pytest.raises(CompoundMemoryError, match="not the phrase"):
            adding.confirm_typed(preview, typed)
    assert project.facts() == {}
    adding.confirm_typed(preview, preview["phrase"])
    assert len(project.facts()) == 2


def test_a_receipt_says_who_and_why_and_holds_no_claim(project):
    result = project.apply(*ADD, "--reviewer", "lead", "--reason", f"agreed, {FAKE_TOKEN}")
    text = (project.root / result["receipt"]["path"]).read_text()
    assert json.loads(text)["reviewer"] == "lead"
    assert "agreed" in text and "listens" not in text and FAKE_TOKEN not in text


def test_records_hold_no_time_or_status_and_are_never_rewritten(project):
    handle = project.add("The API listens on 8080.")
    (record,) = (project.root / ".aiwg/memory/facts").iterdir()
    written = record.read_bytes()
    project.apply("line", "retire", handle)
    assert record.read_bytes() == written
    assert set(json.loads(written)) == {"schemaVersion", "handle", "value", "sources", "evidence", "anchors"}


def test_a_formatter_breaks_no_digest(project):
    project.add("The café opens at nine.")
    for path in (project.root / ".aiwg/memory").rglob("*.json"):
        reformatted = json.dumps(json.loads(path.read_bytes()), indent=4, sort_keys=True)
        path.write_bytes(reformatted.replace("\n", "\r\n").encode("utf-8-sig"))
    assert "opens at nine" in project.pack("café")
    assert project.findings() == []


def test_reading_leaves_git_status_clean(project, tmp_path):
    (tmp_path / "s.jsonl").write_text(claude_lines(["Decision: Builds run on ARM."]))
    handle = project.add("The API listens on 8080.")
    project.apply("wiki", "add", project.write("notes.md", "# Notes\n\nThe API is versioned.\n"))
    project.commit()
    project.apply("sessions", "sync", tmp_path / "s.jsonl")
    for words in (
        "status",
        "review",
        "check",
        "log",
        "maintain",
        "line list",
        "context API",
        "search API",
        f"why {handle}",
    ):
        assert project.run(*words.split())[0] == 0
    assert project.git("status", "--porcelain", "-uall") == ""


@pytest.mark.skipif(os.name == "nt", reason="POSIX modes")
def test_the_private_store_is_private_and_out_of_gits_reach(project):
    assert stat.S_IMODE(project.private.stat().st_mode) == 0o700
    assert project.private.is_relative_to(project.root / ".git")


def test_a_project_outside_git_keeps_its_private_store_after_git_init(tmp_path):
    project = Project(tmp_path / "p", git=False)
    project.propose("We use pnpm.")
    project.git("init", "-q")
    project.commit()
    assert len(project.candidates()) == 1
    assert "private" not in project.git("ls-files")


def test_a_renamed_folder_keeps_everything(project, tmp_path):
    project.set("db", "Postgres holds the orders.")
    project.propose("We use pnpm.")
    moved = Project(project.root.rename(tmp_path / "new name"), git=False, use=False)
    assert "Postgres" in moved.pack("orders")
    assert len(moved.candidates()) == 1
    assert moved.json("status")["lineMemory"]["integrity"] == "ok"


def test_two_projects_in_one_repository_do_not_share_a_queue(project):
    (project.root / "service").mkdir()
    project.apply("use", "--root", "service")
    project.json("candidates", "propose", "We use pnpm.", "--root", "service")
    assert project.candidates() == []
    assert len(Project(project.root / "service", git=False, use=False).candidates()) == 1


def test_a_held_lock_is_waited_for_a_bounded_time(project):
    impatient = replace(project.workspace, lock_seconds=0.05)
    adding = Facts(impatient).add(["A fact."])
    with locked(project.workspace), pytest.raises(CompoundMemoryError) as refusal:
        adding.confirm(adding.preview()["operationId"])
    assert refusal.value.code == "BUSY"


def test_use_and_status_warn_when_git_does_not_share_memory(project):
    project.add("A fact.")
    project.git("add", "-f", ".aiwg/memory/line-memory.txt")
    project.write(".gitignore", ".aiwg/\n")
    for warnings in (project.json("use")["notes"], project.json("status")["warnings"]):
        assert any("ignores .aiwg" in text for text in warnings)
        assert any("git rm --cached" in text for text in warnings)
