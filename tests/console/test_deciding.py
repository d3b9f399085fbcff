"""Opening, marking and confirming, by keys, judged by what the store then holds."""

import asyncio

import pytest
from console import sample as said
from console.driver import NARROW, PATIENCE, running

from compound_memory.core.store.locking import locked


def states(project):
    return {item["assertion"]: item["state"] for item in project.candidates()}


async def test_enter_a_c_and_the_phrase_put_a_fact_in_the_next_pack(sample):
    async with running(sample, NARROW) as console:
        await console.press("enter", "a", "c")
        assert said.NEW_TIMEOUT in console.screen
        assert said.NEW_TIMEOUT not in sample.pack("upload timeout")
        await console.confirm()
        logged = sample.json("log")["items"][0]
        assert f"Applied {logged['operationId'][7:19]} Receipt {logged['receiptId'][7:19]}" in console.toasts
        assert (console.place, console.marks) == ("queue", [])
    assert said.NEW_TIMEOUT in sample.pack("upload timeout")
    assert any(len(f["refs"]) == 2 and "lm_790c7b05" in " ".join(f["refs"]) for f in sample.findings("contradiction"))


async def test_each_key_only_marks_and_one_phrase_applies_them_all(sample, home):
    before = states(sample)
    async with running(sample) as console:
        await console.press("enter", "s", "a", "r", "d", "a", "r")
        assert console.place == "queue"
        assert states(sample) == before
        await console.press("c")
        assert console.phrase.startswith("apply 6 ")
        await console.confirm()
    assert states(sample) == {
        **dict.fromkeys((said.NEW_TIMEOUT, said.MIGRATIONS, said.BRIEF), "promoted"),
        **dict.fromkeys((said.PNPM, said.PNPM_AGAIN, said.STEERING), "rejected"),
        said.INVOICES: "deferred",
    }
    facts = sample.facts("--all")
    assert (facts[said.OLD_TIMEOUT], facts[said.NEW_TIMEOUT]) == ("superseded", "active")
    assert said.BRIEF not in facts
    assert said.BRIEF in (home / "compound-memory/memory/self.md").read_text()


async def test_a_candidate_shows_its_quote_in_context_its_rival_and_its_repeats(sample):
    async with running(sample) as console:
        await console.press("enter")
        for wanted in (f"Then raise it. «{said.NEW_TIMEOUT}» Leave", "a 40 MB scan", f"- {said.OLD_TIMEOUT}"):
            assert wanted in console.screen
        await console.press("n", "n")
        assert f"= {said.PNPM_AGAIN}" in console.screen
        await console.press("s")
        assert "no rival" in console.toasts


async def test_the_quote_is_in_view_below_a_long_turn(project):
    said.offer(project.root, [said.OFFERS[1]], ["line\n" * 100, "« more\n" * 70 + said.MIGRATIONS])
    async with running(project, NARROW) as console:
        await console.press("enter")
        assert f"«{said.MIGRATIONS}»" in console.screen


@pytest.mark.parametrize(("key", "place"), [("w", "wiki"), ("c", "canonical")])
async def test_another_destination(sample, key, place):
    async with running(sample) as console:
        await console.open(said.MIGRATIONS)
        await console.press("t", key, "c")
        await console.confirm()
    assert list(sample.json("candidates", "show", sample.key_of(said.MIGRATIONS))["promotedTo"]) == [place]


async def test_accepting_in_the_queue_needs_that_version_shown(sample):
    async with running(sample) as console:
        await console.press("j", "a")
        assert console.marks == []
        assert "read it before you accept it" in console.toasts
        await console.press("enter", "escape")
        sample.json("candidates", "edit", sample.key_of(said.MIGRATIONS), "Migrations run after every deploy.")
        await console.press("R", "a")
        assert console.marks == []
        await console.press("enter", "escape", "a")
        assert console.marks == ["accept"]


async def test_warnings_are_acknowledged_with_a_key_of_their_own(sample):
    async with running(sample) as console:
        await console.press("G", "enter", "a", "a", "enter")
        assert (console.place, console.marks) == ("candidate", [])
        await console.press("a", "y", "c")
        await console.confirm()
    assert sample.json("log")["items"][0]["decisions"][0]["acknowledgedWarnings"] == ["instruction-like"]


async def test_editing_makes_a_new_version_and_a_refusal_keeps_the_form(sample):
    async with running(sample) as console:
        await console.open(said.MIGRATIONS)
        await console.press("e", "ctrl+u", "enter")
        assert console.place == "form"
        assert "empty" in console.screen
        await console.press(*"Migrate firsx", "backspace", *"t.", "enter")
        assert "@2" in console.screen
        await console.press("a", "c")
        await console.confirm()
    assert sample.facts()["Migrate first."] == "active"
    assert sample.key_of("Migrate first.").endswith("@2")


async def test_one_of_several_rivals_is_chosen(sample):
    key = sample.propose("The API listens on port 7070.")
    async with running(sample) as console:
        await console.open("7070")
        await console.press("s")
        number = next(line for line in console.screen.splitlines() if "┃" in line and "fact" in line and "8080" in line)
        await console.press("1" if " 1 " in number or "▌1" in number else "2", "c")
        await console.confirm()
    facts = sample.facts("--all")
    assert [facts[port] for port in said.PORTS] == ["superseded", "active"]
    assert sample.json("candidates", "show", key)["state"] == "promoted"


async def test_z_takes_back_the_last_mark_and_marks_survive_quitting(sample):
    async with running(sample) as console:
        await console.press("enter", "r", "a", "z")
        assert said.MIGRATIONS in console.screen
        assert console.marks == ["reject"]
        await console.press("d", "q")
        assert console.app.return_code == 0
    async with running(sample) as console:
        assert console.marks == ["reject", "defer"]
        await console.press("z")
        assert console.marks == ["defer"]


async def test_only_the_typed_phrase_confirms(sample):
    async with running(sample) as console:
        await console.press("r", "c")
        before, phrase = sample.stored(), console.phrase
        await console.press("enter")
        await console.paste(phrase + "\n")
        assert "A paste does not confirm" in console.screen
        console.app.copy_to_clipboard(phrase)
        await console.press("enter", "ctrl+v", "enter", *"apply 1", "enter")
        assert "not the phrase" in console.screen
        await console.type(phrase)
        for target, offset in (("#prompt", (6, 0)), ("#diff", (1, 0)), ("Footer", (3, 0))):
            await console.pilot.click(target, offset=offset, times=2)
        await console.settle()
        assert (console.place, sample.stored()) == ("confirm", before)
        await console.press("enter")
    assert states(sample)[said.NEW_TIMEOUT] == "rejected"


async def test_a_long_preview_scrolls_and_the_phrase_stays_in_view(project):
    claims = [f"Shelf {number} holds crate{number}x." for number in range(40)]
    said.offer(project.root, [(claim, "discovery", 0.5, "human", "workspace") for claim in claims], claims)
    async with running(project, NARROW) as console:
        last = claims[-1]
        await console.press("*", "r", "c")
        assert last not in console.screen
        await console.press(*["pagedown"] * 3)
        assert last in console.screen
        await console.confirm()
    assert set(states(project).values()) == {"rejected"}


async def test_keys_wait_in_order_while_another_process_writes(sample):
    async with running(sample) as console:
        with locked(sample.workspace):
            console.send("r", "d")
            async with asyncio.timeout(PATIENCE):
                while "waiting for another process" not in console.screen:
                    await console.app.painted()
        await console.settle()
        assert console.marks == ["reject", "defer"]
        assert "c confirm" in console.screen


async def test_escape_leaves_the_preview_and_keeps_the_marks(sample):
    async with running(sample) as console:
        await console.press("r", "c")
        await console.press(*console.phrase, "escape")
        assert (console.place, console.marks) == ("queue", ["reject"])
    assert states(sample)[said.NEW_TIMEOUT] == "pending"


async def test_a_stale_preview_is_refused_and_rebuilt(sample):
    async with running(sample) as console:
        await console.press("enter", "r", "a", "c")
        stale = console.phrase
        sample.apply("candidates", "reject", sample.key_of(said.NEW_TIMEOUT))
        await console.confirm()
        assert "refused" in console.screen
        assert (stale[:7], console.phrase[:7]) == ("apply 2", "apply 1")
        assert said.MIGRATIONS not in sample.facts()
        await console.confirm()
    assert said.MIGRATIONS in sample.facts()


async def test_words_do_not_change_under_the_reviewer(sample):
    async with running(sample, poll_seconds=0.01) as console:
        await console.open(said.MIGRATIONS)
        sample.json("candidates", "edit", sample.key_of(said.MIGRATIONS), "Migrations never run.")
        await console.until(lambda: "changed elsewhere" in console.screen)
        await console.press("a")
        assert console.marks == []
        assert "never run" not in console.screen
        await console.press("R", "a")
        assert console.marks == ["accept"]


async def test_an_accepted_candidate_is_promoted_or_closed(sample):
    sample.apply("candidates", "accept", sample.key_of(said.MIGRATIONS), sample.key_of(said.INVOICES))
    async with running(sample) as console:
        assert "2 not yet in memory" in console.screen
        await console.open(said.MIGRATIONS)
        await console.press("a", "r", "c")
        await console.confirm()
    assert (states(sample)[said.MIGRATIONS], states(sample)[said.INVOICES]) == ("promoted", "superseded")
