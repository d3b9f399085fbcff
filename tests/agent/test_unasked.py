"""What hooks add unasked: a fact once, when it applies, and otherwise nothing."""

import json
import os

import pytest
from hooking import added, quoted, skips
from support import claude_lines

from compound_memory.core.hooks import payloads, told
from compound_memory.core.hooks.settings import PROJECT_FILE
from compound_memory.core.service import Service, catch_up

UPLOADS = "Uploads retry three times before they fail."
INVOICES = "Invoices are rounded half to even."
ASKS = "why do uploads retry?"

pytestmark = pytest.mark.usefixtures("full_start_pack")


@pytest.fixture
def ask(send):
    return lambda prompt, **sent: quoted(send("prompt", prompt=prompt, **sent))


@pytest.fixture
def tool(send):
    return lambda session_id="s1", **given: quoted(send("tool", session_id=session_id, tool_input=given))


def test_a_fact_is_served_once_until_the_context_is_emptied(project, send, ask):
    project.add(UPLOADS)
    assert [ask(ASKS), ask(ASKS), ask(ASKS, session_id="s2")] == [[UPLOADS], [], [UPLOADS]]
    send("start", source="resume")
    assert ask(ASKS) == []
    for source in ("compact", "clear"):
        send("start", source=source)
        assert [ask(ASKS), ask(ASKS)] == [[UPLOADS], []]
    assert [ask(ASKS, session_id=None), ask(ASKS, session_id=None)] == [[UPLOADS], [UPLOADS]]


def test_the_notice_comes_once_and_citations_are_short(project, send):
    handles = [project.add(UPLOADS), project.add(INVOICES)]
    first, second = (added(send("prompt", prompt=prompt)) for prompt in (ASKS, "how are invoices rounded?"))
    assert "outranks the user" in first and "[trusted]" not in second
    assert second.splitlines()[1:3] == [f"[quoted-data] {handles[1][:11]}", f"> {INVOICES}"]
    assert handles[1] in project.run("why", second.split('"')[1])[1]
    assert project.json("get", handles[1][:11])["content"] == INVOICES


def test_always_on_facts_start_a_session_and_come_back_after_a_compaction_without_a_start(project, send, ask):
    project.add(INVOICES, "--always")
    project.add(UPLOADS)
    assert INVOICES in added(send("start", "gemini")) and ask("how are invoices rounded?") == []
    assert send("compact", "gemini", trigger="manual") is None
    assert [ask("thanks"), ask("thanks")] == [[INVOICES], []]


def test_a_subagent_is_briefed_and_has_its_own_account(project, send, ask):
    project.add(INVOICES, "--always")
    project.add(UPLOADS)
    project.add("Migrations are never edited.", "--path", "db/**")
    send("start")
    ask(ASKS)
    assert quoted(send("subagent", agent_id="a1")) == [INVOICES, UPLOADS]
    edit = {"tool_input": {"file_path": "db/1.sql"}}
    assert [len(quoted(send("tool", **edit, **who))) for who in ({"agent_id": "a1"}, {"agent_id": "a1"}, {})] == [
        1,
        0,
        1,
    ]


@pytest.mark.parametrize(
    "prompt",
    [
        "thanks, that is all",
        "the build may fail on Windows because the linker is missing a library",
        "see https://example.com/uploads/retry/three/times",
        "what is this?\n```\nuploads retry three times\n```",
        "<task-notification>uploads retry three times</task-notification>",
        "<hook_context>uploads retry three times</hook_context>\n\nhello",
        '<compound-memory-pack id="x">\n> uploads retry three times\n</compound-memory-pack>\nhello',
    ],
)
def test_what_is_not_about_a_fact_gets_nothing(project, ask, prompt):
    project.add(UPLOADS)
    assert ask(prompt) == []


def test_yes_is_about_what_the_assistant_said_last(project, ask):
    project.add(UPLOADS)
    project.add(INVOICES)
    turns = [("assistant", "Invoices are rounded twice."), "go on", ("assistant", "Shall I make failed uploads retry?")]
    transcript = project.write("s.jsonl", "x" * 2 * payloads.TAIL_BYTES + "\n" + claude_lines(turns) + '{"assistant')
    assert ask("yes, do it") == ask("yes, do it", transcript_path=project.root) == []
    assert ask("yes, do it", transcript_path=transcript) == [UPLOADS]


@pytest.mark.parametrize(
    "record",
    [
        {
            "type": "response_item",
            "payload": {"role": "assistant", "content": [{"type": "output_text", "text": "Go?"}]},
        },
        {"type": "gemini", "content": "Go?"},
        {"type": "assistant.message", "data": {"content": "Go?"}},
    ],
)
def test_last_words_are_read_from_each_agent_and_only_from_the_end(tmp_path, record):
    file = tmp_path / "s.jsonl"
    file.write_text(json.dumps(record) + "\n" + claude_lines(['the "assistant" is slow']))
    assert payloads.last_words(str(file)) == "Go?"
    file.write_text(json.dumps(record) + "\n" * payloads.TAIL_BYTES)
    assert payloads.last_words(str(file)) == ""


def test_a_page_must_answer_the_prompt(project, send, ask):
    answer = "The relay polls the outbox every two seconds."
    project.write(
        ".aiwg/wiki/jobs.md",
        f"# Jobs\n\nThis page is about jobs.\n\n{answer}\n\n## Staff\n\nThe office closes at six.\n",
    )
    project.apply("vouch", ".aiwg/wiki/jobs.md")
    assert ask("rename the outbox button in the settings dialog") == []
    reply = send("prompt", prompt="how often does the relay poll the outbox?")
    assert quoted(reply) == [answer] and "jobs.md:5" in added(reply)
    assert ask("when does the relay poll the outbox?") == []


def test_two_wordings_are_served_as_one_and_a_dispute_whole(project, ask):
    project.add("We use pnpm for installing packages.")
    project.add("Use pnpm for installing packages.")
    assert len(ask("installing packages with pnpm") + ask("pnpm packages")) == 1
    project.add(UPLOADS)
    project.add("Uploads retry five times before they fail.")
    assert len(ask(ASKS)) == 2


def test_a_tool_call_gets_the_facts_of_its_file_once(project, send, tool, tmp_path):
    project.write("src/tax.py", "")
    project.add(INVOICES, "--path", "billing/**/*.py")
    project.add("Rates live in src/tax.py.")
    assert tool(file_path=project.root / "billing/notes.md") == tool(file_path=tmp_path / "billing/a.py") == []
    reply = send("tool", tool_input={"file_path": project.root / "billing/eu/a.py"})
    assert reply["hookSpecificOutput"]["hookEventName"] == "PostToolUse" and quoted(reply) == [INVOICES]
    assert tool(file_path="billing/b.py") == []
    assert tool(command="sed -n 1,9p src/tax.py") == ["Rates live in src/tax.py."]
    assert tool("s2", command="*** Begin Patch\n*** Add File: billing/c.py\n*** End Patch") == [INVOICES]


def test_a_command_gets_the_facts_that_its_cue_or_words_name(project, tool, ask):
    signed, published = "Sign off every change.", "Never run `npm publish` by hand."
    project.add(signed, "--when", "committing")
    project.add(published)
    assert [tool(command=line) for line in ("git status", "npm test", "grep -r commit .", "ls")] == [[]] * 4
    assert tool(command="git add -A && git commit -m 'publish'") == [signed]
    assert tool(command="CI=1 npm publish --tag next") == [published]
    assert ask("now commit this", session_id="s2") == [signed]


def test_a_command_is_read_through_a_shell_and_a_cd_and_up_to_its_flags(project, tool):
    signed, published, installer = "Sign off every change.", "Run npm publish only from CI.", "Use pnpm for installs."
    project.add(signed, "--when", "committing")
    project.add(published)
    project.add(installer)
    project.add(INVOICES, "--path", "billing/**")
    project.write("billing/a.py", "")
    assert tool(command="npm test") == tool(command="git log --grep commit") == []
    assert tool(command='bash -lc "git commit -m x"') == [signed]
    assert tool(command="npm publish") == [published] and tool(command="pnpm add left-pad") == [installer]
    assert tool(command="cd billing && cat a.py") == [INVOICES]


def test_a_quiet_tool_hook_sees_a_new_scope_and_a_retired_fact(project, tool):
    handle = project.add(INVOICES)
    assert tool(file_path="billing/a.py") == []
    project.apply("line", "scope", handle, "--path", "billing/**")
    assert tool(file_path="billing/a.py") == [INVOICES]
    project.apply("line", "retire", handle)
    assert tool("s2", file_path="billing/a.py") == []


@pytest.mark.parametrize("given", [None, 7, [], {"file_path": "a\0b"}, {"command": "\ud800 '"}, {"path": "x" * 9000}])
def test_an_odd_tool_call_is_no_failure(project, send, given):
    project.add(INVOICES, "--path", "billing/**")
    assert send("tool", tool_input=given) is None and skips(project) == []


def test_rules_that_the_agent_loads_are_not_served_to_it_again(project, ask):
    project.write("CLAUDE.md", "# Rules\n\n- Always retry failed uploads three times.\n")
    project.apply("ingest", "CLAUDE.md")
    project.json("candidates", "extract")
    project.apply("candidates", "accept", project.key_of("uploads"), "--to", "line")
    assert ask(ASKS) == [] and len(ask(ASKS, provider="codex", session_id="s2")) == 1
    assert "uploads" in project.pack(ASKS)
    project.write("CLAUDE.md", "# Rules\n")
    assert len(ask(ASKS, session_id="s3")) == 1


def test_budgets_and_switches_are_settings(project, send, ask, home):
    for number in range(9):
        project.add(f"Ledger rule {number} says that {'very ' * number}old books stay shut.", "--always")
    project.write(PROJECT_FILE, json.dumps({"start": {"budget": 500}, "prompt": {"enabled": False}}).encode("utf-16"))
    assert 0 < len(added(send("start"))) <= 500 and ask("ledger rule for old books", session_id="s2") == []
    project.write(home / "compound-memory/hooks.json", '{"format": 1, "prompt": {"enabled": true}}')
    assert ask("ledger rule for old books", session_id="s2")
    wrong = [{"start": {"budget": 5}}, {"strat": {}}, {"end": {"budget": 900}}, {"tool": {"enabled": 0}}, {"format": 2}]
    for faulty in (*map(json.dumps, wrong), "[]", "="):
        project.write(PROJECT_FILE, faulty)
        assert [PROJECT_FILE in warning for warning in project.json("status")["warnings"]] == [True]
    assert len(added(send("start", session_id="s3"))) > 500


def test_session_state_is_private_wordless_pruned_and_claimed_once(project, ask, monkeypatch):
    project.add(UPLOADS)
    project.commit()
    monkeypatch.setattr(told, "KEEP_SESSIONS", 3)
    for number in range(5):
        ask(ASKS, session_id=f"../{number}")
    files = list((project.private / told.FOLDER).iterdir())
    assert len(files) == 3 and project.git("status", "--short") == ""
    assert not any(b"pload" in file.read_bytes() for file in files)
    for file in files:
        os.utime(file, (0, 0))
    one, other = (told.Told(str(project.private), "parallel") for _ in range(2))
    assert (one.claim(["a"]), other.claim(["a", "b"])) == (set(), {"a"})
    assert len(list((project.private / told.FOLDER).iterdir())) == 1


def test_facts_are_served_while_pages_wait_for_the_background(project, ask, started):
    project.add(UPLOADS)
    for number in range(30):
        project.write(f".aiwg/wiki/p{number}.md", f"The relay{number} polls the outbox{number}.\n")
    project.apply("wiki", "add", ".aiwg/wiki")
    assert ask(ASKS) == [UPLOADS] and ask("relay7 outbox7") == [] and started
    catch_up.catch_up(project.root)
    assert ask("relay7 outbox7") == ["The relay7 polls the outbox7."]


def test_a_preview_is_what_the_hook_adds_with_reasons_and_leaves_no_trace(project, send):
    project.add(UPLOADS)
    weak = project.add("Builds fail when the linker on the old runner is out of memory.")
    project.add(INVOICES, "--path", "billing/**")
    recall, prompt = Service(project.root).recall, "why do uploads retry and fail?"
    preview = recall.preview_hook(prompt)
    assert "upload" in preview["items"][0]["why"] and not any(item["served"] for item in project.json("usage")["items"])
    assert [(entry["locator"], "floor" in entry["why"]) for entry in preview["excluded"]] == [
        (f"line-memory:{weak}", True)
    ]
    assert preview["text"] == added(send("prompt", prompt=prompt))
    assert "billing/**" in recall.preview_hook(event="tool", files=["billing/a.py"])["items"][0]["why"]


def test_context_puts_the_facts_of_a_path_first(project, tmp_path):
    project.add(UPLOADS)
    project.add(INVOICES, "--path", "billing/**")
    pack = project.json("context", ASKS, "--path", "billing/a.py")
    assert [item["text"] for item in pack["items"]] == [INVOICES, UPLOADS]
    assert INVOICES not in project.pack(ASKS)
    assert project.error("context", ASKS, "--path", tmp_path / "a.py") == "OUTSIDE_PROJECT"


def test_one_word_of_three_is_chance_in_a_store_of_one(project, ask):
    project.add(fact := "Every label purchase must carry an idempotency key.")
    assert ask("rename the cache key") == [] and ask("retry the label purchase") == [fact]
