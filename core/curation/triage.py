"""From a reviewer's key to a decision: where an accepted candidate goes, and what it replaces."""

from collections.abc import Sequence

from compound_memory.core.candidates.candidate import find_candidate
from compound_memory.core.candidates.decisions import Decision
from compound_memory.core.candidates.inspection import show_candidate
from compound_memory.core.candidates.links import load_links
from compound_memory.core.candidates.results import Destination, OpenedCandidate, Row
from compound_memory.core.history.past_pauses import past_pauses
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.scope import Scope

_OPPOSED = ("supersedes", "conflicts")
_STANDING = ("active", "pending", "deferred")


def open_row(snapshot: Snapshot, row: Row) -> OpenedCandidate:
    """The candidate as shown, with the wording of its folded repeats and the rivals that it could supersede."""
    shown = show_candidate(snapshot, row.key)
    folded = {repeat.candidate_id: find_candidate(snapshot, repeat.key).assertion for repeat in row.repeats}
    rivals = [rival for rival in shown["rivals"] if rival["ref"] not in folded]
    standing = [rival for rival in rivals if rival["state"] in _STANDING]
    return {
        **shown,
        "key": row.key,
        "rivals": rivals,
        "folded": list(folded.values()),
        "replaceable": [rival for rival in standing if rival["relation"] in _OPPOSED] or standing,
        "destination": row.usual_destination,
        "past": past_pauses(snapshot, Scope.from_json(shown)),
    }


def acceptance(
    snapshot: Snapshot,
    row: Row,
    to: Destination | None,
    replaces: tuple[str, ...],
    acknowledged: bool,
    share_private: bool,
) -> Decision:
    """The decision to accept a row. An approved rival that is not replaced stays, as an open finding."""
    links, standings = load_links(snapshot).get(row.candidate_id, {}), snapshot.ledger.standings
    opposed = dict.fromkeys(ref for relation in _OPPOSED for ref in links.get(relation, ()) if ref in standings)
    takes_a_key = any(ref in standings and standings[ref].kind == "entry" for ref in replaces)
    return Decision(
        candidate=row.key,
        action="accept",
        to=to or ("canonical" if takes_a_key else row.usual_destination),
        acknowledged=acknowledged,
        share_private=share_private or None,
        replaces=replaces,
        conflicts_with=tuple(ref for ref in opposed if ref not in replaces),
    )


def merge(snapshot: Snapshot, rows: Sequence[Row], acknowledged: bool, share_private: bool) -> list[Decision]:
    """The decisions that accept the first row as a fact, and close the others and all repeats into it."""
    kept, *others = (one for row in rows for one in (row, *row.repeats))
    to: Destination = "personal" if all(row.is_personal for row in rows) else "line"
    accepted = acceptance(snapshot, kept, to, (), acknowledged, share_private)
    closed = [rejection(row).model_copy(update={"into": kept.key, "acknowledged": acknowledged}) for row in others]
    return [accepted.model_copy(update={"merged": tuple(row.key for row in others)}), *closed]


def rejection(row: Row, reason: str | None = None) -> Decision:
    """The decision to reject a row, or to close one that was accepted and never promoted."""
    return Decision(candidate=row.key, action="supersede" if row.state == "accepted" else "reject", reason=reason)


def deferrals(rows: Sequence[Row]) -> list[Decision]:
    """The decisions to defer those of the rows that can be deferred. If none can be, marking says why."""
    return [
        Decision(candidate=row.key, action="defer") for row in [row for row in rows if row.state == "pending"] or rows
    ]


def reopenings(rows: Sequence[Row]) -> list[Decision]:
    """The decisions to reopen those of the rows that can be reopened, with their repeats."""
    closed = [row for row in rows if row.state in ("rejected", "deferred")] or rows
    return [Decision(candidate=one.key, action="reopen") for row in closed for one in (row, *row.repeats)]
