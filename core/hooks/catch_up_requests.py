"""Asking for a catch-up on transcripts without waiting for it. Standard library only: hooks import this."""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from compound_memory.core.agents.moments import MOMENTS
from compound_memory.core.hooks.hook_log import put_private
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.paths import Paths

SECONDS_BETWEEN_PROMPTS = 15 * 60
# A request's event when the end hook ran after a turn, and the session may go on.
TURN = "turn"
STORE_BUSY = "Transcripts were not read, because another process held the store's lock. The next hook catches up."


class Request:
    """A hook's request to read a transcript. It is no named tuple, since importing `typing` would slow every hook."""

    def __init__(self, event: str, provider: str, transcript: str | None) -> None:
        self.event, self.provider, self.transcript = event, provider, transcript

    @property
    def ends_session(self) -> bool:
        return self.event in MOMENTS and MOMENTS[self.event].ends_session


class Requests:
    """One checkout's requests, one file a transcript. They outlast a catch-up that could not run."""

    def __init__(self, paths: Paths) -> None:
        self.paths = paths
        self._folder = paths.private / f"catch-up-{paths.checkout}"
        self._last_start = self._folder / "started"
        self.lock = self._folder / "lock"
        # Held while the catch-up builds the index of claims, which hooks then wait for.
        self.building = self._folder / "building"

    def add(self, request: Request) -> None:
        file = self._folder / f"{short(digest(request.transcript or ''))}.json"
        put_private(self.paths, file, [request.event, request.provider, request.transcript])

    def waiting(self) -> list[Path]:
        return sorted(self._folder.glob("*.json"))

    def take(self) -> list[Request]:
        taken = []
        for file in self.waiting():
            with suppress(ValueError, TypeError):
                taken.append(Request(*json.loads(file.read_bytes())))
            file.unlink()
        return taken

    def are_due(self) -> bool:
        """Whether a prompt should ask too: a session may last for days, and some never report their end."""
        try:
            return abs(time.time() - self._last_start.stat().st_mtime) > SECONDS_BETWEEN_PROMPTS or bool(self.waiting())
        except OSError:
            return True

    def start_catch_up(self) -> None:
        """Start the detached process. It shares no stream with the hook, so the agent has nothing to wait for."""
        import subprocess

        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.IDLE_PRIORITY_CLASS
        else:
            flags = 0
        # -P keeps the project's own files off the import path.
        command = [sys.executable, "-P", "-m", "compound_memory.core.service.catch_up", str(self.paths.root)]
        closed = subprocess.DEVNULL
        subprocess.Popen(
            command, stdin=closed, stdout=closed, stderr=closed, start_new_session=True, creationflags=flags
        )
        self._last_start.touch()


def is_held(lock: Path) -> bool:
    """Whether a process holds this `filelock` lock. Importing that library would double a hook's time."""
    try:
        descriptor = os.open(lock, os.O_RDWR)
    except OSError:
        return False
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return True
    except OSError:
        return False  # This file system has no such locks; the catch-up finds out for itself.
    finally:
        os.close(descriptor)
    return False
