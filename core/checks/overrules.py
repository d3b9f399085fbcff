"""Findings about how served words were approved: over a guard, or from an agent's shell."""

from collections.abc import Iterator

from compound_memory.core.candidates.lost_context import still_stands
from compound_memory.core.checks.finding import Finding, confirm_again, retire
from compound_memory.core.store.models import SCOPE_PREFIX
from compound_memory.core.store.overrules import overruled
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.wiki.topics import page_of


def overruled_guards(snapshot: Snapshot) -> Iterator[Finding]:
    for ref, standing in snapshot.ledger.standings.items():
        text_digest = standing.latest.change.digest if standing.kind == "page" else None
        if standing.state == "active" and (guards := overruled(snapshot, ref, text_digest)):
            detail = f"A reviewer overruled the {' and '.join(guards)} guard for these exact words, so they are served."
            yield Finding("overruled-guard", "note", (ref,), detail, (retire(ref),), [guards, text_digest])


def agents_approvals(snapshot: Snapshot) -> Iterator[Finding]:
    """What was approved in an agent's shell. Only a person's `vouch` ends one, as the agent could dismiss it."""
    for ref, standing in snapshot.ledger.standings.items():
        # A bullet's own file is answered for by its statement.
        is_page = standing.kind == "page" and page_of(ref) == ref
        if standing.state != "active" or not (is_page or standing.kind in ("fact", "entry", "statement")):
            continue
        own = approving_agent(snapshot, ref)
        if agent := own or approving_agent(snapshot, SCOPE_PREFIX + ref):
            detail = f"{'It' if own else 'Its scope'} was confirmed in a shell of {agent}, and no person has vouched."
            fixes = (confirm_again(ref), retire(ref))
            yield Finding("agent-approved", "warning", (ref,), detail, fixes, dismissible=False)


def approving_agent(snapshot: Snapshot, ref: str) -> str | None:
    """The agent in whose shell this was approved, unless a person has approved it as it is too."""
    standing = snapshot.ledger.standings.get(ref)
    if standing is None or not any(event.receipt.agent for event in standing.history):
        return None
    agent, now = None, standing.latest.change
    for event in reversed(standing.history):
        if event.receipt.undoes or not still_stands(snapshot, event):
            continue
        # A claim's ref fixes its words. That of a page or a scope does not.
        if event.change.state != "active" or (standing.kind in ("page", "scope") and event.change.digest != now.digest):
            break
        if not (agent := event.receipt.agent):
            break
    return agent
