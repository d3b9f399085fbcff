"""Having the model read the sessions, while the reading list fills."""

import asyncio
from threading import Event

from textual.content import Content

from compound_memory.app.console.candidate_list import QUEUE
from compound_memory.app.console.extractor import agree_cost, cost_of, turn_on
from compound_memory.app.console.reading import open_reading_list
from compound_memory.app.console.state import StoreApp
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service import Service
from compound_memory.core.service.results import Extraction
from compound_memory.widgets.bars import Progressed
from compound_memory.widgets.text import BAD, CAUTION, counted, hint, literal

SHOWN_PROBLEMS = 2
_GO_ON = "`M`, on the three panes, goes on."
_STOP = "`x` stops it  "


async def distil(app: StoreApp, *, is_first_run: bool = False) -> bool:
    """Open the reading list, and have the model fill it. False if the model has nothing to read, or may not."""

    def dry_run(service: Service) -> Extraction:
        return service.candidates.extract(dry_run=True)

    if not app.stop_reading:
        cost = await cost_of(app, dry_run)
        needs_consent = bool(cost and not cost["model"])  # The user's own command needs none.
        if needs_consent:
            cost = await cost_of(app, dry_run) if await turn_on(app) else None
        if not cost:
            return False
        if not cost["callsNeeded"]:
            if not is_first_run:
                app.notify("The model has read every session. S imports new ones.")
            return False
        limit = None  # The daily cap, which the terms have just named.
        if not (is_first_run and needs_consent):
            waiting = f"{counted(cost['waitingSessions'], 'session')} to read, the newest first."
            if not (limit := await agree_cost(app, "Write lessons", waiting, cost)):
                return False
        app.clear_notifications()  # The receipt for consent would cover the progress.
        app.stop_reading, app.note = Event(), hint(f"{_STOP}Waiting for the model…")
        app.run_worker(_read_sessions(app, limit, app.stop_reading), group="lessons")
    await open_reading_list(app, QUEUE)
    return True


async def _read_sessions(app: StoreApp, limit: int | None, stop: Event) -> None:
    """No key waits for this. The lists follow the store as each answer is saved."""
    loop = asyncio.get_running_loop()

    def show(progress: Progressed) -> None:
        if not stop.is_set():
            app.note = literal(hint(_STOP), progress.content)

    def report(done: int, total: int, label: str) -> None:
        if not stop.is_set():
            loop.call_soon_threadsafe(show, Progressed(done, total, label))

    try:
        done = await app.call(
            lambda service: service.candidates.extract(max_calls=limit, progress=report, stop=stop), thread="lessons"
        )
        outcome = _outcome(done, was_stopped=stop.is_set())
    except CompoundMemoryError as error:
        outcome = literal((error.message, BAD), hint(f" {_GO_ON}"))
    finally:
        stop.set()  # Quitting ends the model's program too.
    await app.load()
    app.stop_reading, app.note = None, outcome


def _outcome(done: Extraction, *, was_stopped: bool) -> Content:
    words = f"{counted(done['candidates'], 'new lesson')}, from {counted(done['calls'], 'call')}."
    if unread := done["waitingSessions"]:
        words += f" {counted(unread, 'session')} still to read. {_GO_ON}"
    problems = [f"{failure['source']}: {failure['message']}" for failure in done["failed"]]
    shown = [f"\n{problem}" for problem in problems[:SHOWN_PROBLEMS]]
    if len(problems) > SHOWN_PROBLEMS:
        shown.append(f" And {len(problems) - SHOWN_PROBLEMS:,} more.")
    return literal(hint(f"Stopped. {words}" if was_stopped else words), ("".join(shown), CAUTION))
