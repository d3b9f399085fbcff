"""Text fields of one line. What they are given or have pasted into them is made visible first."""

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widgets import Checkbox, Input, TextArea

from compound_memory.core.text.visible import visible
from compound_memory.widgets.text import literal


class LineField(Input):
    def __init__(self, value: str = "", placeholder: str = "", *, id: str | None = None) -> None:
        super().__init__(visible(value), placeholder, id=id, select_on_focus=False, compact=True)
        self.cursor_blink = False

    def on_paste(self, event: events.Paste) -> None:
        event.text = visible(" ".join(event.text.splitlines()).replace("\t", " "))


class PhraseField(Input):
    """A field that takes typed characters only, and refuses a paste."""

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id, select_on_focus=False, compact=True)
        self.cursor_blink = False

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default()
        event.stop()
        self.action_paste()

    def action_paste(self) -> None:
        self.post_message(self.PasteRefused())

    class PasteRefused(Message):
        pass


class SwitchField(Checkbox):
    """A check box, which Space turns on and off."""

    def __init__(self, label: Content, is_on: bool) -> None:
        super().__init__(label, is_on, compact=True)

    def render(self) -> Content:
        """Draw `[x]` or `[ ]`. Textual's own box says it by colour alone."""
        return literal(("[x] " if self.value else "[ ] ", "bold reverse" if self.has_focus else "bold"), self.label)


class TextField(TextArea):
    def __init__(self, value: str = "", *, id: str | None = None) -> None:
        super().__init__(visible(value), id=id, compact=True, highlight_cursor_line=False)
        self.cursor_blink = False
        self._as_given = {visible(line): line for line in value.split("\n")}

    @property
    def value(self) -> str:
        """The field's text. A line that was left alone comes back as it was given, not as its escapes."""
        return "\n".join(self._as_given.get(line, line) for line in self.text.split("\n"))

    def on_paste(self, event: events.Paste) -> None:
        event.text = visible(event.text.replace("\r\n", "\n").replace("\r", "\n"))
