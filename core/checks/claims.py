"""Findings about what memory claims: contradictions, repeats, and claims that no longer read as their files do."""

from collections.abc import Iterator

from compound_memory.core.candidates.candidate import in_states
from compound_memory.core.candidates.changed_rules import is_private, lapse_of
from compound_memory.core.candidates.disputes import rivalries
from compound_memory.core.candidates.known import Known, known_claims
from compound_memory.core.candidates.links import load_links
from compound_memory.core.candidates.lost_context import LOST_CONTEXT, corrections
from compound_memory.core.checks.finding import Finding, confirm_again, retire
from compound_memory.core.checks.results import Remedy, Severity
from compound_memory.core.entries.entries import load_entries
from compound_memory.core.outputs.registrations import load_outputs
from compound_memory.core.store.paths import is_personal
from compound_memory.core.store.snapshot import Snapshot

_RIVALRIES: dict[str, tuple[Severity, str]] = {
    "canonical-conflict": ("error", "One key has several active values. Packs mark them disputed."),
    "contradiction": ("warning", "These seem to contradict each other. Packs mark them disputed."),
    "duplicate": ("note", "These say the same thing."),
}


def rival_claims(snapshot: Snapshot) -> Iterator[Finding]:
    claims = known_claims(snapshot)
    for rivalry in rivalries(snapshot):
        newest_first = sorted(
            rivalry.refs, key=lambda ref: claims[ref].standing.latest.receipt.completed_at, reverse=True
        )
        newest_first.sort(key=is_personal)  # The first remedy never retires the team's fact for one person's.
        keeps = tuple(
            Remedy("Keep this one", "retire", tuple(other for other in rivalry.refs if other != ref), by=ref)
            for ref in newest_first
        )
        severity, detail = _RIVALRIES[rivalry.kind]
        yield Finding(rivalry.kind, severity, rivalry.refs, detail, keeps)


def rival_candidates(snapshot: Snapshot) -> Iterator[Finding]:
    """Waiting candidates that have rivals. Only notes: what is private must not fail a gate that a clone passes."""
    links, seen = load_links(snapshot), set[frozenset[str]]()
    waiting = {candidate.candidate_id: candidate for candidate in in_states(snapshot, "pending", "deferred")}

    def rejections(names: tuple[str, ...]) -> tuple[Remedy, ...]:
        keys = [waiting[name].key for name in names if name in waiting]
        return tuple(Remedy("Reject the candidate", "candidates reject", (key,)) for key in keys)

    # Oldest first, so that the first remedy rejects the claim that was reversed.
    for name, candidate in waiting.items():
        if candidate.invalid:
            yield Finding("invalid-record", "note", (name,), "This candidate is damaged.", rejections((name,)))
        for rival in links.get(name, {}).get("conflicts", ()):
            if (pair := frozenset((name, rival))) not in seen:
                seen.add(pair)
                detail = "A waiting candidate contradicts memory or another candidate."
                yield Finding(
                    "contradiction", "note", (name, rival), detail, rejections((name, rival)), candidate.digest
                )


def rival_outputs(snapshot: Snapshot) -> Iterator[Finding]:
    outputs = [output for output in load_outputs(snapshot) if output.state == "active"]
    names = {name: output.ref for output in outputs for name in (output.locator, output.record.registration_id)}
    for output in outputs:
        for declared in output.record.conflicts_with:
            rival = names.get(declared, declared.removeprefix("line-memory:").removeprefix("canonical:"))
            if snapshot.ledger.state_of(rival) in ("active", None):
                detail = "This output was registered as conflicting with the other."
                yield Finding("contradiction", "warning", (output.ref, rival), detail, (retire(output.ref),))


def due_entries(snapshot: Snapshot) -> Iterator[Finding]:
    for entry in load_entries(snapshot):
        expired = entry.is_expired(snapshot.now)
        if entry.state == "active" and (expired or entry.is_due(snapshot.now)):
            date = entry.terms.expires_at if expired else entry.terms.review_at
            detail = f"{'Expired, and not served, since' if expired else 'Due for review since'} {str(date)[:10]}."
            fixes = (confirm_again(entry.entry_id), retire(entry.entry_id))
            yield Finding("canonical-due", "warning", (entry.entry_id,), detail, fixes, [expired, date])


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
