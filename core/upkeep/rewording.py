"""Changing the words of a fact or an entry. Records are written once, so a new one supersedes the old."""

from compound_memory.core.candidates.changed_rules import lapse_of
from compound_memory.core.candidates.known import known_claim
from compound_memory.core.canonical.changes import plan_upsert
from compound_memory.core.canonical.entries import load_entry, resolve_entry
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.line.changes import NewFact, add_facts, check_bound, retire_fact
from compound_memory.core.line.facts import load_fact, resolve_handle
from compound_memory.core.store.draft import Draft


def plan_fact_rewording(draft: Draft, wanted: str, text: str) -> None:
    """Replace a fact with new words, which keep its sources, quotes and scope."""
    draft.intent.operation = "line-reword"
    old = load_fact(draft, resolve_handle(draft, wanted))
    if old is None or old.state != "active":
        raise _not_active(wanted)
    if text.split() != old.value.split():
        (handle,) = add_facts(draft, [NewFact(text, sources=old.sources, evidence=old.evidence)])
        keep_despite_source(draft, handle)
        retire_fact(draft, old.handle, by=handle)
        check_bound(draft)
        draft.report.result["handles"] = draft.report.preview["handles"] = [handle]


def plan_entry_rewording(draft: Draft, wanted: str, value: str, source_ref: str) -> None:
    """Replace an entry with a new value, which keeps its key, scope, classification and dates."""
    old = load_entry(draft, resolve_entry(draft, wanted))
    if old is None or old.state != "active":
        raise _not_active(wanted)
    kept = old.record.statement_json()
    kept |= {"reviewAt": old.terms.review_at, "expiresAt": old.terms.expires_at}
    if (value.strip(), source_ref) != (old.value, old.record.source_ref):
        kept |= {"value": value, "sourceRef": source_ref, "sourceDigest": None}
    plan_upsert(draft, kept)


def keep_despite_source(draft: Draft, ref: str) -> None:
    """Mark a claim as no longer following its file, since a person approves it though the file differs."""
    if (claim := known_claim(draft, ref)) and (lapse := lapse_of(draft, claim)):
        draft.restate(ref, "active", meta={"outlivesSource": True})
        draft.report.note(f"{lapse.origin} does not say this. It stays in memory, and no longer follows that file.")


def _not_active(wanted: str) -> CompoundMemoryError:
    return CompoundMemoryError("STALE_VERSION", f"{wanted} is no longer active. Add the new wording on its own.")
