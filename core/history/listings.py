"""Approved memory, listed with its text."""

from compound_memory.core.entries.entries import load_entries
from compound_memory.core.entries.results import ListedEntry
from compound_memory.core.facts.facts import load_fact
from compound_memory.core.facts.scopes import scope_of
from compound_memory.core.guards.secrets import redact
from compound_memory.core.history.results import ListedFact, ListedPage
from compound_memory.core.store.overrules import shown
from compound_memory.core.store.paths import is_personal
from compound_memory.core.store.results import scope_keys
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.scope import Scope
from compound_memory.core.wiki.links import LinkGraph
from compound_memory.core.wiki.pages import load_pages

ERASED_TEXT = "[erased]"


def list_facts(snapshot: Snapshot, everything: bool = False) -> list[ListedFact]:
    """The active facts, newest first. With `everything`, retired facts too."""
    items: list[ListedFact] = []
    for standing in reversed(list(snapshot.ledger.of_kind("fact"))):
        fact, last = load_fact(snapshot, standing.ref), standing.latest
        if (everything and (fact or standing.state != "active")) or (fact and fact.state == "active"):
            scope = scope_of(snapshot, standing.ref).through(redact) if fact else Scope()
            items.append(
                {
                    "handle": standing.ref,
                    "value": shown(snapshot, fact.handle, fact.value) if fact else ERASED_TEXT,
                    "status": standing.state,
                    "personal": is_personal(standing.ref),
                    "sources": [redact(source) for source in fact.sources] if fact else [],
                    "replacedBy": last.change.replaced_by,
                    "reviewer": last.receipt.reviewer,
                    "updatedAt": last.receipt.completed_at,
                    **scope_keys(scope),
                }
            )
    return items


def list_entries(snapshot: Snapshot, everything: bool = False) -> list[ListedEntry]:
    return [
        {
            **entry.record.statement_json(),
            "entryId": entry.entry_id,
            "value": shown(snapshot, entry.entry_id, entry.value),
            "status": "expired" if entry.state == "active" and entry.is_expired(snapshot.now) else entry.state,
            "reviewAt": entry.terms.review_at,
            "expiresAt": entry.terms.expires_at,
        }
        for entry in sorted(load_entries(snapshot), key=lambda entry: entry.record.field)
        if everything or entry.state == "active"
    ]


def list_pages(snapshot: Snapshot, everything: bool = False) -> list[ListedPage]:
    pages = load_pages(snapshot)[0]
    graph = LinkGraph(pages)
    return [
        {
            "locator": page.locator,
            "title": redact(page.title),
            "status": page.state,
            "verified": page.verified,
            "aliases": [redact(alias) for alias in page.document.aliases],
            "links": sorted(graph.links[page.locator]),
            "backlinks": sorted(graph.backlinks[page.locator]),
        }
        for page in pages
        if everything or page.state == "active"
    ]
