"""The private log of pauses and what came of them: locators, kinds of rule, session ids and times, and no text.

Like the servings beside it, it has one file a day, which hooks append to. Standard library only.
"""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Literal, TypedDict

from compound_memory.core.store.paths import Paths
from compound_memory.core.store.served import DAY_SUFFIX, SERVINGS
from compound_memory.core.store.serving import MAX_SESSION_ID

# A check's pause is "changed-course" until the agent does the same again. Timing only tells.
Outcome = Literal["told", "changed-course", "overridden"]


class LoggedPause(TypedDict):
    id: str  # shared by the facts of one pause
    at: str
    locator: str
    kind: str  # the scope's key, such as "forbidCommand"
    session: str  # the agent's own id for it
    outcome: Outcome


FOLDER = f"{SERVINGS}/pauses"
PRUNED_SUFFIX = ".v1.pruned"  # of an empty file that is named for a day whose pauses are gone


def log_pauses(paths: Paths, pauses: Iterable[tuple[Sequence[str], Outcome]], session: str, at: str) -> None:
    """Add each pause, given as its id, act, locator and kind, or its new outcome. Never fails."""
    entries = [
        {"id": id_, "at": at, "locator": locator, "kind": kind, "session": session[:MAX_SESSION_ID], "outcome": outcome}
        for (id_, _, locator, kind), outcome in pauses
    ]
    with suppress(OSError):
        folder = paths.private / FOLDER
        folder.mkdir(parents=True, exist_ok=True)
        with open(folder / f"{at[:10]}{DAY_SUFFIX}", "ab", buffering=0) as log:
            is_new_day = log.tell() == 0
            log.write("".join(f"\n{json.dumps(entry, separators=(',', ':'))}" for entry in entries).encode())
        if is_new_day:
            from compound_memory.core.store.served_totals import old_days

            for file in old_days(folder.glob(f"*{DAY_SUFFIX}"), at):
                (folder / f"{file.name[:10]}{PRUNED_SUFFIX}").touch()
                file.unlink(missing_ok=True)
            for mark in sorted(folder.glob(f"*{PRUNED_SUFFIX}"))[:-1]:
                mark.unlink(missing_ok=True)


def last_pruned_day(paths: Paths) -> str:
    """Empty if every pause is still there."""
    return max((mark.name[:10] for mark in (paths.private / FOLDER).glob(f"*{PRUNED_SUFFIX}")), default="")


def logged_pauses(paths: Paths) -> list[LoggedPause]:
    """One for each fact and kind of each pause, oldest first, with the time of the pause and its last outcome."""
    pauses: dict[tuple[str, str, str], LoggedPause] = {}
    for file in sorted((paths.private / FOLDER).glob(f"*{DAY_SUFFIX}")):
        with suppress(OSError):
            for line in file.read_bytes().splitlines():
                with suppress(ValueError, AttributeError, TypeError):
                    if (entry := json.loads(line)).keys() >= LoggedPause.__required_keys__:
                        key = (entry["id"], entry["locator"], entry["kind"])
                        pauses.setdefault(key, entry)["outcome"] = entry["outcome"]
    return list(pauses.values())
