"""Imported sessions and their redacted messages."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.ledger import resolve
from compound_memory.core.store.models import Json
from compound_memory.core.store.snapshot import Snapshot

PREFIX = "session_"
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


def session_id_of(format_name: str, native_id: str) -> str:
    return PREFIX + short(digest(f"{format_name}\0{native_id}"), 24)


def list_sessions(snapshot: Snapshot) -> list[Json]:
    """Newest first. Metadata only."""
    rows = snapshot.rows("SELECT * FROM sessions ORDER BY started_at DESC, rowid")
    snapshot.require_catalog()
    return [
        {
            "sessionId": row["session_id"],
            "format": row["format"],
            "source": row["name"],
            "startedAt": row["started_at"],
            "humanMessages": row["human_messages"],
            "assistantMessages": row["assistant_messages"],
        }
        for row in rows
    ]


def resolve_session(snapshot: Snapshot, wanted: str) -> str:
    ids = (row["session_id"] for row in snapshot.rows("SELECT session_id FROM sessions"))
    return resolve(wanted.removeprefix("session:"), ids, "session", "See `compound-memory sessions list`.")


def session_events(snapshot: Snapshot, session_id: str, after: int = 0) -> Iterator[Event]:
    """A session's messages in order, a page at a time."""
    query = "SELECT * FROM events WHERE session_id = ? AND position > ? ORDER BY position LIMIT ?"
    while rows := snapshot.rows(query, [session_id, after, PAGE]):
        yield from (Event(*row) for row in rows)
        after = rows[-1]["position"]


def events_before(snapshot: Snapshot, session_id: str, position: int, count: int) -> list[Event]:
    query = "SELECT * FROM events WHERE session_id = ? AND position < ? ORDER BY position DESC LIMIT ?"
    return [Event(*row) for row in reversed(snapshot.rows(query, [session_id, position, count]))]


def events_around(snapshot: Snapshot, event_id: str, count: int = 1) -> list[Event]:
    """A message with up to `count` on either side; empty if its session is not here."""
    found = snapshot.rows("SELECT session_id, position FROM events WHERE event_id = ?", [event_id])
    if not found:
        return []
    session_id, position = found[0]
    query = "SELECT * FROM events WHERE session_id = ? AND position >= ? ORDER BY position LIMIT ?"
    later = [Event(*row) for row in snapshot.rows(query, [session_id, position, count + 1])]
    return events_before(snapshot, session_id, position, count) + later


def show_session(snapshot: Snapshot, wanted: str, limit: int | None = None) -> Json:
    session_id = resolve_session(snapshot, wanted)
    summary = next(item for item in list_sessions(snapshot) if item["sessionId"] == session_id)
    events = [
        {"eventId": event.event_id, "role": event.role, "at": event.at, "text": event.text}
        for event in session_events(snapshot, session_id)
    ]
    return summary | {"events": events[:limit], "total": len(events)}
