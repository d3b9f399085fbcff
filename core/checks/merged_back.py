"""Words that a purge erased, and that a merge with another branch brought back."""

from contextlib import suppress

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.sources import load_sources
from compound_memory.core.store.digests import digest
from compound_memory.core.store.ledger import Standing
from compound_memory.core.store.models import ERASED, SCOPE_PREFIX
from compound_memory.core.store.paths import RAW, RECORD_PREFIXES
from compound_memory.core.store.purged import escaped_purge, is_among, is_purged_text, was_erased
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import sessions
from compound_memory.core.text.decoding import decode
from compound_memory.core.wiki.pages import is_page
from compound_memory.core.wiki.topics import topic_files_without


def leftover_files(snapshot: Snapshot, standing: Standing) -> list[str]:
    ref = standing.ref
    if standing.kind == "source":
        is_back = ref.startswith(f"{RAW}/") and is_among(ref, snapshot.purged) and _content(snapshot, ref) is not None
        return [ref] if is_back else []
    if standing.kind in ("scope", "dismissal") or not (was_erased(standing) or escaped_purge(snapshot, standing)):
        return []
    if standing.kind == "page":
        content = _content(snapshot, ref) if is_page(ref) else None
        return [ref] if content and is_purged_text(snapshot, standing, digest(decode(content))) else []
    scope = snapshot.ledger.standings.get(SCOPE_PREFIX + ref)
    paths = {event.change.path or "" for event in (*standing.history, *(scope.history if scope else ()))}
    records = [
        path for path in paths if path.startswith(RECORD_PREFIXES) and snapshot.parsed(path)[1] not in (None, ERASED)
    ]
    return [*sorted(records), *topic_files_without(snapshot, ref)]


def purged_elsewhere(snapshot: Snapshot) -> list[str]:
    """Sessions and private documents that a teammate purged, and that this machine still has."""
    if not snapshot.purged:
        return []
    private = [one.ref for one in load_sources(snapshot) if one.private_path and one.digest in snapshot.purged]
    return [name for name in sessions.ids(snapshot) if name in snapshot.purged] or private


def _content(snapshot: Snapshot, locator: str) -> bytes | None:
    with suppress(CompoundMemoryError):
        return snapshot.read(locator)
    return None
