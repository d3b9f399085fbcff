"""What `maintain` offers for the wiki."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from contextlib import closing

from compound_memory.core.facts.facts import load_facts
from compound_memory.core.facts.scopes import project_files
from compound_memory.core.guards.secrets import redact
from compound_memory.core.index.terms import EVERYDAY_WORDS, WEAK_WORDS, Analyzer
from compound_memory.core.intake.wiki_add import plan_wiki_add
from compound_memory.core.store.draft import Draft, step
from compound_memory.core.store.paths import is_personal
from compound_memory.core.store.results import MaintenanceAction
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.wiki.changes import follow_document
from compound_memory.core.wiki.citations import cited_refs
from compound_memory.core.wiki.copies import original_of
from compound_memory.core.wiki.drift import has_drifted
from compound_memory.core.wiki.in_place import whereabouts
from compound_memory.core.wiki.pages import Page, lapsed_citations, load_pages

DRAFT_COMMAND = "compound-memory wiki draft"

MANY_FACTS = 5
SUGGESTED = 5

_WORD = re.compile(r"(?<![\w/.-])[^\W\d_]{3,30}(?![\w/-])")
_CODE = re.compile(r"`[^`]*+`")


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


def topics_to_redraft(snapshot: Snapshot, pages: list[Page]) -> dict[str, int]:
    """The topics that cite claims which no longer stand, each with the number of those."""
    counts = {page.name: len(lapsed_citations(snapshot, page)) for page in pages if page.state == "active"}
    return {topic: count for topic, count in counts.items() if count}


def topics_without_a_page(snapshot: Snapshot, pages: list[Page]) -> dict[str, int]:
    """The words that most facts share, each with its number of facts. A fact counts for one word only."""
    served = [page for page in pages if page.state == "active"]
    cited = {ref for page in served if page.own_lines for ref in cited_refs(snapshot, page.text)}
    shared = (fact for fact in load_facts(snapshot) if not is_personal(fact.handle))
    facts = [fact.value for fact in shared if fact.state == "active" and fact.handle not in cited]
    if len(facts) < MANY_FACTS:
        return {}
    worded = [_WORD.findall(_CODE.sub(" ", redact(fact)).lower()) for fact in facts]
    spellings = Counter(word for words in worded for word in words)
    with closing(Analyzer()) as analyzer:
        terms = dict(zip(spellings, analyzer.terms([*spellings]), strict=True))
        taken = {*" ".join(analyzer.terms([*WEAK_WORDS, *EVERYDAY_WORDS, *(p.title for p in served)])).split(), ""}
    waiting = [{terms[word] for word in words} - taken for words in worded]
    found: dict[str, int] = {}
    while len(found) < SUGGESTED:
        counts = Counter(term for fact in waiting for term in fact)
        best = min(counts, key=lambda term: (-counts[term], term), default="")
        if counts[best] < MANY_FACTS:
            break
        found[next(word for word, _ in spellings.most_common() if terms[word] == best)] = counts[best]
        waiting = [fact for fact in waiting if best not in fact]
    return found
