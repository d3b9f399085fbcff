"""Preview, typed phrase, receipt: how every change is made from the console."""

from collections import Counter
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Literal

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Static

from compound_memory.app.console.actions import bindings
from compound_memory.app.console.dialogs import Choice, Menu
from compound_memory.app.console.screens import TALL, Dialog, dialog_box
from compound_memory.app.console.state import StoreApp
from compound_memory.core import Operation
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service import Service
from compound_memory.core.service.results import IntakeCounts, Preview, Progress, Result
from compound_memory.widgets.bars import Bar, Progressed
from compound_memory.widgets.claims import caution, decided
from compound_memory.widgets.diffs import short_ids, steps_diff
from compound_memory.widgets.fields import PhraseField
from compound_memory.widgets.footer import FittedFooter
from compound_memory.widgets.text import BAD, CAUTION, KEY, MUTED, brief, counted, hint, literal
from compound_memory.widgets.text_pane import Paragraph, TextPane

Request = Callable[[Service], Operation]
Instead = Callable[[], Awaitable[bool]]
FollowUp = Callable[[Service, Progress], IntakeCounts]

OTHER_LINES, INTRO_LINES, TALL_MARGIN = 8, 3, 6
NOTHING = "There is nothing to do."
_WAY_PAST = " If the guard is wrong"  # From here on, a refusal speaks of the command line.
STALE = "The store changed, so that preview was refused. This is the new one."
_COUNTS: dict[Literal["files", "messages", "candidates", "badLines"], str] = {
    "files": "file",
    "messages": "new message",
    "candidates": "new candidate",
    "badLines": "bad line",
}


class Confirm(Dialog[bool]):
    """The dialog that previews an operation. It stays open until that is applied, or left."""

    PLACE = "confirm"
    BINDINGS = bindings(PLACE)
    AUTO_FOCUS = "PhraseField"

    def __init__(
        self, title: str, intro: str, request: Request, preview: Preview, then: FollowUp | None, instead: Instead | None
    ) -> None:
        super().__init__()
        self._instead, self._shows_details = instead, False
        self._title, self._intro, self._request, self._preview, self._then = title, intro, request, preview, then
        self._diff, self._totals, self._phrase = TextPane(id="diff"), Bar(id="totals"), PhraseField()
        self._prompt, self._remark = Static(id="prompt"), Static(id="remark")
        self._diff.can_focus = False
        self._remark_lines = 1

    def compose(self) -> ComposeResult:
        with dialog_box(self._title, id="confirm"):
            if self._intro:
                yield Static(literal(self._intro), classes="intro")
            yield self._diff
            yield self._totals
            yield Horizontal(self._prompt, self._phrase, id="phrase")
            yield self._remark
        yield FittedFooter(keyboard_only="submit")

    def on_mount(self) -> None:
        self.on_resize()
        self.show(self._preview)

    def on_resize(self) -> None:
        """Give the diff all the room that the phrase can spare."""
        height = self.app.size.height
        spare = height - OTHER_LINES - self._remark_lines
        if self._intro:
            spare -= INTRO_LINES
        if height >= TALL:
            spare -= TALL_MARGIN
        self._diff.styles.max_height = max(2, spare)

    def show(self, preview: Preview) -> None:
        self._preview = preview
        self._show_changes()
        self._prompt.update(literal("Type ", (preview["phrase"] or "", KEY), " ❯"))
        self._phrase.value = ""
        undo = ("History can undo this.", MUTED) if preview["undoable"] else ("History cannot undo this.", CAUTION)
        self._remark.update(literal(("Nothing has changed yet. ", MUTED), undo))

    def _show_changes(self) -> None:
        """Show decisions as their claims, the first run as its summary, and anything else as a diff."""
        summary = [Paragraph(literal(line), literal(("• ", MUTED))) for line in self._preview.get("summary", ())]
        steps, claims = self._preview["steps"], self._preview.get("claims")
        notes, in_full = self._preview["notes"], self._shows_details
        said = decided(claims, notes, steps, in_full=in_full) if claims else map(caution, notes)
        steps = [step for step in steps if not (claims and step["action"] == "share quote")]  # A claim has its own.
        diff = list(steps_diff(steps)) if in_full or not (claims or summary) else []
        parts = filter(None, (summary, list(said), diff))
        self._diff.show([paragraph for part in parts for paragraph in (Paragraph(), *part)][1:])
        if claims:
            verbs = Counter("repeated" if one["note"] == "a repeat" else f"to {one['action']}" for one in claims)
            totals = [literal((f"{number:,} ", "bold"), (verb, MUTED)) for verb, number in verbs.most_common()]
            totals += [hint(counted(len(notes), "warning"), CAUTION)] if notes else []
        elif summary and not diff:
            totals = [hint("`Tab` adds every file, with what is written to it.")]
        else:
            totals = [hint(counted(len(steps), "change"))]
        quotes = sum(len(claim["quotes"]) for claim in claims or ())
        self._totals.show(totals, hint(f"shares {counted(quotes, 'quote')}" if quotes else ""))
        self.refresh_bindings()

    def complain(self, message: str) -> None:
        self._phrase.value = ""
        self._remark.update(literal((message, BAD)))
        self._remark_lines = len(literal(message).wrap(max(1, self._totals.size.width)))
        self.on_resize()

    def progress(self, done: int, total: int, label: str) -> None:
        """Report progress. Safe to call from a worker's thread."""
        self.post_message(Progressed(done, total, label))

    def on_progressed(self, message: Progressed) -> None:
        self._remark.update(message.content)

    def on_phrase_field_paste_refused(self) -> None:
        self.complain("A paste does not confirm. Type the phrase.")

    def why_not(self, action: str) -> str | None:
        return "The whole preview is in view." if action == "page_down" and not self._diff.max_scroll_y else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        offered = {
            "details": self._preview.get("claims") or self._preview.get("summary"),
            "overrule": self._preview.get("flagged"),
            "instead": self._instead,
        }
        return bool(offered.get(action, True)) and super().check_action(action, parameters)

    def action_details(self) -> None:
        self._shows_details = not self._shows_details
        self._show_changes()

    async def action_overrule(self) -> None:
        request = _overruling(self._request)
        if preview := await _preview(self.app, request, NOTHING):
            self._request = request
            self.show(preview)

    async def action_instead(self) -> None:
        if self._instead and await self._instead():
            self.dismiss(True)

    async def action_submit(self) -> None:
        if not (typed := self._phrase.value.strip()):
            return
        self.progress(0, 1, "Applying")
        try:
            result = await self.app.call(partial(self._apply, typed))
        except CompoundMemoryError as error:
            if error.code == "STALE_PREVIEW":
                await self._preview_again()
            else:
                self.call_later(self.complain, error.message)  # after any progress
            return
        counts: IntakeCounts = result
        try:
            if then := self._then:
                counts = {**counts, **await self.app.call(lambda service: then(service, self.progress))}
        finally:
            await self.app.load()
            if not self.app.stop_reading:
                self.app.note = None  # It spoke of how things were.
            if "summary" not in self._preview:  # The first run goes straight on, and this would cover its next step.
                _announce(self.app, result, counts)
            _warn(self.app, result, counts)
            self.dismiss(True)

    def _apply(self, typed: str, service: Service) -> Result:
        return self._request(service).confirm_typed(self._preview, typed, progress=self.progress)

    async def _preview_again(self) -> None:
        await self.app.load()
        try:
            preview = await _preview(self.app, self._request, NOTHING)
        except CompoundMemoryError:
            self.dismiss(False)
            raise
        if preview is None:
            self.dismiss(False)
            return
        self.show(preview)
        self.call_later(self.complain, STALE)
        await self.app.painted()


async def operate(
    app: StoreApp,
    title: str,
    request: Request,
    *,
    intro: str = "",
    nothing: str | None = NOTHING,
    then: FollowUp | None = None,
    instead: Instead | None = None,
) -> bool:
    """Whether it was applied. `then` is private work that follows, behind the same progress bar.

    `instead` asks for a path. It is offered beside the preview, and runs at once if there is nothing to do.
    """
    try:
        preview = await _preview(app, request, None if instead else nothing)
    except CompoundMemoryError as error:
        if not (error.overrulable and await _wants_to_overrule(app, error)):
            raise CompoundMemoryError(error.code, error.message.partition(_WAY_PAST)[0]) from None
        request = _overruling(request)
        preview = await _preview(app, request, nothing)
    if preview is None:
        return bool(instead and await instead())
    return bool(await app.push_screen_wait(Confirm(title, intro, request, preview, then, instead)))


async def _wants_to_overrule(app: StoreApp, error: CompoundMemoryError) -> bool:
    choices = [
        Choice("n", "Go back", None),
        Choice("o", "Overrule it", "yes", "for these exact words; the receipt says so"),
    ]
    intro = literal((error.message.partition(_WAY_PAST)[0], CAUTION))
    return bool(await app.push_screen_wait(Menu("A guard refuses this", intro, choices)))


def _overruling(request: Request) -> Request:
    return lambda service: request(service).allow_flagged()


async def _preview(app: StoreApp, request: Request, nothing: str | None) -> Preview | None:
    preview = await app.call(lambda service: request(service).preview())
    if preview["operationId"] is None and nothing:
        app.notify(" ".join([nothing, *map(short_ids, preview["notes"][:3])]))
    return preview if preview["operationId"] else None


def _announce(app: StoreApp, result: Result, taken: IntakeCounts) -> None:
    counts = [counted(taken[name], noun) for name, noun in _COUNTS.items() if taken.get(name)]
    undo = " History (h) can undo it." if result["undoable"] else ""
    lines = [f"Receipt {brief(result['receipt']['receiptId'], 12)}.{undo}"]
    if counts:
        lines.append(", ".join(counts) + ".")
    title = f"{'Already applied' if result['duplicate'] else 'Applied'} {brief(result['operationId'], 12)}"
    app.notify("\n".join(lines), title=title)


def _warn(app: StoreApp, result: Result, taken: IntakeCounts) -> None:
    problems = [
        *result["notes"],
        *(f"{bad['source']} was not read. {bad['message']}" for bad in taken.get("failed", ())),
    ]
    if problems:
        more = [f"And {len(problems) - 3:,} more."] if len(problems) > 3 else []
        app.notify("\n".join([*problems[:3], *more]), severity="warning")
