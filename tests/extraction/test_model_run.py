"""A model's run goes past a bad session, says why it failed, keeps its cap, and leaves nothing behind."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from stand_ins import StandIn, after_hook, session

from compound_memory.core.candidates import distilling
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.llm import process

COMMAND = [Path(sys.executable).with_name("compound-memory"), "candidates", "extract"]


def sessions(project, *names):
    """The newest first."""
    for age, name in enumerate(names):
        session(project, name, day=f"2026-03-{20 - age}")


@pytest.mark.parametrize("reply", [{"fail": "it broke on the zebra"}, "I cannot help with a zebra's login.", "hang"])
def test_a_refused_session_is_set_aside_and_named_and_the_run_goes_on(project, reply):
    model = StandIn()
    sessions(project, "alpha", "beta", "gamma")
    for name in ("alpha", "beta"):
        model.answer(f"about {name}", reply)
    project.apply("use", "--extractor", "claude")
    done = project.json("candidates", "extract", "--timeout", "3")
    status, shown = project.json("status")["extractor"], project.run("status")[1]
    assert (done["calls"], done["waitingSessions"], status["lastFailure"]) == (3, 2, None)
    assert [failure["source"] for failure in done["failed"]] == status["setAside"] and len(status["setAside"]) == 2
    assert status["setAside"][0] in shown and "zebra" not in shown
    session(project, "oldest", day="2026-01-02")
    model.answer("about", {"claims": []})
    assert project.json("candidates", "extract")["waitingSessions"] == 0 and "about oldest" in model.calls[3]["prompt"]


def test_the_limit_is_blamed_only_for_the_sessions_that_it_held_back(project):
    StandIn().answer("about bad", "No.")
    sessions(project, "bad", "alpha", "beta")
    extract = ("candidates", "extract", "--with", "claude")
    assert "1 session still to go, since the limit" in project.run(*extract, "--max-calls", "2")[1]
    assert "the limit" not in project.run(*extract)[1]


@pytest.mark.parametrize("flags", [("--with", "claude"), ("--model-command", "claude")])
def test_a_model_that_keeps_failing_ends_the_run_and_the_next_starts_elsewhere(project, flags):
    model = StandIn()
    sessions(project, "bad1", "bad2", "bad3", "good")
    model.answer("about bad", {"fail": "it broke on the zebra"})
    assert project.error("candidates", "extract", *flags) == "MODEL_COMMAND_FAILED" and len(model.calls) == 3
    assert "zebra" not in project.run("status")[1]
    project.run("candidates", "extract", *flags)
    assert "about good" in model.calls[3]["prompt"]


def test_background_reading_gives_a_refused_session_up_and_reads_the_rest(project):
    model = StandIn()
    model.answer("about bad", "No.")
    project.apply("use", "--extractor", "claude")
    session(project, "bad")
    for number in range(5):
        after_hook(project, "end", session(project, f"good{number}", sync=False))
    assert sum("about bad" in call["prompt"] for call in model.calls) == 3 and len(model.calls) == 9  # and habits


@pytest.mark.parametrize(
    ("name", "reply", "words"),
    [
        (
            "claude",
            json.dumps({"duration_api_ms": 0, "is_error": True, "result": "Credit balance is too low"}),
            "“Credit balance is too low”",
        ),
        ("gemini", {"fail": "Oh\n" + json.dumps({"error": {"message": "No such model"}}, indent=2)}, "“No such model”"),
        (
            "gemini",
            {"fail": "Error authenticating: IneligibleTierError: Not for you\n    at setUp (error.js:1) {\n}"},
            "IneligibleTierError: Not for you”",
        ),
    ],
)
def test_a_failure_has_the_providers_own_words(project, name, reply, words):
    StandIn(name).answer("alpha", reply)
    session(project, "alpha")
    assert words in project.json("candidates", "extract", "--with", name, code=1)["error"]["message"]


def test_the_cap_holds_across_time_zones(project):
    model = StandIn()
    sessions(project, "alpha", "beta")
    project.apply("use", "--extractor", "claude", "--daily-calls", "1")
    for zone in ("EAST-14", "WEST+12"):
        subprocess.run(COMMAND, cwd=project.root, env={**os.environ, "TZ": zone}, check=True, capture_output=True)
    assert len(model.calls) == 1


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM", "SIGKILL"])
def test_the_model_and_its_folder_go_when_we_are_ended(project, name):
    model = StandIn()
    model.answer("alpha", "hang")
    session(project, "alpha")

    def soon(holds):
        deadline = time.monotonic() + 40  # The model would stay for 60.
        while not holds():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def has_ended():
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(model.calls[0]["pid"])], capture_output=True).stdout
        return state.strip()[:1] in (b"", b"Z")

    heed_hangups = (
        "import os, signal, sys; signal.signal(signal.SIGHUP, signal.SIG_DFL); os.execv(sys.argv[1], sys.argv[1:])"
    )
    with subprocess.Popen([sys.executable, "-c", heed_hangups, *COMMAND, "--with", "claude"], cwd=project.root) as ours:
        soon(lambda: model.calls)
        ours.send_signal(getattr(signal, name))
    soon(lambda: has_ended() and not Path(model.calls[0]["folder"]).parent.exists())


def test_a_dry_run_goes_through_memory_only_for_its_first_calls(project, monkeypatch):
    StandIn()
    project.propose("What we know about zebras stays in one file.")
    for name in ("alpha", "gamma", "delta"):
        session(project, name, f"hm, zebras and {name}?")
    exact = project.json("candidates", "extract", "--dry-run")
    searches, search = [], distilling.nearest_claims
    monkeypatch.setattr(distilling, "MEASURED_CALLS", 1)
    monkeypatch.setattr(distilling, "nearest_claims", lambda *given: searches.append(given) or search(*given))
    assert project.json("candidates", "extract", "--dry-run") == exact and len(searches) == 1


def test_on_windows_a_program_is_found_by_its_ending_and_never_in_the_current_folder(tmp_path, monkeypatch):
    for file in (tmp_path / "bin/claude", tmp_path / "bin/claude.exe", tmp_path / "clone/codex.exe"):
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"#!/bin/sh\necho {file.name}\n")
        file.chmod(0o755)
    monkeypatch.setattr(process, "_ON_WINDOWS", True)
    monkeypatch.chdir(tmp_path / "clone")
    environ = {"PATH": os.pathsep.join([".", str(tmp_path / "bin")])}
    assert list(process.on_path("claude", environ)) == [tmp_path / "bin/claude.exe"]
    assert process.run([str(tmp_path / "bin/claude")], "", 30, environ=environ).stdout == "claude.exe\n"
    with pytest.raises(CompoundMemoryError, match="could not start"):
        process.run(["codex.exe"], "", 30, environ=environ)
