"""Help and the command palette: two views of the table of actions, for the screen that they were opened from."""

from collections.abc import Callable

from rapidfuzz import fuzz
from textual.app import ComposeResult
from textual.content import Content

from compound_memory.app.console.actions import Action, actions_at, bindings
from compound_memory.app.console.screens import Dialog, dialog_box
from compound_memory.widgets.fields import LineField
from compound_memory.widgets.footer import FittedFooter
from compound_memory.widgets.row_list import RowList
from compound_memory.widgets.text import CAUTION, KEY, MUTED, cell, hint, literal
from compound_memory.widgets.text_pane import Paragraph, TextPane

KEYS_WIDTH = 17
FUZZY_CUTOFF = 75
_NOT_IN_PALETTE = ("down", "up", "page_down", "page_up", "app.palette")

WhyNot = Callable[[str], str | None]


class Help(Dialog[None]):
    PLACE = "help"
    BINDINGS = bindings(PLACE)

    def __init__(self, place: str, why_not: WhyNot) -> None:
        super().__init__()
        self._about = place
        self._lines = []
        for action in actions_at(place):
            self._lines.append(Paragraph(literal(action.help), cell(" ".join(action.key_names), KEYS_WIDTH, KEY)))
            if reason := why_not(action.name):
                self._lines.append(Paragraph(literal((f"Not now: {reason}", CAUTION)), literal(" " * KEYS_WIDTH)))

    def compose(self) -> ComposeResult:
        with dialog_box(f"Keys: {self._about}", id="help"):
            yield TextPane()
        yield FittedFooter()

    def on_mount(self) -> None:
        self.query_one(TextPane).show(self._lines)


class Palette(Dialog[str]):
    """The command palette. Textual's own searches in the background, so a typed-ahead Enter would run nothing."""

    PLACE = "palette"
    BINDINGS = bindings(PLACE)
    AUTO_FOCUS = "LineField"

    def __init__(self, place: str, why_not: WhyNot) -> None:
        super().__init__()
        self._actions = [action for action in actions_at(place) if action.name not in _NOT_IN_PALETTE]
        self._reasons = {action.name: why_not(action.name) for action in self._actions}
        self._query = LineField(placeholder="Type what you want to do")
        self._list = RowList[Action](self._draw, lambda action: action.name, classes="-led")
        self._list.can_focus = False

    def compose(self) -> ComposeResult:
        with dialog_box("Commands", id="palette"):
            yield self._query
            yield self._list
        yield FittedFooter()

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        wanted = self._query.value.strip().lower()
        scores = {action: _score(wanted, action) if wanted else 100 for action in self._actions}
        found = sorted((action for action in scores if scores[action] >= FUZZY_CUTOFF), key=lambda a: -scores[a])
        self._list.show(found, hint("No action matches. `Esc` goes back."), keep=False)

    def action_submit(self) -> None:
        if action := self._list.current:
            self.dismiss(action.name)

    def _draw(self, action: Action, width: int) -> Content:
        reason = self._reasons[action.name]
        about = (f"Not now: {reason}", CAUTION) if reason else (action.help, MUTED)
        return literal(cell(action.key_names[0], 10, KEY), cell(action.label, 14, MUTED if reason else ""), about)


def _score(wanted: str, action: Action) -> float:
    """How well an action matches. A match with the label comes before one with the explanation."""
    by_label = 100 if action.label.startswith(wanted) else fuzz.ratio(wanted, action.label)
    return by_label + 100 if by_label >= FUZZY_CUTOFF else fuzz.partial_ratio(wanted, action.help.lower())
