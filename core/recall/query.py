"""A task or a query as weighted terms."""

import math
from collections.abc import Mapping
from itertools import pairwise

from compound_memory.core.index.tables import Tables
from compound_memory.core.text.terms import EVERYDAY_WORDS, WEAK_WORDS, Analyzer, clauses_of

# A pasted log can be any length; the request is at its start or its end.
READ_CHARACTERS = 4000
MAX_TERMS = 40
LARGE_STORE = 300
PAIRED_WORDS = 60
WEAK_BOOST = 0.4
# Imagined sections that hold no term. Without them, a word in two facts out of three would count for nothing.
UNSEEN = 10


def idf(frequency: int, total: int) -> float:
    return math.log(1 + (total - frequency + 0.5) / (frequency + 0.5))


class Query:
    def __init__(self, text: str) -> None:
        if len(text) > READ_CHARACTERS:
            text = f"{text[: READ_CHARACTERS // 2]} {text[-READ_CHARACTERS // 2 :]}"
        analyzer = Analyzer()
        try:
            clauses = analyzer.asked(clauses_of(text.encode("utf-8", "replace").decode()))
            stems = analyzer.stems({*WEAK_WORDS, *EVERYDAY_WORDS})
        finally:
            analyzer.close()
        weak = {stems[word] for word in WEAK_WORDS}
        self.everyday = set(stems.values())
        self.boosts: dict[str, float] = {}
        words = [word for clause in clauses for word in clause]
        for whole, *parts in filter(None, words):
            for term, share in ((whole, 1.0), *((part, len(parts) ** -0.5) for part in parts)):
                self.boosts[term] = max(self.boosts.get(term, 0), share * (WEAK_BOOST if term in weak else 1))
        # Set by `weigh`: terms in most sections of a large store. They cost the most to look up and tell the least.
        self.everywhere: set[str] = set()
        self.pairs = {f" {' '.join(one)} {other[0]} " for one, other in pairwise(filter(None, words[:PAIRED_WORDS]))}
        # The terms that can make a passage relevant by themselves.
        self.keywords = set(self.boosts) - weak or set(self.boosts)
        self.whole_keywords = len({word[0] for word in words if word} & self.keywords)
        # What the task asks for separately: each clause of a sentence, or each word of a list of keywords.
        groups = [[word] for word in words] if all(words) else clauses
        self.topics = [{term for word in group for term in word} & self.keywords for group in groups]

    def weigh(self, indexes: Mapping[str, Tables]) -> dict[str, float]:
        """The weight of each term that these tiers hold: its boost times its inverse document frequency."""
        sizes = {tier: index.count("sections", [tier]) for tier, index in indexes.items()}
        filled = [(tier, index) for tier, index in indexes.items() if sizes[tier]]
        counts = {term: sum(index.frequency(tier, term) for tier, index in filled) for term in self.boosts}
        total = sum(sizes.values()) + UNSEEN
        weights = {term: self.boosts[term] * idf(count, total) for term, count in counts.items() if count}
        self.everywhere = {term for term, count in counts.items() if count > max(total / 2, LARGE_STORE)}
        return dict(sorted(weights.items(), key=lambda item: (-item[1], item[0]))[:MAX_TERMS])
