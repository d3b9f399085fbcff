"""A list whose rows take several lines, under headings. Only the rows in view are wrapped."""

from typing import NamedTuple, TypeVar

from textual.content import Content
from textual.geometry import Size
from textual.strip import Strip

from compound_memory.widgets.row_list import RowList
from compound_memory.widgets.text import ACCENT, literal

T = TypeVar("T")


class Line(NamedTuple):
    row: int
    content: Content
    is_heading: bool = False
    is_last: bool = False


class TallList(RowList[T]):
    """A list of rows of several lines. It turns a whole page at a time, so that text stands still."""

    _wrapped: dict[int, list[Content]]
    _page_at: tuple[int, Size] | None = None
    _page: list[Line]

    def lines_of(self, row: T, width: int) -> list[Content]:
        raise NotImplementedError

    def heading_of(self, row: T) -> Content:
        raise NotImplementedError

    def drawn_whole(self, row: T) -> None:
        """Called when every line of a row is on screen."""

    def rows_in_view(self) -> list[T]:
        return [self.rows[line.row] for line in self._lines_in_view() if line.is_last]

    def redraw(self) -> None:
        self._wrapped, self._page_at = {}, None
        super().redraw()

    def on_resize(self) -> None:
        self.redraw()
        self._measure()

    def move_pages(self, pages: int) -> None:
        """Turn a page. A page down starts with the first row that was not whole."""
        top = self.scroll_offset.y
        if pages < 0:
            self.go_to(self._top_ending_with(top - 1) if top and self.rows else 0)
        else:
            self.go_to(top + max(1, len(self.rows_in_view())))

    def render_line(self, y: int) -> Strip:
        if not self.rows:
            return self._empty_line(y)
        lines = self._lines_in_view()
        if y >= len(lines):
            return self.strip_of(literal())
        row, content, is_heading, is_last = lines[y]
        if is_last:
            self.drawn_whole(self.rows[row])
        if row == self.cursor and not is_heading:
            return self.strip_of(literal(("▌", ACCENT), content), self.get_visual_style("row-list--cursor"))
        return self.strip_of(literal(" ", content))

    def _row_at(self, y: int) -> int | None:
        lines = self._lines_in_view()
        return lines[y].row if 0 <= y < len(lines) else None

    def _refresh_row(self, row: int) -> None:
        self.refresh()

    def _measure(self) -> None:
        last_top = self._top_ending_with(len(self.rows) - 1) if self.rows and self.width > 0 else 0
        self.virtual_size = Size(0, last_top + self.size.height)

    def _reveal(self, *rows: int) -> None:
        if self.size.height and all(line.row != self.cursor or not line.is_last for line in self._lines_in_view()):
            self.scroll_to(y=self.cursor, animate=False, force=True)

    def _lines(self, row: int, *, is_top: bool) -> list[Line]:
        """The row at the top always has its heading."""
        if row not in self._wrapped:
            self._wrapped[row] = self.lines_of(self.rows[row], max(10, self.width - 1))
        *first, last = self._wrapped[row]
        heading = self.heading_of(self.rows[row])
        is_first = is_top or heading.plain != self.heading_of(self.rows[row - 1]).plain
        lines = [*(Line(row, content) for content in first), Line(row, last, is_last=True)]
        return [Line(row, heading, is_heading=True), *lines] if is_first else lines

    def _lines_in_view(self) -> list[Line]:
        top, height = self.scroll_offset.y, self.size.height
        if self._page_at != (top, self.size):
            lines: list[Line] = []
            for row in range(top, len(self.rows)):
                lines += self._lines(row, is_top=row == top)
                if len(lines) >= height:
                    break
            self._page_at, self._page = (top, self.size), lines[:height]
        return self._page

    def _top_ending_with(self, last: int) -> int:
        top, below = last, 0
        while top:
            below += len(self._lines(top, is_top=False))
            if below + len(self._lines(top - 1, is_top=True)) > self.size.height:
                break
            top -= 1
        return top
