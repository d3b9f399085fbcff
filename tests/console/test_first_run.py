"""From a project with no memory to a first approved fact, and later imports."""

import re
import threading

from console.driver import NARROW, running
from support import Project, claude_lines

from compound_memory.core.evidence import sync

RULE = "Rule: From now on, always run the linter before you commit."
ADR = "# Use Postgres\n\n## Status\n\nAccepted\n\n## Decision\n\nWe will use Postgres for all order data.\n"


def leave_transcript(home, root):
    folder = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(root.resolve()))
    folder.mkdir(parents=True)
    (folder / "one.jsonl").write_text(claude_lines([RULE, ("assistant", "Understood.")], cwd=root.resolve()))


async def test_set_up_then_transcripts_then_documents_then_a_fact(tmp_path, home):
    project = Project(tmp_path / "new", use=False)
    leave_transcript(home, project.root)
    project.write("CLAUDE.md", "# Rules\n\n- Never commit generated files.\n")
    project.write("docs/adr/0001-postgres.md", ADR)
    async with running(project, NARROW) as console:
        assert not (project.root / ".aiwg").exists()
        await console.press("enter")
        for title in ("Set up memory", "Import transcripts", "Import documents"):
            assert title in console.screen
            await console.confirm()
        assert "l lists the claims" in console.toasts
        assert project.facts() == {}
        await console.open("linter")
        await console.press("a", "c")
        await console.confirm()
    assert "linter" in project.pack("run the linter")
    assert [page["title"] for page in project.json("wiki", "list")["items"]] == ["Use Postgres"]
    assert project.key_of("generated files")


async def test_with_nothing_to_import_it_asks_for_a_first_fact(tmp_path):
    project = Project(tmp_path / "new", use=False)
    async with running(project, NARROW) as console:
        await console.press("1")
        await console.confirm()
        await console.press(*"We deploy on Fridays.", "enter")
        await console.confirm()
    assert list(project.facts()) == ["We deploy on Fridays."]
    assert (project.root / ".mcp.json").exists()


async def test_declining_writes_nothing(tmp_path):
    project = Project(tmp_path / "new", use=False)
    async with running(project, poll_seconds=0.01) as console:
        await console.press("escape", "S")
        assert "Press U" in console.toasts
        await console.press("U", "enter", "escape", "q")
    assert not (project.root / ".aiwg").exists()
    assert not project.private.exists()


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
