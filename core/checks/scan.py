"""The scan that `review`, `check` and the console share."""

from dataclasses import replace

from compound_memory.core.checks import (
    claims,
    overrules,
    pages,
    published,
    records,
    references,
    rules_paths,
    stale_code,
)
from compound_memory.core.checks.finding import SEVERITIES, Finding
from compound_memory.core.store.snapshot import Snapshot, snapshot_of

_CHECKS = (
    claims.rival_claims,
    claims.rival_candidates,
    claims.rival_outputs,
    claims.due_entries,
    stale_code.stale_code,
    claims.lost_context,
    claims.changed_rules,
    stale_code.unmatched_scopes,
    rules_paths.missing_paths,
    published.published_files,
    overrules.overruled_guards,
    overrules.agents_approvals,
    records.record_files,
    records.missing_records,
    records.erased_words,
    records.receipts_and_settings,
    records.raw_copies,
    pages.page_findings,
    references.claim_origins,
    references.outputs,
)


def scan(snapshot: Snapshot, *, dismissed: bool = False) -> list[Finding]:
    """The open findings, the gravest first; with `dismissed`, those too."""
    found = _everything(snapshot)
    if found and snapshot.was_overtaken():
        # A record that was written during the scan seems to have no receipt, so only what a second look finds stands.
        again = _everything(snapshot_of(snapshot.workspace))
        found = {name: finding for name, finding in found.items() if name in again}
    kept = [
        replace(finding, severity="note") if finding.is_personal else finding  # A clone passes, so this must too.
        for name, finding in found.items()
        if dismissed or not finding.dismissible or snapshot.ledger.state_of(name) != "active"
    ]
    return sorted(kept, key=lambda finding: (SEVERITIES.index(finding.severity), finding.kind, finding.refs))


def _everything(snapshot: Snapshot) -> dict[str, Finding]:
    return {finding.finding_id: finding for check in _CHECKS for finding in check(snapshot)}
