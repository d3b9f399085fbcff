"""Where a piece of memory came from, and what it went on to influence."""

from pathlib import Path

from compound_memory.core.candidates.known import known_claims
from compound_memory.core.canonical.entries import load_entry
from compound_memory.core.outputs.lineage import outputs_carrying
from compound_memory.core.outputs.registrations import load_outputs
from compound_memory.core.store.intake_paths import locator_of
from compound_memory.core.store.ledger import Event, resolve
from compound_memory.core.store.models import Json, Quote
from compound_memory.core.store.paths import WIKI
from compound_memory.core.store.served import served_packs
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.secrets import redact
from compound_memory.core.wiki.pages import is_page, load_page, page_locators, pages_by_origin

_LOCATOR_PREFIXES = {"fact": "line-memory:", "entry": "canonical:"}


def resolve_ref(snapshot: Snapshot, wanted: str) -> str:
    """The fact, entry, page, statement, source or output that a handle, id, locator or path names."""
    name = wanted.removeprefix("line-memory:").removeprefix("canonical:").replace("\\", "/")
    if name in snapshot.ledger.standings:
        return name
    refs = {ref for ref, standing in snapshot.ledger.standings.items() if standing.kind != "dismissal"}
    refs |= set(page_locators(snapshot))
    aliases = dict(pages_by_origin(snapshot))
    for output in sorted(load_outputs(snapshot), key=lambda output: output.state == "active"):
        aliases |= {output.locator: output.ref, output.record.registration_id: output.ref}
    for entry in sorted(known_claims(snapshot).values(), key=lambda claim: claim.active):
        aliases |= {entry.field: entry.ref, entry.field.partition(".")[2]: entry.ref} if entry.field else {}
    spellings = (name, name and "\0" not in name and locator_of(snapshot.root, Path(name)), f"{WIKI}/{name}")
    name = next((spelling for spelling in spellings if spelling and (spelling in refs or spelling in aliases)), name)
    found = resolve(name, refs | aliases.keys(), "fact, entry, page or output", "`compound-memory search` finds refs.")
    return aliases.get(found, found)


def pack_locator(snapshot: Snapshot, ref: str) -> str:
    """How packs cite `ref`."""
    standing = snapshot.ledger.standings.get(ref)
    if standing and standing.kind == "statement" and (claim := known_claims(snapshot).get(ref)):
        return claim.locator
    return _LOCATOR_PREFIXES.get(standing.kind if standing else "", "") + ref


def reach(snapshot: Snapshot, ref: str) -> Json:
    """The packs and outputs that carried `ref`. A clone knows only the packs that outputs name."""
    locator = pack_locator(snapshot, ref)
    served = snapshot.memo("served packs", lambda: served_packs(snapshot.paths))
    packs = {
        pack["id"]: pack["servedAt"] for pack in served if any(item["locator"] == locator for item in pack["items"])
    }
    outputs = outputs_carrying(snapshot, {locator, ref})
    for output in outputs:
        packs.setdefault(output.record.context_pack.id, None)
    return {
        "packs": [{"id": pack_id, "servedAt": served_at} for pack_id, served_at in packs.items()],
        "outputs": [{"ref": out.ref, "locator": out.locator, "packId": out.record.context_pack.id} for out in outputs],
    }


def why(snapshot: Snapshot, wanted: str) -> Json:
    ref = resolve_ref(snapshot, wanted)
    standing = snapshot.ledger.standings.get(ref)
    history = standing.history if standing else []
    approval = next((event for event in reversed(history) if event.change.state == "active"), None)
    if approval is None and standing and standing.kind in _LOCATOR_PREFIXES:
        approval = history[0]  # It was adopted or imported already retired.
    replaced = [other.ref for other in snapshot.ledger.standings.values() if other.latest.change.replaced_by == ref]
    answer: Json = {
        "schemaVersion": "compound-memory.why.v1",
        "ref": ref,
        "kind": standing.kind if standing else "page",
        "state": standing.state if standing else "active",
        "text": None,
        "verified": approval is not None,
        "approvedBy": approval.receipt.reviewer if approval else None,
        "approvedAt": approval.receipt.completed_at if approval else None,
        "reason": approval.receipt.reason if approval else None,
        "history": [_event_json(event) for event in history],
        "sources": [],
        "evidence": [],
        "replaced": replaced,
        "replacedBy": standing.latest.change.replaced_by if standing else None,
        # Who retired it, when and why, if that happened in AIWG or another workspace.
        "disposition": standing.latest.change.meta.get("disposition") if standing else None,
    }
    if standing and (original := standing.last_meta("approval")):
        answer |= {
            "approvedBy": original.get("reviewer"),
            "approvedAt": original.get("at"),
            "reason": original.get("reason"),
        }
    return answer | _origins(snapshot, ref, replaced) | reach(snapshot, ref)


def _origins(snapshot: Snapshot, ref: str, replaced: list[str]) -> Json:
    claims = known_claims(snapshot)
    if claim := claims.get(ref):
        evidence = [_quote_json(snapshot, quote) for quote in claim.evidence]
        found: Json = {"text": redact(claim.value), "sources": list(map(redact, claim.sources)), "evidence": evidence}
        if entry := load_entry(snapshot, ref):
            terms = entry.terms
            found |= {"field": claim.field, "reviewAt": terms.review_at, "expiresAt": terms.expires_at}
            found["replaced"] = list(dict.fromkeys([*replaced, *filter(None, [terms.supersedes])]))
            if terms.reviewer:
                found |= {"approvedBy": terms.reviewer, "approvedAt": terms.created_at, "reason": terms.reason}
            found["importedFromWorkspace"] = terms.imported_from_workspace
        return found
    if is_page(ref) and (page := load_page(snapshot, ref)):
        named = [page.standing.last_meta(key) for key in ("origin", "source")] if page.standing else []
        quotes = [
            quote for claim in claims.values() if claim.locator == ref and claim.active for quote in claim.evidence
        ]
        return {
            "text": redact(page.title),
            "state": page.state,
            "verified": page.verified,
            "sources": list(dict.fromkeys(redact(str(name)) for name in (*named, *page.document.sources) if name)),
            "evidence": [_quote_json(snapshot, quote) for quote in quotes],
        }
    for output in load_outputs(snapshot):
        if output.ref == ref:
            pack = {"id": output.record.context_pack.id, "verified": output.record.lineage_verified}
            return {"text": output.locator, "sources": output.source_refs, "contextPack": pack}
    return {}


def _event_json(event: Event) -> Json:
    receipt = event.receipt
    return {
        "operationId": receipt.operation_id,
        "operation": receipt.operation,
        "reviewer": receipt.reviewer,
        "reason": receipt.reason,
        "at": receipt.completed_at,
        "state": event.change.state,
    }


def _quote_json(snapshot: Snapshot, quote: Quote) -> Json:
    """`available` says whether the full evidence is on this machine."""
    if quote.event_id:
        available = bool(snapshot.rows("SELECT 1 FROM events WHERE event_id = ?", [quote.event_id]))
    else:
        private = snapshot.rows("SELECT 1 FROM sources WHERE 'private:' || raw = ?", [quote.source])
        available = bool(private) or snapshot.ledger.state_of(quote.source) == "active"
    return quote.to_json() | {"quote": redact(quote.quote), "available": available}
