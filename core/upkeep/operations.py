"""Binding a planner to a workspace, and what follows every receipt."""

from collections.abc import Callable
from contextlib import closing
from typing import Concatenate, ParamSpec

from compound_memory.core.activation.hook_log import clear_skips
from compound_memory.core.store import catalog
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.models import Receipt
from compound_memory.core.store.operation import Operation
from compound_memory.core.store.workspace import Workspace

P = ParamSpec("P")


def operation(
    workspace: Workspace,
    reason: str | None,
    planner: Callable[Concatenate[Draft, P], object],
    /,
    *arguments: P.args,
    **options: P.kwargs,
) -> Operation:
    """`planner(draft, *arguments, **options)` as an operation. Only `use` runs in a folder that is not set up."""

    def plan(draft: Draft) -> None:
        if planner.__name__ != "plan_use":
            draft.require_set_up()
        planner(draft, *arguments, **options)

    # An applied id is a duplicate only beside the request that it was made for.
    request = short(digest(repr((planner.__name__, arguments, sorted(options.items())))))
    return Operation(workspace, plan, request=request, reason=reason, afterwards=_catch_up)


def _catch_up(workspace: Workspace, receipt: Receipt) -> list[str]:
    """Bring what is derived from shared memory up to date. It runs under the lock."""
    if receipt.operation == "sessions-sync":
        clear_skips(workspace.paths, "intake")
    if not (receipt.changes or receipt.operation == "purge"):
        return []
    from compound_memory.core.aiwg.views import refresh_views
    from compound_memory.core.candidates.links import refresh_links, uncompared_refs
    from compound_memory.core.wiki.index import refresh_index

    with closing(workspace.snapshot()) as snapshot:
        notes = refresh_views(snapshot)
        if receipt.operation == "purge" or any(change.kind == "page" for change in receipt.changes):
            refresh_index(snapshot)
        if uncompared_refs(snapshot):
            with catalog.transaction(workspace.paths) as connection:
                snapshot.use_catalog(connection)
                refresh_links(snapshot, connection)
    return notes
