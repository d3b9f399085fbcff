"""The cold path: says which sources each index holds, and loads the ones that changed from their owners."""

import json
import sysconfig
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from compound_memory.core.documents.converters import format_of
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.index.claims_update import purges_in
from compound_memory.core.index.curated import assume_rivals, page_document
from compound_memory.core.index.database import WATCHED, WATCHED_STAMP
from compound_memory.core.index.document import Document, unreadable
from compound_memory.core.index.evidence import brief_document, session_documents, session_stamps
from compound_memory.core.index.fortemi import graph_hints
from compound_memory.core.index.indexing import Refresh
from compound_memory.core.index.profile import profile_document
from compound_memory.core.index.scan import stamp_files, stamp_watched
from compound_memory.core.index.tables import PURGES
from compound_memory.core.outputs.registrations import load_outputs
from compound_memory.core.store.git import ask_git
from compound_memory.core.store.paths import Paths
from compound_memory.core.store.snapshot import Snapshot, snapshot_of
from compound_memory.core.store.workspace import Workspace
from compound_memory.core.text.visible import visible
from compound_memory.core.wiki.in_place import locators_in_place, standing_in_place, whereabouts
from compound_memory.core.wiki.pages import is_page, load_page, standing_statuses
from compound_memory.core.wiki.topics import TOPICS, page_of

FILES = "files"


def snapshot_at(paths: Paths, home: Path, now: datetime) -> Snapshot:
    workspace = Workspace(paths, {"COMPOUND_MEMORY_HOME": str(home)}, lambda: now)
    return snapshot_of(workspace)


def refresh_pages(snapshot: Snapshot, claims: str, rivals: str, files: dict[str, str]) -> Refresh:
    """The refresh of the pages' index. `claims` changes when any claim does; `rivals` are from their index."""
    assume_rivals(snapshot, json.loads(rivals))
    hints, withhold = graph_hints(snapshot), snapshot.settings.context.withhold_unreviewed
    # A file's name need not be text, and SQLite takes nothing else.
    watched, watch_notes = _watch(snapshot)
    pages = dict(watched)
    for file in sorted(filter(lambda name: is_page(name) or name.endswith("/"), files)):
        pages[page_of(file)] = pages.get(page_of(file), "") + files[file]
    locators = {ascii(locator): locator for locator in pages}
    statuses = sorted(standing_statuses(snapshot))

    def stamp(locator: str) -> str:
        standing = standing_in_place(snapshot, locator) or snapshot.ledger.standings.get(locator)
        # Without a change to a topic page, its statements can come into dispute and the facts it cites be retired.
        cited = claims if locator.startswith(TOPICS) else None
        receipts = standing and standing.receipt_ids
        return ascii((pages[locator], receipts, withhold, hints.get(locator), cited, statuses))

    def load(name: str) -> Iterable[Document]:
        return _page_documents(snapshot, locators[name], hints.get(locators[name]))

    stamps = {name: stamp(locator) for name, locator in locators.items()}
    return Refresh(stamps, load, {PURGES: purges_in(snapshot)} | watch_notes, reads_only_files=True)


def _watch(snapshot: Snapshot) -> tuple[dict[str, str], dict[str, str]]:
    """A stamp for each document in place, and the notes by which the warm path sees that one has changed."""
    known = ((name, standing_in_place(snapshot, name)) for name in locators_in_place(snapshot))
    served = [name for name, standing in known if standing and standing.state == "active"]
    # One that is missing may come back, or turn out to be renamed once git is told.
    missing = list(whereabouts(snapshot))
    git_index = (ask_git(snapshot.root, "rev-parse", "--git-path", "index") or "").splitlines() if missing else []
    # Installing the extra makes a document readable without a change to it.
    libraries = [sysconfig.get_path("purelib")] if any(map(format_of, served)) else []
    names = [*served, *missing, *git_index, *libraries]
    notes = {WATCHED: json.dumps(names) if names else "", WATCHED_STAMP: stamp_watched(snapshot.root, names)}
    return {name: stamp_files(snapshot.root / name, *(libraries if format_of(name) else ())) for name in served}, notes


def refresh_evidence(snapshot: Snapshot, files: str) -> Refresh:
    def load(name: str) -> Iterable[Document]:
        if name != FILES:
            return session_documents(snapshot, name)
        briefs = (brief_document(snapshot, output) for output in load_outputs(snapshot))
        return filter(None, [profile_document(snapshot), *briefs])

    return Refresh({FILES: files, **session_stamps(snapshot)}, load, {PURGES: purges_in(snapshot)})


def _page_documents(snapshot: Snapshot, locator: str, hint: str | None) -> list[Document]:
    shown = visible(locator)
    if locator.endswith("/"):
        return [unreadable(shown, f"{shown} is a link or cannot be listed. Make it a readable folder.")]
    if any("\ud800" <= character <= "\udfff" for character in locator):
        return [unreadable(shown, f"The name of {shown} is not UTF-8. Rename it.")]
    try:
        page = load_page(snapshot, locator)
    except CompoundMemoryError as error:
        return [unreadable(shown, error.message)]
    return [page_document(snapshot, page, hint)] if page else []
