"""Planning changes to canonical context."""

from collections.abc import Sequence

from compound_memory.core.entries.entries import (
    Entry,
    EntryRecord,
    Statement,
    Terms,
    active_by_field,
    load_entry,
    resolve_entry,
    revision,
)
from compound_memory.core.entries.results import EntryFields
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.locators import minimize
from compound_memory.core.guards.screening import screen
from compound_memory.core.store.digests import digest, digest_json
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.models import Quote, State
from compound_memory.core.store.overrules import awaits_overrule, overruled
from compound_memory.core.store.paths import ENTRIES
from compound_memory.core.store.receipt_keys import Meta
from compound_memory.core.store.results import EntryDiff
from compound_memory.core.store.snapshot import Snapshot

RESERVED_NAMESPACES = ("system", "developer", "provider", "agent")


def plan_upsert(draft: Draft, proposal: EntryFields) -> None:
    draft.intent.operation = "upsert"
    require_reason(draft)
    if not proposal["sourceRef"]:
        raise CompoundMemoryError("USAGE", "An entry says where it comes from. Give a source (--source-ref).")
    given = {name: value for name, value in proposal.items() if value is not None}
    cleaned = {"sourceRef": minimize(proposal["sourceRef"]), "value": proposal["value"].strip()}
    statement = Statement.parse(given | cleaned, "The entry")
    rivals = _rivals(draft, statement)
    entry_id = set_entry(draft, statement, Terms.parse(given, "The entry"))
    before = rivals[0].value if rivals else None
    describe(draft, [{"field": statement.field, "before": before, "after": statement.value}], rivals, proposed=entry_id)


def plan_revoke(draft: Draft, wanted: str) -> None:
    draft.intent.operation = "revoke"
    require_reason(draft)
    entry_id = resolve_entry(draft, wanted)
    entry = retire_entry(draft, entry_id, "revoked")
    diff: list[EntryDiff] = [{"field": entry.record.field, "before": entry.value, "after": None}] if entry else []
    describe(draft, diff, [], proposed=entry_id)


def plan_renew(draft: Draft, wanted: str, review_at: str | None, expires_at: str | None) -> None:
    """Approve an entry again. Dates that have passed are dropped unless new ones are given."""
    draft.intent.operation = "upsert"
    entry = load_entry(draft, resolve_entry(draft, wanted))
    if entry is None:
        raise CompoundMemoryError("NOT_FOUND", f"The value of {wanted} is gone. Set it again with `update`.")
    dates = {
        "reviewAt": review_at or (None if entry.is_due(draft.now) else entry.terms.review_at),
        "expiresAt": expires_at or (None if entry.is_expired(draft.now) else entry.terms.expires_at),
    }
    rivals = _rivals(draft, entry.record)
    set_entry(draft, entry.record, Terms.parse(dates, "The entry"), meta={"confirmed": True})
    diff: list[EntryDiff] = [{"field": entry.record.field, "before": entry.value, "after": entry.value}]
    describe(draft, diff, rivals, proposed=entry.entry_id)


def set_entry(
    draft: Draft,
    statement: Statement,
    terms: Terms,
    *,
    evidence: tuple[Quote, ...] = (),
    meta: Meta | None = None,
) -> str:
    """Make `statement` the one active value of its key."""
    entry_id, rivals = statement.computed_id(), _rivals(draft, statement)
    check_statement(statement, allow_flagged=draft.intent.allow_flagged or bool(overruled(draft, entry_id)))
    current = load_entry(draft, entry_id)
    dates = (terms.review_at, terms.expires_at)
    unchanged = current and current.state == "active" and (current.terms.review_at, current.terms.expires_at) == dates
    if unchanged and not rivals and not meta and not awaits_overrule(draft, entry_id, statement.value):
        draft.report.note(f"{statement.field} already has this value.")
        return entry_id
    for rival in rivals:
        draft.restate(rival.entry_id, "superseded", replaced_by=entry_id)
    replaced = rivals[0].entry_id if rivals else current.terms.supersedes if current else None
    kept = Terms(review_at=terms.review_at, expires_at=terms.expires_at, supersedes=replaced)
    put_entry(draft, statement, entry_id, kept, evidence=evidence, meta=meta)
    notes = [statement.field, "workspace scope", *(f"supersedes {rival.entry_id}" for rival in rivals)]
    notes += [f"{name} {date}" for name, date in zip(("review at", "expires at"), dates, strict=True) if date]
    before = "\n".join(rival.value for rival in rivals) or None
    draft.report.show("set entry", entry_id, before=before, after=statement.value, note=", ".join(notes))
    return entry_id


def put_entry(
    draft: Draft,
    statement: Statement,
    entry_id: str,
    terms: Terms,
    *,
    state: State = "active",
    replaced_by: str | None = None,
    evidence: tuple[Quote, ...] = (),
    meta: Meta | None = None,
) -> None:
    record = EntryRecord.model_validate({**statement.statement_json(), "entryId": entry_id, "evidence": evidence})
    given = {name: value for name, value in terms.to_json().items() if value is not None}
    meta = Meta(terms=given) | (meta or Meta())
    draft.put_record(ENTRIES, entry_id, "entry", record, state=state, replaced_by=replaced_by, meta=meta)


def retire_entry(draft: Draft, entry_id: str, state: State, *, by: str | None = None) -> Entry | None:
    if (current := draft.ledger.state_of(entry_id)) not in ("active", "origin-unavailable"):
        draft.report.note(f"{entry_id} is already {current}.")
        return None
    entry = load_entry(draft, entry_id)
    draft.restate(entry_id, state, replaced_by=by)
    action = "supersede entry" if state == "superseded" else "revoke entry"
    draft.report.show(
        action, entry_id, before=entry.value if entry else None, note=entry.record.field if entry else None
    )
    return entry


def require_reason(draft: Draft) -> None:
    if not (draft.intent.reason or "").strip():
        raise CompoundMemoryError("USAGE", "An entry keeps why it changed. Give a reason (--reason).")


def check_statement(statement: Statement, what: str = "The entry", *, allow_flagged: bool = False) -> None:
    namespace = statement.key.partition(".")[0]
    if namespace in RESERVED_NAMESPACES:
        raise CompoundMemoryError(
            "RESERVED_KEY", f"{what} uses the reserved namespace `{namespace}`. Choose another key."
        )
    minimize(statement.source_ref)
    spoken_key = statement.key.translate(str.maketrans("._-", "   "))
    screen(statement.value, what, allow_flagged=allow_flagged)
    for text in (statement.key, spoken_key, statement.source_ref, statement.scope):
        screen(text, what)


def workspace_digest(snapshot: Snapshot) -> str:
    """This workspace's id in the form that bundles carry. It survives a renamed folder."""
    return digest(snapshot.settings.workspace_id)


def describe(
    draft: Draft, diff: list[EntryDiff], rivals: Sequence[Entry], *, proposed: str | None = None, imported: int = 0
) -> None:
    """Add AIWG's keys to the preview and the receipt."""
    states = {standing.ref: standing.receipt_ids for standing in draft.ledger.of_kind("entry") if standing.receipt_ids}
    draft.report.preview |= {
        "schemaVersion": "aiwg.canonical-context-preview.v1",
        "workspaceId": workspace_digest(draft),
        "storeDigest": digest_json(states),
        "duplicate": not draft.changes,
        "diff": diff,
        "conflicts": [{"entryId": rival.entry_id, "valueDigest": rival.digest} for rival in rivals],
        "proposedEntryId": proposed,
        "importCount": imported,
    }
    entry_ids = list(dict.fromkeys(change.ref for change in draft.changes))
    draft.report.receipt |= {
        "workspaceId": workspace_digest(draft),
        "entryIds": entry_ids,
        "revision": revision(draft) + 1,
    }
    draft.report.result["providerAdaptersModified"] = False


def _rivals(snapshot: Snapshot, statement: Statement) -> list[Entry]:
    entry_id = statement.computed_id()
    return [entry for entry in active_by_field(snapshot).get(statement.field, []) if entry.entry_id != entry_id]
