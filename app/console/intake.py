"""Bringing material in: the first run, transcripts and documents."""

from typing import TYPE_CHECKING

from compound_memory.app.console.confirming import operate
from compound_memory.app.console.dialogs import Choice, Menu
from compound_memory.app.console.editing import add
from compound_memory.widgets.text import MUTED, PRIMARY, hint, literal

if TYPE_CHECKING:
    from compound_memory.app.console.app import Console

AGENTS = {"claude": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI", "cursor": "Cursor"}
ALONE = "alone"

_TRANSCRIPTS = "These transcripts belong to this project. They stay private; their claims wait for your review."
_DOCUMENTS = "The project already wrote these down. Records become pages; their claims wait for your review."


async def set_up(console: "Console") -> None:
    """The first run: set-up, then what was found, until there is something to approve. Later, connecting an agent."""
    first = not console.state.is_set_up
    lead = "Set up and connect" if first else "Connect"
    choices = [Choice(str(at), f"{lead} {label}", name) for at, (name, label) in enumerate(AGENTS.items(), 1)]
    if first:
        choices.insert(0, Choice("s", "Set up memory here", ALONE, "connect an agent later, with U"))
        project = console.state.queue.project if console.state.queue else ""
        story = "Claims from your agents' transcripts wait in a queue. Those that you approve reach your agents."
        intro = literal((project, f"bold {PRIMARY}"), " has no memory yet.\n\n", (story, MUTED))
    else:
        intro = hint("The agent gets the skill, the MCP server and the hooks.")
    if not (
        chosen := await Menu("Welcome to compound-memory" if first else "Connect an agent", intro, choices).ask(console)
    ):
        return
    providers = [] if chosen == ALONE else [chosen]
    title = "Set up memory" if first else f"Connect {AGENTS[chosen]}"
    onward = "After this, the console offers the transcripts and documents that it finds." * first
    done = await operate(
        console, title, lambda requests: requests.use(providers), intro=onward, nothing="It is connected."
    )
    if done and first:
        await _fill_the_queue(console)


async def sync(console: "Console", *, offered: bool = False) -> None:
    await operate(
        console,
        "Import transcripts",
        lambda requests: requests.sync(),
        intro=f"{_TRANSCRIPTS} Esc skips this." if offered else "",
        nothing=None if offered else "There is nothing new to import.",
    )


async def import_documents(console: "Console", *, offered: bool = False) -> None:
    found = await console.call(lambda backend: backend.documents())
    await operate(
        console,
        "Import documents",
        lambda requests: requests.documents(found),
        intro=_DOCUMENTS + " Esc skips this." * offered,
        nothing=None if offered else "No new instruction file, decision record or vault was found.",
        then=lambda backend, progress: backend.extract(progress),
    )


async def _fill_the_queue(console: "Console") -> None:
    await sync(console, offered=True)
    await import_documents(console, offered=True)
    if console.state.queue and console.state.queue.rows:
        console.tell("Enter opens a candidate, a accepts it, and c applies what you marked.", title="Your turn")
    else:
        await add(console, "fact", title="Nothing waits for review yet. Add a first fact")
