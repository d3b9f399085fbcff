"""Erasing evidence, memory or a candidate, with a fate for everything that rests on it."""

from collections.abc import Mapping

from compound_memory.core.candidates import user_files
from compound_memory.core.candidates.candidate import id_for, promotions, versions_of
from compound_memory.core.candidates.kept_out import keep_out
from compound_memory.core.candidates.known import known_claims
from compound_memory.core.candidates.proposals import forget_candidates
from compound_memory.core.candidates.results import SHARED_DESTINATIONS
from compound_memory.core.checks.merged_back import leftover_files
from compound_memory.core.entries.entries import EntryRecord
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.importing import drop_copy
from compound_memory.core.facts.facts import FactRecord
from compound_memory.core.history.lineage import show_reach
from compound_memory.core.intake.selection import sessions_in
from compound_memory.core.purge.dependents import Dependent, find_dependents
from compound_memory.core.purge.erasing import erase_claim, erase_copies, erase_leftovers, erase_page
from compound_memory.core.purge.still_held import note_commits, note_holders
from compound_memory.core.purge.targets import PurgeTargets, find_targets
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.ledger import resolve
from compound_memory.core.store.models import Model, State
from compound_memory.core.store.paths import ENTRIES, FACTS, STATEMENTS, WIKI
from compound_memory.core.store.purged import was_erased
from compound_memory.core.store.receipt_keys import Meta
from compound_memory.core.store.results import PURGE_FATES
from compound_memory.core.store.tables import (
    habits,
    page_images,
    quotes,
    sessions,
    sources,
)
from compound_memory.core.text.citations import cited_name
from compound_memory.core.text.claim_key import claim_key
from compound_memory.core.text.visible import counted
from compound_memory.core.wiki.in_place import whereabouts
from compound_memory.core.wiki.pages import load_page
from compound_memory.core.wiki.statements import StatementRecord, show_statement

_STATES: dict[str, State] = {
    "origin-unavailable": "origin-unavailable",
    "retain": "active",
    "revoke": "revoked",
    "supersede": "superseded",
    "delete": "purged",
}
_KEEPS_WORDS = ("origin-unavailable", "retain")
_RECORDS: dict[str, tuple[str, type[Model]]] = {
    "fact": (FACTS, FactRecord),
    "entry": (ENTRIES, EntryRecord),
    "statement": (STATEMENTS, StatementRecord),
}


def plan_purge(draft: Draft, wanted: str, fate: str | None = None, fates: Mapping[str, str] | None = None) -> None:
    """Erase what `wanted` names, once each dependent has a fate: its own in `fates`, or else `fate`."""
    draft.intent.operation = "purge"
    targets = find_targets(draft, wanted)
    dependents = find_dependents(draft, targets)
    chosen = _fates_of(dependents, fate, fates or {})
    draft.report.preview["dependents"] = [
        {"ref": item.ref, "kind": item.kind, "locator": item.locator, "action": chosen[item.ref]} for item in dependents
    ]
    for ref in (*targets.records, *(dependent.ref for dependent in dependents)):
        show_reach(draft, ref)
    if None in chosen.values():
        for item in dependents:
            draft.report.show(chosen[item.ref] or "needs a fate", item.ref, note=f"{item.kind} {item.locator}")
        draft.report.note(f"Choose with --dependent-action or --dependent REF=ACTION: {', '.join(PURGE_FATES)}.")
        draft.report.preview["status"] = "needs-fates"
        return
    _erase_evidence(draft, targets)
    for dependent in dependents:
        _apply_fate(draft, dependent, chosen[dependent.ref] or "", targets)
    for ref in targets.records:
        _erase_record(draft, ref)
    if not draft.report.steps:
        draft.statements.clear()
        draft.report.note(f"{wanted} is already purged.")
        return
    erase_copies(draft)
    if not draft.confirming:
        note_holders(draft, targets)
        note_commits(draft, targets)
    draft.report.note(
        "This cannot be undone. Git history, other branches and clones, the original file "
        "and registered outputs' own files still hold what they held."
    )


def _fates_of(dependents: list[Dependent], fate: str | None, fates: Mapping[str, str]) -> dict[str, str | None]:
    names = {name: dependent.ref for dependent in dependents for name in (dependent.locator, dependent.ref)}
    chosen: dict[str, str | None] = {dependent.ref: _checked(fate) for dependent in dependents}
    for name, action in fates.items():
        chosen[names[resolve(name, names, "dependent", "The preview lists them.")]] = _checked(action)
    if "abort" in chosen.values():
        raise CompoundMemoryError(
            "ABORTED", "A dependent's fate is abort, so nothing is purged. Choose another to go on."
        )
    return chosen


def _checked(fate: str | None) -> str | None:
    if fate and fate.replace("_", "-") not in PURGE_FATES:
        raise CompoundMemoryError("USAGE", f"{fate} is no fate. Choose one of: {', '.join(PURGE_FATES)}.")
    return fate and fate.replace("_", "-")


def _erase_evidence(draft: Draft, targets: PurgeTargets) -> None:
    buried = [*targets.sessions]
    for session_id in targets.sessions:
        habits.remove_session(draft, session_id)
        sessions.erase(draft, session_id)
        sources.remove_session(draft, session_id)
        draft.change(session_id, "source", "purged")
        draft.report.show("erase session", session_id)
    for source in targets.sources:
        others = set(sessions_in(draft, [source])) - set(targets.sessions)
        if not others:
            buried.append(source.digest)
        if source.private_path:
            drop_copy(draft, source.private_path)
        else:
            draft.write(source.ref, None)
        if not targets.sessions:
            draft.change(source.digest if source.private_path else source.ref, "source", "purged")
        kept = f"the messages of {counted(len(others), 'other session')} in it stay" if others else source.origin
        draft.report.show("erase copy", source.ref, note=kept)
    for name in sorted(targets.names):
        quotes.remove_source(draft, name)
    for page in draft.ledger.of_kind("page"):  # Also of one that was deleted, or made anew since.
        if any(event.change.meta.get("source") in targets.names for event in page.history):
            page_images.remove(draft, page.ref)
    _erase_candidates(draft, targets)
    for name in buried:
        sessions.add_tombstone(draft, name)
    draft.intent.details["tombstones"] = buried


def _erase_candidates(draft: Draft, targets: PurgeTargets) -> None:
    forget_candidates(draft, targets.candidates)
    if others := len(targets.candidates - targets.unwanted):
        draft.report.show("erase candidates", str(others), note="they have no other evidence")
    for candidate_id in sorted(targets.unwanted):
        versions = versions_of(draft, candidate_id)
        names = list(dict.fromkeys([candidate_id, *(id_for(claim_key(one.assertion)) for one in versions)]))
        for name in names:
            sessions.add_tombstone(draft, name)
        if versions:
            keep_out(draft, names, quotes.of_candidate(draft, candidate_id))
        # One that was never accepted is on no branch, so the team is told nothing of it.
        if not versions or any(
            one.state in ("accepted", "promoted") or (one.turns and one.state == "superseded") for one in versions
        ):
            places = {to for key, refs in promotions(draft).items() if key.startswith(candidate_id) for to in refs}
            is_own = "personal" in places and places.isdisjoint(SHARED_DESTINATIONS)
            draft.change(candidate_id, "source", "purged", meta={"personal": True} if is_own else None)
        if versions:
            note = "its digest, in your own settings folder, keeps it out of your other clones too"
            draft.report.show("erase candidate", versions[-1].label, before=versions[-1].assertion, note=note)


def _erase_record(draft: Draft, ref: str) -> None:
    standing = draft.ledger.standings.get(ref)
    if standing and standing.kind == "source":
        for other in [other for other in draft.ledger.standings.values() if leftover_files(draft, other)]:
            erase_leftovers(draft, other)
    elif standing and was_erased(standing) and not (standing.kind == "page" and load_page(draft, ref)):
        if leftover_files(draft, standing):
            erase_leftovers(draft, standing)
    elif standing and standing.kind != "page":
        claim = known_claims(draft).get(ref)
        draft.report.show(f"erase {standing.kind}", ref, before=claim.value if claim else None)
        erase_claim(draft, ref, "purged")
    else:
        stays = None if ref.startswith(f"{WIKI}/") else "all that was derived from it; the file itself is not touched"
        draft.report.show("erase page", ref, note=stays)
        erase_page(draft, ref, "purged")
        if now := whereabouts(draft).get(ref):
            erase_page(draft, now, "purged")


def _apply_fate(draft: Draft, dependent: Dependent, fate: str, targets: PurgeTargets) -> None:
    claims = known_claims(draft)
    text = "\n".join(claims[ref].value for ref in dependent.parts or [dependent.ref] if ref in claims) or None
    erased = fate not in _KEEPS_WORDS
    if dependent.kind == "personal":
        for candidate_id in dependent.parts if fate != "retain" else ():
            user_files.forget(draft, dependent.ref, candidate_id)
    elif dependent.kind == "output":
        erased = fate == "delete"
        _restate(draft, dependent.ref, fate, erase=erased)
    elif dependent.kind == "page" and not dependent.parts:
        erased = _page_fate(draft, dependent.ref, fate)
    else:
        for ref in dependent.parts or [dependent.ref]:
            _claim_fate(draft, ref, fate, targets)
    if dependent.kind == "page":
        page_images.remove(draft, dependent.ref)
    note = f"{dependent.kind}: its own words {'are erased' if erased else 'stay'}"
    draft.report.show(fate, dependent.ref, before=text, after=None if erased else text, note=note)


def _claim_fate(draft: Draft, ref: str, fate: str, targets: PurgeTargets) -> None:
    claim, standing = known_claims(draft)[ref], draft.ledger.standings[ref]
    folder, model = _RECORDS[standing.kind]
    record, state = draft.records(standing, model)[0], _state_after(draft, ref, fate)
    if fate not in _KEEPS_WORDS:
        erase_claim(draft, ref, state)
        return
    if isinstance(record, StatementRecord):
        show_statement(draft, ref, record, state)
    kept: dict[str, object] = {
        "evidence": tuple(quote for quote in claim.evidence if quote.source not in targets.names)
    }
    if isinstance(record, FactRecord):
        kept["sources"] = tuple(source for source in claim.sources if cited_name(source) not in targets.names)
    replaced_by = standing.latest.change.replaced_by
    draft.erase_records(ref)
    meta: Meta = {"originPurged": True}
    draft.put_record(
        folder, ref, standing.kind, record.model_copy(update=kept), state=state, replaced_by=replaced_by, meta=meta
    )


def _page_fate(draft: Draft, locator: str, fate: str) -> bool:
    """Give a page its fate, and say whether it was erased. One that a person wrote goes only on `delete`."""
    standing = draft.ledger.standings.get(locator)
    erased = fate == "delete" or (fate not in _KEEPS_WORDS and bool(standing and standing.last_meta.get("made")))
    state = _state_after(draft, locator, fate)
    if erased:
        erase_page(draft, locator, state)
    else:
        vouched = standing.latest.change.digest if standing else None
        draft.change(locator, "page", state, path=locator, digest=vouched, meta={"originPurged": True})
    return erased


def _restate(draft: Draft, ref: str, fate: str, *, erase: bool) -> None:
    state = _state_after(draft, ref, fate)
    if erase:
        erase_claim(draft, ref, state)
    else:
        draft.restate(ref, state, meta={"originPurged": True})


def _state_after(draft: Draft, ref: str, fate: str) -> State:
    """The state that a fate gives a record. Keeping something never brings it back from retirement."""
    current = draft.ledger.state_of(ref) or "active"
    return current if fate in _KEEPS_WORDS and current != "active" else _STATES[fate]
