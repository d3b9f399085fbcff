"""The disposable FTS5 index: how it is opened, healed and kept current."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Callable
from functools import cache
from pathlib import Path

from compound_memory.core.index.scan import stamp_watched
from compound_memory.core.index.tables import Tables
from compound_memory.core.store.paths import Paths
from compound_memory.core.store.portable import sqlite_uri

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    from compound_memory.core.index.indexing import Refresh

    T = TypeVar("T")

# Raise this when the schema, the terms, the passages or the content guards change: every index is then rebuilt.
FORMAT = 15
BUSY_SECONDS = 30.0
# What a hook may wait for, and how many pages it may index.
BRIEF_SECONDS, FEW_SOURCES = 0.05, 25
# Damage that SQLite cannot see shows as rows that do not parse. A fault of ours recurs when the index is made again.
DAMAGE = (sqlite3.DatabaseError, ValueError, LookupError, TypeError)
# Notes that name the project's own files which an index holds, and say how they were when it read them.
WATCHED, WATCHED_STAMP = "watched", "watched stamp"

_UNAVAILABLE = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PERM,
)


def consult(
    paths: Paths, file: Path, signature: str, refresher: Callable[[], Refresh], ask: Callable[[Tables], T]
) -> T:
    """Call `ask` on an index that matches `signature`: the file, a rebuilt file, or failing those one in memory."""
    refresher = cache(refresher)
    if not os.path.exists(file):
        refresher()  # A store of a newer format is refused here, before anything is created.
    for _ in range(2 if may_write(paths) else 0):
        try:
            paths.make_private()
            return _ask_current(_connect(file), paths.root, signature, refresher, ask)
        except DAMAGE as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _UNAVAILABLE or not _discard(file):
                break
        except OSError:
            break
    try:
        return _ask_current(_copy_in_memory(file), paths.root, signature, refresher, ask)
    except DAMAGE:
        return _ask_current(_connect(":memory:"), paths.root, signature, refresher, ask)


def consult_at_once(
    paths: Paths, file: Path, signature: str, refresher: Callable[[], Refresh], ask: Callable[[Tables], T]
) -> T | None:
    """Call `ask` without waiting. None if the index is busy, damaged or far behind, which `consult` puts right."""
    try:
        paths.make_private()
        db = sqlite3.connect(file, timeout=BRIEF_SECONDS, isolation_level=None)
        return _ask_current(db, paths.root, signature, refresher, ask, most_sources=FEW_SOURCES)
    except (*DAMAGE, OSError):
        return None


def may_write(paths: Paths) -> bool:
    """Whether a read may save an index. Outside git, a folder that has no memory is not given one by a read."""
    return paths.in_git or paths.private.parent.is_dir()


def _ask_current(
    db: sqlite3.Connection,
    root: Path,
    signature: str,
    refresher: Callable[[], Refresh],
    ask: Callable[[Tables], T],
    most_sources: int | None = None,
) -> T:
    # The check and the question share a transaction, so no process with an older view can write between them.
    index = Tables(db)

    def is_current() -> bool:
        if index.note("signature") != signature:
            return False
        watched = index.note(WATCHED)
        return not watched or stamp_watched(root, json.loads(watched)) == index.note(WATCHED_STAMP)

    step = None
    try:
        db.execute("BEGIN")
        if _has_schema(db) and is_current():
            return ask(index)
        db.execute("ROLLBACK")
        if most_sources is not None:
            db.execute("BEGIN IMMEDIATE")  # Finding a writer costs far less than loading the owners.
            db.execute("ROLLBACK")
        step = refresher()
        db.execute("PRAGMA secure_delete = ON")
        while True:
            # Batches commit one by one, so a process that is stopped early still leaves less for the next.
            db.execute("BEGIN IMMEDIATE")
            if not _has_schema(db):
                index.create()
                db.execute(f"PRAGMA user_version = {FORMAT}")
            if most_sources is not None and step.pending(index) > most_sources:
                raise TimeoutError("the index is far behind")
            if is_current() or step(index):
                index.set_note("signature", signature)
                answer = ask(index)
                db.execute("COMMIT")
                return answer
            index.set_note("signature", "")
            db.execute("COMMIT")
    finally:
        if step:
            step.close()
        db.close()


def _has_schema(db: sqlite3.Connection) -> bool:
    found = db.execute("PRAGMA user_version").fetchone()[0]
    if found not in (0, FORMAT):
        raise sqlite3.DatabaseError("the index has another format")
    return bool(found)


def _connect(file: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(file, timeout=BUSY_SECONDS, isolation_level=None)


def _copy_in_memory(file: Path) -> sqlite3.Connection:
    """Copy an index that cannot be written into memory, which spares indexing every page again."""
    source = sqlite3.connect(f"{sqlite_uri(file)}?mode=ro", uri=True, timeout=0, isolation_level=None)
    try:
        source.execute("BEGIN")
        _has_schema(source)  # Takes the read lock, or fails: a backup would wait for it for ever.
        memory = _connect(":memory:")
        source.backup(memory)
        return memory
    finally:
        source.close()


def _discard(file: Path) -> bool:
    for name in (f"{file}-journal", file):
        try:
            os.unlink(name)
        except FileNotFoundError:
            continue
        except OSError:
            return False
    return True
