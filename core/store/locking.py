"""The one writer's lock, and the private writes that take it without an operation."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager

from compound_memory.core.store import catalog
from compound_memory.core.store.files import busy, plain_errors
from compound_memory.core.store.journal import Transaction, read_journal
from compound_memory.core.store.snapshot import Snapshot, snapshot_of
from compound_memory.core.store.tables import Connection
from compound_memory.core.store.workspace import Workspace


@contextmanager
def locked(workspace: Workspace) -> Iterator[None]:
    """Be the only writer, with any interrupted operation finished or rolled back."""
    with plain_errors():
        snapshot_of(workspace).close()  # A newer format is refused before anything is created.
        with _acquire(workspace):
            if journal := read_journal(workspace.paths):
                Transaction(workspace.paths, workspace.home, journal).recover()
            yield


def _acquire(workspace: Workspace) -> AbstractContextManager[object]:
    from filelock import FileLock, Timeout

    workspace.paths.make_private()
    lock = FileLock(workspace.paths.private / "lock")
    try:
        held = lock.acquire(timeout=workspace.lock_seconds, poll_interval=0.01)
    except Timeout:
        raise busy() from None
    if workspace.paths.follow_move():  # while we waited
        lock.release()
        return _acquire(workspace)
    return held


@contextmanager
def writing_catalog(workspace: Workspace) -> Iterator[tuple[Snapshot, Connection]]:
    """A private write that needs no confirmation. The snapshot's queries see the open transaction."""
    snapshot_of(workspace).require_set_up()
    with locked(workspace), closing(snapshot_of(workspace)) as snapshot:
        catalog.probe(snapshot)
        snapshot.set_aside_damaged_catalog()
        with catalog.transaction(workspace.paths) as connection:
            snapshot.use_catalog(connection)
            yield snapshot, connection
