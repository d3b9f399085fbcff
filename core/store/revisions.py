"""The store as git has it in earlier commits."""

import io
import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.git import ask_git, require_git, run_git
from compound_memory.core.store.paths import RAW
from compound_memory.core.store.snapshot import MAX_FILE_BYTES, Snapshot
from compound_memory.core.store.workspace import Workspace


class CommittedSnapshot(Snapshot):
    """A snapshot whose shared files come from `files` and not from the checkout."""

    def __init__(self, workspace: Workspace, files: dict[str, bytes]) -> None:
        self._files = files
        super().__init__(workspace)

    def read(self, locator: str) -> bytes | None:
        return self._files.get(locator)

    def walk(self, folder: str, skip: Sequence[str] = ()) -> list[str]:
        skipped = tuple(f"{name}/" for name in skip)
        below = (name for name in self._files if name.startswith(f"{folder}/") and not name.startswith(skipped))
        return sorted(name for name in below if "/." not in name.removeprefix(folder))


def fork_point(root: Path, revision: str) -> str:
    """The commit at which this branch left `revision`."""
    commit = (ask_git(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}") or "").strip()
    if not commit:
        require_git(root)
        raise CompoundMemoryError(
            "UNKNOWN_REF", f"Git does not know {revision} here. Fetch it, or name another commit."
        )
    return (ask_git(root, "merge-base", commit, "HEAD") or commit).strip()  # A shallow clone may have no common one.


def shared_files_at(root: Path, commit: str) -> dict[str, bytes]:
    """By locator, all that `commit` has below `.aiwg`, less raw copies and whatever a snapshot would refuse to read."""
    listing = ask_git(root, "ls-tree", "-rlz", commit, "--", ".aiwg")
    if listing is None:
        raise _failed(commit)
    objects = {}
    for line in filter(None, listing.split("\0")):
        described, _, locator = line.partition("\t")
        mode, _, name, size = described.split()
        is_plain = mode.startswith("100") and size.isdecimal() and int(size) <= MAX_FILE_BYTES
        if is_plain and not locator.startswith(f"{RAW}/"):
            objects[locator] = name
    blobs = read_blobs(root, objects.values())
    if not blobs.keys() >= set(objects.values()):
        raise _failed(commit)
    return {locator: blobs[name] for locator, name in objects.items()}


def file_history(root: Path) -> Iterator[dict[str, tuple[str, bool]]]:
    """For each commit that touched `.aiwg`, newest first: each file's blob, and whether the commit deleted it."""
    asked = ("log", "--raw", "-z", "--no-abbrev", "--no-renames", "--relative", "--full-history", "-m", "--format=%x01")
    for commit in (ask_git(root, *asked, "--", ".aiwg") or "").split("\x01"):
        changes = re.findall(r":\d+ \d+ (\w+) (\w+) (\w)\0([^\0]+)", commit)
        yield {path: (old, True) if status == "D" else (new, False) for old, new, status, path in changes}


def read_blobs(root: Path, names: Iterable[str]) -> dict[str, bytes]:
    """The content of these blobs by name, less those that git lacks."""
    wanted = os.fsencode("".join(f"{name}\n" for name in set(names)))
    try:
        done = run_git(root, "cat-file", "--batch=%(objectname) %(objectsize)", feed=wanted)
        done.check_returncode()
    except (OSError, subprocess.SubprocessError):
        return {}
    stream, blobs = io.BytesIO(done.stdout), {}
    while header := stream.readline():
        name, size = header.decode().split()
        if size.isdecimal():
            blobs[name] = stream.read(int(size) + 1)[:-1]
    return blobs


def _failed(commit: str) -> CompoundMemoryError:
    return CompoundMemoryError("GIT_FAILED", f"Git could not read .aiwg at {commit[:12]}. Fetch that commit in full.")
