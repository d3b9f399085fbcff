"""Carrying out a finding's remedies."""

from collections.abc import Sequence

from compound_memory.core.candidates.decisions import Decision, plan_decisions
from compound_memory.core.checks.audited import all_findings
from compound_memory.core.checks.broken_rules import broken_anywhere
from compound_memory.core.checks.published import plan_publish
from compound_memory.core.checks.results import Remedy
from compound_memory.core.curation.mending import plan_line_mend
from compound_memory.core.curation.retiring import plan_discard, plan_retire, plan_vouch
from compound_memory.core.curation.rewording import plan_line_scope
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.intake.wiki_add import plan_wiki_add
from compound_memory.core.maintenance.setup import plan_repair
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.ledger import resolve
from compound_memory.core.store.receipt_keys import Meta
from compound_memory.core.wiki.changes import plan_redaction


def plan_dismiss(draft: Draft, wanted: Sequence[str]) -> None:
    """Dismiss findings, in git so that CI honours it. A dismissal ends when new inputs make a new finding id."""
    draft.intent.operation = "dismiss"
    findings = {finding.finding_id: finding for finding in all_findings(draft, dismissed=True)}
    if not all(name in findings for name in wanted):
        findings |= {finding.finding_id: finding for finding in broken_anywhere(draft)}
    for name in dict.fromkeys(resolve(name, findings, "finding", "See `compound-memory check`.") for name in wanted):
        if not findings[name].dismissible:
            raise CompoundMemoryError(
                "USAGE", f"{name} cannot be dismissed. Run `{findings[name].remedies[0].command}`."
            )
        if draft.ledger.state_of(name) == "active":
            draft.report.note(f"{name} is already dismissed.")
        else:
            whose: Meta = {"personal": True} if findings[name].is_personal else {}
            draft.change(name, "dismissal", "active", meta=whose | {"kind": findings[name].kind})
            draft.report.show("dismiss", name, note=f"{findings[name].kind}: {', '.join(findings[name].refs)}")


def plan_remedy(draft: Draft, remedy: Remedy) -> None:
    """What the remedy's printed command plans."""
    match remedy.action:
        case "retire":
            plan_retire(draft, remedy.refs, remedy.by)
        case "vouch":
            plan_vouch(draft, remedy.refs[0])
        case "discard":
            plan_discard(draft, remedy.refs[0])
        case "wiki add":
            plan_wiki_add(draft, [draft.root / remedy.refs[0]])
        case "wiki redact":
            plan_redaction(draft, remedy.refs[0])
        case "candidates reject":
            plan_decisions(draft, [Decision(candidate=key, action="reject") for key in remedy.refs])
        case "line scope --drop-unmatched":
            plan_line_scope(draft, remedy.refs, {}, drop_unmatched=True)
        case "line mend":
            plan_line_mend(draft, remedy.refs)
        case "publish" | "publish --rewrite":
            plan_publish(draft, rewrite=remedy.action != "publish")
        case "repair":
            plan_repair(draft)
        case "dismiss":
            plan_dismiss(draft, remedy.refs)
