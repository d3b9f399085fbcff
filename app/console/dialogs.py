"""Two general dialogs: a menu and a form."""

from collections.abc import Sequence
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from compound_memory.app.console.page import Dialog
from compound_memory.widgets.bars import KeyBar
from compound_memory.widgets.fields import LineField, TextField
from compound_memory.widgets.row_list import RowList
from compound_memory.widgets.text import BAD, KEY, MUTED, cell, literal


class Choice(NamedTuple):
    key: str
    label: str
    value: str | None
    note: str = ""


class Field(NamedTuple):
    label: str
    value: str = ""
    note: str = ""
    lines: int = 1  # 0 for a whole page, in which Enter starts a new line


def box(title: str, *, id: str) -> Vertical:
    frame = Vertical(id=id, classes="dialog")
    frame.border_title = literal(title)
    return frame


class Menu(Dialog[str]):
    PLACE = "menu"

    def __init__(self, title: str, intro: Content, choices: Sequence[Choice]) -> None:
        super().__init__()
        self._title, self._intro, self._choices = title, intro, choices
        self._list = RowList[Choice](self._draw, lambda choice: choice.label)

    def compose(self) -> ComposeResult:
        with box(self._title, id="menu"):
            yield Static(self._intro, classes="intro")
            yield self._list
        yield KeyBar()

    def on_mount(self) -> None:
        self._list.show(self._choices, literal())

    def takes_key(self, key: str) -> bool:
        chosen = [choice for choice in self._choices if choice.key == key]
        if chosen:
            self.reply(chosen[0].value)
        return bool(chosen)

    def do_submit(self) -> None:
        self.reply(self._choices[self._list.cursor].value)

    def _draw(self, choice: Choice, width: int) -> Content:
        room = max(len(other.label) for other in self._choices) + 2
        return literal(cell(choice.key, 3, KEY), cell(choice.label, room), (choice.note, MUTED))


class Form(Dialog[list[str]]):
    def __init__(self, title: str, fields: Sequence[Field]) -> None:
        super().__init__()
        self._title, self._fields = title, fields
        self._inputs = [LineField(field.value) if field.lines == 1 else TextField(field.value) for field in fields]
        self._complaint = Static(classes="complaint")

    @property
    def place(self) -> str:
        return "editor" if self.focused and self.focused.has_class("-page") else "form"

    def compose(self) -> ComposeResult:
        with box(self._title, id="form") as frame:
            for field, widget in zip(self._fields, self._inputs, strict=True):
                yield Static(literal((field.label, "bold"), (f"  {field.note}", MUTED)), classes="label")
                yield widget
                if field.lines:
                    widget.styles.height = field.lines
                else:
                    widget.add_class("-page")
                    frame.add_class("-page")
            yield self._complaint
        yield KeyBar()

    def on_mount(self) -> None:
        for field, widget in zip(self._fields, self._inputs, strict=True):
            if isinstance(widget, TextField) and field.lines:
                widget.move_cursor(widget.document.end)
        self.set_focus(self._inputs[0])

    def complain(self, message: str) -> None:
        self._complaint.update(literal((message, BAD)))

    def do_submit(self) -> None:
        if self.focused is self._inputs[-1]:
            self.do_save()
        else:
            self.focus_next()

    def do_save(self) -> None:
        self.reply([widget.value for widget in self._inputs])
