"""The review console, and the actions that several of its screens share.

Screens other than the first are imported when they are opened, so that the first frame does not wait for them.
"""

import os
import sys
import traceback
from collections.abc import Mapping

from rich.text import Text
from textual import work
from textual.actions import ActionParseResult
from textual.dom import DOMNode
from textual.notifications import SeverityLevel
from textual.theme import Theme

from compound_memory.app.console.home import Home
from compound_memory.app.console.queue_pane import QueuePane
from compound_memory.app.console.screens import TALL, WIDE, Place
from compound_memory.app.console.state import POLL_SECONDS, StoreApp
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service import Service
from compound_memory.core.text.visible import visible
from compound_memory.widgets.text import hint

DARK = Theme(
    name="dark",
    primary="#7c9cff",
    secondary="#56c8d8",
    accent="#c792f5",
    success="#5fd39a",
    warning="#f2bd62",
    error="#ff7088",
    foreground="#dcdff0",
    background="#12131c",
    surface="#191b28",
    panel="#242738",
    variables={"text-muted": "#8f94b0", "text-primary": "#93adff", "text-error": "#ff8498", "text-accent": "#cfa2f7"},
)
LIGHT = Theme(
    name="light",
    primary="#3558d4",
    secondary="#0b7f91",
    accent="#8a3fd1",
    success="#11844f",
    warning="#b36b00",
    error="#cf2547",
    foreground="#23263a",
    background="#fbfbfe",
    surface="#f2f3fa",
    panel="#e3e5f2",
    dark=False,
    variables={
        "text-muted": "#61667f",
        "text-primary": "#2c4cc0",
        "text-accent": "#7c31c4",
        "text-success": "#0b7143",
        "text-warning": "#8f5500",
        "text-error": "#bd1c3c",
    },
)

TOAST_SECONDS = {"information": 6, "warning": 6, "error": 20}

_NEED_MEMORY = (
    "read",
    "distil",
    "browse",
    "history",
    "usage",
    "playground",
    "sync",
    "import_documents",
    "import_history",
    "publish",
)


class Console(StoreApp):
    TITLE = "compound-memory"
    CSS_PATH = "console.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(self, service: Service, *, poll_seconds: float | None = POLL_SECONDS) -> None:
        super().__init__(service)
        self._poll_seconds = poll_seconds
        self._has_toasts = False
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = DARK.name
        self.HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]
        self.VERTICAL_BREAKPOINTS = [(0, "-short"), (TALL, "-tall")]
        self.animation_level = "none"

    @property
    def place(self) -> Place:
        """The pane or screen whose keys apply."""
        return next(node for node in (self.focused or self.screen).ancestors_with_self if isinstance(node, Place))

    def get_default_screen(self) -> Home:
        return Home(id="_default")

    def on_mount(self) -> None:
        self.start(self._begin)

    def on_row_opened(self) -> None:
        if not self.is_busy:
            self.simulate_key("enter")

    def why_not(self, action: str) -> str | None:
        if action in (*_NEED_MEMORY, "set_up") and self.queue_error:
            return self.queue_error
        if action in _NEED_MEMORY and not self.is_set_up:
            return "This project has no memory yet. Press U to set it up."
        if action == "confirm_marks" and not self.marks:
            return "Nothing is marked. Accept, reject or defer a candidate first."
        if action == "stop_reading" and not self.stop_reading:
            return "The model is not reading."
        return None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return None if self.why_not(action) else True

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """Where Textual would ignore the key of an unavailable action, say why it is."""
        if isinstance(action, str) and isinstance(default_namespace, Place):
            if self._has_toasts and action not in ("up", "down"):  # They have been seen, and would cover the result.
                self._has_toasts = False
                self.clear_notifications()
            if reason := self._reason_against(action, default_namespace):
                self.notify(reason, severity="warning")
                return True
        return await super().run_action(action, default_namespace, namespaces)

    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        """Show a notification, always as literal text. It never holds a claim."""
        self._has_toasts = True
        timeout = timeout or TOAST_SECONDS[severity]
        super().notify(visible(message), title=visible(title), severity=severity, timeout=timeout, markup=False)

    async def action_confirm_marks(self) -> None:
        from compound_memory.app.console.confirming import operate
        from compound_memory.app.console.first_run import offer_to_share
        from compound_memory.app.console.suggesting import offer_to_suggest

        is_first = not await self.call(lambda service: service.setup.has_had_team_facts())
        earlier = set(await self.call(lambda service: service.facts.worth_suggesting()))
        if await operate(self, "Apply your marks", lambda service: service.triage.apply_marks()):
            while len(self.screen_stack) > 1:
                await self.pop_screen()
            unseen = await self.call(lambda service: service.facts.worth_suggesting())
            await offer_to_suggest(self, [handle for handle in unseen if handle not in earlier])
            if is_first and await self.call(lambda service: service.setup.has_had_team_facts()):
                await offer_to_share(self)

    async def action_read(self) -> None:
        from compound_memory.app.console.reading import open_reading_list

        await open_reading_list(self, self.screen.query_one(QueuePane).view)

    async def action_distil(self) -> None:
        from compound_memory.app.console.lessons import distil

        await distil(self)

    def action_stop_reading(self) -> None:
        if self.stop_reading:
            self.stop_reading.set()
            self.note = hint("Stopping…")

    async def action_browse(self) -> None:
        from compound_memory.app.console.browser import Browser

        await self.push_screen(Browser())

    async def action_history(self) -> None:
        from compound_memory.app.console.history import History

        await self.push_screen(History())

    async def action_usage(self) -> None:
        from compound_memory.app.console.usage import WhatMemoryDid

        await self.push_screen(WhatMemoryDid())

    async def action_playground(self) -> None:
        from compound_memory.app.console.playground import Playground

        await self.push_screen(Playground())

    async def action_sync(self) -> None:
        from compound_memory.app.console.intake import sync

        await sync(self)

    async def action_import_documents(self) -> None:
        from compound_memory.app.console.intake import import_documents

        await import_documents(self)

    async def action_import_history(self) -> None:
        from compound_memory.app.console.intake import import_history

        await import_history(self)

    async def action_publish(self) -> None:
        from compound_memory.app.console.confirming import operate

        await operate(self, "Publish", lambda service: service.records.publish(), nothing="The rules are up to date.")

    async def action_set_up(self, asked: bool = True) -> None:
        from compound_memory.app.console.first_run import set_up

        await set_up(self, asked=asked)

    async def action_help(self) -> None:
        from compound_memory.app.console.help import Help

        place = self.place
        if isinstance(place, Help):
            place.dismiss()
        else:
            await self.push_screen_wait(Help(place.PLACE, lambda action: self._reason_against(action, place)))

    async def action_palette(self) -> None:
        from compound_memory.app.console.help import Palette

        place = self.place
        if chosen := await self.push_screen_wait(Palette(place.PLACE, lambda one: self._reason_against(one, place))):
            await self.run_action(chosen, place)

    async def action_switch_theme(self) -> None:
        name = self.theme = LIGHT.name if self.current_theme.dark else DARK.name
        await self.call(lambda service: service.triage.save_theme(name))

    def _reason_against(self, action: str, place: Place) -> str | None:
        return self.why_not(action.removeprefix("app.")) if action.startswith("app.") else place.why_not(action)

    async def _begin(self) -> None:
        await self.painted()
        await self.load()
        if self._poll_seconds:
            self.poll(self._poll_seconds)
        if self.queue:
            await self._apply_theme()
            if self.queue.is_new_here or not self.is_set_up:
                await self.action_set_up(asked=False)
            else:
                self._take_in_last_session()

    @work(group="intake")
    async def _take_in_last_session(self) -> None:
        """An agent may have ended without telling its hook."""
        await self.painted()
        if await self.call(lambda service: service.evidence.catch_up(), thread="intake"):
            await self.load()

    async def _apply_theme(self) -> None:
        try:
            name = await self.call(lambda service: service.triage.theme())
        except CompoundMemoryError as error:
            self.notify(error.message, severity="warning")
            return
        if name in self.available_themes:
            self.theme = name
        elif name:
            message = f"Your settings name the theme {name}, which does not exist. T chooses one."
            self.notify(message, severity="warning")

    def _fatal_error(self) -> None:
        """Print neither local variables nor the error's message, because both can quote memory.

        This overrides a private method: Textual has no public hook for an error in a handler or in drawing.
        """
        error = sys.exception()
        frames = "".join(traceback.format_tb(error.__traceback__)) if error else ""
        detail = f": {error}" if os.environ.get("COMPOUND_MEMORY_DEBUG") else ""
        report = f"{frames}The console failed unexpectedly ({type(error).__name__}{detail}). Your marks are kept."
        self.panic(Text(visible(f"{report} Please report it, with the lines above.")))
