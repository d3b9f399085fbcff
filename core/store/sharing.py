"""What git leaves out of a project's memory: in a clone, by an ignore rule; or here, by a sparse checkout."""

import os
import posixpath
import shlex
from collections.abc import Iterable

from compound_memory.core.store.git import ask_git
from compound_memory.core.store.paths import LOG_VIEW, RECEIPTS, RECORD_FOLDERS, SETTINGS, VIEWS, WIKI, Paths

ANY = "*"
# A file in each place that a clone needs.
PLACES = (
    SETTINGS,
    *(f"{folder}/{ANY}.json" for folder in (*RECORD_FOLDERS, RECEIPTS)),
    *(f"{WIKI}/{folder}/{ANY}.md" for folder in ("pages", "topics", "raw")),
)


def ignore_warnings(paths: Paths, locators: Iterable[str]) -> list[str]:
    """A warning for each ignore rule that keeps any of these files of the memory out of git."""
    shared = {name for name in locators if name.startswith(".aiwg/")} - {*VIEWS, LOG_VIEW}
    if not (paths.in_git and shared):
        return []
    feed = os.fsencode("".join(f"{name}\0" for name in sorted(shared)))
    fields = (ask_git(paths.root, "check-ignore", "--verbose", "-z", "--stdin", feed=feed) or "").split("\0")
    ignored: dict[str, list[str]] = {}
    for source, line, pattern, name in zip(*(fields[at::4] for at in range(4)), strict=False):
        # Adoption keeps a transcript or a secret out of git on purpose, by its whole name.
        is_ours = source.endswith(".aiwg/.gitignore") and pattern.replace("\\", "") == f"{name.removeprefix('.aiwg')}*"
        if not (pattern.startswith("!") or is_ours):
            ignored.setdefault(f"`{pattern}` ({source}, line {line})", []).append(name)
    return [
        f"Git ignores {_described(names)} by the rule {rule}, so a clone will lack that part of the memory. "
        "Remove or narrow the rule."
        for rule, names in ignored.items()
    ]


def sparse_warning(paths: Paths) -> str | None:
    """A warning if a sparse checkout leaves out files of the memory, which git marks with `S`."""
    listed = ask_git(paths.root, "ls-files", "-t", "-z", "--", ".aiwg") if paths.in_git else None
    skipped = (entry.removeprefix("S ") for entry in (listed or "").split("\0") if entry.startswith("S "))
    if all(os.path.lexists(paths.root / name) for name in skipped):
        return None
    folder = shlex.quote(posixpath.normpath(f"{paths.folder}/.aiwg"))
    return (
        "This project has memory that this sparse checkout leaves out. "
        f"Run `git sparse-checkout add {folder}` at the top of the repository."
    )


def _described(names: list[str]) -> str:
    if len(names) == 1:
        return names[0].partition(f"/{ANY}.")[0]
    return f"{posixpath.commonpath(names)}, or files in it,"
