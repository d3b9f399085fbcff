"""Changing the words of a fact or an entry, and when a fact applies.

Records are written once, so new words are a new record that replaces the old.
"""

from collections.abc import Sequence

from compound_memory.core.candidates.changed_rules import lapse_of
from compound_memory.core.candidates.known import known_claim
from compound_memory.core.entries.changes import plan_upsert
from compound_memory.core.entries.entries import load_entry, resolve_entry
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.changes import NewFact, add_facts, check_bound, retire_fact
from compound_memory.core.facts.facts import load_fact, named_active_facts, resolve_handle
from compound_memory.core.facts.scopes import checked_change, scope_of, stage_scope, unmatched_globs
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.paths import is_personal
from compound_memory.core.text.scope import Scope, ScopeChange


def plan_fact_rewording(draft: Draft, wanted: str, text: str) -> None:
    """Replace a fact with new words, which keep its sources, quotes and scope."""
    draft.intent.operation = "line-reword"
    old = load_fact(draft, resolve_handle(draft, wanted))
    if old is None or old.state != "active":
        raise _not_active(wanted)
    if text.split() != old.value.split():
        (handle,) = add_facts(
            draft, [NewFact(text, sources=old.sources, evidence=old.evidence, personal=is_personal(old.handle))]
        )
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


def plan_line_scope(
    draft: Draft, wanted: Sequence[str], change: ScopeChange, clear: bool = False, drop_unmatched: bool = False
) -> None:
    """Change the scope of these facts. With `clear`, what `change` leaves out goes too."""
    draft.intent.operation = "line-scope"
    if not (change or clear or drop_unmatched):
        raise CompoundMemoryError("USAGE", "Say what to change, such as --path, --when, --before or --clear.")
    facts = list(named_active_facts(draft, wanted))
    for fact in facts:
        handle = fact.handle
        before = Scope() if clear else scope_of(draft, handle)
        scope = before.changed(checked_change(draft.root, change))
        if drop_unmatched:
            unmatched = unmatched_globs(draft, scope.paths)
            scope = scope.changed({"paths": [glob for glob in scope.paths if glob not in unmatched]})
        if not stage_scope(draft, handle, scope, note=fact.value):
            draft.report.note(f"{handle} already has that scope.")
        elif scope.always and "always" not in change and any(change.values()):
            draft.report.note(f"{handle} is still always on. --no-always ends that.")
    draft.report.result["handles"] = [fact.handle for fact in facts]
