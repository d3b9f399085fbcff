"""A fact reaches the agent that lacks it, wherever it works and whatever became of an earlier hook."""

import json
import os
import subprocess

import pytest
from hooking import added, quoted
from support import COMMAND, Project

from compound_memory.app.agent import hooks
from compound_memory.core.agents import wiring
from compound_memory.core.service import Service, catch_up
from compound_memory.core.store.locking import locked

RULE = "Never edit a migration once it is merged."
ALWAYS = "Invoices are rounded half to even."
UPLOADS = "Uploads retry three times before they fail."
ASKS = "why do uploads retry?"

pytestmark = pytest.mark.usefixtures("full_start_pack")


def approve_rule(project, file, front="", *flags):
    project.write(file, f"{front}- {RULE}\n")
    project.apply("ingest", file)
    project.json("candidates", "extract")
    project.apply("candidates", "accept", project.key_of("migration"), "--to", "line", *flags)


@pytest.mark.parametrize(
    ("file", "front"),
    [
        ("db/CLAUDE.md", ""),
        ("db/.claude/rules/sql.md", ""),
        (".claude/rules/db.md", '---\npaths:\n  - "db/**"\n---\n'),
        (".claude/rules/db.md", '---\r\npaths: ["web/*.ts", "db/*.{sql,py}"]\r\n---\r\n'),
    ],
)
def test_claude_has_a_folders_rule_only_once_it_reads_a_file_there(project, send, file, front):
    sql = project.write("db/1.sql", "")
    approve_rule(project, file, front)

    def after(session, tool, **given):
        return quoted(send("tool", session_id=session, tool_name=tool, tool_input=given))

    assert after("a", "Write", file_path=sql) == after("b", "Bash", command="cat db/1.sql") == [RULE]
    assert after("c", "Read", file_path=sql) == after("c", "Edit", file_path=sql) == []
    assert quoted(send("prompt", prompt="edit the merged migration")) == [RULE]


def test_a_subagent_without_the_rules_files_is_told_their_rules(project, send):
    approve_rule(project, "CLAUDE.md", "", "--always")
    assert quoted(send("start")) == quoted(send("subagent", agent_id="a1", agent_type="general-purpose")) == []
    assert quoted(send("subagent", agent_id="a2", agent_type="Explore")) == [RULE]


def test_copilots_subagent_is_one_agent_under_both_its_ids(project, hook):
    project.add(ALWAYS, "--always")
    ids = {"cwd": project.root, "agentId": "a1", "parentAgentId": "s1"}
    assert quoted(hook("subagent", "copilot", sessionId="s1", **ids)) == [ALWAYS]
    assert hook("prompt", "copilot", sessionId="a1", prompt="count the files", **ids) is None


@pytest.mark.parametrize("place", [".worktrees/a", "../beside"])
def test_a_file_in_another_worktree_has_the_same_facts(project, send, place):
    project.add(RULE, "--path", "./db/**")
    project.commit()
    project.git("worktree", "add", "-q", "-b", "a", place)
    other = Project(project.root.parent / "other")
    send("start")
    assert send("tool", tool_input={"file_path": other.root / "db/1.sql"}) is None
    assert quoted(send("tool", tool_input={"file_path": f"{place}/db/1.sql"})) == [RULE]
    from_there = {"cwd": project.root / place, "session_id": "s2"}
    assert quoted(send("tool", tool_input={"file_path": project.root / "db/1.sql"}, **from_there)) == [RULE]


def test_a_command_is_read_from_the_folder_that_its_tool_names(project, send):
    project.add(RULE, "--path", "db/**")
    project.write("db/old ones/1.sql", "")
    assert quoted(send("tool", "codex", tool_input={"command": "cat 1.sql", "workdir": "db/old ones"})) == [RULE]


def test_a_submodule_is_in_the_project_and_a_mere_clone_is_not(project, send, tmp_path):
    library = Project(tmp_path / "library", use=False)
    library.write("a.py", "")
    library.commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "vendor/my lib")
    project.git("clone", "-q", library.root, "clone")
    project.add(ALWAYS, "--always")
    project.add(RULE, "--path", "vendor/**")
    inside = project.root / "vendor/my lib"
    assert quoted(send("start", "codex", cwd=inside)) == [ALWAYS]
    assert quoted(send("tool", "codex", cwd=inside, tool_input={"command": "cat a.py"})) == [RULE]
    assert send("start", "codex", cwd=project.root / "clone", session_id="s2") is None


def test_no_hook_searches_the_code_and_the_catch_up_tells_moved_from_gone(project, send, started, monkeypatch):
    project.write("src/tax.py", "def round_invoice(): ...\ndef retry_upload(): ...\n")
    project.add("Call `round_invoice` for totals.", "--always")
    project.add("Wrap transfers in `retry_upload`.", "--always")
    project.write("src/tax.py", "")
    project.write("src/money.py", "def round_invoice(): ...\n")

    def stale_marks(session):
        with monkeypatch.context() as patch:
            patch.setattr("compound_memory.core.facts.anchors.Code.missing", lambda *_: pytest.fail("It searched."))
            reply = send("start", session_id=session)
        assert len(quoted(reply)) == 2
        return added(reply).count("stale")

    assert stale_marks("s1") == 2 and started
    catch_up.catch_up(project.root)
    assert stale_marks("s2") == 1
    project.write("src/tax.py", "def retry_upload(): ...\n")
    assert stale_marks("s3") == 0


def test_a_stale_fact_is_not_pushed_until_its_finding_is_dismissed(project, send):
    fact = "Never call `retry_upload` or `retry_all` when uploads retry."
    project.write("src/tax.py", "def retry_upload(): ...\ndef retry_all(): ...\n")
    project.add(fact)
    project.write("src/tax.py", "def retry_all(): ...\n")

    def told(session):
        return added(send("start", session_id=session)) + added(send("prompt", session_id=session, prompt=ASKS))

    assert fact not in told("s1") and "stale" in project.pack(ASKS)
    project.apply("dismiss", project.findings("stale-code")[0]["findingId"])
    for text in (told("s2"), project.pack(ASKS)):
        assert fact in text and "stale" not in text
    project.write("src/tax.py", "")
    assert fact not in told("s3") and project.findings("stale-code")


@pytest.mark.parametrize("event", ["prompt", "tool"])
def test_the_start_pack_comes_with_the_next_hook_if_the_start_hook_did_nothing(project, send, monkeypatch, event):
    project.add(ALWAYS, "--always")

    def too_slow(*_):
        raise TimeoutError

    with monkeypatch.context() as patch:
        patch.setattr(hooks, "_open", too_slow)
        assert send("start") is None
    sent = {"prompt": "hello", "tool_input": {"command": "ls"}}
    assert [quoted(send(event, **sent)), quoted(send(event, **sent))] == [[ALWAYS], []]


def test_geminis_start_pack_comes_with_the_prompt_once_its_wiring_is_renewed(project, send, monkeypatch):
    project.add(ALWAYS, "--always")
    project.apply("use", "--provider", "gemini")
    file = project.root / ".gemini/settings.json"
    settings = json.loads(file.read_text())
    variables = settings["hooks"]["SessionStart"][0]["hooks"][0].pop("env")
    file.write_text(json.dumps(settings))
    assert "incomplete" in project.run("status")[1]
    project.apply("use", "--provider", "gemini")
    assert json.loads(file.read_text())["hooks"]["SessionStart"][0]["hooks"][0]["env"] == variables
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert send("start", "gemini") is None and ALWAYS in added(send("prompt", "gemini", prompt="hello"))
    assert send("start", "gemini", source="resume") is send("prompt", "gemini", prompt="hello") is None


def test_status_names_an_earlier_plugin_and_use_renews_it(project, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(wiring, "OPENCODE_PLUGIN", wiring.OPENCODE_PLUGIN._replace(shipped_as="manifest.json"))
        project.apply("use", "--provider", "opencode")
    assert "another release's" in " ".join(project.run("status")[1].split())
    project.apply("use", "--provider", "opencode")
    assert "another release's" not in " ".join(project.run("status")[1].split())


def test_opencode_2_is_told_what_only_claude_md_says(project, send):
    approve_rule(project, "CLAUDE.md", "", "--always")
    replies = [send("start", "opencode", session_id=str(version), opencode_version=version) for version in (1, 2)]
    assert [RULE in str(reply) for reply in replies] == [False, True]


@pytest.mark.parametrize("provider", ["cursor", "claude"])
def test_what_cursors_prompt_hook_found_comes_after_the_next_tool_call(project, send, provider):
    project.add(UPLOADS)
    send("start", provider, cursor_version="3")
    send("prompt", provider, cursor_version="3", prompt=ASKS)
    assert not any(item["served"] for item in project.json("usage")["items"])
    first, second = (send("tool", provider, cursor_version="3", tool_input={"command": "ls"}) for _ in range(2))
    assert UPLOADS in str(first) and second is None


def test_what_gemini_drops_after_a_failed_tool_comes_with_the_next_hook(project, send):
    project.add(RULE, "--path", "db/**")
    send("tool", "gemini", tool_input={"file_path": "db/1.sql"}, tool_response={"error": {"type": "file_not_found"}})
    assert RULE in added(send("prompt", "gemini", prompt="go on"))


@pytest.mark.skipif(os.name == "nt", reason="closes a descriptor in a shell")
@pytest.mark.parametrize("redirection", ["", ">&-"], ids=["broken-pipe", "closed"])
def test_a_reply_that_nobody_read_is_told_later(project, send, redirection):
    project.add(ALWAYS, "--always")
    project.add(UPLOADS)
    patient = f"from {hooks.__name__.rpartition('.')[0]} import hooks as h; h.INPUT_BY = h.PACK_BY = h.DONE_BY = 60\n"
    command = [COMMAND[0], "-c", patient + COMMAND[2], "hook", "prompt", "--provider", "claude"]
    reader, writer = os.pipe()
    os.close(reader)
    with locked(project.workspace):  # So it starts no catch-up.
        done = subprocess.run(
            ["sh", "-c", f'"$@" {redirection}', "sh", *command],
            cwd=project.root,
            input=json.dumps({"session_id": "s1", "prompt": ASKS}).encode(),
            stdout=writer,
            stderr=subprocess.PIPE,
        )
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
    assert [quoted(send("prompt", prompt="go on")), quoted(send("prompt", prompt=ASKS))] == [[ALWAYS, UPLOADS], []]


@pytest.mark.parametrize(
    ("tool", "given", "applies"),
    [
        ("create_file", {"filePath": "db/1.sql", "content": ""}, True),
        ("editFiles", {"files": ["a.py", "db/1.sql"]}, True),
        ("multi_replace_string_in_file", {"replacements": [7, {"filePath": "db/1.sql"}]}, True),
        ("mcp_github_get_file_contents", {"repo": "other", "path": "db/1.sql"}, False),
        ("manage_todo_list", {"todoList": []}, False),
    ],
)
def test_vs_code_and_copilot_cli_can_both_read_the_reply(project, send, tool, given, applies):
    project.add(RULE, "--path", "db/**")
    reply = send("tool", "copilot", hook_event_name="PostToolUse", tool_name=tool, tool_input=given)
    assert quoted(reply) == ([RULE] if applies else [])
    if applies:
        assert reply["additionalContext"] == added(reply)
        assert reply["hookSpecificOutput"]["hookEventName"] == "PostToolUse"


def test_hooks_add_no_page_that_nobody_ever_approved(project, send):
    asks, answer = "does the relay poll the outbox?", "The relay polls the outbox every two seconds."
    for number in range(10):
        project.write(f".aiwg/wiki/by-hand{number}.md", f"The relay polls the outbox {number}.\n")
    assert send("prompt", prompt=asks) is None and "relay polls" in project.pack(asks)
    assert {entry["reason"] for entry in Service(project.root).recall.preview_hook(asks)["excluded"]} == {"unapproved"}
    project.apply("wiki", "add", project.write("docs/jobs.md", f"# Jobs\n\n{answer}\n"))
    assert [line for line in quoted(send("prompt", prompt=asks)) if "relay" in line] == [answer]
