"""`review`: the pending queue and the findings, bounded, with no claim text."""

from compound_memory.core.candidates.queue import in_states, rows_of, state_counts
from compound_memory.core.store.models import Json
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.upkeep.findings.scan import scan

DEFAULT_LIMIT = 50


def review(snapshot: Snapshot, limit: int = DEFAULT_LIMIT) -> Json:
    snapshot.require_set_up()
    rows, findings = rows_of(snapshot, in_states(snapshot, "pending")), scan(snapshot)
    counts = state_counts(snapshot)
    damage = {"detail": "The private catalog is corrupt. Run `compound-memory repair`."}
    return (
        {
            "schemaVersion": "aiwg.compound-memory.review.v1",
            "command": "compound-memory.review",
            "status": "unavailable" if snapshot.catalog_damaged else "ready",
            "database": "private:catalog.sqlite",
            "workspaceId": snapshot.settings.workspace_id,
            "items": [row.to_json() for row in rows[:limit]],
            "count": len(rows[:limit]),
            "total": len(rows),
            "bounded": len(rows) <= limit,  # AIWG's name for "complete"
            "limit": limit,
            "deferred": counts["deferred"],
            "acceptedNotPromoted": counts["accepted"],
            "invalid": counts["invalid"],
            "findings": [finding.to_json() for finding in findings[:limit]],
            "findingsTotal": len(findings),
            "mutation": False,
            "nextAction": "compound-memory console" if rows or findings else "compound-memory sessions sync",
        }
        | (damage if snapshot.catalog_damaged else {})
    )
