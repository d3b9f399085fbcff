"""The browser, the history and the playground."""

from console import sample as said
from console.driver import NARROW, running
from support import FAKE_TOKEN, Project, claude_lines


async def test_a_fact_is_added_updated_and_retired(project):
    async with running(project, NARROW) as console:
        await console.press("b", "a", *"Deploys happen on Friday", "enter")
        await console.confirm()
        assert "approved  tester" in console.screen
        await console.press("e", *" morning", "enter")
        await console.confirm()
        assert project.facts("--all") == {
            "Deploys happen on Friday": "superseded",
            "Deploys happen on Friday morning": "active",
        }
        await console.press("r")
        await console.confirm()
        assert project.facts() == {}
        await console.press(".")
        assert "archived" in console.screen


async def test_a_reworded_fact_keeps_its_quote(sample):
    sample.apply("candidates", "accept", sample.key_of(said.MIGRATIONS), "--to", "line")
    async with running(sample) as console:
        await console.press("b", "/", *"migratons", "enter")
        assert f"┃ {said.MIGRATIONS}" in console.screen
        await console.press("e", "enter")
        assert "changes nothing" in console.toasts
        await console.press(*" Always.", "enter")
        await console.confirm()
    (handle,) = [item["handle"] for item in sample.json("line", "list")["items"] if "Always" in item["value"]]
    assert [quote["quote"] for quote in sample.json("why", handle)["evidence"]] == [said.MIGRATIONS]


async def test_a_refused_fact_stays_in_its_form(project):
    async with running(project) as console:
        await console.press("b", "a")
        await console.paste(f"The token is {FAKE_TOKEN}")
        await console.press("enter")
        assert console.place == "form"
        assert "secret" in console.screen
        assert "The token is" in console.screen
    assert project.holding(FAKE_TOKEN) == []


async def test_a_page_is_added_updated_and_retired(project):
    page = project.root / ".aiwg/wiki/pages/moorings.md"
    async with running(project, NARROW) as console:
        await console.press("b", "right", "a", *"Moorings", "enter", *"North quay.", "enter", *"Berth 4.", "ctrl+s")
        await console.confirm()
        assert page.read_text() == "# Moorings\n\nNorth quay.\nBerth 4.\n"
        page.write_bytes(page.read_bytes() + "Soft\u00adhyphen.\n".encode())
        await console.press("e", "down", "down", "end", *" Always.", "ctrl+s")
        assert "+ North quay. Always." in console.screen
        await console.confirm()
        assert page.read_bytes().decode() == "# Moorings\n\nNorth quay. Always.\nBerth 4.\nSoft\u00adhyphen.\n"
        await console.press("r")
        await console.confirm()
    assert "quay" not in project.pack("north quay")


async def test_an_unreviewed_page_is_vouched_for(sample):
    async with running(sample) as console:
        await console.press("b", "right", "G")
        assert "unreviewed" in console.screen
        await console.press("v")
        await console.confirm()
    assert all(page["verified"] for page in sample.json("wiki", "list")["items"])


async def test_an_entry_is_added_updated_and_retired(project):
    async with running(project, NARROW) as console:
        await console.press(
            "b", "left", "a", *"db.engine", "enter", *"Postgres", "tab", "tab", "tab", *"agreed", "enter"
        )
        await console.confirm()
        assert project.json("why", "db.engine")["reason"] == "agreed"
        await console.press("e", *" 17", "tab", "tab", *"upgraded", "ctrl+s")
        await console.confirm()
        assert project.json("why", "db.engine")["text"] == "Postgres 17"
        await console.press("r")
        await console.confirm()
    assert "Postgres" not in project.pack("db engine")


async def test_history_undoes_a_batch_and_says_what_it_cannot(sample):
    async with running(sample) as console:
        await console.press("enter", "s", "c")
        await console.confirm()
        await console.press("h")
        assert said.NEW_TIMEOUT in console.screen
        assert said.OLD_TIMEOUT in console.screen
        await console.press("u")
        await console.confirm()
        await console.press("j", "u")
        assert "undone already" in console.toasts
        await console.press("G", "u")
        assert "cannot undo" in console.toasts
        await console.press("escape")
        assert "7 pending" in console.screen
    assert said.OLD_TIMEOUT in sample.facts()
    assert said.NEW_TIMEOUT not in sample.facts()


async def test_the_playground_shows_the_pack_and_logs_nothing(sample):
    pack = sample.json("context", "upload timeout", "--no-touch")
    async with running(sample) as console:
        await console.press("p", *"upload timeout")
        assert f"> {said.OLD_TIMEOUT}" in console.screen
        assert f"{pack['used']['totalCharacters']} of 8,000" in console.screen
        await console.press("ctrl+u", *"zebra quorum")
        assert "Nothing in memory bears" in console.screen
    assert sample.json("why", "lm_790c7b05")["packs"] == []


async def test_a_fact_gets_a_scope_which_the_playground_shows_at_work(project):
    project.write("db/schema.sql", "")
    async with running(project) as console:
        await console.press("b", "a", *"Columns are never dropped.", "tab", "tab", *"migrating", "enter")
        await console.confirm()
        assert "when migrating" in console.screen
        await console.press("w", *"db/**", "enter")
        await console.confirm()
        await console.press("escape", "p", *"db/schema.sql", "tab", "tab")
        assert "+ Columns are never dropped." in console.screen
        await console.press("tab")
        assert "would add nothing" in console.screen
    assert project.json("usage")["neverServed"] == 1


async def test_the_playground_shows_what_an_edit_is_paused_with(project):
    project.add("Services use the logger.", "--forbid-text", "print")
    async with running(project) as console:
        await console.press("p", "tab", "tab", "tab", *"a: print")
        assert "+ Services use the logger." in console.screen and "broken by adding `print`" in console.screen


async def test_the_browser_advises_timing_for_what_was_said_again(tmp_path):
    said.set_up(root := tmp_path / "harbour")
    said.apply(said.service_at(root, 900).facts.add([said.INVOICES, said.MIGRATIONS]))
    project = Project(root, git=False, use=False)
    project.apply("sessions", "sync", str(project.write("t.jsonl", claude_lines([said.MIGRATIONS]))))
    async with running(project) as console:
        await console.press("b")
        assert "said again ×1 never served" in console.screen.splitlines()[2]
        assert "It never arrived in the session" in console.screen


async def test_a_refused_fact_can_be_overruled_but_not_a_token(project):
    async with running(project) as console:
        await console.press("b", "a", *said.STEERING, "enter", "enter")
        assert (console.place, "--allow-flagged" in console.screen) == ("form", False)
        await console.press("enter", "o")
        await console.confirm()
    assert project.findings("overruled-guard")


async def test_a_purged_fact_stays_erased_in_its_receipt(project):
    project.add("The quay's gate code is quillfeather.")
    async with running(project) as console:
        await console.press("b", "X")
        await console.confirm()
        await console.press("escape", "h", "j")
        assert "[erased]" in console.screen
    assert project.holding("quillfeather") == []


async def test_a_candidate_is_purged(project):
    project.propose("The quay's gate code is quillfeather.")
    async with running(project) as console:
        await console.press("l", "X")
        await console.confirm()
        assert "quillfeather" not in console.screen
    assert project.holding("quillfeather") == []
