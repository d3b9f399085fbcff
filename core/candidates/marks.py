"""A reviewer's marks: decisions made and not yet confirmed. They are private, and outlive the console."""

from collections.abc import Sequence

from compound_memory.core.candidates.decisions import Decision, check_decision, move, plan_decisions
from compound_memory.core.candidates.model import TRANSITIONS, Candidate, find_candidate, load_candidates
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.workspace import Workspace


def note_shown(workspace: Workspace, key: str) -> None:
    """Record that the reviewer had this exact ID@VERSION on screen."""
    with workspace.writing_catalog() as (snapshot, connection):
        candidate = find_candidate(snapshot, key)
        connection.execute("INSERT OR IGNORE INTO shown VALUES (?, ?)", [candidate.candidate_id, candidate.version])


def mark(workspace: Workspace, decisions: Sequence[Decision]) -> None:
    """Keep these decisions for the next batch, in place of earlier marks on the same candidates."""
    with workspace.writing_catalog() as (snapshot, connection):
        for decision in decisions:
            candidate = find_candidate(snapshot, decision.candidate, exact=True)
            version = [candidate.candidate_id, candidate.version]
            check_decision(candidate, decision)
            shown = snapshot.rows("SELECT 1 FROM shown WHERE candidate_id = ? AND version = ?", version)
            if decision.action in ("accept", "promote") and not shown:
                raise CompoundMemoryError("NOT_SHOWN", f"Open {candidate.label} and read it before you accept it.")
            kept = decision.model_copy(update={"candidate": candidate.key}).model_dump_json(by_alias=True)
            connection.execute("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", [*version, kept])


def unmark(workspace: Workspace, candidate_ids: Sequence[str]) -> None:
    with workspace.writing_catalog() as (_, connection):
        connection.executemany("DELETE FROM marks WHERE candidate_id = ?", [(name,) for name in candidate_ids])


def load_marks(snapshot: Snapshot) -> dict[str, Decision]:
    """By candidate id, oldest first. A mark that someone else's decision has overtaken is left out."""
    where = "(candidate_id, version) IN (SELECT candidate_id, version FROM marks)"
    candidates = {candidate.candidate_id: candidate for candidate in load_candidates(snapshot, where)}
    marks = {}
    for row in snapshot.rows("SELECT candidate_id, decision FROM marks ORDER BY rowid"):
        decision = Decision.model_validate_json(row["decision"])
        if row["candidate_id"] in candidates and _still_applies(candidates[row["candidate_id"]], decision):
            marks[row["candidate_id"]] = decision
    return marks


def plan_marked(draft: Draft) -> None:
    """All marks as one operation. Repeats folded under a marked candidate are deferred with it, or else rejected."""
    marks = load_marks(draft)
    plan_decisions(draft, list(marks.values()))
    settled = {decision["candidate"] for decision in draft.details.get("decisions", ())}
    groups: dict[tuple[str, str], list[Candidate]] = {}
    for candidate in load_candidates(draft, "state IN ('pending', 'deferred')"):
        groups.setdefault((candidate.state, candidate.group_id), []).append(candidate)
    for members in groups.values():
        leader = next((member for member in members if member.candidate_id in marks), None)
        state = "deferred" if leader and marks[leader.candidate_id].action == "defer" else "rejected"
        for member in members:
            if leader and member.key not in settled and state in TRANSITIONS[member.state]:
                move(draft, member, state, note=f"repeats {leader.label}")


def _still_applies(candidate: Candidate, decision: Decision) -> bool:
    try:
        check_decision(candidate, decision)
    except CompoundMemoryError:
        return False
    return True
