"""The private SQLite catalog: its schema, and how it is opened.

It uses the rollback journal, because a database in WAL mode cannot be read where nothing can be written.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

from compound_memory.core.store.paths import Paths
from compound_memory.core.store.settings import FORMAT, newer_format

BUSY_SECONDS = 60
SET_ASIDE_PATTERN = "catalog.corrupt-*"
# Readers are shut out once a transaction spills to the file, so a large import keeps this much in memory first.
WRITE_CACHE_KIB = 64_000

SCHEMA = """
CREATE TABLE receipts (receipt_id TEXT PRIMARY KEY, operation_id TEXT NOT NULL, body TEXT NOT NULL);
CREATE INDEX receipts_by_operation ON receipts (operation_id);
CREATE TABLE sources (
    raw TEXT PRIMARY KEY, origin TEXT NOT NULL, route TEXT NOT NULL, format TEXT, length INTEGER NOT NULL,
    digest TEXT NOT NULL, resume TEXT, bad_lines INTEGER NOT NULL DEFAULT 0, status TEXT NOT NULL);
CREATE TABLE origins (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, raw TEXT);
CREATE TABLE sessions (session_id TEXT PRIMARY KEY, format TEXT NOT NULL, name TEXT NOT NULL, started_at TEXT,
    human_messages INTEGER NOT NULL DEFAULT 0, assistant_messages INTEGER NOT NULL DEFAULT 0);
CREATE TABLE source_sessions (raw TEXT NOT NULL, session_id TEXT NOT NULL, PRIMARY KEY (raw, session_id));
CREATE TABLE events (
    position INTEGER PRIMARY KEY AUTOINCREMENT, event_id TEXT NOT NULL UNIQUE, session_id TEXT NOT NULL,
    role TEXT NOT NULL, at TEXT, authored INTEGER NOT NULL, text TEXT NOT NULL);
CREATE INDEX events_by_session ON events (session_id, position);
CREATE TABLE candidates (
    candidate_id TEXT NOT NULL, version INTEGER NOT NULL, state TEXT NOT NULL, type TEXT NOT NULL,
    claim TEXT NOT NULL, digest TEXT NOT NULL, confidence REAL NOT NULL, said_by TEXT NOT NULL, scope TEXT NOT NULL,
    method TEXT NOT NULL, warnings TEXT NOT NULL, group_id TEXT NOT NULL, created_at TEXT NOT NULL,
    turns INTEGER NOT NULL DEFAULT 0, assertion TEXT NOT NULL, PRIMARY KEY (candidate_id, version));
CREATE INDEX candidates_by_claim ON candidates (claim);
CREATE TABLE quotes (
    candidate_id TEXT NOT NULL, source TEXT NOT NULL, event_id TEXT NOT NULL, start INTEGER NOT NULL,
    end INTEGER NOT NULL, role TEXT NOT NULL, verified INTEGER NOT NULL, quote TEXT NOT NULL,
    UNIQUE (candidate_id, source, event_id, start, quote));
CREATE TABLE links (
    candidate_id TEXT NOT NULL, relation TEXT NOT NULL, target TEXT NOT NULL,
    PRIMARY KEY (candidate_id, relation, target));
CREATE TABLE compared (ref TEXT PRIMARY KEY);
CREATE TABLE marks (candidate_id TEXT PRIMARY KEY, version INTEGER NOT NULL, decision TEXT NOT NULL);
CREATE TABLE shown (candidate_id TEXT NOT NULL, version INTEGER NOT NULL, PRIMARY KEY (candidate_id, version));
CREATE TABLE asked (window TEXT PRIMARY KEY);
CREATE TABLE lineage (output TEXT NOT NULL, source TEXT NOT NULL, PRIMARY KEY (output, source));
CREATE TABLE page_images (
    locator TEXT NOT NULL, digest TEXT NOT NULL, text TEXT NOT NULL, PRIMARY KEY (locator, digest));
CREATE TABLE tombstones (ref TEXT PRIMARY KEY)
"""


def is_corruption(error: sqlite3.DatabaseError) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or str(error).startswith(
        ("no such table", "Could not decode", "unsupported file format")
    )


def empty() -> sqlite3.Connection:
    connection = _connect(":memory:")
    connection.executescript(SCHEMA)
    return connection


def open_for_reading(paths: Paths) -> sqlite3.Connection:
    """The catalog, or an empty one where there is none. Never creates a file."""
    if paths.catalog.is_file():
        # "rw" falls back to read-only, and lets SQLite undo what a killed writer left half done.
        connection = _connect(f"{paths.catalog.as_uri()}?mode=rw")
        try:
            if _format_of(connection):
                return connection
        except BaseException:
            connection.close()
            raise
        connection.close()
    return empty()


@contextmanager
def transaction(paths: Paths) -> Iterator[sqlite3.Connection]:
    """One atomic change. The caller holds the workspace's lock."""
    with closing(_connect(paths.catalog.as_uri())) as connection:
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute(f"PRAGMA cache_size = -{WRITE_CACHE_KIB}")
        connection.execute("BEGIN IMMEDIATE")
        if not _format_of(connection):
            for statement in SCHEMA.split(";"):
                connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {FORMAT}")
        yield connection
        connection.execute("COMMIT")


def vacuum(paths: Paths) -> None:
    with closing(_connect(paths.catalog.as_uri())) as connection:
        connection.execute("VACUUM")


def set_aside(paths: Paths) -> Path:
    """Move a corrupt catalog out of the way, keeping every byte."""
    names = (paths.private / f"catalog.corrupt-{number}" for number in count(1))
    target = next(name for name in names if not name.exists())
    leftover = Path(f"{paths.catalog}-journal")
    if leftover.exists():
        os.replace(leftover, f"{target}-journal")
    os.replace(paths.catalog, target)
    return target


def _connect(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    connection.row_factory = sqlite3.Row
    # Outside git a private store can come from anywhere, and its journal holds SQL.
    connection.set_authorizer(_no_other_files)
    return connection


def _no_other_files(action: int, name: str | None, *_: str | None) -> int:
    """VACUUM attaches a nameless temporary database; nothing else may attach anything."""
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_ATTACH and name != "" else sqlite3.SQLITE_OK


def _format_of(connection: sqlite3.Connection) -> int:
    found: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if found > FORMAT:
        raise newer_format("The private catalog", found)
    return found
