"""The words of many candidates at once, with what groups them for a reader."""

import sqlite3
from collections import Counter
from collections.abc import Sequence

from compound_memory.core.candidates.candidate import in_states
from compound_memory.core.candidates.promotion import topic_of
from compound_memory.core.candidates.results import Wording
from compound_memory.core.evidence.sources import load_sources
from compound_memory.core.store.purged import IN_PLACE_PREFIX
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import candidate_scopes, quotes, sessions
from compound_memory.core.text.globs import fixed_folder
from compound_memory.core.text.scope import Scope

FOLDER_DEPTH = 2
SMALLEST_TOPIC = 3


def wordings(snapshot: Snapshot, states: Sequence[str]) -> dict[str, Wording]:
    """Each candidate's words and topic by ID@VERSION. The topic is its document, a shared folder, or its type."""
    found = in_states(snapshot, *states)
    scopes = candidate_scopes.listed(snapshot)
    folders = {name: _folder(scope) for name, scope in scopes.items()}
    sizes = Counter(folders.get(candidate.candidate_id) for candidate in found)
    cited = quotes.sources_by_candidate(snapshot)
    names = {row["session_id"]: _session_name(row) for row in sessions.newest_first(snapshot)}
    documents = {source.ref: source.origin for source in load_sources(snapshot)}
    result = {}
    for candidate in found:
        name, text = candidate.candidate_id, candidate.assertion
        scope, folder, source = str(scopes.get(name) or ""), folders.get(name), min(cited.get(name, ["no source"]))
        in_place = source.removeprefix(IN_PLACE_PREFIX) if source.startswith(IN_PLACE_PREFIX) else ""
        document = documents.get(source) or in_place
        result[candidate.key] = Wording(
            text=text,
            state=candidate.state,
            warnings=candidate.warnings,
            scope=scope,
            topic=document
            or (folder if folder and sizes[folder] >= SMALLEST_TOPIC else topic_of(candidate).capitalize()),
            source=document or names.get(source, source),
            searched=f"{text} {scope} {candidate.warning_names}".casefold(),
        )
    return result


def _session_name(row: sqlite3.Row) -> str:
    started = (row["started_at"] or "undated")[:16].replace("T", " ")
    return f"{started} {row['format']} {row['session_id'][:16]}"


def _folder(scope: Scope) -> str:
    return "/".join(fixed_folder(scope.paths[0]).split("/")[:FOLDER_DEPTH]) if scope.paths else ""
