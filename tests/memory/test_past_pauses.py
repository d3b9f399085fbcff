import json

import pytest
from support import FAKE_TOKEN, claude_lines, claude_use

from compound_memory.core.history import past_calls

RULE = "Changes reach main through pull requests."


def codex_log(*items):
    said = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Tidy the app."}]}
    head = {"type": "session_meta", "payload": {"id": "c1", "cwd": "/moved", "timestamp": "2026-03-05T10:00:00Z"}}
    records = [head, *({"type": "response_item", "payload": item} for item in (said, *items))]
    return "".join(json.dumps({"timestamp": "2026-03-05T10:00:00Z", **record}) + "\n" for record in records)


@pytest.fixture
def project(project, tmp_path):
    app = f"{project.root}/src/app.ts"
    claude = [
        claude_lines(["Ship it."], cwd=project.root),
        claude_use("Bash", command='git commit -m "git push main"'),
        claude_use("Edit", file_path=app, old_string="a()", new_string="console.log(quayside)"),
        claude_use("Edit", file_path=app, old_string="console.log(quayside)", new_string="  console.log(b)"),
        claude_use("Bash", command="make test && git push origin main"),
        claude_use("Bash", command="make test && git push origin main"),  # the same call, as a resumed log repeats it
        claude_use("Bash", command=f"TOKEN={FAKE_TOKEN} git push -f origin main"),
        claude_use("mcp__github__merge_pull_request", number=3),
    ]
    patch = "*** Begin Patch\n*** Update File: /moved/docs/a.md\n-a\n+console.log(1)\n*** End Patch"
    codex = codex_log(
        {"type": "custom_tool_call", "name": "apply_patch", "input": patch},
        {"type": "function_call", "name": "shell", "arguments": '{"command": ["bash", "-lc", "git push up main"]}'},
    )
    for name, text in {"a": "".join(claude), "b": codex, "c": claude_lines(["Hello there."], session="s2")}.items():
        (tmp_path / f"{name}.jsonl").write_text(text)
    project.apply("sessions", "sync", *sorted(tmp_path.glob("*.jsonl")))
    return project


def past(project, *words):
    return [line for step in project.json(*words)["steps"] for line in step.get("past", ())]


def test_a_preview_says_how_often_each_pattern_would_have_paused(project):
    def tried(*flags):
        first, *examples = past(project, "line", "add", RULE, *flags)
        return first.partition(": would ")[2], [example.strip() for example in examples]

    said, examples = tried("--forbid-command", "git push main")
    assert said == "have paused 3 times in 2 of 3 sessions"
    assert len(examples) == 3 and "git push origin main" in examples and FAKE_TOKEN not in str(examples)
    assert tried("--forbid-command", "npm publish") == ("never have paused in 3 sessions", [])
    assert tried("--forbid-command", "merge_pull_request")[0] == "have paused once in 1 of 3 sessions"
    assert tried("--forbid-text", "console.log(")[0] == "have paused 2 times in 2 of 3 sessions"
    assert tried("--forbid-text", "console.log(", "--path", "src")[1] == ["src/app.ts: console.log(quayside)"]
    assert tried("--require-run", "make test")[1] == ["a turn ended after changing docs/a.md"]
    assert tried("--require-run", "make test", "--path", "src")[0] == "never have paused in 3 sessions"
    lines = past(project, "line", "add", RULE, "--require-run", "make test", "--before", "git commit")
    assert "requires running `make test`: would never have paused in 3 sessions" in lines


def test_timing_says_how_often_the_command_ran_and_promises_no_pause_that_will_not_come(project):
    def tried(*flags):
        return past(project, "line", "add", RULE, "--before", "git push", *flags)

    assert tried()[0].endswith("that ran 3 times in 2 of 3 sessions")
    assert "will not pause while" in tried()[-1] and "A check" in tried()[-1]
    assert "will not pause: an always-on" in tried("--always")[-1]
    project.write(".aiwg/compound-memory-hooks.json", '{"start": {"budget": 600}}')
    project.apply("line", "add", *(f"The {name} service {'is slow and ' * 12}owns {name}s." for name in ("ant", "bee")))
    assert "pauses once a session at most" in tried()[-1]
    project.apply("publish")
    assert "will not pause an agent that loads the fact from AGENTS.md" in tried()[-1]


def test_the_past_stays_out_of_the_id_git_and_an_agents_shell(project, tmp_path, monkeypatch):
    words = ("line", "add", RULE, "--forbid-text", "console.log(")
    before = project.json(*words)["operationId"]
    (tmp_path / "d.jsonl").write_text(claude_lines(["Good morning."], session="s3"))
    project.apply("sessions", "sync", tmp_path / "d.jsonl")
    assert project.json(*words)["operationId"] == before
    assert "of 4 sessions" in (shown := project.run(*words)[1]) and "quayside" in shown
    monkeypatch.setenv("CLAUDECODE", "1")
    assert len(past(project, *words)) == 1
    monkeypatch.delenv("CLAUDECODE")
    project.apply(*words)
    assert all(project.private in path.parents for path in project.holding("quayside"))


def test_a_candidate_shows_it_and_so_does_accepting(project):
    key = project.propose(RULE, "--forbid-command", "git push main")
    assert "paused 3 times" in project.run("candidates", "show", key)[1]
    assert "paused 3 times" in past(project, "candidates", "accept", key, "--to", "line")[0]


def test_only_the_newest_sessions_are_read_and_a_lost_copy_is_passed_over(project, monkeypatch):
    words = ("line", "add", RULE, "--before", "git push")
    monkeypatch.setattr(past_calls, "MAX_CALLS", 1)
    assert "once in 1 of your last 1 session" in past(project, *words)[0]
    monkeypatch.setattr(past_calls, "MAX_CALLS", 100)
    past_calls._read.cache_clear()
    for copy in project.holding("quayside"):
        copy.unlink()
    assert "once in 1 of 2 sessions" in past(project, *words)[0]
