"""The messages in which a person said what memory already held. There is no text here."""

from compound_memory.core.store.tables import Reader, Writer

ADDED = {"repetitions": "ref TEXT NOT NULL, event_id TEXT NOT NULL, PRIMARY KEY (ref, event_id)"}


def add(db: Writer, ref: str, event_id: str) -> None:
    db.execute("INSERT OR IGNORE INTO repetitions VALUES (?, ?)", [ref, event_id])


def listed(db: Reader) -> list[tuple[str, str, str | None]]:
    """The ref, session and time of each repetition, in the order of import. A purged message drops out."""
    query = "SELECT ref, session_id, at FROM repetitions JOIN events USING (event_id) WHERE authored ORDER BY position"
    return [(row[0], row[1], row[2]) for row in db.rows(query)]


def typed_since(db: Reader, moment: str) -> list[tuple[str, str, str]]:
    """The text, the session and the time of what people wrote then or later."""
    query = "SELECT text, session_id, at FROM events WHERE role = 'human' AND authored AND at >= ? ORDER BY position"
    return [(row[0], row[1], row[2]) for row in db.rows(query, [moment])]
