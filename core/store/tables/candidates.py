"""Each version of each candidate."""

import sqlite3
from collections.abc import Sequence

from compound_memory.core.store.tables import Reader, Writer

SCHEMA = """
CREATE TABLE candidates (
    candidate_id TEXT NOT NULL, version INTEGER NOT NULL, state TEXT NOT NULL, type TEXT NOT NULL,
    claim TEXT NOT NULL, digest TEXT NOT NULL, confidence REAL NOT NULL, said_by TEXT NOT NULL, scope TEXT NOT NULL,
    method TEXT NOT NULL, warnings TEXT NOT NULL, group_id TEXT NOT NULL, created_at TEXT NOT NULL,
    turns INTEGER NOT NULL DEFAULT 0, assertion TEXT NOT NULL, PRIMARY KEY (candidate_id, version));
CREATE INDEX candidates_by_claim ON candidates (claim);
"""
ADDED = {
    "personal_candidates": "candidate_id TEXT PRIMARY KEY",
    "rejections": "candidate_id TEXT PRIMARY KEY, reason TEXT",
}


def listed(db: Reader) -> list[sqlite3.Row]:
    return _where(db, "1")


def in_states(db: Reader, states: Sequence[str]) -> list[sqlite3.Row]:
    return _where(db, f"state IN ({_blanks(states)})", states)


def versions(db: Reader, candidate_id: str) -> list[sqlite3.Row]:
    return _where(db, "candidate_id = ?", [candidate_id])


def once_worded(db: Reader, claim: str) -> list[sqlite3.Row]:
    """Every version of the candidates of which some version makes this claim."""
    return _where(db, "candidate_id IN (SELECT candidate_id FROM candidates WHERE claim = ?)", [claim])


def in_group(db: Reader, group_id: str) -> list[sqlite3.Row]:
    return _where(db, "group_id = ?", [group_id])


def marked(db: Reader) -> list[sqlite3.Row]:
    return _where(db, "(candidate_id, version) IN (SELECT candidate_id, version FROM marks)")


def ids(db: Reader) -> list[str]:
    return [row[0] for row in db.rows("SELECT candidate_id FROM candidates")]


def count_pending(db: Reader) -> int:
    return int(db.rows("SELECT count(*) FROM candidates WHERE state = 'pending'")[0][0])


def any_in_states(db: Reader, states: Sequence[str]) -> bool:
    return bool(db.rows(f"SELECT 1 FROM candidates WHERE state IN ({_blanks(states)}) LIMIT 1", states))


def states_of_link_targets(db: Reader) -> dict[str, str]:
    query = (
        "SELECT candidate_id, state FROM candidates WHERE candidate_id IN (SELECT target FROM links) ORDER BY version"
    )
    return {row[0]: row[1] for row in db.rows(query)}


def pending_from_agents(db: Reader, since: str) -> int:
    query = "SELECT count(*) FROM candidates WHERE said_by = 'agent' AND state = 'pending' AND created_at > ?"
    return int(db.rows(query, [since])[0][0])


def personal(db: Reader) -> set[str]:
    """The candidates that a model took to be one person's."""
    return {row[0] for row in db.rows("SELECT candidate_id FROM personal_candidates")}


def rejections(db: Reader, limit: int = -1) -> dict[str, str | None]:
    """The reason for each candidate that a reviewer turned down for what it says, newest first."""
    query = "SELECT * FROM rejections WHERE candidate_id IN (SELECT candidate_id FROM candidates WHERE state = ?)"
    return {row[0]: row[1] for row in db.rows(f"{query} ORDER BY rowid DESC LIMIT ?", ["rejected", limit])}


def set_personal(db: Writer, candidate_id: str) -> None:
    db.execute("INSERT OR IGNORE INTO personal_candidates VALUES (?)", [candidate_id])


def add_rejection(db: Writer, candidate_id: str, reason: str | None) -> None:
    db.execute("INSERT OR REPLACE INTO rejections VALUES (?, ?)", [candidate_id, reason])


def remove_rejection(db: Writer, candidate_id: str) -> None:
    db.execute("DELETE FROM rejections WHERE candidate_id = ?", [candidate_id])


def add(db: Writer, row: Sequence[object]) -> None:
    db.execute(f"INSERT OR IGNORE INTO candidates VALUES ({_blanks(row)})", row)


def set_state(db: Writer, candidate_id: str, version: int, state: str, turns: int) -> None:
    statement = "UPDATE candidates SET state = ?, turns = ? WHERE candidate_id = ? AND version = ?"
    db.execute(statement, [state, turns, candidate_id, version])


def set_confidence(db: Writer, candidate_id: str, version: int, confidence: float) -> None:
    statement = "UPDATE candidates SET confidence = ? WHERE candidate_id = ? AND version = ?"
    db.execute(statement, [confidence, candidate_id, version])


def set_method(db: Writer, candidate_id: str, version: int, method: str) -> None:
    statement = "UPDATE candidates SET method = ? WHERE candidate_id = ? AND version = ?"
    db.execute(statement, [method, candidate_id, version])


def regroup(db: Writer, old_group: str, new_group: str) -> None:
    db.execute("UPDATE candidates SET group_id = ? WHERE group_id = ?", [new_group, old_group])


def supersede(db: Writer, candidate_id: str) -> None:
    db.execute("UPDATE candidates SET state = 'superseded' WHERE candidate_id = ?", [candidate_id])


def remove(db: Writer, candidate_id: str) -> None:
    for table in ("candidates", *ADDED):
        db.execute(f"DELETE FROM {table} WHERE candidate_id = ?", [candidate_id])


def _where(db: Reader, condition: str, values: Sequence[object] = ()) -> list[sqlite3.Row]:
    return db.rows(f"SELECT * FROM candidates WHERE {condition} ORDER BY rowid", values)


def _blanks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))
