"""What reaches the model in a session of each real agent, and what we take in afterwards."""

import json
import time

import pytest
from real_agents.machine import BINARIES, SECONDS, outgrow_start_pack, provider_of, wait_for_intake
from real_agents.mock_model import Call
from transcripts.transcript_samples import read

from compound_memory.core.evidence.transcripts.discovery import discover
from compound_memory.core.service import Service

AGENTS = list(BINARIES)
DECISION = "Postgres sixteen"
FACT = "Uploads retry three times before they fail."
SCOPED = "Amounts in the ledger are whole cents."
PROMPT = "why do uploads retry?"
REPLY = "The gateway drops idle connections."
BUDGET = 1000
# Claude Code and Codex do not wait for a server.
SERVER_SECONDS = 2
ERRAND = "Count the files."
SUBAGENTS = {
    "claude": [Call("Agent", {"description": "count", "prompt": ERRAND, "subagent_type": "general-purpose"})],
    "codex": [
        Call("tool_search", {"query": "spawn_agent"}),
        Call("multi_agent_v1.spawn_agent", {"message": ERRAND}),
        Call("tool_search", {"query": "wait"}, 3 * SERVER_SECONDS),
    ],
    "copilot": [Call("task", {"name": "count", "description": "count", "prompt": ERRAND, "agent_type": "task"})],
    "opencode": [Call("task", {"description": "count", "prompt": ERRAND, "subagent_type": "general"})],
    "opencode2": [Call("subagent", {"description": "count", "prompt": ERRAND, "agent": "general"})],
}


def reading(agent, file):
    return {
        "claude": Call("Read", {"file_path": str(file)}),
        "codex": Call("apply_patch", f"*** Begin Patch\n*** Update File: {file}\n@@\n-a = 1\n+a = 2\n*** End Patch\n"),
        "gemini": Call("read_file", {"file_path": str(file)}),
        "copilot": Call("view", {"path": str(file)}),
        "opencode": Call("read", {"filePath": str(file)}),
        "opencode2": Call("read", {"path": str(file)}),
    }[agent]


def calling(agent, tool, arguments):
    """Codex offers a server's tools only through its search, and OpenCode 2 only to a script."""
    if agent == "opencode2":
        code = f'return await tools["compound-memory"].{tool}({json.dumps(arguments)})'
        return [Call("execute", {"code": code}, SERVER_SECONDS)]
    if agent == "codex":
        return [Call("tool_search", {"query": tool}, SERVER_SECONDS), Call(f"mcp__compound_memory.{tool}", arguments)]
    return [Call(tool, arguments, SERVER_SECONDS)]


@pytest.fixture
def project(project):
    project.set("db.engine", DECISION)
    outgrow_start_pack(project)
    project.add(FACT, "--path", "uploads/**")
    project.write("src/ledger.py", "a = 1\n")
    project.add(SCOPED, "--path", "src/ledger.py")
    return project


def said(project):
    """The messages of the one session. `opencode run` puts its prompt in quotes."""
    (session,) = project.json("sessions", "list")["items"]
    return [event["text"].strip('"') for event in project.json("sessions", "show", session["sessionId"])["events"]]


def agent_status(machine, project, agent):
    status = json.loads(machine.run(project.root, "compound-memory", "status", "--json").stdout)
    return next(each for each in status["agents"] if each["name"] == provider_of(agent))


@pytest.mark.parametrize("agent", AGENTS)
def test_each_pack_arrives_once_and_the_session_is_imported(machine, model, project, agent, tmp_path):
    machine.connect(project, agent)
    machine.record_hooks(tmp_path / f"{agent}-hooks.jsonl")  # The source of tests/agent/recorded/.
    model.play(reading(agent, project.root / "src/ledger.py"), REPLY)
    machine.ask(agent, project.root, PROMPT)
    first, last = model.turns[0].text, model.turns[-1].text
    assert [first.count(words) for words in (DECISION, FACT, SCOPED)] == [1, 1, 0]
    assert [last.count(words) for words in (DECISION, FACT, SCOPED)] == [1, 1, 1]
    assert f"\n{'|' if agent == 'gemini' else '>'} {FACT}" in last

    wait_for_intake(project)
    assert said(project) == [PROMPT, REPLY]
    (log,) = discover([project.root], machine.home, machine.environ)
    # Their logs do not tell a script from a person.
    assert read(log)[0].authored == (agent in ("gemini", "copilot", "opencode2"))
    status = agent_status(machine, project, agent)
    assert status["lastRan"].keys() >= {"start", "prompt", "end"} and not status["advice"]


@pytest.mark.parametrize("agent", AGENTS)
def test_a_resumed_session_has_each_pack_once(machine, model, project, agent):
    machine.connect(project, agent)
    machine.ask(agent, project.root, PROMPT)
    machine.resume(agent, project.root, "and do uploads retry forever?")
    text = model.turns[-1].text
    assert PROMPT in text
    # Copilot drops the start pack as it resumes, so we tell it everything afresh.
    assert text.count(DECISION) == 1 and text.count(FACT) in ((1, 2) if agent == "copilot" else (1,))


@pytest.mark.parametrize("agent", AGENTS)
def test_the_tools_answer_within_the_budget_and_take_a_proposal(machine, model, project, agent):
    facts = "\n".join(f"Invoice batch {number} is exported by the nightly job {number}." for number in range(40))
    project.apply("line", "add", "--from", project.write("facts.txt", facts))
    machine.connect(project, agent)
    claim = "Releases are cut on Tuesdays."
    model.play(
        *calling(agent, "memory_context", {"task": "export an invoice batch", "budget": BUDGET}),
        *calling(agent, "memory_propose", {"claim": claim, "scope": "workspace", "quote": claim, "when": "releasing"}),
    )
    machine.ask(agent, project.root, "hello", *["--allow-tool", "compound-memory"] * (agent == "copilot"))
    (answer,) = {text for text in model.turns[-1].texts if "nightly job" in text} - set(model.turns[0].texts)
    pack = answer[answer.index("<compound-memory-pack") : answer.index("</compound-memory-pack>")]
    assert "\n> Invoice batch" in pack and len(pack) <= BUDGET and answer.count("nightly") == pack.count("nightly")
    assert [item["when"] for item in project.candidates() if item["assertion"] == claim] == ["releasing"]


@pytest.mark.parametrize("agent", AGENTS)
def test_a_teammate_without_our_command_is_not_hindered(machine, model, project, agent):
    machine.connect(project, agent)
    machine.uninstall_us()
    model.play(REPLY)
    done = machine.ask(agent, project.root, PROMPT)
    assert REPLY in done.stdout and PROMPT in model.turns[0].text
    assert "not found" not in done.stderr and "Failed" not in done.stderr


@pytest.mark.parametrize("agent", AGENTS)
def test_from_a_subfolder_memory_arrives_or_status_says_why_not(machine, model, project, agent):
    machine.connect(project, agent)
    machine.ask(agent, project.root / "src", PROMPT)
    report = machine.run(project.root / "src", "compound-memory", "status").stdout
    assert (FACT in model.turns[0].text) == (agent not in ("claude", "gemini")) != ("this subfolder" in report)


def test_claudes_local_settings_serve_a_subfolder_and_add_nothing_twice(machine, model, project):
    machine.connect(project, "claude", "--local")
    for folder in (project.root / "src", project.root):
        model.play()
        machine.ask("claude", folder, PROMPT)
        assert [model.turns[0].text.count(words) for words in (DECISION, FACT)] == [1, 1]


@pytest.mark.parametrize("agent", AGENTS)
def test_a_worktree_gets_its_memory(machine, model, project, agent, tmp_path):
    machine.connect(project, agent)
    project.git("worktree", "add", "-q", tree := tmp_path / "tree")
    machine.run(tree, "compound-memory", "context", "build the index")
    machine.trust(tree)
    machine.ask(agent, tree, PROMPT)
    assert FACT in model.turns[0].text


@pytest.mark.parametrize("wired", [["claude"], ["claude", "copilot"]], ids="+".join)
def test_copilot_runs_claudes_hooks_and_gets_each_pack_once(machine, model, project, wired):
    for agent in wired:
        machine.connect(project, agent)
    machine.ask("copilot", project.root, PROMPT)
    assert [model.turns[0].text.count(words) for words in (DECISION, FACT)] == [1, 1]
    assert not agent_status(machine, project, "claude")["lastRan"]


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "opencode"])
def test_the_person_and_not_the_model_hears_that_lessons_wait(machine, model, project, agent):
    project.propose("Releases are cut on Tuesdays.")
    machine.connect(project, agent)
    model.play(REPLY)
    keep_the_model = [("Use existing model", "2")] * (agent == "codex")
    machine.watch(agent, project.root, PROMPT, *keep_the_model, ("1 lesson waits", ""), (REPLY, ""))
    assert DECISION in model.turns[0].text and "lesson waits" not in model.turns[0].text


@pytest.mark.parametrize("agent", SUBAGENTS)
def test_a_subagent_gets_the_start_pack(machine, model, project, agent):
    machine.connect(project, agent)
    model.play(*SUBAGENTS[agent])
    machine.ask(agent, project.root, "hello there")
    first = next(turn.text for turn in model.turns if ERRAND in turn.text and "hello there" not in turn.text)
    assert first.count(DECISION) == 1


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini"])
def test_after_compaction_the_start_pack_returns_and_the_summary_is_no_evidence(machine, model, project, agent):
    summary = "<state_snapshot>All that was said, in short.</state_snapshot>"
    first, second, third = prompts = ("first question", "second question", "third question")
    # Long enough to be worth a summary, and varied, or Gemini takes them for a loop.
    replies = [
        " ".join(str((turn + 3) ** power % 9973) for power in range(200)) + f" End of {turn}." for turn in range(3)
    ]
    machine.connect(project, agent)
    model.play(*replies, fallback=summary)
    if agent == "gemini":
        steps = [("End of 0.", second), ("End of 1.", "/compress"), ("history compressed", third), ("End of 2.", "")]
        machine.watch(agent, project.root, first, *steps)
    else:
        machine.ask(agent, project.root, first)
        machine.resume(agent, project.root, second)
        if agent == "claude":
            model.play(fallback=summary)
            machine.resume(agent, project.root, "/compact")
            model.play(replies[2])
        machine.resume(agent, project.root, third, *["-c", "model_auto_compact_token_limit=5"] * (agent == "codex"))
    assert "in short" in model.turns[-1].text and model.turns[-1].text.count(DECISION) == 1
    wait_for_intake(project)
    Service(project.root).evidence.catch_up()  # As the console does. Gemini was killed, and reported no end.
    assert said(project) == [text for turn in zip(prompts, replies, strict=True) for text in turn]


def test_a_fact_outlasts_a_failed_tool_call_of_geminis(machine, model, project):
    project.add(rule := "Migrations are never edited.", "--path", "db/**")
    machine.connect(project, "gemini")
    model.play(reading("gemini", project.root / "db/none.sql"), reading("gemini", project.root / "src/ledger.py"))
    machine.ask("gemini", project.root, "hello")
    assert model.turns[-1].text.count(rule) == 1


def test_opencode_2_has_the_start_pack_again_after_compaction(machine, model, project):
    machine.connect(project, "opencode2")
    model.play(REPLY, fallback="## Objective\n- All that was said, in short.")
    # Without --standalone, so its background service runs the plugin.
    output = machine.run(project.root, "opencode2", "run", "--format", "json", "first question").stdout
    session = json.loads(output.splitlines()[0])["sessionID"]
    asked = len(model.turns)
    machine.run(project.root, "opencode2", "api", "post", f"/api/session/{session}/compact", "--data", "{}")
    deadline = time.monotonic() + SECONDS
    while len(model.turns) == asked and time.monotonic() < deadline:
        time.sleep(0.1)
    time.sleep(SERVER_SECONDS)
    machine.run(project.root, "opencode2", "run", "--continue", "second question")
    assert "in short" in model.turns[-1].text and model.turns[-1].text.count(DECISION) == 1


def test_a_rewound_turn_of_claudes_is_no_evidence(machine, model, project, home):
    model.play("One.", "Two.", "Three.")
    machine.ask("claude", project.root, "first question")
    machine.resume("claude", project.root, "rewound question")
    (log,) = home.glob(".claude/projects/*/*.jsonl")
    kept = next(record for record in map(json.loads, log.read_text().splitlines()) if record["type"] == "assistant")
    machine.ask("claude", project.root, "other question", "--resume", log.stem, "--resume-session-at", kept["uuid"])
    project.apply("sessions", "sync")
    assert said(project) == ["first question", "One.", "other question", "Three."]


def test_in_codexs_sandbox_a_proposal_by_command_is_sent_to_the_tool(machine, model, project):
    machine.connect(project, "codex")
    model.play(Call("exec_command", {"cmd": 'compound-memory candidates propose "Releases are cut on Tuesdays."'}))
    machine.ask("codex", project.root, "hello")
    assert "leave the permissions alone and use the memory_propose tool" in model.turns[-1].text
