"""A reviewer's unconfirmed decisions, and the versions that they have had on screen."""

from compound_memory.core.store.tables import Reader, Writer

SCHEMA = """
CREATE TABLE marks (candidate_id TEXT PRIMARY KEY, version INTEGER NOT NULL, decision TEXT NOT NULL);
CREATE TABLE shown (candidate_id TEXT NOT NULL, version INTEGER NOT NULL, PRIMARY KEY (candidate_id, version));
"""


def listed(db: Reader) -> dict[str, str]:
    """Each candidate's decision as JSON, oldest first."""
    return {row[0]: row[1] for row in db.rows("SELECT candidate_id, decision FROM marks ORDER BY rowid")}


def put(db: Writer, candidate_id: str, version: int, decision: str) -> None:
    db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", [candidate_id, version, decision])


def remove(db: Writer, candidate_id: str) -> None:
    db.execute("DELETE FROM marks WHERE candidate_id = ?", [candidate_id])


def was_shown(db: Reader, candidate_id: str, version: int) -> bool:
    return bool(db.rows("SELECT 1 FROM shown WHERE candidate_id = ? AND version = ?", [candidate_id, version]))


def shown(db: Reader) -> set[str]:
    """The candidates that the reviewer has had on screen, each as ID@VERSION."""
    return {f"{row[0]}@{row[1]}" for row in db.rows("SELECT candidate_id, version FROM shown")}


def add_shown(db: Writer, candidate_id: str, version: int) -> None:
    db.execute("INSERT OR IGNORE INTO shown VALUES (?, ?)", [candidate_id, version])


def remove_shown(db: Writer, candidate_id: str) -> None:
    db.execute("DELETE FROM shown WHERE candidate_id = ?", [candidate_id])
