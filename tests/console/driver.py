"""Driving the console by keys, and reading its screen."""

import asyncio
import re
from contextlib import asynccontextmanager

from textual import events

from compound_memory.app.console.app import Console
from compound_memory.core.service import Service

WIDE, NARROW = (120, 40), (80, 24)
UNAWAITED = ("action", "poll", "lessons")  # groups of workers
PATIENCE = 30  # seconds after which a wait is a failure


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def place(self):
        return self.app.place.PLACE

    @property
    def toasts(self):
        return " ".join(f"{toast.title} {toast.message}" for toast in self.app._notifications)

    @property
    def phrase(self):
        return re.search(r"apply \d+ [0-9a-f]{4}", self.screen)[0]

    @property
    def queue(self):
        return self.app.screen_stack[0].queue

    @property
    def marks(self):
        return [mark.action for mark in self.app.marks.values()]

    def send(self, *keys):
        """All at once, as a fast typist or a script would send them."""
        for key in keys:
            character = key if len(key) == 1 else " " if key == "space" else None
            self.app.post_message(events.Key(key, character))

    async def press(self, *keys):
        self.send(*keys)
        await self.settle()

    async def type(self, text):
        await self.press(*text)

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.settle()

    async def confirm(self):
        await self.press(*self.phrase, "enter")

    async def model_done(self):
        await self.until(lambda: not self.app.stop_reading)

    async def open(self, words):
        """Open the candidate whose claim holds `words`."""
        await self.press("g", "enter")
        for _ in self.queue.rows:
            if words in self.app.screen._opened["assertion"]:
                return
            await self.press("n")
        raise AssertionError(f"no candidate says {words!r}")

    async def settle(self):
        calm = 0
        async with asyncio.timeout(PATIENCE):
            while calm < 2 and not self.app.is_quitting:
                await self._turn()
                behind = [w for w in self.app.workers if w.group not in UNAWAITED and not w.is_finished]
                calm = 0 if self.app.is_busy or behind else calm + 1

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE):
            while not condition():
                await self._turn()
        await self.settle()

    async def _turn(self):
        await self.pilot.pause(0.002)
        if self.app._exception:
            raise self.app._exception
        if not self.app.is_quitting:
            await self.app.painted()


@asynccontextmanager
async def running(project, size=WIDE, *, poll_seconds=None):
    app = Console(Service(project.root), poll_seconds=poll_seconds)
    async with app.run_test(size=size, notifications=True) as pilot:
        driver = Driver(pilot)
        await driver.settle()
        yield driver
        app.workers.cancel_all()  # A real run does this before it closes the screens, and `run_test` only after.
