"""Keeping AIWG's private files, which it leaves in the project, out of commits."""

import re

from compound_memory.core.store.draft import Draft
from compound_memory.core.store.git import ask_git
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import decode

GITIGNORE = ".aiwg/.gitignore"


def is_ignored(snapshot: Snapshot, locator: str) -> bool:
    return _rule(locator) in _rules(snapshot)


def keep_out_of_git(draft: Draft, locator: str, reason: str) -> None:
    """Have git ignore a file. The rule also covers longer names, such as SQLite's `-wal` file."""
    if not is_ignored(draft, locator):
        draft.write(GITIGNORE, "\n".join([*_rules(draft), _rule(locator), ""]).encode())
        draft.report.show("ignore in git", locator, note=reason)
    if draft.paths.in_git and ask_git(draft.root, "ls-files", "--", f":(literal){locator}"):
        draft.report.note(f"Git tracks {locator}, and {reason}. Untrack it with `git rm --cached`; history keeps it.")


def _rules(snapshot: Snapshot) -> list[str]:
    return decode(snapshot.read(GITIGNORE) or b"").splitlines()


def _rule(locator: str) -> str:
    escaped = re.sub(r"[\\*?\[\]]", r"\\\g<0>", locator.removeprefix(".aiwg"))
    return "".join(char if char.isprintable() else "*" for char in escaped) + "*"
