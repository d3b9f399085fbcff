"""Having the model propose timing and checks for facts, and choosing among its suggestions."""

from collections.abc import Sequence
from itertools import groupby

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from compound_memory.app.console.actions import bindings
from compound_memory.app.console.confirming import operate
from compound_memory.app.console.dialogs import Choice, Menu
from compound_memory.app.console.extractor import agree_cost, turn_on, with_model
from compound_memory.app.console.screens import Dialog, dialog_box
from compound_memory.app.console.state import StoreApp
from compound_memory.core.service.results import Suggestion
from compound_memory.widgets.footer import FittedFooter
from compound_memory.widgets.row_list import RowList
from compound_memory.widgets.text import ACCENT, CAUTION, MUTED, cell, counted, hint, literal

TITLE = "Suggest timing and checks"
_WHY = "Your model proposes when a fact is told, and what breaking it looks like. You choose what to keep."


class Suggestions(Dialog[bool]):
    """Each fact, and below it what it would gain. Leaving the preview comes back here."""

    PLACE = "suggestions"
    BINDINGS = bindings(PLACE)

    def __init__(self, handles: Sequence[str], suggestions: Sequence[Suggestion], notes: str) -> None:
        super().__init__()
        self._handles, self._notes, self._left_out = handles, notes, set[str]()
        self._rows: list[str | Suggestion] = []
        for fact, parts in groupby(suggestions, key=lambda one: one.fact):
            self._rows += [fact, *parts]
        self._list = RowList[str | Suggestion](self._draw, lambda row: None if isinstance(row, str) else row.name)

    def compose(self) -> ComposeResult:
        with dialog_box("What the model suggests", id="suggestions"):
            if self._notes:
                yield Static(literal((self._notes, CAUTION)), classes="intro")
            yield self._list
        yield FittedFooter()

    def on_mount(self) -> None:
        self._list.show(self._rows, literal())

    def action_leave_out(self) -> None:
        if isinstance(row := self._list.current, Suggestion):
            self._left_out ^= {row.name}
            self._list.redraw()

    async def action_submit(self) -> None:
        left_out = list(self._left_out)
        if await operate(
            self.app, TITLE, lambda service: service.facts.suggest(self._handles, ask=False, left_out=left_out)
        ):
            self.dismiss(True)

    def _draw(self, row: str | Suggestion, width: int) -> Content:
        if isinstance(row, str):
            return cell(row, width, "bold")
        if row.name in self._left_out:
            return literal(("  [ ] ", MUTED), (row.part, f"strike {MUTED}"))
        return literal(("  [x] ", ACCENT), row.part)


async def choose_and_suggest(app: StoreApp, handle: str) -> None:
    choices = [Choice("f", "For this fact", handle), Choice("a", "For all that it has not seen", "all")]
    if chosen := await app.push_screen_wait(Menu(TITLE, hint(_WHY), choices)):
        await suggest(app, [handle] if chosen == handle else [])


async def offer_to_suggest(app: StoreApp, handles: Sequence[str]) -> None:
    if not handles:
        return
    intro = hint(f"{counted(len(handles), 'new fact')} will be told, but no agent is paused without a check. {_WHY}")
    choices = [
        Choice("s", TITLE, "yes", "sends them to your model"),
        Choice("n", "Not now", None, "b, then M, does it later"),
    ]
    if await app.push_screen_wait(Menu("Pause an agent that breaks them?", intro, choices)):
        await suggest(app, handles)


async def suggest(app: StoreApp, handles: Sequence[str]) -> None:
    if not await turn_on(app):
        return
    cost = await app.call(lambda service: service.facts.suggestion_cost(handles))
    notes = ""
    if cost["callsNeeded"]:
        limit = 1 if handles and cost["calls"] == cost["callsNeeded"] == 1 else await agree_cost(app, TITLE, _WHY, cost)
        if limit:
            preview = await with_model(
                app,
                TITLE,
                lambda service, progress, stop: service.facts.suggest(
                    handles, max_calls=limit, progress=progress, stop=stop
                ).preview(),
            )
            notes = "\n".join(preview["notes"][:3]) if preview else ""
    if waiting := await app.call(lambda service: service.facts.suggestions(handles)):
        await app.push_screen_wait(Suggestions(handles, waiting, notes))
    elif notes or not cost["callsNeeded"]:
        app.notify(notes or "The model has seen every fact.")
