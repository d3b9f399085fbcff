"""Drawing pending candidates from imported sessions and commits."""

from collections.abc import Callable
from pathlib import Path

from compound_memory.core.candidates.collector import Collector, Offer
from compound_memory.core.candidates.extraction.claim import Claim, Turn
from compound_memory.core.candidates.extraction.offline import labelled_claims
from compound_memory.core.candidates.proposals import verify_proposals
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.importing import Imported
from compound_memory.core.evidence.sessions import quote_of
from compound_memory.core.facts.scopes import MAX_PATHS, checked_scope, unmatched_globs
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.results import IntakeCounts, Progress
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import Connection, sessions
from compound_memory.core.text.scope import Scope, joined


def derive_from_import(
    snapshot: Snapshot, connection: Connection, imported: Imported, progress: Progress
) -> IntakeCounts:
    """Candidates from new messages, which may also bear out what an agent quoted in a proposal."""
    counts = harvest_import(snapshot, connection, imported, progress)
    if imported.first_new:
        verify_proposals(connection, min(imported.first_new.values()))
    return counts


def harvest_import(snapshot: Snapshot, connection: Connection, imported: Imported, progress: Progress) -> IntakeCounts:
    collector = Collector(snapshot, connection)
    for done, (session_id, first_new) in enumerate(sorted(imported.first_new.items(), key=lambda item: item[1])):
        progress(done, len(imported.first_new), "Extracting candidates")
        harvest_session(collector, session_id, first_new)
    return collector.counts()


def harvest_session(collector: Collector, session_id: str, first_new: int = 0) -> None:
    for event in sessions.events(collector.snapshot, session_id, after=first_new - 1):
        for claim in labelled_claims(Turn(event.event_id, event.role, event.text, authored=bool(event.authored))):
            offer_claim(collector, claim)


def offer_claim(collector: Collector, claim: Claim) -> None:
    """Offer a claim with quotes that are cut from the stored messages, so that each verifies."""
    said = [(sessions.event(collector.connection, span.turn), span) for span in claim.spans]
    quotes = [quote_of(event, span.start, span.end) for event, span in said if event]
    if quotes:
        applies = suggested_scope(collector.snapshot.root, claim.applies, collector.faults.append)
        offer = Offer(
            redact(claim.assertion),  # A model's wording is free text.
            claim.type,
            claim.confidence,
            claim.said_by,
            claim.method,
            quotes,
            reverses=claim.reverses,
            applies=within_project(collector.snapshot, applies),
            same_as=claim.same_as,
            replaces=claim.replaces,
            personal=claim.personal,
        )
        collector.offer(offer)


def suggested_scope(root: Path, given: Scope, note: Callable[[str], None] = lambda fault: None) -> Scope:
    """The sound parts of a scope that no person wrote. `note` is told what is wrong with each other one."""
    sound = []
    for part in parts_of(given.cut_to(MAX_PATHS)):
        try:
            sound.append(checked_scope(root, part))
        except CompoundMemoryError as error:
            note(redact(error.message))
    return joined(sound).cut_to(MAX_PATHS)


def parts_of(scope: Scope) -> list[Scope]:
    """A scope for each of its paths, patterns, cue and flags."""
    return [
        Scope.from_json({key: part})
        for key, value in scope.to_json().items()
        if value
        for part in ([[text] for text in value] if isinstance(value, list) else [value])
    ]


def within_project(snapshot: Snapshot, scope: Scope) -> Scope:
    """The scope less paths that match no file here. A conversation often gives only the end of a path."""
    forms = [(path, f"**/{path}") for path in scope.paths]
    unmatched = unmatched_globs(snapshot, {glob for pair in forms for glob in pair})
    found = (next((glob for glob in pair if glob not in unmatched), None) for pair in forms)
    paths = list(dict.fromkeys(filter(None, found)))
    if scope.paths and not paths:  # What they narrowed would now hold for every file.
        scope = scope.changed({"forbidText": [], "requireRun": [], "finishing": False})
    return scope.changed({"paths": paths})
