"""Bringing back files that a receipt still vouches for.

Two branches that approve the same words add the same file, so reverting either deletes it from under the other's
receipt. A formatter can spoil a raw copy too. Only bytes with the receipt's digest come back, and never erased ones.
"""

from collections.abc import Iterator
from contextlib import suppress
from posixpath import basename

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.secrets import holds_secret
from compound_memory.core.store.digests import digest, digest_json, short
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.ledger import Standing
from compound_memory.core.store.models import Change
from compound_memory.core.store.paths import DISCARDED, RAW, RECEIPTS, RECORD_FOLDERS, WIKI
from compound_memory.core.store.receipt_keys import Meta
from compound_memory.core.store.revisions import file_history, read_blobs
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import decode, is_binary, load_json


def restorable(snapshot: Snapshot) -> dict[str, bytes]:
    """By locator, what git or a raw copy's original can give back."""
    return snapshot.memo("restorable", lambda: dict(_find(snapshot)))


def approved_bytes(snapshot: Snapshot, change: Change) -> bytes | None:
    """The bytes of a record as its receipt knows it, if git ever had it so."""
    commits = file_history(snapshot.root) if snapshot.paths.in_git else ()
    versions = read_blobs(snapshot.root, (one[change.path][0] for one in commits if change.path and change.path in one))
    return next((one for one in versions.values() if _digest_of(change, one) == change.digest), None)


def plan_restoration(draft: Draft) -> None:
    for locator, content in restorable(draft).items():
        note = "a receipt vouches for it, and it was missing"
        if (spoilt := draft.read(locator)) is not None:
            kept = f"{DISCARDED}/{short(digest(spoilt))}-{basename(locator)}"
            draft.write(kept, spoilt, area="private")
            note = f"it was changed; that version is kept in the private store as {kept}"
        draft.write(locator, content)
        draft.report.show("restore file", locator, note=note)


def vouch_for_copy(draft: Draft, standing: Standing) -> None:
    """Approve a raw copy as it is now, where the original bytes are gone, as after a formatter ran."""
    content = draft.read(standing.ref)
    if content is None or standing.state != "active":
        raise CompoundMemoryError("NOT_FOUND", f"{standing.ref} is missing or retired. Ingest the document again.")
    if not is_binary(content) and holds_secret(decode(content)):
        raise CompoundMemoryError("SECRET", f"{standing.ref} holds a secret. Take it out, or `discard` the file.")
    if digest(content) == standing.latest.change.digest:
        draft.report.note(f"{standing.ref} is as it was preserved.")
        return
    meta: Meta = {"confirmed": True, "byteLength": len(content)}
    draft.change(standing.ref, "source", "active", path=standing.ref, digest=digest(content), meta=meta)
    draft.report.show("vouch for raw copy", standing.ref, note="as it is now, and no longer as it was preserved")
    draft.report.note(f"Keep formatters out of {RAW}/.")


def _find(snapshot: Snapshot) -> Iterator[tuple[str, bytes]]:
    lost = {change.path or "": change for one in snapshot.ledger.standings.values() for change in _lost(snapshot, one)}
    blobs: dict[str, list[str]] = {locator: [] for locator in lost}
    for commit in file_history(snapshot.root) if lost and snapshot.paths.in_git else ():
        is_revert = any(deleted and name.startswith(RECEIPTS) for name, (_, deleted) in commit.items())
        for locator in commit.keys() & lost.keys():
            blob, deleted = commit[locator]
            if lost[locator].kind != "page" or (deleted and is_revert):  # People delete pages on purpose too.
                blobs[locator].append(blob)
    contents = read_blobs(snapshot.root, (name for names in blobs.values() for name in names)) if lost else {}
    for locator, change in lost.items():
        versions = [*(contents[name] for name in blobs[locator] if name in contents), *_original(snapshot, change)]
        if (found := next((one for one in versions if _digest_of(change, one) == change.digest), None)) is not None:
            yield locator, found


def _lost(snapshot: Snapshot, standing: Standing) -> list[Change]:
    heads = [event.change for event in standing.heads if event.change.path and event.change.digest]
    if standing.state != "active":
        return []
    with suppress(CompoundMemoryError):
        if standing.kind == "source" and standing.ref.startswith(f"{RAW}/"):
            return [change for change in heads[:1] if digest(snapshot.read(standing.ref) or b"") != change.digest]
        ours = [change for change in heads if str(change.path).startswith((*RECORD_FOLDERS, f"{WIKI}/"))]
        return [change for change in ours if snapshot.read(change.path or "") is None]
    return []


def _original(snapshot: Snapshot, change: Change) -> Iterator[bytes]:
    origin = snapshot.ledger.standings[change.ref].last_meta.get("origin") if change.kind == "source" else None
    with suppress(CompoundMemoryError):
        if origin and (content := snapshot.read(str(origin))) is not None:
            yield content


def _digest_of(change: Change, content: bytes) -> str | None:
    if change.kind in ("source", "page"):
        return digest(content if change.kind == "source" else decode(content))
    with suppress(CompoundMemoryError):
        return digest_json(load_json(content, "The record"))
    return None
