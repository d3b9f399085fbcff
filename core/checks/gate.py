"""`check` and `review`: the scan as a gate for CI, and beside the queue. Both are offline and read-only."""

from collections import Counter

from compound_memory.core.candidates.queue import review_queue, state_counts, summary
from compound_memory.core.checks.audited import all_findings
from compound_memory.core.checks.broken_rules import broken_rules
from compound_memory.core.checks.finding import SEVERITIES, Finding
from compound_memory.core.checks.results import Check, Review
from compound_memory.core.checks.scan import scan
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.git import ask_git
from compound_memory.core.store.models import SCOPE_PREFIX
from compound_memory.core.store.paths import is_personal
from compound_memory.core.store.revisions import fork_point
from compound_memory.core.store.snapshot import Snapshot, TeamSnapshot


def check(snapshot: Snapshot, *, strict: bool = False, since: str | None = None, limit: int | None = None) -> Check:
    snapshot.require_set_up()
    if since is not None:  # A branch is judged as a teammate would judge it.
        snapshot = TeamSnapshot(snapshot.workspace)
    findings = scan(snapshot)
    if since is not None:
        base = fork_point(snapshot.root, since)
        changes = _changes_since(snapshot, base)
        files = {name for change in changes for name in change if name}
        changed = files | {name[:at] for name in files for at, letter in enumerate(name) if letter == "/"}
        findings = [finding for finding in findings if not changed.isdisjoint(_files_of(snapshot, finding))]
        broken = broken_rules(snapshot, changes, base)
        findings += [one for one in broken if snapshot.ledger.state_of(one.finding_id) != "active"]
        findings.sort(key=lambda finding: SEVERITIES.index(finding.severity))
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
        if not is_personal(ref) and (standing := snapshot.ledger.standings.get(ref)):
            files += [event.change.path for event in reversed(standing.history) if event.change.path]
            receipts += [event.receipt_path for event in standing.history]
            if scope := snapshot.ledger.standings.get(SCOPE_PREFIX + ref):
                receipts += [event.receipt_path for event in scope.history]
        elif (":" not in ref and not is_personal(ref)) or ref in finding.paths:
            files.append(ref)
    return [*files, *finding.paths, *receipts]


def _changes_since(snapshot: Snapshot, base: str) -> list[tuple[str, str]]:
    """Each file that this branch and its work tree changed: its name at `base` and now, empty where it had none."""
    edited = ask_git(snapshot.root, "diff", "-z", "--name-status", "--find-renames", "--relative", base, "--")
    added = ask_git(snapshot.root, "ls-files", "-z", "--others", "--exclude-standard")
    if edited is None or added is None:
        raise CompoundMemoryError("GIT_FAILED", f"Git could not list the changes since {base[:12]}. Fetch it in full.")
    changes, words = [], iter(edited.split("\0")[:-1])
    for status in words:
        old = next(words)
        new = next(words) if status.startswith("R") else old
        changes.append(("" if status == "A" else old, "" if status == "D" else new))
    return [*changes, *(("", name) for name in added.split("\0") if name)]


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
