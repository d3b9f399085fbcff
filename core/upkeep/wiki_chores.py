"""What `maintain` offers for the wiki."""

import shlex
from collections.abc import Iterator

from compound_memory.core.line.scopes import project_files
from compound_memory.core.results import MaintenanceAction
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.report import step
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.upkeep.drafting.suggestions import topics_to_redraft, topics_without_a_page
from compound_memory.core.upkeep.wiki_add import plan_wiki_add
from compound_memory.core.wiki.changes import follow_document
from compound_memory.core.wiki.copies import original_of
from compound_memory.core.wiki.drift import has_drifted
from compound_memory.core.wiki.in_place import whereabouts
from compound_memory.core.wiki.pages import Page, load_pages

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
    offers = (
        (
            "wiki-redraft",
            topics_to_redraft(snapshot, pages),
            "cites {:,} retired claim(s); those passages are not served",
        ),
        ("wiki-topics", topics_without_a_page(snapshot, pages), "{:,} facts, and no page"),
    )
    for name, topics, why in offers:
        if topics:
            yield {
                "id": name,
                "mode": "delegated",
                "command": f"{DRAFT_COMMAND} {shlex.quote(next(iter(topics)))}",
                "count": len(topics),
                "diff": [step("draft", topic, note=why.format(count)) for topic, count in topics.items()],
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
