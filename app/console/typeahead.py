"""Keys that are typed ahead reach the screen that they were meant for.

Textual sends each key at once to whatever has the focus, so `Enter a` would accept in the queue while the candidate
was still opening. Here each key goes to Textual's bindings in a worker, and the next waits until that has finished or
is waiting for a dialog. So an action may be `async`, call the core, and use `push_screen_wait`.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from weakref import WeakSet

from textual import events
from textual.app import App
from textual.dom import DOMNode

from compound_memory.app.console.actions import key_of
from compound_memory.core.errors import CompoundMemoryError

ALWAYS_QUIT = ("ctrl+c", "ctrl+q")
ASK_AGAIN_SECONDS = 0.1


class TypeaheadApp(App[None], inherit_bindings=False):
    def __init__(self) -> None:
        super().__init__()
        self.is_quitting = False
        self.typed_in = WeakSet[DOMNode]()  # the screens that have had a key
        self._typed_ahead: deque[events.Key | events.Paste] = deque()
        self._unfinished = 0
        self._last_typed_in: DOMNode | None = None

    @property
    def is_busy(self) -> bool:
        """For each open dialog, one action is only waiting for its answer."""
        return self._unfinished > sum(screen.is_modal for screen in self.screen_stack)

    def start(self, action: Callable[[], Awaitable[object]]) -> None:
        """Run `action` in a worker that keys wait for. What the core refuses becomes a notification."""

        async def run() -> None:
            try:
                await action()
            except CompoundMemoryError as error:
                self.notify(error.message, severity="error")
            self._unfinished -= 1
            self.screen.refresh_bindings()
            self._next_key()

        self._unfinished += 1
        self.run_worker(run(), group="action")

    async def painted(self) -> None:
        """Unlike `wait_for_refresh`, this also returns if the screen is covered or closed before it is drawn."""
        done = asyncio.Event()
        while not done.is_set() and self.call_after_refresh(done.set):
            with suppress(TimeoutError):
                async with asyncio.timeout(ASK_AGAIN_SECONDS):
                    await done.wait()

    def on_mount(self) -> None:
        self.screen_change_signal.subscribe(self, lambda screen: self._next_key(), immediate=True)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and event.key in ALWAYS_QUIT:
            await self.action_quit()
        elif isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self._typed_ahead.append(event)
            self._next_key()
        elif not isinstance(event, events.AppBlur):  # It would take the focus, which says what a key means.
            await super().on_event(event)

    async def action_quit(self) -> None:
        self.is_quitting = True
        self.exit()

    def _next_key(self) -> None:
        if self._typed_ahead and not self.is_busy and not self.is_quitting:
            self.start(partial(self._deliver, self._typed_ahead.popleft()))

    async def _deliver(self, event: events.Key | events.Paste) -> None:
        if self.screen is not self._last_typed_in:  # A new screen has no focus and no size until it is drawn.
            self._last_typed_in = self.screen
            self.typed_in.add(self.screen)
            await self.painted()
        if isinstance(event, events.Key) and event.character and event.is_printable:
            event = events.Key(key_of(event.character), event.character)
        path = (self.focused or self.screen).ancestors_with_self
        await super().on_event(event)
        for node in path * 2:  # The key bubbles, and then so do the messages that it caused.
            handled = asyncio.Event()
            if node.call_later(handled.set):
                await handled.wait()
