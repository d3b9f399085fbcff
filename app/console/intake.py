"""Bringing material in: the first run, transcripts, documents and history."""

import os
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from compound_memory.app.console.confirming import Confirm, operate
from compound_memory.app.console.dialogs import Choice, Field, Form, Menu
from compound_memory.app.console.editing import add
from compound_memory.app.console.extractor import distil
from compound_memory.app.console.state import StoreApp
from compound_memory.core import Operation
from compound_memory.core.agents.providers import PROVIDERS
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service import Service
from compound_memory.core.service.results import IntakeCounts, Progress
from compound_memory.widgets.text import MUTED, PRIMARY, hint, literal

AGENTS = {provider.name: provider.title for provider in PROVIDERS.values()}
ALONE = "alone"

_TRANSCRIPTS = "These transcripts belong to this project. They stay private; their claims wait for your review."
_HISTORY = "Commit messages hold the reasons for past decisions. Their claims wait for your review."
_DOCUMENTS = "The project already wrote these down. Records are served in place; their claims wait for your review."


async def set_up(app: StoreApp) -> None:
    """The first run: set-up, then what was found, until there is something to approve. Later, connecting an agent."""
    first = not app.is_set_up
    lead = "Set up and connect" if first else "Connect"
    choices = [Choice(str(at), f"{lead} {label}", name) for at, (name, label) in enumerate(AGENTS.items(), 1)]
    if first:
        choices.insert(0, Choice("s", "Set up memory here", ALONE, "connect an agent later, with U"))
        project = app.queue.project if app.queue else ""
        story = "Claims from your agents' transcripts wait in a queue. Those that you approve reach your agents."
        intro = literal((project, f"bold {PRIMARY}"), " has no memory yet.\n\n", (story, MUTED))
    else:
        intro = hint("The agent gets the skill, the MCP server and the hooks.")
    menu = Menu("Welcome to compound-memory" if first else "Connect an agent", intro, choices)
    if not (chosen := await app.push_screen_wait(menu)):
        return
    providers = [] if chosen == ALONE else [chosen]
    title = "Set up memory" if first else f"Connect {AGENTS[chosen]}"
    onward = (
        "After this, the console offers the transcripts, documents, history and model that it finds." if first else ""
    )
    done = await operate(
        app, title, lambda service: service.setup.use(providers=providers), intro=onward, nothing="It is connected."
    )
    if done and first:
        await _fill_the_queue(app)


async def sync(app: StoreApp, *, offered: bool = False) -> None:
    async def from_path(paths: list[Path]) -> bool:
        return await operate(
            app, title, lambda service: service.evidence.sync(paths), nothing="There is nothing new there."
        )

    title, lead = "Import transcripts", "This project has nothing new where its agents keep transcripts."
    await operate(
        app,
        title,
        lambda service: service.evidence.sync(),
        intro=f"{_TRANSCRIPTS} Esc skips this." if offered else "",
        nothing=None,
        instead=None
        if offered
        else lambda: _ask_path(app, title, lead, "a transcript, or a folder of them", from_path),
    )


async def import_documents(app: StoreApp, *, offered: bool = False) -> None:
    found = await app.call(lambda service: service.setup.documents())
    title, lead = "Import documents", "No other rules file, decision record or vault was found."
    await operate(
        app,
        title,
        lambda service: service.setup.add_documents(found),
        intro=_DOCUMENTS + (" Esc skips this." if offered else ""),
        nothing=None,
        then=_extract,
        instead=None
        if offered
        else lambda: _ask_path(app, title, lead, "a document, or a folder of them", partial(_add_documents, app)),
    )


async def import_history(app: StoreApp, *, offered: bool = False) -> None:
    try:
        await operate(
            app,
            "Import git history",
            lambda service: service.evidence.sync_git(),
            intro=_HISTORY + (" Esc skips this." if offered else ""),
            nothing=None if offered else "No commit is new.",
        )
    except CompoundMemoryError:
        if not offered:  # A project need not have any history.
            raise


async def _add_documents(app: StoreApp, paths: list[Path]) -> bool:
    can_stay = await app.call(lambda service: service.pages.can_stay(paths))
    choices = [
        Choice("c", "Copy into the wiki", "copy", "served as it is now"),
        Choice("e", "Keep as evidence", "evidence", "not served; its claims wait for your review"),
    ]
    if can_stay:
        choices.insert(0, Choice("p", "Serve in place", "place", "no copy; an edit shows at once"))
    if not (way := await app.push_screen_wait(Menu("Import documents", hint("How should memory keep this?"), choices))):
        return False

    def request(service: Service) -> Operation:
        return (
            service.evidence.ingest(paths) if way == "evidence" else service.pages.add(paths, in_place=way == "place")
        )

    return await operate(app, "Import documents", request, nothing="There is nothing new there.", then=_extract)


async def _ask_path(
    app: StoreApp, title: str, nothing_found: str, note: str, take: Callable[[list[Path]], Awaitable[bool]]
) -> bool:
    async def save(values: list[str]) -> bool:
        if not values[0].strip():
            raise CompoundMemoryError("USAGE", "Give a path, or leave with Esc.")
        given = os.path.expanduser(values[0].strip())
        return await take([await app.call(lambda service: service.root / given)])

    intro = None if isinstance(app.screen, Confirm) else hint(nothing_found)
    return bool(await app.push_screen_wait(Form(title, [Field("Path", note=note)], save, intro)))


def _extract(service: Service, progress: Progress) -> IntakeCounts:
    return service.candidates.extract(offline=True, progress=progress)


async def _fill_the_queue(app: StoreApp) -> None:
    await sync(app, offered=True)
    await import_documents(app, offered=True)
    await import_history(app, offered=True)
    await distil(app, offered=True)
    if app.queue and app.queue.rows:
        app.notify("l lists the claims, a accepts one, and c applies what you marked.", title="Your turn")
    else:
        await add(app, "fact", title="Nothing waits for review yet. Add a first fact")
