"""What the queue and the reading list share: views, a filter, a selection, and marking."""

from collections.abc import Callable, Sequence
from itertools import chain

from textual.content import Content
from textual.message import Message

from compound_memory.app.console.filtering import Filter
from compound_memory.app.console.screens import Place
from compound_memory.core.service import Service
from compound_memory.core.service.results import USUAL_REASONS, Marks, Row
from compound_memory.widgets.row_list import RowList
from compound_memory.widgets.text import ACCENT, MUTED, counted, hint, literal

QUEUE, REJECTED = "Queue", "Rejected"

DECISIONS = (
    "accept",
    "accept_to",
    "other_owner",
    "supersede",
    "reject",
    "defer",
    "edit",
    "scope",
    "merge",
    "ask_model",
)
_NEED_A_ROW = (*DECISIONS, "open", "reopen", "select", "select_range", "select_all", "select_page", "copy", "purge")
WHY = "why? `1` not lasting `2` obvious `3` wrong `4` mine only"
_ABOUT_LEADS = "Leads are weak pieces of chat that an earlier release picked out. A rejected one can be reopened."


class CandidateList(RowList[Row], Place):
    filter: Filter
    order: str

    class Opened(Message):
        """The reviewer wants to see the candidate under the cursor."""

    def __init__(self, *, id: str, heading: Callable[[int], Content] | None = None) -> None:
        super().__init__(self.draw_row, lambda row: row.candidate_id, heading=heading, id=id, classes="pane")
        self.view = QUEUE
        self.selected: set[str] = set()
        self.has_open_candidate = False
        self._last_selected: str | None = None
        self._last_rejected: Sequence[Row] = ()

    def draw_row(self, row: Row, width: int) -> Content:
        raise NotImplementedError

    def matching(self, rows: Sequence[Row], query: str) -> list[Row]:
        raise NotImplementedError

    def in_order(self, rows: Sequence[Row]) -> list[Row]:
        raise NotImplementedError

    def show_title(self, tabs: Content) -> None:
        raise NotImplementedError

    def follow_store(self) -> None:
        """Show the store's changes. Rows keep their places during a review, so none slips behind the cursor."""
        self.rearrange(steady=self.has_open_candidate)

    def rearrange(
        self, *, keep: bool = True, steady: bool = False, holding: bool = False, settled: int | None = None
    ) -> None:
        """Filter and order the rows.

        With `steady` they stay put, or the first `settled` do, and the others follow. `holding` keeps old ones.
        """
        query, views = self.filter.value.strip(), self._views()
        found = {name: self.matching(rows, query) if query else rows for name, rows in views.items()}
        rows = self.in_order(found[self.view])
        if steady:  # An edit can take a row out of the filter, and it is still to be decided.
            now = {one.candidate_id: row for row in views[self.view] for one in (row, *row.repeats)}
            kept = (_held(old, now) if holding else now.get(old.candidate_id) for old in self.rows[:settled])
            placed = {row.candidate_id: row for row in kept if row}
            rows = [*placed.values(), *(row for row in rows if row.candidate_id not in placed)]
        self.show(rows, self.why_empty(), keep=keep)
        if self.selected:  # Nothing that is out of sight is decided.
            self.selected &= {row.candidate_id for row in rows}
        hidden = f" /{query} · {len(views[self.view]) - len(found[self.view]):,} hidden" if query else ""
        self.show_title(literal(literal("  ").join(self._tab(name, found[name]) for name in found), (hidden, ACCENT)))

    def apply_filter(self) -> None:
        self.rearrange(keep=not self.filter.value)  # Dropping a filter leaves the cursor on the row that it found.

    def why_empty(self) -> Content:
        if self.filter.value:
            return hint("No candidate matches the filter.\n\n`Esc` drops it.")
        if self.view == REJECTED:
            return hint("Nothing is rejected.\n\n`←` goes back.")
        return hint("Nothing waits for review.")

    def why_not(self, action: str) -> str | None:
        if action == "reject_leads" and not self._leads():
            return "No unmarked lead waits."
        if action in _NEED_A_ROW and not self.rows:
            return "No row matches the filter. Esc drops it." if self.filter.value else "The queue is empty."
        if action in DECISIONS and self.view == REJECTED:
            return "It was rejected. u marks it to be reopened."
        if action == "reopen" and not self.selected and self.rows[self.cursor].state not in ("rejected", "deferred"):
            return "Only what was rejected or deferred can be reopened. ← shows the rejected."
        if action == "purge" and self.selected:
            return "That is for one candidate. Esc drops the selection."
        if action.startswith("give_reason") and not self.just_rejected():
            return "A reason follows r."
        if action == "unmark" and not self.app.marks:
            return "Nothing is marked."
        return None

    def index_of(self, candidate_id: str | None) -> int | None:
        found = (
            at for at, row in enumerate(self.rows) for one in (row, *row.repeats) if one.candidate_id == candidate_id
        )
        return next(found, None)

    def next_unmarked(self, is_wanted: Callable[[Row], object]) -> int | None:
        """The next wanted row with no mark: from the cursor on, then from the top, so that none is skipped."""
        rows, mark_of = self.rows, self.app.mark_of
        around = chain(range(self.cursor, len(rows)), range(min(self.cursor, len(rows))))
        return next((at for at in around if is_wanted(rows[at]) and not mark_of(rows[at])), None)

    def say_what_is_left(self) -> None:
        left = sum(not self.app.mark_of(row) for row in self._views()[QUEUE])
        unmarked = f" Still unmarked: {left:,} in {QUEUE}." if left else ""
        self.notify(f"That was the last. Press c to preview {counted(len(self.app.marks), 'mark')}.{unmarked}")

    async def reload(self) -> None:
        await self.app.load()

    async def mark(self, job: Callable[[Service], Marks]) -> None:
        await self.app.change_marks(job)
        self.go_on()

    def go_on(self) -> None:
        if self.selected:
            self.set_selection(set())
        else:
            self.move(1)

    def chosen(self) -> list[Row]:
        """The selection, or else the row under the cursor."""
        if self.selected:
            return [row for row in self.rows if row.candidate_id in self.selected]
        return list(self.rows[self.cursor : self.cursor + 1])

    def to_mark(self) -> list[Row]:
        """The chosen rows that a key will mark. In a selection, those that have a mark keep it."""
        rows = self.chosen()
        free = [row for row in rows if not (self.selected and self.app.mark_of(row))]
        if len(free) < len(rows):
            self.notify(f"{len(rows) - len(free):,} had a mark already, and kept it. z takes a mark back.")
        return free

    async def action_open(self) -> None:
        self.post_message(self.Opened())

    async def action_purge(self) -> None:
        from compound_memory.app.console.erasing import purge

        if await purge(self.app, "candidate", self.rows[self.cursor].candidate_id):
            await self.reload()

    async def action_reject(self) -> None:
        await self.reject(self.to_mark())
        self.go_on()

    async def reject(self, rows: Sequence[Row], reason: str | None = None) -> None:
        self._last_rejected = rows
        await self.app.change_marks(lambda service: service.triage.reject(rows, reason))

    def just_rejected(self) -> list[Row]:
        """The rows that a reason would be for: those last rejected, unless another mark has been made since."""
        rows = [row for row in self._last_rejected if (mark := self.app.mark_of(row)) and mark.action == "reject"]
        last = next(reversed(self.app.marks), None)
        return rows if any(row.candidate_id == last for row in rows) else []

    async def action_give_reason(self, number: int) -> None:
        await self.reject(self.just_rejected(), USUAL_REASONS[number])

    def reason_offer(self) -> str:
        """The keys for a reason, or the reason that was just given."""
        mark = next((self.app.mark_of(row) for row in self.just_rejected()), None)
        return "" if mark is None else f"rejected: {mark.reason}" if mark.reason else WHY

    async def action_reject_leads(self) -> None:
        from compound_memory.app.console.confirming import operate

        keys = [lead.key for lead in self._leads()]
        await operate(
            self.app, "Reject the leads", lambda service: service.candidates.decide("reject", keys), intro=_ABOUT_LEADS
        )

    async def action_defer(self) -> None:
        rows = self.to_mark()
        await self.mark(lambda service: service.triage.defer(rows))

    async def action_reopen(self) -> None:
        rows = self.to_mark()
        await self.mark(lambda service: service.triage.reopen(rows))

    async def action_unmark(self) -> None:
        rows = [row for row in self.chosen() if self.app.mark_of(row)]
        names = [one.candidate_id for row in rows for one in (row, *row.repeats)]
        if not names:
            names = [next(reversed(self.app.marks))]
            if (index := self.index_of(names[0])) is not None:
                self.go_to(index)
        await self.app.change_marks(lambda service: service.triage.unmark(names))
        self.set_selection(set())

    def action_select(self) -> None:
        self._last_selected = self.rows[self.cursor].candidate_id
        self.set_selection(self.selected ^ {self._last_selected})
        self.move(1)

    def action_select_range(self) -> None:
        start = self.index_of(self._last_selected) if self.selected else None
        first, last = sorted((self.cursor if start is None else start, self.cursor))
        self._last_selected = self.rows[self.cursor].candidate_id
        self.set_selection(self.selected | {row.candidate_id for row in self.rows[first : last + 1]})

    def action_select_all(self) -> None:
        self.set_selection({row.candidate_id for row in self.rows})

    def action_clear(self) -> None:
        if self.selected:
            self.set_selection(set())
        elif self.filter.value:
            self.filter.action_back()

    def action_filter(self) -> None:
        self.filter.begin()

    async def action_turn(self, step: int) -> None:
        names = list(self._views()) if self.app.is_set_up else [QUEUE]
        await self.show_view(names[(names.index(self.view) + step) % len(names)])

    async def show_view(self, view: str) -> None:
        if view == REJECTED and self.app.rejected is None:
            await self.app.load_rejected()
        self.view = view
        self.rearrange(keep=False)

    def action_copy(self) -> None:
        self.copy(self.rows[self.cursor].key)

    def set_selection(self, selected: set[str]) -> None:
        self.selected = selected
        self.show_position()
        self.redraw()

    def on_cursor_moved(self) -> None:
        self.show_position()

    def show_position(self) -> None:
        chosen = f"{len(self.selected):,} selected · " if self.selected else ""
        repeats = sum(len(row.repeats) for row in self.rows)  # The counts above take them in.
        folded = f" + {counted(repeats, 'repeat')}" if repeats else ""
        place = f"row {self.cursor + 1:,} of {len(self.rows):,}{folded} · {self.order}" if self.rows else ""
        offer = ""
        if self.view == REJECTED and self.rows:
            offer = "`u` reopens · "
        elif self.PLACE == "reading" and (why := self.reason_offer()):
            offer = f"{why} · "
        elif leads := self._leads():
            offer = f"`L` rejects {counted(len(leads), 'lead')} · "
        self.border_subtitle = literal(hint(offer), (chosen, f"bold {ACCENT}"), (place, MUTED))

    def _views(self) -> dict[str, list[Row]]:
        return {QUEUE: self.app.queue.rows if self.app.queue else [], REJECTED: self.app.rejected or []}

    def _leads(self) -> list[Row]:
        """Those that the reviewer has not marked."""
        rows = [row for row in self._views()[QUEUE] if row.is_lead and not self.app.mark_of(row)]
        return [one for row in rows for one in (row, *row.repeats) if one.is_lead]

    def _tab(self, name: str, rows: Sequence[Row]) -> Content:
        is_counted = self.app.queue and (name != REJECTED or self.app.rejected is not None)
        number = sum(1 + len(row.repeats) for row in rows)  # Candidates, as the status line counts them.
        return literal((f"{name} {number:,}" if is_counted else name, "underline" if name == self.view else MUTED))


def _held(old: Row, now: dict[str, Row]) -> Row:
    new = now.get(old.candidate_id)
    return new if new and (new.key, new.state) == (old.key, old.state) else old
