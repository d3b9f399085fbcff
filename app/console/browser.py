"""The browser: facts, pages and canonical entries, each with its provenance."""

from typing import TYPE_CHECKING

from rapidfuzz import fuzz
from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from compound_memory.app.console import editing
from compound_memory.app.console.confirming import operate
from compound_memory.app.console.filtering import Filter
from compound_memory.app.console.page import Page
from compound_memory.app.console.status_line import show_status
from compound_memory.widgets import cards
from compound_memory.widgets.bars import Bar, KeyBar
from compound_memory.widgets.row_list import RowList
from compound_memory.widgets.text import ACCENT, CAUTION, MUTED, PRIMARY, brief, cell, hint, literal
from compound_memory.widgets.text_pane import Paragraph, TextPane

if TYPE_CHECKING:
    from compound_memory.app.console.app import Console
    from compound_memory.app.console.library import Item

KINDS = {"fact": "Facts", "page": "Pages", "entry": "Entries"}
SERVED = ("active", "unreviewed", "expired")
FUZZY_CUTOFF = 80


class Browser(Page):
    AUTO_FOCUS = "#items"

    def __init__(self) -> None:
        super().__init__()
        self._kind, self._everything, self._loads = "fact", False, -1
        self._items: dict[str, list[Item]] = {}
        self._status, self._detail = Bar(id="status"), TextPane(id="provenance", classes="pane")
        self._list = RowList["Item"](_draw, lambda item: item.ref, id="items", classes="pane")
        self._filter = Filter(self._list, "words, a key or an id", lambda: self._arrange(keep=not self._filter.value))

    @property
    def place(self) -> str:
        return "filter" if self.focused is self._filter else "browser"

    def handlers(self) -> list[object]:
        return [self._filter] * (self.place == "filter") + super().handlers()

    def compose(self) -> ComposeResult:
        yield self._status
        yield Container(self._list, self._detail, classes="split")
        yield self._filter
        yield KeyBar()

    async def open(self, console: "Console") -> None:
        self._loads = console.state.loads
        await console.push_screen(self)
        self.store_changed()
        await self._load()

    def store_changed(self) -> None:
        show_status(self._status, self.console.state)
        if self._loads != self.console.state.loads:
            self._loads = self.console.state.loads
            self.console.behind(self._load, "browser")

    def on_cursor_moved(self) -> None:
        place = f"{self._list.cursor + 1:,} of {len(self._list.rows):,}" if self._list.rows else ""
        self._list.border_subtitle = literal((place + " · with retired" * self._everything, MUTED))
        self.console.behind(self._show_provenance, "provenance")

    def why_not(self, name: str) -> str | None:
        item = self._list.current
        if name in ("edit", "retire", "vouch", "copy") and item is None:
            return f"There is no {self._kind} here. Press a to add one."
        if name in ("edit", "retire") and item and item.status not in SERVED:
            return f"It is {item.status}. Press v to approve it again."
        return None

    async def do_add(self) -> None:
        await editing.add(self.console, self._kind)
        await self._load()

    async def do_edit(self) -> None:
        await editing.edit(self.console, self._kind, self._item)
        await self._load()

    async def do_retire(self) -> None:
        ref = self._item.ref
        await operate(self.console, f"Retire the {self._kind}", lambda requests: requests.retire(ref))
        await self._load()

    async def do_vouch(self) -> None:
        ref, title = self._item.ref, f"Vouch for the {self._kind}"
        await operate(self.console, title, lambda requests: requests.vouch(ref), nothing="It is approved as it is.")
        await self._load()

    async def do_everything(self) -> None:
        self._everything = not self._everything
        await self._load()

    def do_next(self) -> None:
        self._turn(1)

    def do_previous(self) -> None:
        self._turn(-1)

    def do_filter(self) -> None:
        self._filter.begin()

    def do_back(self) -> None:
        if self._filter.value:
            self._filter.do_back()
        else:
            super().do_back()

    def do_copy(self) -> None:
        self.console.copy(self._item.ref)

    @property
    def _item(self) -> "Item":
        return self._list.rows[self._list.cursor]

    def _turn(self, step: int) -> None:
        kinds = list(KINDS)
        self._kind = kinds[(kinds.index(self._kind) + step) % len(kinds)]
        self._arrange(keep=False)

    async def _load(self) -> None:
        self._items = await self.console.call(lambda backend: backend.library.items(self._everything))
        if self.is_attached:
            self._arrange()

    def _arrange(self, *, keep: bool = True) -> None:
        query = self._filter.value.strip()
        found = {kind: [item for item in self._items.get(kind, ()) if _matches(item, query)] for kind in KINDS}
        tabs = [
            literal((f"{name} {len(found[kind]):,}", f"bold underline {ACCENT}" if kind == self._kind else MUTED))
            for kind, name in KINDS.items()
        ]
        self._list.label(literal(("  ", MUTED)).join(tabs), (f"  /{query}" if query else "", ACCENT))
        empty = "Nothing matches. `Esc` drops the filter." if query else f"No {self._kind} yet. `a` adds one."
        self._list.show(found[self._kind], hint(empty), keep=keep)

    async def _show_provenance(self) -> None:
        if not self.is_attached:
            return
        if (item := self._list.current) is None:
            self._detail.label("Provenance")
            self._detail.show([Paragraph(hint("Who approved it, when, and on which words, appears here."))])
            return
        (about,) = await self.console.call(lambda backend: backend.library.about(item.ref))
        body = [Paragraph(literal(line), literal(("│ ", MUTED))) for line in about.get("body", "").splitlines()]
        if self.is_attached:
            self._detail.label("Provenance ", (brief(item.ref), PRIMARY))
            lead = [Paragraph(literal((item.text, "bold"))), Paragraph()]
            self._detail.show([*lead, *cards.provenance(about), Paragraph(), *body])


def _draw(item: "Item", width: int) -> Content:
    status = "" if item.status == "active" else f" {item.status}"
    name = literal((f"{item.name} " if item.name else "", PRIMARY))
    text = cell(item.text, max(1, width - name.cell_length - len(status)), "" if item.status in SERVED else MUTED)
    return literal(name, text, (status, CAUTION))


def _matches(item: "Item", query: str) -> bool:
    text = f"{item.name} {item.text}".lower()
    return all(
        word in item.ref.lower() or fuzz.partial_ratio(word, text) >= FUZZY_CUTOFF for word in query.lower().split()
    )
