"""Candidates as they are stored and read."""

import json
import sqlite3
from typing import NamedTuple

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.ledger import resolve, undone_operations
from compound_memory.core.store.models import Quote
from compound_memory.core.store.snapshot import Snapshot

STATES = ("pending", "deferred", "accepted", "promoted", "rejected", "superseded")
OPEN = ("pending", "deferred")
TRANSITIONS = {
    "pending": ("accepted", "rejected", "deferred"),
    "deferred": ("pending", "accepted", "rejected"),
    "accepted": ("superseded",),
    "promoted": ("superseded",),
    "rejected": (),
    "superseded": (),
}


class Candidate(NamedTuple):
    """One version, as its row in the catalog, with the state that this checkout's receipts give it."""

    candidate_id: str
    version: int
    state: str
    type: str
    claim: str  # the digest of its words, less case and punctuation
    digest: str
    confidence: float
    said_by: str
    scope: str
    method: str
    warning_names: str
    group_id: str
    created_at: str
    turns: int  # how many decisions it has had, so that repeating one is a new operation
    assertion: str

    @property
    def key(self) -> str:
        return f"{self.candidate_id}@{self.version}"

    @property
    def label(self) -> str:
        return f"{short(self.candidate_id, 12)}@{self.version}"

    @property
    def warnings(self) -> list[str]:
        return self.warning_names.split()

    @property
    def sensitivity(self) -> str:
        return "sensitive" if "secret-bearing" in self.warning_names else "none"

    @property
    def invalid(self) -> bool:
        return self.digest != assertion_digest(self.assertion)


def assertion_digest(assertion: str) -> str:
    """Of the assertion as a JSON string, quotes included, as in AIWG."""
    return digest(json.dumps(assertion, ensure_ascii=False))


def load_candidates(snapshot: Snapshot, where: str = "1", values: tuple[object, ...] = ()) -> list[Candidate]:
    """Every version that matches, oldest first."""
    rows = snapshot.rows(f"SELECT * FROM candidates WHERE {where} ORDER BY rowid", values)
    return [_with_current_state(snapshot, row) for row in rows]


def find_candidate(snapshot: Snapshot, wanted: str, *, exact: bool = False) -> Candidate:
    """`ID@VERSION`, or with `exact` unset a bare id for the latest version. A unique prefix serves for the id."""
    name, _, version = wanted.partition("@")
    versions = load_candidates(snapshot, "candidate_id = ?", (name,))
    if not versions:
        ids = (row["candidate_id"] for row in snapshot.rows("SELECT candidate_id FROM candidates"))
        name = resolve(name, ids, "candidate", "See `compound-memory candidates list`.")
        versions = load_candidates(snapshot, "candidate_id = ?", (name,))
    latest = versions[-1]
    if not version and not exact:
        return latest
    if not version:
        raise CompoundMemoryError("VERSION_REQUIRED", f"A decision names an exact version. Write {latest.label}.")
    chosen = next((candidate for candidate in versions if str(candidate.version) == version), None)
    if chosen is None or (exact and chosen is not latest):
        raise CompoundMemoryError(
            "STALE_VERSION",
            f"{wanted} is not the current version. Read it with `compound-memory candidates show {latest.label}`.",
        )
    return chosen


def quotes_of(snapshot: Snapshot, candidate_id: str) -> list[Quote]:
    rows = snapshot.rows("SELECT * FROM quotes WHERE candidate_id = ? ORDER BY verified DESC, rowid", [candidate_id])
    return [Quote.model_validate(dict(row) | {"event_id": row["event_id"] or None}) for row in rows]


def promotions(snapshot: Snapshot) -> dict[str, dict[str, str]]:
    """For each ID@VERSION, its ref at each destination. Read from receipts, so a revert takes one back."""

    def load() -> dict[str, dict[str, str]]:
        query = "SELECT operation_id FROM receipts WHERE instr(body, '\"promotions\"') OR instr(body, '\"undo\"')"
        receipts = list(snapshot.ledger.receipts.values())
        receipts += [r for row in snapshot.rows(query) for r in snapshot.private_receipts(row[0]).values()]
        undone, found = undone_operations(receipts), dict[str, dict[str, str]]()
        for receipt in receipts:
            if receipt.operation_id not in undone:
                for promotion in receipt.details.get("promotions", ()):
                    found.setdefault(promotion["candidate"], {})[promotion["to"]] = promotion["ref"]
        return found

    return snapshot.memo("promotions", load)


def _with_current_state(snapshot: Snapshot, row: sqlite3.Row) -> Candidate:
    candidate = Candidate(*row)
    if candidate.state == "accepted" and candidate.key in promotions(snapshot):
        return candidate._replace(state="promoted")
    return candidate
