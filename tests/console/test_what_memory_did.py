from datetime import timedelta

import pytest
from console import sample as said
from console.driver import NARROW, Driver, running
from support import Project, claude_lines

from compound_memory.app.console.app import Console
from compound_memory.core.store.digests import timestamp
from compound_memory.core.store.pause_log import log_pauses
from compound_memory.core.store.serving import keep_pack

LOGGER = "Services write to the logger, never to the console."


@pytest.fixture
def used(tmp_path):
    """In session s1 one fact was told and another was not, and both were said again. A check was overridden twice."""
    said.set_up(root := tmp_path / "harbour")
    project, service = Project(root, git=False, use=False), said.service_at(root, 30)
    told, *_ = said.apply(service.facts.add([said.PNPM, said.MIGRATIONS, said.INVOICES]))["handles"]
    (check,) = said.apply(service.facts.add([LOGGER], scope={"forbidText": ["console."]}))["handles"]
    paths, at = project.workspace.paths, timestamp(said.NOW - timedelta(days=2))
    keep_pack(paths, "sha256:ab", [{"locator": f"line-memory:{told}", "digest": "d"}], at, session="s1")
    log_pauses(paths, [((name, "", f"line-memory:{check}", "forbidText"), "overridden") for name in "ab"], "s1", at)
    week = claude_lines([said.PNPM, said.MIGRATIONS, f"I told you: {said.PNPM}"]).replace("03-02", "03-08")
    earlier = claude_lines([said.PNPM], session="s0").replace("03-02", "02-20")
    project.apply("sessions", "sync", project.write("s1.jsonl", week), project.write("s0.jsonl", earlier))
    return project


@pytest.mark.parametrize(
    ("keys", "advice", "scope"),
    [
        ([], "→ check", "forbids running `make`"),
        (["j"], "→ timing", "told before `make`"),
        (["right"], "→ loosen", "forbids adding `console.make`"),
    ],
)
async def test_enter_opens_the_field_that_the_fact_needs(used, keys, advice, scope):
    async with running(used, NARROW) as console:
        await console.press("W", "t", "3")
        await console.press(*keys)
        assert advice in console.screen
        await console.press("enter", "end", *"make", "enter")
        await console.confirm()
        assert console.place == "usage" and advice not in console.screen
    assert scope in used.run("usage", "--reveal")[1]


async def test_a_reworded_fact_keeps_its_row_and_an_unused_one_can_be_retired(used):
    async with running(used) as console:
        await console.press("W", "t", "3", "e", "ctrl+a", *"Install with pnpm alone.", "enter")
        await console.confirm()
        assert "Install with pnpm alone." in console.screen and "[Said again 2]" in console.screen
        await console.press("left", "left")
        assert "[Never used 2]" in console.screen
        await console.press("G", "r")
        await console.confirm()
        assert "[Never used 1]" in console.screen


async def test_a_period_from_any_date(used):
    async with running(used) as console:
        await console.press("ctrl+p", *"what memory did", "enter", "t", "4", *"soon", "enter")
        assert "soon is not a date" in console.screen
        await console.press("ctrl+a", *"2026-03-01", "enter")
        assert "since 2026-03-01" in console.screen and "2 facts again, 3 times in all" in console.screen


async def test_pauses_are_told_apart_from_facts_and_an_override_is_not_taken_as_right(used):
    async with running(used) as console:
        await console.press("W", "t", "3", "right")
        assert all(words in console.screen for words in ("paused twice, by 1 fact", "Facts: ", "always overridden"))


async def test_an_empty_trend_does_not_deny_older_sessions(sample):
    async with running(sample) as console:
        await console.press("W")
        assert "began in the last" in console.screen


async def test_with_no_facts_it_says_what_to_do(project):
    async with running(project, NARROW) as console:
        await console.press("W", "enter")
        assert "There are no facts yet" in console.screen and "no fact in this list" in console.toasts


def test_picture(used, snap_compare):
    async def drive(pilot):
        await Driver(pilot).settle()
        await Driver(pilot).press("W")

    assert snap_compare(Console(said.service_at(used.root), poll_seconds=None), terminal_size=NARROW, run_before=drive)
