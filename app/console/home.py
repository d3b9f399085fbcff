"""The first screen: the queue, the findings and maintenance. Each pane has its own bindings."""

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widget import Widget

from compound_memory.app.console.queue_pane import QueuePane
from compound_memory.app.console.screens import Page
from compound_memory.app.console.status_line import NoteLine, StatusLine
from compound_memory.app.console.upkeep_panes import FindingsPane, MaintainPane
from compound_memory.widgets.footer import FittedFooter


class Home(Page):
    AUTO_FOCUS = "#queue"

    def compose(self) -> ComposeResult:
        self.queue = QueuePane()
        self._panes: list[Widget] = [self.queue, FindingsPane(), MaintainPane()]
        yield StatusLine()
        yield self.queue
        yield self.queue.filter
        yield Horizontal(*self._panes[1:], id="upkeep")
        yield NoteLine()
        yield FittedFooter()

    def on_descendant_blur(self) -> None:
        if self.focused is None:  # Then no key would work.
            self.set_focus(next((pane for pane in self._panes if pane.display), None))  # None while it closes

    def on_input_changed(self) -> None:
        self.queue.apply_filter()

    def on_candidate_list_opened(self) -> None:
        from compound_memory.app.console.candidate import open_candidate

        self.app.start(lambda: open_candidate(self.app, self.queue))

    def action_focus_pane(self, index: int) -> None:
        self.set_focus(self._panes[index % len(self._panes)])
        self._show_panes()

    def action_next_pane(self) -> None:
        self.action_focus_pane(self._focused_index() + 1)

    def action_previous_pane(self) -> None:
        self.action_focus_pane(self._focused_index() - 1)

    def action_zoom(self) -> None:
        self.toggle_class("-zoomed")
        self._show_panes()

    def _focused_index(self) -> int:
        return self._panes.index(self.focused) if self.focused in self._panes else 0

    def _show_panes(self) -> None:
        for pane in self._panes:
            pane.display = pane is self.focused or not self.has_class("-zoomed")
        self.query_one("#upkeep").display = any(pane.display for pane in self._panes[1:])
