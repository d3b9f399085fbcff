"""A document in place as evidence. It has no raw copy, so a quote names the document itself."""

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.purged import IN_PLACE_PREFIX
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.secrets import redact
from compound_memory.core.wiki.in_place import whereabouts
from compound_memory.core.wiki.pages import load_page


def text_in_place(snapshot: Snapshot, source: str) -> str | None:
    """The redacted text of a document in place as it is now; None if `source` names none that can be read."""
    if not source.startswith(IN_PLACE_PREFIX):
        return None
    locator = source.removeprefix(IN_PLACE_PREFIX)
    try:
        page = load_page(snapshot, whereabouts(snapshot).get(locator) or locator)
    except CompoundMemoryError:
        return None
    return redact(page.text) if page else None
