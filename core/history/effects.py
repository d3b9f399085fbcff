"""What differs between two states of memory. Words are read from the later one, so erased words stay erased."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from typing import cast

from compound_memory.core.candidates.known import known_claims
from compound_memory.core.checks.scan import scan
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.scopes import scopes
from compound_memory.core.guards.secrets import redact
from compound_memory.core.history.lineage import shown_quote
from compound_memory.core.history.listings import ERASED_TEXT
from compound_memory.core.history.log import all_receipts
from compound_memory.core.history.results import Effect
from compound_memory.core.outputs.registrations import load_outputs
from compound_memory.core.store.digests import short
from compound_memory.core.store.ledger import Event, Ledger, Standing, resolve
from compound_memory.core.store.models import ERASED, SCOPE_PREFIX, Receipt
from compound_memory.core.store.overrules import shown
from compound_memory.core.store.purged import escaped_purge
from compound_memory.core.store.results import ScopeKeys, scope_keys
from compound_memory.core.store.snapshot import Snapshot, snapshot_of
from compound_memory.core.text.scope import Scope
from compound_memory.core.wiki.pages import load_page
from compound_memory.core.wiki.topics import TOPICS

CLAIM_KINDS = ("fact", "entry", "statement")
# The keys of a change's `meta` that a reviewer should hear of.
_NOTES = {
    "overruled": "A reviewer overruled a guard for these words.",
    "conflictsWith": "It was approved in spite of a conflict.",
    "statusStands": "Its status is taken to mean that it stands, as is that of every record with the same status.",
    "originPurged": "It or its evidence was purged.",
    "approval": "Its receipt says that it was first approved elsewhere.",
    "terms": "",  # An entry's dates speak for themselves.
}


def receipt_effects(snapshot: Snapshot, wanted: str) -> list[Effect]:
    """What one operation did when it was confirmed, whatever has happened since."""
    receipts = all_receipts(snapshot)
    names = {receipt.operation_id: name for name, receipt in receipts.items()} | {name: name for name in receipts}
    receipt_id = names[resolve(wanted, names, "operation", "See `compound-memory log`.")]
    receipt = receipts[receipt_id]
    seen = {name for change in receipt.changes for name in change.previous}
    refs = dict.fromkeys(change.ref.removeprefix(SCOPE_PREFIX) for change in receipt.changes)
    # A rescoped fact has no change in this receipt, and neither has the scope of one that is retired.
    untouched = {name for ref in refs for name in (ref, SCOPE_PREFIX + ref)} - {c.ref for c in receipt.changes}
    seen |= {
        short(event.receipt_id)
        for standing in filter(None, map(snapshot.ledger.standings.get, untouched))
        for event in standing.history
        if event.receipt.completed_at <= receipt.completed_at
    }
    earlier = {name: other for name, other in receipts.items() if short(name) in seen}
    with closing(snapshot_of(snapshot.workspace)) as before, closing(snapshot_of(snapshot.workspace)) as after:
        before.ledger, after.ledger = Ledger(earlier, {}), Ledger(earlier | {receipt_id: receipt}, {})
        return [*record_effects(before, after, list(refs), snapshot), *operation_effects(receipt, receipts)]


def record_effects(before: Snapshot, after: Snapshot, refs: Sequence[str], now: Snapshot) -> Iterator[Effect]:
    """What changed in these records between two snapshots, one effect each. A scope counts as part of its fact."""
    old_scopes, new_scopes = scopes(before), scopes(after)
    for ref in refs:
        old, new = before.ledger.standings.get(ref), after.ledger.standings.get(ref)
        events = _events(after, ref, unknown_to=before)
        lost = _events(before, ref, unknown_to=after)
        was, words = _claim(before, ref), _claim(after, ref)
        old_scope, scope = old_scopes.get(ref, Scope()), new_scopes.get(ref, Scope())
        if not (events or lost or was != words or old_scope != scope):
            continue
        standing = new or old or after.ledger.standings.get(SCOPE_PREFIX + ref)
        if standing is None or (
            ref.startswith(f"{TOPICS}/") and all(e.change.meta.get("topic") for e in events + lost)
        ):
            continue  # A topic's files follow its statements.
        own = [event for event in events if event.change.ref == ref]
        action = _action(old, new, own, was, words) or ("rescoped" if old_scope != scope else "changed")
        erased = words == ERASED_TEXT
        effect = effect_of(action, standing.kind, ref, (own or events)[-1].receipt if events else None)
        effect["value"] = (erased and _claim(now, ref)) or words or was or _name(after if new else before, standing)
        effect["before"] = was if words and was != words and not erased else None
        effect["replacedBy"] = new.latest.change.replaced_by if new else None
        if standing.kind == "fact" and not erased:
            _add_scope(effect, scope, old_scope if old and old_scope != scope else None)
        if new and own and new.state == "active" and (claim := known_claims(after).get(ref)):
            effect["evidence"] = [shown_quote(after, quote) for quote in claim.evidence]
            effect["sources"] = [redact(source) for source in claim.sources]
        if (claim := known_claims(after).get(ref)) and standing.kind != "fact":
            effect["details"].append(redact(claim.field or claim.locator))
        if standing.kind == "dismissal":
            _name_finding(effect, standing, now)
        _add_notes(effect, own)
        if new and escaped_purge(after, new):
            effect["notes"].append("A purge covers its evidence, so it is not served.")
        if lost:
            effect["notes"].append("A receipt for it was removed, as `git revert` does.")
        if not events and not lost and was != words:
            effect["notes"].append("Its record changed with no receipt.")
        yield effect


def operation_effects(receipt: Receipt, receipts: dict[str, Receipt]) -> Iterator[Effect]:
    """What a receipt does beside giving records a state."""
    if receipt.undoes:
        effect = effect_of("undone", "operation", receipt.undoes, receipt)
        undone = next((other for other in receipts.values() if other.operation_id == receipt.undoes), None)
        effect["value"] = redact(f"{undone.operation} by {undone.reviewer}") if undone else None
        yield effect
    for name in sorted(set(receipt.details.get("tombstones", ())) - {change.ref for change in receipt.changes}):
        yield effect_of("barred from import", "source", name, receipt)


def effect_of(action: str, kind: str, ref: str, receipt: Receipt | None = None) -> Effect:
    return {
        "action": action,
        "kind": kind,
        "ref": redact(ref),
        "value": None,
        "before": None,
        "scope": None,
        "scopeBefore": None,
        "replacedBy": None,
        "approvedBy": redact(receipt.reviewer) if receipt else None,
        "agent": redact(receipt.agent) if receipt and receipt.agent else None,
        "approvedAt": receipt.completed_at if receipt else None,
        "reason": redact(receipt.reason) if receipt and receipt.reason else None,
        "evidence": [],
        "sources": [],
        "notes": [],
        "details": [],
    }


def _action(old: Standing | None, new: Standing | None, own: list[Event], was: str | None, words: str | None) -> str:
    """The word for what happened to a record. Empty where only its scope can have changed."""
    if new is None:
        return "removed" if old else ""
    is_claim = new.kind in CLAIM_KINDS
    was_served = old is not None and old.state == "active" and (was is not None or not is_claim)
    if new.kind == "dismissal":
        return "dismissed" if new.state == "active" else "reopened"
    if new.state != "active":
        return new.state if was_served else f"{'now' if old else 'added and'} {new.state}"
    if is_claim and words is None:
        return "removed" if was_served else "added without a record"
    if not was_served:
        return "restored" if old else "vouched for" if own and own[-1].change.meta.get("existed") else "added"
    if was != words:
        return "removed" if words == ERASED_TEXT else "reworded"
    if not own:
        return ""
    if own[-1].change.meta.get("confirmed") or own[-1].change.meta.get("existed"):
        return "vouched for"
    return "edited" if new.kind == "page" else "kept" if own[-1].change.meta.get("originPurged") else "approved again"


def _events(snapshot: Snapshot, ref: str, unknown_to: Snapshot) -> list[Event]:
    standings = filter(None, map(snapshot.ledger.standings.get, (ref, SCOPE_PREFIX + ref)))
    events = (event for standing in standings for event in standing.history)
    return [event for event in events if event.receipt_id not in unknown_to.ledger.receipts]


def _claim(snapshot: Snapshot, ref: str) -> str | None:
    if claim := known_claims(snapshot).get(ref):
        return shown(snapshot, ref, claim.value)
    standing = snapshot.ledger.standings.get(ref)
    changes = [event.change for event in standing.history] if standing and standing.kind in CLAIM_KINDS else []
    blanked = (one.meta.get("originPurged") or (one.path and snapshot.parsed(one.path)[1] == ERASED) for one in changes)
    return ERASED_TEXT if any(blanked) else None


def _name(snapshot: Snapshot, standing: Standing) -> str | None:
    if standing.kind == "page":
        with suppress(CompoundMemoryError):
            page = load_page(snapshot, standing.ref)
            return redact(page.title) if page else None
    if standing.kind == "output":
        return next((redact(output.locator) for output in load_outputs(snapshot) if output.ref == standing.ref), None)
    origin = standing.last_meta.get("origin")
    return redact(str(origin)) if origin and standing.state != "purged" else None


def _add_scope(effect: Effect, scope: Scope, earlier: Scope | None) -> None:
    scope = scope.through(redact)
    effect["handle"] = effect["ref"]
    keys = scope_keys(scope)
    effect["toldBefore"] = keys.pop("before")
    cast(ScopeKeys, effect).update(keys)
    effect["scope"] = str(scope) if scope or earlier else None
    effect["scopeBefore"] = None if earlier is None else str(earlier.through(redact))


def _name_finding(effect: Effect, standing: Standing, now: Snapshot) -> None:
    """Describe the finding that a dismissal hides, by its own kind and not the one that the receipt states."""
    findings = now.memo("findings by id", lambda: {one.finding_id: one for one in scan(now, dismissed=True)})
    effect["kind"] = "finding"
    if finding := findings.get(standing.ref):
        effect["value"] = redact(f"{finding.kind} ({finding.severity}): {finding.detail}")
        effect["details"] += [_claim(now, ref) or redact(ref) for ref in finding.refs]
    else:
        effect["value"] = redact(str(standing.last_meta.get("kind")))
        effect["notes"].append("Nothing raises this finding now.")


def _add_notes(effect: Effect, events: list[Event]) -> None:
    meta = {key: value for event in events for key, value in event.change.meta.items() if value}
    for key in (key for key in _NOTES if key in meta):
        value = meta[key]
        listed = [f"{name}: {part}" for name, part in value.items()] if isinstance(value, dict) else value
        effect["notes"] += filter(None, [_NOTES[key]])
        effect["details"] += [redact(str(part)) for part in listed] if isinstance(listed, list) else []
    decisions = (decision for event in events for decision in event.receipt.details.get("decisions", ()))
    if any(one["candidate"] == meta.get("candidate") and one.get("acknowledgedWarnings") for one in decisions):
        effect["notes"].append("It was accepted in spite of security warnings.")
