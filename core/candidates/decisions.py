"""Planning review decisions and promotions. Any number compose into one operation."""

from collections.abc import Iterable, Sequence

from compound_memory.core.candidates.candidate import TRANSITIONS, Candidate, find_candidate
from compound_memory.core.candidates.comparing import links_to_memory
from compound_memory.core.candidates.known import known_claims
from compound_memory.core.candidates.privacy import private_source
from compound_memory.core.candidates.promotion import Placement, promote
from compound_memory.core.candidates.results import FACT_DESTINATIONS, SHARED_DESTINATIONS, Action, Destination
from compound_memory.core.candidates.user_files import FILES
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.changes import check_bound, find_anchors
from compound_memory.core.facts.facts import MAX_CHARACTERS
from compound_memory.core.facts.missing_names import missing_names, names_of
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.ledger import resolve
from compound_memory.core.store.models import Model
from compound_memory.core.store.receipt_keys import StoredDecision
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import candidates, links, marks
from compound_memory.core.text.scope import ScopeChange

_LISTS_OF_REFS = ("replaces", "conflicts_with")
_STATE_AFTER = {
    "accept": "accepted",
    "reject": "rejected",
    "defer": "deferred",
    "reopen": "pending",
    "supersede": "superseded",
}


class Decision(Model):
    candidate: str  # ID@VERSION
    action: Action
    to: Destination | None = None
    acknowledged: bool = False
    # Facts, entries, statements or open candidates that this one replaces.
    replaces: tuple[str, ...] = ()
    # Facts or entries that it contradicts and is to stand beside, as an open finding.
    conflicts_with: tuple[str, ...] = ()
    topic: str | None = None
    target: str | None = None
    key: str | None = None
    scope: ScopeChange | None = None  # The fact's whole scope, in place of the one that the candidate proposes.
    # A merge. Each candidate that is closed names the one that it goes `into`, which gets the evidence of the `merged`.
    into: str | None = None
    merged: tuple[str, ...] | None = None
    share_private: bool | None = None  # The reviewer chose to give the team words from a private file.
    reason: str | None = None  # for a rejection, in place of the operation's. It stays in the catalog.


def plan_decisions(draft: Draft, decisions: Sequence[Decision], in_bulk: bool = False) -> None:
    """`in_bulk` leaves out each candidate that names what the checkout lacks."""
    draft.intent.operation = "decide"
    chosen: dict[str, tuple[Candidate, Decision]] = {}
    for decision in decisions:
        placed = (decision.replaces, decision.conflicts_with, decision.topic, decision.target, decision.key)
        if any(placed) and not decision.to:
            raise CompoundMemoryError("USAGE", "Those flags say where to keep it, so they need --to.")
        if decision.scope is not None and decision.to not in FACT_DESTINATIONS:
            raise CompoundMemoryError(
                "USAGE", "Only a fact has a scope, so those flags need --to line or --to personal."
            )
        candidate = find_candidate(draft, decision.candidate, exact=True)
        if draft.intent.allow_flagged and decision.action == "accept" and "instruction-like" in candidate.warnings:
            if not decision.to:
                raise CompoundMemoryError("USAGE", "A guard is overruled where the words are kept, so give --to.")
            if candidate.warnings == ["instruction-like"]:  # Overruling a guard acknowledges its own warning only.
                decision = decision.model_copy(update={"acknowledged": True})
        named = {name: tuple(_resolved(draft, ref) for ref in getattr(decision, name)) for name in _LISTS_OF_REFS}
        chosen[candidate.candidate_id] = (candidate, decision.model_copy(update=named))
    for candidate, names in _naming_missing_code(draft, chosen.values()):
        words = f"{candidate.label} names {', '.join(names)}, which this checkout lacks"
        if in_bulk:
            del chosen[candidate.candidate_id]
            words += ", so it is left out. Accept it on its own, or add --allow-missing"
        draft.report.note(f"{words}.")
    draft.report.count = len(chosen)
    find_anchors(
        draft, [candidate.assertion for candidate, decision in chosen.values() if decision.to in FACT_DESTINATIONS]
    )
    for candidate, decision in list(chosen.values()):
        _decide(draft, candidate, decision)
        for ref in decision.replaces:
            if ref not in draft.ledger.standings and ref not in chosen:
                rival = find_candidate(draft, ref)
                chosen[ref] = (rival, decision)
                if "rejected" in TRANSITIONS[rival.state]:
                    move(draft, rival, "rejected", note=f"replaced by {candidate.label}")
    if reopened := [one for one, decision in chosen.values() if (one.state, decision.action) == ("rejected", "reopen")]:
        links.add(draft, links_to_memory(draft, reopened))  # They met nothing that was approved meanwhile.
    if not draft.has_effect:
        draft.report.count = 0
    check_bound(draft)


def move(draft: Draft, candidate: Candidate, state: str, *, note: str | None = None) -> None:
    """Record one transition. Each is its own row of the receipt, apart from any promotion."""
    turn = candidate.turns + 1
    record: StoredDecision = {"candidate": candidate.key, "from": candidate.state, "to": state, "turn": turn}
    if state == "accepted" and candidate.warnings:
        record["acknowledgedWarnings"] = candidate.warnings
    draft.intent.details.setdefault("decisions", []).append(record)
    draft.intent.basis.append(candidate.digest)
    candidates.set_state(draft, candidate.candidate_id, candidate.version, state, turn)
    marks.remove(draft, candidate.candidate_id)
    if state == "rejected":  # One that is replaced, merged or a repeat teaches a model nothing.
        candidates.remove_rejection(draft, candidate.candidate_id)
    draft.report.show(
        action_towards(state), candidate.label, note=note or f"{candidate.type}, {candidate.state} → {state}"
    )


def action_towards(state: str) -> str:
    return next(action for action, after in _STATE_AFTER.items() if after == state)


def check_decision(snapshot: Snapshot, candidate: Candidate, decision: Decision) -> None:
    promotes_only = decision.action == "promote" or (decision.to and candidate.state in ("accepted", "promoted"))
    if decision.action == "promote" and candidate.state not in ("accepted", "promoted"):
        raise CompoundMemoryError(
            "ILLEGAL_TRANSITION",
            f"{candidate.label} is {candidate.state}, and only an accepted candidate goes into memory. "
            "Use `candidates accept --to` to do both.",
        )
    allowed = TRANSITIONS[candidate.state]
    if not promotes_only and _STATE_AFTER[decision.action] not in allowed:
        advice = f"It can become {' or '.join(allowed)}." if allowed else "`compound-memory undo` reverses a decision."
        if candidate.state == "rejected" and decision.action != "reject":
            advice += " Use `candidates reopen` first."
        raise CompoundMemoryError(
            "ILLEGAL_TRANSITION",
            f"{candidate.label} is {candidate.state}, so it cannot become {_STATE_AFTER[decision.action]}. {advice}",
        )
    if decision.action in ("accept", "promote") and candidate.invalid:
        raise CompoundMemoryError("INVALID_CANDIDATE", f"{candidate.label} is damaged. Reject it, or edit its wording.")
    if decision.action in ("accept", "promote") and candidate.needs_rewording:
        raise CompoundMemoryError(
            "TOO_LONG",
            f"{candidate.label} does not fit in {MAX_CHARACTERS} characters. "
            "Reword it first: `candidates edit`, or e in the console.",
        )
    if decision.to in SHARED_DESTINATIONS and decision.action in ("accept", "promote") and not decision.share_private:
        for key in (candidate.key, *(decision.merged or ())):
            if origin := private_source(snapshot, key.partition("@")[0]):
                raise CompoundMemoryError(
                    "PRIVATE_SOURCE",
                    f"{candidate.label} comes from {origin}, which is private. Keep it yours with --to personal, "
                    "or give it to the team with --share-private.",
                )
    if decision.action == "accept" and not promotes_only and candidate.warnings and not decision.acknowledged:
        raise CompoundMemoryError(
            "ACKNOWLEDGEMENT_REQUIRED",
            f"{candidate.label} has security warnings ({', '.join(candidate.warnings)}). "
            "Read it, then acknowledge them with --acknowledge-security-risk.",
        )


def _naming_missing_code(
    draft: Draft, chosen: Iterable[tuple[Candidate, Decision]]
) -> list[tuple[Candidate, list[str]]]:
    """Those that are accepted for this project and name what it lacks, with the names."""
    accepted = [
        one for one, decision in chosen if decision.action in ("accept", "promote") and decision.to not in FILES
    ]
    missing = missing_names(draft, [one.assertion for one in accepted])
    return [(one, names_of(its)) for one, its in zip(accepted, missing, strict=True) if its]


def _resolved(draft: Draft, wanted: str) -> str:
    if wanted in draft.ledger.standings:
        return wanted
    names = [*known_claims(draft), *candidates.ids(draft)]
    return resolve(wanted.partition("@")[0], names, "fact, entry or candidate", "`candidates show` names the rivals.")


def _decide(draft: Draft, candidate: Candidate, decision: Decision) -> None:
    check_decision(draft, candidate, decision)
    if not (decision.to and candidate.state in ("accepted", "promoted")):
        note = decision.into and f"merged into {find_candidate(draft, decision.into).label}"
        move(draft, candidate, _STATE_AFTER[decision.action], note=note)
        if decision.action == "reject" and not decision.into:
            candidates.add_rejection(draft, candidate.candidate_id, decision.reason or draft.intent.reason)
    if decision.to and decision.action in ("accept", "promote"):
        replaces = tuple(ref for ref in decision.replaces if ref in draft.ledger.standings)
        placement = Placement(
            decision.to,
            replaces,
            decision.conflicts_with,
            decision.topic,
            decision.target,
            decision.key,
            decision.scope,
            tuple(find_candidate(draft, key) for key in decision.merged or ()),
        )
        promote(draft, candidate, placement)
