"""Moving a private store into git's folder, for a project that was set up before `git init`.

In the work tree the store is an ignored folder, which `git clean -x` deletes. Whenever this is killed, one whole store
is found: the one in git's folder if it is there, and else the old one.
"""

import errno
import os
import shutil
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock

from compound_memory.core.store.files import flush_folders
from compound_memory.core.store.places import ORIGIN_MARK
from compound_memory.core.store.portable import IS_WINDOWS, rename

LOCK = "lock"


def move_into_git(old: Path, new: Path) -> None:
    """Move the private store into git's folder. Never waits or fails: if it cannot, a later command does it."""
    with suppress(OSError):  # filelock's Timeout is one.
        new.parent.mkdir(mode=0o700, exist_ok=True)
        with FileLock(old / LOCK, timeout=0) as lock:
            if not new.exists():
                _move(old, new, lock)
            if _is_copy_of(new, old):
                _delete(old)


def _is_copy_of(new: Path, old: Path) -> bool:
    """Whether `new` was copied from `old`: it has that store's mark, and not its own inode."""
    try:
        mark = (new / ORIGIN_MARK).read_bytes()
        return mark == (old / ORIGIN_MARK).read_bytes() and mark != str(new.stat().st_ino).encode()
    except OSError:
        return False


def _move(old: Path, new: Path, lock: BaseFileLock) -> None:
    if IS_WINDOWS and old.stat().st_dev == new.parent.stat().st_dev:
        lock.release()  # Windows renames no folder in which a file is open, which also keeps writers safe.
    try:
        os.rename(old, new)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _copy(old, new)
    flush_folders([old, new])


def _copy(old: Path, new: Path) -> None:
    """Copy the store whole or not at all, for when git's folder is on another disk."""
    unfinished = new.parent.with_name(f"{new.parent.name}-{new.name}.unfinished")  # not among the stores
    shutil.rmtree(unfinished, ignore_errors=True)
    shutil.copytree(old, unfinished, symlinks=True, ignore=shutil.ignore_patterns(LOCK), copy_function=_copy_durably)
    flush_folders(unfinished.rglob("*"))
    rename(unfinished, new)


def _copy_durably(source: str, target: str) -> None:
    with open(source, "rb") as reader, open(target, "xb") as writer:
        shutil.copyfileobj(reader, writer)
        writer.flush()
        os.fsync(writer.fileno())


def _delete(old: Path) -> None:
    """Delete the old store. Its mark goes last, so that what a kill leaves is still known as ours."""
    for path in old.iterdir():
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif path.name not in (ORIGIN_MARK, LOCK):
            path.unlink()
    shutil.rmtree(old)
