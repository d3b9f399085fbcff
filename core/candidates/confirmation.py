"""The claims of a planned batch, in words, for the person who confirms it."""

from collections.abc import Iterator, Mapping

from compound_memory.core.candidates.candidate import Candidate, find_candidate
from compound_memory.core.candidates.decisions import Decision, action_towards
from compound_memory.core.candidates.known import known_claims
from compound_memory.core.candidates.privacy import shared_claim, shared_quotes
from compound_memory.core.candidates.results import FACT_DESTINATIONS, SHARED_DESTINATIONS
from compound_memory.core.facts.scopes import scope_of
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.overrules import shown
from compound_memory.core.store.results import DecidedClaim
from compound_memory.core.text.scope import Scope


def decided_claims(draft: Draft, decisions: Mapping[str, Decision]) -> Iterator[DecidedClaim]:
    """Each decided claim as the preview shows it. `decisions` are the reviewer's own, by candidate id."""
    details = draft.intent.details
    placed = {one["candidate"]: one for one in details.get("promotions", ())}
    actions = {one["candidate"]: action_towards(one["to"]) for one in details.get("decisions", ())}
    replaced = {ref for decision in decisions.values() for ref in decision.replaces}
    for key in dict.fromkeys([*actions, *placed]):
        candidate = find_candidate(draft, key)
        name, place = candidate.candidate_id, placed.get(key)
        decision = decisions.get(name)
        if decision and decision.into:
            continue
        merged = [find_candidate(draft, other) for other in decision.merged or ()] if decision else []
        is_shared = place is not None and place["to"] in SHARED_DESTINATIONS
        scope = scope_of(draft, place["ref"]) if place and place["to"] in FACT_DESTINATIONS else Scope()
        names = dict.fromkeys([candidate.label, *([place["ref"]] if place else ())], "this")
        names |= {other.label: f"“{other.assertion}”" for other in merged}
        rivals = (*decision.replaces, *decision.conflicts_with) if decision else ()
        names |= {ref: f"“{_words(draft, ref)}”" for ref in rivals}
        yield {
            "names": names | {f"`{glob}`": f"`{glob}`" for glob in scope.paths},
            "action": actions.get(key, "accept"),
            "text": shared_claim(draft, candidate) if is_shared else candidate.assertion,
            "to": place["to"] if place else None,
            "scope": str(scope or ""),
            "note": _note(candidate, decision, name in replaced),
            "merged": [other.assertion for other in merged],
            "replaces": [_words(draft, ref) for ref in decision.replaces] if decision else [],
            "conflicts": [_words(draft, ref) for ref in decision.conflicts_with] if decision else [],
            "quotes": [quote.fields() for quote in shared_quotes(draft, candidate, merged)] if is_shared else [],
        }


def _note(candidate: Candidate, decision: Decision | None, is_replaced: bool) -> str:
    if decision is None:
        return "replaced" if is_replaced else "a repeat"
    if decision.action != "accept":
        return decision.reason or ""
    whose = [f"the {candidate.said_by}'s words"] if candidate.said_by in ("assistant", "agent") else []
    return ", ".join([*whose, *(f"despite {warning}" for warning in candidate.warnings)])


def _words(draft: Draft, ref: str) -> str:
    if ref not in draft.ledger.standings:
        return find_candidate(draft, ref).assertion
    claim = known_claims(draft).get(ref)
    return shown(draft, ref, claim.value) if claim else ref
