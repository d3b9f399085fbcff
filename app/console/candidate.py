"""One candidate: its claim, the words around its quote, its warnings and its rivals."""

from functools import partial
from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content

from compound_memory.app.console.accepting import accept, choose_destination, choose_rivals
from compound_memory.app.console.dialogs import Field, Form
from compound_memory.app.console.page import Page
from compound_memory.app.console.queue_pane import QueuePane
from compound_memory.app.console.status_line import show_status
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.widgets import cards
from compound_memory.widgets.bars import Bar, KeyBar
from compound_memory.widgets.queue_rows import RELATION_STYLES, mark_label, short_row
from compound_memory.widgets.row_list import RowList
from compound_memory.widgets.text import CAUTION, MUTED, PRIMARY, age, brief, counted, hint, literal, meter
from compound_memory.widgets.text_pane import TextPane

if TYPE_CHECKING:
    from compound_memory.app.console.app import Console
    from compound_memory.app.console.backend import Backend
    from compound_memory.core.candidates.queue import Row

_DECISIONS = ("accept", "reject", "defer", "supersede", "edit", "destination")
LOOK_AHEAD = 8
OVERTAKEN = "This candidate was decided or reworded elsewhere. R shows what is there now."


class CandidateScreen(Page):
    PLACE = "candidate"
    AUTO_FOCUS = "#evidence"

    def __init__(self, queue: QueuePane) -> None:
        super().__init__()
        self._queue = queue
        self._row = queue.rows[queue.cursor]
        self._opened: dict[str, Any] = {}
        self._status, self._about = Bar(id="status"), Bar(id="about")
        self._claim, self._rivals, self._evidence = (
            TextPane(id=name, classes="pane") for name in ("claim", "rivals", "evidence")
        )
        self._others = RowList["Row"](self._draw_other, lambda row: row.candidate_id, id="others", classes="pane")
        self._others.can_focus = False

    def compose(self) -> ComposeResult:
        yield self._status
        with Horizontal():
            yield self._others
            yield Vertical(self._claim, self._about, Vertical(self._rivals, self._evidence))
        yield KeyBar()

    async def open(self, console: "Console") -> None:
        self._queue.set_selection(set())
        self._opened = await console.call(lambda backend: backend.candidate(self._row))
        await console.push_screen(self)
        await self._note_shown()

    def on_mount(self) -> None:
        self._show()

    def store_changed(self) -> None:
        """The words on screen never change under a key that is on its way: only the frame around them does."""
        state, queue, row = self.console.state, self._queue, self._row
        show_status(self._status, state)
        name = f"{brief(row.candidate_id)}@{row.version}"
        self._claim.label("Candidate ", (name, PRIMARY), (f" · {queue.cursor + 1:,} of {len(queue.rows):,}", MUTED))
        if self._is_overtaken():
            self._claim.border_subtitle = literal(("changed elsewhere: R shows what is there now", f"bold {CAUTION}"))
        elif mark := state.mark_of(row):
            self._claim.border_subtitle = literal(("marked: ", MUTED), mark_label(mark))
        else:
            self._claim.border_subtitle = hint("" if row.invalid else f"`a` accepts to {self._opened['destination']}")
        facts = [
            literal((row.type, "bold")),
            literal((row.relation, RELATION_STYLES.get(row.relation, MUTED))),
            literal(("confidence ", MUTED), f"{row.confidence:.2f}"),
            literal(("said by ", MUTED), row.said_by),
            literal((counted(row.sources, "source"), MUTED)),
            literal((row.state, MUTED)),
            literal((f"age {age(row.created_at, state.queue.now)}" if state.queue else "", MUTED)),
        ]
        self._about.show(facts, literal())
        if self._others.rows is not queue.rows:
            self._others.show(queue.rows, literal(), keep=False)
        self._others.go_to(queue.cursor, ahead=LOOK_AHEAD)
        self._others.redraw()
        done = len(state.marks) / max(1, len(state.queue.rows) if state.queue else 1)
        self._others.label("Queue")
        self._others.border_subtitle = literal(meter(done, 12), f" {done:.0%}")

    def on_cursor_moved(self) -> None:
        if self._others.cursor != self._queue.cursor and not self.console.is_busy:  # by a click
            self.console.start(partial(self._turn_to, self._others.cursor))

    def why_not(self, name: str) -> str | None:
        if name in _DECISIONS and self._is_overtaken():
            return OVERTAKEN
        if name == "supersede" and not self._opened["replaceable"]:
            return "It has no rival to supersede."
        if name == "next" and self._queue.cursor >= len(self._queue.rows) - 1:
            return "This is the last candidate."
        if name == "previous" and not self._queue.cursor:
            return "This is the first candidate."
        return self._queue.why_not(name) if name == "unmark" else None

    async def do_accept(self) -> None:
        if await accept(self.console, self._opened):
            await self._go_on()

    async def do_destination(self) -> None:
        if (to := await choose_destination(self.console)) and await accept(self.console, self._opened, to):
            await self._go_on()

    async def do_supersede(self) -> None:
        refs = await choose_rivals(self.console, self._opened["replaceable"])
        if refs and await accept(self.console, self._opened, replaces=refs):
            await self._go_on()

    async def do_reject(self) -> None:
        await self.console.state.change_marks(lambda backend: backend.reject([self._row]))
        await self._go_on()

    async def do_defer(self) -> None:
        await self.console.state.change_marks(lambda backend: backend.defer([self._row]))
        await self._go_on()

    async def do_unmark(self) -> None:
        await self._queue.do_unmark()
        await self._turn_to(self._queue.cursor)

    async def do_edit(self) -> None:
        def reword(text: str, backend: "Backend") -> None:
            backend.reword(self._row.key, text)

        field = Field("Claim", self._opened["assertion"], "saved as a new version, with the same evidence", lines=5)
        async with Form("Edit the wording", [field]).opened(self.console) as form:
            while True:
                if (values := await form.answer()) is None:
                    return
                try:
                    await self.console.call(partial(reword, values[0]))
                    break
                except CompoundMemoryError as error:
                    form.complain(error.message)
        await self.do_reload()

    async def do_next(self) -> None:
        is_gone = self._queue.index_of(self._row.candidate_id) is None  # Then the cursor is on the next already.
        await self._turn_to(self._queue.cursor + (not is_gone))

    async def do_previous(self) -> None:
        await self._turn_to(self._queue.cursor - 1)

    async def do_reload(self) -> None:
        await self.console.state.load()
        index = self._queue.index_of(self._row.candidate_id)
        await self._turn_to(self._queue.cursor if index is None else index)

    def do_copy(self) -> None:
        self.console.copy(self._row.key)

    def _draw_other(self, row: "Row", width: int) -> Content:
        return short_row(row, self.console.state.mark_of(row))

    def _is_overtaken(self) -> bool:
        queue = self.console.state.queue
        rows = [self._queue.current, *queue.rows] if queue else []  # Nearly always, the first is the one.
        wanted = (self._row.key, self._row.state)
        return not any((one.key, one.state) == wanted for row in rows if row for one in (row, *row.repeats))

    async def _go_on(self) -> None:
        if (index := self._queue.next_unmarked()) is not None:
            await self._turn_to(index)
            return
        console = self.console
        await console.pop_screen()
        console.tell(f"That was the last. Press c to preview {counted(len(console.state.marks), 'mark')}.")

    async def _turn_to(self, index: int) -> None:
        if not self._queue.rows:
            await self.console.pop_screen()
            return
        row = self._queue.rows[index]
        self._opened, self._row = await self.console.call(lambda backend: backend.candidate(row)), row
        self._queue.go_to(index)
        self._show()
        await self._note_shown()

    def _show(self) -> None:
        self._claim.show(cards.claim(self._opened))
        rivals = list(cards.rivals(self._opened, self.console.state.marks))
        self._rivals.display = bool(rivals)
        self._rivals.label("Rivals" if self._opened["rivals"] else "Repeats")
        self._rivals.show(rivals)
        self._evidence.label("Evidence")
        self._evidence.show(cards.evidence(self._opened))
        self.set_focus(self._evidence)
        self.store_changed()

    async def _note_shown(self) -> None:
        await self.console.painted()
        await self.console.call(lambda backend: backend.note_shown(self._row.key))
