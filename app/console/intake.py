"""Bringing material in: transcripts, documents and history."""

import os
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from compound_memory.app.console.confirming import Confirm, operate
from compound_memory.app.console.dialogs import Choice, Field, Form, Menu
from compound_memory.app.console.state import StoreApp
from compound_memory.core import Operation
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service import Service
from compound_memory.core.service.results import IntakeCounts, Progress
from compound_memory.widgets.text import hint

_TRANSCRIPTS = "These transcripts belong to this project. They stay private; you review what is found in them."
_HISTORY = "Commit messages hold the reasons for past decisions. You review what is found in them."
_DOCUMENTS = "The project already wrote these down. Records are served in place; you review what is found in them."


async def sync(app: StoreApp) -> None:
    async def from_path(paths: list[Path]) -> bool:
        return await operate(
            app, title, lambda service: service.evidence.sync(paths), nothing="There is nothing new there."
        )

    title, lead = "Import transcripts", "This project has nothing new where its agents keep transcripts."
    await operate(
        app,
        title,
        lambda service: service.evidence.sync(),
        intro=_TRANSCRIPTS,
        nothing=None,
        instead=lambda: _ask_path(app, title, lead, "a transcript, or a folder of them", from_path),
    )


async def import_documents(app: StoreApp) -> None:
    found = await app.call(lambda service: service.setup.documents())
    title, lead = "Import documents", "No other rules file, decision record or vault was found."
    await operate(
        app,
        title,
        lambda service: service.setup.add_documents(found),
        intro=_DOCUMENTS,
        nothing=None,
        then=extract_offline,
        instead=lambda: _ask_path(app, title, lead, "a document, or a folder of them", partial(_add_documents, app)),
    )


async def import_history(app: StoreApp) -> None:
    await operate(
        app,
        "Import git history",
        lambda service: service.evidence.sync_git(),
        intro=_HISTORY,
        nothing="No commit is new.",
    )


async def _add_documents(app: StoreApp, paths: list[Path]) -> bool:
    can_stay = await app.call(lambda service: service.pages.can_stay(paths))
    choices = [
        Choice("c", "Copy into the wiki", "copy", "served as it is now"),
        Choice("e", "Keep as evidence", "evidence", "not served; you review what is found in it"),
    ]
    if can_stay:
        choices.insert(0, Choice("p", "Serve in place", "place", "no copy; an edit shows at once"))
    if not (way := await app.push_screen_wait(Menu("Import documents", hint("How should memory keep this?"), choices))):
        return False

    def request(service: Service) -> Operation:
        return (
            service.evidence.ingest(paths) if way == "evidence" else service.pages.add(paths, in_place=way == "place")
        )

    return await operate(app, "Import documents", request, nothing="There is nothing new there.", then=extract_offline)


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


def extract_offline(service: Service, progress: Progress) -> IntakeCounts:
    return service.candidates.extract(offline=True, progress=progress)
