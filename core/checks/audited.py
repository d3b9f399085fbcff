"""The model's verdicts as findings. They are private, so they join the scan everywhere but in `check`."""

from compound_memory.core.candidates.wordings import wording_id, wordings
from compound_memory.core.checks.finding import SEVERITIES, Finding
from compound_memory.core.checks.results import Remedy, Severity
from compound_memory.core.checks.scan import scan
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import verdicts

KINDS: dict[str, tuple[Severity, str]] = {
    "contradiction": ("warning", "Your model says that these contradict each other."),
    "duplicate": ("note", "Your model says that these say the same thing."),
}


def model_findings(snapshot: Snapshot, *, dismissed: bool = False) -> list[Finding]:
    """The findings from the model's stored verdicts. One lapses when either claim is retired or rescoped."""
    if not (stored := verdicts.listed(snapshot)):
        return []
    refs = {wording_id(ref, wording): ref for ref, wording in wordings(snapshot).items()}
    found = [
        _finding(snapshot, kind, *sorted((refs[one], refs[other])))
        for one, other, kind in stored
        if one in refs and other in refs
    ]
    return _sorted([one for one in found if dismissed or snapshot.ledger.state_of(one.finding_id) != "active"])


def all_findings(snapshot: Snapshot, *, dismissed: bool = False) -> list[Finding]:
    """The rules' findings and the model's. Where both found the same, the rules' stands: teammates see it too."""
    found = [*model_findings(snapshot, dismissed=dismissed), *scan(snapshot, dismissed=dismissed)]
    return _sorted(list({finding.finding_id: finding for finding in found}.values()))


def _finding(snapshot: Snapshot, kind: str, one: str, other: str) -> Finding:
    standings = snapshot.ledger.standings
    older, newer = sorted((one, other), key=lambda ref: standings[ref].latest.receipt.completed_at)
    keeps = tuple(
        Remedy("Keep this one", "retire", (gone,), by=kept) for kept, gone in ((newer, older), (older, newer))
    )
    severity, detail = KINDS[kind]
    return Finding(kind, severity, (one, other), detail, keeps, by_model=True)


def _sorted(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (SEVERITIES.index(finding.severity), finding.kind, finding.refs))
