"""The scope that a claim's source suggests. What is malformed is left out, since the claim is still worth review."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.line.scopes import MAX_PATHS, Scope, checked_scope, unmatched_globs
from compound_memory.core.store.snapshot import Snapshot


def suggested_scope(root: Path, paths: Sequence[str], when: str | None, always: bool = False) -> Scope:
    globs: list[str] = []
    for path in paths[:MAX_PATHS]:
        with suppress(CompoundMemoryError):
            globs += checked_scope(root, [path]).paths
    cue = None
    with suppress(CompoundMemoryError):
        cue = checked_scope(root, when=when).when
    return Scope(tuple(dict.fromkeys(globs))[:MAX_PATHS], cue, always)


def within_project(snapshot: Snapshot, scope: Scope) -> Scope:
    """The scope less paths that match no file here. A conversation often gives only the end of a path."""
    forms = [(path, f"**/{path}") for path in scope.paths]
    unmatched = unmatched_globs(snapshot, {glob for pair in forms for glob in pair})
    found = (next((glob for glob in pair if glob not in unmatched), None) for pair in forms)
    return Scope(tuple(dict.fromkeys(filter(None, found))), scope.when, scope.always)
