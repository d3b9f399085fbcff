"""Scrolling, wrapped text of any length."""

from collections.abc import Iterable
from typing import NamedTuple

from textual.content import Content
from textual.geometry import Size
from textual.strip import Strip

from compound_memory.widgets.lines import Lines
from compound_memory.widgets.text import literal

BLANK_LINE = literal()
RULES = ("│", "┃", ">")


class Paragraph(NamedTuple):
    text: Content = BLANK_LINE
    gutter: Content = BLANK_LINE  # stands before its first line; a rule runs down all of them
    anchor: int | None = None  # the pane opens on the line that holds the first such offset


class TextPane(Lines):
    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._paragraphs: list[Paragraph] = []
        self._lines: list[tuple[Content, Content]] = []
        self._wrapped_at = -1
        self._anchor = 0

    def show(self, paragraphs: Iterable[Paragraph]) -> None:
        self._paragraphs, self._wrapped_at = list(paragraphs), -1
        self.on_resize()
        self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self._wrap(width - self.styles.scrollbar_size_vertical)
        return len(self._lines)

    def on_resize(self) -> None:
        self._wrap(self.width)
        self.virtual_size = Size(0, len(self._lines))
        hidden = self._anchor > self.size.height * 2 // 3
        self.scroll_to(y=max(0, self._anchor - self.size.height // 3) if hidden else 0, animate=False, force=True)

    def render_line(self, y: int) -> Strip:
        self._wrap(self.width)
        index = y + self.scroll_offset.y
        if index not in self.strips:
            self.strips[index] = self.strip_of(literal(*self._lines[index]) if index < len(self._lines) else BLANK_LINE)
        return self.strips[index]

    def _wrap(self, width: int) -> None:
        if width == self._wrapped_at or width <= 0:
            return
        self._wrapped_at, self._lines, anchors = width, [], []
        for text, gutter, anchor in self._paragraphs:
            room = max(1, width - gutter.cell_length)
            lines = [text] if text.cell_length <= room and "\n" not in text.plain else text.wrap(room)
            if anchor is not None:
                anchors.append(len(self._lines) + len(text[: anchor + 1].wrap(room)) - 1)
            later = gutter if gutter.plain.startswith(RULES) else literal(" " * gutter.cell_length)
            self._lines += [(later if at else gutter, line) for at, line in enumerate(lines)]
        self._anchor = anchors[0] if anchors else 0
        self.strips.clear()
