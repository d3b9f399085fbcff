"""A purge that came through git: this machine forgets what it had derived from the erased words."""

import sqlite3
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from compound_memory.core.aiwg.views import refresh_views
from compound_memory.core.candidates.proposals import forget_candidates, resting_on
from compound_memory.core.candidates.wordings import lapsed_wordings
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.facts import handle_for
from compound_memory.core.store import catalog
from compound_memory.core.store.journal import sweep
from compound_memory.core.store.locking import locked
from compound_memory.core.store.purged import is_among, purges, was_erased
from compound_memory.core.store.purges_seen import is_behind, note_purges, seen_purges
from compound_memory.core.store.snapshot import PinnedPaths, Snapshot, snapshot_of
from compound_memory.core.store.tables import asked, candidates, page_images, quotes, sessions, verdicts
from compound_memory.core.wiki.citations import cited_as
from compound_memory.core.wiki.index import refresh_index
from compound_memory.core.wiki.topics import REF_PREFIX


def follow_purges_if_free(snapshot: Snapshot, keep: Path | None = None) -> None:
    """`follow_purges` for readers, who never wait or fail for it. `keep` is an index that is already clean."""
    if not (isinstance(snapshot.paths, PinnedPaths) or snapshot.paths.journal.exists()) and is_behind(snapshot):
        workspace = replace(snapshot.workspace, lock_seconds=0)
        with suppress(CompoundMemoryError), locked(workspace), closing(snapshot_of(workspace)) as current:
            follow_purges(current, keep)


def follow_purges(snapshot: Snapshot, keep: Path | None = None) -> None:
    """Clear the words of newly pulled purges from views, indexes and the catalog. The caller holds the lock."""
    if purges(snapshot.ledger).keys() - seen_purges(snapshot):
        refresh_views(snapshot, afresh=True)
        refresh_index(snapshot)
        try:
            _clean_catalog(snapshot)
        except sqlite3.DatabaseError as error:
            if not catalog.is_corruption(error):
                raise
        sweep(snapshot.paths.private, keep)
    if is_behind(snapshot):
        note_purges(snapshot)


def _clean_catalog(snapshot: Snapshot) -> None:
    """Clear what was purged elsewhere from the catalog. This person's own transcripts stay: `status` names them."""
    if not snapshot.paths.catalog.exists():
        return
    erased = {standing.ref for standing in snapshot.ledger.standings.values() if was_erased(standing)}
    cited = {source for own in quotes.sources_by_candidate(snapshot).values() for source in own}
    gone = {source for source in cited if is_among(source, snapshot.purged)} - {*sessions.ids(snapshot)}
    unwanted = resting_on(snapshot, gone) | {
        row["candidate_id"]
        for row in candidates.listed(snapshot)
        if row["candidate_id"] in snapshot.purged
        or any(snapshot.ledger.state_of(handle_for(row["assertion"], own)) == "purged" for own in (False, True))
    }
    lapsed = lapsed_wordings(snapshot)
    with catalog.transaction(snapshot.paths) as connection:
        forget_candidates(connection, unwanted)
        for source in gone:
            quotes.remove_source(connection, source)
        for ref in erased:
            page_images.remove(connection, ref)
            page_images.remove_holding(connection, cited_as(ref).removeprefix(REF_PREFIX))
        asked.forget_replies(connection)
        verdicts.remove(connection, lapsed)
        has_changed = connection.total_changes
    if has_changed:
        catalog.vacuum(snapshot.paths)
