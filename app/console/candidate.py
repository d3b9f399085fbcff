"""One candidate: its claim, the words around its quote, its warnings and its rivals."""

from functools import partial
from itertools import chain

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content

from compound_memory.app.console import rewording
from compound_memory.app.console.accepting import accept, choose_destination, choose_rivals, other_owner
from compound_memory.app.console.actions import bindings
from compound_memory.app.console.candidate_list import DECISIONS, CandidateList
from compound_memory.app.console.screens import Page
from compound_memory.app.console.state import StoreApp
from compound_memory.app.console.status_line import StatusLine
from compound_memory.core.service.results import OpenedCandidate, Row
from compound_memory.widgets import cards
from compound_memory.widgets.bars import Bar
from compound_memory.widgets.claims import asked_for
from compound_memory.widgets.footer import FittedFooter
from compound_memory.widgets.queue_rows import RELATION_STYLES, mark_label, place_name, short_row
from compound_memory.widgets.row_list import RowList
from compound_memory.widgets.text import ACCENT, CAUTION, MUTED, PRIMARY, brief, counted, hint, literal, meter, when
from compound_memory.widgets.text_pane import TextPane

LOOK_AHEAD = 8
OVERTAKEN = "This candidate was decided or reworded elsewhere. R shows what is there now."


async def open_candidate(app: StoreApp, queue: CandidateList) -> None:
    queue.set_selection(set())
    row = queue.rows[queue.cursor]
    await app.push_screen(CandidateScreen(queue, row, await app.call(lambda service: service.triage.open(row))))


class CandidateScreen(Page):
    PLACE = "candidate"
    BINDINGS = bindings(PLACE)
    AUTO_FOCUS = "#evidence"

    def __init__(self, queue: CandidateList, row: Row, opened: OpenedCandidate) -> None:
        super().__init__()
        self._queue, self._row, self._opened = queue, row, opened
        self._states = {"pending"}  # Going on does not lead from pending ones into those put off.
        self._about = Bar(id="about")
        self._claim, self._rivals, self._evidence = (
            TextPane(id=name, classes="pane") for name in ("claim", "rivals", "evidence")
        )
        self._others = RowList[Row](self._draw_other, lambda row: row.candidate_id, id="others", classes="pane")
        self._others.can_focus = False

    def compose(self) -> ComposeResult:
        yield StatusLine()
        with Horizontal():
            yield self._others
            yield Vertical(self._claim, self._about, Vertical(self._rivals, self._evidence))
        yield FittedFooter()

    def on_mount(self) -> None:
        self._queue.has_open_candidate = True
        self.watch_store(self._show_frame)
        self.watch(self.app, "missing", self._show_claim, init=False)
        self._show()

    def on_unmount(self) -> None:
        self._queue.has_open_candidate = False

    def _show_frame(self) -> None:
        """Redraw the frame around the claim. Its words never change under a key that is on its way."""
        app, queue, row = self.app, self._queue, self._row
        name = f"{brief(row.candidate_id)}@{row.version}"
        self._claim.label("Candidate ", (name, PRIMARY), (f" · {queue.cursor + 1:,} of {len(queue.rows):,}", MUTED))
        if self._is_overtaken():
            self._claim.border_subtitle = literal(("changed elsewhere: R shows what is there now", f"bold {CAUTION}"))
        elif mark := app.mark_of(row):
            self._claim.border_subtitle = literal(("marked: ", MUTED), mark_label(mark))
        else:
            self._claim.border_subtitle = hint(
                "`u` reopens it"
                if row.state == "rejected"
                else ""
                if row.invalid
                else f"`a` accepts to {place_name(self._opened['destination'])}"
            )
        self._evidence.border_subtitle = hint(queue.reason_offer())
        cautions = {"private": row.is_private, "too long: e rewords it": row.needs_rewording}
        facts = [
            *(literal((name, f"bold {CAUTION}")) for name, holds in cautions.items() if holds),
            *([literal((asked_for(row), f"bold {ACCENT}"))] if row.is_habit else []),
            literal((row.type, "bold")),
            literal((row.relation, RELATION_STYLES.get(row.relation, MUTED))),
            literal(("confidence ", MUTED), f"{row.confidence:.2f}"),
            literal(("said by ", MUTED), row.said_by, (f" {when(row.said_at)[:10]}".rstrip(), MUTED)),
            literal((counted(row.sources, "source"), MUTED)),
            literal((row.state, MUTED)),
        ]
        self._about.show(facts, literal())
        if self._others.rows is not queue.rows:
            self._others.show(queue.rows, literal(), keep=False)
        self._others.go_to(queue.cursor, ahead=LOOK_AHEAD)
        self._others.redraw()
        done = len(app.marks) / max(1, len(app.queue.rows) if app.queue else 1)
        self._others.label("Queue")
        self._others.border_subtitle = literal(meter(done, 12), f" {done:.0%}")

    def on_cursor_moved(self) -> None:
        if self._others.cursor != self._queue.cursor and not self.app.is_busy:  # by a click
            self.app.start(partial(self._turn_to, self._others.cursor))

    def why_not(self, action: str) -> str | None:
        if action in (*DECISIONS, "reopen") and self._is_overtaken():
            return OVERTAKEN
        if action == "supersede" and not self._opened["replaceable"]:
            return "It has no rival to supersede."
        if action == "next" and self._queue.cursor >= len(self._queue.rows) - 1:
            return "This is the last candidate."
        if action == "previous" and not self._queue.cursor:
            return "This is the first candidate."
        is_the_queues = action.startswith((*DECISIONS, "reopen", "unmark", "give_reason"))
        return self._queue.why_not(action) if is_the_queues else None

    async def action_accept(self) -> None:
        if await accept(self.app, [self._row]):
            await self._go_on()

    async def action_accept_to(self) -> None:
        if (to := await choose_destination(self.app)) and await accept(self.app, [self._row], to):
            await self._go_on()

    async def action_other_owner(self) -> None:
        if await accept(self.app, [self._row], other_owner(self.app, [self._row])):
            await self._go_on()

    async def action_give_reason(self, number: int) -> None:
        await self._queue.action_give_reason(number)

    async def action_supersede(self) -> None:
        refs = await choose_rivals(self.app, self._opened["replaceable"])
        if refs and await accept(self.app, [self._row], replaces=refs):
            await self._go_on()

    async def action_reject(self) -> None:
        await self._queue.reject([self._row])
        await self._go_on()

    async def action_defer(self) -> None:
        await self.app.change_marks(lambda service: service.triage.defer([self._row]))
        await self._go_on()

    async def action_unmark(self) -> None:
        await self._queue.action_unmark()
        await self._turn_to(self._queue.cursor)

    async def action_reopen(self) -> None:
        await self.app.change_marks(lambda service: service.triage.reopen([self._row]))
        await self._go_on()

    async def action_edit(self) -> None:
        if await rewording.edit(self.app, self._row):
            await self.action_reload()

    async def action_scope(self) -> None:
        if await rewording.scope(self.app, [self._row]):
            await self.action_reload()

    async def action_ask_model(self) -> None:
        if await rewording.ask_model(self.app, self._row):
            await self.action_reload()

    async def action_purge(self) -> None:
        await self._queue.action_purge()
        await self.action_reload()

    async def action_next(self) -> None:
        is_gone = self._queue.index_of(self._row.candidate_id) is None  # Then the cursor is on the next already.
        await self._turn_to(self._queue.cursor + (0 if is_gone else 1))

    async def action_previous(self) -> None:
        await self._turn_to(self._queue.cursor - 1)

    async def action_reload(self) -> None:
        await self._queue.reload()
        index = self._queue.index_of(self._row.candidate_id)
        await self._turn_to(self._queue.cursor if index is None else index)

    def action_copy(self) -> None:
        self.copy(self._row.key)

    def _draw_other(self, row: Row, width: int) -> Content:
        return short_row(row, self.app.mark_of(row))

    def _is_overtaken(self) -> bool:
        queue, rejected = self.app.queue, self.app.rejected or ()
        rows = chain([self._queue.current], queue.rows, rejected) if queue else ()  # The first, nearly always.
        wanted = (self._row.key, self._row.state)
        return not any((one.key, one.state) == wanted for row in rows if row for one in (row, *row.repeats))

    async def _go_on(self) -> None:
        index = self._queue.next_unmarked(lambda row: row.state in self._states)
        if index is not None and index >= self._queue.cursor:
            await self._turn_to(index)
            return
        if index is not None:  # Enter goes on with those that were passed over.
            self._queue.go_to(index)
        self._queue.say_what_is_left()
        self.dismiss()

    async def _turn_to(self, index: int) -> None:
        if not self._queue.rows:
            self.dismiss()
            return
        row = self._queue.rows[min(index, len(self._queue.rows) - 1)]
        self._opened, self._row = await self.app.call(lambda service: service.triage.open(row)), row
        self._queue.go_to(index)
        self._show()

    def _show(self) -> None:
        self._states.add(self._row.state)
        self._show_claim()
        rivals = list(cards.rivals(self._opened, self.app.marks))
        self._rivals.display = bool(rivals)
        self._rivals.label("Rivals" if self._opened["rivals"] else "Repeats")
        self._rivals.show(rivals)
        self._evidence.label("Evidence")
        self._evidence.show(cards.evidence(self._opened))
        self.set_focus(self._evidence)
        self._show_frame()
        self.app.start(self._note_shown)

    def _show_claim(self) -> None:
        self._claim.show([*cards.claim(self._opened), *cards.missing(self.app.missing.get(self._row.key, ()))])

    async def _note_shown(self) -> None:
        await self.app.painted()
        await self.app.call(lambda service: service.triage.note_shown(self._row.key))
