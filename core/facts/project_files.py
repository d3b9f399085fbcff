"""Which files the project has, whether or not this checkout shows them. Standard library only.

A sparse checkout leaves files out, and so does a submodule that was not fetched. Neither makes them gone.
Ignored files are not listed: a clone would lack them.
"""

import os
from bisect import bisect_left
from collections.abc import Collection
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.paths import inside
from compound_memory.core.text import globs

MAX_WALKED = 100_000
NOT_CODE = {".git", ".aiwg", ".specstory", ".venv", "node_modules", "__pycache__"}

_OUTSIDE_MEMORY = ("--", ".", ":!.aiwg")
_SUBMODULE_MODE = "160000 "


class _Listing(NamedTuple):
    names: list[str]
    sparse: set[str]  # those of the names that this checkout leaves out
    unlisted: list[str]  # folders whose files cannot be known here, each with its last slash
    repositories: list[str]  # the top as "", and each submodule that was fetched


class ProjectFiles:
    def __init__(self, root: Path) -> None:
        self.root = root

    @property
    def names(self) -> list[str]:
        """The project's files, sorted, with those of submodules."""
        return self._listing.names

    def exists(self, path: str) -> bool:
        """Whether the project has this file or folder, or may have it where this checkout cannot see."""
        return self.is_here(path) or (".." not in path.split("/") and self.is_left_out(path))

    def is_here(self, path: str) -> bool:
        try:
            return inside(self.root, path).exists()
        except (CompoundMemoryError, OSError):
            return False

    def is_left_out(self, path: str) -> bool:
        """Whether it is absent only from this checkout."""
        if os.path.lexists(self.root / path):
            return False
        listing = self._listing
        if path in listing.sparse or f"{path}/".startswith(tuple(listing.unlisted)):
            return True
        return not listing.sparse.isdisjoint(self._starting(f"{path}/"))

    def has_match(self, glob: str) -> bool:
        start = globs.fixed_folder(glob)
        if any(_may_reach(glob, start, folder) for folder in self._listing.unlisted):
            return True
        matches = (name for name in self._starting(start) if globs.matches(glob, name))
        return any(name in self._listing.sparse or os.path.lexists(self.root / name) for name in matches)

    def ignored(self, patterns: Collection[str]) -> set[str]:
        """Those of the globs that name what git ignores, such as a build's folder, which a checkout may have or not."""
        from compound_memory.core.store.git import ask_git

        # The glob stands for a file that it matches, or for a folder.
        samples = {glob.rstrip("/").removeprefix("./") + end: glob for glob in patterns for end in ("", "/")}
        feed = b"".join(os.fsencode(f"./{sample}\0") for sample in samples)
        answer = ask_git(self.root, "check-ignore", "-z", "--no-index", "--stdin", feed=feed) if samples else None
        return {samples[name[2:]] for name in (answer or "").split("\0") if name[2:] in samples}

    def holding(self, texts: Collection[str]) -> list[str] | None:
        """The files here that hold one of the texts. None where git cannot say."""
        patterns = [part for text in texts for part in ("-e", text)]
        found = []
        for folder in self._listing.repositories if (self.root / ".gitmodules").exists() else [""]:
            names = self._git(folder, "grep", "-zlIF", "--no-recurse-submodules", "--untracked", *patterns)
            if names is None:
                return None
            found += [folder + name for name in names]
        return sorted(found)

    def left_out_holding(self, word: str) -> Collection[str]:
        """The files outside a sparse checkout that may hold the word."""
        sparse = self._listing.sparse
        if not sparse or self.is_partial_clone:
            return sparse
        names = self._git("", "grep", "-zlIFw", "--cached", "-e", word)
        return sparse if names is None else sparse.intersection(names)

    @cached_property
    def is_partial_clone(self) -> bool:
        """Whether this is a partial clone, to search which git would download what it lacks."""
        from compound_memory.core.store.git import ask_git

        return bool(ask_git(self.root, "config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"))

    def _starting(self, start: str) -> list[str]:
        return list(takewhile(lambda name: name.startswith(start), self.names[bisect_left(self.names, start) :]))

    @cached_property
    def _listing(self) -> _Listing:
        listing = _Listing([], set(), [], [""])
        for folder in listing.repositories:
            rows = self._git(folder, "ls-files", "-zt", "--stage", "--others", "--exclude-standard")
            if rows is None:
                self._walk(folder, listing)
            for row in rows or ():
                tag, details = row[0], row[2:]
                name = folder + (details if tag == "?" else details.partition("\t")[2])
                if tag != "?" and details.startswith(_SUBMODULE_MODE):
                    is_fetched = not (self.root / name).is_symlink() and (self.root / name / ".git").exists()
                    (listing.repositories if is_fetched else listing.unlisted).append(f"{name}/")
                if tag == "S" and not os.path.lexists(os.path.join(self.root, name)):
                    listing.sparse.add(name)
                listing.names.append(name)
        return listing._replace(names=sorted({name for name in listing.names if NOT_CODE.isdisjoint(name.split("/"))}))

    def _walk(self, top: str, listing: _Listing) -> None:
        for parent, folders, names in os.walk(self.root / top):
            folders[:] = sorted(name for name in folders if name not in NOT_CODE)
            listing.names.extend(Path(parent, name).relative_to(self.root).as_posix() for name in names)
            if len(listing.names) >= MAX_WALKED:
                listing.unlisted.extend(f"{Path(parent, name).relative_to(self.root).as_posix()}/" for name in folders)
                folders.clear()

    def _git(self, folder: str, *arguments: str) -> list[str] | None:
        from compound_memory.core.store.git import ask_git

        answer = ask_git(self.root / folder, *arguments, *_OUTSIDE_MEMORY, accept=(0, 1))
        return None if answer is None else [name for name in answer.split("\0") if name]


def _may_reach(glob: str, start: str, folder: str) -> bool:
    """Whether a glob may match in a folder that nobody can list. A plain name is taken not to."""
    if start and f"{start}/".startswith(folder):
        return True
    return folder.startswith(f"{start}/" if start else "") and "*" in glob.rpartition("/")[2]
