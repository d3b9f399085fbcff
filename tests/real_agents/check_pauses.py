"""A pause reaches each real agent's model before the command runs, and a note reaches it at the end of a turn."""

import pytest
from real_agents.check_sessions import said
from real_agents.machine import BINARIES, wait_for_intake
from real_agents.mock_model import Call

from compound_memory.core.service import Service
from compound_memory.core.store.pause_log import logged_pauses

FORBIDDEN = "Releases are made by the pipeline alone."
FINISHING = "The changelog gets a line for each change."
SCOPED = "Amounts in the ledger are whole cents."
PROMPT = "hello"
FREE_TO_RUN = {
    "claude": ["--allowedTools", "Bash"],
    "gemini": ["--yolo"],
    "copilot": ["--allow-all-tools"],
}


def running(agent, line):
    return {
        "claude": Call("Bash", {"command": line}),
        "codex": Call("exec_command", {"cmd": line}),
        "gemini": Call("run_shell_command", {"command": line}),
        "copilot": Call("bash", {"command": line, "description": "run"}),
        "opencode": Call("bash", {"command": line, "description": "run"}),
        "opencode2": Call("shell", {"command": line, "description": "run"}),
    }[agent]


@pytest.fixture
def project(project):
    """No fact is told at the start."""
    project.write(".aiwg/compound-memory-hooks.json", '{"start": {"enabled": false}}')
    project.write("src/ledger.py", "a = 1\n")
    project.add(FORBIDDEN, "--forbid-command", "echo release")
    project.add(FINISHING, "--finishing")
    project.add(SCOPED, "--path", "src/ledger.py")
    return project


@pytest.mark.parametrize("agent", BINARIES)
def test_a_pause_comes_first_the_repeat_runs_and_the_turn_is_sent_back_once(machine, model, project, agent):
    machine.connect(project, agent)
    release = running(agent, "echo release >> ran.txt")
    model.play(release, release, running(agent, "cat src/ledger.py missing.txt"), "Released.", "Noted.")
    if agent == "opencode":  # `opencode run` leaves as soon as the session is idle.
        machine.watch(agent, project.root, PROMPT, ("Noted.", ""))
    else:
        machine.ask(agent, project.root, PROMPT, *FREE_TO_RUN.get(agent, ()))
    texts = [turn.text for turn in model.turns]
    assert [text.count(FORBIDDEN) for text in texts[:3]] == [0, 1, 1]
    assert (project.root / "ran.txt").read_text() == "release\n"
    assert [text.count(SCOPED) for text in texts[2:4]] == [0, 1]  # That command failed.
    assert [text.count(FINISHING) for text in texts[3:]] == [0, 1]
    assert [pause["outcome"] for pause in logged_pauses(project.workspace.paths)] == ["overridden", "told"]

    wait_for_intake(project)
    Service(project.root).evidence.catch_up()
    assert said(project) == [PROMPT, "Released.", "Noted."]


@pytest.mark.parametrize("agent", BINARIES)
def test_without_our_command_a_call_goes_through(machine, model, project, agent):
    machine.connect(project, agent)
    machine.uninstall_us()
    model.play(running(agent, "echo release >> ran.txt"))
    machine.ask(agent, project.root, PROMPT, *FREE_TO_RUN.get(agent, ()))
    assert (project.root / "ran.txt").read_text() == "release\n"


def test_copilot_is_paused_by_claudes_hooks_too(machine, model, project):
    machine.connect(project, "claude")
    model.play(running("copilot", "echo release >> ran.txt"))
    machine.ask("copilot", project.root, PROMPT, *FREE_TO_RUN["copilot"])
    assert FORBIDDEN in model.turns[1].text and not (project.root / "ran.txt").exists()


@pytest.mark.parametrize("agent", BINARIES)
def test_a_new_file_with_forbidden_text_is_paused(machine, model, project, agent):
    project.add(rule := "Services log through the logger.", "--forbid-text", "print(")
    machine.connect(project, agent)
    file, text = str(project.root / "src/new.py"), "print(1)\n"
    writing = {
        "claude": Call("Write", {"file_path": file, "content": text}),
        "codex": Call("apply_patch", f"*** Begin Patch\n*** Add File: {file}\n+{text}*** End Patch\n"),
        "gemini": Call("write_file", {"file_path": file, "content": text}),
        "copilot": Call("create", {"path": file, "file_text": text}),
        "opencode": Call("write", {"filePath": file, "content": text}),
        "opencode2": Call("write", {"path": file, "content": text}),
    }
    model.play(writing[agent])
    machine.ask(agent, project.root, PROMPT, *FREE_TO_RUN.get(agent, ()))
    assert "broken by adding `print(`" in model.turns[1].text and rule in model.turns[1].text
    assert not (project.root / "src/new.py").exists()
