"""A list with a cursor. It draws only the rows in view, so its length costs nothing."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Generic, TypeVar

from textual import events
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip

from compound_memory.widgets.lines import Lines
from compound_memory.widgets.text import ACCENT, literal

T = TypeVar("T")


class CursorMoved(Message):
    """The cursor of a list is on another row, or the rows were replaced."""


class RowOpened(Message):
    """A row was double-clicked."""


class RowList(Lines, Generic[T]):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"row-list--cursor"}
    DEFAULT_CSS = """
    RowList > .row-list--cursor { background: $foreground 6%; }
    RowList:focus > .row-list--cursor, RowList.-led > .row-list--cursor { background: $primary 25%; text-style: bold; }
    """

    def __init__(
        self,
        draw: Callable[[T, int], Content],
        identify: Callable[[T], object],
        *,
        heading: Callable[[int], Content] | None = None,
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        """`draw` and `heading` are given the width. The cursor passes over a row whose identity is None."""
        super().__init__(id=id, classes=classes)
        self.rows: Sequence[T] = ()
        self.cursor = 0
        self._draw, self._identify, self._heading = draw, identify, heading
        self._top = 1 if heading else 0
        self._empty = literal()

    @property
    def current(self) -> T | None:
        return self.rows[self.cursor] if self.rows else None

    def show(self, rows: Sequence[T], empty: Content, *, keep: bool = True) -> None:
        """Replace the rows. The cursor stays on the same one or, if that is gone, on the next that is left."""
        places = {self._identify(row): index for index, row in enumerate(rows)} if keep and self.rows else {}
        places.pop(None, None)
        following = (self._identify(row) for row in self.rows[self.cursor :])
        target = next((places[name] for name in following if name in places), self.cursor if keep else 0)
        self.rows, self._empty = rows, empty
        self.redraw()
        self._measure()
        self.go_to(target)

    def move(self, lines: int) -> None:
        self.go_to(self.cursor + lines, -1 if lines < 0 else 1)

    def go_to(self, index: int, direction: int = 1, *, ahead: int = 0) -> None:
        """Move the cursor to a row. `ahead` more rows stay in view below it."""
        index = max(0, min(index, len(self.rows) - 1))
        onward = range(index, len(self.rows) if direction > 0 else -1, direction) if self.rows else ()
        back = range(index, -1 if direction > 0 else len(self.rows), -direction) if self.rows else ()
        stop = next((at for run in (onward, back) for at in run if self._identify(self.rows[at]) is not None), 0)
        previous, self.cursor = self.cursor, stop
        for row in (previous, stop):
            self._refresh_row(row)
        self._reveal(index + ahead, stop, index)
        self.post_message(CursorMoved())

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return max(1, len(self.rows) + self._top)

    def render_line(self, y: int) -> Strip:
        if not self.rows:
            return self._empty_line(y)
        index = -1 if y < self._top else y - self._top + self.scroll_offset.y
        key = (index, index == self.cursor, self.width)
        if key not in self.strips:
            self.strips[key] = self._row_line(index)
        return self.strips[key]

    def on_resize(self) -> None:
        self._reveal(self.cursor, self.cursor)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and (row := self._row_at(offset.y)) is not None:
            self.go_to(row, -1)
            if event.chain == 2:
                self.post_message(RowOpened())

    def _row_at(self, y: int) -> int | None:
        row = y - self._top + self.scroll_offset.y
        return row if y >= self._top and row < len(self.rows) else None

    def _refresh_row(self, row: int) -> None:
        self.refresh_line(row + self._top)

    def _measure(self) -> None:
        self.virtual_size = Size(0, len(self.rows) + self._top)

    def _reveal(self, *rows: int) -> None:
        height, top = self.size.height - self._top, self.scroll_offset.y
        if height > 0:
            for row in rows:
                top = min(max(top, row - height + 1), row)
            self.scroll_to(y=top, animate=False, force=True)

    def _row_line(self, index: int) -> Strip:
        if index < 0 and self._heading:
            return self.strip_of(literal(" ", self._heading(self.width - 1)))
        if index >= len(self.rows):
            return self.strip_of(literal())
        row = self._draw(self.rows[index], self.width - 1)
        if index == self.cursor:
            return self.strip_of(literal(("▌", ACCENT), row), self.get_visual_style("row-list--cursor"))
        return self.strip_of(literal(" ", row))

    def _empty_line(self, y: int) -> Strip:
        lines = self._empty.wrap(max(1, min(self.width - 2, 72)))
        index = y - max(0, (self.size.height - len(lines)) // 2)
        line = lines[index].rstrip() if 0 <= index < len(lines) else literal()
        return self.strip_of(line.pad_left((self.width - line.cell_length) // 2))
