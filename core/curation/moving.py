"""`line move`: changing whether a fact is the team's or the user's own, and taking that back."""

from collections.abc import Sequence
from dataclasses import replace

from compound_memory.core.candidates.privacy import shareable
from compound_memory.core.facts.changes import NewFact, add_facts, check_bound, retire_fact
from compound_memory.core.facts.facts import Fact, FactRecord, handle_for, load_fact, named_active_facts
from compound_memory.core.facts.scopes import scope_of
from compound_memory.core.guards.personal_data import mask
from compound_memory.core.purge.erasing import erase_claim
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.git import ask_git
from compound_memory.core.store.models import SCOPE_PREFIX, Receipt
from compound_memory.core.store.paths import is_personal
from compound_memory.core.store.purged import candidates_behind, was_erased


def plan_line_move(draft: Draft, wanted: Sequence[str], personal: bool) -> None:
    """Make the team's facts the user's own, or the user's the team's. Each keeps its scope."""
    draft.intent.operation = "line-move"
    handles = []
    for old in named_active_facts(draft, wanted):
        handle = old.handle
        if is_personal(handle) == personal:
            draft.report.note(f"{handle} is already {'yours' if personal else 'shared'}.")
            continue
        new = _as_own(draft, old) if personal else _as_shared(draft, old)
        handles += add_facts(draft, [new])
        for quote in () if personal else new.evidence:
            draft.report.show("share quote", handles[-1], after=quote.quote, note=f"{quote.role}, {quote.source}")
        retire_fact(draft, handle, by=handles[-1])
    erase_unshared(draft)
    if handles:
        draft.report.note(
            "Once you commit, the team is no longer told this."
            if personal
            else "Once you commit, everyone who can read the repository can read these words, scopes and quotes."
        )
    check_bound(draft)
    draft.report.result["handles"] = draft.report.preview["handles"] = handles


def erase_unshared(draft: Draft) -> None:
    """Erase the project's copy of each fact that the draft makes the user's own, unless it is committed."""
    changed = dict.fromkeys(change.ref for change in draft.changes if change.kind == "fact")
    facts = [fact for ref in changed if (fact := load_fact(draft, ref))]
    own = {one.value for one in facts if is_personal(one.handle) and one.state == "active"}
    own |= set(map(mask, own))
    for fact in facts:
        if fact.state == "active" or fact.value not in own or fact.handle != handle_for(fact.value):
            continue
        files = {event.change.path for event in fact.standing.history if event.change.path}
        if ask_git(draft.root, "log", "--all", "-1", "--format=%h", "--", *files):
            draft.report.note(f"Git already has these words, as {fact.handle}. `purge` erases its record, not history.")
            continue
        if ask_git(draft.root, "ls-files", "--", *files):
            draft.report.note(f"Git has the words of {fact.handle} staged. Stage its files again before you commit.")
        draft.intent.erases = True
        erase_claim(draft, fact.handle, "archived")
        draft.report.show("erase copy", fact.handle, note="the project's, which was never committed")


def share_again(draft: Draft, receipt: Receipt) -> set[str]:
    """Bring back, from the user's own facts, what `erase_unshared` erased. Returns the refs that this restores."""
    erased = {one.ref for one in receipt.changes if one.kind == "fact" and was_erased(draft.ledger.standings[one.ref])}
    restored = set[str]()
    for change in receipt.changes if erased else ():
        own = load_fact(draft, change.ref) if change.kind == "fact" and is_personal(change.ref) else None
        if not own or change.state != "active":
            continue
        new = _as_shared(draft, own)
        if receipt.operation == "line-move":  # This record has only what the team's had.
            record = FactRecord.parse(draft.parsed(change.path or "")[1], own.handle)
            new = replace(new, text=record.value, sources=record.sources, evidence=record.evidence)
        if handle_for(new.text) in erased:
            restored.update(add_facts(draft, [new]))
    return restored | {SCOPE_PREFIX + ref for ref in restored}


def _as_own(draft: Draft, shared: Fact) -> NewFact:
    scope = scope_of(draft, shared.handle)
    return NewFact(shared.value, shared.handle, shared.sources, shared.evidence, True, scope=scope, personal=True)


def _as_shared(draft: Draft, own: Fact) -> NewFact:
    """As on accepting, words that nobody typed are masked. A source's name may be private too."""
    was_drawn = candidates_behind(event.change for event in own.standing.history)
    text = mask(own.value) if was_drawn else own.value
    return NewFact(text, own.handle, (), shareable(draft, own.evidence), True, scope=scope_of(draft, own.handle))
