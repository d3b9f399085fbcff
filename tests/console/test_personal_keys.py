"""Mine or the team's, and reasons for rejecting, by keys."""

import pytest
from console.driver import NARROW, running

OURS, TASTE, NOTE = "Releases are cut on Tuesdays.", "Answer me in Dutch.", "Use my own database login"


def owners(project):
    return {item["value"]: item["personal"] for item in project.json("line", "list")["items"]}


async def test_a_takes_what_is_proposed_and_one_key_takes_the_other(project):
    project.propose(OURS)
    project.propose(TASTE)
    project.write("CLAUDE.local.md", f"- {NOTE}\n")
    project.apply("ingest", "CLAUDE.local.md")
    project.json("candidates", "extract")
    async with running(project, NARROW) as console:
        await console.press("l")
        assert console.screen.count("· mine") == 1
        await console.press("a", "P", "a", "c")
        assert "Accept to your personal facts" in console.screen
        await console.confirm()
    assert owners(project) == {OURS: False, TASTE: True, NOTE: True}


async def test_the_browser_shares_a_personal_fact_after_a_preview(project):
    project.add(TASTE, "--personal")
    async with running(project) as console:
        await console.press("b")
        assert f"mine {TASTE}" in console.screen
        await console.press("P")
        assert "Share it with the team" in console.screen and owners(project) == {TASTE: True}
        await console.confirm()
    assert owners(project) == {TASTE: False}


@pytest.mark.parametrize("opening", ["l", "enter"])
async def test_a_further_key_gives_the_last_rejection_a_reason_that_stays_out_of_git(project, opening):
    for claim in (OURS, TASTE, "Builds run on ARM."):
        project.propose(claim)
    async with running(project, NARROW) as console:
        await console.press(opening, "r")
        assert "1 not lasting" in console.screen
        await console.press("2", "a", "3")
        assert [mark.reason for mark in console.app.marks.values()] == ["obvious from the code", None]
        await console.press("c")
        await console.confirm()
    assert [path.name for path in project.holding("obvious from the code")] == ["catalog.sqlite"]
