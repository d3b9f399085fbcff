"""Claims as an auditing model is shown them, and the digests by which its verdicts name them."""

from compound_memory.core.candidates.candidate import OPEN, in_states
from compound_memory.core.candidates.known import known_claims
from compound_memory.core.candidates.privacy import may_send
from compound_memory.core.facts.scopes import scopes
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.digests import digest
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import candidate_scopes, verdicts


def wordings(snapshot: Snapshot) -> dict[str, str]:
    """Each active claim as the model is shown it. Rules for different files are no rivals, so its scope is there."""
    scoped = scopes(snapshot)
    return {
        ref: redact(claim.comparable + (f" [applies: {scoped[ref]}]" if ref in scoped else ""))
        for ref, claim in known_claims(snapshot).items()
        if claim.active and may_send(snapshot, ref)
    }


def waiting_wordings(snapshot: Snapshot) -> dict[str, str]:
    """The same for the open candidates. Only a rules file's scope is shown: a model's widens with each repeat."""
    scoped = candidate_scopes.listed(snapshot)
    shown = {}
    for one in in_states(snapshot, *OPEN):
        if not one.is_scrap and may_send(snapshot, one.candidate_id):
            scope = scoped.get(one.candidate_id) if one.method == "document" else None
            shown[one.candidate_id] = redact(one.assertion + (f" [applies: {scope}]" if scope else ""))
    return shown


def wording_id(ref: str, wording: str) -> str:
    return digest(f"{ref}\0{wording}")


def lapsed_wordings(snapshot: Snapshot) -> list[str]:
    """The ids of the wordings that were audited, and that no active or waiting claim has now."""
    audited = verdicts.audited(snapshot)
    current = wordings(snapshot) | waiting_wordings(snapshot) if audited else {}
    return sorted(audited - {wording_id(*pair) for pair in current.items()})
