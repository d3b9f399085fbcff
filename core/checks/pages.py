"""Findings about wiki pages. What is amiss in the text of a document in place is a note: it is not ours to gate."""

import os
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from compound_memory.core.checks.finding import Finding, confirm_again, retire
from compound_memory.core.checks.records import SECRET
from compound_memory.core.checks.references import citations, content_of, stale_handles, stamp_of
from compound_memory.core.checks.results import Remedy, Severity
from compound_memory.core.documents.converters import to_markdown
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.scopes import project_files
from compound_memory.core.guards.screening import secrets_left
from compound_memory.core.store.paths import WIKI
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.visible import counted
from compound_memory.core.wiki.copies import original_of
from compound_memory.core.wiki.drift import has_drifted
from compound_memory.core.wiki.links import LinkGraph, project_path
from compound_memory.core.wiki.pages import Page, allowed_in, is_page, lapsed_citations, load_pages


def page_findings(snapshot: Snapshot) -> Iterator[Finding]:
    loaded, unreadable = load_pages(snapshot)
    for locator, why in unreadable.items():
        yield Finding("invalid-record", "warning" if is_page(locator) else "note", (locator,), why)
    graph = LinkGraph(loaded)
    for page in loaded:
        found = list(_of_page(snapshot, page, graph))
        if not found and page.state == "active" and page.approval is None:
            own, detail = page.locator, "Nobody ever approved this page, so hooks leave it out."
            found = [Finding("unvouched-record", "note", (own,), detail, (confirm_again(own), retire(own)))]
        yield from found
    yield from _names_alike(loaded)
    for standing in snapshot.ledger.of_kind("page"):
        is_lost = is_page(standing.ref) and not os.path.lexists(snapshot.root / standing.ref)
        if standing.state == "active" and is_lost and snapshot.read(standing.ref) is None:
            detail = "A receipt vouches for this page, and it is gone."
            yield Finding("orphan-locator", "warning", (standing.ref,), detail, (retire(standing.ref),))


def _of_page(snapshot: Snapshot, page: Page, graph: LinkGraph) -> Iterator[Finding]:
    is_retired = page.standing is not None and page.standing.state != "active"
    if not (page.in_place and is_retired):
        yield from _secrets(snapshot, page)
    if page.state == "active":
        found = _served_page(snapshot, page, graph)
        yield from (replace(finding, severity="note") for finding in found) if page.in_place else found
    elif not is_retired:
        yield from _withheld_page(page)
    if not is_retired:
        yield from _outdated(snapshot, page)


def _secrets(snapshot: Snapshot, page: Page) -> Iterator[Finding]:
    if not (secrets := secrets_left(page.text, allowed_in(snapshot, page))):
        return
    own, line = (page.locator,), page.text.count("\n", 0, secrets[0].start) + 1
    if page.in_place:
        yield Finding("secret", "warning", own, SECRET, (retire(page.locator),), page.digest, line)
    else:
        yield Finding(
            "secret", "error", own, SECRET, (Remedy("Redact the page", "wiki redact", own),), page.digest, line
        )


def _withheld_page(page: Page) -> Iterator[Finding]:
    own = (page.locator,)
    if page.state == "conflicted":
        detail = "It has git's conflict markers, so it is not served. Finish the merge in this file."
        yield Finding("invalid-record", "warning", own, detail, inputs=page.digest, line=page.document.conflict_line)
    elif page.state == "status-unclear":
        detail = "Its status is not one that says a decision stands, so it is not served."
        stands = Remedy("Serve the records with this status", "vouch", own)
        yield Finding("unvouched-record", "note", own, detail, (retire(page.locator), stands), page.status_key)


def _served_page(snapshot: Snapshot, page: Page, graph: LinkGraph) -> Iterator[Finding]:
    document, own = page.document, (page.locator,)
    if document.problem:
        detail = f"Its front matter cannot be read at line {document.problem.line}. The page is left as it is."
        yield Finding("invalid-record", "note", own, detail, inputs=page.digest, line=document.problem.line)
    if document.contradiction_lines:
        detail = "It has a [!contradiction] marker. Settle it and remove the marker."
        line = document.contradiction_lines[0]
        yield Finding("contradiction", "warning", own, detail, (retire(page.locator),), page.digest, line)
    links = graph.broken.get(page.locator, ())
    if broken := [link for link in links if not _is_in_project(snapshot, project_path(page, link))]:
        lines = ", ".join(str(number) for number in list(dict.fromkeys(link.line for link in broken))[:10])
        targets = sorted({link.target for link in broken})
        detail = f"{counted(len(broken), 'link leads', 'links lead')} to no page, at line {lines}."
        words = f"It links to {', '.join(targets[:10])}, which the wiki does not have."
        yield Finding("orphan-locator", "warning", own, detail, inputs=targets, line=broken[0].line, in_words=words)
    if not page.verified and (snapshot.settings.context.withhold_unreviewed or page.in_place):
        detail = "Nobody vouched for this text, so the settings withhold it."
        if not snapshot.settings.context.withhold_unreviewed:
            detail = "It was edited since someone vouched for it, so it is served marked as unreviewed."
        yield Finding("unvouched-record", "note", own, detail, (confirm_again(page.locator),), page.digest)
    if lapsed := lapsed_citations(snapshot, page):
        detail = (
            f"Passages that cite {counted(len(lapsed), 'retired fact')} are not served. `maintain` offers a redraft."
        )
        yield Finding("stale-handle", "note", (page.locator, *lapsed), detail)
    yield from stale_handles(snapshot, page.locator, document.body if document.field("cites") else page.text)
    if not (page.in_place or (page.standing and page.standing.last_meta.get("originPurged"))):
        # A document's own `source:` is its author's business; ours is the raw copy.
        made = page.standing and page.standing.last_meta.get("made")
        cited = [source for source in document.sources if not made or source.startswith(WIKI)]
        yield from citations(snapshot, page.locator, cited, "orphan-locator")


def _outdated(snapshot: Snapshot, page: Page) -> Iterator[Finding]:
    """The finding for a page whose document has changed since it was copied."""
    original = original_of(snapshot, page)
    if original is None or not has_drifted(snapshot.root, *original):
        return
    origin = original.locator
    try:
        now = replace(page, text=to_markdown(origin, content_of(snapshot, origin) or b""))
        ended = page.state == "active" and now.own_state not in ("active", "conflicted")
    except CompoundMemoryError:
        ended = False
    detail = f"The document that it was made from {'may no longer stand' if ended else 'has changed'}."
    update = (Remedy("Update the page", "wiki add", (origin,)),)
    severity: Severity = "warning" if ended else "note"
    yield Finding("orphan-locator", severity, (page.locator, origin), detail, update, stamp_of(snapshot, origin))


def _names_alike(pages: list[Page]) -> Iterator[Finding]:
    groups: dict[str, dict[str, str]] = {}
    for page in pages:
        for name in {page.locator, page.origin or page.locator} if page.state == "active" else ():
            groups.setdefault(unicodedata.normalize("NFC", name).casefold(), {})[name] = page.locator
    for locators in (tuple(sorted(group.values())) for group in groups.values() if len(group) > 1):
        detail = "Their files' names differ only in case, so macOS and Windows keep just one of them. Rename one."
        yield Finding("invalid-record", "warning", locators, detail)


def _is_in_project(snapshot: Snapshot, path: str) -> bool:
    if path.startswith(("../", "/")):
        return False
    return os.path.lexists(snapshot.root / path) or project_files(snapshot).is_left_out(path)
