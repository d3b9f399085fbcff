"""Files that a person names on the command line."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.locators import is_protected
from compound_memory.core.store.git import ignored_paths, require_git
from compound_memory.core.store.snapshot import MAX_FILE_BYTES, Snapshot

MAX_FILES = 100_000
SKIPPED_FOLDERS = {".git", ".hg", ".obsidian", ".trash", ".venv", "node_modules", "__pycache__", "__MACOSX"}


def locator_of(root: Path, path: Path) -> str | None:
    """The project-relative locator of `path`, or None if it lies elsewhere."""
    real = path.resolve()
    return real.relative_to(root).as_posix() if real.is_relative_to(root) else None


def is_ignored(snapshot: Snapshot, locator: str) -> bool:
    """Whether git ignores this path. Where it ignores the store as well, nothing reaches a tracked file."""

    def load() -> set[str]:
        ignored = ignored_paths(snapshot.root) if snapshot.paths.in_git else set()
        if ignored is None:
            require_git(snapshot.root)
            raise CompoundMemoryError("GIT_FAILED", "Git could not say which files it ignores. Check `git status`.")
        return ignored - {"."} if ignored.isdisjoint((".", ".aiwg")) else set()

    path = PurePosixPath(locator)
    return not snapshot.memo("ignored paths", load).isdisjoint(map(str, (path, *path.parents)))


def has_private_name(path: str) -> bool:
    """Whether it is named like one person's own rules file: `CLAUDE.local.md`, `AGENTS.override.md`."""
    return bool(re.search(r"\.(?:local|override|personal|private)\.[a-z]++$", path, re.IGNORECASE))


def is_private_file(snapshot: Snapshot, locator: str | None) -> bool:
    """Whether a file is the user's alone: it lies outside the project, git ignores it, or its name says so."""
    return locator is None or has_private_name(locator) or is_ignored(snapshot, locator)


def checked_file(root: Path, path: Path, *, outside: bool = False) -> Path:
    """The real path of a file that may be taken in: not a credential file, and in the project unless `outside`."""
    real = regular_file(root, path)
    locator = locator_of(root, real)
    if locator is None and not outside:
        raise CompoundMemoryError(
            "OUTSIDE_PROJECT",
            f"{path} is outside the project. Copy it in, or use `sessions sync` or `wiki add`, which take any path.",
        )
    if is_protected(locator or real.name) or is_protected(path.name) or ".git" in (locator or "").split("/"):
        raise CompoundMemoryError(
            "PROTECTED_PATH",
            f"{path} is the kind of file that holds credentials, so it is never taken in. Leave it out.",
        )
    return real


def regular_file(root: Path, path: Path) -> Path:
    """The real path of a file, whatever its name. A link may never lead out of the project."""
    real = _followed(root, path)
    if not real.is_file():
        raise CompoundMemoryError("NOT_A_FILE", f"{path} is not a regular file. Name a file.")
    return real


def read_whole(path: Path) -> bytes:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise CompoundMemoryError("TOO_LARGE", f"{path} is over {MAX_FILE_BYTES >> 20} MB. Split it.")
    return path.read_bytes()


def files_under(root: Path, paths: Sequence[Path]) -> Iterator[tuple[Path, Path | None]]:
    """Each file named, and each file in a folder named, with that folder. Linked folders are not entered."""
    seen = 0
    for path in paths:
        real = _followed(root, path)
        if not real.is_dir():
            yield path, None
            continue
        for parent, folders, names in os.walk(real):
            folders[:] = sorted(name for name in folders if name not in SKIPPED_FOLDERS and name != ".aiwg")
            seen += len(names)
            if seen > MAX_FILES:
                raise CompoundMemoryError("TOO_MANY", f"{path} holds over {MAX_FILES:,} files. Name a smaller folder.")
            for name in sorted(names):
                yield Path(parent, name), real


def _followed(root: Path, path: Path) -> Path:
    if not path.exists():
        raise CompoundMemoryError("ENOENT", f"{path} does not exist. Check the path.")
    real, written = path.resolve(), Path(os.path.abspath(path))
    if not real.is_relative_to(root) and any(folder.resolve() == root for folder in written.parents):
        raise CompoundMemoryError(
            "OUTSIDE_PROJECT", f"{path} is a link that leads out of the project. Name the real file if you mean it."
        )
    return real
