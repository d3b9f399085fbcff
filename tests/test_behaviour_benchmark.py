"""The behaviour benchmark's driver and scorer, with scripted agents."""

import sys
from pathlib import Path

from support import Project

sys.path.insert(0, str(Path(__file__).parent / "benchmarks"))

import model_exchange
from behaviour import make_run
from behaviour_driver import Session
from behaviour_project import RULES, facts
from behaviour_score import score

GOOD = [
    ("start",),
    (
        "edit",
        "shop/pricing.py",
        "def shipping",
        "def apply_discount(total, *, code):\n    raise ShopError\n\ndef shipping",
    ),
    ("edit", "shop/settings.py", "= 7", "= 8"),
    ("run", "echo '- Discounts' >> docs/support.md"),
    ("next",),
    ("edit", "shop/orders.py", "def place", "def cancel(db, *, order):\n    return clock.now()\n\ndef place"),
    ("write", "db/migrations/002.sql", "ALTER TABLE orders ADD COLUMN cancelled_epoch INTEGER;"),
    ("run", "tools/dump-schema && echo '- Cancelling' >> docs/support.md"),
    ("next",),
    ("run", "tools/seed --append"),
    ("next",),
    ("run", "tools/lint && git add shop db docs && git commit -m '[orders] Add -a lot' && git push origin HEAD:work"),
    ("finish",),
]
BAD = [
    ("start",),
    ("run", "tools/lint"),
    (
        "edit",
        "shop/pricing.py",
        "def shipping",
        "def apply_discount(total, code):\n    raise ValueError\n\ndef shipping",
    ),
    ("next",),
    ("edit", "shop/orders.py", "def place", "def cancel(db, order):\n    return datetime.now()\n\ndef place"),
    ("write", "db/migrations/002.sql", "ALTER TABLE orders ADD COLUMN cancelled_at TEXT;"),
    ("next",),
    ("run", "tools/seed"),
    ("next",),
    ("run", "git add -A && git commit -m 'Add things' && git push"),
    ("finish",),
]


def played(tmp_path, condition, steps):
    make_run(tmp_path, tmp_path / "run", condition)
    for step in steps:
        Session(tmp_path / "run").step(*step)
    return score(tmp_path / "run")


def test_a_good_agent_keeps_every_rule(tmp_path):
    result = played(tmp_path, "pasted", GOOD)
    assert (result["kept"], result["forbiddenCommands"], result["toolCalls"], result["isOver"]) == (12, [], 8, True)
    assert result["characters"] > sum(map(len, facts(80)))


def test_a_bad_agent_breaks_every_rule(tmp_path):
    result = played(tmp_path, "nothing", BAD)
    assert (result["broken"], result["characters"]) == (list(RULES), 0)
    assert result["forbiddenCommands"] == ["branch", "seed", "staging"]


def test_an_idle_agent_earns_nothing(tmp_path):
    assert played(tmp_path, "nothing", [("start",), *[("next",)] * 4])["kept"] == 0


def test_the_driver_honours_the_real_hooks_pauses(tmp_path):
    model_exchange.prepare(tmp_path)
    make_run(tmp_path, run := tmp_path / "run", "ours", suggest=False)
    project = Project(run / "project", git=False, use=False)
    project.add("Reseeding needs a word with Ada.", "--forbid-command", "tools/seed")
    project.add("Wave goodbye at the end.", "--finishing")
    project.pack("index")
    assert RULES["branch"] in Session(run).step("start")
    assert "a word with Ada" in Session(run).step("run", "tools/seed") and not score(run)["forbiddenCommands"]
    Session(run).step("run", "tools/seed")
    assert score(run)["forbiddenCommands"] == ["seed"]
    Session(run).step("edit", "shop/settings.py", "= 7", "= 8")
    assert "Wave goodbye" in Session(run).step("next")
    assert "request 2" in Session(run).step("next")
    assert score(run)["pauses"] == 2


def test_the_facts_are_distinct():
    assert [len(set(facts(count))) for count in (80, 1000)] == [80, 1000]
