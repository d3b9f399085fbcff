"""What a session did, as far as checks need to know: its turns, edits, required runs and pauses.

It is one private file for the session and its subagents, and it outlasts a compaction. It holds paths, patterns'
checksums and times, and no text. Hooks only append to it. Standard library only, and little of that.
"""

from __future__ import annotations

import json
import os
import time

from compound_memory.core.hooks.told import SessionFile, checksum

FOLDER = "conduct"
# A row is a time, one of these and its values. A step only dates the start of a turn, or the end of a run.
STEP, RAN, PROMPTED, FINISHED, COMPACTED = "step", "ran", "prompted", "finished", "compacted"
# These are noted before the call, which may then be declined. An edit has its file's name, full path and `stamp`.
EDITED, MAY_WRITE = "edited", "may-write"
# These have the pause's id, the act that was paused, the fact's locator and the kind of rule.
PAUSED, REPEATED = "paused", "repeated"
OWN_FILES = ".aiwg/"


class Conduct:
    def __init__(self, private: str, session: str) -> None:
        self._file = SessionFile(os.path.join(private, FOLDER), session)
        self._lines = self._file.lines()
        self._rows: list[list[str]] | None = None
        self._on_disk: dict[str, int] | None = None

    @property
    def rows(self) -> list[list[str]]:
        """As they were when the hook began."""
        if self._rows is None:
            self._rows = [row for line in self._lines if (row := _row(line))]
        return self._rows

    def note(self, *rows: tuple[str, ...]) -> bool:
        """False if nothing can be remembered."""
        now = str(time.time_ns())
        return self._file.append(*(json.dumps([now, *row]) for row in rows))

    def note_step(self) -> None:
        """Date this hook, if it is the first of a turn or the first after a required run."""
        last = _row(self._lines[-1]) if self._lines else None
        if not last or last[1] in (RAN, FINISHED):
            self.note((STEP,))

    def turn(self) -> int:
        """The row at which this turn starts."""
        return next((at + 1 for at in reversed(range(len(self.rows))) if self.rows[at][1] == FINISHED), 0)

    def recent(self) -> int:
        """The first row that is of this turn or the one before, and of the context that the agent now has."""
        starts = [0]
        for mark, back in ((COMPACTED, 1), (PROMPTED, 2), (FINISHED, 2)):  # A turn that is cut short never finishes.
            starts += [at for at, row in enumerate(self.rows) if row[1] == mark][::-1][back - 1 : back]
        return max(starts)

    def after_run(self, pattern: str) -> int:
        """The first row after the last run of such a command, whose own changes therefore do not count."""
        wanted = checksum(pattern)
        runs = (at + 1 for at, (_, what, *values) in enumerate(self.rows) if what == RAN and wanted in values)
        return max(runs, default=0)

    def pauses(self, what: str, since: int = 0) -> list[list[str]]:
        return [row[2:] for row in self.rows[since:] if row[1] == what and len(row) == 6]

    def changed_since(self, row: int, root: str, *, by_anyone: bool) -> list[str]:
        """The project's files that changed from that row on: by an edit, or after a command that may have written."""
        rows = self.rows[row:]
        changed = [one[2] for one in rows if one[1] == EDITED and len(one) == 5 and stamp(one[3]) != one[4]]
        if rows := [one for one in rows if by_anyone or one[1] == MAY_WRITE]:
            if self._on_disk is None:
                self._on_disk = _changed_on_disk(root, int(self.rows[0][0]))
            changed += [file for file, at in self._on_disk.items() if at > int(rows[0][0])]
        return [file for file in changed if not file.startswith(OWN_FILES)]


def stamp(path: str) -> str:
    """What differs once the file is written."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{status.st_mtime_ns} {status.st_size}"


def _row(line: str) -> list[str] | None:
    try:
        row = json.loads(line)
    except ValueError:
        return None  # A full disk cut it short.
    is_sound = isinstance(row, list) and len(row) > 1 and all(isinstance(value, str) for value in row)
    return row if is_sound and row[0].isdigit() else None


def _changed_on_disk(root: str, began: int) -> dict[str, int]:
    """When each file last changed that is uncommitted, or was committed in this session. Shell commands write too."""
    from pathlib import Path

    from compound_memory.core.store.git import ask_git

    questions = (
        ("ls-files", "-z", "--modified", "--others", "--exclude-standard"),
        ("diff", "-z", "--cached", "--name-only", "--relative"),
        ("log", "-z", f"--since=@{began // 10**9}", "--name-only", "--relative", "--format="),
    )
    times = {}
    for file in {file for words in questions for file in (ask_git(Path(root), *words) or "").split("\0") if file}:
        path = os.path.join(root, file)
        while not os.path.lexists(path):  # A deletion dates its folder.
            path = os.path.dirname(path)
        status = os.lstat(path)
        times[file] = status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns
    return times
