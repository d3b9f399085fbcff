"""A cheap answer to "has anything changed?", for a front door that stays open."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from compound_memory.core.store.paths import LOCAL_PRIVATE
from compound_memory.core.store.snapshot import Snapshot

_GROWING_TABLES = ("receipts", "candidates", "quotes", "links")


class Stamp(NamedTuple):
    """Marks are apart, so that making one does not mean reading everything again."""

    memory: int
    marks: int


def stamp(snapshot: Snapshot) -> Stamp:
    """It stats the shared files and opens none. Every decision adds a receipt, and every proposal a row."""
    files = frozenset(_files(str(snapshot.root / ".aiwg"), str(snapshot.root / LOCAL_PRIVATE)))
    newest = [snapshot.rows(f"SELECT max(rowid) FROM {table}")[0][0] for table in _GROWING_TABLES]
    marks = tuple(row[0] for row in snapshot.rows("SELECT decision FROM marks"))
    return Stamp(hash((files, *newest, snapshot.catalog_damaged)), hash(marks))


def _files(folder: str, private: str) -> Iterator[tuple[str, int, int]]:
    with suppress(OSError), os.scandir(folder) as entries:  # What goes during the walk shows in the next stamp.
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                status = entry.stat(follow_symlinks=False)
                yield entry.path, status.st_mtime_ns, status.st_size
            elif entry.path != private and not entry.name.startswith("."):
                yield from _files(entry.path, private)
