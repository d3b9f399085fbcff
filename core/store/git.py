"""Questions to git. Standard library only."""

import os
import subprocess
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.portable import installed_program

TIMEOUT_SECONDS = 20


def run_git(root: Path, *arguments: str, feed: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    options = ("--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotepath=false")
    command = [installed_program("git"), *options, *arguments]
    return subprocess.run(command, cwd=root, input=feed, capture_output=True, timeout=TIMEOUT_SECONDS, check=False)


def ask_git(root: Path, *arguments: str, accept: tuple[int, ...] = (0,), feed: bytes = b"") -> str | None:
    """Git's answer, or None where git is missing, too slow, or ends with a code outside `accept`."""
    try:
        result = run_git(root, *arguments, feed=feed)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return os.fsdecode(result.stdout) if result.returncode in accept else None


def refusal(root: Path) -> str | None:
    """Why git answers nothing in the repository at `root`, in its own words. None if it does answer."""
    try:
        result = run_git(root, "rev-parse", "--git-dir")
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"Git could not be run: {error}. Install or mend it, and try again."
    if result.returncode == 0:
        return None
    return f"Git refuses this folder: {' '.join(os.fsdecode(result.stderr).split()).removeprefix('fatal: ')}"


def require_git(root: Path) -> None:
    """Raise git's own cause if it refuses to work in this repository."""
    if cause := refusal(root):
        raise CompoundMemoryError("GIT_FAILED", cause)


def project_folders(root: Path) -> list[Path]:
    """The project's folder in this worktree and in every other one."""
    prefix = (ask_git(root, "rev-parse", "--show-prefix") or "").strip("\r\n")
    listing = ask_git(root, "worktree", "list", "--porcelain") or ""
    tops = [line.removeprefix("worktree ") for line in listing.splitlines() if line.startswith("worktree ")]
    return list(dict.fromkeys([root, *((Path(top) / prefix).resolve() for top in tops)]))


def ignored_paths(root: Path) -> set[str] | None:
    """The files and whole folders below `root` that git ignores, or None where it cannot say."""
    listing = ask_git(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return None if listing is None else {name.rstrip("/") for name in listing.split("\0") if name}
