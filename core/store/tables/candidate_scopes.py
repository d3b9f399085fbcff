"""Where and when a candidate would apply. Rewording a candidate leaves this alone."""

import json
import sqlite3

from compound_memory.core.store.tables import Connection, Reader, Writer
from compound_memory.core.text.scope import Scope

ADDED = {"candidate_scopes": "candidate_id TEXT PRIMARY KEY, scope TEXT NOT NULL"}


def of_candidate(db: Reader, candidate_id: str) -> Scope:
    rows = db.rows("SELECT * FROM candidate_scopes WHERE candidate_id = ?", [candidate_id])
    return _scope_in(rows[0]) if rows else Scope()


def listed(db: Reader) -> dict[str, Scope]:
    return {row["candidate_id"]: _scope_in(row) for row in db.rows("SELECT * FROM candidate_scopes")}


def put(db: Writer, candidate_id: str, scope: Scope) -> None:
    values = [candidate_id, json.dumps(scope.stored(), ensure_ascii=False)]
    db.execute("INSERT OR REPLACE INTO candidate_scopes VALUES (?, ?)", values)


def remove_candidate(db: Writer, candidate_id: str) -> None:
    db.execute("DELETE FROM candidate_scopes WHERE candidate_id = ?", [candidate_id])


def migrate(connection: Connection) -> None:
    """Rewrite a table of release 1.1, in the caller's transaction. It keeps its name, which a journal may hold."""
    if any(column["name"] == "cue" for column in connection.rows("PRAGMA table_info(candidate_scopes)")):
        scopes = listed(connection)
        connection.execute("DROP TABLE candidate_scopes")
        connection.execute(f"CREATE TABLE candidate_scopes ({ADDED['candidate_scopes']})")
        for candidate_id, scope in scopes.items():
            put(connection, candidate_id, scope)


def _scope_in(row: sqlite3.Row) -> Scope:
    columns = dict(row)
    if "cue" in columns:  # Release 1.1 had a column for each field, and a reader migrates nothing.
        return Scope(tuple(json.loads(columns["paths"])), columns["cue"], bool(columns["always"]))
    return Scope.from_json(json.loads(columns["scope"]))
