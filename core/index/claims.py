"""The index of facts, entries and the user's files: one file for each state of the records, written once.

So no reader waits for a writer, and a branch or worktree in a state that was seen before has nothing to index.
A new state starts from a copy of the last one.
"""

from __future__ import annotations

import os
import sqlite3
import time
from contextlib import closing, suppress

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.index import last_used
from compound_memory.core.index.database import DAMAGE, FORMAT, may_write
from compound_memory.core.index.states import State, delete, put
from compound_memory.core.index.tables import PURGES, Tables, open_unchanging

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from datetime import datetime
    from pathlib import Path
    from typing import TypeVar

    from compound_memory.core.store.paths import Paths
    from compound_memory.core.text.scope import Scope

    T = TypeVar("T")

# Beside those that a checkout is in.
SPARE_STATES = 4
UNFINISHED_SECONDS = 3600
MOST_PULLED_FILES = 200
_FILES = "index-claims-*.db"


def open_claims(
    paths: Paths, home: Path, now: datetime, state: State | None = None, *, afresh: bool = False
) -> sqlite3.Connection:
    """An index that matches the records. With `afresh`, every saved one is taken to be damaged."""
    state = state or State(paths, home, FORMAT)
    if afresh:
        delete(paths.private.glob(_FILES))
    file = paths.private / state.file_name
    if not afresh and os.path.isfile(file):
        db = open_unchanging(str(file))
        if not state.is_noted:
            with suppress(OSError):
                _arrive(paths, home, now, state, Tables(db).note(PURGES))
        return db
    if state.is_noted:
        state.read_digests()
    db = _built(paths, home, now, state, afresh)
    if may_write(paths) and state.is_settled():
        with suppress(OSError):
            paths.make_private()
            put(paths.private / state.file_name, db.serialize())
            _arrive(paths, home, now, state, Tables(db).note(PURGES))
    return db


def ask_claims(paths: Paths, home: Path, now: datetime, ask: Callable[[Tables], T], state: State | None = None) -> T:
    try:
        with closing(open_claims(paths, home, now, state)) as db:
            return ask(Tables(db))
    except DAMAGE:
        with closing(open_claims(paths, home, now, afresh=True)) as db:
            return ask(Tables(db))


def index_with_pulled(paths: Paths, state: State) -> Tables | None:
    """A stand-in that answers as the index of this state would; None unless an ordinary pull is all that it lacks."""
    added = state.files_added()
    if not state.noted or not 0 < len(added) <= MOST_PULLED_FILES or paths.journal.exists():
        return None
    from compound_memory.core.index.pulled import work_in

    with suppress(*DAMAGE, OSError, AttributeError, RecursionError, CompoundMemoryError):
        if db := _copy_of([paths.private / state.noted["index"]]):
            work_in(Tables(db), state, added)
            return Tables(db)
    return None


def index_of_some(paths: Paths, home: Path, now: datetime, state: State, only: Callable[[Scope], bool]) -> Tables:
    """A stand-in whose facts are those with such a scope, and which is quick to build however many others exist."""
    from compound_memory.core.index.claims_update import update_claims
    from compound_memory.core.index.refreshing import snapshot_at

    index = Tables(_empty())
    with closing(snapshot_at(paths, home, now)) as snapshot:
        update_claims(index, snapshot, state, only)
    return index


def keep_up(paths: Paths, home: Path, now: datetime) -> None:
    """Update the index after a write, to spare the next hook, if memory is being read in this checkout."""
    if (paths.private / last_used.last_used_name(str(paths.root))).exists():
        ask_claims(paths, home, now, lambda index: None)


def _built(paths: Paths, home: Path, now: datetime, state: State, afresh: bool) -> sqlite3.Connection:
    from compound_memory.core.index.claims_update import purges_in, update_claims
    from compound_memory.core.index.refreshing import snapshot_at

    with closing(snapshot_at(paths, home, now)) as snapshot:
        own = [paths.private / state.noted["index"]] if state.noted else []
        db = None if afresh else _copy_of([*own, *_newest_first(paths, _FILES)])
        # Deleted words linger in FTS5, so a purge starts from nothing.
        if db is None or Tables(db).note(PURGES) != purges_in(snapshot):
            db = _empty()
        db.execute("BEGIN")
        update_claims(Tables(db), snapshot, state)
        db.execute("COMMIT")
    return db


def _empty() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", isolation_level=None)
    Tables(db).create()
    db.execute(f"PRAGMA user_version = {FORMAT}")
    return db


def _copy_of(files: list[Path]) -> sqlite3.Connection | None:
    """The first of these that can be read and has this release's format, in memory."""
    for file in files:
        with suppress(OSError):
            if content := file.read_bytes():
                db = sqlite3.connect(":memory:", isolation_level=None)
                db.deserialize(content)
                if db.execute("PRAGMA user_version").fetchone()[0] == FORMAT:
                    return db
    return None


def _arrive(paths: Paths, home: Path, now: datetime, state: State, purges: str) -> None:
    """Note the checkout's new state, and delete what is no longer wanted."""
    file = paths.private / state.file_name
    if set(purges.split()) - set(state.noted["purges"].split() if state.noted else ()):
        # A purge came with a pull, and any index may hold its words. A checkout's first call cannot tell when it came.
        unwanted = paths.private.glob("index-*" if state.noted else f"index-{paths.checkout}[-.]*")
        delete(other for other in unwanted if other != file)
    if purges != (state.noted["purges"] if state.noted else ""):
        from compound_memory.core.index.pulled_purges import follow_purges_if_free
        from compound_memory.core.index.refreshing import snapshot_at

        with closing(snapshot_at(paths, home, now)) as snapshot:
            follow_purges_if_free(snapshot, keep=file)
    state.note(purges)
    os.utime(file)
    in_use = set()
    for path in paths.private.glob(f"{last_used.PREFIX}*"):
        if (noted := last_used.read_last_used(str(path))) and os.path.isdir(noted["root"]):
            in_use.add(noted["index"])
        else:
            delete([path])
    delete([other for other in _newest_first(paths, _FILES) if other.name not in in_use][SPARE_STATES:])
    unfinished = paths.private.glob("index-unfinished-*")
    delete([path for path in unfinished if time.time() - path.stat().st_mtime > UNFINISHED_SECONDS])


def _newest_first(paths: Paths, pattern: str) -> list[Path]:
    dated = []
    for file in paths.private.glob(pattern):
        with suppress(OSError):
            dated.append((file.stat().st_mtime_ns, file))
    return [file for _, file in sorted(dated, reverse=True)]
