"""Planning changes to wiki pages."""

import posixpath
import re
from itertools import count

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.locators import slug
from compound_memory.core.guards.screening import one_line, screen
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.digests import digest
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.models import State
from compound_memory.core.store.overrules import awaits_overrule
from compound_memory.core.store.paths import WIKI
from compound_memory.core.store.receipt_keys import Meta
from compound_memory.core.store.tables import page_images
from compound_memory.core.text.decoding import decode
from compound_memory.core.wiki.in_place import GONE, standing_in_place
from compound_memory.core.wiki.pages import NOT_PAGES, Page, load_page, resolve_page, wiki_locators
from compound_memory.core.wiki.topics import TOPICS, bullet_file, bullet_refs

LOOSE_PAGES = "pages"
RESERVED_FOLDERS = ("raw", "topics")
SHOWN_CHARACTERS = 4000

_UNPORTABLE = re.compile(r'[<>:"\\|?*\x00-\x1f\x7f]|^[. ]+|[. ]+$|(?i:^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)))')


def write_page(draft: Draft, locator: str, text: str, *, meta: Meta | None = None) -> None:
    """Create or replace a page's own file and vouch for it. The text that it replaces is kept privately, for undo."""
    page, written = load_page(draft, locator), draft.read(locator)
    # A topic can have statements and no file, and undoing its first text must not retire it.
    before = None if written is None and not locator.startswith(f"{TOPICS}/") else decode(written or b"")
    if page and before == text:
        vouch_page(draft, page, meta=meta)
        return
    if before is not None:
        page_images.add(draft, locator, digest(before), redact(before))
        meta = (meta or Meta()) | {"replaces": digest(before)}
    draft.write(locator, text.encode())
    draft.change(locator, "page", "active", path=locator, digest=digest(text), meta=meta)
    origin = (meta or {}).get("origin")
    note = f"{len(text):,} characters{f' from {origin}' if origin else ''}, workspace scope"
    if page:
        after = load_page(draft, locator)
        draft.report.show("update page", locator, before=page.text, after=after.text if after else "", note=note)
    else:
        shown = text if before is not None else text[:SHOWN_CHARACTERS]
        draft.report.show("add page", locator, after=None if origin else shown, note=note)


def vouch_page(draft: Draft, page: Page, *, meta: Meta | None = None) -> None:
    """Approve a page as it is now. With `meta`, even one that is approved, to record that."""
    standing = page.standing
    is_retired = standing is not None and standing.state != "active"
    is_settled = page.verified and not is_retired and not (standing and standing.ref != page.locator)
    if is_settled and not meta and not awaits_overrule(draft, page.locator, page.text, page.digest):
        return
    if standing and standing.ref != page.locator:
        follow_document(draft, standing.ref, page.locator)
    if page.locator not in page.files and is_retired:  # A receipt can bring back only a page that has a file.
        write_page(draft, page.locator, f"# {page.title}\n")
    for file, found in page.files.items():
        own = Meta(existed=standing is not None or not page.in_place) | (meta or Meta())
        draft.change(file, "page", "active", path=file, digest=found, meta=own)
    action = "bring back page" if is_retired else "vouch for page"
    if page.in_place and standing is None:
        action = "serve in place"
    draft.report.show(action, page.locator, note=f"{len(page.text):,} characters, as they are now")


def vouch_for_decision(draft: Draft, page: Page) -> None:
    """`vouch` on a page. For a record whose status we cannot read, it says that this status means it stands."""
    if page.own_state != "status-unclear":
        vouch_page(draft, page)
        return
    vouch_page(draft, page, meta={"statusStands": page.status_key})
    draft.report.note(f'Every decision record whose status reads "{shown_status(page)}" will be served as in force.')


def follow_document(draft: Draft, earlier: str, now: str | None) -> None:
    """Record that a document in place was renamed or deleted. What was vouched for stays the same text."""
    last = draft.ledger.standings[earlier].latest.change
    draft.restate(earlier, GONE, replaced_by=now)
    if now:
        draft.change(now, "page", "active", path=now, digest=last.digest)
    draft.report.show("follow document" if now else "forget document", earlier, note=f"now {now or 'deleted'}")


def retire_page(draft: Draft, wanted: str, state: State = "archived", *, by: str | None = None) -> str:
    """Take a page out of packs and search. Its file stays."""
    locator = resolve_page(draft, wanted)
    if (earlier := standing_in_place(draft, locator)) and earlier.ref != locator:
        follow_document(draft, earlier.ref, locator)
    standing = draft.ledger.standings.get(locator)
    if standing and standing.state not in ("active", "origin-unavailable"):
        draft.report.note(f"{locator} is already {standing.state}.")
        return locator
    if standing:
        draft.restate(locator, state, replaced_by=by)
    else:
        page = load_page(draft, locator)
        draft.change(locator, "page", state, path=locator, digest=page.digest if page else None, meta={"existed": True})
    draft.report.show("retire page", locator, note="the file stays")
    return locator


def plan_new_page(draft: Draft, title: str, body: str) -> None:
    draft.intent.operation = "wiki-add"
    title = one_line(title, 200, "The title")
    screen(f"{title}\n{body}", "The page", allow_flagged=draft.intent.allow_flagged)
    write_page(draft, free_locator(draft, f"{LOOSE_PAGES}/{slug(title)}.md"), f"# {title}\n\n{body.strip()}\n")


def plan_page_edit(draft: Draft, wanted: str, text: str, opened_digest: str) -> None:
    """Replace the text of a page that had `opened_digest` when the person began to edit it."""
    draft.intent.operation = "wiki-edit"
    page = load_page(draft, resolve_page(draft, wanted))
    if page is None or page.digest != opened_digest:
        raise CompoundMemoryError("STALE_VERSION", f"{wanted} changed while you edited it. Open it again.")
    refuse_if_in_place(page)
    screen(text, "The page", acknowledged=True, allow_flagged=draft.intent.allow_flagged)
    write_page(draft, page.locator, text)
    for ref in bullet_refs(page.text):  # The person saw these bullets, and their text now says which stay.
        if (file := bullet_file(page.locator, ref)) in page.files:
            write_bullet_file(draft, file, "", meta={})


def write_bullet_file(draft: Draft, file: str, text: str, *, meta: Meta) -> None:
    """Write a statement's file. Emptied, it stays: git would take its deletion and a new bullet for a rename."""
    draft.write(file, text.encode())
    draft.change(file, "page", "active" if text else "archived", path=file, digest=digest(text), meta=meta)


def plan_redaction(draft: Draft, wanted: str) -> None:
    """Take the secrets out of a page."""
    draft.intent.operation = "wiki-redact"
    page = load_page(draft, resolve_page(draft, wanted))
    if page is None or redact(page.text) == page.text:
        return
    refuse_if_in_place(page)
    for file in page.files:
        if (clean := redact(text := decode(draft.read(file) or b""))) != text:
            draft.write(file, clean.encode())
            if page.verified and page.state == "active":
                draft.change(file, "page", "active", path=file, digest=digest(clean))
    draft.report.show("redact page", page.locator, note="each secret becomes a [REDACTED] marker")
    draft.report.note("Git history keeps what was committed. Revoke the secret where it was issued.")


def refuse_if_in_place(page: Page) -> None:
    if page.in_place:
        raise CompoundMemoryError(
            "IN_PLACE", f"{page.locator} is the project's own file, which memory never writes. Edit it in your editor."
        )


def shown_status(page: Page) -> str:
    return redact(page.status.text)[:80]


def free_locator(draft: Draft, place: str) -> str:
    """A locator that no page has or had, on a file system that ignores case too."""

    def used() -> set[str]:
        retired = (standing.ref for standing in draft.ledger.of_kind("page"))
        return {name.casefold() for name in (*wiki_locators(draft), *retired, *NOT_PAGES)}

    parts = [_UNPORTABLE.sub("_", part)[:120] for part in posixpath.splitext(place)[0].split("/")]
    if parts[0].lower() in RESERVED_FOLDERS:
        parts[0] += "-documents"
    stem, taken = posixpath.join(WIKI, *parts), draft.memo("used page locators", used)
    names = (f"{stem}-{number}.md" if number > 1 else f"{stem}.md" for number in count(1))
    locator = next(name for name in names if name.casefold() not in taken)
    taken.add(locator.casefold())
    return locator
