"""A cheap answer to "has anything changed?", for a front door that stays open."""

import os
from collections.abc import Iterator
from contextlib import suppress

from compound_memory.core.candidates.results import Stamp
from compound_memory.core.store import catalog
from compound_memory.core.store.paths import LOCAL_PRIVATE
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import marks


def stamp(snapshot: Snapshot) -> Stamp:
    """A value that changes when memory or the marks do. It stats the shared files and opens none."""
    files = frozenset(_files(str(snapshot.root / ".aiwg"), str(snapshot.root / LOCAL_PRIVATE)))
    memory = (files, *catalog.high_water(snapshot), snapshot.catalog_damaged)
    return Stamp(hash(memory), hash(tuple(marks.listed(snapshot).values())))


def _files(folder: str, private: str) -> Iterator[tuple[str, int, int]]:
    with suppress(OSError), os.scandir(folder) as entries:  # What goes during the walk shows in the next stamp.
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                status = entry.stat(follow_symlinks=False)
                yield entry.path, status.st_mtime_ns, status.st_size
            elif entry.path != private and not entry.name.startswith("."):
                yield from _files(entry.path, private)
