"""The fields of a form in which a scope is given."""

from collections.abc import Sequence
from itertools import pairwise

from compound_memory.app.console.dialogs import Field
from compound_memory.app.console.state import StoreApp
from compound_memory.core.service.results import Scope, ScopeChange

# For each key of a scope: its label and its note.
_LABELS = {
    "paths": ("Paths", "served when an agent touches these: src/**/*.py, docs"),
    "when": ("When", "served at this moment: adding a migration"),
    "always": ("Always", "served at every session's start; Space turns it"),
    "before": ("Before", "told before such commands: git push ;; npm publish"),
    "finishing": ("Finishing", "told before a turn that changed files ends"),
    "forbidCommand": ("Forbid command", "these break it: git push main ;; gh pr create !--draft"),
    "forbidText": ("Forbid text", "adding these breaks it: console.log( ;; as any"),
    "requireRun": ("Require run", "these must run after files change: make test"),
}
# A pattern can hold a comma, or end in a semicolon.
_BETWEEN_PATTERNS = " ;; "


def scope_fields(scope: Scope) -> list[Field]:
    fields = []
    for key, value in scope.to_json().items():
        label, note = _LABELS[key]
        if isinstance(value, bool):
            fields.append(Field(label, "on" if value else "", note, is_optional=True, is_switch=True, is_inline=True))
        else:
            between = ", " if key == "paths" else _BETWEEN_PATTERNS
            text = between.join(value) if isinstance(value, list) else str(value or "")
            fields.append(Field(label, text, note, is_optional=True, is_inline=True))
    return fields


def given_scope(values: Sequence[str]) -> ScopeChange:
    """The scope in the last values of a form."""
    given = Scope().to_json()
    for key, text in zip(given, values[-len(given) :], strict=True):
        if isinstance(given[key], bool):
            given[key] = bool(text)
        elif text.strip():
            given[key] = text.split(_BETWEEN_PATTERNS) if isinstance(given[key], list) else text.strip()
    return given


async def past_pauses(app: StoreApp, values: Sequence[str]) -> list[str]:
    """What the form's patterns would have paused in the user's past sessions, with one example each."""
    given = given_scope(values)
    if not Scope.from_json(given).patterns():
        return []
    lines = await app.call(lambda service: service.triage.past_pauses(given), thread="past")
    return [line for above, line in pairwise(["", *lines]) if not (above.startswith(" ") and line.startswith(" "))]
