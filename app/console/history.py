"""The history of memory, from its receipts, with what each changed, and undo."""

from collections.abc import Iterator
from functools import partial

from textual import work
from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from compound_memory.app.console.actions import bindings
from compound_memory.app.console.confirming import operate
from compound_memory.app.console.screens import Page
from compound_memory.app.console.status_line import StatusLine
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service import Service
from compound_memory.core.service.results import CandidateText, Effect, LoggedOperation
from compound_memory.widgets.cards import effect, field, operation_name
from compound_memory.widgets.diffs import KEPT
from compound_memory.widgets.footer import FittedFooter
from compound_memory.widgets.row_list import RowList
from compound_memory.widgets.text import BAD, CAUTION, MUTED, PRIMARY, brief, cell, counted, hint, literal, when
from compound_memory.widgets.text_pane import Paragraph, TextPane


class History(Page):
    PLACE = "history"
    BINDINGS = bindings(PLACE)
    AUTO_FOCUS = "#items"

    def __init__(self) -> None:
        super().__init__()
        self._detail = TextPane(id="receipt", classes="pane")
        self._list = RowList[LoggedOperation](_draw, lambda item: item["receiptId"], id="items", classes="pane")

    def compose(self) -> ComposeResult:
        yield StatusLine()
        yield Container(self._list, self._detail, classes="split")
        yield FittedFooter()

    def on_mount(self) -> None:
        self._list.label("History")
        self._detail.label("Receipt")
        self.watch(self.app, "queue", lambda: self.app.start(self._load))

    def on_cursor_moved(self) -> None:
        self._list.border_subtitle = literal((counted(len(self._list.rows), "operation"), MUTED))
        self._show_receipt()

    def why_not(self, action: str) -> str | None:
        item = self._list.current
        if action in ("undo", "copy") and item is None:
            return "Nothing has happened yet."
        if action == "undo" and item and not item["undoable"]:
            return (
                "It is undone already."
                if item["undone"]
                else f"History cannot undo “{operation_name(item['operation'])}”."
            )
        return None

    async def action_undo(self) -> None:
        wanted = self._list.rows[self._list.cursor]["operationId"]
        if await operate(self.app, f"Undo {brief(wanted, 12)}", lambda service: service.records.undo(wanted)):
            await self._load()
            self._list.go_to(0)

    def action_copy(self) -> None:
        self.copy(self._list.rows[self._list.cursor]["operationId"])

    @work(exclusive=True)
    async def _show_receipt(self) -> None:
        if (item := self._list.current) is None:
            self._detail.show(())
            return
        try:
            effects, words = await self.app.call(partial(_changed_by, item), thread="receipt")
        except CompoundMemoryError as error:
            self._detail.show([Paragraph(literal((error.message, BAD)))])
            return
        self._detail.show(_receipt(item, effects, words))

    async def _load(self) -> None:
        items = await self.app.call(lambda service: service.records.log()["items"])
        self._list.show(items, hint("Nothing has happened yet. `Esc` goes back to the queue."))


def _draw(item: LoggedOperation, width: int) -> Content:
    return literal(
        (f"{when(item['completedAt'])} ", MUTED),
        (f"{brief(item['operationId'])} ", PRIMARY),
        cell(operation_name(item["operation"]), 17, "strike" if item["undone"] else ""),
        ("undone " if item["undone"] else "", CAUTION),
        (item["summary"], MUTED),
    )


def _changed_by(item: LoggedOperation, service: Service) -> tuple[list[Effect], dict[str, CandidateText]]:
    decided = [decision["candidate"] for decision in item["decisions"]]
    return service.records.effects(item["receiptId"]), service.triage.words(decided)


def _receipt(item: LoggedOperation, effects: list[Effect], words: dict[str, CandidateText]) -> Iterator[Paragraph]:
    named = {
        "operation": f"{operation_name(item['operation'])} {brief(item['operationId'], 12)}",
        "by": f"{item['reviewer']}, {when(item['completedAt'])} UTC",
        "reason": item["reason"],
        "did": item["summary"],
        "receipt": f"{brief(item['receiptId'], 12)}, {'shared through git' if item['shared'] else 'private'}",
        "undoes": item["undoes"] and brief(item["undoes"], 12),
        "undo": "undone" if item["undone"] else "possible" if item["undoable"] else "not possible",
    }
    for one in effects:
        yield from effect(one)
    told = {one["value"] for one in effects}
    for decision in item["decisions"]:
        name, _, version = decision["candidate"].partition("@")
        text = words.get(decision["candidate"], {}).get("assertion")
        if text is None or text not in told:
            verb = "reopened" if decision["to"] == "pending" else decision["to"]
            yield Paragraph(literal((f"{verb} candidate ", "bold"), (f"{brief(name)}@{version}", PRIMARY)))
            yield Paragraph(literal(text or ("Its words are erased, or on another machine.", MUTED)), KEPT)
    if effects or item["decisions"]:
        yield Paragraph()
    yield from (field(name, value) for name, value in named.items() if value)
