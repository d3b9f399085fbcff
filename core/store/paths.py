"""Where a workspace keeps things. Standard library only: the warm path imports this."""

import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store import places
from compound_memory.core.store.places import ORIGIN_MARK

SETTINGS = places.SETTINGS
FACTS = ".aiwg/memory/facts"
ENTRIES = ".aiwg/context/compound-memory/entries"
WIKI = ".aiwg/wiki"
RAW = ".aiwg/wiki/raw"
RECEIPTS = ".aiwg/memory/compound-memory/receipts"
OUTPUTS = ".aiwg/memory/compound-memory/outputs"
STATEMENTS = ".aiwg/memory/compound-memory/statements"
SCOPES = ".aiwg/memory/compound-memory/scopes"
RECORD_FOLDERS = (FACTS, ENTRIES, OUTPUTS, STATEMENTS, SCOPES)
LOCAL_PRIVATE = ".aiwg/private"
DISCARDED = "discarded"  # in the private store

LINE_VIEW = ".aiwg/memory/line-memory.txt"
LINE_SIDECAR = ".aiwg/memory/line-memory.meta.json"
CONTEXT_VIEW = ".aiwg/context/compound-memory/context.json"
WIKI_INDEX = ".aiwg/wiki/index.md"
VIEWS = (LINE_VIEW, LINE_SIDECAR, CONTEXT_VIEW, WIKI_INDEX)
LOG_VIEW = ".aiwg/wiki/.log.jsonl"  # a view only where `use` found no such log
PURGE_JOURNAL = "compound-memory.journal.v2"

PERSONAL = "personal:"  # begins the locator of a file among the user's personal facts
PERSONAL_HANDLE = "lm_my"
RECORD_PREFIXES = (*RECORD_FOLDERS, PERSONAL)


def is_personal(ref: str) -> bool:
    """Whether this handle, scope or locator is of a personal fact, which must reach nothing that is shared."""
    return PERSONAL_HANDLE in ref and bool(re.fullmatch(rf"([\w-]+:)?{PERSONAL_HANDLE}[0-9a-f-]{{6,}}", ref))


class Paths:
    """One checkout of one project. Worktrees share `private` and differ in `checkout`."""

    def __init__(self, root: Path, private: Path, checkout: str, in_git: bool, folder: str = ".") -> None:
        self.root = root
        self.private = private
        self.checkout = checkout
        self.in_git = in_git
        self.folder = folder  # from the top of the work tree
        self.settings = root / SETTINGS
        self.facts = root / FACTS
        self.entries = root / ENTRIES
        self.receipts = root / RECEIPTS
        self.wiki = root / WIKI
        self.journal = private / "journal.json"
        self.catalog = private / "catalog.sqlite"
        self.index = private / f"index-{checkout}.sqlite"
        self.model_calls = private / "model-calls.json"
        self.packs = private / "packs"

    def is_purging(self) -> bool:
        """Whether a purge of shared memory is confirmed and unfinished. It may not have changed a file yet."""
        try:
            with open(self.journal, "rb") as stream:
                return PURGE_JOURNAL.encode() in stream.read(80)
        except OSError:
            return False

    def follow_move(self) -> bool:
        """Point at the store's new place if it has moved, as it does after `git init`. True if it had."""
        if self.private != self.root / LOCAL_PRIVATE or (now := locate(self.root)).private == self.private:
            return False
        vars(self).update(vars(now))
        return True

    def make_private(self) -> None:
        """Create the private store, readable by its owner alone and invisible to git."""
        self.follow_move()
        if (self.private / ORIGIN_MARK).exists():
            return
        self.private.parent.mkdir(mode=0o700 if self.in_git else 0o777, parents=True, exist_ok=True)
        self.private.mkdir(mode=0o700, exist_ok=True)
        (self.private / ".gitignore").write_bytes(b"*\n")
        (self.private / ORIGIN_MARK).write_bytes(str(self.private.stat().st_ino).encode())


def find_root(start: Path) -> Path:
    """The nearest folder at or above `start` that has memory or is a repository's top; else `start`."""
    start = start.resolve()
    marks = (SETTINGS, ".git", WIKI, ".aiwg/memory", ".aiwg/context")
    for folder in (start, *start.parents):
        if any(os.path.lexists(os.path.join(folder, mark)) for mark in marks):
            return folder
    return start


def locate(root: Path) -> Paths:
    root = root.resolve()
    if not root.is_dir():
        raise CompoundMemoryError("NO_SUCH_FOLDER", f"{root} is not a folder. Check the path given to --root.")
    inside(root, ".aiwg")
    local = root / LOCAL_PRIVATE
    repository = _repository(root)
    if repository is None:
        if os.access(local, os.R_OK) and any(entry.is_symlink() for entry in os.scandir(local)):
            raise CompoundMemoryError("UNSAFE_PATH", f"{LOCAL_PRIVATE} holds a symbolic link. Remove the link.")
        return Paths(root, inside(root, LOCAL_PRIVATE), "main", in_git=False)
    top, git_dir, common = repository
    project = root.relative_to(top).as_posix()
    private = places.find_store(common / "compound-memory", top, project)
    if _made_here(local):  # The project was set up before `git init`.
        from compound_memory.core.store.into_git import move_into_git

        move_into_git(local, private)
        if not private.exists():
            private = local
    return Paths(
        root, private, "main" if git_dir == common else places.short_digest(git_dir.name), in_git=True, folder=project
    )


def inside(base: Path, locator: str) -> Path:
    """The path of `locator` below `base`, refusing any that could lead elsewhere, since clones are untrusted."""
    parts = locator.split("/")
    if any(part.lower() in ("", ".", "..", ".git") or "\0" in part or _is_windows_trap(part) for part in parts):
        raise CompoundMemoryError("UNSAFE_PATH", f"{locator} is not a plain path inside the project. Correct it.")
    path = os.fspath(base)
    for part in parts:
        path = os.path.join(path, part)
        if os.path.islink(path):
            raise CompoundMemoryError(
                "UNSAFE_PATH", f"{locator} passes through a symbolic link. Replace the link with a real file or folder."
            )
    return Path(path)


def user_home(environ: Mapping[str, str]) -> Path:
    """The folder of the user's own settings and memory: platformdirs' configuration folder unless overridden."""
    if chosen := environ.get("COMPOUND_MEMORY_HOME"):
        return Path(chosen)
    if sys.platform == "linux":  # Spelled out to spare the warm path an import.
        return Path(environ.get("XDG_CONFIG_HOME") or login_home(environ) / ".config") / "compound-memory"
    from platformdirs import user_config_path

    return user_config_path("compound-memory", appauthor=False)


def personal_root(paths: Paths, home: Path) -> Path:
    """Where the user keeps personal facts under this project's workspace id. The warm path parses no TOML."""
    try:
        settings = paths.settings.read_bytes() if paths.settings.is_file() else b""
    except OSError:
        settings = b""
    found = re.search(rb"""(?m)^[ \t]*workspace_?[iI]d[ \t]*=[ \t]*["']([^"']*)""", settings)
    return home.absolute() / "personal" / places.short_digest(os.fsdecode(found[1]) if found else "")


def login_home(environ: Mapping[str, str]) -> Path:
    named = environ.get("USERPROFILE" if os.name == "nt" else "HOME")
    return Path(named) if named else Path.home()


def _is_windows_trap(part: str) -> bool:
    return os.name == "nt" and ("\\" in part or ":" in part)


def _repository(root: Path) -> tuple[Path, Path, Path] | None:
    """The work tree's top, its git folder and the folder that all its worktrees share."""
    for top in (root, *root.parents):
        git_dir = top / ".git"
        if git_dir.is_file():
            git_dir = (top / os.fsdecode(git_dir.read_bytes()).removeprefix("gitdir:").strip()).resolve()
        if not (git_dir / "HEAD").exists():
            continue
        pointer = git_dir / "commondir"
        common = (git_dir / os.fsdecode(pointer.read_bytes()).strip()).resolve() if pointer.is_file() else git_dir
        return top, git_dir, common
    return None


def _made_here(folder: Path) -> bool:
    """Whether this machine made the folder: its mark holds its inode, which a clone cannot know."""
    mark = folder / ORIGIN_MARK
    if folder.is_symlink() or mark.is_symlink() or not mark.is_file():
        return False
    return mark.read_bytes() == str(folder.stat().st_ino).encode()
