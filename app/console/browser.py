"""The browser: facts, pages and canonical entries, each with its provenance."""

from collections.abc import Callable
from contextlib import suppress

from rapidfuzz import fuzz
from textual import work
from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from compound_memory.app.console import editing, extractor
from compound_memory.app.console.actions import bindings
from compound_memory.app.console.confirming import operate
from compound_memory.app.console.erasing import purge
from compound_memory.app.console.filtering import Filter
from compound_memory.app.console.screens import Page
from compound_memory.app.console.status_line import StatusLine
from compound_memory.app.console.suggesting import choose_and_suggest
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service.results import MINE, FactUsage, Item
from compound_memory.widgets import cards
from compound_memory.widgets.footer import FittedFooter
from compound_memory.widgets.row_list import RowList
from compound_memory.widgets.text import ACCENT, BAD, CAUTION, MUTED, PRIMARY, brief, cell, hint, literal
from compound_memory.widgets.text_pane import Paragraph, TextPane

KINDS = {"fact": "Facts", "page": "Pages", "entry": "Entries"}
SERVED = ("active", "unreviewed", "expired")
FUZZY_CUTOFF = 80
# Each is a sort key for facts. Those that tie stay in the core's order.
ORDERS: dict[str, Callable[[FactUsage], int]] = {
    "said again first": lambda used: -used["saidAgain"],
    "most served": lambda used: -used["served"],
    "least served": lambda used: used["served"],
}


class Browser(Page):
    PLACE = "browser"
    BINDINGS = bindings(PLACE)
    AUTO_FOCUS = "#items"

    def __init__(self) -> None:
        super().__init__()
        self._kind, self._everything = "fact", False
        self._items: dict[str, list[Item]] = {}
        self._usage: dict[str, FactUsage] = {}
        self._order = next(iter(ORDERS))
        self._detail = TextPane(id="provenance", classes="pane")
        self._list = RowList[Item](self._draw, lambda item: item.ref, id="items", classes="pane")
        self._filter = Filter(self._list, "words, a key or an id")

    def compose(self) -> ComposeResult:
        yield StatusLine()
        yield Container(self._list, self._detail, classes="split")
        yield self._filter
        yield FittedFooter()

    def on_mount(self) -> None:
        self.watch(self.app, "queue", lambda: self.app.start(self._load))

    def on_input_changed(self) -> None:
        self._arrange(keep=not self._filter.value)

    def on_cursor_moved(self) -> None:
        place = f"{self._list.cursor + 1:,} of {len(self._list.rows):,}" if self._list.rows else ""
        if place and self._kind == "fact":
            place += f" · {self._order}"
        if self._everything:
            place += " · with retired"
        self._list.border_subtitle = literal((place, MUTED))
        self._show_provenance()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self.focused is not self._filter and super().check_action(action, parameters)

    def why_not(self, action: str) -> str | None:
        item = self._list.current
        if action in ("edit", "retire", "vouch", "copy", "scope", "move", "suggest", "purge") and item is None:
            return f"There is no {self._kind} here. Press a to add one."
        if action in ("scope", "move", "suggest", "order") and self._kind != "fact":
            return "That is for facts."
        if action in ("edit", "retire", "scope", "move", "suggest") and item and item.status not in SERVED:
            return f"It is {item.status}. Press v to approve it again."
        return None

    async def action_add(self) -> None:
        await editing.add(self.app, self._kind)

    async def action_edit(self) -> None:
        await editing.edit(self.app, self._kind, self._item.ref, self._item.text)

    async def action_scope(self) -> None:
        await editing.scope(self.app, self._item.ref)

    async def action_suggest(self) -> None:
        await choose_and_suggest(self.app, self._item.ref)

    async def action_move(self) -> None:
        ref, personal = self._item.ref, self._item.name != MINE
        title = "Make it yours alone" if personal else "Share it with the team"
        await operate(self.app, title, lambda service: service.facts.move([ref], personal=personal))

    async def action_draft(self) -> None:
        await extractor.draft(self.app, self._item.text if self._kind == "page" and self._list.rows else "")

    async def action_purge(self) -> None:
        await purge(self.app, self._kind, self._item.ref)

    def action_order(self) -> None:
        names = list(ORDERS)
        self._order = names[(names.index(self._order) + 1) % len(names)]
        self._arrange(keep=False)

    async def action_retire(self) -> None:
        ref = self._item.ref
        await operate(self.app, f"Retire the {self._kind}", lambda service: service.records.retire([ref]))

    async def action_vouch(self) -> None:
        ref, title = self._item.ref, f"Vouch for the {self._kind}"
        await operate(self.app, title, lambda service: service.records.vouch(ref), nothing="It is approved as it is.")

    async def action_toggle_retired(self) -> None:
        self._everything = not self._everything
        await self._load()

    def action_next(self) -> None:
        self._turn(1)

    def action_previous(self) -> None:
        self._turn(-1)

    def action_filter(self) -> None:
        self._filter.begin()

    def action_back(self) -> None:
        if self._filter.value:
            self._filter.action_back()
        else:
            super().action_back()

    def action_copy(self) -> None:
        self.copy(self._item.ref)

    @property
    def _item(self) -> Item:
        return self._list.rows[self._list.cursor]

    def _turn(self, step: int) -> None:
        kinds = list(KINDS)
        self._kind = kinds[(kinds.index(self._kind) + step) % len(kinds)]
        self._arrange(keep=False)

    async def _load(self) -> None:
        self._items = await self.app.call(lambda service: service.browsing.items(retired=self._everything))
        self._arrange()
        self._load_usage()

    @work(group="usage", exclusive=True)
    async def _load_usage(self) -> None:
        """It reads the sessions, so it comes after the list."""
        with suppress(CompoundMemoryError):  # Reading the list has said what is wrong.
            usage = await self.app.call(lambda service: service.facts.usage(), thread="usage")
            is_untouched = not (self._usage or self._list.cursor or self.app.is_busy or not self.is_current)
            self._usage = {used["handle"]: used for used in usage["items"]}
            self._arrange(keep=not is_untouched)

    def _arrange(self, *, keep: bool = True) -> None:
        query = self._filter.value.strip()
        found = {kind: [item for item in self._items.get(kind, ()) if _matches(item, query)] for kind in KINDS}
        found["fact"].sort(
            key=lambda item: ORDERS[self._order](self._usage[item.ref]) if item.ref in self._usage else 0
        )
        tabs = [
            literal((f"{name} {len(found[kind]):,}", f"bold underline {ACCENT}" if kind == self._kind else MUTED))
            for kind, name in KINDS.items()
        ]
        self._list.label(literal(("  ", MUTED)).join(tabs), (f"  /{query}" if query else "", ACCENT))
        empty = "Nothing matches. `Esc` drops the filter." if query else f"No {self._kind} yet. `a` adds one."
        self._list.show(found[self._kind], hint(empty), keep=keep)

    @work(exclusive=True)
    async def _show_provenance(self) -> None:
        if (item := self._list.current) is None:
            self._detail.label("Provenance")
            self._detail.show([Paragraph(hint("Who approved it, when, and on which words, appears here."))])
            return
        try:
            (about,) = await self.app.call(lambda service: service.browsing.about(item.ref), thread="provenance")
        except CompoundMemoryError as error:
            self._detail.show([Paragraph(literal((error.message, BAD)))])
            return
        body = [Paragraph(literal(line), literal(("│ ", MUTED))) for line in about.get("body", "").splitlines()]
        self._detail.label("Provenance ", (brief(item.ref), PRIMARY))
        lead = [Paragraph(literal((item.text, "bold"))), Paragraph()]
        lead += cards.usage(self._usage[item.ref]) if item.ref in self._usage else ()
        self._detail.show([*lead, *cards.provenance(about), Paragraph(), *body])

    def _draw(self, item: Item, width: int) -> Content:
        tail = literal(("" if item.status == "active" else f" {item.status}", CAUTION))
        if used := self._usage.get(item.ref):
            again = f" said again ×{used['saidAgain']:,}" if used["saidAgain"] else ""
            tail = literal(
                (again, CAUTION), (f" served {used['served']:,}" if used["served"] else " never served", MUTED)
            )
        name = literal((f"{item.name} " if item.name else "", PRIMARY))
        room = max(1, width - name.cell_length - tail.cell_length)
        return literal(name, cell(item.text, room, "" if item.status in SERVED else MUTED), tail)


def _matches(item: Item, query: str) -> bool:
    text = f"{item.name} {item.text}".lower()
    return all(
        word in item.ref.lower() or fuzz.partial_ratio(word, text) >= FUZZY_CUTOFF for word in query.lower().split()
    )
