"""Where a piece of memory came from, and what it went on to influence."""

from heapq import merge
from pathlib import Path

from compound_memory.core.candidates.known import known_claims
from compound_memory.core.checks.stale_code import stale_code
from compound_memory.core.entries.entries import load_entry
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.sources import document_text, load_sources
from compound_memory.core.facts.facts import load_fact
from compound_memory.core.facts.scopes import scope_of
from compound_memory.core.guards.secrets import redact
from compound_memory.core.history.pack_lineage import explain_pack, find_pack
from compound_memory.core.history.results import CitedQuote, HistoryEvent, Why
from compound_memory.core.outputs.lineage import outputs_carrying
from compound_memory.core.outputs.registrations import load_outputs
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.intake_paths import locator_of
from compound_memory.core.store.ledger import Event, Standing, resolve
from compound_memory.core.store.models import SCOPE_PREFIX, Quote
from compound_memory.core.store.overrules import shown
from compound_memory.core.store.paths import WIKI
from compound_memory.core.store.purged import IN_PLACE_PREFIX
from compound_memory.core.store.results import QuoteFields, Reach, put_scope_keys
from compound_memory.core.store.served import served_packs
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import sessions
from compound_memory.core.text.visible import counted
from compound_memory.core.wiki.citations import cited_refs
from compound_memory.core.wiki.pages import load_page, page_locators, pages_by_origin, text_in_place

_LOCATOR_PREFIXES = {"fact": "line-memory:", "entry": "canonical:"}


def resolve_ref(snapshot: Snapshot, wanted: str) -> str:
    """The fact, entry, page, statement, source or output that a handle, id, locator or path names."""
    name = wanted.removeprefix("line-memory:").removeprefix("canonical:").replace("\\", "/")
    if name in snapshot.ledger.standings:
        return name
    refs = {ref for ref, standing in snapshot.ledger.standings.items() if standing.kind not in ("dismissal", "scope")}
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


def reach(snapshot: Snapshot, ref: str) -> Reach:
    """The packs and outputs that carried `ref`. A clone knows only the packs that outputs name."""
    locator = pack_locator(snapshot, ref)
    served = snapshot.memo("served packs", lambda: served_packs(snapshot.paths))
    packs: dict[str, str | None] = {
        pack["id"]: pack["servedAt"] for pack in served if any(item["locator"] == locator for item in pack["items"])
    }
    outputs = outputs_carrying(snapshot, {locator, ref})
    for output in outputs:
        packs.setdefault(output.record.context_pack.id, None)
    return {
        "packs": [{"id": pack_id, "servedAt": served_at} for pack_id, served_at in packs.items()],
        "outputs": [{"ref": out.ref, "locator": out.locator, "packId": out.record.context_pack.id} for out in outputs],
    }


def why(snapshot: Snapshot, wanted: str) -> Why:
    try:
        ref = resolve_ref(snapshot, wanted)
    except CompoundMemoryError as error:
        if error.code != "NOT_FOUND" or not (pack := find_pack(snapshot, wanted)):
            raise
        return explain_pack(snapshot, unexplained(pack[0], "pack", "served"), pack[1])
    standing = snapshot.ledger.standings.get(ref)
    answer = unexplained(ref, standing.kind if standing else "page", standing.state if standing else "active")
    answer["verified"] = False
    answer["replaced"] = [one.ref for one in snapshot.ledger.standings.values() if one.latest.change.replaced_by == ref]
    if standing:
        _add_history(standing, answer)
    if answer["kind"] == "fact":
        _add_scope(snapshot, answer)
    _add_origins(snapshot, answer)
    return {**answer, **reach(snapshot, ref)}


def unexplained(ref: str, kind: str, state: str) -> Why:
    return {
        "schemaVersion": "compound-memory.why.v1",
        "ref": ref,
        "kind": kind,
        "state": state,
        "text": None,
        "verified": True,
        "approvedBy": None,
        "agent": None,
        "approvedAt": None,
        "reason": None,
        "history": [],
        "sources": [],
        "evidence": [],
        "replaced": [],
        "replacedBy": None,
        "disposition": None,
        "packs": [],
        "outputs": [],
    }


def _add_history(standing: Standing, answer: Why) -> None:
    history, last = standing.history, standing.latest.change
    answer["history"] = [_history_event(event) for event in history]
    answer |= {"replacedBy": last.replaced_by, "disposition": last.meta.get("disposition")}
    approval = next((event.receipt for event in reversed(history) if event.change.state == "active"), None)
    if approval is None and standing.kind in _LOCATOR_PREFIXES:
        approval = history[0].receipt  # It was adopted or imported already retired.
    if approval:
        answer |= {"approvedBy": approval.reviewer, "approvedAt": approval.completed_at, "reason": approval.reason}
        answer |= {"verified": True, "agent": approval.agent}
    if first := standing.last_meta.get("approval"):
        answer |= {"approvedBy": first.get("reviewer"), "approvedAt": first.get("at"), "reason": first.get("reason")}


def _add_scope(snapshot: Snapshot, answer: Why) -> None:
    scope = scope_of(snapshot, answer["ref"]).through(redact)
    put_scope_keys(answer, scope)
    if standing := snapshot.ledger.standings.get(SCOPE_PREFIX + answer["ref"]):
        told = {event["operationId"] for event in answer["history"]}
        rescoped = [_history_event(event) for event in standing.history if event.receipt.operation_id not in told]
        answer["history"] = list(merge(answer["history"], rescoped, key=lambda event: event["at"]))


def _add_origins(snapshot: Snapshot, answer: Why) -> None:
    ref, claims = answer["ref"], known_claims(snapshot)
    if claim := claims.get(ref):
        evidence = [_cited(snapshot, quote) for quote in claim.evidence]
        answer |= {
            "text": shown(snapshot, claim.ref, claim.value),
            "sources": list(map(redact, claim.sources)),
            "evidence": evidence,
        }
        if (fact := load_fact(snapshot, ref)) and (finding := next(stale_code(snapshot, [fact]), None)):
            answer["stale"] = finding.in_words or finding.detail
        if entry := load_entry(snapshot, ref):
            terms = entry.terms
            answer |= {"field": entry.record.field, "reviewAt": terms.review_at, "expiresAt": terms.expires_at}
            answer["replaced"] = list(dict.fromkeys([*answer["replaced"], *filter(None, [terms.supersedes])]))
            if terms.reviewer:
                answer |= {"approvedBy": terms.reviewer, "approvedAt": terms.created_at, "reason": terms.reason}
            answer["importedFromWorkspace"] = terms.imported_from_workspace
    elif page := load_page(snapshot, ref):
        if page.approval and page.approval.ref != ref:
            _add_history(page.approval, answer)
        named = [page.standing.last_meta.get("origin"), page.standing.last_meta.get("source")] if page.standing else []
        named += cited_refs(snapshot, page.text) if page.own_lines else []
        quotes = [
            quote for claim in claims.values() if claim.locator == ref and claim.active for quote in claim.evidence
        ]
        answer |= {
            "text": redact(page.title),
            "state": page.state,
            "verified": page.verified,
            "sources": list(dict.fromkeys(redact(str(name)) for name in (*named, *page.document.sources) if name)),
            "evidence": [_cited(snapshot, quote) for quote in quotes],
        }
    elif output := next((output for output in load_outputs(snapshot) if output.ref == ref), None):
        answer |= {"text": output.locator, "sources": output.source_refs}
        answer["contextPack"] = {"id": output.record.context_pack.id, "verified": output.record.lineage_verified}


def _history_event(event: Event) -> HistoryEvent:
    receipt = event.receipt
    return {
        "operationId": receipt.operation_id,
        "operation": receipt.operation,
        "reviewer": receipt.reviewer,
        "agent": receipt.agent,
        "reason": receipt.reason,
        "at": receipt.completed_at,
        "state": event.change.state,
    }


def _cited(snapshot: Snapshot, quote: Quote) -> CitedQuote:
    if quote.event_id:
        available = sessions.event(snapshot, quote.event_id) is not None
    elif quote.source.startswith(IN_PLACE_PREFIX):
        available = text_in_place(snapshot, quote.source) is not None
    else:
        available = any(source.ref == quote.source for source in load_sources(snapshot))
    return {**shown_quote(snapshot, quote), "available": available}


def shown_quote(snapshot: Snapshot, quote: Quote) -> QuoteFields:
    """A quote for a person to read: redacted and, if from a shared document, with the heading over it."""
    shown: QuoteFields = {**quote.fields(), "quote": redact(quote.quote)}
    if quote.role != "document":
        return shown
    text, labels = snapshot.memo(("labels", quote.source), lambda: _labelled(snapshot, quote.source))
    has_moved = quote.source.startswith(IN_PLACE_PREFIX) and not text.startswith(quote.quote, quote.start)
    start = text.find(quote.quote) if has_moved else quote.start
    if start >= 0 and (label := next((label for end, label in labels if start < end), "")):
        shown["under"] = label
    return shown


def _labelled(snapshot: Snapshot, ref: str) -> tuple[str, list[tuple[int, str]]]:
    from compound_memory.core.candidates.extraction.documents import stands_under

    copy = next((source for source in load_sources(snapshot) if source.ref == ref and not source.private_path), None)
    text = (document_text(snapshot, copy) if copy else text_in_place(snapshot, ref)) or ""
    return text, stands_under(text)


def show_reach(draft: Draft, ref: str) -> None:
    reached = reach(draft, ref)
    total = draft.report.preview.setdefault("reach", {"packs": [], "outputs": []})
    total["packs"] += [pack for pack in reached["packs"] if pack not in total["packs"]]
    total["outputs"] += [output for output in reached["outputs"] if output not in total["outputs"]]
    if reached["packs"]:
        outputs = ", ".join(output["locator"] for output in reached["outputs"]) or "no registered output"
        draft.report.note(f"{ref} was carried by {counted(len(reached['packs']), 'pack')}, and reached {outputs}.")
