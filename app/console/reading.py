"""The reading list: claims in full, many at a time, with the evidence of the one under the cursor."""

from collections import Counter
from collections.abc import Sequence

from textual import work
from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from compound_memory.app.console import rewording
from compound_memory.app.console.accepting import (
    accept,
    choose_destination,
    choose_rivals,
    may_merge,
    merge,
    other_owner,
)
from compound_memory.app.console.actions import bindings
from compound_memory.app.console.candidate import OVERTAKEN, open_candidate
from compound_memory.app.console.candidate_list import DECISIONS, QUEUE, CandidateList
from compound_memory.app.console.filtering import Filter
from compound_memory.app.console.screens import Page
from compound_memory.app.console.state import StoreApp
from compound_memory.app.console.status_line import NoteLine, StatusLine
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service.results import Destination, Row, Wording
from compound_memory.widgets import cards
from compound_memory.widgets.claims import claim_lines
from compound_memory.widgets.footer import FittedFooter
from compound_memory.widgets.tall_list import TallList
from compound_memory.widgets.text import BAD, MUTED, PRIMARY, counted, hint, literal
from compound_memory.widgets.text_pane import Paragraph, TextPane

BY_TOPIC, BY_SESSION = "by topic", "by session"
HABITS = "Said in several sessions"


async def open_reading_list(app: StoreApp, view: str) -> None:
    await app.load_wordings()
    await app.push_screen(ReadingList(view))


class ReadingPane(CandidateList, TallList[Row]):
    PLACE = "reading"
    BINDINGS = bindings(PLACE)

    def __init__(self, view: str) -> None:
        super().__init__(id="claims")
        self.filter = Filter(self, "words of a candidate, its scope, its type or who said it")
        self.view, self.order = view, BY_TOPIC
        self._seen: set[str] = set()
        self._groups: dict[str, str] = {}  # by candidate id; an edit does not move a claim to another
        self._sizes = Counter[str]()

    def on_mount(self) -> None:
        self.rearrange(keep=False)
        self.watch(self.app, "queue", self.follow_store, init=False)
        self.watch(self.app, "marks", self.redraw, init=False)
        self.watch(self.app, "marks", self.show_position, init=False)
        self.watch(self.app, "missing", self.redraw, init=False)
        self.watch(self.app, "note", self._renew_advice, init=False)

    def _renew_advice(self) -> None:
        if not self.rows:
            self.rearrange()

    def follow_store(self) -> None:
        """Show the store's changes, but never put other words under a key that is on its way."""
        settled = None
        if self.app.stop_reading and not self.has_open_candidate:
            settled = self._reached()
            for row in self.rows[settled:]:  # It may have become a habit.
                self._groups.pop(row.candidate_id, None)
        self.rearrange(keep=settled != 0, steady=True, holding=not self.has_open_candidate, settled=settled)

    def why_empty(self) -> Content:
        if self.app.stop_reading and self.view == QUEUE and not self.filter.value:
            return hint("Your model is reading. Its lessons appear here as it writes them.")
        return super().why_empty()

    async def reload(self) -> None:
        await self.app.load()
        self.rearrange(steady=True)

    def wording_of(self, row: Row) -> Wording | None:
        wording = (self.app.wordings or {}).get(row.key)
        return wording if wording and wording.state == row.state else None

    def matching(self, rows: Sequence[Row], query: str) -> list[Row]:
        found = list(rows)
        for word in query.casefold().split():
            found = [row for row in found if word in self._searched(row)]
        return found

    def in_order(self, rows: Sequence[Row]) -> list[Row]:
        groups: dict[str, list[Row]] = {}
        wordings = self.app.wordings or {}
        for row in rows:
            wording = wordings.get(row.key)
            name = "" if wording is None else wording.topic if self.order == BY_TOPIC else wording.source
            if row.is_habit and self.order == BY_TOPIC:
                name = HABITS
            groups.setdefault(self._groups.setdefault(row.candidate_id, name), []).append(row)
        self._sizes = Counter({name: len(members) for name, members in groups.items()})
        if self.order == BY_TOPIC:
            return [row for members in groups.values() for row in _related_together(members)]
        sessions = [sorted(members, key=lambda row: row.said_at or "") for members in groups.values()]
        return [
            row
            for members in sorted(sessions, key=lambda rows: rows[-1].said_at or "", reverse=True)
            for row in members
        ]

    def show_title(self, tabs: Content) -> None:
        self.label(tabs)

    def heading_of(self, row: Row) -> Content:
        name = self._groups.get(row.candidate_id, "")
        return literal((name, f"bold {PRIMARY}"), (f"  {self._sizes[name] or ''}", MUTED))

    def lines_of(self, row: Row, width: int) -> list[Content]:
        is_selected, wanted = row.candidate_id in self.selected, self.filter.value.split()
        missing = self.app.missing.get(row.key, ())
        return claim_lines(row, self.wording_of(row), self.app.mark_of(row), is_selected, wanted, width, missing)

    def drawn_whole(self, row: Row) -> None:
        if self.app.screen is self.screen and self.wording_of(row):  # not under a dialog
            self._seen.add(row.key)

    def why_not(self, action: str) -> str | None:
        if reason := super().why_not(action):
            return reason
        row = self.current
        if action in (*DECISIONS, "reopen", "open") and row and not self.selected and not self.wording_of(row):
            return OVERTAKEN
        if action in ("edit", "supersede", "ask_model") and self.selected:
            return "That is for one candidate. Esc drops the selection."
        if action == "merge" and row and len(self.selected) < 2 and not self.chosen()[0].repeats:
            return "Select the candidates to merge with Space first."
        if action == "merge" and self.selected and any(map(self.app.mark_of, self.chosen())):
            return "Some of these have a mark. z takes those back."
        return None

    def chosen(self) -> list[Row]:
        rows = super().chosen()
        return [row for row in rows if self.wording_of(row)] or rows

    def go_on(self) -> None:
        if self.selected:
            self.go_to(max(at for at, row in enumerate(self.rows) if row.candidate_id in self.selected))
            self.set_selection(set())
        if (index := self.next_unmarked(self.wording_of)) is None:
            self.say_what_is_left()
        else:
            self.go_to(index)

    async def action_accept(self, to: Destination | None = None) -> None:
        rows = self.to_mark()
        seen = await self._those_seen(rows)
        if not rows or (seen and await accept(self.app, seen, to, in_bulk=bool(self.selected))):
            self.go_on()
        if len(seen) < len(rows):
            self._say_unseen(len(rows) - len(seen))

    async def action_accept_to(self) -> None:
        await self.app.painted()
        if to := await choose_destination(self.app):
            await self.action_accept(to)

    async def action_other_owner(self) -> None:
        await self.action_accept(other_owner(self.app, self.chosen()))

    async def action_supersede(self) -> None:
        row = self.rows[self.cursor]
        if not await self._those_seen([row]):
            self._say_unseen(1)
        elif not (rivals := await self.app.call(lambda service: service.triage.open(row)["replaceable"])):
            self.notify("It has no rival to supersede.", severity="warning")
        elif (refs := await choose_rivals(self.app, rivals)) and await accept(self.app, [row], replaces=refs):
            self.go_on()

    async def action_merge(self) -> None:
        rows = self.chosen()
        if unseen := len(rows) - len(await self._those_seen(rows)):
            self._say_unseen(unseen)
        elif await may_merge(self.app, rows) and await rewording.word_merge(self.app, rows):
            await self.reload()
            places = (self.index_of(row.candidate_id) for row in rows)
            if await merge(self.app, [self.rows[at] for at in dict.fromkeys(places) if at is not None]):
                self.go_on()

    async def action_edit(self) -> None:
        if await rewording.edit(self.app, self.rows[self.cursor]):
            await self.reload()

    async def action_scope(self) -> None:
        if await rewording.scope(self.app, self.chosen()):
            await self.reload()

    async def action_ask_model(self) -> None:
        if await rewording.ask_model(self.app, self.rows[self.cursor]):
            await self.reload()

    def action_select_page(self) -> None:
        """Select the page's unmarked rows, or all if it has none, so that the next key reaches no other page."""
        rows = self.rows_in_view()
        unmarked = [row for row in rows if not self.app.mark_of(row)]
        self.set_selection(self.selected | {row.candidate_id for row in unmarked or rows})

    def action_order(self) -> None:
        self.order = BY_SESSION if self.order == BY_TOPIC else BY_TOPIC
        self._groups.clear()
        self.rearrange(keep=False)

    async def action_back(self) -> None:
        if self.selected or self.filter.value:
            self.action_clear()
        else:
            await self._those_seen([])
            self.screen.dismiss()

    async def _those_seen(self, rows: Sequence[Row]) -> list[Row]:
        """The core keeps what has been on screen, and refuses to accept anything else."""
        await self.app.painted()
        newly_seen, self._seen = self._seen, set()
        if newly_seen:
            await self.app.call(lambda service: service.triage.note_shown(*newly_seen))
        return await self.app.call(lambda service: service.triage.shown_among(rows))

    def _reached(self) -> int:
        """How many rows keep their places while the model works: to the page's end, once the reader has begun."""
        if not (self.screen in self.app.typed_in or self.cursor or self.app.marks or self.scroll_offset.y):
            return 0
        return max(self.cursor, self.scroll_offset.y + len(self.rows_in_view())) + 1

    def _say_unseen(self, number: int) -> None:
        advice = "Scroll through them first." if number > 1 else "Scroll to it, or open it with Enter."
        self.notify(
            f"Not accepted: {counted(number, 'candidate')} never wholly on screen. {advice}", severity="warning"
        )

    def _searched(self, row: Row) -> str:
        wordings, mark = self.app.wordings or {}, self.app.mark_of(row)
        texts = [wording.searched for one in (row, *row.repeats) if (wording := wordings.get(one.key))]
        if wording := wordings.get(row.key):
            texts.append(wording.topic.casefold())
        if row.key in self.app.missing:
            texts.append("missing")
        if row.is_private:
            texts.append("private")
        if row.is_personal:
            texts.append("mine")
        return " ".join((*texts, row.type, row.said_by, row.relation, row.state, mark.action if mark else "unmarked"))


class ReadingList(Page):
    AUTO_FOCUS = "#claims"

    def __init__(self, view: str) -> None:
        super().__init__()
        self.claims = ReadingPane(view)
        self._beside = TextPane(id="beside", classes="pane")
        self._beside.can_focus = False

    def compose(self) -> ComposeResult:
        yield StatusLine()
        yield Container(self.claims, self._beside, classes="split")
        yield self.claims.filter
        yield NoteLine()
        yield FittedFooter()

    def on_unmount(self) -> None:
        self.app.wordings = None
        if not self.app.stop_reading:
            self.app.note = None

    def on_resize(self) -> None:
        self._show_evidence()

    def on_screen_resume(self) -> None:
        self.claims.redraw()

    def on_descendant_blur(self) -> None:
        if self.focused is None:  # Then no key would work.
            self.set_focus(self.claims)

    def on_input_changed(self) -> None:
        self.claims.apply_filter()

    def on_candidate_list_opened(self) -> None:
        self.app.start(lambda: open_candidate(self.app, self.claims))

    def on_cursor_moved(self) -> None:
        self._show_evidence()

    async def action_reload(self) -> None:
        await self.claims.reload()

    def action_scroll_evidence(self, pages: int) -> None:
        self._beside.move_pages(pages)

    def action_zoom(self) -> None:
        self._beside.display = not self._beside.display

    @work(exclusive=True)
    async def _show_evidence(self) -> None:
        row = self.claims.current
        if row is None or not self.claims.wording_of(row):
            self._beside.label("Evidence")
            self._beside.show([])
            return
        await self.app.painted()  # The cursor moves first.
        try:
            opened = await self.app.call(lambda service: service.triage.open(row), thread="evidence")
        except CompoundMemoryError as error:
            self._beside.show([Paragraph(literal((error.message, BAD)))])
            return
        about = f" · {row.type} · confidence {row.confidence:.2f}"
        self._beside.label("Evidence", (about, MUTED))
        self._beside.show(cards.beside(opened, self.app.marks, is_roomy=self._beside.size.height > 12))


def _related_together(rows: Sequence[Row]) -> list[Row]:
    """Order the rows so that each claim is followed by those that it resembles or contradicts."""
    waiting = {row.candidate_id: row for row in rows}
    ordered = []
    for row in rows:
        for name in (row.candidate_id, *(name for names in row.links.values() for name in names)):
            if found := waiting.pop(name, None):
                ordered.append(found)
    return ordered
