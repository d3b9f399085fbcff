"""The search for habits: how far it has read, and the requests seen once. There is no text here."""

from collections.abc import Iterable

from compound_memory.core.store.tables import Reader, Writer

ADDED = {
    # `failed_at` is the catalog's last position when a call about the session failed, or 0.
    "habit_bookmarks": "session_id TEXT NOT NULL, reader TEXT NOT NULL, position INTEGER NOT NULL, "
    "failed_at INTEGER NOT NULL, PRIMARY KEY (session_id, reader)",
    "requests": "event_id TEXT NOT NULL, start INTEGER NOT NULL, end INTEGER NOT NULL, UNIQUE (event_id, start)",
}
MOST_REQUESTS = 2_000

Place = tuple[str, int, int]  # a message, and the start and end of some words in it


def unread(db: Reader, reader: str) -> list[tuple[str, int, int]]:
    """Each session in which a person has typed more, with its bookmark and `failed_at`: newest first, failures last."""
    query = """
        SELECT session_id, coalesce(mark.position, 0) AS place, coalesce(failed_at, 0) AS failed
        FROM sessions LEFT JOIN (SELECT * FROM habit_bookmarks WHERE reader = ?) AS mark USING (session_id)
        WHERE EXISTS (SELECT 1 FROM events WHERE session_id = sessions.session_id
            AND position > coalesce(mark.position, 0) AND role = 'human' AND authored)
        ORDER BY failed, started_at DESC, sessions.rowid"""
    return [(row[0], row[1], row[2]) for row in db.rows(query, [reader])]


def has_read_other_than(db: Reader, session_id: str) -> bool:
    return bool(db.rows("SELECT 1 FROM habit_bookmarks WHERE session_id != ? LIMIT 1", [session_id]))


def set_bookmark(db: Writer, session_id: str, reader: str, position: int, failed_at: int = 0) -> None:
    db.execute("INSERT OR REPLACE INTO habit_bookmarks VALUES (?, ?, ?, ?)", [session_id, reader, position, failed_at])


def requests(db: Reader) -> dict[Place, str]:
    """The words of each request, the latest noted first."""
    query = (
        "SELECT event_id, start, end, substr(text, start + 1, end - start) FROM requests "
        "JOIN events USING (event_id) ORDER BY requests.rowid DESC"
    )
    return {(row[0], row[1], row[2]): row[3] for row in db.rows(query)}


def add_request(db: Writer, place: Place) -> None:
    db.execute("INSERT OR IGNORE INTO requests VALUES (?, ?, ?)", place)
    db.execute(
        "DELETE FROM requests WHERE rowid IN (SELECT rowid FROM requests ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
        [MOST_REQUESTS],
    )


def remove_requests_at(db: Writer, places: Iterable[Place]) -> None:
    for place in places:
        db.execute("DELETE FROM requests WHERE event_id = ? AND end > ? AND start < ?", place)


def remove_quoted_by(db: Writer, candidate_id: str) -> None:
    db.execute(
        "DELETE FROM requests WHERE EXISTS (SELECT 1 FROM quotes WHERE candidate_id = ? "
        "AND event_id = requests.event_id AND start < requests.end AND end > requests.start)",
        [candidate_id],
    )


def remove_session(db: Writer, session_id: str) -> None:
    """Call it while the session's messages are still there."""
    db.execute(
        "DELETE FROM requests WHERE event_id IN (SELECT event_id FROM events WHERE session_id = ?)", [session_id]
    )
    db.execute("DELETE FROM habit_bookmarks WHERE session_id = ?", [session_id])
