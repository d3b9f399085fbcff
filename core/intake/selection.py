"""Finding the evidence that a person means by an id, a locator or a path."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from compound_memory.core.candidates.known import known_claims
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.sessions import PREFIX
from compound_memory.core.evidence.sources import PRIVATE_PREFIX, Source, load_sources
from compound_memory.core.store.digests import digest_file
from compound_memory.core.store.intake_paths import files_under, locator_of
from compound_memory.core.store.ledger import resolve
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import quotes
from compound_memory.core.store.tables import sessions as session_table
from compound_memory.core.store.tables import sources as source_table


@dataclass(frozen=True)
class Selection:
    sources: list[Source]
    sessions: list[str]


def select_evidence(snapshot: Snapshot, wanted: str, among: list[Source] | None = None) -> Selection:
    """A session by its id, or every preserved copy of a file by its path, folder, raw locator or digest."""
    sources = load_sources(snapshot) if among is None else among
    if named := _named_sources(snapshot, wanted, sources):
        return Selection(named, [])
    sessions = set(session_table.ids(snapshot))
    # A clone has no sessions, only the approved quotes from them.
    sessions |= {quote.source for claim in known_claims(snapshot).values() for quote in claim.evidence}
    sessions |= set().union(*quotes.sources_by_candidate(snapshot).values())  # Adopted from AIWG.
    names = {name for name in sessions if name.startswith(PREFIX)} | {source.digest for source in sources}
    hint = "See `compound-memory sessions list`. A file becomes a source through `ingest` or `wiki add`."
    found = resolve(wanted.removeprefix("session:"), names, "session or preserved source", hint)
    return Selection([source for source in sources if source.digest == found], [found] if found in sessions else [])


def sessions_in(snapshot: Snapshot, sources: Iterable[Source]) -> list[str]:
    return source_table.sessions_in(snapshot, (source.private_path for source in sources))


def _named_sources(snapshot: Snapshot, wanted: str, sources: list[Source]) -> list[Source]:
    if not wanted or "\0" in wanted:
        raise CompoundMemoryError("NOT_FOUND", "Name a session or a file.")
    path = Path(wanted).resolve()
    names = {wanted, locator_of(snapshot.root, path)}
    if origin := source_table.origins(snapshot).get(str(path)):
        names.add(f"{PRIVATE_PREFIX}{origin['raw']}")
    if private := locator_of(snapshot.paths.private, path):
        names.add(PRIVATE_PREFIX + private)
    named = [source for source in sources if source.ref in names or source.origin in names]
    if named or not os.path.exists(path):
        return named
    sizes = {row["length"] for row in source_table.listed(snapshot)}
    sizes |= {standing.last_meta.get("byteLength") for standing in snapshot.ledger.of_kind("source")}
    files = [file for file, _ in files_under(snapshot.root, [path]) if file.is_file()]
    digests = {digest_file(file) for file in files if file == path or file.stat().st_size in sizes}
    return [source for source in sources if source.digest in digests]
