"""The scope that a claim's source suggests. What is malformed is left out, since the claim is still worth review."""

from contextlib import suppress
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.line.scopes import MAX_PATHS, checked_scope, unmatched_globs
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.scope import Scope, joined


def suggested_scope(root: Path, given: Scope) -> Scope:
    sound = []
    for key, value in given.cut_to(MAX_PATHS).to_json().items():
        for part in [[text] for text in value] if isinstance(value, list) else [value]:
            with suppress(CompoundMemoryError):
                sound.append(checked_scope(root, Scope.from_json({key: part})))
    return joined(sound).cut_to(MAX_PATHS)


def within_project(snapshot: Snapshot, scope: Scope) -> Scope:
    """The scope less paths that match no file here. A conversation often gives only the end of a path."""
    forms = [(path, f"**/{path}") for path in scope.paths]
    unmatched = unmatched_globs(snapshot, {glob for pair in forms for glob in pair})
    found = (next((glob for glob in pair if glob not in unmatched), None) for pair in forms)
    return scope.changed({"paths": list(dict.fromkeys(filter(None, found)))})
