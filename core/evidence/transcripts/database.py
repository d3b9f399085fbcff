"""Reading another tool's SQLite file without leaving anything beside it."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.transcripts.source import parse_line
from compound_memory.core.evidence.transcripts.transcript import MAX_DOCUMENT_BYTES, unreadable
from compound_memory.core.store.portable import sqlite_uri


@contextmanager
def connect(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with ExitStack() as stack:
            log = Path(f"{path}-wal")
            options = "mode=ro"
            if not log.is_file() or not log.stat().st_size:
                options += "&immutable=1"
            elif not Path(f"{path}-shm").exists():
                # Recent rows are in the log, and to read it SQLite would create an index file beside it.
                copy = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "copy.db"
                shutil.copyfile(log, f"{copy}-wal")
                path = shutil.copyfile(path, copy)
            database = stack.enter_context(
                closing(sqlite3.connect(f"{sqlite_uri(path.absolute())}?{options}", uri=True))
            )
            database.text_factory = lambda data: data.decode(errors="replace")
            database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_DOCUMENT_BYTES)
            database.execute("PRAGMA trusted_schema = OFF")
            yield database
    except (sqlite3.Error, OSError, UnicodeError) as error:
        raise unreadable("the database is damaged, locked or of an unknown layout") from error


def json_in(column: object) -> object:
    """The JSON value in a column of text or bytes, or None if there is none."""
    data = column.encode() if isinstance(column, str) else column
    return parse_line(data) if isinstance(data, bytes) else None


def tables(database: sqlite3.Connection) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def require(database: sqlite3.Connection, names: set[str]) -> None:
    """Refuse a database without these tables; a view of the same name could compute for ever."""
    if not names <= tables(database):
        raise unreadable("the database holds no sessions")


def has_tables(path: Path, names: set[str]) -> bool:
    try:
        with connect(path) as database:
            return names <= tables(database)
    except CompoundMemoryError:
        return False
