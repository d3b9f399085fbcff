"""The review console, and the actions that work on any of its screens.

Screens other than the first are imported when they are opened, so that the first frame does not wait for them.
"""

import asyncio
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from compound_memory.app.console.home import Home
from compound_memory.app.console.page import TALL, WIDE, Page
from compound_memory.app.console.shell import Shell
from compound_memory.app.console.state import State
from compound_memory.app.console.themes import DARK, LIGHT
from compound_memory.core.errors import CompoundMemoryError

if TYPE_CHECKING:
    from compound_memory.core.store.workspace import Workspace

POLL_SECONDS = 1.0
REST_PER_LOOK = 5  # On a large store, looking for changes takes no more than a sixth of the time.

_NEED_MEMORY = ("browse", "history", "playground", "sync", "documents")


class Console(Shell):
    TITLE = "compound-memory"
    CSS_PATH = "console.tcss"

    def __init__(self, open_workspace: Callable[[], "Workspace"], *, poll_seconds: float | None = POLL_SECONDS) -> None:
        super().__init__(open_workspace)
        self.state = State(self)
        self.is_leaving = False
        self._poll_seconds = poll_seconds
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = DARK.name
        self.HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]
        self.VERTICAL_BREAKPOINTS = [(0, "-short"), (TALL, "-tall")]
        self.animation_level = "none"
        self.hold_keys()  # until the queue is there

    def get_default_screen(self) -> Home:
        return Home()

    def on_mount(self) -> None:
        self.start(self._begin)
        self.release_keys()

    def store_changed(self) -> None:
        for screen in self.screen_stack:
            if isinstance(screen, Page) and screen.is_mounted:
                screen.store_changed()
                screen.show_keys()

    def why_not(self, name: str) -> str | None:
        if name in (*_NEED_MEMORY, "set_up") and self.state.queue_error:
            return self.state.queue_error
        if name in _NEED_MEMORY and not self.state.is_set_up:
            return "This project has no memory yet. Press U to set it up."
        if name == "commit" and not self.state.marks:
            return "Nothing is marked. Accept, reject or defer a candidate first."
        return None

    async def do_commit(self) -> None:
        from compound_memory.app.console.confirming import operate

        if await operate(self, "Apply your marks", lambda requests: requests.marked()):
            while len(self.screen_stack) > 1:
                await self.pop_screen()

    async def do_browse(self) -> None:
        from compound_memory.app.console.browser import Browser

        await Browser().open(self)

    async def do_history(self) -> None:
        from compound_memory.app.console.history import History

        await History().open(self)

    async def do_playground(self) -> None:
        from compound_memory.app.console.playground import Playground

        await self.push_screen(Playground())

    async def do_sync(self) -> None:
        from compound_memory.app.console.intake import sync

        await sync(self)

    async def do_documents(self) -> None:
        from compound_memory.app.console.intake import import_documents

        await import_documents(self)

    async def do_set_up(self) -> None:
        from compound_memory.app.console.intake import set_up

        await set_up(self)

    async def do_help(self) -> None:
        from compound_memory.app.console.help import Help

        await Help(self.page).ask(self)

    async def do_palette(self) -> None:
        from compound_memory.app.console.help import Palette

        if name := await Palette(self.page).ask(self):
            self.perform(name)

    async def do_reload(self) -> None:
        await self.state.load()

    async def do_switch_theme(self) -> None:
        name = self.theme = LIGHT.name if self.current_theme.dark else DARK.name
        await self.call(lambda backend: backend.save_theme(name))

    def do_leave(self) -> None:
        self.is_leaving = True
        super().do_leave()

    def copy(self, text: str) -> None:
        self.copy_to_clipboard(text)
        self.tell(f"Copied {text}")

    async def _begin(self) -> None:
        await self.painted()
        await self.state.load()
        if self._poll_seconds:
            self.behind(self._watch_store, "watch")
        if self.state.queue:
            await self._apply_theme()
            if not self.state.is_set_up:
                await self.do_set_up()

    async def _apply_theme(self) -> None:
        try:
            name = await self.call(lambda backend: backend.theme())
        except CompoundMemoryError as error:
            self.tell(error.message, "warning")
            return
        if name in self.available_themes:
            self.theme = name
        elif name:
            self.tell(f"Your settings name the theme {name}, which does not exist. T chooses one.", "warning")

    async def _watch_store(self) -> None:
        took = 0.0
        while self._poll_seconds:
            await asyncio.sleep(max(self._poll_seconds, took * REST_PER_LOOK))
            started = time.monotonic()
            if not self.is_busy:
                await self.state.catch_up()
            took = min(time.monotonic() - started, POLL_SECONDS)
