"""What the console last read from the store, as reactive attributes that screens watch, and reading it again."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event
from typing import TypeVar

from textual import work
from textual.content import Content
from textual.reactive import var
from textual.widgets import Footer

from compound_memory.app.console.typeahead import TypeaheadApp
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service import Service, named_error
from compound_memory.core.service.results import Mark, Marks, Queue, Row, Stamp, Upkeep, Wording

T = TypeVar("T")

SLOW_SECONDS = 1.0
POLL_SECONDS = 1.0
REST_PER_POLL = 5  # On a large store, looking for changes takes no more than a sixth of the time.


class StoreApp(TypeaheadApp):
    queue: var[Queue | None] = var(None, always_update=True)
    marks: var[Marks] = var(dict, always_update=True)
    upkeep: var[Upkeep | None] = var(None, always_update=True)
    missing: var[dict[str, list[str]]] = var(dict)  # by ID@VERSION: what it names and the checkout lacks
    note: var[Content | None] = var(None)  # under the lists: what the model is doing, has done or would add

    def __init__(self, service: Service) -> None:
        super().__init__()
        self.queue_error: str | None = None
        self.upkeep_error: str | None = None
        # These are read with the queue, but only once something has asked for them.
        self.rejected: list[Row] | None = None
        self.wordings: dict[str, Wording] | None = None
        self.stop_reading: Event | None = None  # while the model reads sessions
        self._service = service
        self._stamp: Stamp | None = None
        self._reading = asyncio.Lock()  # An older reading must not land on a newer one.
        self._threads: dict[str, ThreadPoolExecutor] = defaultdict(lambda: ThreadPoolExecutor(1))

    @property
    def is_set_up(self) -> bool:
        return self.queue is not None and self.queue.is_set_up

    def mark_of(self, row: Row) -> Mark | None:
        """A row's mark, which can be on a repeat that led the group when it was marked."""
        marks = self.marks
        return next((marks[one.candidate_id] for one in (row, *row.repeats) if one.candidate_id in marks), None)

    async def call(self, job: Callable[[Service], T], *, thread: str | None = None) -> T:
        """Run `job` off the event loop. Jobs that name the same thread take turns, so a cancelled one never starts."""
        loop, footers = asyncio.get_running_loop(), self.screen.query(Footer)
        slow = loop.call_later(SLOW_SECONDS, lambda: footers.set(loading=self.is_busy and thread != "lessons"))
        try:
            return await loop.run_in_executor(self._threads[thread] if thread else None, self._run_job, job)
        finally:
            slow.cancel()
            if loop.time() >= slow.when():
                footers.set(loading=False)

    async def load(self) -> None:
        """The queue now; the findings and maintenance, which take longer, behind it."""
        async with self._reading:
            try:
                queue = await self.call(lambda service: service.waiting.queue())
                if self.rejected is not None:
                    await self._read_rejected()
                if self.wordings is not None:
                    await self._read_wordings()
            except CompoundMemoryError as error:
                self.queue_error, self._stamp = error.message, None
                self.marks, self.queue, self.upkeep = {}, None, None
                return
            self.queue_error, self._stamp = None, queue.stamp
            self.marks, self.queue = queue.marks, queue
        self._load_missing()
        self._load_upkeep()

    async def load_rejected(self) -> None:
        async with self._reading:
            await self._read_rejected()
            if self.wordings is not None:
                await self._read_wordings()

    async def load_wordings(self) -> None:
        async with self._reading:
            await self._read_wordings()

    async def change_marks(self, job: Callable[[Service], Marks]) -> None:
        async with self._reading:
            self.marks = await self.call(job)

    @work(group="poll")
    async def poll(self, seconds: float) -> None:
        """Read again whatever another process changes."""
        took = 0.0
        while True:
            await asyncio.sleep(max(seconds, took * REST_PER_POLL))
            started = time.monotonic()
            if not self.is_busy:
                await self._catch_up()
            took = min(time.monotonic() - started, POLL_SECONDS)

    async def _read_rejected(self) -> None:
        self.rejected = await self.call(lambda service: service.waiting.rejected())

    async def _read_wordings(self) -> None:
        self.wordings = await self.call(lambda service: service.triage.wordings(rejected=self.rejected is not None))

    async def _catch_up(self) -> None:
        try:
            now = await self.call(lambda service: service.waiting.stamp())
            if self._stamp is None or now.memory != self._stamp.memory:
                await self.load()
            elif now != self._stamp:
                self._stamp = now
                await self.change_marks(lambda service: service.waiting.marks())
        except CompoundMemoryError as error:
            if error.message != self.queue_error:
                await self.load()

    @work(group="missing", exclusive=True)
    async def _load_missing(self) -> None:
        await self.painted()  # It searches the code, which no frame waits for.
        with suppress(CompoundMemoryError):  # The queue says what is wrong with the store.
            self.missing = await self.call(lambda service: service.triage.missing(), thread="missing")

    @work(group="upkeep", exclusive=True)
    async def _load_upkeep(self) -> None:
        await self.painted()  # The scan would slow the drawing of the queue.
        try:
            self.upkeep_error, self.upkeep = (
                None,
                await self.call(lambda service: service.health.upkeep(), thread="upkeep"),
            )
        except CompoundMemoryError as error:
            self.upkeep_error, self.upkeep = error.message, None

    def _run_job(self, job: Callable[[Service], T]) -> T:
        try:
            return job(self._service)
        except Exception as error:
            raise named_error(error) or error from None
