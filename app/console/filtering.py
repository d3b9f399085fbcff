"""The line under a list in which its filter is typed."""

from collections.abc import Callable

from compound_memory.widgets.fields import LineField
from compound_memory.widgets.lines import Lines


class Filter(LineField):
    def __init__(self, owner: Lines, placeholder: str, changed: Callable[[], None]) -> None:
        super().__init__(placeholder=placeholder, id="filter")
        self._owner, self._changed, self._applied = owner, changed, ""
        self.display = False

    def begin(self) -> None:
        self.display = True
        self._owner.add_class("-led")
        self.screen.set_focus(self)

    def on_input_changed(self) -> None:
        if self.value != self._applied:
            self._applied = self.value
            self._changed()

    def on_blur(self) -> None:
        if self.screen.focused is not self:
            self.display = False
            self._owner.remove_class("-led")

    def do_submit(self) -> None:
        self.on_input_changed()
        self.screen.set_focus(self._owner)

    def do_back(self) -> None:
        self.value = ""
        self.do_submit()
