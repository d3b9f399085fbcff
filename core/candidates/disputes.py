"""Where approved memory repeats or contradicts itself. Findings and packs share this one judgement."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from compound_memory.core.candidates.known import known_claim, known_claims
from compound_memory.core.candidates.known_index import KnownIndex
from compound_memory.core.claims import ClaimIndex, Relation, related_pairs
from compound_memory.core.entries.entries import active_by_field, load_entry
from compound_memory.core.store.digests import finding_id
from compound_memory.core.store.snapshot import Snapshot

Pair = tuple[str, str, Relation]


@dataclass(frozen=True)
class Rivalry:
    kind: str  # contradiction, duplicate or canonical-conflict
    refs: tuple[str, ...]

    @property
    def finding_id(self) -> str:
        return finding_id(self.kind, self.refs)


def rivalries(snapshot: Snapshot) -> list[Rivalry]:
    """The active claims that repeat, contradict or conflict with each other, dismissed ones included."""
    claims = {ref: claim.comparable for ref, claim in known_claims(snapshot).items() if claim.active}
    return rivalries_among(snapshot, claims, related_pairs(claims))


def rivalries_among(snapshot: Snapshot, active: Collection[str], pairs: Iterable[Pair]) -> list[Rivalry]:
    """`rivalries`, for a caller that has the refs of the active claims and has compared their words."""
    by_field = active_by_field(snapshot)
    found = [
        Rivalry("canonical-conflict", tuple(sorted(entry.entry_id for entry in entries)))
        for entries in by_field.values()
        if len(entries) > 1
    ]
    kinds: dict[tuple[str, ...], str] = {(one, other): relation for one, other, relation in pairs}
    for ref in active:
        for rival in map(str, snapshot.ledger.standings[ref].last_meta.get("conflictsWith") or ()):
            if rival in active and rival != ref:
                kinds[tuple(sorted((ref, rival)))] = "contradiction"
    field_of = {entry.entry_id: field for field, entries in by_field.items() for entry in entries}
    for refs, kind in sorted(kinds.items()):
        fields = {field_of.get(ref) for ref in refs}
        if len(fields) > 1 or fields == {None}:  # One key's values are a canonical conflict already.
            found.append(Rivalry(kind, refs))
    return found


def disputes(snapshot: Snapshot) -> dict[str, list[str]]:
    """For each handle or entry id in an open contradiction or conflict, its rivals."""
    return sides_of(snapshot, rivalries(snapshot), opposed=True)


def likely_rivals(snapshot: Snapshot, refs: Collection[str]) -> set[str]:
    """The claims that these, active or not, may be in dispute with. It is quick, since it compares no other pairs."""
    index, found = ClaimIndex(KnownIndex(snapshot)), set[str]()
    declared = snapshot.ledger.mentioning('"conflictsWith"').values()
    for claim in filter(None, (known_claim(snapshot, ref) for ref in refs)):
        found.update(ref for ref, relation in index.related(claim.comparable) if relation == "contradiction")
        index.add(claim.ref, claim.comparable)
    for change in (change for receipt in declared for change in receipt.changes):
        if (rivals := change.meta.get("conflictsWith")) and not (sides := {change.ref, *rivals}).isdisjoint(refs):
            found |= sides
    if changed := [entry for ref in refs if (entry := load_entry(snapshot, ref))]:
        others = (entry for entries in active_by_field(snapshot).values() for entry in entries)
        keys = {entry.record.key for entry in changed}
        found.update(one.entry_id for one in others if one.record.key in keys and one.entry_id not in refs)
    return found


def sides_of(snapshot: Snapshot, found: Iterable[Rivalry], *, opposed: bool) -> dict[str, list[str]]:
    """For each ref in one that is not dismissed, the others that oppose it, or else those that repeat it."""
    sides: dict[str, list[str]] = {}
    for rivalry in found:
        if (rivalry.kind != "duplicate") == opposed and snapshot.ledger.state_of(rivalry.finding_id) != "active":
            for ref in rivalry.refs:
                sides.setdefault(ref, []).extend(other for other in rivalry.refs if other != ref)
    return sides
