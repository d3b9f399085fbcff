"""Staging the edits found in `context.json` as canonical entries."""

from compound_memory.core.aiwg.context_edits import ContextInspection, EntryEdit
from compound_memory.core.entries.bundles import BundledEntry, stage_bundled
from compound_memory.core.entries.changes import check_statement, put_entry, retire_entry
from compound_memory.core.entries.entries import Terms, active_by_field, revision
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.digests import short
from compound_memory.core.store.draft import Draft


def adopt_entries(draft: Draft, inspection: ContextInspection) -> None:
    if not (inspection.edits or inspection.dropped):
        return
    new_ids = {edit.written_id: edit.entry.entry_id for edit in inspection.edits}
    successors = {edit.entry.supersedes: edit.entry.entry_id for edit in inspection.edits}
    rewritten = {entry.entry_id for entry in inspection.dropped}
    for edit in inspection.edits:
        entry = _guarded(draft, edit.entry)
        before = draft.ledger.state_of(entry.entry_id)
        if edit.written_id in rewritten:
            # The reviewer that it names approved other words, so this receipt alone vouches for it.
            terms = Terms(review_at=entry.review_at, expires_at=entry.expires_at, supersedes=edit.written_id)
            put_entry(draft, entry, entry.entry_id, terms, state=entry.status)
        else:
            entry = entry.model_copy(update={"supersedes": new_ids.get(entry.supersedes or "", entry.supersedes)})
            successor = successors.get(edit.written_id) if entry.status == "superseded" else None
            stage_bundled(draft, entry, entry.imported_from_workspace, replaced_by=successor)
        _show(draft, edit, entry, before)
    active = active_by_field(draft)
    staged = set(new_ids.values())
    for old in inspection.dropped:
        heirs = [entry.entry_id for entry in active.get(old.record.field, []) if entry.entry_id in staged]
        heir = new_ids.get(old.entry_id) or next(iter(heirs), None)
        retire_entry(draft, old.entry_id, "superseded" if heir else "revoked", by=heir)
    for name, entries in active_by_field(draft).items():
        if len(entries) > 1 and not staged.isdisjoint(entry.entry_id for entry in entries):
            draft.report.note(f"{name} will have {len(entries)} active values: a conflict until you revoke one.")
    if (revisions := inspection.revision - revision(draft)) > 1:
        draft.intent.details["revisions"] = revisions


def _guarded(draft: Draft, entry: BundledEntry) -> BundledEntry:
    """The entry, revoked if `update` would refuse it, so that it is kept and not served."""
    try:
        if entry.status == "active":
            check_statement(entry, f"The entry {short(entry.entry_id, 12)}")
    except CompoundMemoryError as error:
        if error.code == "UNSAFE_LOCATOR":  # AIWG allows `../` and absolute paths, and the value itself is sound.
            draft.report.note(f"{entry.field} is kept with a source that `update` would refuse. {error.message}")
            return entry
        draft.report.note(f"{error.message} It is kept as revoked and not served.")
        return entry.model_copy(update={"status": "revoked"})
    return entry


def _show(draft: Draft, edit: EntryEdit, entry: BundledEntry, before: str | None) -> None:
    change = entry.status if before is None else "new dates" if before == entry.status else f"{before} → {entry.status}"
    draft.report.show(
        "adopt entry" if before is None else "adopt change to entry",
        entry.entry_id,
        before=entry.value if before == "active" else None,
        after=entry.value if before is None or entry.status == "active" else None,
        note=f"{entry.field}, {change}",
    )
    if edit.redacted:
        draft.report.note(f"{entry.field} held a secret, which is redacted. Revoke it where it was issued.")
