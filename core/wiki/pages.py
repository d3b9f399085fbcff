"""Wiki pages as they are read. People edit them with their own tools, so a page may have no receipt."""

import re
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename, splitext

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.digests import digest
from compound_memory.core.store.ledger import Standing, resolve
from compound_memory.core.store.models import State
from compound_memory.core.store.paths import RAW, WIKI, WIKI_INDEX
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import decode
from compound_memory.core.text.markdown import Document, parse
from compound_memory.core.wiki.topics import TOPICS, approved_view

SUFFIXES = (".md", ".markdown")
# AIWG renders its activity log beside the pages.
NOT_PAGES = (WIKI_INDEX, f"{WIKI}/log.md")

_OWN_STATUS: dict[str | None, State] = {"superseded": "superseded", "deprecated": "superseded", "rejected": "revoked"}
_AIWG_MARKER = re.compile(
    r"<!--\s*aiwg-promotion-disposition[^\n]{0,1000}?mark-(revoked|superseded|origin-unavailable)"
)
_AIWG_STATES: dict[str, State] = {
    "revoked": "revoked",
    "superseded": "superseded",
    "origin-unavailable": "origin-unavailable",
}


@dataclass(frozen=True)
class Page:
    locator: str
    text: str  # decoded, with \n line ends
    standing: Standing | None
    # A topic page that git merged has no receipt of its own, but each of its lines may have one.
    all_lines_approved: bool = False

    @cached_property
    def digest(self) -> str:
        return digest(self.text)

    @cached_property
    def document(self) -> Document:
        return parse(self.text)

    @property
    def title(self) -> str:
        return self.document.title or splitext(basename(self.locator))[0]

    @property
    def verified(self) -> bool:
        """Whether a receipt vouches for exactly this text."""
        heads = self.standing.heads if self.standing else ()
        return self.all_lines_approved or any(event.change.digest == self.digest for event in heads)

    @property
    def state(self) -> State:
        """A receipt can retire a page, and so can the page itself: an ADR's status, or AIWG's purge marker."""
        if self.standing and self.standing.state != "active":
            return self.standing.state
        if marker := _AIWG_MARKER.match(self.text):
            return _AIWG_STATES[marker[1]]
        return _OWN_STATUS.get(self.document.status, "active")


def is_page(locator: str) -> bool:
    in_wiki = locator.startswith(f"{WIKI}/") and not locator.startswith(f"{RAW}/")
    return in_wiki and locator.lower().endswith(SUFFIXES) and locator not in NOT_PAGES


def page_locators(snapshot: Snapshot) -> list[str]:
    return [locator for locator in snapshot.walk(WIKI, skip=[RAW]) if is_page(locator)]


def load_page(snapshot: Snapshot, locator: str) -> Page | None:
    """The page, or None if there is none. A link or an oversized file raises."""
    data = snapshot.read(locator) if is_page(locator) else None
    if data is None:
        return None
    text, standing = decode(data), snapshot.ledger.standings.get(locator)
    if locator.startswith(f"{TOPICS}/"):
        text, all_lines_approved = approved_view(snapshot.ledger, locator, text)
        return Page(locator, text, standing, all_lines_approved)
    return Page(locator, text, standing)


def load_pages(snapshot: Snapshot) -> tuple[list[Page], dict[str, str]]:
    """Every page, and why each of the others cannot be read."""
    pages, unreadable = [], {}
    for locator in page_locators(snapshot):
        try:
            if page := load_page(snapshot, locator):
                pages.append(page)
        except CompoundMemoryError as error:
            unreadable[locator] = error.message
    return pages, unreadable


def pages_by_origin(snapshot: Snapshot) -> dict[str, str]:
    """For each document that `wiki add` took, the newest page made of it, as it was when first asked for."""

    def load() -> dict[str, str]:
        origins = ((standing.last_meta("origin"), standing.ref) for standing in snapshot.ledger.of_kind("page"))
        return {str(origin): locator for origin, locator in origins if origin}

    return snapshot.memo("pages by origin", load)


def resolve_page(snapshot: Snapshot, wanted: str) -> str:
    wanted = wanted.replace("\\", "/").removeprefix("./")
    known = {*page_locators(snapshot), *(standing.ref for standing in snapshot.ledger.of_kind("page"))}
    locator = wanted if wanted.startswith(f"{WIKI}/") else f"{WIKI}/{wanted}"
    return resolve(locator, known, "page", "See `compound-memory wiki list`.")
