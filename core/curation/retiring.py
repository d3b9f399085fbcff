"""Retiring, vouching for and discarding memory of any kind, each through its owner."""

from collections.abc import Sequence
from posixpath import basename

from compound_memory.core.candidates.promotion import retire_claim
from compound_memory.core.checks.merged_back import leftover_files
from compound_memory.core.checks.overrules import approving_agent
from compound_memory.core.curation.rewording import keep_despite_source
from compound_memory.core.entries.changes import plan_renew, plan_revoke, set_entry
from compound_memory.core.entries.entries import EntryRecord, Terms, resolve_entry
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.changes import NewFact, add_facts, check_bound, confirm_fact, retire_fact
from compound_memory.core.facts.facts import FactRecord, handle_for, resolve_handle
from compound_memory.core.facts.scopes import scope_of
from compound_memory.core.guards.screening import screen
from compound_memory.core.history.lineage import resolve_ref, show_reach
from compound_memory.core.purge.erasing import erase_copies, erase_leftovers
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.models import SCOPE_PREFIX, Change
from compound_memory.core.store.paths import DISCARDED, ENTRIES, FACTS, PERSONAL, RAW, RECEIPTS, RECORD_FOLDERS
from compound_memory.core.store.purged import escaped_purge, quotes_purged
from compound_memory.core.store.restoring import approved_bytes, vouch_for_copy
from compound_memory.core.text.decoding import load_json
from compound_memory.core.wiki.changes import retire_page, vouch_for_decision, vouch_page
from compound_memory.core.wiki.pages import load_page
from compound_memory.core.wiki.statements import StatementRecord, show_statement


def plan_retire(draft: Draft, wanted: Sequence[str], by: str | None = None) -> None:
    """Stop serving these, and show what they reached."""
    draft.intent.operation = "retire"
    replacement = resolve_ref(draft, by) if by else None
    for ref in dict.fromkeys(resolve_ref(draft, name) for name in wanted):
        standing = draft.ledger.standings.get(ref)
        if standing and leftover_files(draft, standing):
            erase_leftovers(draft, standing)
            draft.intent.erases = True
        elif standing is None or standing.kind == "page":
            retire_page(draft, ref)
        elif standing.kind in ("output", "source", "scope") or (
            standing.kind == "statement" and not _has_statement(draft, ref)
        ):
            if standing.state == "active":
                draft.restate(ref, "archived")
                draft.report.show(f"retire {standing.kind}", ref)
        else:
            retire_claim(draft, ref, by=replacement)
        show_reach(draft, ref)
    if draft.intent.erases:
        erase_copies(draft)


def plan_line_retire(draft: Draft, handles: Sequence[str], by: str | None = None) -> None:
    plan_retire(draft, [resolve_handle(draft, handle) for handle in handles], by)


def plan_entry_revoke(draft: Draft, wanted: str) -> None:
    plan_revoke(draft, wanted)
    show_reach(draft, resolve_entry(draft, wanted))


def plan_vouch(draft: Draft, *wanted: str) -> None:
    """Approve facts, entries or pages again as they are now, or record files that have no receipt."""
    for name in dict.fromkeys(wanted):
        _vouch(draft, name)
    for ref in {change.ref: None for change in draft.changes if change.state == "active"}:
        keep_despite_source(draft, ref)
        if approving_agent(draft, scope := SCOPE_PREFIX + ref):
            draft.restate(scope, "active")
            draft.report.show("confirm scope", ref, after=str(scope_of(draft, ref)))
    draft.intent.operation = "vouch"
    check_bound(draft)


def _vouch(draft: Draft, wanted: str) -> None:
    if wanted.startswith((f"{FACTS}/", f"{ENTRIES}/")):
        _vouch_for_file(draft, wanted)
    elif page := load_page(draft, ref := resolve_ref(draft, wanted)):
        if page.own_state != "status-unclear" and approving_agent(draft, page.locator):
            vouch_page(draft, page, meta={"confirmed": True})
        else:
            vouch_for_decision(draft, page)
    elif ref not in draft.ledger.standings:
        raise CompoundMemoryError("NOT_FOUND", f"{wanted} has nothing on it. Check the ref.")
    elif draft.ledger.standings[ref].kind == "source" and ref.startswith(f"{RAW}/"):
        vouch_for_copy(draft, draft.ledger.standings[ref])
    elif draft.ledger.standings[ref].kind == "entry":
        plan_renew(draft, ref, None, None)
    elif draft.ledger.standings[ref].kind == "fact":
        confirm_fact(draft, ref)
    elif draft.ledger.standings[ref].kind == "statement" and _has_statement(draft, ref):
        record = draft.records(draft.ledger.standings[ref], StatementRecord)[0]
        draft.restate(ref, "active")
        show_statement(draft, ref, record, "active")
        draft.report.show("add to page", record.page, after=record.value)
    else:
        raise CompoundMemoryError("NOT_FOUND", f"{wanted} is no fact, entry or existing page. Check the ref.")


def plan_discard(draft: Draft, locator: str) -> None:
    """Move a bad record, receipt or raw copy to the private store, and retire what rested on it."""
    draft.intent.operation = "discard"
    _set_aside(draft, locator)
    for standing in list(draft.ledger.standings.values()):
        if standing.state == "active" and all(event.change.path == locator for event in standing.heads):
            draft.restate(standing.ref, "revoked")
            draft.report.show(f"revoke {standing.kind}", standing.ref, note="this was its record")


def _set_aside(draft: Draft, locator: str) -> None:
    if not locator.startswith((PERSONAL, *(f"{folder}/" for folder in (*RECORD_FOLDERS, RECEIPTS, RAW)))):
        raise CompoundMemoryError("NOT_A_RECORD", f"{locator} is no record, receipt or raw copy. `check` names them.")
    if (content := draft.read(locator)) is None:
        raise CompoundMemoryError("ENOENT", f"{locator} does not exist. Run `compound-memory check` again.")
    kept = f"{DISCARDED}/{short(digest(content))}-{basename(locator)}"
    draft.write(kept, content, area="private")
    draft.write(locator, None)
    draft.report.show("discard", locator, note=f"kept in the private store as {kept}")


def _vouch_for_file(draft: Draft, locator: str) -> None:
    """Approve a record file's claim afresh, under the usual guards. With no receipt it keeps only its words."""
    content = draft.parsed(locator)[1]
    if content and (approval := _approval_of(draft, locator)):
        _reword_as_edited(draft, approval, FactRecord.parse(content, locator))
        return
    plan_discard(draft, locator)
    if locator.startswith(FACTS):
        add_facts(draft, [NewFact(FactRecord.parse(content, locator).value, meta={"confirmed": True})])
    else:
        set_entry(draft, EntryRecord.parse(content, locator), Terms(), meta={"confirmed": True})


def _approval_of(draft: Draft, locator: str) -> Change | None:
    """What made this file an active fact, unless a purge has reached that fact."""
    active = (one for one in draft.ledger.active("fact") if not escaped_purge(draft, one))
    changes = (event.change for standing in active for event in standing.history)
    return next((one for one in changes if one.path == locator and not quotes_purged(draft, one)), None)


def _reword_as_edited(draft: Draft, approval: Change, edited: FactRecord) -> None:
    """Reword a fact as its file was edited, with the approved quotes and sources, from git if it has them."""
    locator, old = approval.path or "", approval.ref
    if content := approved_bytes(draft, approval):
        approved = FactRecord.parse(load_json(content, locator), locator)
    else:
        approved = edited
        # With its words untouched, it is a quote or a source that was edited.
        if handle_for(edited.value) == old and draft.parsed(locator)[0] != approval.digest:
            approved = FactRecord(handle=old, value=edited.value)
        for text in (*approved.sources, *(quote.quote for quote in approved.evidence)):
            screen(text, f"A quote or source in {locator}", acknowledged=True)
    others = (draft.record(event.change, FactRecord) for event in draft.ledger.standings[old].history)
    records = [approved, *filter(None, others)]
    sources = tuple(dict.fromkeys(source for record in records for source in record.sources))
    evidence = tuple(dict.fromkeys(quote for record in records for quote in record.evidence))
    _set_aside(draft, locator)
    (handle,) = add_facts(draft, [NewFact(edited.value, sources=sources, evidence=evidence, meta={"confirmed": True})])
    for quote in evidence:
        draft.report.show("keep quote", handle, after=quote.quote)
    if handle != old:
        retire_fact(draft, old, by=handle)


def _has_statement(draft: Draft, ref: str) -> bool:
    return bool(draft.records(draft.ledger.standings[ref], StatementRecord))
