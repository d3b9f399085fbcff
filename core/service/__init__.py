"""The one layer that the console, the command line, the hooks, the MCP server and `Memory` call.

Every rule is here or below. Each area is imported on first use, so that a pack costs only the standard library.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.paths import Paths, find_root, locate, user_home

TYPE_CHECKING = False  # Importing `typing` would slow the warm path.
if TYPE_CHECKING:
    from compound_memory.core.service.browsing import Browsing
    from compound_memory.core.service.candidates import Candidates
    from compound_memory.core.service.entries import Entries
    from compound_memory.core.service.evidence import Evidence
    from compound_memory.core.service.facts import Facts
    from compound_memory.core.service.health import Health
    from compound_memory.core.service.pages import Pages
    from compound_memory.core.service.recall import Recall
    from compound_memory.core.service.records import Records
    from compound_memory.core.service.setup import Setup
    from compound_memory.core.service.tools import AgentTools
    from compound_memory.core.service.triage import Triage
    from compound_memory.core.service.waiting import Waiting
    from compound_memory.core.store.workspace import Workspace


class Service:
    """One project, for one person. Making one opens nothing.

    Readers return the types in `results`. Writers return an `Operation`, which changes nothing until it is confirmed.
    """

    def __init__(
        self,
        root: str | os.PathLike[str] | None = None,
        *,
        actor: str | None = None,
        clock: Callable[[], datetime] | None = None,
        environ: Mapping[str, str] | None = None,
        lock_seconds: float = 60.0,
    ) -> None:
        self.root = find_root(Path.cwd()) if root is None else Path(root).resolve()
        self.clock = clock or (lambda: datetime.now(UTC))
        self._actor = actor
        self._environ = os.environ if environ is None else environ
        self._lock_seconds = lock_seconds

    def locate(self) -> Paths:
        """The project's paths. It refuses a root that cannot hold memory."""
        return locate(self.root)

    def project_of_server(self) -> Path:
        """The project that an agent means its MCP server to serve."""
        from compound_memory.core.hooks.projects import project_of_server

        return project_of_server(self.root)

    @cached_property
    def recall(self) -> Recall:
        from compound_memory.core.service.recall import Recall

        return Recall(self.locate(), user_home(self._environ), self.clock)

    @cached_property
    def setup(self) -> Setup:
        from compound_memory.core.service.setup import Setup

        return Setup(self._workspace)

    @cached_property
    def evidence(self) -> Evidence:
        from compound_memory.core.service.evidence import Evidence

        return Evidence(self._workspace)

    @cached_property
    def candidates(self) -> Candidates:
        from compound_memory.core.service.candidates import Candidates

        return Candidates(self._workspace)

    @cached_property
    def waiting(self) -> Waiting:
        from compound_memory.core.service.waiting import Waiting

        return Waiting(self._workspace)

    @cached_property
    def triage(self) -> Triage:
        from compound_memory.core.service.triage import Triage

        return Triage(self._workspace)

    @cached_property
    def facts(self) -> Facts:
        from compound_memory.core.service.facts import Facts

        return Facts(self._workspace)

    @cached_property
    def pages(self) -> Pages:
        from compound_memory.core.service.pages import Pages

        return Pages(self._workspace)

    @cached_property
    def entries(self) -> Entries:
        from compound_memory.core.service.entries import Entries

        return Entries(self._workspace)

    @cached_property
    def records(self) -> Records:
        from compound_memory.core.service.records import Records

        return Records(self._workspace)

    @cached_property
    def browsing(self) -> Browsing:
        from compound_memory.core.service.browsing import Browsing

        return Browsing(self._workspace)

    @cached_property
    def health(self) -> Health:
        from compound_memory.core.service.health import Health

        return Health(self._workspace)

    @cached_property
    def tools(self) -> AgentTools:
        from compound_memory.core.service.tools import AgentTools

        return AgentTools(self._workspace)

    @cached_property
    def _workspace(self) -> Workspace:
        from compound_memory.core.store.files import plain_errors
        from compound_memory.core.store.workspace import Workspace

        with plain_errors():
            return Workspace(self.locate(), self._environ, self.clock, self._actor, self._lock_seconds)


def named_error(error: Exception) -> CompoundMemoryError | None:
    """`error` with its cause and the next step, if it is ours or one that a disk or SQLite can give."""
    from compound_memory.core.store.files import plain_errors

    try:
        with plain_errors():
            raise error
    except Exception as named:
        return named if isinstance(named, CompoundMemoryError) else None
