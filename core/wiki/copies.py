"""Pages that are copies of documents: making one, bringing it up to date, and telling when it has fallen behind."""

import json
import re
from typing import NamedTuple

from compound_memory.core.documents.converters import to_markdown
from compound_memory.core.documents.markdown import parse
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.digests import digest, line_end_digests, short
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.overrules import awaits_overrule
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.wiki.changes import free_locator, retire_page, vouch_page, write_page
from compound_memory.core.wiki.pages import Page, load_page, pages_by_origin

_RAW_DIGEST = re.compile(r"/([0-9a-f]{16})-")


class Original(NamedTuple):
    """The document that a page was made from, and the starts of the digests that it may have had then."""

    locator: str
    digests: list[str]


def add_document(draft: Draft, place: str, text: str, *, origin: str, source: str, cited: str, named: bool) -> str:
    """Make a page at `place` below the wiki from a document, or bring its earlier page up to date.

    `origin` is where the document lives, `source` the ref of its raw copy, and `cited` what a new page names.
    A page that a person retired comes back only if the document is `named`, and not merely found in a folder.
    """
    clean, earlier = redact(text, issued_only=draft.intent.allow_flagged), copy_of(draft, origin)
    if redact(text, issued_only=True) != clean:
        draft.report.preview["flagged"] = draft.report.preview.get("flagged", 0) + 1
        draft.report.note(f"If what is redacted from {origin} is no secret, --allow-flagged keeps it.")

    def write(locator: str, provenance: str) -> str:
        made = _with_provenance(clean, provenance)
        write_page(draft, locator, made, meta={"origin": origin, "source": source, "made": digest(made)})
        return locator

    if earlier is None or (standing := earlier.standing) is None:
        return write(free_locator(draft, place), cited)
    # Git merges two branches' updates into a text that neither made.
    is_merged = len({event.change.digest for event in standing.heads}) > 1 and not earlier.verified
    is_ours = is_merged or any(event.change.meta.get("made") == earlier.digest for event in standing.history)
    is_same = not is_merged and source == _source_of(earlier)
    if standing.state != "active" and not (named or standing.latest.receipt.undoes):
        draft.report.note(f"{earlier.locator} stays {standing.state}. `wiki add {origin}` brings it back.")
    elif is_ours and (not is_same or awaits_overrule(draft, earlier.locator, clean, earlier.digest)):
        # It names the document from now on: a raw copy's name would differ between two branches that update it.
        write(earlier.locator, origin)
    elif is_same and standing.state == "active":
        draft.report.note(f"{origin} is already the page {earlier.locator}.")
    elif is_same:
        vouch_page(draft, earlier)
    else:
        newer = load_page(draft, write(free_locator(draft, place), cited))
        assert newer
        if standing.state == "active" and newer.own_state in ("superseded", "revoked", "status-unclear"):
            retire_page(draft, earlier.locator, "revoked" if newer.own_state == "revoked" else "superseded")
        else:
            draft.report.note(f"{earlier.locator} was edited since it was made, so it stays beside {newer.locator}.")
        return newer.locator
    return earlier.locator


def copy_of(snapshot: Snapshot, origin: str) -> Page | None:
    locator = pages_by_origin(snapshot).get(origin)
    return load_page(snapshot, locator) if locator else None


def original_of(snapshot: Snapshot, page: Page) -> Original | None:
    origin, source = page.origin, _RAW_DIGEST.search(_source_of(page) or "")
    if not (origin and source and page.standing) or pages_by_origin(snapshot).get(origin) != page.locator:
        return None
    original = Original(origin, [source[1]])
    if len(page.standing.heads) > 1:  # If git merged the page as it merged the document, the page is current.
        try:
            content = snapshot.read(origin) or b""
            if page.text == _with_provenance(redact(to_markdown(origin, content)), origin):
                original.digests.extend(map(short, line_end_digests(content)))
        except CompoundMemoryError:
            pass
    return original


def _source_of(page: Page) -> str | None:
    """The raw copy that its text was made from, also after an undo."""
    if page.standing is None:
        return None
    making = [event.change.meta for event in page.standing.history if event.change.meta.get("made") == page.digest]
    source = making[-1].get("source") if making else page.standing.last_meta.get("source")
    return str(source) if source else None


def _with_provenance(text: str, cited: str) -> str:
    """Name the source in the front matter. What cannot be parsed is left as it is: the receipt names it too."""
    document = parse(text)
    if document.problem:
        return text
    line = (
        f"{'provenance' if 'source' in document.front_matter else 'source'}: {json.dumps(cited, ensure_ascii=False)}\n"
    )
    if not document.body_start:
        return f"---\n{line}---\n{text}"
    opening = text.index("\n", text.index("---")) + 1
    extended = text[:opening] + line + text[opening:]
    return text if "provenance" in document.front_matter or parse(extended).problem else extended
