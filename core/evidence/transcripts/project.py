"""The project whose transcripts are looked for."""

import os
import re
from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from compound_memory.core.evidence.transcripts.transcript import belongs

SUBFOLDER_DEPTH = 3
MAX_SUBFOLDERS = 2000

_NOT_SOURCE = frozenset({"node_modules", "vendor", "venv", "target", "build", "dist", "__pycache__"})
_SLUG_COMPARED = 150  # Claude Code cuts a long name at 200 characters and adds a hash.


def children(folder: Path) -> list[Path]:
    """What a folder holds; nothing if it is missing or closed to us."""
    try:
        return [folder / name for name in sorted(os.listdir(folder))]
    except (OSError, ValueError):
        return []


def slug_of(name: object) -> str:
    """A path as tools name folders after it, with the differences between the tools evened out."""
    return re.sub("[^a-zA-Z0-9]+", "-", str(name)).strip("-").lower()


def _named(folder: Path, slug: str) -> Iterator[Path]:
    """The existing directories below `folder` that have this slug."""
    for child in children(folder):
        name = slug_of(child.name)
        if name and (slug == name or slug.startswith(f"{name}-")) and os.path.isdir(child):
            yield from [child] if slug == name else _named(child, slug[len(name) + 1 :])


def _plain_subfolders(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
    except OSError:
        return []
    paths = [folder / name for name in sorted(names) if not name.startswith(".") and name not in _NOT_SOURCE]
    return [path for path in paths if not os.path.lexists(path / ".git")]


class Project:
    def __init__(self, folders: Sequence[Path], known: Container[Path]) -> None:
        self.folders = folders
        self.known = known
        self.spellings = {*folders, *(Path(os.path.realpath(folder)) for folder in folders)}
        self._slugs = {slug_of(folder) for folder in self.spellings}
        self._verdicts: dict[str, bool] = {}

    def has(self, directory: str) -> bool:
        if directory not in self._verdicts:
            self._verdicts[directory] = belongs(directory, self.folders)
        return self._verdicts[directory]

    def could_be_named(self, name: str) -> bool:
        """Whether a tool's folder may be ours or a subfolder's. Slugs are lossy, so this only rules out."""
        slug = slug_of(name)
        return any(slug.startswith(ours[:_SLUG_COMPARED]) for ours in self._slugs)

    def alone_is_named(self, name: str) -> bool:
        """Whether every directory on this machine that a tool's folder could be named after is ours."""
        slug = slug_of(name)
        anchors = {Path(folder.anchor) for folder in self.spellings}
        places = [place for top in anchors for place in _named(top, slug.removeprefix(slug_of(top)).lstrip("-"))]
        return (bool(places) or slug in self._slugs) and all(self.has(str(place)) for place in places)

    @cached_property
    def subfolders(self) -> list[Path]:
        """The nearest subfolders, for tools that leave no other trace of where they were started."""
        found: list[Path] = []
        level = list(self.folders)
        for _ in range(SUBFOLDER_DEPTH):
            level = [path for folder in level for path in _plain_subfolders(folder)][: MAX_SUBFOLDERS - len(found)]
            found += level
        return found
