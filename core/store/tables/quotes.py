"""The words behind each candidate."""

from compound_memory.core.store.models import Quote
from compound_memory.core.store.tables import Reader, Writer
from compound_memory.core.text.citations import is_history

SCHEMA = """
CREATE TABLE quotes (
    candidate_id TEXT NOT NULL, source TEXT NOT NULL, event_id TEXT NOT NULL, start INTEGER NOT NULL,
    end INTEGER NOT NULL, role TEXT NOT NULL, verified INTEGER NOT NULL, quote TEXT NOT NULL,
    UNIQUE (candidate_id, source, event_id, start, quote));
"""


def of_candidate(db: Reader, candidate_id: str) -> list[Quote]:
    """A candidate's quotes, the verified ones first."""
    rows = db.rows("SELECT * FROM quotes WHERE candidate_id = ? ORDER BY verified DESC, rowid", [candidate_id])
    return [Quote.model_validate(dict(row) | {"event_id": row["event_id"] or None}) for row in rows]


def from_source(db: Reader, source: str, candidate_id: str | None) -> dict[int, str]:
    """The quotes from this source by row number, of one candidate or of all."""
    query = "SELECT rowid, quote FROM quotes WHERE source = ? AND candidate_id = coalesce(?, candidate_id)"
    return {row[0]: row[1] for row in db.rows(query, [source, candidate_id])}


def count(db: Reader, candidate_id: str, source: str) -> int:
    return int(
        db.rows("SELECT count(*) FROM quotes WHERE candidate_id = ? AND source = ?", [candidate_id, source])[0][0]
    )


def counts(db: Reader, candidate_id: str | None) -> dict[str, tuple[int, int]]:
    """For one candidate or for all, its verified sources and its quotes."""
    query = (
        "SELECT candidate_id, count(DISTINCT CASE WHEN verified THEN source END), count(*) FROM quotes "
        "WHERE candidate_id = coalesce(?, candidate_id) GROUP BY 1"
    )
    return {row[0]: (row[1], row[2]) for row in db.rows(query, [candidate_id])}


def last_said(db: Reader, candidate_id: str | None) -> dict[str, str]:
    """For one candidate or for all, the time of the latest message that it quotes."""
    query = (
        "SELECT candidate_id, max(coalesce(at, started_at)) FROM quotes JOIN events USING (event_id) "
        "JOIN sessions USING (session_id) WHERE candidate_id = coalesce(?, candidate_id) GROUP BY 1"
    )
    return {row[0]: row[1] for row in db.rows(query, [candidate_id]) if row[1]}


def overlapping(db: Reader, quote: Quote) -> list[str]:
    """The candidates that quote some of the same words of the same message."""
    query = "SELECT DISTINCT candidate_id FROM quotes WHERE event_id = ? AND start < ? AND end > ?"
    return [row[0] for row in db.rows(query, [quote.event_id, quote.end, quote.start])]


def sources_by_group(db: Reader) -> dict[str, int]:
    """For each group of repeats that has several verified sources, how many."""
    query = (
        "SELECT group_id, count(DISTINCT source) FROM candidates JOIN quotes USING (candidate_id) "
        "WHERE verified GROUP BY 1 HAVING count(DISTINCT source) > 1"
    )
    return {row[0]: row[1] for row in db.rows(query)}


def sessions_asked_in(db: Reader, candidate_id: str | None) -> dict[str, set[str]]:
    """For one candidate or for all, the sessions in which a person typed its words. Commits and reviews are none."""
    query = (
        "SELECT candidate_id, session_id, event_id FROM quotes JOIN events USING (event_id) "
        "WHERE verified AND events.role = 'human' AND authored AND candidate_id = coalesce(?, candidate_id)"
    )
    found: dict[str, set[str]] = {}
    for name, session_id, event_id in db.rows(query, [candidate_id]):
        if not is_history(event_id):
            found.setdefault(name, set()).add(session_id)
    return found


def sources_by_candidate(db: Reader) -> dict[str, set[str]]:
    cited: dict[str, set[str]] = {}
    for candidate_id, source in db.rows("SELECT DISTINCT candidate_id, source FROM quotes"):
        cited.setdefault(candidate_id, set()).add(source)
    return cited


def documents_cited(db: Reader) -> list[tuple[str, str]]:
    """Each candidate with each document that it quotes."""
    query = "SELECT DISTINCT candidate_id, source FROM quotes WHERE role = 'document' ORDER BY source"
    return [(row[0], row[1]) for row in db.rows(query)]


def supporting_sources(db: Reader, candidate_id: str) -> set[str]:
    """The sources that support a candidate: those with verified words that are not the assistant's."""
    query = "SELECT source FROM quotes WHERE candidate_id = ? AND verified AND role != 'assistant'"
    return {row[0] for row in db.rows(query, [candidate_id])}


def add(db: Writer, candidate_id: str, quote: Quote) -> None:
    db.execute("INSERT OR IGNORE INTO quotes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [candidate_id, *_columns(quote)])


def replace(db: Writer, number: int, quote: Quote) -> None:
    db.execute(
        "UPDATE OR REPLACE quotes SET source = ?, event_id = ?, start = ?, end = ?, role = ?, verified = ?, quote = ? "
        "WHERE rowid = ?",
        [*_columns(quote), number],
    )


def remove_source(db: Writer, source: str) -> None:
    db.execute("DELETE FROM quotes WHERE source = ?", [source])


def remove_candidate(db: Writer, candidate_id: str) -> None:
    db.execute("DELETE FROM quotes WHERE candidate_id = ?", [candidate_id])


def _columns(quote: Quote) -> list[object]:
    return [quote.source, quote.event_id or "", quote.start, quote.end, quote.role, quote.verified, quote.quote]
