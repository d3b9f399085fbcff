"""The user's model: consent, cost, progress and stopping, for each job that it does."""

import asyncio
from collections.abc import Callable
from threading import Event
from typing import Generic, TypeVar

from textual import work
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from compound_memory.app.console.actions import bindings
from compound_memory.app.console.candidate_list import QUEUE
from compound_memory.app.console.confirming import operate
from compound_memory.app.console.dialogs import Choice, Field, Form, Menu
from compound_memory.app.console.reading import open_reading_list
from compound_memory.app.console.screens import Dialog, dialog_box
from compound_memory.app.console.state import StoreApp
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service import Service
from compound_memory.core.service.results import Extraction, ModelCost, Progress
from compound_memory.widgets.bars import Progressed
from compound_memory.widgets.footer import FittedFooter
from compound_memory.widgets.text import BAD, CAUTION, MUTED, counted, hint, literal

T = TypeVar("T")

CHARACTERS_PER_TOKEN = 4
SHOWN_PROBLEMS = 2
ANY_MODEL = ":MODEL"
NONE_INSTALLED = "That needs a model, and none of claude, codex, gemini and ollama is installed."
_GO_ON = "`M`, on the three panes, goes on."
_WHY = "Your own model can read the sessions and write down what is worth keeping. You review all that it writes."


class Working(Dialog[T | CompoundMemoryError], Generic[T]):
    """A dialog that shows a job's progress until it ends, which Esc asks it to do."""

    PLACE = "working"
    BINDINGS = bindings(PLACE)

    def __init__(self, title: str, job: Callable[[Service, Progress, Event], T]) -> None:
        super().__init__()
        self._title, self._job, self._stop = title, job, Event()
        self._line = Static(hint("Waiting for the model…"))

    def compose(self) -> ComposeResult:
        with dialog_box(self._title, id="working"):
            yield self._line
            yield Static(hint("\n`Esc` stops it. What is done is kept, and is not asked again."))
        yield FittedFooter()

    def on_mount(self) -> None:
        self._run()

    @work(group="model")
    async def _run(self) -> None:
        try:
            self.dismiss(await self.app.call(lambda service: self._job(service, self._progress, self._stop)))
        except CompoundMemoryError as error:
            self.dismiss(error)

    def on_unmount(self) -> None:
        self._stop.set()  # Quitting ends the model's program too.

    def on_progressed(self, message: Progressed) -> None:
        if not self._stop.is_set():
            self._line.update(message.content)

    def action_back(self) -> None:
        self._stop.set()
        self._line.update(literal(("Stopping…", CAUTION)))

    def _progress(self, done: int, total: int, label: str) -> None:
        self.post_message(Progressed(done, total, label))


async def with_model(app: StoreApp, title: str, job: Callable[[Service, Progress, Event], T]) -> T | None:
    """None if it failed, which it says. The store is read again either way, since earlier answers are kept."""
    outcome = await app.push_screen_wait(Working(title, job))
    await app.load()
    if isinstance(outcome, CompoundMemoryError):
        app.notify(outcome.message, severity="information" if outcome.code == "STOPPED" else "error")
        return None
    return outcome


async def turn_on(app: StoreApp) -> bool:
    """Whether a model is on, after asking for consent if it was not."""
    status = await app.call(lambda service: service.candidates.extractor())
    if status["name"]:
        return True
    if not (names := status["offered"]):
        app.notify(NONE_INSTALLED, severity="warning")
        return False
    choices = [Choice(str(at), name.removesuffix(ANY_MODEL), name) for at, name in enumerate(names, 1)]
    name = names[0] if len(names) == 1 else await app.push_screen_wait(Menu("Which model?", hint(_WHY), choices))

    async def consent(extractor: str) -> bool:
        return await operate(
            app, "Turn your model on", lambda service: service.setup.use(extractor=extractor), intro=_WHY
        )

    if name and name.endswith(ANY_MODEL):
        field, lead = Field("Model", note="one that `ollama list` shows"), name.removesuffix(ANY_MODEL)
        form = Form(
            "Which of Ollama's models?", [field], lambda values: consent(f"{lead}:{values[0].strip()}"), hint(_WHY)
        )
        return bool(await app.push_screen_wait(form))
    return bool(name and await consent(name))


async def _dry_run(app: StoreApp, job: Callable[[Service], T]) -> T | None:
    """None if it is refused, which it says."""
    try:
        return await app.call(job)
    except CompoundMemoryError as error:
        app.notify(error.message, severity="error")
        return None


async def distil(app: StoreApp, *, is_first_run: bool = False) -> bool:
    """Open the reading list, and have the model fill it. False if the model has nothing to read, or may not."""

    def dry_run(service: Service) -> Extraction:
        return service.candidates.extract(dry_run=True)

    if not app.stop_reading:
        cost = await _dry_run(app, dry_run)
        needs_consent = bool(cost and not cost["model"])  # The user's own command needs none.
        if needs_consent:
            cost = await _dry_run(app, dry_run) if await turn_on(app) else None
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
        app.stop_reading, app.note = Event(), hint("Waiting for the model…  `x` stops it")
        app.run_worker(_read_sessions(app, limit, app.stop_reading), group="lessons")
    await open_reading_list(app, QUEUE)
    return True


async def _read_sessions(app: StoreApp, limit: int | None, stop: Event) -> None:
    """No key waits for this. The lists follow the store as each answer is saved."""
    loop = asyncio.get_running_loop()

    def show(progress: Progressed) -> None:
        if not stop.is_set():
            app.note = literal(progress.content, hint("  `x` stops it"))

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


async def audit(app: StoreApp) -> None:
    if not await turn_on(app):
        return
    if not (cost := await _dry_run(app, lambda service: service.health.audit(dry_run=True))):
        return
    if not cost["callsNeeded"]:
        app.notify("The model has seen all of memory as it is now.")
        return
    about = f"{counted(cost['waitingClaims'], 'item')} to check for contradictions and repeats. Nothing is changed."
    if not (limit := await agree_cost(app, "Audit memory", about, cost)):
        return
    done = await with_model(
        app,
        "Auditing memory",
        lambda service, progress, stop: service.health.audit(max_calls=limit, progress=progress, stop=stop),
    )
    if done:
        left = f" {counted(done['waitingClaims'], 'item')} still to check." if done["waitingClaims"] else ""
        app.notify(f"The model has {counted(len(done['findings']), 'open finding')}.{left}")


async def draft(app: StoreApp, topic: str = "") -> None:
    async def write(values: list[str]) -> bool:
        title = f"Draft of “{values[0].strip()}”"
        asked = await with_model(app, title, lambda service, _, stop: service.pages.draft(values[0], stop=stop))
        return asked is not None and await operate(app, title, lambda _: asked, nothing="The page is as drafted.")

    if await turn_on(app):
        field = Field("Topic", topic, "one call sends the facts that bear on it; you confirm the page")
        await app.push_screen_wait(Form("Draft a topic page", [field], write))


async def agree_cost(app: StoreApp, title: str, about: str, cost: ModelCost) -> int:
    """How many calls the person allows."""

    def choice(key: str, label: str, calls: int, characters: int) -> Choice:
        return Choice(
            key, label, str(calls), f"{counted(calls, 'call')}, about {characters // CHARACTERS_PER_TOKEN:,} tokens"
        )

    is_capped = cost["calls"] < cost["callsNeeded"]
    choices = []
    if cost["calls"]:
        choices.append(choice("y", "Up to today's cap" if is_capped else "Start", cost["calls"], cost["characters"]))
    choices.append(Choice("n", "Not now", None))
    if is_capped:
        choices.append(choice("a", "All, past the cap", cost["callsNeeded"], cost["charactersNeeded"]))
    intro = literal(about, (f"\nIt goes to {cost['recipient'] or cost['model']}.", MUTED))
    return int(await app.push_screen_wait(Menu(title, intro, choices)) or 0)
