"""What follows every receipt."""

from contextlib import closing, suppress

from compound_memory.core.aiwg.log_view import refresh_log
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.history.log import log, logged
from compound_memory.core.hooks.hook_log import clear_skips
from compound_memory.core.intake.moving import note_root
from compound_memory.core.store import catalog
from compound_memory.core.store.models import Receipt
from compound_memory.core.store.personal import halves_of
from compound_memory.core.store.places import note_place
from compound_memory.core.store.purges_seen import is_behind
from compound_memory.core.store.snapshot import Snapshot, TeamSnapshot, snapshot_of
from compound_memory.core.store.tables import candidates
from compound_memory.core.store.workspace import Workspace

# A writer spares the next hook the update of the index. With more facts than this, every write would wait too long.
INDEXED_BY_WRITER = 3000


def refresh_derived(workspace: Workspace, receipt: Receipt) -> list[str]:
    """Bring what is derived from shared memory up to date. It runs under the lock."""
    if workspace.paths.in_git:
        note_place(workspace.paths.private, workspace.root, workspace.paths.folder)
    note_root(workspace.paths)
    _refresh_log(workspace, receipt)
    if receipt.operation == "sessions-sync":
        clear_skips(workspace.paths, "intake")
    if not (receipt.changes or receipt.operation == "purge"):
        with closing(snapshot_of(workspace)) as snapshot:
            _follow_purges(snapshot)
        return []
    from compound_memory.core.aiwg.views import refresh_views
    from compound_memory.core.candidates.candidate import OPEN
    from compound_memory.core.candidates.comparing import refresh_links
    from compound_memory.core.candidates.known_index import KnownIndex
    from compound_memory.core.index.claims import keep_up
    from compound_memory.core.wiki.index import refresh_index

    with closing(snapshot_of(workspace)) as snapshot:
        _follow_purges(snapshot)
        notes = refresh_views(snapshot)
        if receipt.operation == "purge" or any(change.kind == "page" for change in receipt.changes):
            refresh_index(snapshot)
        KnownIndex(snapshot, keep=True)
        if candidates.any_in_states(snapshot, OPEN):
            with catalog.transaction(workspace.paths) as connection:
                snapshot.use_catalog(connection)
                refresh_links(snapshot, connection)
        is_small = snapshot.ledger.at_most("fact") <= INDEXED_BY_WRITER
    with suppress(CompoundMemoryError):  # Whoever next asks for a pack is told.
        if is_small or receipt.operation == "purge":
            keep_up(workspace.paths, workspace.home, workspace.clock())
    return notes


def _follow_purges(snapshot: Snapshot) -> None:
    if is_behind(snapshot):
        from compound_memory.core.index.pulled_purges import follow_purges

        follow_purges(snapshot)


def _refresh_log(workspace: Workspace, receipt: Receipt) -> None:
    """Add this receipt to the log view. A log that cannot be read is not ours, and is left alone."""
    with closing(TeamSnapshot(workspace)) as snapshot, suppress(CompoundMemoryError):
        receipt = halves_of(receipt)[0] if receipt.is_personal else receipt
        latest = logged("", receipt, shared=False)
        refresh_log(snapshot, latest, receipt.file_name(), lambda: log(snapshot)["items"][::-1])
