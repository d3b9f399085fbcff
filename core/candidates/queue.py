"""The review queue. Nothing here returns claim text unless its name or a flag says that it reveals."""

from collections import Counter
from dataclasses import dataclass, field

from compound_memory.core.candidates.links import load_links
from compound_memory.core.candidates.model import Candidate, load_candidates, promotions, quotes_of
from compound_memory.core.store.digests import digest
from compound_memory.core.store.models import Json
from compound_memory.core.store.snapshot import Snapshot

_RELATION_ORDER = ("supersedes", "conflicts", "repeats")


@dataclass(slots=True)
class Row:
    """What may be said about a candidate without showing it."""

    candidate_id: str
    version: int
    state: str
    type: str
    digest: str
    confidence: float
    sensitivity: str
    warning_count: int
    said_by: str
    scope: str
    sources: int
    evidence_count: int
    created_at: str
    group_id: str
    invalid: bool
    links: dict[str, list[str]]
    repeats: list["Row"] = field(default_factory=list)  # folded under this row

    @property
    def key(self) -> str:
        return f"{self.candidate_id}@{self.version}"

    @property
    def relation(self) -> str:
        if self.invalid:
            return "invalid"
        return next((name for name in _RELATION_ORDER if name in self.links), "repeats" if self.repeats else "new")

    def to_json(self) -> Json:
        return {
            "candidateId": self.candidate_id,
            "version": self.version,
            "state": self.state,
            "type": self.type,
            "assertionDigest": self.digest,
            "confidence": self.confidence,
            "sensitivity": self.sensitivity,
            "warningCount": self.warning_count,
            "conflictsWith": self.links.get("conflicts", []),
            "supersedes": self.links.get("supersedes", []),
            "repeats": self.links.get("repeats", []),
            "resembles": self.links.get("resembles", []),
            "evidenceCount": self.evidence_count,
            "independentSources": self.sources,
            "saidBy": self.said_by,
            "scope": self.scope,
            "relation": self.relation,
            "groupId": self.group_id,
            "invalid": self.invalid,
            "createdAt": self.created_at,
        }


def rows_of(snapshot: Snapshot, candidates: list[Candidate]) -> list[Row]:
    """In review order: conflicts first, then by confidence."""
    links = load_links(snapshot)
    query = (
        "SELECT candidate_id, count(*), count(DISTINCT CASE WHEN verified THEN source END) FROM quotes "
        "WHERE candidate_id = coalesce(?, candidate_id) GROUP BY 1"
    )
    only = candidates[0].candidate_id if len(candidates) == 1 else None
    evidence = {row[0]: (row[2], row[1]) for row in snapshot.rows(query, [only])}
    rows = [
        Row(
            *(c.candidate_id, c.version, c.state, c.type, c.digest, c.confidence, c.sensitivity, len(c.warnings)),
            *(c.said_by, c.scope, *evidence.get(c.candidate_id, (0, 0)), c.created_at, c.group_id, c.invalid),
            links.get(c.candidate_id, {}),
        )
        for c in candidates
    ]
    return sorted(
        rows, key=lambda row: ("conflicts" not in row.links and "supersedes" not in row.links, -row.confidence)
    )


def in_states(snapshot: Snapshot, *states: str) -> list[Candidate]:
    stored = tuple("accepted" if state == "promoted" else state for state in states)  # Receipts tell those apart.
    where = f"state IN ({', '.join('?' * len(stored))})"
    return [candidate for candidate in load_candidates(snapshot, where, stored) if candidate.state in states]


def review_queue(snapshot: Snapshot) -> list[Row]:
    """What waits for a person, repeats folded: pending, then accepted but not promoted here, then deferred."""
    order = ("pending", "accepted", "deferred")
    leaders: dict[tuple[str, str], Row] = {}
    for row in rows_of(snapshot, in_states(snapshot, *order)):
        leader = leaders.setdefault((row.state, row.group_id), row)
        if leader is not row:
            leader.repeats.append(row)
    if grouped := {row.group_id: row for row in leaders.values() if row.repeats}:
        query = (
            "SELECT group_id, count(DISTINCT source) FROM candidates JOIN quotes USING (candidate_id) "
            "WHERE verified GROUP BY 1 HAVING count(DISTINCT source) > 1"
        )
        for group_id, sources in snapshot.rows(query):
            if group_id in grouped:
                grouped[group_id].sources = sources
    return sorted(leaders.values(), key=lambda row: order.index(row.state))


def state_counts(snapshot: Snapshot) -> Counter[str]:
    """How many candidates are pending, deferred, accepted but not promoted, and invalid."""
    waiting = in_states(snapshot, "pending", "deferred", "accepted")
    return Counter(candidate.state for candidate in waiting) + Counter("invalid" for c in waiting if c.invalid)


def list_candidates(snapshot: Snapshot, state: str | None, limit: int | None, reveal: bool) -> Json:
    """With no state, the latest version of every candidate."""
    if state:
        candidates = in_states(snapshot, state)
    else:
        candidates = list({candidate.candidate_id: candidate for candidate in load_candidates(snapshot)}.values())
    by_key = {candidate.key: candidate for candidate in candidates}
    rows = sorted(rows_of(snapshot, candidates), key=lambda row: row.state != "pending")
    items = [row.to_json() | (revealed(snapshot, by_key[row.key]) if reveal else {}) for row in rows[:limit]]
    snapshot.require_catalog()
    return {"schemaVersion": "compound-memory.candidates.v1", "items": items, "total": len(rows)}


def revealed(snapshot: Snapshot, candidate: Candidate) -> Json:
    """The keys that hold a candidate's text."""
    quotes = quotes_of(snapshot, candidate.candidate_id)
    return {
        "assertion": candidate.assertion,
        "warnings": candidate.warnings,
        "requiresAcknowledgement": bool(candidate.warnings),
        "extractionMethod": candidate.method,
        "promotedTo": promotions(snapshot).get(candidate.key, {}),
        "evidence": [quote.to_json() | {"quoteDigest": digest(quote.quote)} for quote in quotes],
    }
