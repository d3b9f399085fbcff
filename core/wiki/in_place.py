"""Documents that are served from where they are. A receipt is all that the store has of one."""

import re

from compound_memory.core.documents.converters import DOCUMENT_SUFFIXES
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.locators import is_protected
from compound_memory.core.store.digests import digest
from compound_memory.core.store.git import ask_git
from compound_memory.core.store.intake_paths import files_under
from compound_memory.core.store.ledger import Standing
from compound_memory.core.store.models import State
from compound_memory.core.store.snapshot import Snapshot

# The state of a document that was renamed or deleted, as against one that a person retired.
GONE: State = "removed"
# Each commit that deleted documents costs two questions to git.
MAX_COMMITS_TRACED = 20

_PLAIN_NAME = re.compile(r"(?:^|/)[A-Z_]+$")  # Such as README.


def may_stay(locator: str) -> bool:
    """Whether a file may be served in place. It is checked on every read, since a pull can bring a receipt."""
    is_own = locator.split("/")[0].casefold() != ".aiwg" and not is_protected(locator)
    return is_own and (locator.lower().endswith(DOCUMENT_SUFFIXES) or _PLAIN_NAME.search(locator) is not None)


def file_digest(content: bytes) -> str:
    """The same in every clone, whatever git did to line ends and whichever converter reads it."""
    return digest(content.replace(b"\r\n", b"\n"))


def standings_in_place(snapshot: Snapshot) -> list[Standing]:
    return [standing for standing in snapshot.ledger.of_kind("page") if may_stay(standing.ref)]


def standing_in_place(snapshot: Snapshot, locator: str) -> Standing | None:
    """What the receipts say of the document that is now at `locator`, under whichever name they know it."""
    own = snapshot.ledger.standings.get(locator)
    if not may_stay(locator) or (own and own.kind != "page"):
        return None
    if _is_free(own) and (earlier := snapshot.memo("earlier names", lambda: _earlier_names(snapshot)).get(locator)):
        return snapshot.ledger.standings[earlier]
    return own


def whereabouts(snapshot: Snapshot) -> dict[str, str | None]:
    """For each served document that is no longer where its receipt says: where it is now, or None."""
    return snapshot.memo("whereabouts", lambda: _trace(snapshot))


def locators_in_place(snapshot: Snapshot) -> list[str]:
    moved = whereabouts(snapshot)
    locators = (moved.get(standing.ref, standing.ref) for standing in standings_in_place(snapshot))
    return sorted({locator for locator in locators if locator and _exists(snapshot, locator)})


def _earlier_names(snapshot: Snapshot) -> dict[str, str]:
    return {new: old for old, new in whereabouts(snapshot).items() if new}


def _is_free(standing: Standing | None) -> bool:
    """Whether a document may be followed to this name: nobody has said anything of it that still holds."""
    if standing is None or standing.state == GONE:
        return True
    return standing.state != "active" and bool(standing.latest.receipt.undoes)


def _exists(snapshot: Snapshot, locator: str) -> bool:
    try:
        return (snapshot.root / locator).exists()
    except (OSError, ValueError):
        return False


def _trace(snapshot: Snapshot) -> dict[str, str | None]:
    active = (standing for standing in standings_in_place(snapshot) if standing.state == "active")
    missing = {standing.ref: standing for standing in active if not _exists(snapshot, standing.ref)}
    if not missing:
        return {}
    free = {name for name in _project_files(snapshot) if may_stay(name)}
    free = {name for name in free if _is_free(snapshot.ledger.standings.get(name))}
    found = {old: new for old, new in _renames_in_git(snapshot, list(missing)).items() if new in free}
    # Git knows nothing of a plain `mv`, nor in a shallow clone of earlier ones.
    lost = {event.change.digest: old for old in missing if old not in found for event in missing[old].heads}
    for name in sorted(free - {*found.values()}) if lost else ():
        try:
            if old := lost.get(file_digest(snapshot.read(name) or b"")):
                found.setdefault(old, name)
        except CompoundMemoryError:
            continue
    return {old: found.get(old) for old in missing}


def _project_files(snapshot: Snapshot) -> list[str]:
    if snapshot.paths.in_git:
        listed = ask_git(snapshot.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return [name for name in (listed or "").split("\0") if name]
    found = (path.relative_to(snapshot.root).as_posix() for path, _ in files_under(snapshot.root, [snapshot.root]))
    return list(found)


def _renames_in_git(snapshot: Snapshot, missing: list[str]) -> dict[str, str]:
    """Where the missing files went, compared with the last commit that had each, so that renames add up."""
    root, renames, waiting, before = snapshot.root, {}, set(missing), "HEAD"
    for _ in range(MAX_COMMITS_TRACED if snapshot.paths.in_git else 0):
        changes = ask_git(root, "diff", "-z", "-M", "--name-status", "--diff-filter=RD", "--relative", before, "--")
        fields = iter((changes or "").split("\0")[:-1])
        for status in fields:
            old = next(fields)
            new = next(fields) if status.startswith("R") else None
            if new and old in waiting:
                renames[old] = new
            waiting.discard(old)
        if not waiting:
            break
        name = min(waiting)
        deleting = ask_git(root, "log", "-1", "--format=%H", "--", f":(literal){name}")
        if not deleting or before == f"{deleting.strip()}^":
            waiting.discard(name)
        else:
            before = f"{deleting.strip()}^"
    return renames
