"""Findings about the files themselves: records with no receipt, unreadable ones, and secrets."""

from collections.abc import Iterator
from typing import Any

from compound_memory.core.checks.finding import Finding, discard, retire
from compound_memory.core.checks.merged_back import leftover_files
from compound_memory.core.checks.results import Remedy
from compound_memory.core.entries.entries import EntryRecord
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.facts import FactRecord
from compound_memory.core.facts.scopes import ScopeRecord
from compound_memory.core.guards.secrets import holds_issued_secret, holds_secret
from compound_memory.core.outputs.registrations import OutputRecord
from compound_memory.core.store.digests import digest
from compound_memory.core.store.models import ERASED, Model, receipt_file_name
from compound_memory.core.store.overrules import overruled
from compound_memory.core.store.paths import ENTRIES, FACTS, OUTPUTS, RAW, RECEIPTS, SCOPES, SETTINGS, STATEMENTS
from compound_memory.core.store.restoring import restorable
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import decode, is_binary
from compound_memory.core.wiki.statements import StatementRecord

_MODELS: dict[str, type[Model]] = {
    FACTS: FactRecord,
    ENTRIES: EntryRecord,
    OUTPUTS: OutputRecord,
    STATEMENTS: StatementRecord,
    SCOPES: ScopeRecord,
}
SECRET = "It holds what looks like a secret. Revoke the secret: git history keeps it."


def record_files(snapshot: Snapshot) -> Iterator[Finding]:
    vouched: dict[str | None, tuple[str, set[str | None]]] = {}
    for standing in snapshot.ledger.standings.values():
        for event in standing.history:
            vouched.setdefault(event.change.path, (standing.ref, set()))[1].add(event.change.digest)
    for folder, model in _MODELS.items():
        for locator in snapshot.walk_with_personal(folder):
            found, content = snapshot.parsed(locator)
            ref, digests = vouched.get(locator, (None, set()))
            refs = (locator, ref) if ref else (locator,)
            if content == ERASED:
                continue
            if snapshot.validated(locator, model) is None:
                yield _unreadable(snapshot, refs)
            elif found not in digests:
                detail = "It was edited after it was approved" if ref else "No receipt vouches for it"
                vouch = (
                    (Remedy("Approve it as it is", "vouch", (locator,)),)
                    if locator.startswith((FACTS, ENTRIES))
                    else ()
                )
                fixes = (discard(locator), *vouch)
                yield Finding("unvouched-record", "error", refs, f"{detail}, so it is not served.", fixes, found)
            if ref and found in digests and isinstance(content, dict) and "secret" in overruled(snapshot, ref):
                content = content if holds_issued_secret(str(content.get("value"))) else content | {"value": ""}
            if holds_secret("\n".join(_strings(content))):
                yield Finding("secret", "error", refs, SECRET, (discard(locator),), found)


def missing_records(snapshot: Snapshot) -> Iterator[Finding]:
    for standing in snapshot.ledger.standings.values():
        if standing.state != "active" or standing.kind in ("page", "dismissal", "source"):
            continue
        paths = [event.change.path or "" for event in standing.heads]
        if all(_is_gone(snapshot, path) for path in paths):
            detail = f"A receipt points at this {standing.kind}, and its record is missing."
            fixes = (*_restore(snapshot, paths), retire(standing.ref))
            yield Finding("stale-handle", "warning", (standing.ref,), detail, fixes)


def erased_words(snapshot: Snapshot) -> Iterator[Finding]:
    for standing in snapshot.ledger.standings.values():
        if files := leftover_files(snapshot, standing):
            detail = (
                "A purge erased these words, and a merge brought them back. They are not served. `retire` erases them."
            )
            erase = (Remedy("Erase them again", "retire", (standing.ref,)),)
            refs = (*dict.fromkeys([*files, standing.ref]),)
            yield Finding("unvouched-record", "error", refs, detail, erase, dismissible=False)


def receipts_and_settings(snapshot: Snapshot) -> Iterator[Finding]:
    for locator in snapshot.ledger.unreadable:
        yield _unreadable(snapshot, (locator,))
    for name, receipt in snapshot.ledger.receipts.items():
        if not receipt.is_personal and holds_secret(f"{receipt.reviewer}\n{receipt.reason}"):
            yield Finding("secret", "error", (f"{RECEIPTS}/{receipt_file_name(receipt.operation_id, name)}",), SECRET)
    if holds_secret(text := decode(snapshot.read(SETTINGS) or b"")):
        yield Finding("secret", "error", (SETTINGS,), SECRET, inputs=digest(text))


def raw_copies(snapshot: Snapshot) -> Iterator[Finding]:
    present = set(snapshot.walk(RAW))
    for standing in snapshot.ledger.of_kind("source"):
        if standing.state == "active" and standing.ref not in present:
            detail = "A receipt points at this raw copy, and it is missing."
            fixes = (*_restore(snapshot, [standing.ref]), retire(standing.ref))
            yield Finding("orphan-locator", "warning", (standing.ref,), detail, fixes)
    for locator in sorted(present):
        content, source = _content(snapshot, locator) or b"", snapshot.ledger.standings.get(locator)
        if source and source.state == "active" and digest(content) != source.latest.change.digest:
            detail = "This raw copy was changed after it was preserved, perhaps by a formatter."
            fixes = (*_restore(snapshot, [locator]), Remedy("Keep it as it is", "vouch", (locator,)), discard(locator))
            yield Finding("unvouched-record", "error", (locator,), detail, fixes, digest(content))
        if not is_binary(content) and holds_secret(decode(content)):
            yield Finding("secret", "error", (locator,), SECRET, (discard(locator),), digest(content))


def _restore(snapshot: Snapshot, locators: list[str]) -> tuple[Remedy, ...]:
    return () if restorable(snapshot).keys().isdisjoint(locators) else (Remedy("Restore it", "repair", ()),)


def _is_gone(snapshot: Snapshot, path: str) -> bool:
    """Whether a record is erased or missing, and not merely damaged."""
    found, content = snapshot.parsed(path)
    return content == ERASED or (found is None and _content(snapshot, path) is None)


def _unreadable(snapshot: Snapshot, refs: tuple[str, ...]) -> Finding:
    content = _content(snapshot, refs[0])
    detail = "It cannot be read, or is not what its name says, so it is ignored. Git may have a good copy."
    return Finding(
        "invalid-record", "error", refs, detail, (discard(refs[0]),) if content else (), digest(content or b"")
    )


def _content(snapshot: Snapshot, locator: str) -> bytes | None:
    """A file's bytes, or None if it is missing. Empty for a link or an oversized file, which cannot be used."""
    try:
        return snapshot.read(locator)
    except CompoundMemoryError:
        return b""


def _strings(value: Any) -> Iterator[str]:
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            yield item
        elif isinstance(item, dict | list):
            waiting += item.values() if isinstance(item, dict) else item
