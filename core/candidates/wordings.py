"""Claims as an auditing model is shown them, and the digests by which its verdicts name them."""

from compound_memory.core.candidates.known import known_claims
from compound_memory.core.facts.scopes import scopes
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.digests import digest
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import verdicts


def wordings(snapshot: Snapshot) -> dict[str, str]:
    """Each active claim as the model is shown it. Rules for different files are no rivals, so its scope is there."""
    scoped = scopes(snapshot)
    return {
        ref: redact(claim.comparable + (f" [applies: {scoped[ref]}]" if ref in scoped else ""))
        for ref, claim in known_claims(snapshot).items()
        if claim.active
    }


def wording_id(ref: str, wording: str) -> str:
    return digest(f"{ref}\0{wording}")


def lapsed_wordings(snapshot: Snapshot) -> list[str]:
    """The ids of the wordings that were audited, and that no active claim has now."""
    audited = verdicts.audited(snapshot)
    return sorted(audited - {wording_id(*pair) for pair in wordings(snapshot).items()}) if audited else []
