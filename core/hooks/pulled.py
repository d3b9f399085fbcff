"""Answering a prompt from the last index, where a pull brought only new facts that do not bear on it.

Indexing them takes several times as long as a hook, so the background does that. Their records are not validated or
screened yet: they are read only to tell whether the hook has to wait, and none of their words is served from here.
"""

from __future__ import annotations

import json
import os
from contextlib import closing

from compound_memory.core.index.database import DAMAGE, FORMAT
from compound_memory.core.index.last_used import last_used_name, read_last_used, stamp_folders
from compound_memory.core.index.states import State
from compound_memory.core.index.tables import Tables, open_unchanging
from compound_memory.core.index.terms import Analyzer
from compound_memory.core.recall.claims import is_chance
from compound_memory.core.store.paths import FACTS, RECEIPTS, SCOPES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from pathlib import Path
    from typing import TypeVar

    from compound_memory.core.hooks.offers import Offer
    from compound_memory.core.index.task import Task
    from compound_memory.core.store.paths import Paths

    T = TypeVar("T")

MOST_FILES = 200


class NewFacts:
    """The records that the last index lacks. One of another shape raises an error of `_ODD`."""

    def __init__(self, root: Path, names: list[str]) -> None:
        records = {name: json.loads((root / name).read_bytes()) for name in names}
        facts, scopes, receipts = (
            [record for name, record in records.items() if name.startswith(f"{folder}/")]
            for folder in (FACTS, SCOPES, RECEIPTS)
        )
        self.handles = {fact["handle"] for fact in facts}
        changed = {change["ref"].removeprefix("scope:") for receipt in receipts for change in receipt["changes"]}
        self.are_all = len(facts) + len(scopes) + len(receipts) == len(names) and changed == self.handles
        self.any_always = any(scope.get("always") for scope in scopes)
        self.any_paths = any(scope.get("paths") for scope in scopes)
        with closing(Analyzer()) as analyzer:
            self._terms = [set(terms.split()) for terms in analyzer.terms([fact["value"] for fact in facts])]
            self._cues = set(" ".join(analyzer.terms([scope.get("when") or "" for scope in scopes])).split())

    def bear_on(self, task: Task, offers: Iterable[Offer]) -> bool:
        """Whether one might be served for the task, or might repeat or dispute what is."""
        served = [set(offer.hit.section.terms.split()) for offer in offers]
        for terms in self._terms:
            shared = [term for term in task.terms if term in terms]
            if shared and not is_chance(shared, task):
                return True
            if any(2 * len(terms & other) >= min(len(terms), len(other)) for other in served):
                return True
        return not self._cues.isdisjoint(task.subject)


_ODD = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError)


def ask_before_indexing(paths: Paths, home: Path, ask: Callable[[Tables], T]) -> tuple[T, NewFacts] | None:
    """The last index's answer and the facts that came since. None unless new facts are all that has changed."""
    root = str(paths.root)
    noted = read_last_used(str(paths.private / last_used_name(root)))
    if not noted or noted["folders"] == stamp_folders(root, noted["folders"]):
        return None
    state = State(paths, home, FORMAT)
    added = state.files_added()
    if not 0 < len(added) <= MOST_FILES or os.path.exists(paths.private / state.file_name) or paths.journal.exists():
        return None
    try:
        new = NewFacts(paths.root, added)
        with closing(open_unchanging(str(paths.private / noted["index"]))) as db:
            index = Tables(db)
            if not new.are_all or any(index.locators(f"line-memory:{handle}") for handle in new.handles):
                return None
            return ask(index), new
    except (*_ODD, *DAMAGE):
        return None
