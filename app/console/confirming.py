"""Preview, typed phrase, receipt: how every change is made from the console."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.message import Message
from textual.widgets import Static

from compound_memory.app.console.dialogs import box
from compound_memory.app.console.page import TALL, Dialog
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.widgets.bars import Bar, KeyBar
from compound_memory.widgets.diffs import short_ids, steps_diff, tally
from compound_memory.widgets.fields import PhraseField
from compound_memory.widgets.text import BAD, CAUTION, KEY, MUTED, brief, counted, literal, meter
from compound_memory.widgets.text_pane import Paragraph, TextPane

if TYPE_CHECKING:
    from compound_memory.app.console.app import Console
    from compound_memory.app.console.backend import Backend
    from compound_memory.app.console.requests import Requests
    from compound_memory.core.store.operation import Operation

Json = dict[str, Any]
Request = Callable[["Requests"], "Operation"]
Progress = Callable[[int, int, str], None]

OTHER_LINES, INTRO_LINES, TALL_MARGIN = 8, 3, 6
STALE = "The store changed, so that preview was refused. This is the new one."
_COUNTS = {"files": "file", "messages": "new message", "candidates": "new candidate", "badLines": "bad line"}


class Progressed(Message):
    def __init__(self, done: int, total: int, label: str) -> None:
        super().__init__()
        self.done, self.total, self.label = done, total, label

    def can_replace(self, message: Message) -> bool:
        return isinstance(message, Progressed)


class Confirm(Dialog[str]):
    PLACE = "confirm"
    AUTO_FOCUS = "PhraseField"

    def __init__(self, title: str, preview: Json, intro: str) -> None:
        super().__init__()
        self._title, self._intro, self.preview = title, intro, preview
        self._diff, self._totals, self._phrase = TextPane(id="diff"), Bar(id="totals"), PhraseField()
        self._prompt, self._remark = Static(id="prompt"), Static(id="remark")
        self._diff.can_focus = False
        self._remark_lines = 1

    def compose(self) -> ComposeResult:
        with box(self._title, id="confirm"):
            if self._intro:
                yield Static(literal(self._intro), classes="intro")
            yield self._diff
            yield self._totals
            yield Horizontal(self._prompt, self._phrase, id="phrase")
            yield self._remark
        yield KeyBar()

    def on_mount(self) -> None:
        self.on_resize()
        self.show(self.preview)

    def on_resize(self) -> None:
        """The diff gets all the room that the phrase can spare."""
        height = self.console.size.height
        spare = (
            height - OTHER_LINES - self._remark_lines - INTRO_LINES * bool(self._intro) - TALL_MARGIN * (height >= TALL)
        )
        self._diff.styles.max_height = max(2, spare)

    def show(self, preview: Json) -> None:
        self.preview, steps = preview, preview["steps"]
        diff = list(steps_diff(steps))
        notes = [Paragraph(literal((short_ids(note), CAUTION)), literal(("! ", CAUTION))) for note in preview["notes"]]
        self._diff.show([*notes, *[Paragraph()] * bool(notes), *diff])
        verbs = Counter(step["action"] for step in steps).most_common()
        totals = [literal((f"{number:,} ", "bold"), (verb, MUTED)) for verb, number in verbs]
        self._totals.show(totals, tally(diff, len(steps)))
        self._prompt.update(literal("Type ", (preview["phrase"], KEY), " ❯"))
        self._phrase.value = ""
        undo = ("History can undo this.", MUTED) if preview["undoable"] else ("History cannot undo this.", CAUTION)
        self._remark.update(literal(("Nothing has changed yet. ", MUTED), undo))

    def complain(self, message: str) -> None:
        self._phrase.value = ""
        self._remark.update(literal((message, BAD)))
        self._remark_lines = len(literal(message).wrap(max(1, self._totals.size.width)))
        self.on_resize()

    def progress(self, done: int, total: int, label: str) -> None:
        """Safe to call from a worker's thread."""
        self.post_message(Progressed(done, total, label))

    def on_progressed(self, message: Progressed) -> None:
        share = message.done / max(1, message.total)
        count = f" {message.done:,} of {message.total:,}" if message.total > 1 else ""
        self._remark.update(literal(meter(share, 24), f" {share:.0%} ", (message.label + count, MUTED)))

    def on_phrase_field_paste_refused(self) -> None:
        self.complain("A paste does not confirm. Type the phrase.")

    def why_not(self, name: str) -> str | None:
        return "The whole preview is in view." if name == "page_down" and not self._diff.max_scroll_y else None

    def do_submit(self) -> None:
        if self._phrase.value.strip():
            self.reply(self._phrase.value)


async def operate(
    console: "Console",
    title: str,
    request: Request,
    *,
    intro: str = "",
    nothing: str | None = "There is nothing to do.",
    then: Callable[["Backend", Progress], Json] | None = None,
) -> Json | None:
    """The result, or None if nothing was applied. `then` is private work that follows, behind the same progress bar."""

    async def previewed() -> Json | None:
        preview = await console.call(lambda backend: request(backend.requests).preview())
        if preview["operationId"] is None and nothing:
            console.tell(" ".join([nothing, *map(short_ids, preview["notes"][:3])]))
        return preview if preview["operationId"] else None

    def confirm(typed: str, backend: "Backend") -> Json:
        return request(backend.requests).confirm_typed(dialog.preview, typed, progress=dialog.progress)

    if (preview := await previewed()) is None:
        return None
    async with Confirm(title, preview, intro).opened(console) as dialog:
        while (typed := await dialog.answer()) is not None:
            dialog.progress(0, 1, "Applying")
            try:
                result = await console.call(partial(confirm, typed))
            except CompoundMemoryError as error:
                stale = error.code == "STALE_PREVIEW"
                if stale:
                    await console.state.load()
                    if (preview := await previewed()) is None:
                        return None
                    dialog.show(preview)
                dialog.call_later(dialog.complain, STALE if stale else error.message)  # after any progress
                await console.painted()
                continue
            try:
                result |= await console.call(lambda backend: then(backend, dialog.progress)) if then else {}
            finally:
                await console.state.load()
                _announce(console, result)
            return result
    return None


def _announce(console: "Console", result: Json) -> None:
    counts = [counted(result[name], noun) for name, noun in _COUNTS.items() if result.get(name)]
    lines = [f"Receipt {brief(result['receipt']['receiptId'], 12)}." + " History (h) can undo it." * result["undoable"]]
    lines += [", ".join(counts) + "."] * bool(counts)
    title = f"{'Already applied' if result['duplicate'] else 'Applied'} {brief(result['operationId'], 12)}"
    console.tell("\n".join(lines), title=title)
    problems = [
        *result["notes"],
        *(f"{bad['source']} was not read. {bad['message']}" for bad in result.get("failed", ())),
    ]
    if problems:
        more = [f"And {len(problems) - 3:,} more."] * (len(problems) > 3)
        console.tell("\n".join([*problems[:3], *more]), "warning")
