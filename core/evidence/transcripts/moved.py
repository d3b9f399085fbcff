"""Folders that a project may have been in before. They are only offered: a name does not prove whose they were."""

import os
from collections.abc import Collection, Container, Mapping
from pathlib import Path

from compound_memory.core.evidence.transcripts.discovery import discover, files_of
from compound_memory.core.evidence.transcripts.project import Project, slug_of

MAX_OFFERED = 5


class _Search(Project):
    """A stand-in project that owns no transcript, and notes the vanished folders that transcripts name."""

    def __init__(self, names: Collection[str], known: Container[Path]) -> None:
        super().__init__([], known)
        self._names = names
        self.found: set[Path] = set()

    def could_be_named(self, name: str) -> bool:
        return any(slug_of(wanted) in slug_of(name) for wanted in self._names)

    def has(self, directory: str) -> bool:
        if os.path.isabs(directory):
            named = [folder for folder in (Path(directory), *Path(directory).parents) if folder.name in self._names]
            self.found.update(folder for folder in named[-1:] if not os.path.lexists(folder))
        return False


def likely_folders(
    former: Collection[Path], names: Collection[str], home: Path, environ: Mapping[str, str], known: Container[Path]
) -> dict[Path, int]:
    """Vanished folders that are in `former` or have one of `names`, each with its transcripts that are not `known`."""
    search = _Search(names, known)
    files_of(search, home, environ)
    folders = [*(folder for folder in former if not os.path.lexists(folder)), *sorted(search.found)]
    counts: dict[Path, int] = {}
    for folder in dict.fromkeys(folders):
        if count := sum(path not in known for path in discover([folder], home, environ, known)):
            counts[folder] = count
        if len(counts) == MAX_OFFERED:
            break
    return counts
