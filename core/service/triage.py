"""Working through the queue: each key marks a candidate, and one operation confirms the marks."""

from collections.abc import Mapping, Sequence

from compound_memory.core.candidates import marks
from compound_memory.core.candidates.candidate import find_candidate, proposed_scope, versions_of
from compound_memory.core.candidates.decisions import Decision
from compound_memory.core.candidates.queue import WAITING, missing_by_key, revealed
from compound_memory.core.curation import triage
from compound_memory.core.facts.scopes import checked_scope
from compound_memory.core.history.past_pauses import past_pauses
from compound_memory.core.service.area import Area
from compound_memory.core.service.results import (
    CandidateText,
    Destination,
    Marks,
    OpenedCandidate,
    Row,
    Wording,
)
from compound_memory.core.service.waiting import Waiting
from compound_memory.core.store.files import plain_errors
from compound_memory.core.store.locking import writing_catalog
from compound_memory.core.store.operation import Operation
from compound_memory.core.store.settings import load_user_settings
from compound_memory.core.store.tables import candidate_scopes
from compound_memory.core.store.tables import marks as mark_table
from compound_memory.core.text.scope import Scope, ScopeChange, joined


class Triage(Area):
    def open(self, row: Row) -> OpenedCandidate:
        with self._reading() as snapshot:
            return triage.open_row(snapshot, row)

    def wordings(self, *, rejected: bool = False) -> dict[str, Wording]:
        """The wording of each candidate that waits, by ID@VERSION."""
        from compound_memory.core.candidates.reading import wordings

        with self._reading() as snapshot:
            return wordings(snapshot, [*WAITING, "rejected"] if rejected else [*WAITING])

    def words(self, keys: Sequence[str]) -> dict[str, CandidateText]:
        """The words of these candidates by ID@VERSION, less any that was erased or is a teammate's."""
        found = {}
        with self._reading() as snapshot:
            for key in keys:
                for version in versions_of(snapshot, key.partition("@")[0]):
                    if version.key == key:
                        found[key] = revealed(snapshot, version)
        return found

    def missing(self, rows: Sequence[Row] | None = None) -> dict[str, list[str]]:
        """By ID@VERSION, the paths and symbols that these rows, or all that wait, name and the checkout lacks."""
        with self._reading(set_up=False) as snapshot:
            return missing_by_key(snapshot, None if rows is None else {row.key for row in rows})

    def note_shown(self, *keys: str) -> None:
        marks.note_shown(self._workspace, *keys)

    def shown_among(self, rows: Sequence[Row]) -> list[Row]:
        with self._reading() as snapshot:
            shown = mark_table.shown(snapshot)
        return [row for row in rows if row.key in shown]

    def scope_of(self, rows: Sequence[Row]) -> Scope:
        """The proposed scopes of these rows, joined."""
        with self._reading() as snapshot:
            return joined(proposed_scope(snapshot, row.candidate_id) for row in rows)

    def past_pauses(self, given: Mapping[str, object]) -> list[str]:
        """How often the patterns of a scope would have paused the user's past sessions, in lines."""
        with self._reading() as snapshot:
            return past_pauses(snapshot, Scope.from_json(given))

    def set_scope(self, rows: Sequence[Row], given: ScopeChange) -> None:
        """Set the scope that each of these rows gets on becoming a fact."""
        from compound_memory.core.candidates.proposals import require_rewordable

        scope = checked_scope(self._workspace.root, Scope.from_json(given))
        with writing_catalog(self._workspace) as (snapshot, connection):
            for row in rows:
                candidate = require_rewordable(find_candidate(snapshot, row.key, exact=True))
                candidate_scopes.put(connection, candidate.candidate_id, scope)

    def edit(self, row: Row, text: str, given: ScopeChange) -> str:
        """Reword a candidate, and return the ID@VERSION that has the new words."""
        from compound_memory.core.candidates.proposals import reword

        scope = checked_scope(self._workspace.root, Scope.from_json(given))
        return reword(self._workspace, row.key, text, scope=scope).key

    def accept(
        self,
        rows: Sequence[Row],
        to: Destination | None,
        replaces: tuple[str, ...],
        acknowledged: bool,
        *,
        share_private: bool = False,
    ) -> Marks:
        with self._reading() as snapshot:
            decisions = [triage.acceptance(snapshot, row, to, replaces, acknowledged, share_private) for row in rows]
        return self._mark(decisions)

    def merge(self, rows: Sequence[Row], acknowledged: bool, *, share_private: bool = False) -> Marks:
        """Mark the rows to become one fact in the words of the first, with the evidence of all."""
        with self._reading() as snapshot:
            decisions = triage.merge(snapshot, rows, acknowledged, share_private)
        return self._mark(decisions)

    def reject(self, rows: Sequence[Row], reason: str | None = None) -> Marks:
        return self._mark([triage.rejection(row, reason) for row in rows])

    def defer(self, rows: Sequence[Row]) -> Marks:
        return self._mark(triage.deferrals(rows))

    def reopen(self, rows: Sequence[Row]) -> Marks:
        return self._mark(triage.reopenings(rows))

    def unmark(self, candidate_ids: Sequence[str]) -> Marks:
        marks.unmark(self._workspace, candidate_ids)
        return Waiting(self._workspace).marks()

    def apply_marks(self) -> Operation:
        return self._operation("plan_marked", None, marks.plan_marked)

    def theme(self) -> str | None:
        with plain_errors():
            return load_user_settings(self._workspace.home).theme

    def save_theme(self, name: str) -> None:
        from compound_memory.core.store.settings import save_theme  # tomlkit is slow to import.

        with plain_errors():
            save_theme(self._workspace.home, name)

    def _mark(self, decisions: Sequence[Decision]) -> Marks:
        marks.mark(self._workspace, decisions)
        return Waiting(self._workspace).marks()
