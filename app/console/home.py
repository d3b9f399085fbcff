"""The first screen: the queue, the findings and maintenance."""

from textual.app import ComposeResult
from textual.containers import Horizontal

from compound_memory.app.console.page import Page
from compound_memory.app.console.queue_pane import QueuePane
from compound_memory.app.console.status_line import show_status
from compound_memory.app.console.upkeep_panes import FindingsPane, MaintainPane
from compound_memory.widgets.bars import Bar, KeyBar
from compound_memory.widgets.lines import Lines


class Home(Page):
    AUTO_FOCUS = "#queue"

    def __init__(self) -> None:
        super().__init__(id="_default")
        self.status = Bar(id="status")
        self.queue, self.findings, self.maintain = QueuePane(), FindingsPane(), MaintainPane()

    def compose(self) -> ComposeResult:
        yield self.status
        yield self.queue
        yield self.queue.filter
        yield Horizontal(self.findings, self.maintain, id="upkeep")
        yield KeyBar()

    def on_mount(self) -> None:
        self.store_changed()

    @property
    def pane(self) -> QueuePane | FindingsPane | MaintainPane:
        return self.focused if isinstance(self.focused, FindingsPane | MaintainPane) else self.queue

    @property
    def place(self) -> str:
        return "filter" if self.focused is self.queue.filter else str(self.pane.id)

    def handlers(self) -> list[object]:
        return [self.queue.filter if self.place == "filter" else self.pane, self, self.console]

    def scroller(self) -> Lines:
        return self.pane

    def store_changed(self) -> None:
        show_status(self.status, self.console.state)
        for pane in (self.queue, self.findings, self.maintain):
            pane.store_changed()

    def do_pane_1(self) -> None:
        self._turn_to(0)

    def do_pane_2(self) -> None:
        self._turn_to(1)

    def do_pane_3(self) -> None:
        self._turn_to(2)

    def do_next_pane(self) -> None:
        self._turn_to(self._panes().index(self.pane) + 1)

    def do_previous_pane(self) -> None:
        self._turn_to(self._panes().index(self.pane) - 1)

    def do_zoom(self) -> None:
        self._enlarge(None if self.has_class("-zoomed") else self.pane)

    def _panes(self) -> list[Lines]:
        return [self.queue, self.findings, self.maintain]

    def _turn_to(self, index: int) -> None:
        pane = self._panes()[index % 3]
        if self.has_class("-zoomed"):
            self._enlarge(pane)
        self.set_focus(pane)

    def _enlarge(self, chosen: Lines | None) -> None:
        self.set_class(chosen is not None, "-zoomed")
        for pane in self._panes():
            pane.display = chosen in (None, pane)
        self.query_one("#upkeep").display = chosen is not self.queue
