"""Why an agent does nothing, the line for the person, and sessions whose end nobody reported."""

import json
import os
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from filelock import FileLock
from hooking import added
from stand_ins import StandIn
from support import Project, claude_lines

from compound_memory.core.hooks.notice import take_notice
from compound_memory.core.intake import standing_intake
from compound_memory.core.llm.call_log import CallLog, Failure, save_call_log
from compound_memory.core.service import Service, catch_up

DECISION = "Decision: invoices are stored in Postgres."


@pytest.fixture(autouse=True)
def on_path(monkeypatch):
    monkeypatch.setenv("PATH", os.pathsep.join([os.environ["PATH"], str(Path(sys.executable).parent)]))


def agent(project, name="claude"):
    return next(each for each in project.json("status", code=None)["agents"] if each["name"] == name)


def test_status_follows_an_agent_from_unwired_to_running(project, hook, monkeypatch):
    StandIn("codex")
    assert "codex       not wired" in project.run("status")[1] and not agent(project, "codex")["advice"]
    project.apply("use", "--provider", "codex")
    (advice,) = agent(project, "codex")["advice"]
    assert "/hooks" in advice and advice in project.run("status")[1]
    hook("start", "codex", cwd=project.root)
    status = agent(project, "codex")
    assert (list(status["lastRan"]), status["advice"], agent(project)["lastRan"]) == (["start"], [], {})
    monkeypatch.setenv("PATH", str(project.root))
    status = agent(project, "codex")
    assert not status["commandFound"] and "not on PATH" in status["advice"][0]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (" 2>${null-/dev/null}; exit 0; trap {continue}", "", "earlier release"),
        ("SubagentStart", "Other", "incomplete"),
        ('"hooks"', "// hooks", "could not be checked"),
    ],
)
def test_status_says_when_the_wiring_is_due_for_another_use(project, old, new, words):
    project.apply("use", "--provider", "claude")
    file = project.root / ".claude/settings.json"
    file.write_text(file.read_text().replace(old, new))
    assert words in agent(project)["advice"][0]


def test_in_a_subfolder_status_names_the_agents_that_do_not_look_upwards(project):
    project.apply("use", "--provider", "claude", "--provider", "codex", "--provider", "gemini")
    project.write(".claude/settings.local.json", '{"enabledMcpjsonServers": ["compound-memory"]}')  # It writes this.
    below = Project(project.root / "src", git=False, use=False)

    def lost():
        return [name for name in ("claude", "codex", "gemini") if "this subfolder" in str(agent(below, name)["advice"])]

    assert lost() == ["claude", "gemini"] and "this subfolder" not in project.run("status")[1]
    project.apply("use", "--provider", "claude", "--local")
    assert lost() == ["gemini"]


def test_a_worktree_is_told_what_was_never_committed(tmp_path):
    project = Project(tmp_path / "project", use=False)
    project.commit()
    project.apply("use", "--provider", "claude")
    project.git("worktree", "add", "-q", tmp_path / "tree")
    tree = Project(tmp_path / "tree", git=False, use=False)
    status = tree.json("status", code=1)
    assert "Commit its .aiwg" in status["warnings"][0] and status["nextActions"] == []
    assert "lacks .claude/settings.json" in agent(tree)["advice"][0]


def test_the_person_hears_once_a_day_and_the_model_never(project, hook, monkeypatch):
    assert hook("start", cwd=project.root) is None
    project.set("db.engine", "Postgres")
    project.propose("Releases are cut on Tuesdays.")
    assert "systemMessage" not in hook("start", "copilot", cwd=project.root)
    with monkeypatch.context() as scripted:
        scripted.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
        assert "systemMessage" not in hook("start", cwd=project.root)
    reply = hook("start", cwd=project.root)
    assert "1 lesson waits" in reply["systemMessage"] and "lesson" not in added(reply) and "Tuesday" not in str(reply)
    assert "systemMessage" not in hook("start", "codex", cwd=project.root)


def test_a_failure_of_the_model_is_told_once_before_the_count(project):
    project.propose("Releases are cut on Tuesdays.")
    paths, now = project.workspace.paths, datetime.now(UTC)
    save_call_log(paths, CallLog(failure=Failure(code="MODEL_LOGIN_NEEDED", message="Log in.", at=now.isoformat())))
    first, again, tomorrow = (take_notice(paths, now + timedelta(days)) for days in (0, 0, 1))
    assert "your model" in first and not again and "1 lesson" in tomorrow


def test_the_console_catches_up_only_where_an_agent_is_wired(project, home, monkeypatch):
    log = home / ".claude/projects" / str(project.root).replace("/", "-") / "s1.jsonl"
    log.parent.mkdir(parents=True)
    log.write_text(claude_lines([DECISION], cwd=project.root))
    evidence = Service(project.root).evidence
    assert not evidence.catch_up()
    project.apply("use", "--provider", "claude")
    monkeypatch.setattr(standing_intake, "LOCK_SECONDS", 0)
    with FileLock(project.private / "lock"):
        assert not evidence.catch_up()
    assert evidence.catch_up() and project.key_of("Postgres") and not evidence.catch_up()


def test_the_end_of_a_turn_is_imported_and_only_a_sessions_end_is_sent_to_the_model(project, hook, tmp_path):
    model = StandIn()
    project.apply("use", "--extractor", "claude")
    record = json.loads(claude_lines([DECISION], cwd=project.root)) | {"timestamp": datetime.now(UTC).isoformat()}
    (log := tmp_path / "session.jsonl").write_text(json.dumps(record) + "\n")
    for event, calls in (("Stop", 0), ("SessionEnd", 1)):
        hook("end", "codex", cwd=project.root, transcript_path=log, hook_event_name=event)
        catch_up.catch_up(project.root)
        assert (project.json("status")["sessions"], len(model.calls)) == (1, calls)


def test_copilot_gets_claudes_hooks_in_its_own_shape_unless_it_has_its_own(project, hook, monkeypatch):
    project.set("db.engine", "Postgres")
    monkeypatch.setenv("COPILOT_PROJECT_DIR", str(project.root))
    assert "Postgres" in hook("start", cwd=project.root)["additionalContext"]
    project.apply("use", "--provider", "copilot")
    assert hook("start", cwd=project.root) is None and not agent(project)["lastRan"]


def test_hooks_that_are_switched_off_are_named(project):
    project.apply("use", "--provider", "claude")
    project.write(".claude/settings.local.json", '{"disableAllHooks": true}')
    project.write(".aiwg/compound-memory-hooks.json", '{"prompt": {"enabled": false}}')
    _, out, err = project.run("status")
    assert "`disableAllHooks` in .claude/settings.local.json" in out + err and "hooks.json: prompt." in out + err


def test_use_moves_the_hook_after_a_call_to_before_it(project):
    project.apply("use", "--provider", "claude")
    file = project.root / ".claude/settings.json"
    current = file.read_text()
    file.write_text(current.replace("PreToolUse", "PostToolUse").replace("hook before", "hook tool"))
    assert "earlier release" in agent(project)["advice"][0]
    project.apply("use", "--provider", "claude")
    assert json.loads(file.read_text()) == json.loads(current)
