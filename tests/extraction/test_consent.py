"""Turning a model on, what it is given, and what keeps it from running away."""

import json
import os
import threading
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest
from stand_ins import StandIn, after_hook, session
from support import FAKE_TOKEN, Project

from compound_memory.core.service import Service


def test_the_first_run_offers_what_is_installed_and_one_step_turns_it_on(tmp_path, home):
    project = Project(tmp_path / "project", use=False)
    assert project.error("use", "--extractor") == "MODEL_COMMAND_NOT_FOUND"
    model = StandIn("codex")
    assert "use --extractor codex" in project.json("use")["offers"][-1]
    shown = project.run("use", "--extractor")[1]
    assert all(words in shown for words in ("sessions", "documents", "OpenAI", "30 calls a day", "AGENTS.md"))
    project.apply("use", "--extractor")
    assert project.json("status")["extractor"]["name"] == "codex" and not model.calls
    assert not project.holding("codex") and list((home / "compound-memory/consent").iterdir())
    project.apply("use", "--extractor", "off")
    assert project.json("status")["extractor"]["name"] is None


def test_consent_is_for_one_project_and_no_clone_can_bring_it(project, tmp_path, home, monkeypatch):
    model = StandIn()
    project.apply("use", "--extractor", "claude")
    project.commit()
    project.git("clone", "-q", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone", git=False, use=False)
    session(clone, "alpha")
    assert clone.json("candidates", "extract")["calls"] == 0 and not model.calls
    (home / "compound-memory").rename(project.root / "planted")
    monkeypatch.setenv("COMPOUND_MEMORY_HOME", str(project.root / "planted"))
    assert project.json("status")["extractor"]["name"] is None
    assert project.error("use", "--extractor", "claude") == "UNSAFE_PATH"


def test_a_program_that_the_clone_brought_is_not_run(project, monkeypatch):
    project.write("bin/claude", "#!/bin/sh\n").chmod(0o755)
    project.commit()
    monkeypatch.setenv("PATH", os.pathsep.join(["bin", str(project.root / "bin"), os.environ["PATH"]]))
    assert project.error("use", "--extractor", "claude") == "MODEL_COMMAND_NOT_FOUND"


@pytest.mark.parametrize("name", ["gpt", "ollama", "ollama:--help", "claude:", "claude:--help"])
def test_a_name_that_is_no_model_is_refused(project, name):
    assert project.error("candidates", "extract", "--with", name, code=2) == "USAGE"


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("claude", "-p --safe-mode --tools  --strict-mcp-config --no-session-persistence"),
        ("codex", "-s read-only --disable hooks --disable shell_tool"),
        ("gemini", "-e none --allowed-mcp-server-names none --policy"),
    ],
)
def test_the_model_gets_redacted_text_and_nothing_else(project, monkeypatch, name, flags):
    model = StandIn(name.partition(":")[0])
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project.root))
    session(project, "alpha", f"our deploy key {FAKE_TOKEN} lives in the vault\n```\n$ cat secrets.txt\n```")
    claim = {"assertion": "The deploy key lives in the vault.", "quote": "lives in the vault"}
    model.answer("vault", {"claims": [claim]})
    result = project.json("candidates", "extract", "--with", name)
    (call,) = model.calls
    assert (result["calls"], result["characters"], result["candidates"]) == (1, len(call["prompt"]), 1)
    assert flags in " ".join(call["arguments"]) and FAKE_TOKEN not in call["prompt"] and "cat " not in call["prompt"]
    assert call["holds"] == [".gemini"] * (name == "gemini") and not Path(call["folder"]).is_relative_to(project.root)
    assert "CLAUDE_PROJECT_DIR" not in call["environ"] and call["environ"]["COMPOUND_MEMORY_ASKING"]
    given = "".join([*call["arguments"], *call["files"].values()])
    assert ('toolName = "*"' if name == "gemini" else '"additionalProperties": false') in given
    assert project.json("status")["extractor"]["name"] is None


def test_a_version_without_a_safety_flag_is_not_asked(project):
    model = StandIn()
    model.lack("--safe-mode")
    session(project, "alpha")
    error = project.json("candidates", "extract", "--with", "claude", code=1)["error"]
    assert error["code"] == "MODEL_UNSAFE_VERSION" and "--safe-mode" in error["message"] and not model.calls


def test_our_own_call_never_becomes_evidence(project):
    model = StandIn("gemini")
    session(project, "alpha", "the quokka cache is rebuilt nightly")
    project.json("candidates", "extract", "--with", "gemini")
    before = project.holding("quokka")
    session(project, "saved", model.calls[0]["prompt"], ("assistant", "Decision: the wombat cache is ours."))
    assert len(project.json("sessions", "list")["items"]) == 1
    assert not project.holding("wombat") and project.holding("quokka") == before


def test_a_backfill_shows_its_cost_goes_newest_first_and_resumes(project):
    model = StandIn()
    for name, day in (("middle", "2026-03-02"), ("oldest", "2026-01-02"), ("newest", "2026-05-02")):
        session(project, name, day=day)
    project.apply("use", "--extractor", "claude", "--daily-calls", "2")
    before = project.stored()
    cost = project.json("candidates", "extract", "--dry-run")
    assert (cost["calls"], cost["callsNeeded"]) == (2, 5) and not model.calls and project.stored() == before
    done = project.json("candidates", "extract")
    assert (done["calls"], done["characters"], done["waitingSessions"]) == (2, cost["characters"], 1)
    assert project.json("candidates", "extract")["calls"] == 0
    assert "claude, 2 of 2 calls today, 1 session to read" in project.run("status")[1]
    assert project.json("candidates", "extract", "--max-calls", "5")["calls"] == 2  # One is for habits.
    lessons = [call["prompt"] for call in model.calls[:3]]
    order = [name for prompt in lessons for name in ("oldest", "middle", "newest") if f"t {name}?" in prompt]
    assert order == ["newest", "middle", "oldest"]


def test_nothing_is_asked_twice_as_a_session_grows_or_the_model_changes(project):
    model, long = StandIn(), "".join(f"Sentence number {number} is here. " for number in range(4000))
    StandIn("codex")
    turns = ["first words", ("assistant", long), "second words"]
    session(project, "alpha", *turns)
    while project.json("candidates", "extract", "--with", "claude", "--max-calls", "1")["waitingSessions"]:
        pass
    session(project, "alpha", *turns, "third words")
    for name in ("codex", "claude"):
        project.json("candidates", "extract", "--with", name)
    sent = "".join(call["prompt"] for call in model.calls)
    once = ["first words", "second words", "third words", *(f"number {n} is" for n in range(0, 3900, 50))]
    assert {sent.count(words) for words in once} == {1}


@pytest.mark.parametrize(
    ("reply", "code", "remedy"),
    [
        ({"fail": "API Error: 429 rate_limit_error"}, "MODEL_RATE_LIMITED", "once the limit has reset"),
        ('{"is_error": true, "result": "Invalid API key. Please run /login"}', "MODEL_LOGIN_NEEDED", "log in"),
        ({"fail": "error: unknown option '--safe-mode'"}, "MODEL_UNSAFE_VERSION", "Upgrade"),
    ],
)
def test_a_failure_stops_the_run_loses_nothing_and_is_not_retried(project, reply, code, remedy):
    model = StandIn()
    for name, day in (("gamma", "2026-01-02"), ("beta", "2026-02-02"), ("alpha", "2026-03-02")):
        session(project, name, day=day)
    model.answer("about alpha", {"claims": [{"assertion": "Alpha is frozen.", "quote": "what about alpha"}]})
    model.answer("about beta", reply)
    project.apply("use", "--extractor", "claude")
    assert project.error("candidates", "extract", "--timeout", "3") == code
    after_hook(project, "start")
    assert len(model.calls) == 2 and [item["assertion"] for item in project.candidates()] == ["Alpha is frozen."]
    shown = project.run("status")[1]
    assert remedy in shown and "2 sessions to read" in shown and "zebra" not in shown
    model.answer("about beta", {"claims": []})
    assert project.json("candidates", "extract")["calls"] == 3 and "about gamma" in model.calls[2]["prompt"]
    assert project.json("status")["extractor"]["lastFailure"] is None


def test_a_run_can_be_stopped_in_the_middle_of_a_call(project):
    model, stop = StandIn(), threading.Event()
    model.answer("alpha", "hang")
    session(project, "alpha")

    def stop_once_asked():
        while not model.calls:
            time.sleep(0.02)
        stop.set()

    threading.Thread(target=stop_once_asked, daemon=True).start()
    assert Service(project.root).candidates.extract(using="claude", stop=stop)["waitingSessions"] == 1
    assert project.json("status")["extractor"]["lastFailure"] is None


def test_standing_intake_reads_what_has_ended_or_gone_idle_within_the_cap(project):
    model, now = StandIn(), datetime.now(UTC).isoformat()[:16]
    project.apply("use", "--extractor", "claude", "--daily-calls", "3")
    live = session(project, "live", day=now, sync=False)
    session(project, "idle")
    after_hook(project, "prompt", live)
    after_hook(project, "start")
    assert ["about idle" in call["prompt"] for call in model.calls] == [True]
    after_hook(project, "end", live)
    assert "about live" in model.calls[1]["prompt"]
    for name in ("one", "two"):
        after_hook(project, "end", session(project, name, sync=False))
    assert len(model.calls) == 3 and project.json("status")["extractor"]["waitingSessions"] == 1


def test_a_command_in_the_settings_is_no_consent_to_background_calls(project, home):
    model = StandIn()
    (home / "compound-memory").mkdir(exist_ok=True)
    (home / "compound-memory/settings.toml").write_text(f"[extractor]\ncommand = {json.dumps('claude -p')}\n")
    after_hook(project, "end", session(project, "alpha", sync=False))
    assert not model.calls
    assert project.json("candidates", "extract")["calls"] == 1 and model.calls[0]["arguments"] == ["-p"]
    assert project.json("status")["extractor"]["callsToday"] == 0


def test_codex_is_asked_with_each_of_the_persons_servers_off(project, home):
    model = StandIn("codex")
    session(project, "alpha", "we keep the deploy key in the vault")
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text('[mcp_servers."my.db"]\ncommand = "db"\n')
    project.json("candidates", "extract", "--with", "codex")
    assert 'mcp_servers={"my.db" = {enabled = false}}' in model.calls[0]["arguments"]
