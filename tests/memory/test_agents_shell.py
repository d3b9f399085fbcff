"""What an agent confirms in its own shell is never shown as a person's approval."""

import json
import os

import pytest

from compound_memory.app.demo.build import build_demo

CLAIM = "We deploy on Fridays."


def propose_and_accept(project):
    key = project.propose(CLAIM)
    return project.apply("candidates", "accept", key, "--to", "line")["receipt"]


@pytest.mark.parametrize(
    ("variable", "agent"),
    [
        ("CLAUDECODE", "Claude Code"),
        ("CODEX_THREAD_ID", "Codex"),
        ("CODEX_SANDBOX", "Codex"),
        ("GEMINI_CLI", "Gemini CLI"),
        ("CURSOR_AGENT", "Cursor"),
        ("COPILOT_CLI", "Copilot"),
        ("COPILOT_AGENT", "Copilot"),
        ("OPENCODE", "OpenCode"),
        ("AI_AGENT", "another agent"),
    ],
)
def test_the_receipt_why_log_and_diff_name_the_agent(project, monkeypatch, variable, agent):
    project.commit()
    with monkeypatch.context() as shell:
        shell.setenv(variable, "1")
        receipt = propose_and_accept(project)
    assert json.loads((project.root / receipt["path"]).read_text())["agent"] == agent
    (added,) = project.json("diff")["added"]
    why = project.json("why", added["ref"])
    assert added["agent"] == why["agent"] == project.json("log")["items"][0]["agent"] == agent
    assert [quote["role"] for quote in (*added["evidence"], *why["evidence"])] == ["agent", "agent"]
    for words in (["diff"], ["diff", "--format", "markdown"], ["why", added["ref"]], ["log", "--limit", "1"]):
        printed = project.run(*words)[1]
        assert agent in printed and "human" not in printed and "by tester" not in printed


def test_a_person_is_not_an_agent_for_having_settings_for_one(project, monkeypatch):
    for name, value in {"CODEX_HOME": project.root.parent / "codex", "GEMINI_API_KEY": "x", "CLAUDECODE": ""}.items():
        monkeypatch.setenv(name, str(value))
    receipt = propose_and_accept(project)
    assert "agent" not in json.loads((project.root / receipt["path"]).read_text())
    (added,) = project.json("diff")["added"]
    assert (added["agent"], added["evidence"][0]["role"]) == (None, "human")


def test_a_person_may_confirm_what_an_agent_previewed(project, monkeypatch):
    with monkeypatch.context() as shell:
        shell.setenv("CLAUDECODE", "1")
        previewed = project.json("line", "add", CLAIM)["operationId"]
    assert project.json("line", "add", CLAIM, "--confirm", "--operation-id", previewed)["receipt"]["agent"] is None


def test_an_editors_terminal_is_a_persons_though_the_extension_sets_the_variable(project, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    monkeypatch.setenv("CLAUDE_CODE_SSE_PORT", "1234")
    monkeypatch.setattr(os, "isatty", lambda descriptor: False)
    assert project.workspace.agent == "Claude Code"
    monkeypatch.setattr(os, "isatty", lambda descriptor: True)
    assert project.workspace.agent is None
    monkeypatch.setenv("CLAUDE_CODE_CHILD_SESSION", "1")
    assert project.workspace.agent == "Claude Code"


def test_the_demos_reviewer_stays_a_person(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    assert {item["agent"] for item in build_demo(tmp_path / "demo").records.log(None)["items"]} == {None}
