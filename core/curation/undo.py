"""Undo: a new operation that names the one it reverses and restores each record's state."""

from compound_memory.core.candidates import user_files
from compound_memory.core.candidates.candidate import Candidate, promotions, versions_of
from compound_memory.core.candidates.decisions import move
from compound_memory.core.candidates.known import known_claims
from compound_memory.core.curation.moving import erase_unshared, share_again
from compound_memory.core.entries.entries import active_by_field
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.changes import check_bound
from compound_memory.core.facts.scopes import scope_at, stage_scope
from compound_memory.core.history.log import all_receipts
from compound_memory.core.store.digests import short
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.ledger import Standing, resolve, undone_operations
from compound_memory.core.store.models import SCOPE_PREFIX, Change, Receipt, State
from compound_memory.core.store.operation import is_undoable
from compound_memory.core.store.paths import WIKI
from compound_memory.core.store.receipt_keys import Meta
from compound_memory.core.store.tables import page_images
from compound_memory.core.wiki.changes import write_page
from compound_memory.core.wiki.pages import load_page
from compound_memory.core.wiki.statements import StatementRecord, show_statement

_INSTEAD = {
    "purge": "A purge cannot be undone: what it erased is gone. Add again whatever you still need.",
    "use": "Setting up cannot be undone. `use --remove` unwires providers.",
    "discard": "A discarded file is in the private store's `discarded` folder. Copy it back, or restore it from git.",
    "wiki-redact": "A redaction cannot be undone: the secret is not kept.",
}


def plan_undo(draft: Draft, wanted: str) -> None:
    draft.intent.operation = "undo"
    receipts = all_receipts(draft)
    names = {receipt.operation_id: name for name, receipt in receipts.items()} | {name: name for name in receipts}
    receipt_id = names[resolve(wanted, names, "operation", "See `compound-memory log`.")]
    receipt = receipts[receipt_id]
    if not is_undoable(receipt_id in draft.ledger.receipts, receipt.operation, receipt.details):
        advice = f"`{receipt.operation}` changed no memory that undo can restore. `purge` erases evidence."
        raise CompoundMemoryError("NOT_UNDOABLE", _INSTEAD.get(receipt.operation, advice))
    if receipt.operation_id in undone_operations(receipts.values()):
        draft.report.note("That operation is already undone.")
        return
    draft.intent.undoes = receipt.operation_id
    draft.intent.basis.append([receipt_id, sum(other.undoes == receipt.operation_id for other in receipts.values())])
    known_claims(draft)  # The words are read before any state is staged.
    shared_again = share_again(draft, receipt)
    for change in {change.ref: change for change in receipt.changes}.values():
        if not (change.meta.get("topic") or change.ref in shared_again):  # A topic page follows its statements.
            _restore(draft, change)
    erase_unshared(draft)
    _restore_decisions(draft, receipt)
    _restore_personal_files(draft, receipt, {other.operation_id: other for other in receipts.values()})
    check_bound(draft)
    restored = {change.ref for change in draft.changes}
    for entries in active_by_field(draft).values():
        if len(entries) > 1 and not restored.isdisjoint(entry.entry_id for entry in entries):
            draft.report.note(f"{entries[0].record.field} will have {len(entries)} active values: a conflict.")


def _restore(draft: Draft, change: Change) -> None:
    standing = draft.ledger.standings[change.ref]
    now = standing.latest.change
    if (now.state, now.digest) != (change.state, change.digest):
        if standing.latest.receipt.operation == "purge":
            raise CompoundMemoryError(
                "NOT_UNDOABLE", f"A purge has changed {change.ref} since. Retire or add it instead."
            )
        later = short(standing.latest.receipt.operation_id, 12)
        raise CompoundMemoryError("UNDO_CONFLICT", f"{change.ref} was changed again by {later}. Undo that first.")
    earlier = Standing(change.ref, change.kind, [e for e in standing.history if short(e.receipt_id) in change.previous])
    if "replaces" in change.meta:
        _restore_text(draft, change)
        return
    if change.kind == "scope":
        earlier.settle()
        stage_scope(draft, change.ref.removeprefix(SCOPE_PREFIX), scope_at(draft, earlier.heads))
        return
    if earlier.history:
        earlier.settle()
        before = earlier.latest.change
        meta = Meta(terms=earlier.last_meta.get("terms") or {}) if change.kind == "entry" else None
        has_record = change.kind not in ("page", "source") and before.path and before.state == "active"
        if has_record and draft.parsed(before.path or "")[0] != before.digest:
            raise CompoundMemoryError(
                "NOT_UNDOABLE", f"The earlier record of {change.ref} was erased or discarded. Add it again instead."
            )
        draft.change(
            *(change.ref, change.kind, before.state),
            path=before.path or change.path,
            digest=before.digest or change.digest if change.kind != "page" else before.digest,
            replaced_by=before.replaced_by,
            meta=meta,
        )
    elif change.meta.get("existed"):
        draft.change(change.ref, "page", "active", path=change.path)  # Unreviewed, as it was.
    else:
        draft.restate(change.ref, "revoked" if change.kind == "entry" else "archived")
        if change.kind in ("page", "source") and (change.path or "").startswith(f"{WIKI}/"):
            draft.report.note(f"{change.path} stays where git can share it. `purge` erases it.")
    _show(draft, standing, change.state)


def _show(draft: Draft, standing: Standing, was: State) -> None:
    claim = known_claims(draft).get(standing.ref)
    text = claim.value if claim else None
    before, after = (text if state == "active" else None for state in (was, standing.state))
    draft.report.show(
        f"restore {standing.kind}", standing.ref, before=before, after=after, note=f"{was} → {standing.state}"
    )
    if standing.kind == "statement" and (records := draft.records(standing, StatementRecord)):
        show_statement(draft, standing.ref, records[0], standing.state)


def _restore_text(draft: Draft, change: Change) -> None:
    page = load_page(draft, change.ref)
    if page is None or page.files.get(change.ref) != change.digest:
        raise CompoundMemoryError("UNDO_CONFLICT", f"{change.ref} was edited since. Restore it with git instead.")
    if (text := page_images.text(draft, change.ref, str(change.meta["replaces"]))) is None:
        raise CompoundMemoryError("NOT_UNDOABLE", f"The earlier text of {change.ref} is not here. Restore it with git.")
    write_page(draft, change.ref, text, meta={"source": None} if "source" in change.meta else None)


def _still_kept(draft: Draft, key: str) -> Candidate | None:
    return next((one for one in versions_of(draft, key.partition("@")[0]) if one.key == key), None)


def _restore_decisions(draft: Draft, receipt: Receipt) -> None:
    own = {promotion["to"] for promotion in receipt.details.get("promotions", ())}
    for decision in reversed(receipt.details.get("decisions", ())):
        if candidate := _still_kept(draft, decision["candidate"]):
            stored = "accepted" if candidate.state == "promoted" else candidate.state
            promoted_later = not receipt.undoes and promotions(draft).get(candidate.key, {}).keys() - own
            if stored != decision["to"] or promoted_later:
                raise CompoundMemoryError(
                    "UNDO_CONFLICT", f"{candidate.label} was decided again since. Undo that first."
                )
            move(draft, candidate, "accepted" if decision["from"] == "promoted" else decision["from"])


def _restore_personal_files(draft: Draft, receipt: Receipt, by_operation: dict[str, Receipt]) -> None:
    redo, remaining = False, dict(by_operation)
    while receipt.undoes in remaining:
        receipt, redo = remaining.pop(receipt.undoes), not redo
    for promotion in receipt.details.get("promotions", ()):
        if promotion["to"] in user_files.FILES and (candidate := _still_kept(draft, promotion["candidate"])):
            if redo:
                user_files.remember(draft, promotion["to"], candidate.candidate_id, candidate.assertion)
            else:
                user_files.forget(draft, promotion["to"], candidate.candidate_id)
                draft.report.show(
                    "remove from your file", user_files.FILES[promotion["to"]], before=candidate.assertion
                )
