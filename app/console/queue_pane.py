"""The queue: metadata only, with a selection, a filter and an order."""

from collections.abc import Sequence

from textual.content import Content

from compound_memory.app.console.actions import bindings
from compound_memory.app.console.candidate_list import QUEUE, CandidateList
from compound_memory.app.console.filtering import Filter
from compound_memory.core.service.results import Row
from compound_memory.widgets.queue_rows import ORDERS, heading, in_order, matching, queue_row
from compound_memory.widgets.text import BAD, KEY, hint, literal


class QueuePane(CandidateList):
    PLACE = "queue"
    BINDINGS = bindings(PLACE)

    def __init__(self) -> None:
        super().__init__(id="queue", heading=heading)
        self.filter = Filter(self, "type, relation, who said it, state or id")
        self.order = next(iter(ORDERS))

    def on_mount(self) -> None:
        self.watch(self.app, "queue", self.follow_store)
        self.watch(self.app, "marks", self._show_marks)
        self.watch(self.app, "upkeep", self._renew_advice, init=False)

    def _show_marks(self) -> None:
        self.show_position()
        self.redraw()

    def _renew_advice(self) -> None:
        if not self.rows:
            self.rearrange()

    def matching(self, rows: Sequence[Row], query: str) -> list[Row]:
        return matching(rows, query, self.app.mark_of)

    def in_order(self, rows: Sequence[Row]) -> list[Row]:
        return in_order(rows, self.order)

    def show_title(self, tabs: Content) -> None:
        self.label(("1 ", KEY), tabs)

    def draw_row(self, row: Row, width: int) -> Content:
        now = self.app.queue.now if self.app.queue else ""
        return queue_row(row, width, now, self.app.mark_of(row), row.candidate_id in self.selected)

    def why_not(self, action: str) -> str | None:
        if action == "accept" and self.selected:
            return "Here accepting is one at a time: press Enter. l reads and accepts many."
        return super().why_not(action)

    async def action_accept(self) -> None:
        from compound_memory.app.console.accepting import accept

        if await accept(self.app, self.chosen()):
            self.go_on()

    def action_order(self) -> None:
        names = list(ORDERS)
        self.order = names[(names.index(self.order) + 1) % len(names)]
        self.rearrange(keep=False)

    def why_empty(self) -> Content:
        if self.app.queue_error:
            return literal((self.app.queue_error, BAD), hint("\n\nThis screen follows as soon as that is mended."))
        if self.app.queue is None:
            return hint("Reading the queue…")
        if not self.app.is_set_up:
            return hint("This project has no memory yet.\n\n`U` sets it up.")
        if self.app.queue.is_damaged:
            return literal(
                ("The private catalog is corrupt.", BAD), hint("\n\n`3`, then `Enter`, previews the repair.")
            )
        if self.app.queue.rows or self.view != QUEUE:
            return super().why_empty()
        advice = (
            "Nothing waits for review.\n\n`S` imports new transcripts, `I` the project's documents.\n"
            "`b` browses memory and adds a fact; `p` shows what an agent gets."
        )
        model = self.app.upkeep.status["extractor"] if self.app.upkeep else None
        if model and model["waitingSessions"] and not model["name"]:
            advice += "\n\nNo model is on, so only labelled lines were taken. `M` has yours find the other lessons."
        return hint(advice)
