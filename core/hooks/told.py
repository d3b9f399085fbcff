"""What an agent has been told in its session: one small private file, with locators and checksums and no text.

Hooks only append to it, so none waits for another. Standard library only, and little of that.
"""

from __future__ import annotations

import os
import time
import zlib

from compound_memory.core.hooks.payloads import session_of, subagent_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Mapping

FOLDER = "told"
SUFFIX = ".v1"
KEEP_SECONDS = 30 * 24 * 3600
KEEP_SESSIONS = 200
# Keys that are no item's: the session has what it starts with; what this hook claimed never arrived.
START_GIVEN, LOST = "start-given", "lost"
# It has what is always on, though the rest of its start pack was late.
STANDING_GIVEN = "standing-given"
# These go before a fact's locator: it was in a reply that never arrived; a later hook has seen to that.
OWED, SETTLED = "owed ", "settled "


class SessionFile:
    """The lines that one session's or subagent's hooks have appended. Without a session id, nothing is remembered."""

    def __init__(self, folder: str, session: str, subagent: str = "") -> None:
        self._folder = folder
        plain = "".join(letter for letter in session[:64] if letter.isascii() and letter.isalnum())
        name = f"{plain}-{checksum(session)}-{checksum(subagent)}{SUFFIX}"
        self.path = os.path.join(folder, name) if session else ""

    def lines(self) -> list[str]:
        try:
            with open(self.path, "rb") as stream:
                return stream.read().decode("utf-8", "replace").split("\n")[1:]
        except OSError:
            return []

    def append(self, *lines: str) -> bool:
        """False where nothing can be written. A line's end comes first, so one that is cut short spoils no other."""
        content = "".join(f"\n{line}" for line in lines).encode()
        try:
            if self.path and not os.path.exists(self.path):
                os.makedirs(self._folder, exist_ok=True)
                self._prune()
            with open(self.path, "ab", buffering=0) as stream:
                return stream.write(content) == len(content)
        except OSError:
            return False

    def _prune(self) -> None:
        try:
            with os.scandir(self._folder) as entries:
                newest_first = sorted(((entry.stat().st_mtime, entry.path) for entry in entries), reverse=True)
            for rank, (written, path) in enumerate(newest_first, 1):
                if rank >= KEEP_SESSIONS or time.time() - written > KEEP_SECONDS:
                    os.unlink(path)
        except FileNotFoundError:
            return  # Another hook is pruning.


class Told:
    """What one session or subagent was told, each in its own file."""

    def __init__(self, private: str, session: str, subagent: str = "") -> None:
        self._file = SessionFile(os.path.join(private, FOLDER), session, subagent)
        self._mark = os.urandom(4).hex()

    def keys(self) -> dict[str, str]:
        """Each key, oldest first, with the mark of the hook that claimed it."""
        claims: dict[str, str] = {}
        rows = [line.split("\t") for line in self._file.lines()]
        lost = {mark for mark, *keys in rows if LOST in keys}
        for mark, *keys in rows:
            for key in keys:
                if mark not in lost or key.startswith(OWED):
                    claims.setdefault(key, mark)
        return claims

    def lacks_start(self, keys: Collection[str]) -> bool:
        """Whether the start pack is still due: its hook may be too slow, and some agents run none after compacting."""
        return bool(self._file.path) and START_GIVEN not in keys

    def claim(self, keys: Iterable[str]) -> set[str]:
        """Note these as told. Returns those that another hook noted first, as parallel tool calls do."""
        mark, keys = self._mark, list(keys)
        if not keys or not self._file.append("\t".join([mark, *keys])):
            return set()
        claims = self.keys()
        return {key for key in keys if claims.get(key, mark) != mark}

    def take_back(self, facts: Iterable[str]) -> None:
        """Note that what this hook claimed did not reach the agent, so a later one owes it these facts."""
        self.claim([LOST, *(OWED + locator for locator in facts)])

    def forget(self) -> None:
        """Forget everything, as the agent does when its context is compacted or cleared."""
        try:
            os.unlink(self._file.path)
        except OSError:
            return


def told_in(private: str, payload: Mapping[str, object], *, is_subagent: bool = False) -> Told:
    """What the sender of `payload` was told. A subagent with no id must not speak for its parent."""
    if subagent := subagent_id(payload):
        return Told(private, session_of(payload), subagent)
    return Told(private, "" if is_subagent else session_of(payload))


def owed_facts(keys: Collection[str]) -> list[str]:
    owed = (key.removeprefix(OWED) for key in keys if key.startswith(OWED))
    return [locator for locator in owed if SETTLED + locator not in keys]


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode('utf-8', 'replace')):08x}"
