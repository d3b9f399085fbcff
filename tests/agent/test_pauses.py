"""Timing and checks, through the hooks: what is paused, what goes through, and what is logged."""

import json
import time
from contextlib import suppress

import pytest
from hooking import added, paused

from compound_memory.core.evidence.transcripts.messages import clean
from compound_memory.core.service import Service
from compound_memory.core.store.pause_log import logged_pauses

RULE = "Nobody pushes to the main branch."
PUSH = "make && git -C . push -u origin main"
SETTINGS = ".aiwg/compound-memory-hooks.json"


@pytest.fixture
def project(project):
    """No fact is told at the start."""
    project.write(SETTINGS, '{"start": {"enabled": false}, "subagent": {"enabled": false}}')
    return project


@pytest.fixture
def run(send):
    """The pause that a shell line meets; empty if it goes through."""
    return lambda line, **sent: paused(send("before", tool_name="Bash", tool_input={"command": line}, **sent))


@pytest.fixture
def edit(project, send):
    def edit(file, old, new):
        arguments = {"file_path": file, "old_string": old, "new_string": new}
        pause = paused(send("before", tool_name="Edit", tool_input=arguments))
        if not pause and not file.startswith("/"):
            with suppress(FileNotFoundError), open(project.root / file, "a") as stream:
                stream.write("\n")
        return pause

    return edit


@pytest.fixture
def finish(send):
    return lambda **sent: paused(send("finish", **sent))


def write_by_shell(project, file):
    time.sleep(0.02)  # A file's time is coarser than the clock.
    project.write(file, str(time.time()))
    time.sleep(0.02)


def outcomes(project):
    return [(pause["kind"], pause["outcome"]) for pause in logged_pauses(project.workspace.paths)]


def test_a_timed_fact_pauses_once_in_each_context(project, send, run):
    project.add(RULE, "--before", "git push")
    assert not run("echo 'git push'")
    assert RULE in run("git push")
    assert not run("git push") and not run("git push origin other")
    assert RULE in run("git push", agent_id="helper") and not run("git push", agent_id="helper")
    send("start", source="compact")
    assert RULE in run("git push")
    assert outcomes(project) == [("before", "told")] * 3


def test_a_timed_fact_that_the_agent_has_pauses_nothing_but_its_check_does(project, send, run):
    project.add(RULE, "--before", "git push", "--forbid-command", "git push main")
    assert RULE in added(send("prompt", prompt="who pushes to the main branch?"))
    assert not run("git push origin fix")
    assert RULE in (text := run(PUSH)) and "git push main" in text and "repeat it" in text


def test_the_repeat_goes_through_and_two_overrides_rest_the_check(project, send, run):
    project.add(RULE, "--forbid-command", "git push main")
    assert [bool(run(PUSH)) for _ in range(6)] == [True, False, True, False, False, False]
    send("start", source="compact")
    assert not run(PUSH) and run(PUSH, session_id="s2")
    assert outcomes(project) == [
        ("forbidCommand", outcome) for outcome in ("overridden", "overridden", "changed-course")
    ]
    (item,) = project.json("usage")["items"]
    assert (item["paused"], item["overridden"]) == (3, 2)
    stored = b"".join(
        file.read_bytes() for name in ("conduct", "servings") for file in (project.private / name).rglob("*.v1*")
    )
    assert b"push" not in stored


@pytest.mark.parametrize(
    ("between", "goes_through"),
    [("finish prompt", True), ("finish prompt finish prompt", False), ("prompt prompt", False), ("start", False)],
)
def test_a_pass_ends_with_the_next_turn_or_a_compaction(project, send, run, between, goes_through):
    project.add(RULE, "--forbid-command", "git push main")
    assert run(PUSH) and not run("git push origin fix")
    for event in between.split():
        send(event, prompt="go on", source="compact")
    assert bool(run(PUSH)) != goes_through
    assert goes_through or not run(PUSH)


def test_an_edit_is_judged_by_the_lines_that_it_leaves(project, send, edit):
    project.add(RULE, "--forbid-text", "print(")
    project.write("a.py", "log(x)\r\nprint_all(y)\r\npshow(z)\r\nshout(w)\r\n")
    assert edit("a.py", "log", "print") and edit("a.py", "_all", "") and edit("a.py", ")\nshout", ")\nprint")
    assert not edit("a.py", "show(", "print(")
    edits = [{"old_string": "log", "new_string": "say"}, {"old_string": "say", "new_string": "print"}]
    assert paused(send("before", tool_input={"file_path": "a.py", "edits": edits}))


@pytest.mark.parametrize("writing", ["make", "ls > a.py", "sed -i s/a/b/ a.py", "find . -name a.py -delete"])
def test_a_turn_answers_only_for_what_the_agent_changed(project, send, run, finish, writing):
    project.add(RULE, "--finishing")
    project.add("The tests pass.", "--require-run", "pytest")
    send("prompt", prompt="look around")
    run("ls 2>/dev/null && git status 2>&1 | head && sed -n 1p a.py && bash -c 'cat a.py'")
    send("before", tool_name="Write", tool_input={"file_path": "declined.py", "content": "a"})
    write_by_shell(project, "by_the_person.py")
    assert not finish()
    run(writing)
    write_by_shell(project, "a.py")
    assert RULE in finish()


def test_calls_of_one_batch_are_no_repeats_of_each_other(project, run):
    project.add(RULE, "--forbid-command", "git push main")
    assert run("git push a main") and run("git push b main") and run("git push a main", agent_id="helper")
    assert not run("git push a main") and not run("git  push b main")


def test_only_text_that_an_edit_adds_in_scope_breaks_a_fact(project, send, edit):
    project.add(rule := "Services log through the logger.", "--forbid-text", "print(", "--path", "src/**")
    project.write("src/a.py", "print(1)\n")
    assert not edit("src/a.py", "print(1)", "print(2)") and not edit("src/a.py", "a", "pprint(a)")
    assert not edit("tools/a.py", "a", "print(a)") and not edit("/elsewhere/src/a.py", "a", "print(a)")
    assert rule in edit("src/a.py", "a", "print(a)")
    for content, is_paused in (("x = 1\nprint(1)\n", False), ("print(1)\nprint(2)\n", True)):
        assert bool(paused(send("before", tool_input={"file_path": "src/a.py", "content": content}))) == is_paused


PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-a\n+print(a)\n*** End Patch\n"


@pytest.mark.parametrize(
    ("provider", "sent", "keys"),
    [
        ("claude", {"tool_input": {"file_path": "a.py", "edits": [{"old_string": "a", "new_string": "print(a)"}]}}, ""),
        ("codex", {"tool_name": "apply_patch", "tool_input": {"command": PATCH}}, ""),
        ("gemini", {"tool_input": {"file_path": "a.py", "content": "print(a)"}}, "decision reason"),
        ("copilot", {"toolName": "apply_patch", "toolArgs": PATCH}, "permissionDecision permissionDecisionReason"),
        ("copilot", {"toolArgs": json.dumps({"path": "a.py", "file_text": "print(a)"})}, "permissionDecision"),
        ("cursor", {"tool_input": {"file_path": "a.py", "content": "print(a)"}}, "permission agent_message"),
        ("opencode", {"tool_input": {"filePath": "a.py", "oldString": "a", "newString": "print(a)"}}, "pause"),
    ],
)
def test_each_agent_is_paused_in_its_own_form_and_never_allowed(project, send, provider, sent, keys):
    project.add(RULE, "--forbid-text", "print(", "--finishing")
    reply = send("before", provider, **sent)
    assert RULE in paused(reply) and reply.keys() >= set(keys.split())
    assert send("before", provider, **sent) is None
    project.write("a.py", "print(a)")
    note = paused(send("finish", provider))
    assert RULE in note and clean(f"{note}\nand my own words") == "and my own words"


@pytest.mark.parametrize(
    ("provider", "sent"),
    [
        ("claude", {"tool_name": "mcp__github__merge_pr"}),
        ("gemini", {"tool_name": "mcp_github_merge_pr", "mcp_context": {"tool_name": "merge_pr"}}),
        ("copilot", {"toolName": "github-merge_pr"}),
        ("cursor", {"tool_name": "MCP:merge_pr"}),
    ],
)
def test_a_pattern_may_name_an_mcp_tool(project, send, provider, sent):
    project.add(RULE, "--forbid-command", "merge_pr")
    assert RULE in paused(send("before", provider, **sent))


def test_a_required_run_is_asked_for_at_the_facts_command(project, send, run, edit, finish):
    project.add(rule := "The linter passes first.", "--require-run", "make lint", "--before", "git commit")
    assert rule in added(send("prompt", prompt="the linter passes first?"))
    assert not run("git commit -m nothing")
    edit("a.py", "a", "b")
    assert run("git commit -m x && make lint") and "make lint" in run("git commit -m x")
    assert not run("make lint")
    write_by_shell(project, "formatted.py")
    assert not run("git commit -m x")
    write_by_shell(project, "b.py")
    assert run("git commit -m x") and not run("make lint && git commit -m x")
    edit("a.py", "b", "c")
    assert not finish()
    assert {outcome for _, outcome in outcomes(project)} == {"changed-course"}


def test_a_file_that_a_fact_only_names_does_not_narrow_its_checks(project, run, edit):
    project.write("tools/lint", "")
    flags = ("--require-run", "tools/lint", "--before", "git push", "--forbid-text", "noqa")
    project.add(rule := "Run tools/lint before you push, and silence nothing.", *flags)
    assert rule in edit("a.py", "a", "a  # noqa")
    edit("a.py", "a", "b")
    assert "last ran" in run("git push")


def test_a_required_run_is_asked_for_at_the_end_never_twice_in_a_row(project, send, run, edit, finish):
    project.add(rule := "The tests pass.", "--require-run", "pytest", "--path", "src/**")
    project.write("src/a.py", "a")
    edit("README.md", "a", "b")
    assert not finish()
    edit("src/a.py", "a", "b")
    assert rule in finish()
    run("uv run pytest")
    assert not finish()
    for _ in range(2):
        send("prompt", prompt="go on")
        run("make")
        write_by_shell(project, "src/b.py")
        project.commit()
        assert rule in finish() and not finish()
        assert not finish()  # This turn changed nothing.
    edit("src/a.py", "b", "c")
    assert not finish()
    assert [outcome for _, outcome in outcomes(project)] == ["changed-course", "overridden", "overridden"]


def test_a_finishing_fact_speaks_once_a_session_even_if_it_was_told(project, send, edit, finish):
    project.write("old.py", "changed before the session")
    project.add(rule := "The changelog gets a line.", "--finishing")
    assert rule in added(send("prompt", prompt="does the changelog get a line?"))
    assert not finish()
    edit("a.py", "a", "b")
    assert not finish(stop_hook_active=True)
    edit("a.py", "a", "b")
    assert not finish(status="aborted")
    edit("a.py", "a", "b")
    assert rule in finish() and not finish()
    edit("a.py", "b", "c")
    assert not finish()


def test_with_pausing_off_the_fact_comes_with_the_call(project, send, finish):
    project.add(RULE, "--forbid-command", "deploy", "--finishing")
    project.write(SETTINGS, '{"start": {"enabled": false}, "pause": {"enabled": false}}')
    reply = send("before", tool_input={"command": "deploy"})
    assert not paused(reply) and RULE in added(reply)
    write_by_shell(project, "a.py")
    assert not finish() and outcomes(project) == []


def test_nothing_is_paused_where_a_repeat_could_not_be_told(project, run):
    project.add(RULE, "--forbid-command", "git push main")
    assert not run(PUSH, session_id="")
    (project.private / "conduct").write_text("in the way")
    assert not run(PUSH)


def test_an_error_lets_the_call_through(project, run, monkeypatch):
    project.add(RULE, "--forbid-command", "git push main")
    monkeypatch.setattr("compound_memory.core.hooks.rules.Rules.on_call", lambda *_: 1 / 0)
    assert not run(PUSH)


def test_a_personal_fact_and_a_published_one_are_checked(project, run):
    project.add(RULE, "--forbid-command", "git push main", "--before", "git push")
    project.apply("line", "add", mine := "I never amend.", "--forbid-command", "git --amend", "--personal")
    project.apply("publish", "CLAUDE.md")
    assert not run("git push origin fix") and RULE in run(PUSH) and mine in run("git commit --amend")


def test_a_stale_fact_is_not_timed_but_is_still_checked(project, run):
    file = project.write("tools/release.py", "def cut_release():\n    pass\n")
    project.commit()
    rule = "Only `cut_release` in tools/release.py pushes."
    project.add(rule, "--forbid-command", "git push main", "--before", "git push")
    file.unlink()
    project.commit()
    assert not run("git push origin fix") and rule in run(PUSH)


def test_the_preview_shows_each_pause_and_logs_none(project):
    project.add(RULE, "--forbid-command", "git push main")
    project.add(rule := "Services log.", "--forbid-text", "print(", "--require-run", "pytest", "--path", "src/**")
    preview = Service(project.root).recall.preview_hook
    assert RULE in preview(event="before", command=PUSH)["text"] and not preview(event="before", command="ls")["text"]
    assert rule in preview(event="before", files=["src/a.py"], adds="print(a)")["text"]
    assert "pytest" in preview(event="finish", files=["src/a.py"])["items"][0]["why"]
    assert not preview(event="finish", files=["a.py"])["text"] and outcomes(project) == []
