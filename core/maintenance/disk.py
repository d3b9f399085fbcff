"""The disk that memory uses, and `maintain --reclaim`, which gives back what can go without loss."""

import os
import re
import sqlite3
from contextlib import suppress
from pathlib import Path

from compound_memory.core.evidence.importing import drop_copy, is_dropped
from compound_memory.core.evidence.shrinking import loose_copies, shrink
from compound_memory.core.evidence.sources import DOCUMENTS, TRANSCRIPTS
from compound_memory.core.intake.whole_databases import plan_cut_down
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.paths import LOCAL_PRIVATE, inside
from compound_memory.core.store.places import short_digest
from compound_memory.core.store.results import DiskUse, IntakeCounts, Progress
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import sources

_WORKTREE_INDEX = re.compile(r"index-([0-9a-f]{12})[-.]")


def disk_use(snapshot: Snapshot) -> DiskUse:
    private = snapshot.paths.private
    whole = _size(private)
    return {
        "shared": _size(snapshot.root / ".aiwg") - _size(snapshot.root / LOCAL_PRIVATE),
        "private": whole,
        "copies": _size(private / TRANSCRIPTS) + _size(private / DOCUMENTS),
        "catalog": _size(snapshot.paths.catalog),
        "indexes": sum(map(_size, private.glob("index-*"))),
    }


def in_words(use: DiskUse) -> str:
    return (
        f"Disk in use: {amount(use['shared'])} shared, and {amount(use['private'])} private (raw copies "
        f"{amount(use['copies'])}, catalog {amount(use['catalog'])}, indexes {amount(use['indexes'])})."
    )


def amount(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"


def plan_reclaim(draft: Draft) -> None:
    draft.intent.operation = "reclaim"
    private = draft.paths.private
    plan_cut_down(draft)
    for row in sources.listed(draft, "outgrown"):
        path = inside(private, row["raw"])
        if not is_dropped(draft, row["raw"]):
            drop_copy(draft, row["raw"])
            draft.report.show(
                "delete copy", row["origin"], note=f"{amount(_size(path))}; a later one has all its messages"
            )
    if loose := [row for row in loose_copies(draft) if not is_dropped(draft, row["raw"])]:
        size = sum(_size(private / row["raw"]) for row in loose)
        draft.report.show("compress", f"{len(loose):,} raw copies", note=f"{amount(size)} now; no byte is lost")
    if stale := _indexes_of_removed_worktrees(draft):
        for path in stale:
            draft.delete_private(path.name)
        draft.report.show("delete", "indexes of removed worktrees", note=amount(sum(map(_size, stale))))
    # The id does not say which copies are loose, so a run that was cut short goes on under it, even with none left.
    draft.intent.basis.append([row["digest"] for row in sources.listed(draft)])
    if loose:
        draft.work = lambda _, progress: _compress(draft, loose, progress)
    elif draft.confirming:
        draft.report.count = 1


def _compress(draft: Draft, loose: list[sqlite3.Row], progress: Progress) -> IntakeCounts:
    counts: IntakeCounts = {"failed": []}
    for done, row in enumerate(loose):
        progress(done, len(loose), "Compressing copies")
        if not shrink(draft, row):
            counts["failed"].append({"source": row["origin"], "message": "Its copy is damaged, and is left as it is."})
    return counts


def _indexes_of_removed_worktrees(snapshot: Snapshot) -> list[Path]:
    common = snapshot.paths.private.parent.parent
    if not (common / "HEAD").exists():
        return []
    present = {short_digest(folder.name) for folder in common.glob("worktrees/*")}
    named = ((path, _WORKTREE_INDEX.match(path.name)) for path in sorted(snapshot.paths.private.glob("index-*")))
    return [path for path, checkout in named if checkout and checkout[1] not in present]


def _size(path: Path) -> int:
    total = 0
    files = (os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names)
    for file in files if path.is_dir() else [os.fspath(path)]:
        with suppress(OSError):
            total += os.lstat(file).st_size
    return total
