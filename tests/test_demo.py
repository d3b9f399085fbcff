"""The demo, in a pipe and in a terminal."""

import io
import sys

import pytest
from stand_ins import StandIn
from support import Project

from compound_memory.app.cli.main import main
from compound_memory.app.console import launch

STOPS = (
    "answers are recorded",
    "you asked for this in 4 sessions",
    "paused this call",
    "broken-rule",
    "<!-- compound-memory:begin -->",
)


@pytest.fixture
def outer(tmp_path):
    return Project(tmp_path / "outer", use=False)


def test_the_demo_shows_the_whole_product_and_touches_nothing_else(outer, home, monkeypatch):
    model = StandIn()
    monkeypatch.setenv("CLAUDECODE", "1")
    own_files = sorted(home.rglob("*"))
    code, tour, _ = outer.run("demo", "sample")
    assert code == 0 and [stop for stop in STOPS if stop not in tour] == []
    assert sorted(home.rglob("*")) == own_files and not model.calls
    assert (outer.git("status", "--short").strip(), outer.git("rev-list", "--all")) == ("?? sample/", "")
    assert outer.error("demo", "sample") == "NOT_EMPTY"

    demo = Project(outer.root / "sample", git=False, use=False)
    status, review, used = demo.json("status"), demo.json("review"), demo.json("usage")["items"]
    assert status["extractor"]["name"] is None and not any(agent["wired"] for agent in status["agents"])
    assert review["items"][0]["sessions"] == 4
    assert {item["relation"] for item in review["items"]} == {"new", "repeats", "conflicts", "supersedes"}
    assert {item["saidBy"] for item in review["items"]} >= {"human", "document", "agent"}
    assert {finding["kind"] for finding in review["findings"]} >= {"contradiction", "stale-code", "canonical-due"}
    assert {item["kind"] for item in demo.json("context", "money label weights")["items"]} == {
        "fact",
        "canonical",
        "page",
    }
    assert [item["paused"] for item in used if item["paused"]] == [2]


def test_in_a_terminal_the_tour_comes_before_the_console(tmp_path, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    shown = {}
    monkeypatch.setattr(sys, "stdin", Terminal("\n"))
    monkeypatch.setattr(sys, "stdout", Terminal())
    monkeypatch.setattr(launch, "run_console", lambda demo: shown.update({demo.root: sys.stdout.getvalue()}) or 0)
    assert main(["demo", str(tmp_path / "sample")]) == 0
    assert all(stop in shown[tmp_path / "sample"] for stop in STOPS)
