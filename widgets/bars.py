"""The lines at the top and the bottom of every screen."""

from collections.abc import Sequence
from typing import NamedTuple

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from compound_memory.widgets.text import KEY, MUTED, literal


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


class KeyHint(NamedTuple):
    action: str
    key: str
    label: str
    available: bool

    @property
    def content(self) -> Content:
        if self.available:
            return literal((self.key, KEY), f" {self.label}  ")
        return literal((f"{self.key} {self.label}  ", f"{MUTED} dim"))


class KeyBar(Widget):
    """The keys that apply now. The last two always fit."""

    DEFAULT_CSS = "KeyBar { height: 1; padding: 0 0 0 1; text-wrap: nowrap; text-overflow: clip; }"

    class Clicked(Message):
        def __init__(self, action: str) -> None:
            super().__init__()
            self.action = action

    def __init__(self) -> None:
        super().__init__()
        self._hints: list[KeyHint] = []

    def show(self, hints: list[KeyHint]) -> None:
        if hints != self._hints:
            self._hints = hints
            self.refresh()

    def render(self) -> Content:
        return literal(*(hint.content for hint in self._fitting()))

    def on_click(self, event: events.Click) -> None:
        edge = self.gutter.left
        for hint in self._fitting():
            edge += hint.content.cell_length
            if event.x < edge:
                self.post_message(self.Clicked(hint.action))
                return

    def _fitting(self) -> list[KeyHint]:
        hints = list(self._hints)
        while len(hints) > 2 and sum(hint.content.cell_length for hint in hints) - 2 > self.size.width:
            del hints[-3]
        return hints
