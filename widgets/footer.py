"""Textual's footer, fitted to the width."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Footer, Static

from compound_memory.widgets.text import KEY, MUTED, literal

ALWAYS_SHOWN = 2  # the last keys, which are the ways out and to help
SPACING = 3


class FittedFooter(Footer):
    """A footer that leaves out whole keys that do not fit, and is rebuilt only when they change."""

    def __init__(self, *, keyboard_only: str = "") -> None:
        """A click does not run the action named by `keyboard_only`."""
        super().__init__(compact=True)
        self._keyboard_only = keyboard_only
        self._shown: dict[str, tuple[Binding, bool]] = {}

    def compose(self) -> ComposeResult:
        fitting = self._fitting()
        for key in super().compose():
            action = getattr(key, "action", None)
            key.disabled = action == self._keyboard_only
            if action in fitting:
                yield key

    def bindings_changed(self, screen: Screen[object]) -> None:
        if (fitting := self._fitting()) != self._shown:
            self._shown = fitting
            super().bindings_changed(screen)

    def on_resize(self) -> None:
        self.refresh_bindings()

    def get_loading_widget(self) -> Widget:
        return Static(literal(("Working, or waiting for another process…  ", MUTED), ("Ctrl+C", KEY), " quit"))

    def _fitting(self) -> dict[str, tuple[Binding, bool]]:
        """By action, its first key and whether it is available."""
        keys: dict[str, tuple[Binding, bool]] = {}
        for _, binding, enabled, _ in self.screen.active_bindings.values():
            if binding.show:
                keys.setdefault(binding.action, (binding, enabled))
        widths = {action: len(f"{key.key_display}{key.description}") + SPACING for action, (key, _) in keys.items()}
        for action in reversed(list(keys)[:-ALWAYS_SHOWN]):
            if sum(widths.values()) > self.app.size.width + 1:
                del keys[action], widths[action]
        return keys
