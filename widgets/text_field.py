"""A text field of several lines. It is apart from the others because `TextArea` is slow to import."""

from textual import events
from textual.widgets import TextArea

from compound_memory.core.text.visible import visible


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
