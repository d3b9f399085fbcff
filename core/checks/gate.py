"""`check` and `review`: the scan as a gate for CI, and beside the queue. Both are offline and read-only."""

from collections import Counter

from compound_memory.core.candidates.queue import review_queue, state_counts, summary
from compound_memory.core.checks.audited import all_findings
from compound_memory.core.checks.finding import SEVERITIES, Finding
from compound_memory.core.checks.results import Check, Review
from compound_memory.core.checks.scan import scan
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.git import ask_git
from compound_memory.core.store.models import SCOPE_PREFIX
from compound_memory.core.store.revisions import fork_point
from compound_memory.core.store.snapshot import Snapshot


def check(snapshot: Snapshot, *, strict: bool = False, since: str | None = None, limit: int | None = None) -> Check:
    snapshot.require_set_up()
    findings = scan(snapshot)
    if since is not None:
        changed = _changed_since(snapshot, since)
        findings = [finding for finding in findings if not changed.isdisjoint(_files_of(snapshot, finding))]
    counts = Counter(finding.severity for finding in findings)
    failed = bool(counts["error"] or (strict and counts["warning"]))
    prefix = (ask_git(snapshot.root, "rev-parse", "--show-prefix") or "").strip("\r\n") if findings else ""
    return {
        "schemaVersion": "compound-memory.check.v1",
        "status": "failed" if failed else "passed",
        "counts": {severity: counts[severity] for severity in SEVERITIES},
        "findings": [
            {**finding.to_json(), "file": next((prefix + name for name in _files_of(snapshot, finding)), None)}
            for finding in findings[:limit]
        ],
        "total": len(findings),
    }


def _files_of(snapshot: Snapshot, finding: Finding) -> list[str]:
    """The files that a finding rests on, the one to annotate first."""
    files, receipts = [], []
    for ref in finding.refs:
        if standing := snapshot.ledger.standings.get(ref):
            files += [event.change.path for event in reversed(standing.history) if event.change.path]
            receipts += [event.receipt_path for event in standing.history]
            if scope := snapshot.ledger.standings.get(SCOPE_PREFIX + ref):
                receipts += [event.receipt_path for event in scope.history]
        elif ":" not in ref:
            files.append(ref)
    return [*files, *finding.paths, *receipts]


def _changed_since(snapshot: Snapshot, since: str) -> set[str]:
    """What this branch and its work tree changed since they left `since`, with the folders that hold it."""
    root = snapshot.root
    base = fork_point(root, since)
    edited = ask_git(root, "diff", "-z", "--name-only", "--no-renames", "--relative", base, "--")
    added = ask_git(root, "ls-files", "-z", "--others", "--exclude-standard")
    if edited is None or added is None:
        raise CompoundMemoryError("GIT_FAILED", f"Git could not list the changes since {since}. Run without --since.")
    files = set(filter(None, f"{edited}\0{added}".split("\0")))
    return files | {name[:at] for name in files for at, letter in enumerate(name) if letter == "/"}


def review(snapshot: Snapshot, limit: int) -> Review:
    snapshot.require_set_up()
    queue, findings, counts = review_queue(snapshot, ["pending"]), all_findings(snapshot), state_counts(snapshot)
    rows = [row for row in queue if not row.is_lead]
    report: Review = {
        "schemaVersion": "aiwg.compound-memory.review.v1",
        "command": "compound-memory.review",
        "status": "unavailable" if snapshot.catalog_damaged else "ready",
        "database": "private:catalog.sqlite",
        "workspaceId": snapshot.settings.workspace_id,
        "items": [summary(row) for row in rows[:limit]],
        "count": len(rows[:limit]),
        "total": sum(1 + len(row.repeats) for row in queue),
        "folded": sum(len(row.repeats) for row in rows),
        "leads": sum(1 + len(row.repeats) for row in queue if row.is_lead),
        "bounded": len(rows) <= limit,
        "limit": limit,
        "deferred": counts["deferred"],
        "acceptedNotPromoted": counts["accepted"],
        "invalid": counts["invalid"],
        "findings": [finding.to_json() for finding in findings[:limit]],
        "findingsTotal": len(findings),
        "mutation": False,
        "nextAction": "compound-memory console" if queue or findings else "compound-memory sessions sync",
    }
    if snapshot.catalog_damaged:
        report["detail"] = "The private catalog is corrupt. Run `compound-memory repair`."
    return report
