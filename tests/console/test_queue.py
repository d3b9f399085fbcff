"""The queue pane: what it shows, what it never shows, and its selection, order and filter."""

import sqlite3
from contextlib import closing

import pytest
from console import sample as said
from console.driver import NARROW, WIDE, running


def types(console):
    return [row.type for row in console.queue.rows]


@pytest.mark.parametrize("size", [WIDE, NARROW])
async def test_a_row_has_all_the_metadata_and_no_claim(sample, size):
    item = next(item for item in sample.candidates() if item["assertion"] == said.NEW_TIMEOUT)
    async with running(sample, size) as console:
        first = console.screen.splitlines()[3]
        for wanted in (item["candidateId"][7:13], "@1", "decision", "0.74", "human"):
            assert wanted in first
        assert (item["assertionDigest"][7:15] in first) == (size == WIDE)
        assert "conflicts" in first
        assert "repeats ×2" in console.screen
        assert all(
            wanted in console.screen.splitlines()[0] for wanted in ("1 warning", "7 pending", "harbour", "tester")
        )
        await console.press("a", "r", "y", "c")
        await console.confirm()
        for claim, *_ in said.OFFERS:
            assert claim[:14] not in console.screen + console.toasts


async def test_a_selection_is_rejected_or_deferred_and_never_accepted(sample):
    async with running(sample) as console:
        await console.press("space", "j", "v", "a")
        assert console.marks == []
        assert "one at a time" in console.toasts
        await console.press("r", "G", "space", "d", "c")
        await console.confirm()
        await console.press("*", "d")
        assert console.marks == ["defer"] * 2
    found = {item["assertion"] for item in sample.candidates("--state", "rejected")}
    assert found == {said.NEW_TIMEOUT, said.MIGRATIONS, said.PNPM, said.PNPM_AGAIN}
    assert [item["assertion"] for item in sample.candidates("--state", "deferred")] == [said.STEERING]


@pytest.mark.parametrize(
    ("query", "found"),
    [("prefrence", ["preference"] * 2), ("assistant warn", ["constraint"]), ("confl", ["decision"]), ("pnpm", [])],
)
async def test_the_filter_is_fuzzy_and_reads_only_metadata(sample, query, found):
    async with running(sample) as console:
        await console.press("/", *query, "enter")
        assert types(console) == found
        assert f"{6 - len(found)} hidden" in console.screen
        await console.press("escape")
        assert len(types(console)) == 6


async def test_rows_that_a_filter_hides_leave_the_selection(sample):
    folded = sample.key_of(said.PNPM_AGAIN)[7:15]
    async with running(sample) as console:
        await console.press("*", "/", *folded, "enter", "r")
        assert (types(console), console.marks) == (["preference"], ["reject"])


async def test_conflicts_come_first_until_the_order_is_changed(sample):
    async with running(sample) as console:
        assert [row.confidence for row in console.queue.rows] == [0.74, 0.95, 0.9, 0.6, 0.5, 0.3]
        await console.press("o")
        assert [row.confidence for row in console.queue.rows] == [0.95, 0.9, 0.74, 0.6, 0.5, 0.3]


async def test_changes_by_another_process_appear_and_keep_the_selection(sample):
    async with running(sample, poll_seconds=0.01) as console:
        await console.press("j", "j", "j", "space")
        here, selected = console.queue.current.candidate_id, set(console.queue.selected)
        sample.apply("candidates", "reject", sample.key_of(said.MIGRATIONS))
        await console.until(lambda: "6 pending" in console.screen)
        sample.propose("Backups are kept for ninety days.")
        await console.until(lambda: "7 pending" in console.screen)
        sample.write(".aiwg/wiki/broken.md", "# Broken\n\nSee [[nowhere]].\n")
        await console.until(lambda: "orphan-locator" in console.screen)
        assert (console.queue.current.candidate_id, console.queue.selected) == (here, selected)


async def test_a_long_queue_scrolls_to_its_cursor(project):
    claims = [f"Shelf {number} holds crate{number}x." for number in range(40)]
    said.offer(project.root, [(claim, "discovery", 0.5, "human", "workspace") for claim in claims], claims)
    async with running(project, NARROW) as console:
        for keys in (["G"], ["pageup"] * 2, ["g"]):
            await console.press(*keys)
            assert f"▌   {console.queue.current.candidate_id[7:13]}" in console.screen


async def test_four_candidates_of_which_one_is_invalid_and_dismissible(project):
    for claim in (said.MIGRATIONS, said.PNPM, said.INVOICES, said.OLD_TIMEOUT):
        project.propose(claim)
    with closing(sqlite3.connect(project.private / "catalog.sqlite")) as catalog, catalog:
        catalog.execute("UPDATE candidates SET assertion = 'Use pn' WHERE assertion = ?", [said.PNPM])
    review = project.json("status")["review"]
    assert (review["pending"], review["invalid"]) == (4, 1)
    async with running(project) as console:
        assert "4 pending  1 invalid" in console.screen
        assert [row.relation for row in console.queue.rows].count("invalid") == 1
        await console.press("/", *"invalid", "enter", "enter", "a")
        assert "damaged" in console.toasts
        await console.press("r", "c")
        await console.confirm()
        assert "3 pending  0 facts" in console.screen
    assert project.json("status")["review"]["invalid"] == 0


async def test_the_mouse_works(sample):
    async with running(sample) as console:
        await console.pilot.click("#queue", offset=(10, 3), times=2)
        await console.until(lambda: console.place == "candidate")
        assert f"«{said.MIGRATIONS}»" in console.screen
        await console.pilot.click("#others", offset=(5, 4))
        await console.until(lambda: f"«{said.INVOICES}»" in console.screen)
        await console.pilot.click("Footer", offset=(3, 0))
        await console.until(lambda: console.marks == ["accept"])
