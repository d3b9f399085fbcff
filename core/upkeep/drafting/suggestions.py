"""Topics that are worth a draft: pages whose citations lapsed, and subjects with many facts and no page."""

import re
from collections import Counter
from contextlib import closing

from compound_memory.core.line.facts import load_facts
from compound_memory.core.recall.terms import Analyzer
from compound_memory.core.recall.vocabulary import EVERYDAY_WORDS, WEAK_WORDS
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.secrets import redact
from compound_memory.core.wiki.citations import cited_refs
from compound_memory.core.wiki.pages import Page, lapsed_citations

MANY_FACTS = 5
SUGGESTED = 5

_WORD = re.compile(r"(?<![\w/.-])[^\W\d_]{3,30}(?![\w/-])")
_CODE = re.compile(r"`[^`]*+`")


def topics_to_redraft(snapshot: Snapshot, pages: list[Page]) -> dict[str, int]:
    """The topics that cite claims which no longer stand, each with the number of those."""
    counts = {page.name: len(lapsed_citations(snapshot, page)) for page in pages if page.state == "active"}
    return {topic: count for topic, count in counts.items() if count}


def topics_without_a_page(snapshot: Snapshot, pages: list[Page]) -> dict[str, int]:
    """The words that most facts share, each with its number of facts. A fact counts for one word only."""
    served = [page for page in pages if page.state == "active"]
    cited = {ref for page in served if page.own_lines for ref in cited_refs(snapshot, page.text)}
    facts = [fact.value for fact in load_facts(snapshot) if fact.state == "active" and fact.handle not in cited]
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
