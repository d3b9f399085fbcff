"""Private raw copies, the files that they were made from, and the sessions that each holds."""

import sqlite3
from collections.abc import Iterable

from compound_memory.core.store.tables import Reader, Writer

SCHEMA = """
CREATE TABLE sources (
    raw TEXT PRIMARY KEY, origin TEXT NOT NULL, route TEXT NOT NULL, format TEXT, length INTEGER NOT NULL,
    digest TEXT NOT NULL, resume TEXT, bad_lines INTEGER NOT NULL DEFAULT 0, status TEXT NOT NULL);
CREATE TABLE origins (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, raw TEXT);
CREATE TABLE source_sessions (raw TEXT NOT NULL, session_id TEXT NOT NULL, PRIMARY KEY (raw, session_id));
"""


def listed(db: Reader, status: str | None = None) -> list[sqlite3.Row]:
    return db.rows("SELECT * FROM sources WHERE status = coalesce(?, status) ORDER BY rowid", [status])


def newest_copies(db: Reader, formats: tuple[str, ...]) -> list[tuple[str, str, int, str]]:
    """For each session in these formats, the newest first: its id, and the name, length and digest of each copy."""
    query = (
        "SELECT session_id, raw, length, digest FROM sources JOIN source_sessions USING (raw) JOIN sessions "
        "USING (session_id) WHERE instr(?, sessions.format) ORDER BY started_at DESC, sources.rowid"
    )
    return [tuple(row) for row in db.rows(query, [" ".join(formats)])]


def find(db: Reader, raw: str, digest: str | None = None) -> sqlite3.Row | None:
    """The copy that has this name, or else these bytes."""
    return next(iter(db.rows("SELECT * FROM sources WHERE digest = ? OR raw = ?", [digest, raw])), None)


def add(db: Writer, raw: str, origin: str, route: str, format_name: str | None, length: int, digest: str) -> None:
    db.execute(
        "INSERT OR IGNORE INTO sources (raw, origin, route, format, length, digest, status) "
        "VALUES (?, ?, ?, ?, ?, ?, 'preserved')",
        [raw, origin, route, format_name, length, digest],
    )


def set_status(db: Writer, raw: str, status: str) -> None:
    db.execute("UPDATE sources SET status = ? WHERE raw = ?", [status, raw])


def set_imported(db: Writer, raw: str, resume: str | None, bad_lines: int) -> None:
    statement = "UPDATE sources SET status = 'imported', resume = ?, bad_lines = bad_lines + ? WHERE raw = ?"
    db.execute(statement, [resume, bad_lines, raw])


def set_content(db: Writer, raw: str, length: int, digest: str) -> None:
    db.execute("UPDATE sources SET length = ?, digest = ? WHERE raw = ?", [length, digest, raw])


def remove(db: Writer, raw: str) -> None:
    db.execute("DELETE FROM sources WHERE raw = ?", [raw])
    db.execute("DELETE FROM source_sessions WHERE raw = ?", [raw])
    db.execute("UPDATE origins SET raw = NULL WHERE raw = ?", [raw])


def origins(db: Reader) -> dict[str, sqlite3.Row]:
    """For each path that was synced, its stamp then, and the name, length and digest of its copy."""
    rows = db.rows("SELECT path, stamp, raw, length, digest FROM origins LEFT JOIN sources USING (raw)")
    return {row["path"]: row for row in rows}


def set_origin(db: Writer, path: str, stamp: str, raw: str | None) -> None:
    db.execute("INSERT OR REPLACE INTO origins VALUES (?, ?, ?)", [path, stamp, raw])


def remove_origin(db: Writer, path: str) -> None:
    db.execute("DELETE FROM origins WHERE path = ?", [path])


def sessions_in(db: Reader, raws: Iterable[str | None]) -> list[str]:
    query = "SELECT session_id FROM source_sessions WHERE raw = ? ORDER BY rowid"
    return list(dict.fromkeys(row[0] for raw in raws for row in db.rows(query, [raw])))


def holding(db: Reader, session_ids: Iterable[str]) -> set[str]:
    query = "SELECT raw FROM source_sessions WHERE session_id = ?"
    return {row[0] for session_id in session_ids for row in db.rows(query, [session_id])}


def add_session(db: Writer, raw: str, session_id: str) -> None:
    db.execute("INSERT OR IGNORE INTO source_sessions VALUES (?, ?)", [raw, session_id])


def remove_session(db: Writer, session_id: str) -> None:
    db.execute("DELETE FROM source_sessions WHERE session_id = ?", [session_id])


def succeed(db: Writer, old: str, raw: str, length: int, digest: str) -> None:
    """Put another copy in the place of `old`, with its origin and its sessions."""
    db.execute(
        "INSERT OR IGNORE INTO sources SELECT ?, origin, route, format, ?, ?, NULL, bad_lines, status FROM sources "
        "WHERE raw = ?",
        [raw, length, digest, old],
    )
    db.execute(
        "INSERT OR IGNORE INTO source_sessions SELECT ?, session_id FROM source_sessions WHERE raw = ?", [raw, old]
    )
    db.execute("UPDATE origins SET raw = ? WHERE raw = ?", [raw, old])
