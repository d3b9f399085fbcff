"""What the console last read from the store, and reading it again."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from compound_memory.core.errors import CompoundMemoryError

if TYPE_CHECKING:
    from compound_memory.app.console.app import Console
    from compound_memory.app.console.backend import Backend, Marks, Queue, Upkeep
    from compound_memory.core.candidates.decisions import Decision
    from compound_memory.core.candidates.queue import Row
    from compound_memory.core.upkeep.stamp import Stamp


class State:
    def __init__(self, console: "Console") -> None:
        self._console = console
        self.queue: Queue | None = None
        self.upkeep: Upkeep | None = None
        self.marks: Marks = {}
        self.queue_error: str | None = None
        self.upkeep_error: str | None = None
        self.loads = 0
        self._stamp: Stamp | None = None
        self._turn = asyncio.Lock()  # An older reading must not land on a newer one.

    @property
    def is_set_up(self) -> bool:
        return self.queue is not None and self.queue.is_set_up

    def mark_of(self, row: "Row") -> "Decision | None":
        """A group's mark can be on a repeat that led the group when it was marked."""
        return next(
            (self.marks[one.candidate_id] for one in (row, *row.repeats) if one.candidate_id in self.marks), None
        )

    async def load(self) -> None:
        """The queue now; the findings and maintenance, which take longer, behind it."""
        async with self._turn:
            try:
                self.queue = await self._console.call(lambda backend: backend.queue())
                self.marks, self._stamp, self.queue_error = self.queue.marks, self.queue.stamp, None
            except CompoundMemoryError as error:
                self.queue, self.upkeep, self.marks, self._stamp = None, None, {}, None
                self.queue_error = error.message
            self.loads += 1
        self._console.store_changed()
        if self.queue:
            self._console.behind(self._load_upkeep, "upkeep")

    async def change_marks(self, job: Callable[["Backend"], "Marks"]) -> None:
        async with self._turn:
            self.marks = await self._console.call(job)
        self._console.store_changed()

    async def catch_up(self) -> None:
        """Read again whatever another process has changed."""
        try:
            now = await self._console.call(lambda backend: backend.stamp())
            if self._stamp is None or now.memory != self._stamp.memory:
                await self.load()
            elif now != self._stamp:
                self._stamp = now
                await self.change_marks(lambda backend: backend.marks())
        except CompoundMemoryError as error:
            if error.message != self.queue_error:
                await self.load()

    async def _load_upkeep(self) -> None:
        await self._console.painted()  # The scan would slow the drawing of the queue.
        try:
            self.upkeep, self.upkeep_error = await self._console.call(lambda backend: backend.upkeep()), None
        except CompoundMemoryError as error:
            self.upkeep, self.upkeep_error = None, error.message
        self._console.store_changed()
