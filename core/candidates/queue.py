"""The review queue. Nothing here returns claim text unless its name or a flag says that it reveals."""

from collections import Counter
from collections.abc import Collection, Sequence

from compound_memory.core.candidates.candidate import (
    MODEL_METHODS,
    Candidate,
    in_states,
    load_candidates,
    promotions,
    proposed_scope,
)
from compound_memory.core.candidates.links import load_links
from compound_memory.core.candidates.privacy import is_proposed_as_personal, private_source
from compound_memory.core.candidates.results import CandidateSummary, CandidateText, ListedCandidate, Row
from compound_memory.core.facts.missing_names import missing_names, names_of
from compound_memory.core.store.digests import digest
from compound_memory.core.store.results import Listing, put_scope_keys
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import asked, quotes

# A stored scrap this confident is no lead, until a model has read its message.
STRONG_STATEMENT = 0.5
WAITING = ("pending", "accepted", "deferred")
_OPPOSED = frozenset(("conflicts", "supersedes"))


def summary(row: Row) -> CandidateSummary:
    return {
        "candidateId": row.candidate_id,
        "version": row.version,
        "state": row.state,
        "type": row.type,
        "assertionDigest": row.digest,
        "confidence": row.confidence,
        "sensitivity": row.sensitivity,
        "warningCount": row.warning_count,
        "conflictsWith": row.links.get("conflicts", []),
        "supersedes": row.links.get("supersedes", []),
        "repeats": row.links.get("repeats", []),
        "resembles": row.links.get("resembles", []),
        "evidenceCount": row.evidence_count,
        "independentSources": row.sources,
        "sessions": len(row.sessions),
        "saidBy": row.said_by,
        "scope": row.scope,
        "relation": row.relation,
        "groupId": row.group_id,
        "invalid": row.invalid,
        "createdAt": row.created_at,
        "saidAt": row.said_at,
        "lead": row.is_lead,
        "private": row.is_private,
        "personal": row.is_personal,
        "needsRewording": row.needs_rewording,
    }


def rows_of(snapshot: Snapshot, candidates: list[Candidate]) -> list[Row]:
    """These candidates as rows in review order."""
    links = load_links(snapshot)
    read = asked.candidates_in_read_messages(snapshot) if any(one.is_scrap for one in candidates) else set()
    only = candidates[0].candidate_id if len(candidates) == 1 else None
    evidence, said = quotes.counts(snapshot, only), quotes.last_said(snapshot, only)
    asked_in = quotes.sessions_asked_in(snapshot, only)

    def is_lead(candidate: Candidate) -> bool:
        if not candidate.is_scrap or candidate.state != "pending":
            return False
        rivals = links.get(candidate.candidate_id, {}).get("conflicts", ())
        disputes_memory = any(ref in snapshot.ledger.standings for ref in rivals)
        return candidate.candidate_id in read or not (disputes_memory or candidate.confidence >= STRONG_STATEMENT)

    rows = [
        Row(
            *(c.candidate_id, c.version, c.state, c.type, c.digest, c.confidence, c.sensitivity, len(c.warnings)),
            *(c.said_by, c.scope, *evidence.get(c.candidate_id, (0, 0)), c.created_at, c.group_id, c.invalid),
            links.get(c.candidate_id, {}),
            said_at=said.get(c.candidate_id, c.created_at if c.method == "proposal" else None),
            method=c.method,
            is_lead=is_lead(c),
            is_private=private_source(snapshot, c.candidate_id) is not None,
            is_personal=is_proposed_as_personal(snapshot, c.candidate_id),
            needs_rewording=c.needs_rewording,
            sessions=frozenset(asked_in.get(c.candidate_id, ())),
        )
        for c in candidates
    ]
    return sorted(rows, key=_rank)


def _rank(row: Row) -> tuple[bool, int, bool, float]:
    """What was said in the most sessions comes first, then conflicts, then by confidence. Leads come last."""
    return row.is_lead, -max(len(row.sessions), 1), _OPPOSED.isdisjoint(row.links), -row.confidence


def review_queue(snapshot: Snapshot, order: Sequence[str] = WAITING) -> list[Row]:
    """What waits for a person, repeats folded: pending, then accepted but not promoted here, then deferred."""
    groups: dict[tuple[str, str], list[Row]] = {}
    for row in rows_of(snapshot, in_states(snapshot, *order)):
        groups.setdefault((row.state, row.group_id), []).append(row)
    leaders = [members[0] if len(members) == 1 else _leader(members) for members in groups.values()]
    if grouped := {row.group_id: row for row in leaders if row.repeats}:
        for group_id, sources in quotes.sources_by_group(snapshot).items():
            if group_id in grouped:
                grouped[group_id].sources = sources
    leaders.sort(key=lambda row: _rank(row)[:2])  # A group's sessions are known only now.
    return sorted(_beside_rivals(leaders), key=lambda row: order.index(row.state))


def _beside_rivals(rows: list[Row]) -> list[Row]:
    """Each row followed by those that it contradicts, so that nobody accepts one without seeing the other."""
    leader_of = {member.candidate_id: row for row in rows for member in (row, *row.repeats) if not row.is_lead}
    ordered: dict[str, Row] = {}
    for row in rows:
        rivals = (name for member in (row, *row.repeats) for name in member.links.get("conflicts", ()))
        for one in (row, *filter(None, map(leader_of.get, rivals))):
            ordered.setdefault(one.key, one)
    return list(ordered.values())


def _leader(members: list[Row]) -> Row:
    """The row that leads a group of repeats: one that a person worded, else one to share, a model's first."""
    leader = min(members, key=lambda row: (row.version == 1, row.is_private, row.method not in MODEL_METHODS))
    leader.repeats = [row for row in members if row is not leader]
    leader.sessions = leader.sessions.union(*(row.sessions for row in members))
    return leader


def state_counts(snapshot: Snapshot) -> Counter[str]:
    """How many candidates are pending, deferred, accepted but not promoted, and invalid."""
    waiting = in_states(snapshot, "pending", "deferred", "accepted")
    return Counter(candidate.state for candidate in waiting) + Counter("invalid" for c in waiting if c.invalid)


def list_candidates(snapshot: Snapshot, state: str | None, limit: int | None, reveal: bool) -> Listing[ListedCandidate]:
    """The candidates in `state` or, with no state, the latest version of every candidate."""
    if state:
        candidates = in_states(snapshot, state)
    else:
        candidates = list({candidate.candidate_id: candidate for candidate in load_candidates(snapshot)}.values())
    by_key = {candidate.key: candidate for candidate in candidates}
    rows = sorted(rows_of(snapshot, candidates), key=lambda row: row.state != "pending")
    items: list[ListedCandidate] = [
        {**summary(row), **(revealed(snapshot, by_key[row.key]) if reveal else CandidateText())} for row in rows[:limit]
    ]
    if reveal:
        add_missing(snapshot, items)
    snapshot.require_catalog()
    return {"schemaVersion": "compound-memory.candidates.v1", "items": items, "total": len(rows)}


def add_missing(snapshot: Snapshot, candidates: Sequence[CandidateText]) -> None:
    """Give revealed candidates their `missing`. It searches the code, once for all of them."""
    for candidate, missing in zip(
        candidates, missing_names(snapshot, [one["assertion"] for one in candidates]), strict=True
    ):
        candidate["missing"] = names_of(missing)


def missing_by_key(snapshot: Snapshot, keys: Collection[str] | None) -> dict[str, list[str]]:
    """What these waiting candidates, or all, name and the checkout lacks, for those that name any such thing."""
    waiting = [one for one in in_states(snapshot, *WAITING) if keys is None or one.key in keys]
    found = missing_names(snapshot, [one.assertion for one in waiting])
    return {one.key: names_of(missing) for one, missing in zip(waiting, found, strict=True) if missing}


def revealed(snapshot: Snapshot, candidate: Candidate) -> CandidateText:
    evidence = quotes.of_candidate(snapshot, candidate.candidate_id)
    scope = proposed_scope(snapshot, candidate.candidate_id)
    text: CandidateText = {
        "assertion": candidate.assertion,
        "warnings": candidate.warnings,
        "requiresAcknowledgement": bool(candidate.warnings),
        "extractionMethod": candidate.method,
        "privateSource": private_source(snapshot, candidate.candidate_id),
        "promotedTo": promotions(snapshot).get(candidate.key, {}),
        "evidence": [{**quote.fields(), "quoteDigest": digest(quote.quote)} for quote in evidence],
    }
    put_scope_keys(text, scope)
    return text
