"""Curated memory as documents: line facts, canonical entries, wiki pages and the user's two files."""

import stat
from collections.abc import Sequence
from datetime import UTC, datetime
from posixpath import basename, splitext

from compound_memory.core.candidates.disputes import disputes
from compound_memory.core.candidates.known import known_claims
from compound_memory.core.documents.converters import PDF, format_of
from compound_memory.core.documents.converters.page_headings import page_starts
from compound_memory.core.documents.decision_status import status_of
from compound_memory.core.documents.markdown import parse
from compound_memory.core.entries.entries import Entry
from compound_memory.core.facts.facts import Fact
from compound_memory.core.guards.screening import Allowed
from compound_memory.core.index import fortemi
from compound_memory.core.index.document import CITED_HANDLE, Document, Provenance, unreadable
from compound_memory.core.index.doubts import without_doubted
from compound_memory.core.index.scan import user_file
from compound_memory.core.index.screening import objection, screened, screened_sources
from compound_memory.core.store.digests import digest, short, timestamp
from compound_memory.core.store.ledger import Standing
from compound_memory.core.store.overrules import overruled
from compound_memory.core.store.paths import WIKI
from compound_memory.core.store.snapshot import MAX_FILE_BYTES, Snapshot
from compound_memory.core.text.decoding import decode
from compound_memory.core.wiki.copies import original_of
from compound_memory.core.wiki.pages import Page, allowed_in
from compound_memory.core.wiki.topics import REF_PREFIX as STATEMENT_PREFIX
from compound_memory.core.wiki.topics import TOPICS

_RIVALS = "rivals' locators"


def fact_document(snapshot: Snapshot, fact: Fact) -> Document:
    return Document(
        locator=fact.locator,
        source_ref=fact.locator,
        kind="fact",
        tier="line",
        text=fact.value,
        digest=fact.digest,
        state=fact.state,
        freshness=fact.standing.latest.receipt.completed_at,
        provenance=provenance(fact.standing, fact.sources),
        indivisible=True,
        allowed=_allowed(snapshot, fact.handle, fact.value),
        withheld=retired(fact.state),
        extra={
            "citation": f"line-memory:{fact.handle[:CITED_HANDLE]}",
            "anchors": [*fact.anchors],
            "disputedWith": _rivals(snapshot).get(fact.handle),
        },
    )


def entry_document(snapshot: Snapshot, entry: Entry) -> Document:
    record = entry.record
    return Document(
        locator=entry.locator,
        source_ref=entry.locator,
        kind="canonical",
        tier="line",
        text=entry.value,
        digest=entry.digest,
        state=entry.state,
        freshness=entry.standing.latest.receipt.completed_at,
        provenance=provenance(entry.standing, [record.source_ref]),
        title=record.key,
        allowed=_allowed(snapshot, entry.entry_id, entry.value),
        withheld=retired(entry.state),
        extra={
            "citation": f"canonical:{short(entry.entry_id, 12)}",
            "expiresAt": entry.expires_at,
            "reviewAt": entry.terms.review_at,
            "disputedWith": _rivals(snapshot).get(entry.entry_id),
        },
    )


def page_ref(locator: str) -> str:
    return f"wiki:{short(digest(locator))}"


def page_document(snapshot: Snapshot, page: Page, hint: str | None = None) -> Document:
    """A page as a document to index. `hint` is what a current project graph says of it."""
    parsed, name = page.document, splitext(page.locator.removeprefix(f"{WIKI}/"))[0]
    if reason := objection(page.locator):
        return unreadable(
            page_ref(page.locator), f"The name of the page {page_ref(page.locator)} is {reason}. Rename it."
        )
    unwanted = snapshot.settings.context.withhold_unreviewed and not page.verified
    tags = parsed.front_matter.get("tags")
    words = [
        name,
        *{page.name} - {basename(name)},
        *parsed.aliases,
        *(tags if isinstance(tags, list) else [tags]),
        hint,
    ]
    try:
        modified = _modified((snapshot.root / [*page.files][-1]).stat().st_mtime)
    except OSError:
        modified = None
    return Document(
        locator=page.locator,
        source_ref=page_ref(page.locator),
        kind="page",
        tier="wiki",
        text=without_doubted(snapshot, page.text) if page.locator.startswith(TOPICS) else page.text,
        digest=page.digest,
        state="stale" if page.state == "active" and status_of(parsed) == "stale" else page.state,
        verified=page.verified,
        freshness=modified,
        provenance=provenance(page.approval if page.verified else None, parsed.sources),
        title=(parsed.title or (page.name if page.status.lines else ""))[:300],
        keywords=" ".join(word for word in words if isinstance(word, str))[:2000],
        body_start=parsed.body_start,
        contradiction_lines=parsed.contradiction_lines,
        allowed=allowed_in(snapshot, page),
        withheld=retired(page.state) or ("unreviewed" if unwanted else None),
        extra={
            "backend": None if hint is None else fortemi.BACKEND,
            "disputedBullets": _bullets(snapshot, page),
            "neverApproved": page.approval is None,
            "places": places_in(page),
            "original": (original := original_of(snapshot, page)) and (original.locator, original.digests),
        },
    )


def user_document(snapshot: Snapshot, name: str) -> Document | None:
    """The user's `self` or `operator` file as a document. No receipt of a project speaks for it."""
    path, locator = user_file(snapshot.workspace.home, name), f"agent-memory:{name}"
    try:
        status = path.lstat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE_BYTES:
            return unreadable(locator, f"{path} is a link, or not an ordinary text file. Replace it with one.")
        text = decode(snapshot.user_files.get(f"memory/{name}.md") or path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        return unreadable(locator, f"{path} cannot be read: {error.strerror}. Fix its permissions.")
    parsed = parse(text)
    return Document(
        locator=locator,
        source_ref=locator,
        kind="agent-memory",
        tier="line",
        text=text,
        digest=digest(text),
        scope="agent",
        freshness=_modified(status.st_mtime),
        provenance={"sources": [f"memory/{name}.md"]},
        body_start=parsed.body_start,
        contradiction_lines=parsed.contradiction_lines,
    )


def retired(state: str) -> str | None:
    return None if state == "active" else state


def provenance(standing: Standing | None, sources: Sequence[str]) -> Provenance:
    found: Provenance = {"sources": screened_sources(sources)}
    if standing:
        receipt = standing.latest.receipt
        found["reviewer"] = screened(receipt.reviewer)
        found["approvedAt"], found["operationId"] = receipt.completed_at, receipt.operation_id
    return found


def _allowed(snapshot: Snapshot, ref: str, value: str) -> list[Allowed]:
    return [Allowed(guard, 0, len(value)) for guard in overruled(snapshot, ref)]


def assume_rivals(snapshot: Snapshot, rivals: dict[str, list[str]]) -> None:
    """Give the snapshot the rivals that an index has kept, which spares comparing every claim again."""
    snapshot.memo(_RIVALS, lambda: rivals)


def _rivals(snapshot: Snapshot) -> dict[str, list[str]]:
    """For the ref of each claim in an open finding, the locators of its rivals."""

    def find() -> dict[str, list[str]]:
        claims = known_claims(snapshot)
        return {ref: sorted({claims[rival].locator for rival in refs}) for ref, refs in disputes(snapshot).items()}

    return snapshot.memo(_RIVALS, find)


def _bullets(snapshot: Snapshot, page: Page) -> dict[str, list[str]]:
    """The rivals of each disputed statement on a topic page, by the block id that ends its bullet."""
    if not page.locator.startswith(TOPICS):
        return {}
    marked = {ref.replace(STATEMENT_PREFIX, "^"): rivals for ref, rivals in _rivals(snapshot).items()}
    return {block: rivals for block, rivals in marked.items() if block.startswith("^") and block in page.text}


def _modified(seconds: float) -> str:
    return timestamp(datetime.fromtimestamp(max(0, seconds), UTC))


def places_in(page: Page) -> list[tuple[int, str]]:
    """From each of these lines on, what to cite in place of the page and its lines."""
    form = format_of(page.origin or "")
    if form is PDF:
        return [(line, f"{page.locator}#page={number}") for line, number in page_starts(page.text)]
    if form and page.in_place and not form.keeps_lines:
        return [(1, page.locator)]
    if page.own_lines is not None:
        return [(page.own_lines + 1, page.locator.removesuffix(".md") + "/")]
    return []
