"""Staging the erasure of one record's words, and of the copies that any erasure may leave."""

from compound_memory.core.aiwg.views import plan_erasure
from compound_memory.core.candidates.wordings import lapsed_wordings
from compound_memory.core.checks.merged_back import leftover_files
from compound_memory.core.facts.scopes import erase_scope
from compound_memory.core.store.catalog import SET_ASIDE_PATTERN
from compound_memory.core.store.digests import digest
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.ledger import Standing
from compound_memory.core.store.models import State
from compound_memory.core.store.paths import DISCARDED, WIKI, WIKI_INDEX
from compound_memory.core.store.purged import was_erased
from compound_memory.core.store.tables import asked, page_images, verdicts
from compound_memory.core.text.decoding import decode
from compound_memory.core.wiki.changes import write_bullet_file
from compound_memory.core.wiki.index import index_state
from compound_memory.core.wiki.topics import TOPICS, mark_of, page_of, topic_files_without


def erase_claim(draft: Draft, ref: str, state: State) -> None:
    """Erase a fact, entry, statement or output: its records, its scope, and what topic pages say of it."""
    for file, content in topic_files_without(draft, ref).items():
        _rewrite_topic_file(draft, file, content)
    page_images.remove_holding(draft, mark_of(ref))
    draft.erase_records(ref)
    draft.change(ref, draft.ledger.standings[ref].kind, state, meta={"originPurged": True})
    erase_scope(draft, ref)


def erase_page(draft: Draft, locator: str, state: State) -> None:
    """Erase a page. A document in place is the project's own file, and stays as it is."""
    page_images.remove(draft, locator)
    if locator.startswith(f"{TOPICS}/") and state == "purged":  # The topic stays open for other statements.
        if draft.read(locator):
            draft.write(locator, b"")
            draft.change(locator, "page", "active", path=locator, digest=digest(""), meta={"originPurged": True})
        return
    if locator.startswith(f"{WIKI}/"):
        draft.write(locator, None)
    draft.change(locator, "page", state, path=locator, meta={"originPurged": True})


def erase_copies(draft: Draft) -> None:
    """The end of every erasure. Files that were set aside cannot be edited, so they go whole."""
    draft.intent.operation, draft.intent.erases = "purge", True
    asked.forget_replies(draft)
    verdicts.remove(draft, lapsed_wordings(draft))
    plan_erasure(draft)
    if index_state(draft).generated:
        draft.write(WIKI_INDEX, None)
    private = draft.paths.private
    for path in sorted([*private.glob(f"{DISCARDED}/*"), *private.glob(SET_ASIDE_PATTERN)]):
        name = path.relative_to(private).as_posix()
        draft.delete_private(name)
        draft.report.show("erase copy", f"private:{name}", note="it may hold the same text")


def _rewrite_topic_file(draft: Draft, file: str, content: bytes) -> None:
    """Replace a topic file's text, and vouch for it only if the old text was vouched for."""
    if page_of(file) != file:
        write_bullet_file(draft, file, "", meta={"topic": True})
        return
    standing, before = draft.ledger.standings.get(file), digest(decode(draft.read(file) or b""))
    draft.write(file, content)
    draft.report.show("erase from", file, note="the bullet, or the passages drafted from it")
    if standing and any(event.change.digest == before for event in standing.heads):
        draft.change(file, "page", standing.state, path=file, digest=digest(decode(content)), meta={"topic": True})


def erase_leftovers(draft: Draft, standing: Standing) -> None:
    """Erase again the purged words that have come back. The caller ends its plan with `erase_copies`."""
    for locator in leftover_files(draft, standing):
        draft.report.show("erase again", locator, note=f"the words of {standing.ref}")
    state = standing.state if was_erased(standing) else "purged"
    if standing.kind == "source":
        draft.write(standing.ref, None)
        draft.change(standing.ref, "source", "purged")
    elif standing.kind == "page":
        erase_page(draft, standing.ref, state)
    else:
        erase_claim(draft, standing.ref, state)
