"""Two general dialogs: a menu and a form."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from textual import events, on, work
from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from compound_memory.app.console.actions import bindings
from compound_memory.app.console.screens import Dialog, dialog_box
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.widgets.fields import LineField, SwitchField, TextField
from compound_memory.widgets.footer import FittedFooter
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
    lines: int = 1  # at least, since it grows with its text; 0 for a whole page, where Enter starts a line
    is_optional: bool = False  # Enter saves without going to it
    is_switch: bool = False  # whose value is empty when it is off
    is_inline: bool = False  # one row: its note shows in the field while that is empty


class Menu(Dialog[str]):
    PLACE = "menu"
    BINDINGS = bindings(PLACE)

    def __init__(self, title: str, intro: Content, choices: Sequence[Choice]) -> None:
        super().__init__()
        self._title, self._intro, self._choices = title, intro, choices
        self._list = RowList[Choice](self._draw, lambda choice: choice.label)

    def compose(self) -> ComposeResult:
        with dialog_box(self._title, id="menu"):
            yield _intro(self._intro)
            yield self._list
        yield FittedFooter()

    def on_mount(self) -> None:
        self._list.show(self._choices, literal())

    def on_key(self, event: events.Key) -> None:
        if chosen := next((choice for choice in self._choices if choice.key == event.key), None):
            event.stop()
            self.dismiss(chosen.value)

    def action_page_down(self) -> None:
        self.query_one(".intro").scroll_page_down(animate=False)

    def action_page_up(self) -> None:
        self.query_one(".intro").scroll_page_up(animate=False)

    def action_submit(self) -> None:
        self.dismiss(self._choices[self._list.cursor].value)

    def _draw(self, choice: Choice, width: int) -> Content:
        room = max(len(other.label) for other in self._choices) + 2
        return literal(cell(choice.key, 3, KEY), cell(choice.label, room), (choice.note, MUTED))


class Form(Dialog[bool]):
    """A dialog of fields, which stays open until `save` returns True. What the core refuses appears under them.

    So do the lines that `remark` gives for the values, as they are typed.
    """

    PLACE = "form"
    BINDINGS = bindings(PLACE)

    def __init__(
        self,
        title: str,
        fields: Sequence[Field],
        save: Callable[[list[str]], Awaitable[bool]],
        intro: Content | None = None,
        remark: Callable[[list[str]], Awaitable[list[str]]] | None = None,
        first: int = 0,
    ) -> None:
        """The field at `first` opens with the focus."""
        super().__init__()
        self._first = first
        self._remark, self._remarks = remark, Static(classes="remarks")
        self._title, self._fields, self._save, self._intro = title, fields, save, intro
        self._inputs = list(map(_input_for, fields))
        self._complaint = Static(classes="complaint")

    def compose(self) -> ComposeResult:
        with dialog_box(self._title, id="form") as frame:
            if self._intro:
                yield _intro(self._intro)
            for field, widget in zip(self._fields, self._inputs, strict=True):
                if field.is_inline:
                    yield Horizontal(Static(literal((field.label, "bold"))), widget, classes="inline")
                    continue
                if not field.is_switch:
                    yield Static(_label(field), classes="label")
                yield widget
                if field.lines:
                    widget.styles.min_height = field.lines
                else:
                    widget.add_class("-page")
                    frame.add_class("-page")
            yield self._complaint
            if self._remark:
                frame.add_class("-crowded")
                yield self._remarks
        yield FittedFooter()

    def on_mount(self) -> None:
        for field, widget in zip(self._fields, self._inputs, strict=True):
            if isinstance(widget, TextField) and field.lines:
                widget.move_cursor(widget.document.end)
        self.set_focus(self._inputs[self._first])

    @on(LineField.Changed)
    @work(exclusive=True, group="remark")
    async def _show_remarks(self) -> None:
        if self._remark:
            lines = await self._remark(self._values())
            self._remarks.update(literal(*((f"{line}\n", MUTED if line.startswith(" ") else "") for line in lines)))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (action == "submit" and self.focused and self.focused.has_class("-page"))

    async def action_submit(self) -> None:
        here = next((at for at, widget in enumerate(self._inputs) if widget is self.focused), 0)
        if all(field.is_optional for field in self._fields[here + 1 :]):
            await self.action_save()
        else:
            self.focus_next()

    def action_select_text(self) -> None:
        if isinstance(self.focused, LineField | TextField):
            self.focused.select_all()

    async def action_save(self) -> None:
        self._complaint.update()
        try:
            if await self._save(self._values()):
                self.dismiss(True)
        except CompoundMemoryError as error:
            self._complaint.update(literal((error.message, BAD)))

    def _values(self) -> list[str]:
        return [("on" if one.value else "") if isinstance(one, SwitchField) else one.value for one in self._inputs]


def _intro(text: Content) -> VerticalScroll:
    return VerticalScroll(Static(text), classes="intro", can_focus=False)


def _label(field: Field) -> Content:
    return literal((field.label, "bold"), (f"  {field.note}", MUTED))


def _input_for(field: Field) -> LineField | TextField | SwitchField:
    if field.is_switch:
        return SwitchField(literal((field.note, MUTED)) if field.is_inline else _label(field), bool(field.value))
    if field.is_inline:
        return LineField(field.value, field.note)
    return LineField(field.value) if field.lines == 1 else TextField(field.value)
