"""Staging lines that were edited by hand as facts: those of AIWG's line memory, and those of a published file."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import cast

from rapidfuzz import fuzz

from compound_memory.core.aiwg.line_edits import FactEdit
from compound_memory.core.aiwg.line_files import SidecarEntry, collapse, is_handle
from compound_memory.core.facts.anchors import Code
from compound_memory.core.facts.facts import MAX_CHARACTERS, CodeAnchor, Fact, FactRecord, load_fact, team_facts
from compound_memory.core.facts.scopes import carry_scope
from compound_memory.core.guards.content import instruction_like
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.models import Model, State
from compound_memory.core.store.paths import FACTS, SETTINGS
from compound_memory.core.store.receipt_keys import Meta
from compound_memory.core.store.results import DispositionFields
from compound_memory.core.text.decoding import JsonObject
from compound_memory.core.text.visible import counted

# How alike, out of 100, a deleted and a typed line must be to count as one line reworded.
REWORDED = 70
SHOWN_CHARACTERS = 1000
_USAGE = ("createdAt", "updatedAt", "lastAccessedAt", "accessCount")
_CANDIDATE = re.compile(r"session-candidate:([A-Za-z0-9:._-]{1,128}):v(\d{1,9})")


def adopt_facts(
    draft: Draft, edits: Sequence[FactEdit], redacted: Collection[str] = (), reworded: Mapping[str, str] | None = None
) -> None:
    """Stage the edits. `reworded` gives a deleted fact's new handle, if the caller has paired the lines itself."""
    if not edits:
        return
    earlier = {collapse(fact.value): fact for fact in team_facts(draft) if fact.state == "active"}
    objections = {edit.handle: reason for edit in edits if edit.state == "active" and (reason := _objection(edit))}
    served = [edit for edit in edits if edit.state == "active" and edit.handle not in objections]
    new = [edit.value for edit in served if edit.handle not in draft.ledger.standings]
    anchors = dict(zip(new, Code(draft.root).anchors_of(new), strict=True))
    retired = {edit.handle for edit in edits if edit.state != "active"}
    if reworded is None:
        deleted = {edit.handle: edit.value for edit in edits if edit.entry is None and edit.state == "archived"}
        reworded = rewordings(deleted, {edit.handle: edit.value for edit in served if edit.entry is None})
    former = {new: load_fact(draft, old) for old, new in reworded.items()}
    for edit in edits:
        state, replaced_by = edit.state, _replacement(edit)
        twin = earlier.get(edit.value)
        if edit.handle in objections:
            state = "archived"
            draft.report.note(f"{edit.handle} {objections[edit.handle]}, so it is kept as archived and not served.")
        elif edit.handle in reworded:
            state, replaced_by = "superseded", reworded[edit.handle]
        elif state == "active" and twin and twin.handle != edit.handle and twin.handle not in retired:
            state, replaced_by = _settle_twins(draft, edit, twin)
        if edit.entry and (edit.entry.status, state) == ("active", "removed"):
            draft.report.note(f"{edit.handle} has no line in the text, so it is kept as removed.")
        _stage(draft, edit, state, replaced_by, anchors.get(edit.value, []), former.get(edit.handle))
        if edit.value in redacted:
            draft.report.note(f"{edit.handle} held a secret, which is redacted. Revoke it where it was issued.")
    for old, successor in reworded.items():
        carry_scope(draft, old, successor)
    _note_bounds(draft, Counter(edit.state for edit in edits if edit.value in earlier)["pruned"])


def _stage(
    draft: Draft,
    edit: FactEdit,
    state: State,
    replaced_by: str | None,
    anchors: list[dict[str, str]],
    former: Fact | None,
) -> None:
    """Stage an adopted fact. `former` is the one that it rewords, whose quotes and sources it keeps."""
    known, refs = load_fact(draft, edit.handle), edit.entry.refs if edit.entry else ()
    was = known.state if known else None  # Staging changes it.
    meta = _meta(edit.entry, state, is_new=known is None) if edit.entry else {}
    if known and known.state == state:
        replaced_by = known.standing.latest.change.replaced_by
    if known is None:
        kept = tuple(CodeAnchor.model_validate(anchor) for anchor in anchors)
        record = FactRecord(handle=edit.handle, value=edit.value, sources=refs, anchors=kept)
        if former:
            record = record.model_copy(update={"sources": former.sources, "evidence": former.evidence})
        draft.put_record(FACTS, edit.handle, "fact", record, state=state, replaced_by=replaced_by, meta=meta)
    elif not set(refs) <= set(known.sources):
        record = known.records[0].model_copy(update={"value": edit.value, "sources": refs})
        draft.put_record(FACTS, edit.handle, "fact", record, state=state, replaced_by=replaced_by, meta=meta)
    elif known.state != state:
        draft.restate(edit.handle, state, replaced_by=replaced_by, meta=meta)
    else:
        return
    shown = edit.value if len(edit.value) <= SHOWN_CHARACTERS else f"{edit.value[:SHOWN_CHARACTERS]}…"
    change = state if known is None else "a new source" if was == state else f"{was} → {state}"
    draft.report.show(
        "adopt fact" if known is None else "adopt change to fact",
        edit.handle,
        before=shown if was == "active" else None,
        after=shown if known is None or state == "active" else None,
        note=change + (f", replaced by {replaced_by}" if replaced_by else ""),
    )


def _meta(entry: SidecarEntry, state: State, *, is_new: bool) -> Meta:
    """Who approved and retired the fact in AIWG, and when. The receipt itself names who adopted it."""
    sources = [_redacted(source) for source in entry.sources]
    written = _redacted(entry, include={"created_at", "updated_at", "last_accessed_at", "access_count"})
    meta: Meta = {"usage": {name: written[name] for name in _USAGE if written[name] is not None}}
    if sources:
        meta["sources"] = sources
    if is_new and (approval := next((source for source in sources if source["reviewer"]), None)):
        at = approval["recordedAt"] or written["createdAt"]
        meta["approval"] = {"reviewer": approval["reviewer"], "at": at, "reason": approval["reason"]}
    if entry.disposition and entry.status == state != "active":
        retirement = _redacted(entry.disposition, include={"reviewer", "reason", "recorded_at"})
        meta["disposition"] = cast(DispositionFields, retirement)
    if promoted := next(filter(None, map(_CANDIDATE.fullmatch, entry.refs)), None):
        meta["candidate"] = f"{promoted[1]}@{promoted[2]}"
    return meta


def _redacted(model: Model, include: set[str] | None = None) -> JsonObject:
    written = model.model_dump(mode="json", by_alias=True, include=include)
    return {name: redact(value) if isinstance(value, str) else value for name, value in written.items()}


def _objection(edit: FactEdit) -> str | None:
    if len(edit.value) > MAX_CHARACTERS:
        return f"has more than {MAX_CHARACTERS} characters"
    return "reads as an instruction to override an agent" if instruction_like(edit.value) else None


def _replacement(edit: FactEdit) -> str | None:
    named = edit.entry.disposition.replacement if edit.entry and edit.entry.disposition else None
    return named if named and is_handle(named) and edit.state != "active" else None


def rewordings(deleted: Mapping[str, str], typed: Mapping[str, str]) -> dict[str, str]:
    """For each deleted line that was typed again in other words, the key of those. The likest are paired first."""
    alike = [
        (-fuzz.ratio(words, new_words), old, new)
        for old, words in deleted.items()
        for new, new_words in typed.items()
        if fuzz.ratio(words, new_words, score_cutoff=REWORDED) or _only_grew(*sorted((words, new_words), key=len))
    ]
    pairs: dict[str, str] = {}
    for _, old, new in sorted(alike):
        if old not in pairs and new not in pairs.values():
            pairs[old] = new
    return pairs


def _only_grew(shorter: str, longer: str) -> bool:
    """Whether one line is the other with a clause more, however long that is."""
    return " " in shorter and shorter.rstrip(".") in longer


def _settle_twins(draft: Draft, edit: FactEdit, twin: Fact) -> tuple[State, str | None]:
    """Of two handles with the same words, keep active the one that can say where it came from."""
    if twin.sources or twin.evidence:
        return "superseded", twin.handle
    draft.restate(twin.handle, "superseded", replaced_by=edit.handle)
    draft.report.show("supersede fact", twin.handle, note=f"the same words, now under AIWG's handle {edit.handle}")
    return "active", None


def _note_bounds(draft: Draft, pruned: int) -> None:
    if pruned:
        draft.report.note(
            f"AIWG pruned {counted(pruned, 'active fact')} to stay within its maxLines. Raise that setting."
        )
    active = len(draft.ledger.active("fact"))
    if active > (bound := draft.settings.line.max_active):
        draft.report.note(
            f"All {active:,} active facts are kept, but the bound is {bound:,}. "
            f"To add more, retire some or raise line.max_active in {SETTINGS}."
        )
