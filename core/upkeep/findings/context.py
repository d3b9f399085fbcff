"""Findings for claims that no longer read as their files do."""

from collections.abc import Iterator

from compound_memory.core.candidates.changed_rules import is_private, lapse_of
from compound_memory.core.candidates.known import Known, known_claims
from compound_memory.core.candidates.lost_context import LOST_CONTEXT, corrections
from compound_memory.core.results import Remedy
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.upkeep.findings.model import Finding, confirm_again, retire


def lost_context(snapshot: Snapshot) -> Iterator[Finding]:
    claims = known_claims(snapshot)
    for ref, readings in corrections(snapshot).items():
        origin = readings[0].origin
        if any(one.text != claims[ref].value for one in readings):
            detail = f"It was taken from {origin} without its heading or lead-in, so it is not served."
        else:
            detail = f"It was taken from {origin} without that file's scope."
        in_words = " ".join([detail, *(f"In its place it reads: {one.text}" for one in readings)])
        fixes = (*_mend(claims[ref], "Correct it"), retire(ref), confirm_again(ref))
        yield Finding(LOST_CONTEXT, "warning", (ref,), detail, fixes, paths=(origin,), in_words=in_words)


def changed_rules(snapshot: Snapshot) -> Iterator[Finding]:
    """Claims whose words have changed or gone in their file. Each takes an answer, and cannot be dismissed."""
    for ref, claim in known_claims(snapshot).items():
        if not (lapse := lapse_of(snapshot, claim)):
            continue
        keep = Remedy("Keep it as it is", "vouch", (ref,))
        if lapse.successors:
            detail = f"Its words have changed in {lapse.origin}, so it is not served."
            mend = () if is_private(snapshot, lapse) else _mend(claim, "Take the new words")
            fixes = (*mend, retire(ref), keep)
        else:
            detail = f"It was deleted from {lapse.origin}. Keep it in memory, or retire it? Packs mark it stale."
            fixes = (keep, retire(ref))
        in_words = " ".join([detail, *(f"It now reads: {one.assertion}" for one in lapse.successors)])
        yield Finding(
            lapse.kind, "warning", (ref,), detail, fixes, paths=(lapse.origin,), in_words=in_words, dismissible=False
        )


def _mend(claim: Known, label: str) -> tuple[Remedy, ...]:
    return (Remedy(label, "line mend", (claim.ref,)),) if claim.standing.kind == "fact" else ()
