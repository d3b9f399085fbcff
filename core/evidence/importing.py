"""Reading private raw copies into the catalog, inside the caller's transaction."""

import sqlite3
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.sessions import session_id_of
from compound_memory.core.evidence.shrinking import could_shrink, shrink
from compound_memory.core.evidence.sources import tombstones
from compound_memory.core.evidence.transcripts.reading import Reading
from compound_memory.core.evidence.transcripts.streams import is_database
from compound_memory.core.evidence.transcripts.transcript import Message
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.digests import short
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.git import project_folders
from compound_memory.core.store.paths import inside
from compound_memory.core.store.results import UnreadSource
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import Connection, sessions, sources
from compound_memory.core.text.own_requests import is_own_request


@dataclass
class Imported:
    """What an import added. `first_new` has, for each session that grew, the position of its first new message."""

    first_new: dict[str, int] = field(default_factory=dict)
    files: int = 0
    messages: int = 0
    bad_lines: int = 0
    purged: int = 0
    failed: list[UnreadSource] = field(default_factory=list)
    # For each copy, how many of its messages the catalog already had.
    repeated: dict[str, int] = field(default_factory=dict)


@dataclass
class _Seen:
    first_new: dict[str, int] = field(default_factory=dict)
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    started: dict[str, str] = field(default_factory=dict)
    # Sessions whose words this file holds, as its own or as copies.
    held: set[str] = field(default_factory=set)
    holds_purged: bool = False
    repeated: int = 0
    purged: int = 0


def import_source(snapshot: Snapshot, connection: Connection, raw: str, imported: Imported) -> None:
    """Add the messages of one copy that the catalog lacks. A file that cannot be read is noted, and adds none."""
    source = sources.find(connection, raw)
    assert source is not None
    path = inside(snapshot.paths.private, raw)
    connection.execute("SAVEPOINT one_file")
    try:
        if not source["format"] or not path.is_file():
            raise CompoundMemoryError("UNREADABLE", "Its copy is missing, or is in no format that is read.")
        within = project_folders(snapshot.root) if is_database(path) else None  # It mixes every project's sessions.
        reading = Reading(path, source["format"], resume=source["resume"], within=within)
        seen = _read(connection, reading, source["format"], tombstones(snapshot))
    except CompoundMemoryError as error:
        connection.execute("ROLLBACK TO one_file")
        sources.set_status(connection, raw, "failed")
        imported.failed.append({"source": source["origin"], "message": error.message})
        return
    finally:
        if connection.in_transaction:
            connection.execute("RELEASE one_file")
    _record(connection, source, reading, seen)
    imported.files += 1
    imported.purged += seen.purged
    imported.repeated[raw] = seen.repeated
    imported.messages += seen.counts.total()
    imported.bad_lines += reading.bad_lines
    imported.first_new = seen.first_new | imported.first_new
    # A purged session's words may stay in no file, and a shared database changes mostly for other projects.
    if seen.holds_purged or (is_database(path) and not seen.counts):
        _discard(connection, raw, path)
    elif could_shrink(snapshot, source):
        shrink(snapshot, source)


def sessions_held(snapshot: Snapshot, source: sqlite3.Row) -> set[str]:
    """The sessions in a copy that was not imported, and those whose messages it repeats, as far as it reads."""
    held: set[str] = set()
    if source["format"]:
        with suppress(CompoundMemoryError):
            for message in Reading(inside(snapshot.paths.private, source["raw"]), source["format"]):
                known = sessions.event(snapshot, _event_id(message))
                held |= {session_id_of(source["format"], message.session), *([known.session_id] if known else [])}
    return held


def _event_id(message: Message) -> str:
    return message.citation or f"event_{short(message.key, 32)}"


def drop_copy(draft: Draft, raw: str) -> None:
    """Stage the deletion of a private copy, and of all that the catalog says about it."""
    for suffix in ("", "-wal"):
        draft.delete_private(raw + suffix)
    sources.remove(draft, raw)


def is_dropped(draft: Draft, raw: str) -> bool:
    """Whether this draft deletes the copy, which the catalog's rows do not show yet."""
    write = draft.writes.get(("private", raw))
    return write is not None and write.content is None


def _read(connection: Connection, reading: Reading, format_name: str, purged: set[str]) -> _Seen:
    seen, session_ids, own_requests = _Seen(), dict[str, str](), set[str]()
    for message in reading:
        if message.session not in session_ids:
            session_ids[message.session] = session_id_of(format_name, message.session)
        session_id, event_id = session_ids[message.session], _event_id(message)
        if message.role == "human" and is_own_request(message.text) and not sessions.has_events(connection, session_id):
            # Like a purged session, it is kept in no file, and what is added to it later stays out too.
            sessions.add_tombstone(connection, session_id)
            purged, own_requests = purged | {session_id}, own_requests | {session_id}
        if session_id in purged or event_id in purged:
            seen.holds_purged = True
            seen.purged += session_id not in own_requests
        elif known := sessions.event(connection, event_id):
            seen.held.add(known.session_id)
            seen.repeated += 1
        else:
            said = (message.role, message.at, message.authored, redact(message.text))
            seen.first_new.setdefault(session_id, sessions.add_event(connection, event_id, session_id, *said))
            seen.counts[session_id, message.role] += 1
            if message.at:
                seen.started.setdefault(session_id, message.at)
    own = {session_id_of(format_name, native_id) for native_id in reading.sessions}
    seen.holds_purged |= not purged.isdisjoint(own)
    seen.held |= (own - purged) | seen.first_new.keys()
    return seen


def _record(connection: Connection, source: sqlite3.Row, reading: Reading, seen: _Seen) -> None:
    for session_id in sorted(seen.held):
        human, assistant = seen.counts[session_id, "human"], seen.counts[session_id, "assistant"]
        sessions.add(connection, session_id, source["format"], PurePath(source["origin"]).name)
        sessions.count_messages(connection, session_id, seen.started.get(session_id), human, assistant)
        sources.add_session(connection, source["raw"], session_id)
    sources.set_imported(connection, source["raw"], reading.resume, reading.bad_lines)


def _discard(connection: Connection, raw: str, path: Path) -> None:
    sources.remove(connection, raw)
    path.unlink()
    Path(f"{path}-wal").unlink(missing_ok=True)
