"""Status, findings and upkeep."""

from collections.abc import Sequence
from threading import Event

from compound_memory.core.maintenance.status import status
from compound_memory.core.recall.budget import in_range
from compound_memory.core.service.area import Area
from compound_memory.core.service.results import (
    DEFAULT_QUEUE_LIMIT,
    MAX_QUEUE_LIMIT,
    Audit,
    Check,
    OpenFinding,
    Progress,
    Remedy,
    Review,
    Status,
    Upkeep,
)
from compound_memory.core.store.files import plain_errors
from compound_memory.core.store.operation import Operation

# `status` is asked for often and scans nothing, so the scan is imported where it is used.


class Health(Area):
    def status(self, limit: int = DEFAULT_QUEUE_LIMIT) -> Status:
        with self._reading(set_up=False) as snapshot:
            return status(snapshot, _checked(limit))

    def review(self, limit: int = DEFAULT_QUEUE_LIMIT) -> Review:
        from compound_memory.core.checks.gate import review

        with self._reading() as snapshot:
            return review(snapshot, _checked(limit))

    def check(self, *, strict: bool = False, since: str | None = None, limit: int | None = None) -> Check:
        from compound_memory.core.checks.gate import check

        with self._reading() as snapshot:
            return check(snapshot, strict=strict, since=since, limit=limit)

    def upkeep(self) -> Upkeep:
        """All that needs a maintainer."""
        from compound_memory.core.checks.audited import all_findings
        from compound_memory.core.wiki.pages import load_pages

        with self._reading(set_up=False) as snapshot:
            report = status(snapshot, DEFAULT_QUEUE_LIMIT)
            if not snapshot.is_set_up:
                return Upkeep(report, [], [])
            findings: list[OpenFinding] = [
                {**one.to_json(), "subjects": one.refs, "operations": one.remedies, "inWords": one.in_words}
                for one in all_findings(snapshot)
            ]
            planned = self.maintain().preview()
            disk_bytes = planned["disk"]["shared"] + planned["disk"]["private"]
            pages = sum(page.state == "active" for page in load_pages(snapshot)[0])
            return Upkeep(report, findings, planned["actions"], disk_bytes, pages)

    def audit(
        self,
        *,
        using: str | None = None,
        max_calls: int | None = None,
        dry_run: bool = False,
        progress: Progress = lambda done, total, label: None,
        stop: Event | None = None,
    ) -> Audit:
        """Have a model compare the claims. `using` names a preset, and is consent for this run."""
        from compound_memory.core.checks.audit import audit, audit_cost
        from compound_memory.core.llm.asking import choose_model, no_model, require_model

        with self._reading() as snapshot:
            if dry_run:
                return audit_cost(
                    snapshot, choose_model(snapshot, named=using, max_calls=max_calls) or no_model(snapshot)
                )
            asker = require_model(snapshot, named=using, max_calls=max_calls)
        asker.stop = stop or asker.stop
        with plain_errors():
            return audit(asker, progress)

    def remedy(self, remedy: Remedy) -> Operation:
        from compound_memory.core.maintenance.remedies import plan_remedy

        return self._operation("plan_remedy", None, plan_remedy, remedy)

    def dismiss(self, findings: Sequence[str], *, reason: str | None = None) -> Operation:
        from compound_memory.core.maintenance.remedies import plan_dismiss

        return self._operation("plan_dismiss", reason, plan_dismiss, list(findings))

    def maintain(self, limit: int = MAX_QUEUE_LIMIT, *, reason: str | None = None) -> Operation:
        from compound_memory.core.maintenance.maintain import plan_maintain

        _checked(limit)
        return self._operation("plan_maintain", reason, lambda draft: plan_maintain(draft, limit))

    def reclaim(self, *, reason: str | None = None) -> Operation:
        from compound_memory.core.maintenance.disk import plan_reclaim

        return self._operation("plan_reclaim", reason, plan_reclaim)

    def delegated(self, action_id: str) -> Operation:
        """The operation to which `maintain` leaves this action."""
        from compound_memory.core.maintenance.maintain import DELEGATES

        return self._operation(action_id, None, DELEGATES[action_id])

    def repair(self, *, reason: str | None = None) -> Operation:
        from compound_memory.core.maintenance.setup import plan_repair

        return self._operation("plan_repair", reason, plan_repair)


def _checked(limit: int) -> int:
    return in_range("--limit", limit, 1, MAX_QUEUE_LIMIT)
