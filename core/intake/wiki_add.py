"""`wiki add`: documents become pages, as copies or where they are, and pages are vouched for."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from compound_memory.core.documents.converters import DOCUMENT_SUFFIXES, format_of, reading_notes, to_markdown
from compound_memory.core.documents.decision_status import status_of
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.intake import plan_ingest, preserve_document, readable
from compound_memory.core.evidence.transcripts.reading import detect
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.git import ask_git
from compound_memory.core.store.intake_paths import (
    checked_file,
    files_under,
    has_private_name,
    is_ignored,
    locator_of,
    read_whole,
)
from compound_memory.core.store.ledger import Standing
from compound_memory.core.store.paths import WIKI
from compound_memory.core.wiki.changes import LOOSE_PAGES, retire_page, shown_status, vouch_page
from compound_memory.core.wiki.copies import add_document, copy_of
from compound_memory.core.wiki.in_place import GONE, may_stay, standing_in_place
from compound_memory.core.wiki.pages import Page, load_page, read_in_place

NAMED_UNTRACKED = 3


def plan_wiki_add(draft: Draft, paths: Sequence[Path], *, in_place: bool = False) -> None:
    """Add documents to the wiki and vouch for them. One that is served in place stays so."""
    draft.intent.operation = "wiki-add"
    pages: dict[str, Page] = {}
    skipped = {}
    for path, folder in files_under(draft.root, paths):
        try:
            if page := _add_to_wiki(draft, path, folder, in_place):
                pages[page.locator] = page
        except CompoundMemoryError as error:
            if folder is None:
                raise
            skipped[str(path)] = error.message
    draft.report.skip(skipped)
    draft.report.notes += filter(None, map(_why_not_served, pages.values()))
    _note_untracked(draft, [locator for locator, page in pages.items() if page.in_place])
    draft.report.preview["pages"] = [*pages]
    draft.report.result["pages"] = [*pages]


def _add_to_wiki(draft: Draft, path: Path, folder: Path | None, in_place: bool) -> Page | None:
    locator = locator_of(draft.root, path)
    if locator and locator.startswith(f"{WIKI}/"):
        page = load_page(draft, locator)
        if page is None and folder is None:
            raise CompoundMemoryError("NOT_A_PAGE", f"{locator} is a raw copy, the index or not Markdown. Name a page.")
        return page and _vouch(draft, page, named=folder is None)
    file, name = checked_file(draft.root, path, outside=True), locator or str(path)
    if path.suffix.lower() not in DOCUMENT_SUFFIXES and (folder or path.suffix):
        formats = "Markdown, text, reStructuredText, AsciiDoc, HTML or PDF"
        raise CompoundMemoryError("NOT_A_DOCUMENT", f"{name} is not {formats}. `ingest` can preserve it.")
    if folder and not file.is_relative_to(folder):
        raise CompoundMemoryError("UNSAFE_PATH", f"{path} is a link that leads out of {folder}. Name the real file.")
    if has_private_name(path.name) or has_private_name(file.name):
        message = f"{name} is private by its name, so it stays out of shared memory. `ingest` keeps it privately."
        raise CompoundMemoryError("PRIVATE_SOURCE", message)
    if locator and is_ignored(draft, locator):
        raise CompoundMemoryError(
            "IGNORED_BY_GIT", f"Git ignores {locator}, so it stays out of shared memory. `ingest` keeps it privately."
        )
    content = read_whole(file)
    text = to_markdown(name, content)
    if not format_of(name) and detect(file):
        raise CompoundMemoryError("IS_TRANSCRIPT", f"{path} is a transcript, which stays private. Use `sessions sync`.")
    standing = standing_in_place(draft, locator) if locator else None
    if in_place or (standing and standing.state == "active"):
        return _serve_in_place(draft, name, locator, named=folder is None)
    intake = preserve_document(draft, file, content, exactly=False)
    draft.report.notes += [note for note in reading_notes(intake.origin, content) if note not in draft.report.notes]
    cited = intake.origin if intake.is_private else intake.ref
    place = _place(file, folder, locator)
    made = add_document(draft, place, text, origin=intake.origin, source=intake.ref, cited=cited, named=not folder)
    return load_page(draft, made)


def _serve_in_place(draft: Draft, name: str, locator: str | None, *, named: bool) -> Page | None:
    if locator is None or not may_stay(locator):
        raise CompoundMemoryError(
            "OUTSIDE_PROJECT" if locator is None else "NOT_A_DOCUMENT",
            f"{name} is not one of the project's documents, so it cannot be served in place. Leave out --in-place.",
        )
    page, copy = read_in_place(draft, locator, standing_in_place(draft, locator)), copy_of(draft, locator)
    copied = copy.standing if copy else None
    if page and page.standing is None and _is_retired(copied) and not named:
        draft.report.note(f"The copy of {locator} was retired, so it stays out. Name the file to bring it back.")
        return None
    page = page and _vouch(draft, page, named=named)
    if page and copy and copied and copied.state == "active":
        if any(event.change.meta.get("made") == copy.digest for event in copied.history):
            retire_page(draft, copy.locator, "superseded", by=locator)
        else:
            draft.report.note(f"{copy.locator} was edited since it was copied, so it stays beside {locator}.")
    return page


def _vouch(draft: Draft, page: Page, *, named: bool) -> Page | None:
    """Vouch for a page and return it. One that a person retired comes back only when it is named."""
    if _is_retired(page.standing) and not named:
        if page.in_place:
            draft.report.note(f"{page.locator} stays retired. `wiki add --in-place {page.locator}` brings it back.")
        return None
    draft.report.notes += reading_notes(page.locator, draft.read(page.locator) or b"")
    vouch_page(draft, page)
    return page


def _is_retired(standing: Standing | None) -> bool:
    """Whether a person retired the document. Undoing its addition does not count."""
    if standing is None or standing.state in ("active", GONE):
        return False
    return not standing.latest.receipt.undoes


def _place(file: Path, folder: Path | None, locator: str | None) -> str:
    """A document's name in the wiki. It follows from the path alone, so that two branches never clash."""
    if locator:
        place = locator if folder or "/" in locator else f"{LOOSE_PAGES}/{locator}"
    elif folder:
        place = f"{folder.name}/{file.relative_to(folder).as_posix()}"
    else:
        place = f"{LOOSE_PAGES}/{short(digest(str(file.parent)), 4)}/{file.name}"
    return f"{place}.md" if format_of(place) else place


def _why_not_served(page: Page) -> str | None:
    name = page.origin or page.locator
    match page.own_state:
        case "active":
            return None
        case "conflicted":
            return f"{name} has git's conflict markers, so it is not served until they are settled."
        case "status-unclear":
            return (
                f'{name} has the status "{shown_status(page)}", which we cannot read, so it is not served. '
                f"If that means it stands, `vouch {page.locator}` serves it and every record with that status."
            )
    return f"{name} says that it is {status_of(page.document) or page.own_state}, so it is kept and not served."


def _note_untracked(draft: Draft, locators: list[str]) -> None:
    tracked = ask_git(draft.root, "ls-files", "-z") if locators and draft.paths.in_git else None
    if tracked is not None and (untracked := sorted({*locators} - {*tracked.split("\0")})):
        names = ", ".join(untracked[:NAMED_UNTRACKED])
        more = f" and {len(untracked) - NAMED_UNTRACKED:,} more" if len(untracked) > NAMED_UNTRACKED else ""
        draft.report.note(f"Git does not track {names}{more} yet. Teammates are served only what you commit.")


def plan_documents(draft: Draft, found: Mapping[str, Sequence[Path]]) -> None:
    """What `find_documents` found. Folders are served in place; instruction files are only preserved."""
    if folders := [*found["decisions"], *found["vaults"]]:
        plan_wiki_add(draft, folders, in_place=True)
    if files := readable(draft, found["instructions"]):
        plan_ingest(draft, files)
    draft.intent.operation, draft.report.count = "documents", len(draft.report.steps) or None
