"""What every screen and dialog shares: its place in the table of actions, its footer, and moving about."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Generic, Self, TypeVar, cast

from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Input

from compound_memory.app.console.actions import actions_at
from compound_memory.widgets.bars import KeyBar, KeyHint
from compound_memory.widgets.lines import Lines

if TYPE_CHECKING:
    from compound_memory.app.console.app import Console

T = TypeVar("T")
FAR = 10**9
WIDE, TALL = 100, 30  # From these sizes on, the style sheet has more room to spend.


def console_of(widget: Widget) -> "Console":
    return cast("Console", widget.app)


class Page(Screen[None], inherit_bindings=False):
    PLACE = ""

    @property
    def console(self) -> "Console":
        return console_of(self)

    @property
    def place(self) -> str:
        return self.PLACE

    def handlers(self) -> list[object]:
        """Where an action's method is looked for."""
        return [self, self.console]

    def reason_against(self, name: str) -> str | None:
        """Why an action is unavailable now, if it is."""
        asked = (getattr(owner, "why_not", None) for owner in self.handlers())
        return next((reason for why_not in asked if why_not and (reason := why_not(name))), None)

    def takes_key(self, key: str) -> bool:
        """A key that is in no table, such as a menu's own."""
        return False

    def store_changed(self) -> None:
        """The console has read the store again."""

    def scroller(self) -> Lines | None:
        """What the movement keys move."""
        return self.focused if isinstance(self.focused, Lines) else next(iter(self.query(Lines)), None)

    def show_keys(self) -> None:
        typing = isinstance(self.focused, Input)
        hints = [
            KeyHint(action.name, key, action.label, not self.reason_against(action.name))
            for action in actions_at(self.place)
            if action.footer
            for key in [name for name in action.key_names if not (typing and len(name) == 1)][:1]
        ]
        for bar in self.query(KeyBar):
            bar.show(hints)

    def show_waiting(self) -> None:
        for bar in self.query(KeyBar):
            bar.show(
                [
                    KeyHint("", "", "Working, or waiting for another process…", False),
                    KeyHint("leave", "Ctrl+C", "quit", True),
                ]
            )

    def on_descendant_focus(self) -> None:
        self.show_keys()

    def do_back(self) -> None:
        self.console.pop_screen()

    def do_next_pane(self) -> None:
        self.focus_next()

    def do_previous_pane(self) -> None:
        self.focus_previous()

    def do_down(self) -> None:
        self._move(1)

    def do_up(self) -> None:
        self._move(-1)

    def do_page_down(self) -> None:
        self._move(1, pages=True)

    def do_page_up(self) -> None:
        self._move(-1, pages=True)

    def do_top(self) -> None:
        self._move(-FAR)

    def do_bottom(self) -> None:
        self._move(FAR)

    def _move(self, steps: int, *, pages: bool = False) -> None:
        if lines := self.scroller():
            lines.move(steps * max(1, lines.size.height - 2) if pages else steps)


class Dialog(Page, Generic[T]):
    """A question over the screen behind it. An action opens it and waits for answers; None is Esc."""

    def __init__(self) -> None:
        super().__init__()
        self._reply: asyncio.Future[T | None] | None = None

    @asynccontextmanager
    async def opened(self, console: "Console") -> AsyncIterator[Self]:
        console.clear_notifications()
        await console.push_screen(self)
        try:
            await console.painted()
            yield self
        finally:
            if console.is_running and not console.is_leaving:
                await console.pop_screen()

    async def answer(self) -> T | None:
        self._reply = asyncio.get_running_loop().create_future()
        self.console.release_keys()
        return await self._reply

    async def ask(self, console: "Console") -> T | None:
        async with self.opened(console):
            return await self.answer()

    def reply(self, value: T | None) -> None:
        if self._reply and not self._reply.done():
            self.console.hold_keys()
            self._reply.set_result(value)

    def do_back(self) -> None:
        self.reply(None)
