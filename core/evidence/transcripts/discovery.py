"""Finding a project's transcripts, and no other project's."""

import os
from collections.abc import Collection, Container, Mapping, Sequence
from pathlib import Path

from compound_memory.core.evidence.transcripts import locations
from compound_memory.core.evidence.transcripts.project import Project, slug_of

_FINDERS = (
    locations.claude_code_files,
    locations.codex_files,
    locations.gemini_files,
    locations.cursor_files,
    locations.copilot_files,
    locations.opencode_files,
    locations.files_in_project,
)

MAX_OFFERED = 5


def discover(
    folders: Sequence[Path], home: Path, environ: Mapping[str, str], known: Container[Path] = ()
) -> list[Path]:
    """The transcripts of sessions started in `folders` (a project's root and worktrees) or below them.

    Files in `known` are taken to be this project's without being opened.
    """
    return files_of(Project(folders, known), home, environ)


def files_of(project: Project, home: Path, environ: Mapping[str, str]) -> list[Path]:
    found = {path for finder in _FINDERS for path in finder(project, home, environ)}
    return sorted(filter(os.path.isfile, found))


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
