"""Cutting down what earlier releases took from an agent's database: the whole file, and every project's sessions."""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from compound_memory.core.candidates.candidate import versions_of
from compound_memory.core.candidates.proposals import forget_candidates, resting_on
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.importing import drop_copy
from compound_memory.core.evidence.shrinking import extract_of
from compound_memory.core.evidence.survey import TAKEN_FOR
from compound_memory.core.evidence.transcripts.formats import cursor, opencode
from compound_memory.core.evidence.transcripts.streams import is_database
from compound_memory.core.intake.moving import known_roots
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.git import project_folders
from compound_memory.core.store.operation import Operation
from compound_memory.core.store.paths import inside
from compound_memory.core.store.tables import quotes, sessions, sources
from compound_memory.core.store.workspace import Workspace
from compound_memory.core.text.visible import counted


def cut_down_now(workspace: Workspace) -> list[str]:
    """Cut whole databases down at once, before a model reads sessions. Returns what to tell the person."""

    def plan(draft: Draft) -> None:
        draft.intent.operation = "reclaim"
        plan_cut_down(draft)

    operation = Operation(workspace, plan, request="cut-down", reason=None, afterwards=lambda *_: [])
    preview = operation.preview()
    if preview["operationId"]:
        operation.confirm(preview["operationId"])
    return preview["notes"]


def plan_cut_down(draft: Draft, former: Path | None = None) -> None:
    """Keep only this project's sessions in copied databases and the catalog. `former` is an earlier folder."""
    copies = [row for row in sources.listed(draft) if _is_whole(draft, row)]
    synced = {Path(path): row["stamp"] for path, row in sources.origins(draft).items() if path.endswith(".vscdb")}
    taken_whole = [path for path, stamp in synced.items() if TAKEN_FOR not in stamp]
    if not (copies or taken_whole):
        return
    folders = [*project_folders(draft.root), *known_roots(draft.paths), *filter(None, [former])]
    ours, others = set[str](), set[str]()
    for row in copies:
        ours |= _cut_down(draft, row, folders, list(synced))
        others.update(sources.sessions_in(draft, [row["raw"]]))
    for path in taken_whole:  # A purge erases a copy, and leaves its other sessions in the catalog.
        with suppress(CompoundMemoryError):
            now = extract_of(draft, path, cursor.FORMAT, folders)
            ours |= now.kept
            others.update(now.left_out)
            sources.remove_origin(draft, str(path))
    whole = {row["raw"] for row in copies}
    others = (others - ours) & set(sessions.ids(draft))
    # One that is in another copy too was named by the person, or found by its folder.
    _remove_sessions(draft, sorted(name for name in others if sources.holding(draft, [name]) <= whole))


def _is_whole(draft: Draft, row: sqlite3.Row) -> bool:
    if row["format"] not in (cursor.FORMAT, opencode.FORMAT):
        return False
    path = inside(draft.paths.private, row["raw"])
    return path.is_file() and is_database(path)


def _cut_down(draft: Draft, row: sqlite3.Row, folders: Sequence[Path], originals: Sequence[Path]) -> set[str]:
    """Cut one copy down and return the sessions that stay, which are none if it cannot be read."""
    kept: set[str] = set()
    with suppress(CompoundMemoryError):
        extract = extract_of(draft, inside(draft.paths.private, row["raw"]), row["format"], folders, originals)
        kept = extract.kept
        if extract.length and row["status"] != "outgrown":
            draft.write(extract.raw, extract.stored, area="private", identity=extract.digest)
            sources.succeed(draft, row["raw"], extract.raw, extract.length, extract.digest)
    drop_copy(draft, row["raw"])
    draft.report.show("cut down copy", row["origin"], note=f"it keeps this project's {counted(len(kept), 'session')}")
    return kept


def _remove_sessions(draft: Draft, session_ids: list[str]) -> None:
    """Remove sessions and their candidates. What a person accepted or reworded stays; rejections stay out."""
    if not session_ids:
        return
    for candidate_id in sorted(resting_on(draft, session_ids)):
        states = [version.state for version in versions_of(draft, candidate_id)]
        if states in (["pending"], ["deferred"], ["rejected"], ["superseded"]):
            forget_candidates(draft, [candidate_id])
        if states == ["rejected"]:
            sessions.add_tombstone(draft, candidate_id)
    for session_id in session_ids:
        sessions.remove(draft, session_id)
        sources.remove_session(draft, session_id)
        quotes.remove_source(draft, session_id)
    draft.report.show("remove sessions", f"{len(session_ids):,}", note="they are not known to be this project's")
    draft.report.note(
        f"An earlier release imported {counted(len(session_ids), 'session')} not known to be this project's. They "
        "go from this store, with their undecided candidates; the agent's own database keeps them. If this project "
        "was in another folder, `compound-memory sessions sync DATABASE --from FOLDER` brings its sessions back."
    )
