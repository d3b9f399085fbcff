"""Opening one candidate: its words, the turns around them, and its rivals."""

from compound_memory.core.candidates.candidate import find_candidate, versions_of
from compound_memory.core.candidates.known import known_claims
from compound_memory.core.candidates.queue import revealed, rows_of, summary
from compound_memory.core.candidates.results import QuoteContext, Rival, ShownCandidate, Turn
from compound_memory.core.evidence.sessions import events_around
from compound_memory.core.evidence.sources import document_text, load_sources
from compound_memory.core.store.models import Quote
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import quotes
from compound_memory.core.text.citations import is_history
from compound_memory.core.wiki.pages import text_in_place

AROUND_CHARACTERS = 600
QUOTES_IN_CONTEXT = 3


def show_candidate(snapshot: Snapshot, wanted: str) -> ShownCandidate:
    """A candidate with its evidence, its rivals, and the turns around each of its first quotes."""
    candidate = find_candidate(snapshot, wanted)
    row = rows_of(snapshot, [candidate])[0]
    rivals: dict[str, Rival] = {}
    for relation in ("supersedes", "conflicts", "repeats", "resembles"):
        for ref in row.links.get(relation, ()):
            if ref not in rivals and (rival := _rival(snapshot, ref, relation)):
                rivals[ref] = rival
    first = quotes.of_candidate(snapshot, candidate.candidate_id)[:QUOTES_IN_CONTEXT]
    return {
        "schemaVersion": "compound-memory.candidate.v1",
        **summary(row),
        **revealed(snapshot, candidate),
        "context": [context_of(snapshot, quote) for quote in first],
        "rivals": list(rivals.values()),
    }


def _rival(snapshot: Snapshot, ref: str, relation: str) -> Rival | None:
    if ref in snapshot.ledger.standings and (claim := known_claims(snapshot).get(ref)):
        standing, approval = claim.standing, claim.standing.latest.receipt
        about: tuple[str, ...] = (standing.kind, standing.state, claim.value, approval.reviewer, approval.completed_at)
    elif other := next(reversed(versions_of(snapshot, ref)), None):
        said_at = quotes.last_said(snapshot, ref).get(ref, other.created_at)
        about = ("candidate", other.state, other.assertion, other.said_by, said_at)
    else:
        return None
    kind, state, text, by, at = about
    return {"ref": ref, "kind": kind, "state": state, "text": text, "by": by, "at": at, "relation": relation}


def context_of(snapshot: Snapshot, quote: Quote) -> QuoteContext:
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
        whole = document_text(snapshot, source) if source else text_in_place(snapshot, quote.source)
        turns = [_quoted_turn(quote.role, whole or "", quote)]
    cited = quote.event_id if quote.event_id and is_history(quote.event_id) else quote.source
    return {"source": cited, "at": at, "verified": quote.verified, "turns": turns}


def _quoted_turn(role: str, text: str, quote: Quote) -> Turn:
    if text[quote.start : quote.end] != quote.quote:
        return {"role": role, "before": "", "quote": quote.quote, "after": ""}
    return {"role": role, "before": _tail(text[: quote.start]), "quote": quote.quote, "after": _head(text[quote.end :])}


def _head(text: str) -> str:
    return text if len(text) <= AROUND_CHARACTERS else f"{text[:AROUND_CHARACTERS]}…"


def _tail(text: str) -> str:
    return text if len(text) <= AROUND_CHARACTERS else f"…{text[-AROUND_CHARACTERS:]}"
