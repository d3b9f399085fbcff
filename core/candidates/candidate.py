"""Candidates as they are stored and read."""

import json
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.facts import MAX_CHARACTERS
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.ledger import resolve, undone_operations
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import Reader, candidate_scopes, candidates
from compound_memory.core.store.tables.receipts import operations_mentioning
from compound_memory.core.text.scope import Scope

OPEN = ("pending", "deferred")
MODEL_METHODS = ("model", "command")
# Unlabelled pieces of chat, which stores of 1.0 and 1.1 hold. Nothing makes them now.
SCRAP_METHODS = ("statement", "approval", "withdrawal", "cause")
TRANSITIONS = {
    "pending": ("accepted", "rejected", "deferred"),
    "deferred": ("pending", "accepted", "rejected"),
    "accepted": ("superseded",),
    "promoted": ("superseded",),
    "rejected": ("pending",),
    "superseded": (),
}
_JSON = json.JSONEncoder(ensure_ascii=False)  # `json.dumps` would make one for each row of the queue.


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
    def is_scrap(self) -> bool:
        return self.method in SCRAP_METHODS and self.version == 1

    @property
    def needs_rewording(self) -> bool:
        """Whether it is too long for a fact, or was cut to fit by release 1.1 and may have lost what governs it."""
        was_cut = self.assertion.endswith("…") and len(self.assertion) >= MAX_CHARACTERS - 1
        return was_cut or len(self.assertion) > MAX_CHARACTERS

    @property
    def invalid(self) -> bool:
        return self.digest != assertion_digest(self.assertion)


def id_for(claim_key: str) -> str:
    return digest(f"candidate\0{claim_key}")


def assertion_digest(assertion: str) -> str:
    """The digest of the assertion as a JSON string, quotes included, as in AIWG."""
    return digest(_JSON.encode(assertion))


def load_candidates(snapshot: Snapshot, rows: Iterable[sqlite3.Row] | None = None) -> list[Candidate]:
    """These rows of the catalog, or every version of every candidate, oldest first."""
    return [_with_current_state(snapshot, row) for row in (candidates.listed(snapshot) if rows is None else rows)]


def versions_of(snapshot: Snapshot, candidate_id: str) -> list[Candidate]:
    return load_candidates(snapshot, candidates.versions(snapshot, candidate_id))


def in_states(snapshot: Snapshot, *states: str) -> list[Candidate]:
    stored = ["accepted" if state == "promoted" else state for state in states]  # Receipts tell those apart.
    return [one for one in load_candidates(snapshot, candidates.in_states(snapshot, stored)) if one.state in states]


def find_candidate(snapshot: Snapshot, wanted: str, *, exact: bool = False) -> Candidate:
    """Find by `ID@VERSION` or, with `exact` unset, the latest by a bare id. A unique prefix serves for the id."""
    name, _, version = wanted.partition("@")
    versions = versions_of(snapshot, name)
    if not versions:
        name = resolve(name, candidates.ids(snapshot), "candidate", "See `compound-memory candidates list`.")
        versions = versions_of(snapshot, name)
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


def proposed_scope(db: Reader, candidate_id: str) -> Scope:
    """Where the candidate's source says that it applies. Promotion makes this the fact's scope."""
    return candidate_scopes.of_candidate(db, candidate_id)


def promotions(snapshot: Snapshot, only: str | None = None) -> dict[str, dict[str, str]]:
    """For each ID@VERSION, its ref at each destination. Read from receipts, so a revert takes one back.

    With `only`, an ID@VERSION, others may be left out, and fewer receipts are read.
    """

    def load() -> dict[str, dict[str, str]]:
        words = (only or '"promotions"', '"undo"')
        private = [name for word in words for name in operations_mentioning(snapshot, word)]
        receipts = list(snapshot.ledger.mentioning(*words).values())
        receipts += [receipt for name in private for receipt in snapshot.private_receipts(name).values()]
        undone, found = undone_operations(receipts), dict[str, dict[str, str]]()
        for receipt in receipts:
            if receipt.operation_id not in undone:
                for promotion in receipt.details.get("promotions", ()):
                    found.setdefault(promotion["candidate"], {})[promotion["to"]] = promotion["ref"]
        return found

    return snapshot.memo(("promotions", only), load)


def _with_current_state(snapshot: Snapshot, row: sqlite3.Row) -> Candidate:
    candidate = Candidate(*row)
    if candidate.state == "accepted" and candidate.key in promotions(snapshot):
        return candidate._replace(state="promoted")
    return candidate
