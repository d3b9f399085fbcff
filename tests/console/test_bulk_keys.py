"""A key on many claims changes no mark and shares nothing private, and the confirmation shows what is shared."""

from console import sample as said
from console.driver import running

SHELVES = [f"Shelf {number} holds crate{number}x." for number in range(4)]
LEAVE = "I am on leave for surgery in May"


def shelve(project, claims=SHELVES):
    said.offer(project.root, [(claim, "discovery", 0.5, "human", "workspace") for claim in claims], claims)


async def test_a_page_that_is_fully_marked_keeps_its_marks(project):
    shelve(project)
    async with running(project) as console:
        await console.press("l", "r", "d", "t", "w", "r")
        marks = dict(console.app.marks)
        assert console.marks == ["reject", "defer", "accept", "reject"]
        for keys in ("Va", "Vr", "Vd", "*a", "*r", "*m"):
            await console.press(*keys)
            assert (console.app.marks, console.place) == (marks, "reading"), keys


async def test_a_key_does_not_undo_a_merge(project):
    shelve(project, SHELVES[:2])
    async with running(project) as console:
        await console.press("l", "*", "m", "ctrl+s")
        marks = dict(console.app.marks)
        assert len(marks) == 2
        await console.press("a", "g", "a", "V", "a", "escape", "a", "G", "a")
        assert console.app.marks == marks and "part of a merge" in console.toasts


async def test_a_private_claim_is_marked_and_is_shared_only_by_its_own_choice(project):
    project.write("CLAUDE.local.md", f"- {LEAVE}\n")
    project.apply("ingest")
    project.json("candidates", "extract")
    shelve(project)
    async with running(project) as console:
        assert "priv" in console.screen
        await console.press("l")
        assert "document · mine · private" in console.screen
        await console.press("*", "m")
        assert "Share it with the team" in console.screen
        await console.press("n", "escape", "V", "t", "l")
        assert len(console.marks) == len(SHELVES) and "1 candidate from a private file" in console.toasts
        await console.press("P")
        assert "CLAUDE.local.md" in console.screen and "Share it with the team" in console.screen
        await console.press("enter")
        assert len(console.marks) == len(SHELVES)
        await console.press("P", "s", "c")
        assert "which is private" in console.screen
        await console.confirm()
    assert set(project.facts()) == {*SHELVES, LEAVE}


async def test_a_claim_that_is_too_long_does_not_sink_a_page(project):
    shelve(project, [*SHELVES, "Flush the cache " + "and wait " * 60 + "but never in production."])
    async with running(project) as console:
        await console.press("l")
        assert "too-long" in console.screen
        await console.press("V", "a", "c")
        await console.confirm()
    assert set(project.facts()) == set(SHELVES)


async def test_the_confirmation_shows_each_quote_as_it_will_be_shared(project):
    project.propose("Refunds go through the ledger.", "--quote", "refund jane@acme.example through the ledger")
    project.propose("Invoices are final.", "--quote", "invoices in /home/jane/books are final")
    async with running(project) as console:
        await console.press("l", "V", "a", "c")
        assert "refund [MASKED:email] through" in console.screen and "in ~/books" in console.screen
        await console.press("escape", "*", "z", "*", "m", "ctrl+s", "c")
        assert "refund [MASKED:email] through" in console.screen and "in ~/books" in console.screen
        await console.confirm()
    assert [path for path in project.holding("jane") if ".aiwg" in path.parts] == []
