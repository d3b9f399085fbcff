"""A line of facts, such as the status line."""

from collections.abc import Sequence

from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from compound_memory.widgets.text import MUTED, literal, meter


class Bar(Widget):
    """One line with a left and a right end. Where it is too narrow, the last pieces on the left give way."""

    DEFAULT_CSS = "Bar { height: 1; padding: 0 1; text-wrap: nowrap; }"

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._left: Sequence[Content] = ()
        self._right = literal()

    def show(self, left: Sequence[Content], right: Content) -> None:
        self._left, self._right = left, right
        self.refresh()

    def render(self) -> Content:
        width = self.size.width
        right = self._right.truncate(width // 2 if self._left else width, ellipsis=True)
        room, pieces = width - right.cell_length, list(self._left)
        while len(pieces) > 1 and sum(piece.cell_length + 2 for piece in pieces) > room:
            pieces.pop()
        return literal(literal("  ").join(pieces).truncate(room, ellipsis=True, pad=True), right)


class Progressed(Message):
    def __init__(self, done: int, total: int, label: str) -> None:
        super().__init__()
        self.done, self.total, self.label = done, total, label

    def can_replace(self, message: Message) -> bool:
        return isinstance(message, Progressed)

    @property
    def content(self) -> Content:
        share = self.done / max(1, self.total)
        count = f" {self.done:,} of {self.total:,}" if self.total > 1 else ""
        return literal(meter(share, 24), f" {share:.0%} ", (self.label + count, MUTED))
