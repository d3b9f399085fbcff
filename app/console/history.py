"""The history of memory, from its receipts, with undo. It holds no claim text."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from compound_memory.app.console.confirming import operate
from compound_memory.app.console.page import Page
from compound_memory.app.console.status_line import show_status
from compound_memory.widgets.bars import Bar, KeyBar
from compound_memory.widgets.cards import field
from compound_memory.widgets.row_list import RowList
from compound_memory.widgets.text import CAUTION, MUTED, PRIMARY, brief, cell, counted, hint, literal, when
from compound_memory.widgets.text_pane import Paragraph, TextPane

if TYPE_CHECKING:
    from compound_memory.app.console.app import Console

Json = dict[str, Any]


class History(Page):
    PLACE = "history"
    AUTO_FOCUS = "#items"

    def __init__(self) -> None:
        super().__init__()
        self._loads = -1
        self._status, self._detail = Bar(id="status"), TextPane(id="receipt", classes="pane")
        self._list = RowList[Json](_draw, lambda item: item["receiptId"], id="items", classes="pane")

    def compose(self) -> ComposeResult:
        yield self._status
        yield Container(self._list, self._detail, classes="split")
        yield KeyBar()

    async def open(self, console: "Console") -> None:
        self._loads = console.state.loads
        await console.push_screen(self)
        self._list.label("History")
        self._detail.label("Receipt")
        self.store_changed()
        await self._load()

    def store_changed(self) -> None:
        show_status(self._status, self.console.state)
        if self._loads != self.console.state.loads:
            self._loads = self.console.state.loads
            self.console.behind(self._load, "history")

    def on_cursor_moved(self) -> None:
        self._list.border_subtitle = literal((counted(len(self._list.rows), "operation"), MUTED))
        self._detail.show(_receipt(self._list.current) if self._list.current else ())

    def why_not(self, name: str) -> str | None:
        item = self._list.current
        if name in ("undo", "copy") and item is None:
            return "Nothing has happened yet."
        if name == "undo" and item and not item["undoable"]:
            return "It is undone already." if item["undone"] else f"History cannot undo `{item['operation']}`."
        return None

    async def do_undo(self) -> None:
        wanted = self._list.rows[self._list.cursor]["operationId"]
        if await operate(self.console, f"Undo {brief(wanted, 12)}", lambda requests: requests.undo(wanted)):
            await self._load()
            self._list.go_to(0)

    def do_copy(self) -> None:
        self.console.copy(self._list.rows[self._list.cursor]["operationId"])

    async def _load(self) -> None:
        items = await self.console.call(lambda backend: backend.library.history())
        if self.is_attached:
            self._list.show(items, hint("Nothing has happened yet. `Esc` goes back to the queue."))


def _draw(item: Json, width: int) -> Content:
    return literal(
        (f"{when(item['completedAt'])} ", MUTED),
        (f"{brief(item['operationId'])} ", PRIMARY),
        cell(item["operation"], 15, "strike" if item["undone"] else ""),
        ("undone " * item["undone"], CAUTION),
        (item["summary"], MUTED),
    )


def _receipt(item: Json) -> Iterator[Paragraph]:
    named = {
        "operation": f"{item['operation']} {brief(item['operationId'], 12)}",
        "by": f"{item['reviewer']}, {when(item['completedAt'])} UTC",
        "reason": item["reason"],
        "did": item["summary"],
        "receipt": f"{brief(item['receiptId'], 12)}, {'shared through git' if item['shared'] else 'private'}",
        "undoes": item["undoes"] and brief(item["undoes"], 12),
        "undo": "undone" if item["undone"] else "possible" if item["undoable"] else "not possible",
    }
    yield from (field(name, value) for name, value in named.items() if value)
    yield Paragraph()
    for decision in item["decisions"]:
        name, _, version = decision["candidate"].partition("@")
        yield field("candidate", (f"{brief(name)}@{version}", PRIMARY), f" {decision['from']} → {decision['to']}")
    for change in item["changes"]:
        successor = f" by {brief(change['replacedBy'])}" if change["replacedBy"] else ""
        yield field(change["kind"], (brief(change["ref"]), PRIMARY), f" {change['state']}{successor}")
