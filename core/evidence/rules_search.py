"""Finding a project's rules files, and the files that they import."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from compound_memory.core.documents import rules_files
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.git import ignored_paths, project_folders
from compound_memory.core.store.intake_paths import SKIPPED_FOLDERS, checked_file, locator_of, read_whole
from compound_memory.core.store.paths import login_home
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import decode

_NOT_OURS = {*SKIPPED_FOLDERS, ".aiwg", "vendor", "third_party", "site-packages"}
_IMPORTED_SUFFIXES = (".md", ".mdc", ".markdown", ".txt")


def find_rules_files(snapshot: Snapshot) -> list[Path]:
    """Every agent's rules in the project, and Claude Code's own memory of it."""
    root, found = snapshot.root, list[Path]()
    ignored = ignored_paths(root) or set()
    for parent, folders, names in os.walk(root):
        here = Path(parent).relative_to(root)
        if here.parts and ".git" in (*folders, *names):  # Another repository, or a worktree.
            folders.clear()
            continue
        found += [root / here / name for name in sorted(names) if _is_rules_file((here / name).as_posix())]
        folders[:] = sorted(name for name in folders if _is_searched((here / name).as_posix(), ignored))
    return [*found, *_claude_memory(snapshot)]


def imported_by(snapshot: Snapshot, files: Sequence[Path], notes: list[str]) -> list[Path]:
    """The other files that these rules files import. `notes` gains each import that is not followed."""
    found, level = dict.fromkeys(files), list(files)
    for _ in range(rules_files.MAX_IMPORT_DEPTH):
        imported = (target for file in level for target in _imports_of(snapshot, file, notes))
        level = [target for target in dict.fromkeys(imported) if target not in found]
        found |= dict.fromkeys(level)
    return [file for file in found if file not in files]


def import_target(snapshot: Snapshot, folder: Path, written: str) -> Path:
    """The real path that `@written` means in a file of this folder."""
    is_in_home = written.startswith("~/")
    path = login_home(snapshot.workspace.environ) / written[2:] if is_in_home else folder / written
    return Path(os.path.realpath(path))


def _imports_of(snapshot: Snapshot, file: Path, notes: list[str]) -> Iterator[Path]:
    name = locator_of(snapshot.root, file) or file.name
    for written in rules_files.imports_in(decode(read_whole(file)).replace("\0", "")):
        target = import_target(snapshot, file.parent, written)
        is_text = written.lower().endswith(_IMPORTED_SUFFIXES) or rules_files.place_of(written)
        if not target.is_relative_to(snapshot.root):
            if is_text or written.startswith(("~/", "/", "../")):
                advice = f"`compound-memory ingest {written}` keeps it privately."
                notes.append(f"{name} imports {written}, which is outside the project and was not read. {advice}")
        elif not is_text:
            if os.path.isfile(target):
                notes.append(f"{name} imports {written}, which is not Markdown and was not read.")
        else:
            try:
                yield checked_file(snapshot.root, target)
            except CompoundMemoryError as error:
                notes.append(f"An import of {name} was not read. {error.message}")


def is_own_rules_file(locator: str) -> bool:
    return _is_rules_file(locator) and _NOT_OURS.isdisjoint(locator.split("/"))


def _is_rules_file(locator: str) -> bool:
    """Whether it is a rules file. Below the top, a lower-case `memory.md` or `agents.md` is taken for a page."""
    name = locator.rpartition("/")[2]
    could_be = name.startswith(".") or name.lower().endswith(_IMPORTED_SUFFIXES)
    if not could_be or (place := rules_files.place_of(locator)) is None:
        return False
    return place[0] + name != locator or not place[0] or name[0] == "." or name[0].isupper()


def _is_searched(folder: str, ignored: set[str]) -> bool:
    """Whether to look for rules in a folder. An agent's own is searched even if git ignores it."""
    if folder.rpartition("/")[2] in _NOT_OURS:
        return False
    inside = ("CLAUDE.md", "a.md", "rules/a.md", "steering/a.md")
    places = (rules_files.place_of(f"{folder}/{name}") for name in inside)
    return folder not in ignored or any(place and len(place[0]) < len(folder) for place in places)


def _claude_memory(snapshot: Snapshot) -> Iterator[Path]:
    environ = snapshot.workspace.environ
    settings = import_target(snapshot, snapshot.root, environ.get("CLAUDE_CONFIG_DIR") or "~/.claude")
    for project in project_folders(snapshot.root):
        folder = settings / "projects" / rules_files.claude_folder_name(str(project)) / "memory"
        yield from sorted(path for path in folder.glob("*.md") if not path.is_symlink())
