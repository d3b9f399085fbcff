"""Imported sessions, their redacted messages, and the tombstones of what was purged."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from compound_memory.core.store.tables import Connection, Reader, Writer

SCHEMA = """
CREATE TABLE sessions (session_id TEXT PRIMARY KEY, format TEXT NOT NULL, name TEXT NOT NULL, started_at TEXT,
    human_messages INTEGER NOT NULL DEFAULT 0, assistant_messages INTEGER NOT NULL DEFAULT 0);
CREATE TABLE events (
    position INTEGER PRIMARY KEY AUTOINCREMENT, event_id TEXT NOT NULL UNIQUE, session_id TEXT NOT NULL,
    role TEXT NOT NULL, at TEXT, authored INTEGER NOT NULL, text TEXT NOT NULL);
CREATE INDEX events_by_session ON events (session_id, position);
CREATE TABLE tombstones (ref TEXT PRIMARY KEY);
"""
PAGE = 200


@dataclass(frozen=True, slots=True)
class Event:
    position: int  # rises through the whole catalog, and is never used twice
    event_id: str
    session_id: str
    role: Literal["human", "assistant"]
    at: str | None
    authored: bool
    text: str


def ids(db: Reader) -> list[str]:
    """Every session's id, in the order of import."""
    return [row[0] for row in db.rows("SELECT session_id FROM sessions ORDER BY rowid")]


def newest_first(db: Reader) -> list[sqlite3.Row]:
    return db.rows("SELECT * FROM sessions ORDER BY started_at DESC, rowid")


def messages_in_copy(db: Reader, raw: str) -> int:
    query = (
        "SELECT total(human_messages + assistant_messages) FROM sessions JOIN source_sessions USING (session_id) "
        "WHERE raw = ?"
    )
    return int(db.rows(query, [raw])[0][0])


def add(db: Writer, session_id: str, format_name: str, name: str) -> None:
    statement = "INSERT OR IGNORE INTO sessions (session_id, format, name) VALUES (?, ?, ?)"
    db.execute(statement, [session_id, format_name, name])


def count_messages(db: Writer, session_id: str, started_at: str | None, human: int, assistant: int) -> None:
    db.execute(
        "UPDATE sessions SET started_at = coalesce(started_at, ?), human_messages = human_messages + ?, "
        "assistant_messages = assistant_messages + ? WHERE session_id = ?",
        [started_at, human, assistant, session_id],
    )


def erase(db: Writer, session_id: str) -> None:
    db.execute("INSERT OR IGNORE INTO tombstones SELECT event_id FROM events WHERE session_id = ?", [session_id])
    remove(db, session_id)


def remove(db: Writer, session_id: str) -> None:
    """Delete a session and its messages. Unlike one that was erased, it can be imported again."""
    db.execute("DELETE FROM events WHERE session_id = ?", [session_id])
    db.execute("DELETE FROM sessions WHERE session_id = ?", [session_id])


def add_event(db: Connection, event_id: str, session: str, role: str, at: str | None, authored: bool, text: str) -> int:
    """Store a message and return its position."""
    values = [event_id, session, role, at, authored, text]
    return db.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?)", values).lastrowid or 0


def has_events(db: Reader, session_id: str) -> bool:
    return bool(db.rows("SELECT 1 FROM events WHERE session_id = ? LIMIT 1", [session_id]))


def event(db: Reader, event_id: str) -> Event | None:
    return next((Event(*row) for row in db.rows("SELECT * FROM events WHERE event_id = ?", [event_id])), None)


def event_ids(db: Reader, prefix: str) -> set[str]:
    return {row[0] for row in db.rows("SELECT event_id FROM events WHERE event_id GLOB ?", [f"{prefix}*"])}


def events(db: Reader, session_id: str, after: int = 0, page: int = PAGE) -> Iterator[Event]:
    """A session's messages in order, read a page at a time."""
    query = "SELECT * FROM events WHERE session_id = ? AND position > ? ORDER BY position LIMIT ?"
    while rows := db.rows(query, [session_id, after, page]):
        yield from (Event(*row) for row in rows)
        after = rows[-1]["position"]


def events_before(db: Reader, session_id: str, position: int, count: int) -> list[Event]:
    query = "SELECT * FROM events WHERE session_id = ? AND position < ? ORDER BY position DESC LIMIT ?"
    return [Event(*row) for row in reversed(db.rows(query, [session_id, position, count]))]


def events_holding(db: Connection, text: str, first_position: int) -> Iterator[Event]:
    """The messages from `first_position` on that hold `text`, the person's first."""
    query = "SELECT * FROM events WHERE position >= ? AND instr(text, ?) ORDER BY role DESC, position"
    return (Event(*row) for row in db.execute(query, [first_position, text]))


def last_position(db: Reader) -> int:
    return int(db.rows("SELECT coalesce(max(position), 0) FROM events")[0][0])


def stamps(db: Reader) -> dict[str, str]:
    """For each session, a text that changes with its messages."""
    rows = db.rows("SELECT session_id, count(*), max(position), sum(length(text)) FROM events GROUP BY session_id")
    return {session: " ".join(map(str, rest)) for session, *rest in rows}


def tombstones(db: Reader) -> set[str]:
    return {row[0] for row in db.rows("SELECT ref FROM tombstones")}


def count_tombstones(db: Reader) -> int:
    return int(db.rows("SELECT count(*) FROM tombstones")[0][0])


def add_tombstone(db: Writer, ref: str) -> None:
    db.execute("INSERT OR IGNORE INTO tombstones VALUES (?)", [ref])


def has_tombstone(db: Reader, ref: str) -> bool:
    return bool(db.rows("SELECT 1 FROM tombstones WHERE ref = ?", [ref]))


def saying(db: Reader, text: str) -> set[str]:
    return {row[0] for row in db.rows("SELECT DISTINCT session_id FROM events WHERE instr(text, ?)", [text])}
