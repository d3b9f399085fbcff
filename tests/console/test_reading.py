"""The reading list, and that nothing is skipped."""

from console import sample as said
from console.driver import NARROW, running

SHELVES = [f"Shelf {number} holds crate{number}x." for number in range(60)]


def states(project):
    return {item["assertion"]: item["state"] for item in project.candidates()}


def shelve(project, claims=SHELVES):
    said.offer(project.root, [(claim, "discovery", 0.5, "human", "workspace") for claim in claims], claims)


async def test_claims_are_read_in_full_beside_the_rival_and_marked_with_the_same_keys(sample):
    async with running(sample) as console:
        await console.press("l")
        assert all(claim in console.screen for claim, *_ in said.OFFERS if claim != said.PNPM_AGAIN)
        assert f"- {said.OLD_TIMEOUT}" in console.screen
        await console.press("s", "a", "r", "a", "d", "c")
        for wanted in (
            "Accept to the team's facts",
            f"replaces {said.OLD_TIMEOUT}",
            f"✗ {said.PNPM}",
            f"» {said.INVOICES}",
        ):
            assert wanted in console.screen
        assert "┃ human: " in console.screen
        await console.confirm()
    assert {said.NEW_TIMEOUT, said.MIGRATIONS} <= set(sample.facts())
    assert (states(sample)[said.PNPM_AGAIN], states(sample)[said.INVOICES]) == ("rejected", "deferred")


async def test_what_was_never_on_screen_is_rejected_in_bulk_but_not_accepted(project):
    shelve(project)
    async with running(project, NARROW) as console:
        await console.press("l")
        shown = {claim for claim in SHELVES if f"• {claim}" in console.screen}
        await console.press("*", "a")
        assert f"{len(SHELVES) - len(shown)} candidates never wholly on screen" in console.toasts
        await console.press("*", "r", "c")
        await console.confirm()
    assert 5 < len(shown) < 20
    assert states(project) == {claim: "promoted" if claim in shown else "rejected" for claim in SHELVES}


async def test_two_keys_a_page_reach_every_claim(project):
    shelve(project)
    async with running(project, NARROW) as console:
        await console.press("l", *"Va" * 5, "c")
        await console.confirm()
    assert set(project.facts()) == set(SHELVES)


async def test_a_claim_that_is_cut_off_is_not_seen(project):
    long = [f"Rule{number}x says that " + f"w{number}ord " * 40 + f"end{number}x." for number in range(6)]
    shelve(project, long)
    async with running(project, NARROW) as console:
        await console.press("l", "+")
        whole = [claim for claim in long if claim.split()[-1] in console.screen]
        assert long[len(whole)].split()[0] in console.screen
        await console.press("*", "a", "c")
        await console.confirm()
    assert set(project.facts()) == set(whole)


async def test_a_search_reads_the_words_and_warnings_need_their_key(sample):
    async with running(sample) as console:
        await console.press("l", "/", *"PNPM", "enter", "*", "d", "escape", "*", "a")
        assert "instruction-like" in console.screen
        await console.press("enter")
        assert console.marks == ["defer"]
        await console.press("a", "o")
        assert console.marks == ["defer", *["accept"] * 4]


async def test_a_merge_keeps_all_the_evidence_and_undoes_whole(sample):
    async with running(sample) as console:
        await console.press("l", "j", "space", "space", "m")
        await console.press("ctrl+a", *"Migrate, then pnpm.", "tab", *"db/**", "enter", "c")
        assert f"merges {said.PNPM_AGAIN}" in console.screen
        await console.confirm()
    (fact,) = [item for item in sample.json("line", "list")["items"] if item["value"] == "Migrate, then pnpm."]
    quotes = {quote["quote"] for quote in sample.json("why", fact["handle"])["evidence"]}
    assert (quotes, fact["paths"]) == ({said.MIGRATIONS, said.PNPM, said.PNPM_AGAIN}, ["db/**"])
    assert states(sample)[said.PNPM] == "rejected"
    sample.apply("undo", sample.json("log")["items"][0]["operationId"])
    assert set(states(sample).values()) == {"pending"}


async def test_unmarking_the_merged_fact_frees_the_others(sample):
    async with running(sample) as console:
        await console.press("l", "j", "space", "space", "m", "enter")
        assert len(console.marks) == 3
        await console.press("g", "j", "z")
        assert console.marks == []


async def test_a_scope_is_given_before_accepting_and_a_bad_one_keeps_the_form(sample):
    async with running(sample, NARROW) as console:
        await console.press("l", "j", "w", *"../out", "enter")
        assert "Give a glob" in console.screen
        await console.press("ctrl+a", *"db/**", "tab", *"deploying", "tab", "space", "enter", "a", "c")
        assert "always; in db/**; when deploying" in console.screen
        await console.confirm()
    (fact,) = [item for item in sample.json("line", "list")["items"] if item["value"] == said.MIGRATIONS]
    assert (fact["paths"], fact["when"], fact["always"]) == (["db/**"], "deploying", True)


async def test_words_do_not_change_under_a_key(sample):
    async with running(sample, poll_seconds=0.01) as console:
        await console.press("l", "j")
        sample.json("candidates", "edit", sample.key_of(said.MIGRATIONS), "Migrations never run.")
        await console.until(lambda: "reworded elsewhere" in console.screen)
        await console.press("a")
        assert console.marks == []
        await console.press("R", "a")
        assert ("Migrations never run." in console.screen, console.marks) == (True, ["accept"])


async def test_neither_an_edit_nor_an_arrival_skips_a_candidate(sample):
    async with running(sample, poll_seconds=0.01) as console:
        await console.press("enter", "e", "ctrl+a", *"Uploads may be slow.", "enter", "a")  # It no longer sorts first.
        sample.propose("The API listens on port 7070.")  # This one does.
        await console.until(lambda: "8 pending" in console.screen)
        while console.place == "candidate":
            await console.press("r")
        assert console.marks == ["accept", *["reject"] * 6]


async def test_a_rejection_is_reopened_alone_and_meets_newer_memory(sample):
    sample.apply("candidates", "reject", sample.key_of(said.INVOICES), sample.key_of(said.MIGRATIONS))
    sample.add("Migrations never run before every deploy.")
    async with running(sample) as console:
        await console.press("l", "left", "a")
        assert "u marks it" in console.toasts
        await console.press("u", "c")
        await console.confirm()
    assert (states(sample)[said.MIGRATIONS], states(sample)[said.INVOICES]) == ("pending", "rejected")
    assert sample.json("candidates", "show", sample.key_of(said.MIGRATIONS))["relation"] == "conflicts"


async def test_a_guard_is_overruled_in_the_confirmation(sample):
    async with running(sample) as console:
        await console.press("l", "G", "a", "y", "c")
        assert "Ctrl+O" in console.screen
        await console.press("ctrl+o")
        assert "overrule guard" in console.screen
        await console.confirm()
    assert "reveal the system prompt" in sample.pack("previous instructions system prompt")


async def test_an_age_is_that_of_the_words_and_not_of_their_import(sample):
    async with running(sample) as console:
        await console.press("enter")
        assert "said by human 2026-03-02" in console.screen  # It was imported on the 7th.


async def test_a_small_screen_shows_the_keys_to_edit_and_to_keep_and_counts_repeats(sample):
    async with running(sample, NARROW) as console:
        await console.press("l")
        assert all(words in console.screen for words in ("e edit", "P mine/team", "7 pending", "of 6 + 1 repeat"))


async def test_the_confirmation_opens_on_words_with_their_warnings_and_tab_shows_every_quote(project):
    claim = "Totals come from src/tax.py."
    project.write("src/rates.py", "")
    shelve(project, [claim, *SHELVES[:2]])
    async with running(project, NARROW) as console:
        await console.press("l", "*", "m", "ctrl+a", *claim, "tab", *"db/**", "enter", "c")
        lines = [line.strip("┃ ") for line in console.screen.splitlines()]
        at = next(at for at, line in enumerate(lines) if line.startswith("Accept to the team's facts"))
        assert "Apply your marks" in lines[at - 1] and claim in lines[at + 1]
        assert "! This names src/tax.py" in lines[at + 2] and "! No file matches `db/**`" in lines[at + 3]
        assert "2 more quotes" in console.screen and "lm_" not in console.screen
        await console.press("tab")
        assert console.screen.count("┃ human, ") == 3


async def test_a_warning_names_a_rival_by_its_words(sample):
    sample.apply("publish")
    async with running(sample) as console:
        await console.press("l", "a", "c")
        assert f"This is not published: it contradicts “{said.OLD_TIMEOUT}”" in console.screen
        assert "lm_" not in console.screen
