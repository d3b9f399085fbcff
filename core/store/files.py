"""Durable file writes, and the translation of the system's errors into ours."""

import errno
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.portable import rename

TEMPORARY_SUFFIX = ".cm-tmp"


def temporary_of(path: Path) -> Path:
    """The name under which `path` is written first. It is fixed, so that recovery can find it."""
    return path.with_name(f".{path.name}{TEMPORARY_SUFFIX}")


def replace_file(path: Path, chunks: Iterable[bytes]) -> None:
    """Put a whole, flushed file at `path`, or leave what was there. The caller flushes the folder."""
    _make_folder(path.parent)
    temporary = temporary_of(path)
    try:
        temporary.unlink(missing_ok=True)
        with temporary.open("xb") as stream:
            with suppress(FileNotFoundError):
                temporary.chmod(path.stat().st_mode & 0o777)
            stream.writelines(chunks)
            stream.flush()
            os.fsync(stream.fileno())
        rename(temporary, path)
    except BaseException:
        with suppress(OSError):
            temporary.unlink(missing_ok=True)
        raise


def flush_folders(paths: Iterable[Path]) -> None:
    """Make the names of `paths` durable. Windows cannot open a folder, and needs no such step."""
    if os.name == "nt":
        return
    for folder in sorted({path.parent for path in paths}):
        with suppress(FileNotFoundError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def write_durably(path: Path, content: bytes) -> None:
    replace_file(path, [content])
    flush_folders([path])


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        flush_folders([folder])


@contextmanager
def plain_errors() -> Iterator[None]:
    """Raise what the disk or SQLite reports as an error that names the cause and the next step."""
    try:
        yield
    except BrokenPipeError:
        raise
    except (OSError, sqlite3.DatabaseError) as error:
        raise explain(error) from error
    except UnicodeEncodeError as error:
        message = "The input holds bytes that are not text. Save it, or its name, as UTF-8 and try again."
        raise CompoundMemoryError("INVALID_TEXT", message) from error


def explain(error: OSError | sqlite3.DatabaseError) -> CompoundMemoryError:
    number = getattr(error, "errno", None)
    sqlite_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    place = getattr(error, "filename", None) or "the store"
    if number in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or sqlite_code == sqlite3.SQLITE_FULL:
        return CompoundMemoryError("DISK_FULL", "The disk is full. Nothing was lost. Free some space and try again.")
    if number in (errno.EACCES, errno.EPERM, errno.EROFS) or sqlite_code in (
        sqlite3.SQLITE_READONLY,
        sqlite3.SQLITE_CANTOPEN,
    ):
        return CompoundMemoryError(
            "READ_ONLY", f"No permission for {place}: it is read-only or not yours. Fix its permissions and try again."
        )
    if number == errno.ENOENT:
        return CompoundMemoryError("ENOENT", f"{place} does not exist. Check the path.")
    if sqlite_code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        return busy()
    cause = getattr(error, "strerror", None) or error
    return CompoundMemoryError("IO_ERROR", f"Could not use {place}: {cause}. Fix that and run the command again.")


def busy() -> CompoundMemoryError:
    return CompoundMemoryError("BUSY", "Another compound-memory process is still writing. Try again when it ends.")
