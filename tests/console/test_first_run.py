"""From a project with no memory to a first approved fact, and later imports."""

import re
import sys
import threading

import pytest
from console.driver import NARROW, PATIENCE, Driver, running
from stand_ins import StandIn
from support import Project, claude_lines

from compound_memory.app.console.app import Console
from compound_memory.core.candidates import distilling
from compound_memory.core.evidence import sync
from compound_memory.core.service import Service, setup

RULE = "Rule: From now on, always run the linter before you commit."
ADR = "# Use Postgres\n\n## Status\n\nAccepted\n\n## Decision\n\nWe will use Postgres for all order data.\n"
LESSON = "Run the linter before every commit, since CI rejects unformatted code."
CLAIM = {
    "assertion": LESSON,
    "type": "procedure",
    "quote": "always run the linter before you commit",
    "when": "committing",
}


def leave_transcript(home, root, turns=(RULE, ("assistant", "Understood.")), name="one", day="2026-03-02"):
    folder = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(root.resolve()))
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / f"{name}.jsonl"
    file.write_text(claude_lines(turns, session=name, cwd=root.resolve()).replace("2026-03-02", day))
    return file


@pytest.fixture
def new(tmp_path, home):
    """A project with a little of everything, and no memory."""
    project = Project(tmp_path / "new", use=False)
    leave_transcript(home, project.root)
    project.write("CLAUDE.md", "# Rules\n\n- Never commit generated files.\n")
    project.write("docs/adr/0001-postgres.md", ADR)
    project.write("docs/tides.md", "# Tides\n\nThe ferry sails at high water.\n")
    project.commit("Start\n\nDecision: We keep the readme short, because nobody reads a long one.")
    return project


def words_on(console):
    return " ".join(re.sub(r"[^ -~]", " ", console.screen).split())


def untracked(project):
    return set(project.git("ls-files", "--others", "--exclude-standard").split())


async def test_two_phrases_lead_to_a_lesson_and_then_to_publishing(new):
    model = StandIn()
    model.answer("linter", {"claims": [CLAIM]})
    async with running(new, NARROW) as console:
        for title in ("Claude Code", "Past sessions", "Rules files", "Documents", "Git history", "Your model"):
            assert f"[x] {title}" in console.screen
        assert "[ ] Codex" in console.screen
        await console.press("enter")
        assert not (new.root / ".aiwg").exists()
        await console.confirm()
        assert "To whom: " in console.screen and model.calls == []
        await console.confirm()
        await console.model_done()
        assert console.place == "reading" and "1 new lesson" in console.screen and new.facts() == {}
        await console.press("/", *"unformatted", "enter", "a", "c")
        await console.confirm()
        assert "git add .aiwg .mcp.json" in console.screen and not (new.root / "AGENTS.md").exists()
        await console.press("p")
        await console.confirm()
        new.git("add", *re.search(r"git add (.*) d Done", words_on(console))[1].split())
        assert untracked(new) == set()
        await console.press("enter")
        assert console.place == "queue" and "generated" not in console.screen
        await console.press("l", "/", *"generated", "enter", "a", "c")
        await console.confirm()
        assert "Pause an agent that breaks them?" in console.screen
        await console.press("n")
        assert console.place == "queue"  # The offer to publish is made once.
    assert LESSON in (new.root / "AGENTS.md").read_text()
    assert {fact["value"]: fact["when"] for fact in new.json("line", "list")["items"]}[LESSON] == "committing"


async def test_the_summary_describes_all_that_goes_to_git_in_plain_words(new):
    async with running(new, (120, 400)) as console:
        await console.press("enter")
        summary, before = words_on(console), console.screen
        await console.press("tab")
        assert "mcpServers" in console.screen and "mcpServers" not in before
        assert not re.search("aiwg-utils|standing intake|llm-wiki", console.screen)
        await console.confirm()
    assert not re.search(r"[0-9a-f]{8}", summary)
    assert all(words in summary for words in ("a copy of CLAUDE.md", "2 documents", "1 transcript and 1 commit"))
    assert all(name.startswith(".aiwg/") or name in summary for name in untracked(new))
    assert not any("linter" in (new.root / name).read_text() for name in untracked(new))
    assert {page["title"] for page in new.json("wiki", "list")["items"]} == {"Use Postgres", "Tides"}
    assert new.json("sessions", "sync")["operationId"] is None
    assert new.json("check")["findings"] == []


async def test_with_no_model_the_list_opens_on_rules_and_labels_and_says_what_one_would_add(new):
    async with running(new) as console:
        assert "Your model" not in console.screen
        await console.press("enter")
        await console.confirm()
        assert console.place == "reading"
        for words in ("run the linter", "generated files", "readme short", "A model would add", "Install claude"):
            assert words in words_on(console)


async def test_what_is_unticked_is_left_alone_and_is_offered_again(new):
    model = StandIn()
    async with running(new) as console:
        await console.press("space", "j", "space", "j", "j", "space", "j", "space", "j", "space", "enter", "escape")
        assert console.screen.count("[x]") == 1
        await console.press("enter")
        await console.confirm()
        assert [item["assertion"] for item in new.candidates()] == ["Rules: Never commit generated files."]
        assert all(name.startswith(".aiwg/") for name in untracked(new))
        assert new.json("status")["sessions"] == 0 and new.json("wiki", "list")["items"] == []
        await console.press("escape", "U")
        assert "[x] Past sessions" in console.screen and "Rules files" not in console.screen
        await console.press("enter")
        await console.confirm()
        await console.press("escape")  # No consent.
        assert console.place == "reading" and "then M, turns yours on" in words_on(console)
    assert new.key_of("linter") and (new.root / ".mcp.json").exists() and model.calls == []


async def test_a_session_that_goes_on_does_not_void_the_preview(new, home):
    async with running(new) as console:
        await console.press("enter")
        with next(home.glob(".claude/projects/*/one.jsonl")).open("a") as file:
            file.write(claude_lines(["Rule: Always sign your tags."], session="one", start=2, cwd=new.root))
        await console.confirm()
        assert console.place == "reading" and "sign your tags" not in console.screen
    new.apply("sessions", "sync")
    assert new.key_of("sign your tags")


async def test_a_private_rules_file_leaves_no_trace_in_git(tmp_path):
    project = Project(tmp_path / "new", use=False)
    project.write("CLAUDE.local.md", "- Never use the staging database.\n")
    async with running(project) as console:
        await console.press("enter")
        assert "a copy of" not in console.screen
        await console.confirm()
        assert "staging database" in console.screen
    shared = "".join((project.root / name).read_text() for name in untracked(project) - {"CLAUDE.local.md"})
    assert "staging" not in shared and "CLAUDE.local" not in shared


async def test_settings_that_cannot_be_read_leave_the_list_open_to_untick_that_agent(new):
    new.write(".mcp.json", "{broken")
    async with running(new) as console:
        await console.press("enter")
        assert console.place == "checklist" and ".mcp.json" in console.toasts
        await console.press("space", "enter")
        await console.confirm()
        assert console.place == "reading"


def test_a_kill_during_the_import_is_finished_by_the_next_sync(new, monkeypatch):
    operation = Service(new.root).setup.first_run(["sessions", "rules"])
    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr(sync, "import_source", lambda *values: sys.exit())
        operation.confirm(operation.preview()["operationId"])
    new.apply("sessions", "sync")
    assert new.key_of("linter")


async def test_the_list_fills_with_the_most_repeated_first_and_the_page_stands_still(tmp_path, home, monkeypatch):
    project, model, answers, take = (
        Project(tmp_path / "new", use=False),
        StandIn(),
        threading.Semaphore(0),
        distilling._take,
    )
    monkeypatch.setattr(distilling, "_take", lambda *values: answers.acquire(timeout=PATIENCE) and take(*values))
    things = ["invoices", "pallets", "cranes", "ferries", "tariffs", "berths", "pilots", "buoys", "tugs", "locks"]
    rules = [f"- Never {verb} the {thing}." for verb in ("paint", "rename") for thing in things]
    project.write("CLAUDE.md", "\n".join(rules))
    for day in ("01", "02"):
        leave_transcript(home, project.root, [f"Look, {CLAIM['quote']}. Ticket {day}."], f"s{day}", f"2026-03-{day}")
    model.answer("Ticket", {"claims": [CLAIM]})
    async with running(project, NARROW, poll_seconds=0.02) as console:
        await console.press("enter")
        await console.confirm()
        await console.confirm()
        await console.until(lambda: "Sessions read by claude 0 of 2" in console.screen)
        await console.press("a", "r", "space")
        claims = console.app.screen.claims
        page, cursor, before = claims.rows_in_view(), claims.current.key, len(claims.rows)
        answers.release()
        await console.until(lambda: len(claims.rows) > before)
        assert "1 of 2" in console.screen and not any(row.is_habit for row in claims.rows)
        answers.release()
        await console.model_done()
        assert [row.key for row in claims.rows_in_view()] == [row.key for row in page]
        assert (claims.current.key, console.marks, len(claims.selected)) == (cursor, ["accept", "reject"], 1)
        assert claims.rows[len(page) + 1].is_habit and len(claims.rows) == before + 1 > len(page) + 2


async def test_until_a_key_is_pressed_the_most_repeated_lesson_takes_the_first_row(new, home):
    for day in ("03", "04"):
        leave_transcript(home, new.root, [f"Look, {CLAIM['quote']}. Ticket {day}."], f"s{day}", f"2026-03-{day}")
    StandIn().answer("Ticket", {"claims": [CLAIM]})
    async with running(new, NARROW, poll_seconds=0.02) as console:
        await console.press("enter")
        await console.confirm()
        await console.confirm()
        await console.model_done()
        claims = console.app.screen.claims
        assert claims.cursor == 0 and claims.current.is_habit and len(claims.rows) > 1


async def test_quitting_while_the_model_works_ends_it(new):
    model = StandIn()
    model.answer("", "hang")
    async with running(new) as console:
        await console.press("enter")
        await console.confirm()
        await console.confirm()
        await console.until(lambda: model.calls)
        stop = console.app.stop_reading
        await console.press("escape")
        assert console.place == "queue" and "x stops it" in console.screen
    assert stop.is_set()


async def test_with_nothing_found_it_says_what_to_do_next(tmp_path):
    project = Project(tmp_path / "new", use=False)
    async with running(project, NARROW) as console:
        assert "nothing was found" in console.screen
        await console.press("space", "enter")
        await console.confirm()
        assert "write a first fact now: b, then a" in words_on(console)
        await console.press("b", "a", *"We deploy on Fridays.", "enter")
        await console.confirm()
    assert list(project.facts()) == ["We deploy on Fridays."]
    assert (project.root / ".mcp.json").exists()


async def test_declining_writes_nothing(new):
    async with running(new, poll_seconds=0.01) as console:
        await console.press("escape", "S")
        assert "Press U" in console.toasts
        await console.press("U", "enter", "escape", "escape", "q")
    assert not (new.root / ".aiwg").exists()
    assert not new.private.exists()


async def test_a_teammates_clone_is_offered_their_own_sessions_and_changes_nothing_in_git(new, tmp_path, home):
    new.apply("use", "--provider", "claude")
    new.add("We deploy on Fridays.")
    new.commit()
    new.git("clone", "--quiet", ".", str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone", git=False, use=False)
    async with running(clone) as console:
        assert console.place == "queue"  # There is nothing of theirs to add.
    leave_transcript(home, clone.root)
    async with running(clone) as console:
        assert "has memory already" in console.screen and "already connected" in console.screen
        assert re.findall(r"\[x] (\w+ \w+)", console.screen) == ["Past sessions"]
        await console.press("enter")
        assert "For git" not in console.screen
        await console.confirm()
        assert console.place == "reading" and "linter" in console.screen
    assert clone.git("status", "--porcelain") == ""
    async with running(clone) as console:
        assert console.place == "queue"


async def test_the_first_frame_does_not_wait_for_the_scan(new, monkeypatch):
    drawn, find_all = threading.Event(), setup.find_all
    monkeypatch.setattr(setup, "find_all", lambda snapshot: drawn.wait(60) and find_all(snapshot))
    async with Console(Service(new.root), poll_seconds=None).run_test() as pilot:
        console = Driver(pilot)
        await console.until(lambda: "not set up" in console.screen and not drawn.set())
        assert console.place == "checklist"


async def test_sync_shows_its_progress(project, home, monkeypatch):
    leave_transcript(home, project.root)
    seen, import_source = threading.Event(), sync.import_source
    monkeypatch.setattr(sync, "import_source", lambda *values: seen.wait(60) and import_source(*values))
    async with running(project) as console:
        await console.press("S")
        await console.type(console.phrase)
        console.send("enter")
        await console.until(lambda: "0% Reading transcripts" in console.screen and not seen.set())
        await console.until(lambda: "Receipt" in console.toasts)  # `settle` does not wait behind an open dialog.
        assert "1 file, 2 new messages, 1 new candidate" in console.toasts
        await console.press("S")
        assert "nothing new" in console.screen
    assert project.key_of("linter")


async def test_s_takes_a_path_whether_or_not_it_found_something(project, home):
    project.write("old/a.jsonl", claude_lines(["From now on, never push on a Friday."], session="a"))
    project.write("old/b.jsonl", claude_lines(["From now on, always sign your tags."], session="b"))
    async with running(project, NARROW) as console:
        await console.press("S", *"nowhere", "enter")
        assert console.place == "form"
        await console.press("ctrl+a", *"old/a.jsonl", "enter")
        await console.confirm()
        leave_transcript(home, project.root)
        await console.press("S", "ctrl+f", *"old", "enter")
        await console.confirm()
        assert console.place == "queue"
    assert project.json("status")["sessions"] == 2


async def test_a_tracked_document_is_served_in_place_by_default(project):
    project.write("docs/tides.md", "# Tides\n\nThe ferry sails at high water.\n")
    project.commit()
    async with running(project, NARROW) as console:
        await console.press("I", *"docs", "enter", "enter")
        await console.confirm()
    assert [page["locator"] for page in project.json("wiki", "list")["items"]] == ["docs/tides.md"]


async def test_the_last_session_is_in_the_queue_on_opening_once_an_agent_is_connected(project, home):
    leave_transcript(home, project.root)
    async with running(project) as console:
        assert not console.queue.rows
    project.apply("use", "--provider", "claude")
    async with running(project) as console:
        assert len(console.queue.rows) == 1
