"""The three fields in which a scope is given."""

from collections.abc import Sequence

from compound_memory.app.console.dialogs import Field
from compound_memory.core.results import GivenScope


def scope_fields(scope: GivenScope | None = None) -> list[Field]:
    scope = scope or {"paths": [], "when": "", "always": False}
    return [
        Field(
            "Paths",
            ", ".join(scope["paths"]),
            "served when an agent touches these: src/**/*.py, docs",
            is_optional=True,
        ),
        Field("When", scope["when"], "served at this moment: adding a migration", is_optional=True),
        Field(
            "Always",
            "on" if scope["always"] else "",
            "served at every session's start; Space turns it",
            is_optional=True,
            is_switch=True,
        ),
    ]


def given_scope(values: Sequence[str]) -> GivenScope:
    """From the last three values of a form."""
    paths, when, always = values[-3:]
    return {"paths": [paths] if paths.strip() else [], "when": when.strip(), "always": bool(always)}
