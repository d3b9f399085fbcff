"""Keeping private copies small: compressed, and of a database only this project's sessions."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from compound_memory.core.evidence.sessions import session_id_of
from compound_memory.core.evidence.sources import SESSIONS_ROUTE, TRANSCRIPTS, tombstones
from compound_memory.core.evidence.transcripts.formats import cursor, cursor_database, opencode
from compound_memory.core.evidence.transcripts.messages import storable
from compound_memory.core.evidence.transcripts.transcript import belongs
from compound_memory.core.store import packing
from compound_memory.core.store.digests import PREFIX, digest_file, short
from compound_memory.core.store.paths import inside
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import sources


class Extract(NamedTuple):
    """Some sessions of a database, a line each, in the form in which their tool exports one."""

    format: str
    stored: bytes
    length: int
    digest: str
    kept: set[str]  # session ids
    left_out: dict[str, str]  # the sessions from elsewhere, each with its directory, or "" if that is unknown

    @property
    def raw(self) -> str:
        return f"{TRANSCRIPTS}/{short(self.digest)}-{self.format}.jsonl"


def extract_of(
    snapshot: Snapshot, database: Path, format_name: str, folders: Sequence[Path], originals: Sequence[Path] = ()
) -> Extract:
    """The sessions that started in `folders`, less the purged. `originals` are what `database` may be a copy of."""
    is_cursor = format_name == cursor.FORMAT
    places = cursor_database.directories(database, originals) if is_cursor else opencode.directories(database)
    ours = {directory for directory in set(places.values()) if belongs(directory, folders)}
    ids, purged = {name: session_id_of(format_name, storable(name)) for name in places}, tombstones(snapshot)
    wanted = {name: place for name, place in places.items() if place in ours and ids[name] not in purged}
    hasher, sizes = hashlib.sha256(), []

    def lines() -> Iterator[bytes]:
        for session in cursor_database.dumps(database, wanted) if is_cursor else opencode.exports(database, wanted):
            line = json.dumps(session, default=repr).encode() + b"\n"
            hasher.update(line)
            sizes.append(len(line))
            yield line

    stored = b"".join(packing.packed(lines()))
    left_out = {ids[name]: place for name, place in places.items() if place not in ours}
    return Extract(
        format_name, stored, sum(sizes), PREFIX + hasher.hexdigest(), {ids[name] for name in wanted}, left_out
    )


def loose_copies(snapshot: Snapshot) -> Iterator[sqlite3.Row]:
    """Imported copies that release 1.0 made, or that grew in many small steps."""
    return (row for row in sources.listed(snapshot, "imported") if could_shrink(snapshot, row))


def could_shrink(snapshot: Snapshot, row: sqlite3.Row) -> bool:
    with suppress(FileNotFoundError):
        return packing.could_shrink(inside(snapshot.paths.private, row["raw"]), row["length"])
    return False


def shrink(snapshot: Snapshot, row: sqlite3.Row) -> bool:
    """Compress a transcript's copy. The caller holds the lock."""
    return packing.repack(inside(snapshot.paths.private, row["raw"]), row["length"], row["digest"])


def damaged_copies(snapshot: Snapshot) -> list[sqlite3.Row]:
    """The copies that do not give back the bytes that were preserved. A database's digest covers its log too."""
    damaged = []
    for row in sources.listed(snapshot):
        path = inside(snapshot.paths.private, row["raw"])
        if row["route"] == SESSIONS_ROUTE and not Path(f"{path}-wal").exists():
            is_sound = path.is_file() and (
                packing.original_digest(path, row["length"]) == row["digest"] or digest_file(path) == row["digest"]
            )
            if not is_sound:
                damaged.append(row)
    return damaged
