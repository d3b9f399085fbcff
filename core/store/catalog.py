"""The private SQLite catalog as a whole.

It uses the rollback journal, because a database in WAL mode cannot be read where nothing can be written.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

from compound_memory.core.store.paths import Paths
from compound_memory.core.store.portable import rename, sqlite_uri
from compound_memory.core.store.settings import newer_format
from compound_memory.core.store.tables import (
    Connection,
    Reader,
    asked,
    candidate_scopes,
    candidates,
    habits,
    lineage,
    links,
    marks,
    page_images,
    quotes,
    receipts,
    repetitions,
    sessions,
    sources,
    verdicts,
)

FORMAT = 1
BUSY_SECONDS = 60
SET_ASIDE_PATTERN = "catalog.corrupt-*"
# Readers are shut out once a transaction spills to the file, so a large import keeps this much in memory first.
WRITE_CACHE_KIB = 64_000

_TABLES = (asked, candidates, lineage, links, marks, page_images, quotes, receipts, sessions, sources)
SCHEMA = "".join(module.SCHEMA for module in _TABLES)
# Tables that an older catalog may lack. A writer creates them, and until then a reader sees empty stand-ins.
#
_ADDED = asked.ADDED | candidates.ADDED | candidate_scopes.ADDED | habits.ADDED | repetitions.ADDED | verdicts.ADDED
_GROWING = ("receipts", "candidates", "quotes", "links")


def probe(db: Reader) -> None:
    """Query the catalog once, so that a corrupt or newer one fails now and not halfway through some work."""
    db.rows("SELECT 1 FROM receipts, candidates LIMIT 1")


def is_intact(db: Reader) -> bool:
    return [row[0] for row in db.rows("PRAGMA quick_check")] == ["ok"]


def high_water(db: Reader) -> list[int | None]:
    """The last row of each growing table, which changes with every private decision and proposal."""
    return [db.rows(f"SELECT max(rowid) FROM {table}")[0][0] for table in _GROWING]


def is_corruption(error: sqlite3.DatabaseError) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or str(error).startswith(
        ("no such table", "Could not decode", "unsupported file format")
    )


def empty() -> Connection:
    connection = _connect(":memory:")
    connection.executescript(SCHEMA)
    add_missing_tables(connection)
    return connection


def add_missing_tables(connection: Connection, *, in_memory: bool = False) -> None:
    present = {row[0] for row in connection.execute("SELECT name FROM sqlite_master")}
    for name in sorted(_ADDED.keys() - present):
        create = "CREATE TEMP TABLE" if in_memory else "CREATE TABLE"
        connection.execute(f"{create} {name} ({_ADDED[name]})")


def open_for_reading(paths: Paths) -> Connection:
    """The catalog, or an empty one where there is none. Never creates a file."""
    if paths.catalog.is_file():
        # "rw" falls back to read-only, and lets SQLite undo what a killed writer left half done.
        connection = _connect(f"{sqlite_uri(paths.catalog)}?mode=rw")
        try:
            if _format_of(connection):
                connection.execute("PRAGMA temp_store = MEMORY")
                add_missing_tables(connection, in_memory=True)
                return connection
        except BaseException:
            connection.close()
            raise
        connection.close()
    return empty()


@contextmanager
def transaction(paths: Paths) -> Iterator[Connection]:
    """One atomic change. The caller holds the workspace's lock."""
    with closing(_connect(sqlite_uri(paths.catalog))) as connection:
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute(f"PRAGMA cache_size = -{WRITE_CACHE_KIB}")
        connection.execute("BEGIN IMMEDIATE")
        if not _format_of(connection):
            for statement in SCHEMA.split(";"):
                connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {FORMAT}")
        add_missing_tables(connection)
        candidate_scopes.migrate(connection)
        yield connection
        connection.execute("COMMIT")


def vacuum(paths: Paths) -> None:
    with closing(_connect(sqlite_uri(paths.catalog))) as connection:
        connection.execute("VACUUM")


def set_aside(paths: Paths) -> Path:
    """Move a corrupt catalog out of the way, keeping every byte."""
    names = (paths.private / f"catalog.corrupt-{number}" for number in count(1))
    target = next(name for name in names if not name.exists())
    leftover = Path(f"{paths.catalog}-journal")
    if leftover.exists():
        rename(leftover, Path(f"{target}-journal"))
    rename(paths.catalog, target)
    return target


def _connect(uri: str) -> Connection:
    connection = Connection(uri, uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    connection.row_factory = sqlite3.Row
    # Outside git a private store can come from anywhere, and its journal holds SQL.
    connection.set_authorizer(_no_other_files)
    return connection


def _no_other_files(action: int, name: str | None, *_: str | None) -> int:
    """An SQLite authorizer that refuses to attach any database but VACUUM's nameless temporary one."""
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_ATTACH and name != "" else sqlite3.SQLITE_OK


def _format_of(connection: Connection) -> int:
    found: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if found > FORMAT:
        raise newer_format("The private catalog", found, FORMAT)
    return found
