"""Help and the command palette: two views of the table of actions, for the screen that they were opened from."""

from rapidfuzz import fuzz
from textual.app import ComposeResult
from textual.content import Content

from compound_memory.app.console.actions import Action, actions_at
from compound_memory.app.console.dialogs import box
from compound_memory.app.console.page import Dialog, Page
from compound_memory.widgets.bars import KeyBar
from compound_memory.widgets.fields import LineField
from compound_memory.widgets.row_list import RowList
from compound_memory.widgets.text import CAUTION, KEY, MUTED, cell, hint, literal
from compound_memory.widgets.text_pane import Paragraph, TextPane

KEYS_WIDTH = 17
FUZZY_CUTOFF = 75
_NOT_IN_PALETTE = ("down", "up", "page_down", "page_up", "palette")


class Help(Dialog[None]):
    PLACE = "help"

    def __init__(self, page: Page) -> None:
        super().__init__()
        self._about = page.place
        self._lines = []
        for action in actions_at(page.place):
            self._lines.append(Paragraph(literal(cell(" ".join(action.key_names), KEYS_WIDTH, KEY), action.help)))
            if reason := page.reason_against(action.name):
                self._lines.append(Paragraph(literal((f"Not now: {reason}", CAUTION)), literal(" " * KEYS_WIDTH)))

    def compose(self) -> ComposeResult:
        with box(f"Keys: {self._about}", id="help"):
            yield TextPane()
        yield KeyBar()

    def on_mount(self) -> None:
        self.query_one(TextPane).show(self._lines)

    def do_help(self) -> None:
        self.reply(None)


class Palette(Dialog[str]):
    PLACE = "palette"
    AUTO_FOCUS = "LineField"

    def __init__(self, page: Page) -> None:
        super().__init__()
        self._actions = [action for action in actions_at(page.place) if action.name not in _NOT_IN_PALETTE]
        self._reasons = {action.name: page.reason_against(action.name) for action in self._actions}
        self._query = LineField(placeholder="Type what you want to do")
        self._listed: str | None = None
        self._list = RowList[Action](self._draw, lambda action: action.name, classes="-led")
        self._list.can_focus = False

    def compose(self) -> ComposeResult:
        with box("Commands", id="palette"):
            yield self._query
            yield self._list
        yield KeyBar()

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        wanted = self._query.value.strip().lower()
        if wanted != self._listed:
            self._listed = wanted
            scores = {action: _score(wanted, action) if wanted else 100 for action in self._actions}
            found = sorted((action for action in scores if scores[action] >= FUZZY_CUTOFF), key=lambda a: -scores[a])
            self._list.show(found, hint("No action matches. `Esc` goes back."), keep=False)

    def do_submit(self) -> None:
        self.on_input_changed()
        if action := self._list.current:
            self.reply(action.name)

    def _draw(self, action: Action, width: int) -> Content:
        reason = self._reasons[action.name]
        about = (f"Not now: {reason}", CAUTION) if reason else (action.help, MUTED)
        return literal(cell(action.key_names[0], 10, KEY), cell(action.label, 14, MUTED if reason else ""), about)


def _score(wanted: str, action: Action) -> float:
    """A match with the label comes before one with the explanation."""
    by_label = 100 if action.label.startswith(wanted) else fuzz.ratio(wanted, action.label)
    return by_label + 100 if by_label >= FUZZY_CUTOFF else fuzz.partial_ratio(wanted, action.help.lower())
