"""Imported sessions, as a person names and reads them."""

from itertools import islice

from compound_memory.core.evidence.results import ListedSession, SessionMessage, ShownSession
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.ledger import resolve
from compound_memory.core.store.models import Quote
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import sessions

PREFIX = "session_"


def session_id_of(format_name: str, native_id: str) -> str:
    return PREFIX + short(digest(f"{format_name}\0{native_id}"), 24)


def list_sessions(snapshot: Snapshot) -> list[ListedSession]:
    """The sessions' metadata, newest first."""
    rows = sessions.newest_first(snapshot)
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


def quote_of(event: sessions.Event, start: int, end: int) -> Quote:
    words = event.text[start:end]
    return Quote(source=event.session_id, role=event.role, quote=words, event_id=event.event_id, start=start, end=end)


def events_around(snapshot: Snapshot, event_id: str) -> list[sessions.Event]:
    """A message with its two neighbours; empty if its session is not here."""
    if (event := sessions.event(snapshot, event_id)) is None:
        return []
    later = islice(sessions.events(snapshot, event.session_id, event.position, page=1), 1)
    return [*sessions.events_before(snapshot, event.session_id, event.position, 1), event, *later]


def show_session(snapshot: Snapshot, wanted: str, limit: int | None = None) -> ShownSession:
    hint = "See `compound-memory sessions list`."
    session_id = resolve(wanted.removeprefix("session:"), sessions.ids(snapshot), "session", hint)
    summary = next(item for item in list_sessions(snapshot) if item["sessionId"] == session_id)
    events: list[SessionMessage] = [
        {"eventId": event.event_id, "role": event.role, "at": event.at, "text": event.text}
        for event in sessions.events(snapshot, session_id)
    ]
    return {"schemaVersion": "compound-memory.session.v1", **summary, "events": events[:limit], "total": len(events)}
