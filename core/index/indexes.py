"""A checkout's three indexes. They are apart so that no call pays for indexing what it does not serve."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cached_property
from pathlib import Path

from compound_memory.core.index import scan
from compound_memory.core.index.claims import ask_claims
from compound_memory.core.index.database import FEW_SOURCES, consult, consult_at_once
from compound_memory.core.index.tables import FOR_PAGES, RIVALS, Tables
from compound_memory.core.store.paths import WIKI, Paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    from compound_memory.core.index.indexing import Refresh

    T = TypeVar("T")


class Pages:
    """The index of wiki pages. What it needs of the receipts it takes from the index of claims."""

    def __init__(self, paths: Paths, home: Path, now: datetime, claims: Tables) -> None:
        self._paths, self._home, self._now = paths, home, now
        self._receipts, self._claims, self._known = claims.note(FOR_PAGES).split()
        self._rivals = claims.note(RIVALS)

    @cached_property
    def _files(self) -> dict[str, str]:
        return scan.stamp_pages(self._paths)

    def are_none(self) -> bool:
        return not self._files and self._known == "0"

    def ask(self, ask: Callable[[Tables], T]) -> T:
        return consult(self._paths, self._paths.index, *self._sources(), ask)

    def ask_at_once(self, ask: Callable[[Tables], T]) -> T | None:
        """Call `ask`, or return None if that would take waiting for a writer or indexing more than a few pages."""
        if len(self._files) > FEW_SOURCES and not self._paths.index.exists():
            return None
        return consult_at_once(self._paths, self._paths.index, *self._sources(), ask)

    def _sources(self) -> tuple[str, Callable[[], Refresh]]:
        files = self._files
        claims = self._claims if (self._paths.root / WIKI / "topics").exists() else ""

        def refresher() -> Refresh:
            from compound_memory.core.index.refreshing import refresh_pages, snapshot_at

            return refresh_pages(snapshot_at(self._paths, self._home, self._now), claims, self._rivals, files)

        return scan.signature(self._receipts, claims, scan.stamp_graph(self._paths), files), refresher


def ask_curated(paths: Paths, home: Path, now: datetime, ask: Callable[[Mapping[str, Tables]], T]) -> T:
    """Call `ask` with the index of each tier: "line" for claims and the user's files, and "wiki"."""

    def with_pages(claims: Tables) -> T:
        return Pages(paths, home, now, claims).ask(lambda pages: ask({"line": claims, "wiki": pages}))

    return ask_claims(paths, home, now, with_pages)


def ask_evidence(paths: Paths, home: Path, now: datetime, ask: Callable[[Mapping[str, Tables]], T]) -> T:
    """What only a search may show: the workspace profile, briefs, episodes and work items."""
    files = scan.signature(scan.stamp_records(paths), scan.stamp_described_files(paths))

    def refresher() -> Refresh:
        from compound_memory.core.index.refreshing import refresh_evidence, snapshot_at

        return refresh_evidence(snapshot_at(paths, home, now), files)

    signature = scan.signature(files, scan.stamp_files(paths.catalog))
    file = paths.index.with_name(f"index-{paths.checkout}-evidence.sqlite")
    return consult(paths, file, signature, refresher, lambda index: ask({"evidence": index}))
