"""Opening one candidate: its words, the turns around them, and its rivals."""

from compound_memory.core.candidates.known import known_claims
from compound_memory.core.candidates.model import find_candidate, load_candidates, quotes_of
from compound_memory.core.candidates.queue import revealed, rows_of
from compound_memory.core.evidence.sessions import events_around
from compound_memory.core.evidence.sources import document_text, load_sources
from compound_memory.core.store.models import Json, Quote
from compound_memory.core.store.snapshot import Snapshot

AROUND_CHARACTERS = 600
QUOTES_IN_CONTEXT = 3


def show_candidate(snapshot: Snapshot, wanted: str) -> Json:
    """`context` has, for each of the first quotes, turns of `before`, `quote` and `after`."""
    candidate = find_candidate(snapshot, wanted)
    row = rows_of(snapshot, [candidate])[0]
    rivals: dict[str, Json] = {}
    for relation in ("supersedes", "conflicts", "repeats", "resembles"):
        for ref in row.links.get(relation, ()):
            if ref not in rivals and (rival := _rival(snapshot, ref)):
                rivals[ref] = rival | {"relation": relation}
    quotes = quotes_of(snapshot, candidate.candidate_id)[:QUOTES_IN_CONTEXT]
    return (
        {"schemaVersion": "compound-memory.candidate.v1"}
        | row.to_json()
        | revealed(snapshot, candidate)
        | {"context": [_context(snapshot, quote) for quote in quotes], "rivals": list(rivals.values())}
    )


def _rival(snapshot: Snapshot, ref: str) -> Json | None:
    if ref in snapshot.ledger.standings and (claim := known_claims(snapshot).get(ref)):
        approval = claim.standing.latest.receipt
        facts = {"kind": claim.standing.kind, "state": claim.standing.state, "text": claim.value}
        return {"ref": ref, **facts, "by": approval.reviewer, "at": approval.completed_at}
    for other in reversed(load_candidates(snapshot, "candidate_id = ?", (ref,))):
        facts = {"kind": "candidate", "state": other.state, "text": other.assertion}
        return {"ref": ref, **facts, "by": other.said_by, "at": other.created_at}
    return None


def _context(snapshot: Snapshot, quote: Quote) -> Json:
    turns, at = [], None
    for event in events_around(snapshot, quote.event_id) if quote.event_id else ():
        if event.event_id == quote.event_id:
            turns.append(_quoted_turn(event.role, event.text, quote))
            at = event.at
        else:
            is_earlier = not any(turn["quote"] for turn in turns)
            text = _tail(event.text) if is_earlier else _head(event.text)
            turns.append({"role": event.role, "before": text, "quote": "", "after": ""})
    if not turns:
        source = next((source for source in load_sources(snapshot) if source.ref == quote.source), None)
        turns = [_quoted_turn(quote.role, (source and document_text(snapshot, source)) or "", quote)]
    return {"source": quote.source, "at": at, "verified": quote.verified, "turns": turns}


def _quoted_turn(role: str, text: str, quote: Quote) -> Json:
    if text[quote.start : quote.end] != quote.quote:
        return {"role": role, "before": "", "quote": quote.quote, "after": ""}
    return {"role": role, "before": _tail(text[: quote.start]), "quote": quote.quote, "after": _head(text[quote.end :])}


def _head(text: str) -> str:
    return text if len(text) <= AROUND_CHARACTERS else f"{text[:AROUND_CHARACTERS]}…"


def _tail(text: str) -> str:
    return text if len(text) <= AROUND_CHARACTERS else f"…{text[-AROUND_CHARACTERS:]}"
