"""The console's machinery: keys taken in order, the core called in threads, and errors made readable."""

import asyncio
import inspect
import os
import traceback
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from rich.text import Text
from textual import events
from textual.app import App
from textual.notifications import SeverityLevel
from textual.widget import Widget
from textual.widgets import Input, TextArea

from compound_memory.app.console.actions import action_for, actions_at, key_of
from compound_memory.app.console.page import Page
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.text.visible import visible
from compound_memory.widgets.bars import KeyBar
from compound_memory.widgets.row_list import RowOpened

if TYPE_CHECKING:
    from compound_memory.app.console.backend import Backend
    from compound_memory.core.store.workspace import Workspace

T = TypeVar("T")

ALWAYS_QUIT = ("ctrl+c", "ctrl+q")
ASK_AGAIN_SECONDS = 0.1
SLOW_SECONDS = 1.0
TOAST_SECONDS = {"information": 6, "warning": 6, "error": 20}


class Shell(App[None]):
    """While an action is at work, keys wait. So a key always meets the screen that the one before it led to."""

    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(self, open_workspace: Callable[[], "Workspace"]) -> None:
        super().__init__()
        self._open_workspace = open_workspace
        self._backend: Backend | None = None
        self._typed_ahead: deque[events.Key | events.Paste] = deque()
        self._holds = 0
        self._next_in_group: dict[str, Callable[[], Awaitable[object]] | None] = {}

    @property
    def page(self) -> Page:
        assert isinstance(self.screen, Page)
        return self.screen

    @property
    def is_busy(self) -> bool:
        return bool(self._holds or self._typed_ahead)

    def hold_keys(self) -> None:
        self._holds += 1

    def release_keys(self) -> None:
        self._holds -= 1
        self.call_later(self._take_keys)

    async def call(self, job: Callable[["Backend"], T]) -> T:
        """Run `job` in a thread. What the core refuses is raised here."""
        slow = asyncio.get_running_loop().call_later(SLOW_SECONDS, self._say_waiting)
        try:
            return await asyncio.to_thread(self._run_job, job)
        finally:
            slow.cancel()

    def start(self, flow: Callable[[], Awaitable[object]]) -> None:
        """Run an action that keys must wait for."""

        async def holding() -> None:
            try:
                await self._reporting(flow)
            finally:
                self.release_keys()

        self.hold_keys()
        self.run_worker(holding(), group="action")

    def behind(self, flow: Callable[[], Awaitable[object]], group: str) -> None:
        """Run something that keys need not wait for. A group runs one at a time, and skips to the latest."""

        async def following() -> None:
            while latest := self._next_in_group[group]:
                self._next_in_group[group] = None
                await self._reporting(latest)
            del self._next_in_group[group]

        is_running, self._next_in_group[group] = group in self._next_in_group, flow
        if not is_running:
            self.run_worker(following(), group=group)

    async def painted(self) -> None:
        """A screen that is covered or closed first never calls back, so the one after it is asked again."""
        done = asyncio.Event()
        while not done.is_set() and self.call_after_refresh(done.set):
            with suppress(TimeoutError):
                async with asyncio.timeout(ASK_AGAIN_SECONDS):
                    await done.wait()

    def tell(self, message: str, severity: SeverityLevel = "information", *, title: str = "") -> None:
        """A toast. It never holds a claim."""
        seconds = TOAST_SECONDS[severity]
        self.notify(visible(message), title=visible(title), severity=severity, timeout=seconds, markup=False)

    def perform(self, name: str) -> None:
        """Run an action of the table, or say why it is unavailable."""
        if name not in ("up", "down") and self._notifications:
            self.clear_notifications()  # A toast has been seen by the next action, and would cover its result.
        if reason := self.page.reason_against(name):
            self.tell(reason, "warning")
            return
        method = next(found for owner in self.page.handlers() if (found := getattr(owner, f"do_{name}", None)))
        if inspect.iscoroutinefunction(method):
            self.start(method)
        else:
            method()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and event.key in ALWAYS_QUIT:
            self.do_leave()
        elif isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self._typed_ahead.append(event)
            await self._take_keys()
        elif not isinstance(event, events.AppBlur):  # It would take the focus, which says what a key means.
            await super().on_event(event)

    def on_key_bar_clicked(self, message: KeyBar.Clicked) -> None:
        offered = any(action.name == message.action for action in actions_at(self.page.place))
        if offered and not self.is_busy and (message.action, self.page.place) != ("submit", "confirm"):
            self.perform(message.action)

    def on_row_opened(self, message: RowOpened) -> None:
        if not self.is_busy and (action := action_for(self.page.place, "enter")):
            self.perform(action.name)

    def do_leave(self) -> None:
        self.exit()

    async def _take_keys(self) -> None:
        while self._typed_ahead and not self._holds and not self._exit:
            await self._take(self._typed_ahead[0])
            self._typed_ahead.popleft()
        if not self._holds and isinstance(self.screen, Page):
            self.screen.show_keys()

    async def _take(self, event: events.Key | events.Paste) -> None:
        field = self.focused if isinstance(self.focused, Input | TextArea) else None
        if isinstance(event, events.Key) and not (field and event.is_printable):
            key = key_of(event.character) if event.character and event.is_printable else event.key
            if action := action_for(self.page.place, key):
                self.perform(action.name)
                return
            if self.page.takes_key(key):
                return
            # Left to bubble, an editing key would be overtaken by the characters that follow it.
            if field and (bound := self.screen.active_bindings.get(event.key)) and bound.node is field:
                await self.run_action(bound.binding.action, field)
                return
        if field:
            await super().on_event(event)
            await _caught_up(field)

    def _say_waiting(self) -> None:
        if self._holds and self.screen_stack:
            self.page.show_waiting()

    def _run_job(self, job: Callable[["Backend"], T]) -> T:
        if self._backend is None:
            from compound_memory.app.console.backend import Backend

            self._backend = Backend(self._open_workspace())
        return self._backend.run(job)

    async def _reporting(self, flow: Callable[[], Awaitable[object]]) -> None:
        try:
            await flow()
        except CompoundMemoryError as error:
            self.tell(error.message, "error")

    def _fatal_error(self) -> None:
        """Textual prints local variables, and an error's own message can quote memory too. This prints neither."""
        error = getattr(self._exception, "error", self._exception)  # A worker wraps what it caught.
        frames = "".join(traceback.format_tb(error.__traceback__)) if error else ""
        detail = f": {error}" if os.environ.get("COMPOUND_MEMORY_DEBUG") else ""
        report = f"{frames}The console failed unexpectedly ({type(error).__name__}{detail}). Your marks are kept."
        self._exit_renderables.append(Text(visible(f"{report} Please report it, with the lines above.")))
        self._close_messages_no_wait()


async def _caught_up(widget: Widget) -> None:
    done = asyncio.Event()
    if widget.call_later(done.set):
        with suppress(TimeoutError):
            async with asyncio.timeout(5):  # It may be closed before it answers.
                await done.wait()
