"""Reading `context.json`, and finding what someone else changed in it."""

from dataclasses import dataclass, field

from compound_memory.core.aiwg.baseline import Baseline, Contents, mark
from compound_memory.core.aiwg.line_files import entries_of
from compound_memory.core.entries.bundles import BundledEntry, bundled
from compound_memory.core.entries.entries import Entry, load_entries, moment_of
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.paths import CONTEXT_VIEW
from compound_memory.core.store.snapshot import Snapshot

CONTEXT_SCHEMA = "aiwg.canonical-context.v1"
MAX_REVISION = 10**9
_FREE_TEXT = ("key", "value", "sourceRef", "scope", "reviewer", "reason", "importedFromWorkspace")


@dataclass(frozen=True)
class EntryEdit:
    entry: BundledEntry  # redacted, under the id that its fields give
    written_id: str
    redacted: bool


@dataclass(frozen=True)
class ContextInspection:
    edits: list[EntryEdit] = field(default_factory=list)
    dropped: list[Entry] = field(default_factory=list)  # active entries that were deleted or rewritten
    faults: dict[str, str] = field(default_factory=dict)
    contents: dict[str, Contents] = field(default_factory=dict)
    revision: int = 0


def signature(status: str, review_at: str | None, expires_at: str | None) -> str:
    return f"{status} {mark(f'{review_at} {expires_at}')}"


def inspect_context(snapshot: Snapshot, baseline: Baseline) -> ContextInspection:
    """The edits made to the context view. Its workspace id is not checked: AIWG makes it from a folder's name."""
    seen = baseline.of(CONTEXT_VIEW)
    try:
        data = snapshot.read(CONTEXT_VIEW)
        if data is None or seen.knows(data):
            return ContextInspection()
        store = entries_of(data, CONTEXT_VIEW, CONTEXT_SCHEMA)
    except CompoundMemoryError as error:
        return ContextInspection(faults={CONTEXT_VIEW: error.message})
    found, faults = [], dict[str, str]()
    for number, written in enumerate(store["entries"].values(), 1):
        try:
            found.append(_read_entry(written, f"Entry {number} of {CONTEXT_VIEW}"))
        except CompoundMemoryError as error:
            faults.setdefault(CONTEXT_VIEW, error.message)
    ours = {entry.entry_id: entry for entry in load_entries(snapshot)}
    edits = [edit for item in found if (edit := _edit(snapshot, item, ours, seen.items.get(item.entry.entry_id)))]
    items = {item.entry.entry_id: _signature_of(item.entry) for item in found}
    revision = store.get("revision")
    revision = revision if isinstance(revision, int) and 0 <= revision <= MAX_REVISION else 0
    gone = {edit.written_id for edit in edits}
    # A store that was begun afresh, where the view was missing, deleted nothing.
    descends = not seen.items.keys().isdisjoint(item.written_id for item in found) or (revision > 0 and not found)
    if descends and not faults:
        gone |= seen.items.keys() - {item.written_id for item in found}
    dropped = [entry for name, entry in ours.items() if name in gone and name not in items and entry.state == "active"]
    return ContextInspection(edits, dropped, faults, {CONTEXT_VIEW: Contents(data, items)}, revision)


def _read_entry(written: object, name: str) -> EntryEdit:
    cleaned = written
    if isinstance(written, dict):
        cleaned = written | {key: redact(written[key]) for key in _FREE_TEXT if isinstance(written.get(key), str)}
    entry = BundledEntry.parse(cleaned, name)
    return EntryEdit(entry.model_copy(update={"entry_id": entry.computed_id()}), entry.entry_id, cleaned != written)


def _edit(snapshot: Snapshot, item: EntryEdit, ours: dict[str, Entry], before: str | None) -> EntryEdit | None:
    theirs, own = item.entry, ours.get(item.entry.entry_id)
    if before == _signature_of(theirs):
        return None
    if own is None:
        # An erased record stays erased, and a value that we redacted for the view is no new entry.
        source = ours.get(item.written_id)
        is_our_redaction = source is not None and source.value != theirs.value == redact(source.value)
        return None if theirs.entry_id in snapshot.ledger.standings or is_our_redaction else item
    current = bundled(own)
    if before is None:
        # With no baseline, only a later date or a retirement that we never recorded shows an edit.
        states = {"active", current["status"], *(event.change.state for event in own.standing.history)}
        if theirs.status in states and moment_of(theirs.updated_at) <= moment_of(current["updatedAt"]):
            return None
    elif before.partition(" ")[0] == theirs.status:
        theirs = theirs.model_copy(update={"status": current["status"]})  # Only its dates were edited.
    if _signature_of(theirs) == signature(current["status"], current["reviewAt"], current["expiresAt"]):
        return None
    return EntryEdit(theirs, item.written_id, item.redacted)


def _signature_of(entry: BundledEntry) -> str:
    return signature(entry.status, entry.review_at, entry.expires_at)
