"""Hooks, answered in this process. Catch-ups run only when a test says so."""

import json
import os
import threading

import pytest
from filelock import FileLock
from hooking import added, skips
from support import Project, claude_lines

from compound_memory.app.agent import hooks
from compound_memory.core.hooks.answering import Hook
from compound_memory.core.hooks.catch_up_requests import Requests
from compound_memory.core.hooks.offers import MORE
from compound_memory.core.service import catch_up
from compound_memory.core.store.locking import locked
from compound_memory.core.store.paths import SETTINGS
from compound_memory.core.store.served import served_packs

FACT = "Uploads retry three times before they fail."
DECISION = "Decision: invoices are stored in Postgres."

pytestmark = pytest.mark.usefixtures("started", "full_start_pack")


@pytest.mark.parametrize(
    ("provider", "name"), [("claude", "UserPromptSubmit"), ("codex", "UserPromptSubmit"), ("gemini", "BeforeAgent")]
)
def test_start_gives_canonical_context_and_a_prompt_what_bears_on_it(project, hook, provider, name):
    below = project.write("src/a.py", "").parent
    assert hook("start", provider, cwd=below) is None
    project.set("db.engine", "Postgres")
    project.add(FACT)
    start = hook("start", provider, cwd=below)
    assert start["hookSpecificOutput"]["hookEventName"] == "SessionStart"
    assert "Postgres" in added(start) and FACT not in added(start)
    prompt = hook("prompt", provider, cwd=below, prompt="why do uploads retry?")
    assert prompt == {"hookSpecificOutput": {"hookEventName": name, "additionalContext": added(prompt)}}
    assert f"\n{'|' if provider == 'gemini' else '>'} {FACT}" in added(prompt)
    assert provider != "gemini" or not {"<", ">"} & set(added(prompt))  # It would escape them.
    assert hook("prompt", provider, cwd=below, prompt="thanks") is None
    assert hook("end", provider, cwd=below) is None
    assert len(served_packs(project.workspace.paths)) == 2 and skips(project) == []


def test_cursor_has_its_own_shapes_and_gets_each_pack_once(project, hook, tmp_path):
    project.set("db.engine", "Postgres")
    project.apply("use", "--provider", "cursor")
    sent = {"workspace_roots": [tmp_path, project.root], "cursor_version": "3", "transcript_path": None}
    assert list(hook("start", "cursor", **sent)) == ["additional_context"]
    reply = hook("prompt", "cursor", prompt="tune Postgres", **sent)
    assert reply["continue"] is True and "Postgres" in reply["additional_context"]
    assert hook("start", "claude", **sent) is None


def test_the_project_may_be_named_by_a_flag_or_variable_and_input_by_any_unicode(project, hook, monkeypatch):
    project.set("db.engine", "Postgres")
    for encoding in ("utf-8-sig", "utf-16"):
        assert hook("start", raw=(json.dumps({"cwd": str(project.root)}) + "\r\n").encode(encoding))
    assert hook("start", flags=["--root", project.root], cwd="/")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project.root))
    assert hook("start") and not hook("start", "codex")


def test_a_pack_in_wide_characters_fits_codex_and_a_cut_is_said(project, hook):
    for number in range(8):
        project.set(f"rule.n{number}", f"规则{number}：" + "数据库迁移必须经过审核。" * 40)
    whole, cut = (added(hook("start", provider, cwd=project.root)) for provider in ("claude", "codex"))
    assert whole.count("规则") == 8 and MORE not in whole
    assert 4000 < len(cut.encode()) <= 9000 and cut.endswith(f"</compound-memory-pack>\n{MORE}")


@pytest.mark.parametrize("raw", [b"", b"\xff\xfe\x00}", b"[{}]", b'{"prompt": 7, "cwd": [], "transcript_path": 1}'])
def test_bad_input_is_reported_until_a_prompt_is_served(project, hook, raw):
    assert hook("prompt", raw=raw, flags=["--root", project.root]) is None
    assert [(skip["event"], skip["provider"]) for skip in skips(project)] == [("prompt", "claude")]
    hook("prompt", cwd=project.root, prompt="uploads")
    assert skips(project) == []


def test_bad_flags_and_folders_without_memory_do_nothing(tmp_path, hook, started):
    blank = Project(tmp_path / "blank", use=False)
    for words in (["begin"], ["start", "vim"], ["start"], ["end"], ["prompt"]):
        assert hook(*words, cwd=blank.root, prompt="uploads") is None
    assert hook("start", flags=["--loud"]) is None
    assert not blank.private.exists() and not started


def test_broken_settings_are_reported_by_code(project, hook):
    sound = (project.root / SETTINGS).read_bytes()
    project.write(SETTINGS, "format = ")
    assert hook("start", cwd=project.root, transcript_path=project.write("s.jsonl", claude_lines([DECISION]))) is None
    catch_up.catch_up(project.root)
    project.write(SETTINGS, sound)
    assert ["INVALID_FORMAT" in skip["reason"] for skip in skips(project)] == [True, True]


def test_a_read_only_project_is_still_served(project, hook, started):
    project.add(FACT)
    project.private.chmod(0o500)
    try:
        if os.access(project.private, os.W_OK):
            pytest.skip("permissions do not bind this user")
        assert FACT in added(hook("prompt", cwd=project.root, prompt="uploads retry"))
    finally:
        project.private.chmod(0o700)
    assert not started


def test_catching_up_makes_only_evidence_and_pending_candidates(project, hook, home, tmp_path):
    def transcript(path, text, cwd):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(claude_lines([text], session=path.stem, cwd=cwd))
        return path

    def folder(root):
        return home / ".claude/projects" / "".join(letter if letter.isalnum() else "-" for letter in str(root))

    project.commit()
    transcript(folder(project.root) / "found.jsonl", "Decision: logs are kept for a week.", project.root)
    transcript(folder(tmp_path / "other") / "other.jsonl", "Decision: nobody uses tabs.", tmp_path / "other")
    hook("end", cwd=project.root, transcript_path=transcript(tmp_path / "named.jsonl", DECISION, project.root))
    hook("start", cwd=project.root, transcript_path=tmp_path / "not-written-yet.jsonl")
    catch_up.catch_up(project.root)
    assert [item["state"] for item in project.candidates()] == ["pending", "pending"]
    assert project.key_of("Postgres") and project.key_of("week")
    assert (project.git("status", "--short"), skips(project)) == ("", [])
    assert hook("prompt", cwd=project.root, prompt="where are invoices stored") is None


def test_a_session_started_in_another_project_is_not_imported(project, hook, tmp_path, monkeypatch):
    other = Project(tmp_path / "other")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(other.root))
    hook("end", cwd=project.root, transcript_path=other.write("s.jsonl", claude_lines([DECISION], cwd=other.root)))
    catch_up.catch_up(project.root)
    assert project.candidates() == []


def test_an_unreadable_transcript_is_reported(project, hook):
    hook("end", cwd=project.root, transcript_path=project.write("s.jsonl", "no known format"))
    catch_up.catch_up(project.root)
    assert "could not be read" in skips(project)[0]["reason"]


def test_a_held_lock_is_reported_at_once_and_made_good_later(project, hook, started, monkeypatch):
    project.add(FACT)
    sent = {"cwd": project.root, "transcript_path": project.write("s.jsonl", claude_lines([DECISION]))}
    monkeypatch.setattr("compound_memory.core.intake.catch_up.LOCK_SECONDS", 0.01)
    with locked(project.workspace):
        for _ in range(3):
            assert FACT in added(hook("prompt", prompt="uploads retry, wombat", **sent))
        (skip,) = skips(project)
        assert list(skip) == ["event", "provider", "reason", "at"] and "lock" in skip["reason"] and not started
        catch_up.catch_up(project.root)
        assert len(skips(project)) == 1 and not project.holding("wombat")
    hook("start", cwd=project.root)
    assert len(started) == 1
    catch_up.catch_up(project.root)
    assert skips(project) == [] and project.key_of("Postgres")


def test_a_sync_by_hand_clears_the_skip_too(project, hook):
    with locked(project.workspace):
        hook("end", cwd=project.root)
    assert skips(project)
    project.apply("sessions", "sync", project.write("s.jsonl", claude_lines([DECISION])))
    assert skips(project) == []


def test_one_catch_up_runs_at_a_time_and_prompts_seldom_start_one(project, hook, started):
    hook("start", cwd=project.root)
    catch_up.catch_up(project.root)
    hook("prompt", cwd=project.root, prompt="uploads")
    with FileLock(Requests(project.workspace.paths).lock):
        hook("end", cwd=project.root, transcript_path=project.write("s.jsonl", claude_lines([DECISION])))
        catch_up.catch_up(project.root)
    assert len(started) == 1 and project.candidates() == []


def test_a_slow_index_is_skipped_and_built_in_the_background(project, hook, started, monkeypatch):
    project.add(FACT)
    released = threading.Event()
    with monkeypatch.context() as patch:
        patch.setattr(Hook, "_gather", lambda _: released.wait())
        patch.setattr(hooks, "PACK_BY", 0.5)
        assert hook("prompt", cwd=project.root, prompt="uploads retry") is None
        released.set()
        for thread in threading.enumerate():
            if thread.name == hooks.PACK_THREAD:
                thread.join()
    assert "index" in skips(project)[0]["reason"] and len(started) == 1
    catch_up.catch_up(project.root)
    assert project.workspace.paths.index.exists()
    assert FACT in added(hook("prompt", cwd=project.root, prompt="uploads retry")) and skips(project) == []
