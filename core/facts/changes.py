"""Planning changes to line facts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.anchors import Code
from compound_memory.core.facts.facts import (
    MAX_CHARACTERS,
    PULLED,
    CodeAnchor,
    Declaration,
    Fact,
    FactRecord,
    handle_for,
    load_fact,
    resolve_handle,
)
from compound_memory.core.facts.missing_names import checkout_of, missing_names
from compound_memory.core.facts.scopes import carry_scope, scope_of, stage_scope
from compound_memory.core.guards.screening import one_line, screen
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.ledger import Standing
from compound_memory.core.store.models import Quote, State
from compound_memory.core.store.overrules import awaits_overrule
from compound_memory.core.store.paths import FACTS, SETTINGS, is_personal
from compound_memory.core.store.receipt_keys import Meta
from compound_memory.core.store.served_totals import ServedLog
from compound_memory.core.text.scope import Scope

SUGGESTED_RETIREMENTS = 3
NAMED_REFUSALS = 20


class _Anchored(TypedDict):
    anchors: tuple[CodeAnchor, ...]
    declarations: tuple[Declaration, ...] | None


@dataclass(frozen=True)
class NewFact:
    text: str
    what: str = "The fact"  # names it in a refusal
    sources: tuple[str, ...] = ()
    evidence: tuple[Quote, ...] = ()
    acknowledged: bool = False
    meta: Meta = field(default_factory=lambda: Meta())
    scope: Scope = field(default_factory=Scope)  # from `checked_scope`; an empty one leaves a known fact's as it is
    personal: bool = False


def find_anchors(draft: Draft, values: Sequence[str]) -> list[_Anchored]:
    """The anchors of each value, remembered. A plan asks for all at first, so that the code is searched once."""
    found: dict[str, _Anchored] = draft.memo("anchors by value", dict)
    new = [value for value in values if value not in found]
    found.update(zip(new, _anchored(checkout_of(draft).code, new), strict=True))
    missing_names(draft, new)
    return [found[value] for value in values]


def add_facts(draft: Draft, facts: Sequence[NewFact]) -> list[str]:
    """Stage the facts and return their handles. The caller ends its plan with `check_bound`."""
    if (distinct := len({fact.text for fact in facts})) > draft.settings.line.max_active:
        raise _full(draft, distinct, "")
    values = _checked_values(facts, draft.intent.allow_flagged)
    handles = []
    for fact, value, anchored in zip(facts, values, find_anchors(draft, values), strict=True):
        handle = handle_for(value, True) if fact.personal else handle_here(draft, value)
        handles.append(handle)
        known = load_fact(draft, handle)
        is_active = known is not None and known.state == "active"
        adds_nothing = known and is_active and not fact.meta and set(fact.sources) <= set(known.sources)
        if adds_nothing and not awaits_overrule(draft, handle, value):
            draft.report.note(f"{fact.what} is already in memory as {handle}.")
        else:
            if not any(source.startswith(PULLED) for source in fact.sources):
                anchored = _with_former_code(draft, handle, value, anchored, known if is_active else None)
            record = FactRecord(handle=handle, value=value, sources=fact.sources, evidence=fact.evidence, **anchored)
            _put(draft, record, fact.meta)
            whose = "yours alone, kept outside git" if fact.personal else "workspace scope"
            draft.report.show("add source to fact" if is_active else "add fact", handle, after=value, note=whose)
        if fact.scope:
            stage_scope(draft, handle, fact.scope)
        elif known and not is_active and (earlier := scope_of(draft, handle)):
            draft.report.note(f"{handle} comes back with its scope: {earlier}.")
    return handles


def handle_here(draft: Draft, value: str) -> str:
    """The handle that a team's fact with these words has, or would get."""
    adopted: dict[str, str] = draft.memo("handles by value", lambda: _handles_by_value(draft))
    return adopted.get(value) or handle_for(value)


def retire_fact(draft: Draft, wanted: str, *, by: str | None = None) -> str:
    """Archive a fact, or supersede it when `by` is the ref of what replaces it."""
    handle = resolve_handle(draft, wanted)
    if by == handle:
        raise CompoundMemoryError("INVALID_REPLACEMENT", "A fact cannot supersede itself. Name another with --by.")
    if by and draft.ledger.state_of(by) != "active":
        raise CompoundMemoryError("INVALID_REPLACEMENT", f"{by} is not active. Name an active fact with --by.")
    if (state := draft.ledger.state_of(handle)) not in ("active", "origin-unavailable"):
        draft.report.note(f"{handle} is already {state}.")
        return handle
    fact = load_fact(draft, handle)
    new_state: State = "superseded" if by else "archived"
    if by and draft.ledger.standings[by].kind == "fact" and (is_personal(by) or not is_personal(handle)):
        carry_scope(draft, handle, by)
    draft.restate(handle, new_state, replaced_by=by)
    draft.report.show(
        "supersede fact" if by else "archive fact", handle, before=fact.value if fact else None, note=by and f"by {by}"
    )
    return handle


def confirm_fact(draft: Draft, wanted: str) -> str:
    """Approve a fact again, against the code as it is now."""
    handle = resolve_handle(draft, wanted)
    fact = load_fact(draft, handle)
    if fact is None:
        raise CompoundMemoryError("NOT_FOUND", f"The words of {handle} are gone. Add them again with `line add`.")
    record = fact.records[0].model_copy(update=_anchored(Code(draft.root), [fact.value])[0])
    _put(draft, record, {"confirmed": True})
    draft.report.show("confirm fact", handle, after=fact.value)
    return handle


def check_bound(draft: Draft) -> None:
    """Refuse a plan that grows the active facts past the bound. Nothing is ever evicted."""
    changed = {change.ref for change in draft.changes if change.kind == "fact"}
    growth = sum(_growth(draft.ledger.standings[handle]) for handle in changed)
    bound = draft.settings.line.max_active
    if growth <= 0 or draft.ledger.at_most("fact") <= bound:
        return
    active = [standing.ref for standing in draft.ledger.active("fact")]
    if len(active) <= bound:
        return
    served = {locator.rpartition(":")[2]: last for locator, (_, last) in ServedLog(draft.paths).served.items()}
    unused = sorted((handle for handle in active if handle not in changed), key=lambda handle: served.get(handle, ""))
    suggestion = f" The least recently served are {', '.join(unused[:SUGGESTED_RETIREMENTS])}." if unused else ""
    raise _full(draft, len(active), suggestion)


def _checked_values(facts: Sequence[NewFact], allow_flagged: bool) -> list[str]:
    """The facts' texts, checked. A refusal names several bad lines, so that a list can be mended in one go."""
    values, refusals = [], []
    for fact in facts:
        try:
            values.append(one_line(fact.text, MAX_CHARACTERS, fact.what))
            screen(values[-1], fact.what, acknowledged=fact.acknowledged, allow_flagged=allow_flagged)
        except CompoundMemoryError as refusal:
            refusals.append(refusal)
    if refusals:
        more = [f"{len(refusals) - NAMED_REFUSALS:,} more are refused too."] if len(refusals) > NAMED_REFUSALS else []
        message = "\n".join([refusal.message for refusal in refusals[:NAMED_REFUSALS]] + more)
        raise CompoundMemoryError(refusals[0].code, message, overrulable=all(each.overrulable for each in refusals))
    return values


def _with_former_code(draft: Draft, handle: str, value: str, anchored: _Anchored, active: Fact | None) -> _Anchored:
    """Add an anchor for each missing name that history had, so that `check` needs no history to call it stale."""
    (missing,) = missing_names(draft, [value])
    former = [CodeAnchor(kind=one.kind, name=one.name, path=one.was_in) for one in missing if one.was_in]
    if active:  # Its finding stays as it is, whether open, dismissed or vouched away.
        if former and set(former) & set(active.records[0].anchors):
            return {"anchors": active.records[0].anchors, "declarations": active.records[0].declarations}
        return anchored
    if former:
        draft.report.note(
            f"The project no longer has {', '.join(one.name for one in former)}, so {handle} is stale from the start, "
            "and hooks push it only if it is always on. If it is meant so, dismiss its finding."
        )
    return {"anchors": (*anchored["anchors"], *former), "declarations": anchored["declarations"]}


def _growth(standing: Standing) -> int:
    """1 if the plan makes this fact active, -1 if it retires it."""
    receipted = [event for event in standing.history if event.receipt_id]
    was_active = bool(receipted) and receipted[-1].change.state == "active"
    return (standing.state == "active") - was_active


def _full(draft: Draft, wanted: int, suggestion: str) -> CompoundMemoryError:
    bound = draft.settings.line.max_active
    return CompoundMemoryError(
        "LINE_MEMORY_FULL",
        f"This needs room for {wanted:,} active facts, and the bound is {bound:,}. Retire or leave out "
        f"{wanted - bound:,} (`compound-memory line retire HANDLE`), "
        f"or raise line.max_active in {SETTINGS}.{suggestion}",
    )


def _handles_by_value(draft: Draft) -> dict[str, str]:
    """The handles that cannot be derived from the words, as adopted facts keep AIWG's. An active one wins."""
    adoptions = draft.ledger.mentioning('"use"', '"repair"').values()
    refs = {change.ref: None for receipt in adoptions for change in receipt.changes if change.kind == "fact"}
    adopted = [fact for ref in refs if not is_personal(ref) and (fact := load_fact(draft, ref))]
    twins = [fact for other in adopted if (fact := load_fact(draft, handle_for(other.value)))]
    return {fact.value: fact.handle for fact in sorted(adopted + twins, key=lambda fact: fact.state == "active")}


def _put(draft: Draft, record: FactRecord, meta: Meta) -> None:
    """Stage a fact's record. That no declaration was found goes in the receipt, so the record stays the same."""
    undeclared: Meta = {"undeclared": True} if record.declarations == () else {}
    draft.put_record(FACTS, record.handle, "fact", record, meta=meta | undeclared)


def _anchored(code: Code, values: Sequence[str]) -> list[_Anchored]:
    return [
        {
            "anchors": tuple(map(CodeAnchor.model_validate, anchors)),
            "declarations": None if declared is None else tuple(map(Declaration.model_validate, declared)),
        }
        for anchors, declared in zip(code.anchors_of(values), code.declarations_of(values), strict=True)
    ]
