"""The paths and symbols that a text names and the checkout lacks, and what git's history knows of them.

Some words can only be names, such as `src/db.py` and `max_rows`. Others, such as `and/or` and `GitHub`, count only
if history had such a file or definition.
"""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from compound_memory.core.facts.anchors import PROSE, Code, defines, is_code, mentions
from compound_memory.core.facts.project_files import NOT_CODE
from compound_memory.core.store.git import ask_git
from compound_memory.core.store.snapshot import Snapshot

# A search for words diffs every commit, so it goes no further back. One for paths reads all of history.
SEARCHED_COMMITS = 1000
MAX_RENAMES = 5
NAMES_A_CALL = 200  # A command line has a limit.

PLAIN_PATCH = ("--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-prefix", "--relative")
CODE_FILES = ("--", ".", ":!.aiwg", *(f":!*{suffix}" for suffix in PROSE))
_LOG = ("log", "--no-show-signature")
_TOKEN = re.compile(r"""[^\s`'"“”‘’()\[\],;|=]+""")
_PLAIN_PATH = re.compile(r"[\w.@-]+(?:/[\w.@-]+)*/?")
_EXTENSION = re.compile(r"(?<=\w)\.[a-z][a-z0-9]{0,7}$")
_NO_NAMES = re.compile(r"\S+://\S+|\S*[*<{]\S*[_/]\S*|\S*[_/]\S*[*<{]\S*")  # links, globs and placeholders
_THREE_HUMPS = re.compile(r"(?:[A-Z]+[a-z0-9]+){3}")


class Missing(NamedTuple):
    kind: Literal["path", "symbol"]
    name: str
    was_in: str | None  # where history had it


class WrittenPath(NamedTuple):
    name: str
    start: int
    end: int
    is_marked: bool  # as code, as a link or by a last slash


def missing_names(snapshot: Snapshot, texts: Sequence[str]) -> list[list[Missing]]:
    """What each text names in vain, remembered. Ask for many at once, since one search serves them all."""
    found: dict[str, list[Missing]] = snapshot.memo("missing names", dict)
    if new := [text for text in texts if text not in found]:
        found.update(zip(new, checkout_of(snapshot).missing_in(new), strict=True))
    return [found[text] for text in texts]


def names_of(missing: Sequence[Missing]) -> list[str]:
    return list(dict.fromkeys(one.name for one in missing))


def checkout_of(snapshot: Snapshot) -> "Checkout":
    return snapshot.memo("checkout", lambda: Checkout(Code(snapshot.root)))


def written_paths(text: str) -> Iterator[WrittenPath]:
    """What could be a path from the project's top or from one of its folders."""
    for token in _TOKEN.finditer(text):
        word = re.sub(r"(?::\d+(?:-\d+)?|#[\w-]*|::\w+)$", "", token[0].rstrip(".:!?"))
        name = word.replace("\\", "/").removeprefix("./")
        parts = name.rstrip("/").split("/")
        is_host = len(parts) > 1 and "." in parts[0][1:]
        is_call = text.startswith("(", token.end())
        if not _PLAIN_PATH.fullmatch(name) or is_host or is_call or not all(part.strip(".") for part in parts):
            continue
        if NOT_CODE.isdisjoint(parts) and (len(parts) > 1 or name.endswith("/") or _EXTENSION.search(name)):
            is_marked = text.endswith(("`", "]("), 0, token.start()) or name.endswith("/")
            start = token.start() + len(word) - len(name)
            yield WrittenPath(name.rstrip("/"), start, start + len(name.rstrip("/")), is_marked)


class Checkout:
    def __init__(self, code: Code) -> None:
        self.code = code

    def missing_in(self, texts: Sequence[str]) -> list[list[Missing]]:
        paths = [list(written_paths(text)) for text in texts]
        symbols = [_written_symbols(text) for text in texts]
        absent_paths = self.absent({path.name for written in paths for path in written})
        absent_symbols = self.code.absent_symbols({name for written in symbols for name in written})
        deleted = self._deleted(absent_paths)
        removed = list(self._removed_code(absent_symbols))
        found = []
        for its_paths, its_symbols in zip(paths, symbols, strict=True):
            missing = [
                Missing("path", path.name, deleted.get(path.name))
                for path in its_paths
                if path.name in deleted or (path.name in absent_paths and self._can_only_be_a_path(path))
            ]
            for name in filter(absent_symbols.__contains__, its_symbols):
                holders = (path for path, words, lines in removed if name in words and _had(lines, name, its_symbols))
                if (was_in := next(holders, None)) or its_symbols[name]:
                    missing.append(Missing("symbol", name, was_in))
            found.append(list(dict.fromkeys(missing)))
        return found

    def absent(self, paths: Collection[str]) -> set[str]:
        """Those that mean no file or folder. What git ignores may be in one checkout and not in another."""
        files = self.code.files
        unseen = {path for path in paths if not os.path.lexists(files.root / path)}
        absent = {path for path in unseen if not (self.code.find_path(path) or files.is_left_out(path))}
        return absent - files.ignored(absent)

    def has_kind_of(self, path: str) -> bool:
        """Whether the project has a file with the same extension."""
        return (found := _EXTENSION.search(path)) is not None and found[0] in self._extensions

    def renamed(self, paths: Collection[str]) -> dict[str, str]:
        """Where each of these files and folders is now, if git saw it renamed."""
        now: dict[str, str] = {}
        waiting = {path: path for path in paths}
        for _ in range(MAX_RENAMES):
            if not waiting:
                break
            moves = list(self._renames(set(waiting.values())))
            waiting = {first: new for first, last in waiting.items() if (new := _after(moves, last))}
            now |= {first: new for first, new in waiting.items() if self.code.files.exists(new)}
            waiting = {first: new for first, new in waiting.items() if first not in now}
        return now

    @cached_property
    def _extensions(self) -> set[str]:
        return {found[0] for name in self.code.files.names if (found := _EXTENSION.search(name))}

    def _can_only_be_a_path(self, path: WrittenPath) -> bool:
        folder, _, name = path.name.rpartition("/")
        is_in_a_folder = bool(folder) and self.code.files.is_here(folder.partition("/")[0])
        if not _EXTENSION.search(name):
            return is_in_a_folder and path.is_marked
        is_no_brand = path.is_marked or is_in_a_folder or not name[0].isupper()  # as Node.js is
        return is_no_brand and (bool(folder) or self.has_kind_of(name))

    def _deleted(self, names: Collection[str]) -> dict[str, str]:
        """For each name, the file or folder of that name that was deleted or moved last."""
        options = ("-z", "--name-only", "--diff-filter=D", "--no-renames", "--relative")
        found: dict[str, str] = {}
        for some in _batches(names):
            specs = [f":(glob)**/{name}{end}" for name in some for end in ("", "/**")]
            listing = self._git("diff", *options, "HEAD", "--", *specs)
            listing += self._git(*_LOG, "--format=", "--full-history", *options, "--", *specs)
            for file in filter(None, listing.split("\0")):
                for name in some:
                    if (at := f"/{file}/".find(f"/{name}/")) >= 0 and NOT_CODE.isdisjoint(file.split("/")):
                        found.setdefault(name, file[: at + len(name)])
        return found

    def _removed_code(self, names: Collection[str]) -> Iterator[tuple[str, set[str], str]]:
        """For each change that took out a line with one of the names: its file, which names, and those lines."""
        commits = self._git("rev-list", f"--max-count={SEARCHED_COMMITS}", "HEAD", "--", ".") if names else ""
        for some in _batches(names) if commits else ():
            options = ("-U0", *PLAIN_PATCH, f"-G{'|'.join(some)}")
            patches = self._git("diff", *options, "HEAD", *CODE_FILES)
            patches += self._git(*_LOG, "--format=", "-p", "--no-walk", "--stdin", *options, *CODE_FILES, feed=commits)
            for patch in patches.split("\ndiff --git "):
                header = re.search(r"^--- (.+?)\t?\n\+\+\+ .*\n", patch, re.MULTILINE)
                if header and is_code(header[1]):
                    lines = "\n".join(line for line in patch[header.end() :].split("\n") if line.startswith("-"))
                    yield header[1], set(re.findall(r"\w+", lines)).intersection(some), lines

    def _renames(self, paths: Collection[str]) -> Iterator[tuple[str, str]]:
        """Old and new names, the latest first."""
        options = ("-z", "--name-status", "--diff-filter=R", "--find-renames", "--relative")
        listing = self._git("diff", *options, "HEAD")
        for some in _batches(paths):
            specs = [f":(literal){path}" for path in some]
            listing += self._git(*_LOG, "--format=", "--full-history", "--full-diff", *options, "--", *specs)
        fields = listing.split("\0")
        return zip(fields[1::3], fields[2::3], strict=False)

    def _git(self, *arguments: str, feed: str = "") -> str:
        if self.code.files.is_partial_clone:
            return ""
        return ask_git(self.code.root, *arguments, feed=feed.encode()) or ""


def _written_symbols(text: str) -> dict[str, bool]:
    """Each word that could be a symbol, and whether it could be nothing else."""
    text = _NO_NAMES.sub(" ", text)
    return {
        name: not could_be_a_word or f"{name}()" in text or bool(_THREE_HUMPS.match(name))
        for name, could_be_a_word in mentions(text)[1].items()
    }


def _had(lines: str, name: str, is_sure: dict[str, bool]) -> bool:
    return is_sure[name] or defines(os.fsencode(lines), name)


def _after(moves: Sequence[tuple[str, str]], path: str) -> str | None:
    """A file's next name. A folder has one if all its files that moved went to one folder."""
    if new := next((new for old, new in moves if old == path), None):
        return new
    inside = [(old.removeprefix(path), new) for old, new in moves if old.startswith(f"{path}/")]
    folders = {new.removesuffix(rest) for rest, new in inside if new.endswith(rest)} - {path}
    return folders.pop() if len(folders) == 1 else None


def _batches(names: Collection[str]) -> Iterator[list[str]]:
    ordered = sorted(names)
    return (ordered[at : at + NAMES_A_CALL] for at in range(0, len(ordered), NAMES_A_CALL))
