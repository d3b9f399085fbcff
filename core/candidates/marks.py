"""A reviewer's marks: decisions made and not yet confirmed. They are private, and outlive the console."""

from collections.abc import Sequence
from contextlib import suppress

from compound_memory.core.candidates.candidate import (
    OPEN,
    TRANSITIONS,
    Candidate,
    find_candidate,
    in_states,
    load_candidates,
)
from compound_memory.core.candidates.confirmation import decided_claims
from compound_memory.core.candidates.decisions import Decision, check_decision, move, plan_decisions
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.locking import writing_catalog
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import candidates
from compound_memory.core.store.tables import marks as mark_table
from compound_memory.core.store.workspace import Workspace

_REPEATS_BECOME = {"defer": "deferred", "reopen": "pending"}


def note_shown(workspace: Workspace, *keys: str) -> None:
    """Record that the reviewer had each exact ID@VERSION on screen."""
    with writing_catalog(workspace) as (snapshot, connection):
        for key in keys:
            with suppress(CompoundMemoryError):  # It was purged since.
                candidate = find_candidate(snapshot, key)
                mark_table.add_shown(connection, candidate.candidate_id, candidate.version)


def mark(workspace: Workspace, decisions: Sequence[Decision]) -> None:
    """Keep these decisions for the next batch, in place of earlier marks on the same candidates."""
    with writing_catalog(workspace) as (snapshot, connection):
        earlier = load_marks(snapshot)
        for decision in decisions:
            candidate = find_candidate(snapshot, decision.candidate, exact=True)
            version = (candidate.candidate_id, candidate.version)
            if (old := earlier.get(candidate.candidate_id)) and (old.into or old.merged):
                raise CompoundMemoryError("MERGED", f"{candidate.label} is part of a merge. z takes its mark back.")
            if decision.action in ("accept", "promote") and not mark_table.was_shown(connection, *version):
                raise CompoundMemoryError("NOT_SHOWN", f"Open {candidate.label} and read it before you accept it.")
            check_decision(snapshot, candidate, decision)
            if decision.into and candidate.warnings and not decision.acknowledged:
                message = f"{candidate.label} has security warnings, and a merge shares its quotes. Acknowledge them."
                raise CompoundMemoryError("ACKNOWLEDGEMENT_REQUIRED", message)
            kept = decision.model_copy(update={"candidate": candidate.key}).model_dump_json(by_alias=True)
            mark_table.put(connection, *version, kept)


def unmark(workspace: Workspace, candidate_ids: Sequence[str]) -> None:
    with writing_catalog(workspace) as (_, connection):
        for candidate_id in candidate_ids:
            mark_table.remove(connection, candidate_id)


def load_marks(snapshot: Snapshot) -> dict[str, Decision]:
    """The marks by candidate id, oldest first, less those that someone else's decision has overtaken."""
    marked = {one.candidate_id: one for one in load_candidates(snapshot, candidates.marked(snapshot))}
    marks = {name: Decision.model_validate_json(kept) for name, kept in mark_table.listed(snapshot).items()}
    marks = {
        name: mark for name, mark in marks.items() if name in marked and _still_applies(snapshot, marked[name], mark)
    }
    merges = {(key, mark.candidate) for mark in marks.values() for key in mark.merged or ()}
    return {name: mark for name, mark in marks.items() if mark.into is None or (mark.candidate, mark.into) in merges}


def plan_marked(draft: Draft) -> None:
    """Apply all marks as one operation. Repeats under a marked candidate are deferred with it, or else rejected."""
    marks = load_marks(draft)
    for name, mark in marks.items():
        if mark.merged is not None:  # Those that were unmarked or decided since have left the merge.
            merged = tuple(other.candidate for other in marks.values() if other.into == mark.candidate)
            marks[name] = mark.model_copy(update={"merged": merged})
    plan_decisions(draft, list(marks.values()))
    settled = {decision["candidate"] for decision in draft.intent.details.get("decisions", ())}
    groups: dict[tuple[str, str], list[Candidate]] = {}
    for candidate in in_states(draft, *OPEN):
        groups.setdefault((candidate.state, candidate.group_id), []).append(candidate)
    for members in groups.values():
        leader = next((member for member in members if member.candidate_id in marks), None)
        state = _REPEATS_BECOME.get(marks[leader.candidate_id].action if leader else "", "rejected")
        for member in members:
            if leader and member.key not in settled and state in TRANSITIONS[member.state]:
                move(draft, member, state, note=f"repeats {leader.label}")
    if not draft.confirming:
        draft.report.preview["claims"] = list(decided_claims(draft, marks))


def _still_applies(snapshot: Snapshot, candidate: Candidate, decision: Decision) -> bool:
    try:
        check_decision(snapshot, candidate, decision)
    except CompoundMemoryError:
        return False
    return True
