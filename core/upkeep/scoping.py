"""Changing when facts apply."""

from collections.abc import Sequence

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.line.facts import load_fact, resolve_handle
from compound_memory.core.line.scopes import checked_change, scope_of, stage_scope, unmatched_globs
from compound_memory.core.store.draft import Draft
from compound_memory.core.text.scope import Scope, ScopeChange


def plan_line_scope(
    draft: Draft, wanted: Sequence[str], change: ScopeChange, clear: bool = False, drop_unmatched: bool = False
) -> None:
    """Change the scope of these facts. With `clear`, what `change` leaves out goes too."""
    draft.intent.operation = "line-scope"
    if not (change or clear or drop_unmatched):
        raise CompoundMemoryError("USAGE", "Say what to change: --path, --when, --always, --no-always or --clear.")
    handles = list(dict.fromkeys(resolve_handle(draft, name) for name in wanted))
    for handle in handles:
        fact = load_fact(draft, handle)
        if fact is None or fact.state != "active":
            raise CompoundMemoryError("NOT_ACTIVE", f"{handle} is not an active fact. Add it again with `line add`.")
        before = Scope() if clear else scope_of(draft, handle)
        scope = before.changed(checked_change(draft.root, change))
        if drop_unmatched:
            unmatched = unmatched_globs(draft, scope.paths)
            scope = scope.changed({"paths": [glob for glob in scope.paths if glob not in unmatched]})
        if not stage_scope(draft, handle, scope, note=fact.value):
            draft.report.note(f"{handle} already has that scope.")
        elif scope.always and "always" not in change and any(change.values()):
            draft.report.note(f"{handle} is still always on. --no-always ends that.")
    draft.report.result["handles"] = handles
