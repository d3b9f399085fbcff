"""Bundles of canonical entries, in the format that AIWG reads and writes."""

from pathlib import Path
from typing import Literal, cast

from pydantic import Field

from compound_memory.core.entries.changes import check_statement, describe, put_entry, workspace_digest
from compound_memory.core.entries.entries import (
    Disposition,
    Entry,
    Moment,
    Statement,
    Terms,
    active_by_field,
    load_entries,
    load_entry,
    moment_of,
)
from compound_memory.core.entries.results import Export, ExportedEntry
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.secrets import holds_secret, redact
from compound_memory.core.store.digests import digest
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.intake_paths import checked_file, read_whole
from compound_memory.core.store.models import Digest, Model
from compound_memory.core.store.receipt_keys import Meta
from compound_memory.core.store.results import DispositionFields, EntryDiff
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import decode, encoding_notes, load_json

MAX_ENTRIES = 20_000
NO_REASON = "no reason given"  # AIWG requires one.


class BundledEntry(Statement):
    reviewer: str = Field(min_length=1, max_length=128)
    reason: str = Field(min_length=1, max_length=1024)
    review_at: Moment | None = None
    expires_at: Moment | None = None
    entry_id: Digest
    status: Literal["active", "superseded", "revoked"]
    created_at: Moment
    updated_at: Moment
    supersedes: Digest | None = None
    disposition: Disposition | None = None
    imported_from_workspace: str | None = Field(default=None, max_length=512)


class Bundle(Model):
    schema_version: Literal["aiwg.canonical-context-export.v1"]
    source_workspace_id: str = Field(max_length=512)
    exported_at: Moment
    entries: list[BundledEntry] = Field(max_length=MAX_ENTRIES)


def aiwg_workspace_id(snapshot: Snapshot) -> str:
    return digest(snapshot.root.name)


def bundled(entry: Entry) -> ExportedEntry:
    """The entry as AIWG writes it, keys in its order."""
    record, terms, history, last = entry.record, entry.terms, entry.standing.history, entry.standing.latest
    approval = next((event for event in reversed(history) if "terms" in event.change.meta), last).receipt
    retired_here: DispositionFields = {
        "reviewer": last.receipt.reviewer,
        "reason": last.receipt.reason or NO_REASON,
        "recordedAt": last.receipt.completed_at,
    }
    return {
        "target": record.target,
        "key": record.key,
        "value": record.value,
        "sourceRef": record.source_ref,
        "sourceDigest": record.source_digest,
        "reviewer": terms.reviewer or approval.reviewer,
        "reason": terms.reason or approval.reason or NO_REASON,
        "scope": record.scope,
        "classification": record.classification,
        "reviewAt": terms.review_at,
        "expiresAt": terms.expires_at,
        "entryId": entry.entry_id,
        "status": entry.state if entry.state in ("active", "superseded") else "revoked",
        "createdAt": terms.created_at or history[0].receipt.completed_at,
        "updatedAt": last.change.meta.get("updatedAt") or last.receipt.completed_at,
        "supersedes": terms.supersedes,
        "disposition": None if entry.state == "active" else last.change.meta.get("disposition") or retired_here,
        "importedFromWorkspace": terms.imported_from_workspace,
    }


def export_bundle(snapshot: Snapshot) -> tuple[Export, list[str]]:
    """The bundle, and the ids of the entries left out of it because they hold a secret."""
    entries = sorted(load_entries(snapshot), key=lambda entry: entry.entry_id)
    unsafe = [entry.entry_id for entry in entries if holds_secret(f"{entry.value}\n{entry.record.source_ref}")]
    bundle: Export = {
        "schemaVersion": "aiwg.canonical-context-export.v1",
        "sourceWorkspaceId": workspace_digest(snapshot),
        "exportedAt": snapshot.now,
        "entries": [bundled(entry) for entry in entries if entry.entry_id not in unsafe],
    }
    return bundle, unsafe


def plan_import(draft: Draft, path: Path, allow_cross_workspace: bool = False) -> None:
    draft.intent.operation = "import"
    file = checked_file(draft.root, path, outside=True)
    content = read_whole(file)
    bundle = Bundle.parse(load_json(decode(content), str(path)), str(path))
    draft.report.notes += encoding_notes(content, str(path))
    foreign = bundle.source_workspace_id not in _own_ids(draft)
    if foreign and not allow_cross_workspace:
        raise CompoundMemoryError(
            "CROSS_WORKSPACE", f"{path} comes from another workspace. Add --allow-cross-workspace to import it."
        )
    before, diff = active_by_field(draft), list[EntryDiff]()
    for number, incoming in enumerate(bundle.entries, 1):
        check_statement(incoming, f"Entry {number} of {path}", allow_flagged=draft.intent.allow_flagged)
        if incoming.computed_id() != incoming.entry_id:
            raise CompoundMemoryError(
                "WRONG_DIGEST", f"Entry {number} of {path} was edited: it does not match its id. Export it again."
            )
        if _is_news(draft, incoming):
            stage_bundled(draft, incoming, bundle.source_workspace_id if foreign else incoming.imported_from_workspace)
            current = next((entry.value for entry in before.get(incoming.field, [])), None)
            after = incoming.value if incoming.status == "active" else None
            diff.append({"field": incoming.field, "before": current, "after": after})
            draft.report.show(
                f"import {incoming.status} entry", incoming.entry_id, after=incoming.value, note=incoming.field
            )
    imported, rivals = {change.ref for change in draft.changes}, []
    for field, entries in active_by_field(draft).items():
        if len(entries) > 1 and not imported.isdisjoint(entry.entry_id for entry in entries):
            rivals += [entry for entry in entries if entry.entry_id not in imported] or entries
            draft.report.note(f"{field} will have {len(entries)} active values: a conflict until you revoke one.")
    describe(draft, diff, rivals, imported=len(diff))


def stage_bundled(draft: Draft, incoming: BundledEntry, origin: str | None, replaced_by: str | None = None) -> None:
    """Stage an entry that was approved elsewhere, keeping its id, state, reviewer and dates."""
    terms = Terms(
        review_at=incoming.review_at,
        expires_at=incoming.expires_at,
        supersedes=incoming.supersedes,
        imported_from_workspace=origin,
        reviewer=redact(incoming.reviewer),
        reason=redact(incoming.reason),
        created_at=incoming.created_at,
    )
    meta: Meta = {"updatedAt": incoming.updated_at}
    if incoming.disposition:
        retirement = {name: value and redact(value) for name, value in incoming.disposition.to_json().items()}
        meta["disposition"] = cast(DispositionFields, retirement)
    put_entry(draft, incoming, incoming.entry_id, terms, state=incoming.status, replaced_by=replaced_by, meta=meta)


def _own_ids(snapshot: Snapshot) -> list[str]:
    """This workspace's ids. AIWG's only hashes a folder's name, so it counts only where `use` adopted memory."""
    adopted = any(receipt.operation == "use" and receipt.changes for receipt in snapshot.ledger.receipts.values())
    return [workspace_digest(snapshot), aiwg_workspace_id(snapshot)] if adopted else [workspace_digest(snapshot)]


def _is_news(draft: Draft, incoming: BundledEntry) -> bool:
    """Whether an entry is unknown, or retires a known one later. An import never revives what was retired here."""
    if incoming.entry_id not in draft.ledger.standings:
        return True
    ours = load_entry(draft, incoming.entry_id)
    if ours is None or ours.state != "active" or incoming.status == "active":
        return False
    return moment_of(incoming.updated_at) >= moment_of(bundled(ours)["updatedAt"])
