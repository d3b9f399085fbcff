"""What `maintain` offers for the wiki."""

import shlex
from collections.abc import Iterator

from compound_memory.core.facts.scopes import project_files
from compound_memory.core.intake.wiki_add import plan_wiki_add
from compound_memory.core.store.draft import Draft, step
from compound_memory.core.store.results import MaintenanceAction
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.visible import counted
from compound_memory.core.wiki.changes import follow_document
from compound_memory.core.wiki.copies import original_of
from compound_memory.core.wiki.drift import has_drifted
from compound_memory.core.wiki.in_place import whereabouts
from compound_memory.core.wiki.pages import Page, lapsed_citations, load_pages

DRAFT_COMMAND = "compound-memory wiki draft"


def follow_documents(draft: Draft) -> Iterator[MaintenanceAction]:
    """Record the renames of documents in place, so that readers and shallow clones need not ask git."""
    shown, files = len(draft.report.steps), project_files(draft)
    moved = {earlier: now for earlier, now in whereabouts(draft).items() if not files.is_left_out(earlier)}
    for earlier, now in sorted(moved.items()):
        follow_document(draft, earlier, now)
    if moved:
        yield {"id": "wiki-follow", "mode": "automatic", "diff": draft.report.steps[shown:], "count": len(moved)}


def draft_offers(snapshot: Snapshot, pages: list[Page]) -> Iterator[MaintenanceAction]:
    if topics := topics_to_redraft(snapshot, pages):
        yield {
            "id": "wiki-redraft",
            "mode": "delegated",
            "command": f"{DRAFT_COMMAND} {shlex.quote(next(iter(topics)))}",
            "count": len(topics),
            "diff": [
                step("draft", topic, note=f"cites {counted(count, 'retired fact')}; those passages are not served")
                for topic, count in topics.items()
            ],
        }


def changed_documents(snapshot: Snapshot, pages: list[Page]) -> list[str]:
    """The documents that have moved on from their copies, and those in place that were edited."""
    served = [page for page in pages if page.standing and page.standing.state == "active"]
    originals = filter(None, (original_of(snapshot, page) for page in served))
    drifted = [original.locator for original in originals if has_drifted(snapshot.root, *original)]
    return sorted({*drifted, *(page.locator for page in served if page.in_place and not page.verified)})


def refresh_command(changed: list[str]) -> str:
    return shlex.join(["wiki", "add", *(f"./{name}" if name.startswith("-") else name for name in changed)])


def plan_refresh(draft: Draft) -> None:
    changed = changed_documents(draft, load_pages(draft)[0])
    plan_wiki_add(draft, [draft.root / locator for locator in changed])


def topics_to_redraft(snapshot: Snapshot, pages: list[Page]) -> dict[str, int]:
    """The topics that cite claims which no longer stand, each with the number of those."""
    counts = {page.name: len(lapsed_citations(snapshot, page)) for page in pages if page.state == "active"}
    return {topic: count for topic, count in counts.items() if count}
