"""What applies to memory of any kind: its history, and ending or renewing it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Unpack

from compound_memory.core.aiwg.log_view import log_line
from compound_memory.core.checks.published import plan_publish
from compound_memory.core.curation.retiring import plan_discard, plan_retire, plan_vouch
from compound_memory.core.curation.undo import plan_undo
from compound_memory.core.history.diff import diff
from compound_memory.core.history.effects import receipt_effects
from compound_memory.core.history.lineage import why
from compound_memory.core.history.log import log
from compound_memory.core.history.past import pack_then
from compound_memory.core.purge.planning import plan_purge
from compound_memory.core.recall.results import Pack, PackOptions
from compound_memory.core.service.area import Area
from compound_memory.core.service.results import Diff, Effect, Listing, LoggedOperation, Why
from compound_memory.core.store.files import plain_errors
from compound_memory.core.store.operation import Operation


class Records(Area):
    def why(self, ref: str, *, set_up: bool = True) -> Why:
        with self._reading(set_up=set_up) as snapshot:
            return why(snapshot, ref)

    def log(self, limit: int | None = None) -> Listing[LoggedOperation]:
        """The operations, newest first."""
        with self._reading() as snapshot:
            return log(snapshot, limit)

    def effects(self, operation_id: str) -> list[Effect]:
        """What one operation changed, in words."""
        with self._reading() as snapshot:
            return receipt_effects(snapshot, operation_id)

    def diff(self, revision: str = "HEAD") -> Diff:
        with self._reading() as snapshot:
            return diff(snapshot, revision)

    def context_as_of(self, task: str, as_of: str, **options: Unpack[PackOptions]) -> Pack:
        """The pack as memory stood then. It is not logged as served."""
        with plain_errors():
            return pack_then(self._workspace, task, as_of, options)

    def aiwg_log(self, limit: int | None = None) -> Listing[dict[str, object]]:
        """The lines of AIWG's `.log.jsonl`, oldest first."""
        history = self.log(limit)
        lines = [log_line(item) for item in reversed(history["items"])]
        return {"schemaVersion": history["schemaVersion"], "items": lines, "total": history["total"]}

    def undo(self, operation_id: str, *, reason: str | None = None) -> Operation:
        return self._operation("plan_undo", reason, plan_undo, operation_id)

    def retire(self, refs: Sequence[str], *, by: str | None = None, reason: str | None = None) -> Operation:
        return self._operation("plan_retire", reason, plan_retire, list(refs), by)

    def vouch(self, ref: str, *more: str, reason: str | None = None) -> Operation:
        return self._operation("plan_vouch", reason, plan_vouch, ref, *more)

    def publish(
        self, files: Sequence[Path] = (), *, remove: bool = False, rewrite: bool = False, reason: str | None = None
    ) -> Operation:
        """Keep the team's facts in these files too, and adopt the edits made there. `rewrite` drops those."""
        return self._operation("plan_publish", reason, plan_publish, list(files), remove, rewrite)

    def discard(self, locator: str, *, reason: str | None = None) -> Operation:
        return self._operation("plan_discard", reason, plan_discard, locator)

    def purge(self, wanted: str, fate: str | None, fates: Mapping[str, str], *, reason: str | None = None) -> Operation:
        """Erase what `wanted` names. `fates` is for single dependents, and `fate` for the rest."""
        return self._operation("plan_purge", reason, plan_purge, wanted, fate, dict(fates))
