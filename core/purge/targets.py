"""What a person means by the name that they give to `purge`, with every copy of it."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from compound_memory.core.candidates.candidate import find_candidate
from compound_memory.core.candidates.known import known_claims
from compound_memory.core.candidates.proposals import resting_on
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.importing import sessions_held
from compound_memory.core.evidence.sources import SESSIONS_ROUTE, WIKI_ROUTE, Source, load_sources, unclaimed_copies
from compound_memory.core.history.lineage import resolve_ref
from compound_memory.core.intake.selection import Selection, select_evidence, sessions_in
from compound_memory.core.store.digests import digest, line_end_digests
from compound_memory.core.store.intake_paths import locator_of
from compound_memory.core.store.paths import RAW
from compound_memory.core.store.purged import IN_PLACE_PREFIX, candidates_behind
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import candidates
from compound_memory.core.store.tables import sources as source_table
from compound_memory.core.text.claim_key import claim_key
from compound_memory.core.wiki.in_place import standings_in_place, whereabouts


@dataclass
class PurgeTargets:
    """All that a purge erases, before its dependents are given their fates."""

    sessions: list[str] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    records: list[str] = field(default_factory=list)  # the memory that was named itself
    names: set[str] = field(default_factory=set)  # every way in which a record can cite all of those
    candidates: set[str] = field(default_factory=set)
    # Those of the candidates that go for their words, and not because their evidence does.
    unwanted: set[str] = field(default_factory=set)


def find_targets(snapshot: Snapshot, wanted: str) -> PurgeTargets:
    targets, copies = PurgeTargets(records=_in_place(snapshot, wanted)), all_copies(snapshot)
    try:
        selection = select_evidence(snapshot, wanted, copies)
    except CompoundMemoryError as error:
        if error.code != "NOT_FOUND" or not wanted or "\0" in wanted:
            raise
        if not targets.records:
            _add_memory(snapshot, targets, wanted)
        standings = filter(None, map(snapshot.ledger.standings.get, targets.records))
        made_from = {event.change.meta.get("source") for standing in standings for event in standing.history}
        selection = Selection([source for source in copies if source.ref in made_from], [])
    _add_evidence(snapshot, targets, selection, copies)
    targets.names |= {name for ref in targets.records for name in (ref, IN_PLACE_PREFIX + ref)}
    targets.candidates = resting_on(snapshot, targets.names) | targets.unwanted
    return targets


def _add_memory(snapshot: Snapshot, targets: PurgeTargets, wanted: str) -> None:
    try:
        ref = resolve_ref(snapshot, wanted.removeprefix("session:"))
    except CompoundMemoryError as error:
        if error.code != "NOT_FOUND":
            raise
        targets.unwanted.add(_candidate(snapshot, wanted))
        return
    standing = snapshot.ledger.standings.get(ref)
    if standing and standing.kind in ("dismissal", "scope"):
        raise _not_found(wanted)
    claims = known_claims(snapshot)
    targets.records += [ref, *(name for name, claim in claims.items() if claim.locator == ref)]
    for claim in (claims[name] for name in targets.records if name in claims):
        targets.unwanted |= candidates_behind(event.change for event in claim.standing.history)
        alike = candidates.once_worded(snapshot, digest(claim_key(claim.value)))
        targets.unwanted |= {row["candidate_id"] for row in alike}


def _candidate(snapshot: Snapshot, wanted: str) -> str:
    try:
        return find_candidate(snapshot, wanted).candidate_id
    except CompoundMemoryError as error:
        raise (_not_found(wanted) if error.code == "NOT_FOUND" else error) from None


def _not_found(wanted: str) -> CompoundMemoryError:
    return CompoundMemoryError(
        "NOT_FOUND",
        f"There is no session, preserved source, fact, entry, page or candidate {wanted[:100]}. "
        "`compound-memory search`, `sessions list` and `candidates list` give their names.",
    )


def _in_place(snapshot: Snapshot, wanted: str) -> list[str]:
    """The documents served from this file or folder, under each name that they have had."""
    paths = {wanted, locator_of(snapshot.root, Path(wanted).resolve())} if wanted and "\0" not in wanted else set()
    moved, standings = whereabouts(snapshot), standings_in_place(snapshot)
    refs = [
        standing.ref
        for standing in standings
        for now in [moved.get(standing.ref) or standing.ref]
        if any(path in (standing.ref, now) or now.startswith(f"{path}/") for path in paths if path)
    ]
    for ref in refs:  # It grows as earlier names are found.
        refs += [one.ref for one in standings if one.latest.change.replaced_by == ref and one.ref not in refs]
    return refs


def all_copies(snapshot: Snapshot) -> list[Source]:
    """Every preserved copy, with the retired ones, which are still on disk."""
    retired = [
        Source(standing.ref, str(standing.last_meta.get("origin")), standing.history[0].change.digest or "", WIKI_ROUTE)
        for standing in snapshot.ledger.of_kind("source")
        if standing.state not in ("active", "purged") and standing.ref.startswith(f"{RAW}/")
    ]
    return retired + load_sources(snapshot)


def _add_evidence(snapshot: Snapshot, targets: PurgeTargets, selection: Selection, copies: list[Source]) -> None:
    origins = {source.origin for source in selection.sources}
    named = [s for s in copies if s in selection.sources or (s.origin in origins and not _is_current(snapshot, s))]
    if not (named or selection.sessions):
        return
    if unclaimed_copies(snapshot):
        advice = "A purge would miss them. Run `compound-memory repair` first."
        raise CompoundMemoryError("UNCLAIMED_COPIES", f"The private store has raw copies that it never read. {advice}")
    has_transcript = selection.sessions or any(source.route == SESSIONS_ROUTE for source in named)
    rows = [row for row in source_table.listed(snapshot) if has_transcript and row["status"] in ("preserved", "failed")]
    unread = {row["raw"]: sessions_held(snapshot, row) for row in rows}
    waiting = [session for source in named for session in sorted(unread.get(source.private_path, ()))]
    targets.sessions = list(dict.fromkeys([*selection.sessions, *sessions_in(snapshot, named), *waiting]))
    holders = source_table.holding(snapshot, targets.sessions)
    holders |= {raw for raw, held in unread.items() if not held.isdisjoint(targets.sessions)}
    targets.sources = [source for source in copies if source in named or source.private_path in holders]
    targets.names |= {name for session in targets.sessions for name in (session, f"session:{session}")}
    targets.names |= {name for source in named for name in (source.ref, source.origin)}
    targets.names |= {
        page.ref for page in snapshot.ledger.of_kind("page") if page.last_meta.get("source") in targets.names
    }


def _is_current(snapshot: Snapshot, source: Source) -> bool:
    """Whether a copy is what its file holds now: another file of that name, or this one without the words."""
    synced = snapshot.memo("synced copies", lambda: {row["raw"] for row in source_table.origins(snapshot).values()})
    if source.route == SESSIONS_ROUTE:
        return source.private_path in synced
    with suppress(CompoundMemoryError):
        return source.digest in line_end_digests(snapshot.read(source.origin) or b"")
    return False
