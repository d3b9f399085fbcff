"""What models have been asked: how far each has read each session, and the replies that must be read again."""

from typing import NamedTuple

from compound_memory.core.store.tables import Reader, Writer

SCHEMA = "CREATE TABLE asked (window TEXT PRIMARY KEY);"  # Release 1.0's windows, by digest, and failed audits.
ADDED = {
    "bookmarks": "session_id TEXT NOT NULL, reader TEXT NOT NULL, position INTEGER NOT NULL, "
    "characters INTEGER NOT NULL, PRIMARY KEY (session_id, reader)",
    "replies": "question TEXT PRIMARY KEY, items TEXT NOT NULL",
}


class Bookmark(NamedTuple):
    position: int = 0  # of the last message that was read to its end
    characters: int = 0  # of the message after it


def has(db: Reader, window: str) -> bool:
    return bool(db.rows("SELECT 1 FROM asked WHERE window = ?", [window]))


def add(db: Writer, window: str) -> None:
    db.execute("INSERT OR IGNORE INTO asked VALUES (?)", [window])


def bookmark(db: Reader, session_id: str, reader: str | None) -> Bookmark:
    """How far this reader has read a session or, with no reader, the furthest that any has."""
    query = "SELECT position, characters FROM bookmarks WHERE session_id = ? AND reader = coalesce(?, reader)"
    return max((Bookmark(*row) for row in db.rows(query, [session_id, reader])), default=Bookmark())


def set_bookmark(db: Writer, session_id: str, reader: str, place: Bookmark) -> None:
    db.execute("INSERT OR REPLACE INTO bookmarks VALUES (?, ?, ?, ?)", [session_id, reader, *place])


def unread_sessions(db: Reader, reader: str | None) -> dict[str, str | None]:
    """The sessions with messages past their bookmark, newest first, each with the time of its last message."""
    query = """
        SELECT sessions.session_id, coalesce(last.at, started_at) AS latest FROM sessions JOIN events AS last
        ON last.position = (SELECT max(position) FROM events WHERE session_id = sessions.session_id)
        WHERE last.position > (SELECT coalesce(max(position), 0) FROM bookmarks
            WHERE session_id = sessions.session_id AND reader = coalesce(?, reader))
        ORDER BY latest DESC, last.position"""
    return {row[0]: row[1] for row in db.rows(query, [reader])}


def candidates_in_read_messages(db: Reader) -> set[str]:
    query = """
        SELECT DISTINCT candidate_id FROM quotes JOIN events USING (event_id) JOIN bookmarks USING (session_id)
        WHERE events.position <= bookmarks.position"""
    return {row[0] for row in db.rows(query)} if db.rows("SELECT 1 FROM bookmarks LIMIT 1") else set()


def reply(db: Reader, question: str) -> str | None:
    return next((row[0] for row in db.rows("SELECT items FROM replies WHERE question = ?", [question])), None)


def add_reply(db: Writer, question: str, items: str) -> None:
    db.execute("INSERT OR REPLACE INTO replies VALUES (?, ?)", [question, items])


def forget_replies(db: Writer) -> None:
    """Delete every kept reply. A purge takes them all, since a reply may echo anything in its question."""
    db.execute("DELETE FROM replies")
