"""When the hooks ran and what they skipped, for `status`. No prompt text. Standard library only: hooks import this.

There is one small file for each job, event and provider, so the log is bounded and no writer waits for another.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from compound_memory.core.agents.moments import MOMENTS
from compound_memory.core.store.digests import timestamp
from compound_memory.core.store.paths import Paths
from compound_memory.core.store.portable import rename

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    # A hook gives the agent a pack, and starts the intake of transcripts.
    Job = Literal["pack", "intake"]

KEYS = ("event", "provider", "reason", "at")
MAX_SHOWN = 20
MAX_VALUE = 300


def skipped_hooks(paths: Paths) -> list[dict[str, str]]:
    """The skips that have not been made good, newest first."""
    skips = []
    with suppress(OSError):
        for file in _folder(paths).glob("*.json"):
            with suppress(OSError, ValueError, LookupError, TypeError):
                skip = json.loads(file.read_bytes())
                skips.append({key: str(skip[key])[:MAX_VALUE] for key in KEYS})
    return sorted(skips, key=lambda skip: (skip["at"], skip["event"]), reverse=True)[:MAX_SHOWN]


def record_skip(paths: Paths, job: Job, event: str, provider: str, reason: str, at: datetime) -> None:
    """Note why a hook skipped a job, unless nothing can be written."""
    skip = {"event": event, "provider": provider, "reason": reason, "at": timestamp(at)}
    with suppress(OSError):
        put_private(paths, _folder(paths) / f"{job}-{event}-{provider}.json", skip)


def clear_skips(paths: Paths, job: Job, event: str = "*") -> None:
    with suppress(OSError):
        for file in _folder(paths).glob(f"{job}-{event}-*.json"):
            file.unlink(missing_ok=True)


def note_run(paths: Paths, provider: str, event: str) -> None:
    """Note that a hook ran now, as the time of an empty file."""
    with suppress(OSError):
        paths.make_private()
        _runs(paths).mkdir(exist_ok=True)
        (_runs(paths) / f"{provider}.{event}").touch()


def last_runs(paths: Paths, provider: str) -> dict[str, str]:
    """When each of an agent's hooks last ran in this checkout."""
    with suppress(OSError):
        times = {file.suffix[1:]: file.stat().st_mtime for file in _runs(paths).glob(f"{provider}.*")}
        return {event: timestamp(datetime.fromtimestamp(times[event], UTC)) for event in MOMENTS if event in times}
    return {}


def put_private(paths: Paths, file: Path, value: object) -> None:
    """Write a small JSON file in a folder of the private store, whole or not at all, without the lock."""
    paths.make_private()
    file.parent.mkdir(exist_ok=True)
    temporary = file.with_suffix(f".{os.urandom(4).hex()}.tmp")
    try:
        temporary.write_bytes(json.dumps(value).encode())
        rename(temporary, file)
    finally:
        temporary.unlink(missing_ok=True)


def _folder(paths: Paths) -> Path:
    return paths.private / f"skipped-hooks-{paths.checkout}"


def _runs(paths: Paths) -> Path:
    return paths.private / f"hook-runs-{paths.checkout}"
