"""Wiki pages as they are read. People edit them with their own tools, so a page may have no receipt."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from posixpath import basename, splitext
from typing import Literal
from urllib.parse import unquote

from compound_memory.core.documents.converters import format_of, to_markdown
from compound_memory.core.documents.decision_status import Status
from compound_memory.core.documents.markdown import Document, parse
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.screening import Allowed
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.ledger import Standing, resolve, undone_operations
from compound_memory.core.store.models import State
from compound_memory.core.store.overrules import overruled
from compound_memory.core.store.paths import RAW, WIKI, WIKI_INDEX
from compound_memory.core.store.purged import IN_PLACE_PREFIX, is_purged_text
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import decode
from compound_memory.core.wiki.citations import lapsed_refs
from compound_memory.core.wiki.in_place import file_digest, locators_in_place, standing_in_place, whereabouts
from compound_memory.core.wiki.topics import TOPICS, page_of, read_topic, statement_ref

PageState = State | Literal["status-unclear", "conflicted"]

SUFFIXES = (".md", ".markdown")
# AIWG renders its activity log beside the pages.
NOT_PAGES = (WIKI_INDEX, f"{WIKI}/log.md")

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
    text: str  # as Markdown, with \n line ends
    digest: str
    standing: Standing | None
    verified: bool  # whether receipts vouch for exactly this text
    files: Mapping[str, str]  # what a receipt has to name to do so: each file, with its digest
    standing_statuses: Collection[str] = ()
    own_lines: int | None = None  # on a topic page, later lines come from the files of its statements
    last_bullet: Standing | None = None

    @property
    def approval(self) -> Standing | None:
        """What says who approved it. A topic that has only statements has no receipt of its own."""
        return self.standing or self.last_bullet

    @cached_property
    def document(self) -> Document:
        return parse(self.text)

    @property
    def in_place(self) -> bool:
        """Whether it is one of the project's own files, which nothing here may write."""
        return not self.locator.startswith(f"{WIKI}/")

    @property
    def origin(self) -> str | None:
        """The document that it is, or is a copy of."""
        if self.in_place:
            return self.locator
        origin = self.standing and self.standing.last_meta.get("origin")
        return str(origin) if origin else None

    @property
    def name(self) -> str:
        """Its file's name, read as Logseq writes a `/` and other signs in one."""
        stem = splitext(basename(self.locator))[0]
        return unquote((splitext(stem)[0] if format_of(stem) else stem).replace("___", "/"))

    @property
    def title(self) -> str:
        return self.document.title or self.name

    @cached_property
    def status(self) -> Status:
        return Status(self.origin or self.locator.removeprefix(f"{WIKI}/"), self.document)

    @property
    def status_key(self) -> str:
        return short(digest(self.status.wording))

    @property
    def state(self) -> PageState:
        """The page's state: a receipt can retire it, and so can its own text."""
        return self.standing.state if self.standing and self.standing.state != "active" else self.own_state

    @cached_property
    def own_state(self) -> PageState:
        """What its text says: AIWG's purge marker, a merge that is not finished, or a decision's status."""
        if marker := _AIWG_MARKER.match(self.text):
            return _AIWG_STATES[marker[1]]
        if self.document.conflict_line:
            return "conflicted"
        if (verdict := self.status.verdict) != "unclear":
            return verdict
        return "active" if self.status_key in self.standing_statuses else "status-unclear"


def is_page(locator: str) -> bool:
    """Whether a page of the wiki's folder could have this locator."""
    in_wiki = locator.startswith(f"{WIKI}/") and not locator.startswith(f"{RAW}/")
    return in_wiki and locator.lower().endswith(SUFFIXES) and locator not in NOT_PAGES


def wiki_locators(snapshot: Snapshot) -> list[str]:
    """The pages in the wiki's folder. None is read."""
    return sorted({page_of(locator) for locator in snapshot.walk(WIKI, skip=[RAW]) if is_page(locator)})


def page_locators(snapshot: Snapshot) -> list[str]:
    return [*wiki_locators(snapshot), *locators_in_place(snapshot)]


def load_page(snapshot: Snapshot, locator: str) -> Page | None:
    """The page, or None if there is none. A link, an oversized file or one that does not convert raises."""
    if not is_page(locator):
        standing = standing_in_place(snapshot, locator)
        return read_in_place(snapshot, locator, standing) if standing and standing.state != "purged" else None
    if locator.startswith(f"{TOPICS}/"):
        locator = page_of(locator)
        if (topic := read_topic(snapshot, locator)) is None:
            return None
        standing, stands = snapshot.ledger.standings.get(locator), standing_statuses(snapshot)
        page = Page(locator, topic.text, digest(topic.text), standing, topic.verified, topic.files, stands)
        return replace(page, own_lines=topic.own_lines, last_bullet=snapshot.ledger.standings.get([*topic.files][-1]))
    if (content := snapshot.read(locator)) is None:
        return None
    text, standing = decode(content), snapshot.ledger.standings.get(locator)
    if standing and is_purged_text(snapshot, standing, digest(text)):
        return None
    return _page(snapshot, locator, text, digest(text), standing)


def read_in_place(snapshot: Snapshot, locator: str, standing: Standing | None) -> Page | None:
    if (content := snapshot.read(locator)) is None:
        return None
    return _page(snapshot, locator, to_markdown(locator, content), file_digest(content), standing)


def lapsed_citations(snapshot: Snapshot, page: Page) -> list[str]:
    """What a topic page cites that no longer stands. Its text as read has none of those passages."""
    is_topic = page.locator.startswith(f"{TOPICS}/")
    return lapsed_refs(snapshot, decode(snapshot.read(page.locator) or b"")) if is_topic else []


def standing_statuses(snapshot: Snapshot) -> frozenset[str]:
    def load() -> frozenset[str]:
        events = [
            e for page in snapshot.ledger.of_kind("page") for e in page.history if "statusStands" in e.change.meta
        ]
        undone = undone_operations(snapshot.ledger.receipts.values()) if events else set()
        return frozenset(str(e.change.meta["statusStands"]) for e in events if e.receipt.operation_id not in undone)

    return snapshot.memo("standing statuses", load)


def _page(snapshot: Snapshot, locator: str, text: str, found: str, standing: Standing | None) -> Page:
    verified = any(event.change.digest == found for event in (standing.heads if standing else ()))
    return Page(locator, text, found, standing, verified, {locator: found}, standing_statuses(snapshot))


def load_pages(snapshot: Snapshot, locators: list[str] | None = None) -> tuple[list[Page], dict[str, str]]:
    """These pages or all, and why each of the others cannot be read."""
    pages, unreadable = [], {}
    for locator in page_locators(snapshot) if locators is None else locators:
        try:
            if page := load_page(snapshot, locator):
                pages.append(page)
        except CompoundMemoryError as error:
            unreadable[locator] = error.message
    return pages, unreadable


def pages_by_origin(snapshot: Snapshot) -> dict[str, str]:
    """For each document that `wiki add` took, the newest page made of it, as it was when first asked for."""

    def load() -> dict[str, str]:
        origins = ((standing.last_meta.get("origin"), standing.ref) for standing in snapshot.ledger.of_kind("page"))
        return {str(origin): locator for origin, locator in origins if origin}

    return snapshot.memo("pages by origin", load)


def resolve_page(snapshot: Snapshot, wanted: str) -> str:
    wanted = wanted.replace("\\", "/").removeprefix("./")
    known = {*page_locators(snapshot), *(standing.ref for standing in snapshot.ledger.of_kind("page"))}
    locator = wanted if wanted in known or wanted.startswith(f"{WIKI}/") else f"{WIKI}/{wanted}"
    return page_of(resolve(locator, known, "page", "See `compound-memory wiki list`."))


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


def allowed_in(snapshot: Snapshot, page: Page) -> list[Allowed]:
    """The stretches for which a guard is overruled: the whole page or single statements, until they are edited."""
    allowed = [Allowed(guard, 0, len(page.text)) for guard in overruled(snapshot, page.locator, page.digest)]
    start = 0
    for line in page.text.split("\n") if page.locator.startswith(f"{TOPICS}/") else ():
        ref = statement_ref(page.locator, line.removeprefix("- ").rpartition(" ^")[0])
        end = start + max(0, line.rfind(" ^"))
        allowed += [Allowed(guard, start, end) for guard in overruled(snapshot, ref)]
        start += len(line) + 1
    return allowed
