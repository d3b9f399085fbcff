"""Comparing waiting candidates with approved memory."""

from compound_memory.core.candidates.candidate import OPEN, Candidate, in_states
from compound_memory.core.candidates.known import KINDS, known_claim
from compound_memory.core.candidates.known_index import KnownIndex
from compound_memory.core.claims import ClaimIndex
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import Connection, candidates, links

RELATIONS = {"contradiction": "conflicts", "duplicate": "repeats", "similar": "resembles"}


def refresh_links(snapshot: Snapshot, connection: Connection) -> None:
    compared = links.compared(snapshot)
    links.add(connection, links_to_new_memory(snapshot, compared))
    links.add_compared(connection, sorted(snapshot.ledger.file_names - compared))


def links_to_new_memory(snapshot: Snapshot, compared: set[str]) -> list[links.Link]:
    """`compared` names the receipt files that the open candidates have met. Release 1.0 listed claims there."""
    if not candidates.any_in_states(snapshot, OPEN):
        return []
    receipts = filter(None, map(snapshot.ledger.receipt_in, sorted(snapshot.ledger.file_names - compared)))
    refs = {change.ref: None for _, receipt in receipts for change in receipt.changes if change.kind in KINDS}
    claims = [claim for ref in refs if ref not in compared and (claim := known_claim(snapshot, ref)) and claim.active]
    index = ClaimIndex()
    for claim in claims:
        index.add(claim.ref, claim.comparable)
    return _links_of(in_states(snapshot, *OPEN), index) if claims else []


def links_to_memory(snapshot: Snapshot, waiting: list[Candidate]) -> list[links.Link]:
    return _links_of(waiting, ClaimIndex(KnownIndex(snapshot))) if waiting else []


def _links_of(waiting: list[Candidate], index: ClaimIndex) -> list[links.Link]:
    return [
        (candidate.candidate_id, RELATIONS[relation], ref)
        for candidate in waiting
        for ref, relation in index.related(candidate.assertion)
    ]
