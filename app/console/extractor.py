"""The user's model: consent, cost, progress and stopping, for each job that it does."""

from collections.abc import Callable
from threading import Event
from typing import Generic, TypeVar

from textual import work
from textual.app import ComposeResult
from textual.widgets import Static

from compound_memory.app.console.actions import bindings
from compound_memory.app.console.confirming import operate
from compound_memory.app.console.dialogs import Choice, Field, Form, Menu
from compound_memory.app.console.screens import Dialog, dialog_box
from compound_memory.app.console.state import StoreApp
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service import Service
from compound_memory.core.service.results import ModelCost, Progress
from compound_memory.widgets.bars import Progressed
from compound_memory.widgets.footer import FittedFooter
from compound_memory.widgets.text import CAUTION, MUTED, counted, hint, literal

T = TypeVar("T")

CHARACTERS_PER_TOKEN = 4
ANY_MODEL = ":MODEL"
NONE_INSTALLED = "That needs a model, and none of claude, codex, gemini and ollama is installed."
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


async def cost_of(app: StoreApp, job: Callable[[Service], T]) -> T | None:
    """The result of a dry run. None if it is refused, which it says."""
    try:
        return await app.call(job)
    except CompoundMemoryError as error:
        app.notify(error.message, severity="error")
        return None


async def audit(app: StoreApp) -> None:
    if not await turn_on(app):
        return
    if not (cost := await cost_of(app, lambda service: service.health.audit(dry_run=True))):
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
