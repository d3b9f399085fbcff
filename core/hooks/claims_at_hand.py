"""The index of claims for a hook, which has no time to build a large one. Standard library only while warm."""

from __future__ import annotations

import os
import time

from compound_memory.core.hooks.catch_up_requests import Requests, is_held
from compound_memory.core.index.claims import ask_claims, index_of_some, index_with_pulled
from compound_memory.core.index.database import FORMAT
from compound_memory.core.index.states import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from datetime import datetime
    from pathlib import Path
    from typing import TypeVar

    from compound_memory.core.index.tables import Tables
    from compound_memory.core.store.paths import Paths
    from compound_memory.core.text.scope import Scope

    T = TypeVar("T")

# Indexing more records than this may take longer than a hook has.
MANY_FILES = 300
POLL_SECONDS = 0.02


class ClaimsAtHand:
    """Asks the index or, while that is behind, a stand-in. `catch_up` has the background build the real one."""

    def __init__(self, paths: Paths, home: Path, now: datetime, catch_up: Callable[[], None]) -> None:
        self._paths, self._home, self._now, self._catch_up = paths, home, now, catch_up
        self._with_pulled: Tables | None = None
        self._timed: Tables | None = None

    @property
    def is_behind(self) -> bool:
        return bool(self._with_pulled or self._timed)

    def ask(self, ask: Callable[[Tables], T], meanwhile: Callable[[Tables], None] | None = None) -> T:
        """If the answer may come too late, `meanwhile` first gets an index of what every session starts with."""
        state = self._state()
        if self._with_pulled:
            return ask(self._with_pulled)
        if state and self._lacks_index(state):
            building = Requests(self._paths).building
            if state.count_changed() > MANY_FILES:
                if meanwhile:
                    meanwhile(index_of_some(self._paths, self._home, self._now, state, lambda scope: scope.always))
                    state = None  # It now watches only those claims' files.
                self._catch_up()  # What this hook builds ends with it.
            while is_held(building):
                time.sleep(POLL_SECONDS)
                state = None
        return ask_claims(self._paths, self._home, self._now, ask, state)

    def ask_timed(self, ask: Callable[[Tables], T]) -> T:
        """For a pause, which cannot come later. The index may hold only the facts that have timing or a check."""
        state = None if self._timed else self._state()
        if state and not self._with_pulled and self._lacks_index(state) and state.count_files() > MANY_FILES:
            self._timed = index_of_some(self._paths, self._home, self._now, state, _is_timed)
        stand_in = self._with_pulled or self._timed
        return ask(stand_in) if stand_in else ask_claims(self._paths, self._home, self._now, ask, state)

    def _state(self) -> State | None:
        """The state of the records, until a stand-in answers for it."""
        if self._with_pulled:
            return None
        state = State(self._paths, self._home, FORMAT)
        if self._lacks_index(state):
            self._with_pulled = index_with_pulled(self._paths, state)
        return state

    def _lacks_index(self, state: State) -> bool:
        return not os.path.isfile(self._paths.private / state.file_name)


def _is_timed(scope: Scope) -> bool:
    return scope.finishing or bool(scope.patterns())
