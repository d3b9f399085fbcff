"""Writing an accepted candidate to a destination, through that destination's owner."""

from dataclasses import dataclass

from compound_memory.core.candidates import user_files
from compound_memory.core.candidates.candidate import Candidate, promotions, proposed_scope
from compound_memory.core.candidates.known import known_claims
from compound_memory.core.candidates.privacy import KEPT_QUOTES, private_source, shared_claim, shared_quotes
from compound_memory.core.candidates.results import FACT_DESTINATIONS, SHARED_DESTINATIONS, Destination
from compound_memory.core.entries.changes import retire_entry, set_entry
from compound_memory.core.entries.entries import Statement, Terms
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.changes import NewFact, add_facts, retire_fact
from compound_memory.core.facts.scopes import checked_scope
from compound_memory.core.guards.screening import screen
from compound_memory.core.store.digests import short
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.models import State
from compound_memory.core.store.receipt_keys import Meta
from compound_memory.core.store.results import LoggedPromotion
from compound_memory.core.store.tables import marks, quotes
from compound_memory.core.text.citations import is_history
from compound_memory.core.text.scope import Scope, ScopeChange
from compound_memory.core.wiki.statements import StatementRecord, add_statement, show_statement

_TARGETS = {
    "decision": "decision",
    "preference": "preference",
    "constraint": "operating-rule",
    "requirement": "operating-rule",
    "procedure": "operating-rule",
}
_IRREGULAR_TOPICS = {
    "discovery": "discoveries",
    "entity": "entities",
    "fix": "fixes",
    "failed-approach": "failed approaches",
}


@dataclass(frozen=True)
class Placement:
    to: Destination
    replaces: tuple[str, ...] = ()
    conflicts_with: tuple[str, ...] = ()
    topic: str | None = None
    target: str | None = None
    key: str | None = None
    scope: ScopeChange | None = None
    merged: tuple[Candidate, ...] = ()


def promote(draft: Draft, candidate: Candidate, placement: Placement) -> None:
    if ref := promotions(draft, candidate.key).get(candidate.key, {}).get(placement.to):
        draft.report.note(f"{candidate.label} is already in memory as {ref}.")
        return
    ref = _write(draft, candidate, placement)
    if placement.to in SHARED_DESTINATIONS:
        _show_what_is_shared(draft, candidate, placement)
    for rival in placement.replaces:
        if rival != ref and draft.ledger.state_of(rival) == "active":
            retire_claim(draft, rival, by=ref if draft.ledger.state_of(ref) == "active" else None)
    if "secret-bearing" in candidate.warnings and draft.intent.allow_flagged:
        draft.report.note(f"{candidate.label} was redacted on arrival. `line add --allow-flagged` takes it whole.")
    if "instruction-like" in candidate.warnings and placement.to in user_files.FILES:
        draft.report.note(f"{candidate.label} reads as an instruction, so packs will withhold it. Reword it first.")
    scope = "agent" if placement.to in user_files.FILES else "workspace"
    record: LoggedPromotion = {"candidate": candidate.key, "to": placement.to, "ref": ref, "scope": scope}
    draft.intent.details.setdefault("promotions", []).append(record)
    marks.remove(draft, candidate.candidate_id)


def retire_claim(draft: Draft, ref: str, *, by: str | None = None) -> None:
    """Retire a fact, an entry or a statement, each in its owner's way."""
    standing = draft.ledger.standings[ref]
    if standing.kind == "fact":
        retire_fact(draft, ref, by=by)
    elif standing.kind == "entry":
        retire_entry(draft, ref, "superseded" if by else "revoked", by=by)
    elif standing.kind == "statement" and (records := draft.records(standing, StatementRecord)):
        state: State = "superseded" if by else "archived"
        draft.restate(ref, state, replaced_by=by)
        show_statement(draft, ref, records[0], state)
        draft.report.show("remove from page", records[0].page, before=records[0].value)
    else:
        raise CompoundMemoryError("NOT_FOUND", f"{ref} is no fact, entry or statement. Check the id.")


def topic_of(candidate: Candidate) -> str:
    return _IRREGULAR_TOPICS.get(candidate.type, f"{candidate.type}s")


def _show_what_is_shared(draft: Draft, candidate: Candidate, placement: Placement) -> None:
    for quote in shared_quotes(draft, candidate, placement.merged):
        draft.report.show("share quote", candidate.label, after=quote.quote, note=f"{quote.role}, {quote.source}")
    for one in (candidate, *placement.merged):
        if origin := private_source(draft, one.candidate_id):
            draft.report.note(f"{one.label} comes from {origin}, which is private. This gives it to the team.")
    if shared_claim(draft, candidate) != candidate.assertion:
        draft.report.note(f"A personal value in {candidate.label} is masked. Words that you type are kept as they are.")


def _write(draft: Draft, candidate: Candidate, placement: Placement) -> str:
    text, evidence = shared_claim(draft, candidate), shared_quotes(draft, candidate, placement.merged)
    # The reviewer acknowledged any warnings on accepting.
    sources = tuple(f"session-candidate:{one.candidate_id}:v{one.version}" for one in (candidate, *placement.merged))
    meta = _meta(candidate, placement)
    if personal := placement.to == "personal":  # Nothing is masked: a path on this machine may be its point.
        every = [
            quote for one in (candidate, *placement.merged) for quote in quotes.of_candidate(draft, one.candidate_id)
        ]
        text, evidence = candidate.assertion, tuple(every if placement.merged else every[:KEPT_QUOTES])
    if placement.to in FACT_DESTINATIONS:
        if placement.scope is None:
            scope = proposed_scope(draft, candidate.candidate_id)
        else:
            scope = checked_scope(draft.root, Scope.from_json(placement.scope))
        history = dict.fromkeys(quote.event_id or "" for quote in evidence if is_history(quote.event_id))
        fact = NewFact(text, candidate.label, (*sources, *history), evidence, True, meta, scope, personal)
        return add_facts(draft, [fact])[0]
    if placement.to == "wiki":
        return add_statement(
            draft, placement.topic or topic_of(candidate), text, evidence, acknowledged=True, meta=meta
        )
    if placement.to == "canonical":
        known = known_claims(draft)
        field = next((known[ref].field for ref in placement.replaces if ref in known and known[ref].field), None)
        target, _, key = (field or "").partition(".")
        said = {
            "target": placement.target or target or _TARGETS.get(candidate.type, "project-fact"),
            "key": placement.key or key or f"claim.{short(candidate.candidate_id, 8)}",
            "value": text,
            "sourceRef": sources[0],
            "sourceDigest": candidate.digest,
        }
        return set_entry(draft, Statement.parse(said, "The entry"), Terms(), evidence=evidence, meta=meta)
    screen(candidate.assertion, candidate.label, acknowledged=True)
    return user_files.remember(draft, placement.to, candidate.candidate_id, candidate.assertion)


def _meta(candidate: Candidate, placement: Placement) -> Meta:
    meta: Meta = {"candidate": candidate.key}
    if placement.conflicts_with:
        meta["conflictsWith"] = list(placement.conflicts_with)
    return meta
