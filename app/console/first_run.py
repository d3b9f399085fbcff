"""The first run: what was found, one preview for all of it, the first reading, and sharing the first facts."""

import shlex
from collections.abc import Sequence

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from compound_memory.app.console.actions import bindings
from compound_memory.app.console.candidate_list import QUEUE
from compound_memory.app.console.confirming import operate
from compound_memory.app.console.dialogs import Choice, Menu
from compound_memory.app.console.intake import extract_offline
from compound_memory.app.console.lessons import distil
from compound_memory.app.console.reading import open_reading_list
from compound_memory.app.console.screens import Dialog, dialog_box
from compound_memory.app.console.state import StoreApp
from compound_memory.core.service.results import DOCS, HISTORY, MODEL, RULES, ExtractorStatus, Found
from compound_memory.widgets.footer import FittedFooter
from compound_memory.widgets.row_list import RowList
from compound_memory.widgets.text import ACCENT, MUTED, PRIMARY, cell, hint, literal

TITLE_WIDTH = 15
_STORY = "Lessons from your sessions and rules wait for you to read them. Your agents are told those that you accept."
_NOTHING_TO_READ = (
    "Nothing to read yet. Come back after some sessions with an agent (`U` connects one), "
    "or write a first fact now: `b`, then `a`."
)
_HOW_TO_CHECK = "To pause an agent that is about to break a fact, give the fact a check: `b`, then `w`."
_WHY_PUBLISH = "Publishing also keeps them in AGENTS.md, for teammates and agents that do not have compound-memory."


class Checklist(Dialog[list[str]]):
    """What was found, to tick or untick. It answers with the names that were set up; Esc in the preview comes back."""

    PLACE = "checklist"
    BINDINGS = bindings(PLACE)

    def __init__(self, found: Sequence[Found]) -> None:
        super().__init__()
        self._found, self._ticked = found, {item.name for item in found if item.is_ticked}
        self._list = RowList[Found](self._draw, lambda item: item.name)

    def compose(self) -> ComposeResult:
        project = (self.app.queue.project if self.app.queue else "", f"bold {PRIMARY}")
        if self.app.is_set_up:
            state = " has memory already. You can add to it:"
        elif any(item.is_present for item in self._found):
            state = " has no memory yet. This is what was found:"
        else:
            state = " has no memory yet, and nothing was found. Tick your agent:"
        with dialog_box("Set up compound-memory", id="checklist"):
            yield Static(literal((_STORY, MUTED), "\n\n", project, state), classes="intro")
            yield self._list
            yield Static(hint("\n`Space` ticks or unticks. `Enter` shows what would change."))
        yield FittedFooter()

    def on_mount(self) -> None:
        self._list.show(self._found, literal())

    def action_tick(self) -> None:
        self._ticked ^= {self._found[self._list.cursor].name}
        self._list.redraw()

    async def action_submit(self) -> None:
        chosen = [item.name for item in self._found if item.name in self._ticked]
        parts = [name for name in chosen if name != MODEL]
        if (self.app.is_set_up and not parts) or await operate(
            self.app,
            "Set up memory",
            lambda service: service.setup.first_run(parts),
            nothing="That is set up already. Untick it to go on.",
            then=extract_offline if {RULES, DOCS, HISTORY} & {*parts} else None,
        ):
            self.dismiss(chosen)

    def _draw(self, item: Found, width: int) -> Content:
        box, style = (("[x] ", ACCENT), "") if item.name in self._ticked else (("[ ] ", MUTED), MUTED)
        return literal(box, cell(item.title, TITLE_WIDTH, style), (item.about, MUTED))


async def set_up(app: StoreApp, *, asked: bool = True) -> None:
    """Unless `asked`, a project that has memory is shown the list only if there is something to add."""
    found = await app.call(lambda service: service.setup.found())
    if app.is_set_up and not (asked or any(item.is_ticked for item in found)):
        return
    was_set_up, chosen = app.is_set_up, await app.push_screen_wait(Checklist(found))
    if chosen is None or (MODEL in chosen and await distil(app, is_first_run=True)):
        return
    model = await app.call(lambda service: service.candidates.extractor())
    if app.queue and app.queue.rows:
        app.note = hint(_what_a_model_adds(model, "`Esc`, then `M`,")) or None
        await open_reading_list(app, QUEUE)
    elif note := _what_a_model_adds(model, "`M`") or ("" if was_set_up else _NOTHING_TO_READ):
        app.note = hint(note)


async def offer_to_share(app: StoreApp) -> None:
    """After the team's first facts: offer to publish them, and say what to commit."""
    if not await app.call(lambda service: service.setup.is_published()):
        choices = [
            Choice("p", "Publish in AGENTS.md", "yes", "after a preview"),
            Choice("n", "Not now", None, "P publishes later"),
        ]
        intro = literal(await _what_to_commit(app), "\n\n", (_WHY_PUBLISH, MUTED))
        if not (await app.call(lambda service: service.candidates.extractor()))["name"]:
            intro = literal(intro, "\n\n", hint(_HOW_TO_CHECK))
        if not await app.push_screen_wait(Menu("Your first facts are saved", intro, choices)):
            return
        if not await operate(app, "Publish", lambda service: service.records.publish()):
            return
    await app.push_screen_wait(Menu("What to commit", await _what_to_commit(app), [Choice("d", "Done", None)]))


async def _what_to_commit(app: StoreApp) -> Content:
    if not (paths := await app.call(lambda service: service.setup.uncommitted())):
        return literal("They are in .aiwg/. Put that folder in git to share them.")
    return literal("To share them with your team, commit these:\n\n", (f"git add {shlex.join(paths)}", "bold"))


def _what_a_model_adds(model: ExtractorStatus, keys: str) -> str:
    if model["name"] or not model["waitingSessions"]:
        return ""
    step = f"{keys} turns yours on." if model["offered"] else "Install claude, codex, gemini or ollama, then press `M`."
    return (
        "With no model, only rules files, documents and lines such as “Decision: …” give candidates. "
        f"A model would add what you corrected or kept asking for in your sessions. {step}"
    )
