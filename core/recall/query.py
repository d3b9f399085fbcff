"""A task or a query as weighted terms."""

import json
import math
import sqlite3
from collections.abc import Container, Iterable
from itertools import pairwise

from compound_memory.core.recall.index import note
from compound_memory.core.recall.terms import Analyzer
from compound_memory.core.recall.vocabulary import EVERYDAY_WORDS, WEAK_WORDS

# A pasted log can be any length; the request is at its start or its end.
READ_CHARACTERS = 4000
MAX_TERMS = 40
LARGE_STORE = 300
PAIRED_WORDS = 60
WEAK_EMPHASIS = 0.4
KNOWN_PART = 0.4
# Imagined sections that hold no term. Without them, a word in two facts out of three would count for nothing.
UNSEEN = 10


def rarity(holders: int, total: int) -> float:
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


class Query:
    def __init__(self, text: str) -> None:
        if len(text) > READ_CHARACTERS:
            text = f"{text[: READ_CHARACTERS // 2]} {text[-READ_CHARACTERS // 2 :]}"
        analyzer = Analyzer()
        try:
            clauses = analyzer.asked(_clauses(text.encode("utf-8", "replace").decode()))
            stems = analyzer.stems({*WEAK_WORDS, *EVERYDAY_WORDS})
        finally:
            analyzer.close()
        weak = {stems[word] for word in WEAK_WORDS}
        self.vague = set(stems.values())
        self.asks_when = text.lstrip().lower().startswith(("when ", "how long ", "since when "))
        self.emphasis: dict[str, float] = {}
        words = [word for clause in clauses for word in clause]
        for whole, *parts in filter(None, words):
            for term, share in ((whole, 1.0), *((part, len(parts) ** -0.5) for part in parts)):
                self.emphasis[term] = max(self.emphasis.get(term, 0), share * (WEAK_EMPHASIS if term in weak else 1))
        wholes = {word[0] for word in words if word}
        compounds = [word for word in words if word and word[0].isascii()]
        self._whole_of = {part: word[0] for word in compounds for part in word[1:] if part not in wholes}
        # Set by `weigh`: terms in most sections of a large store. They cost the most to look up and tell the least.
        self.everywhere: set[str] = set()
        self.pairs = {f" {' '.join(one)} {other[0]} " for one, other in pairwise(filter(None, words[:PAIRED_WORDS]))}
        # The terms that can make a passage relevant by themselves.
        self.telling = set(self.emphasis) - weak or set(self.emphasis)
        self.telling_words = len(wholes & self.telling)
        # What the task asks for separately: each clause of a sentence, or each word of a list of keywords.
        groups = [[word] for word in words] if all(words) else clauses
        self.topics = [{term for word in group for term in word} & self.telling for group in groups]

    def share(self, term: str, known: Container[str]) -> float:
        """Where "SageMaker" itself is known, "sage" and "maker" would count the same word three times."""
        return self.emphasis[term] * (KNOWN_PART if self._whole_of.get(term, "") in known else 1)

    def weigh(self, db: sqlite3.Connection, shelves: tuple[str, ...]) -> dict[str, float]:
        """The weight of each term that these shelves hold: its emphasis times its rarity."""
        sizes = json.loads(note(db, "sizes") or "")["sections"]
        holders: dict[str, int] = {}
        for shelf in sizes.keys() & shelves:
            for term in self.emphasis:
                for (count,) in db.execute(f"SELECT doc FROM {shelf}_terms WHERE term = ?", (term,)):
                    holders[term] = holders.get(term, 0) + count
        total = sum(sizes.get(shelf, 0) for shelf in shelves) + UNSEEN
        weights = {term: self.share(term, holders) * rarity(count, total) for term, count in holders.items()}
        self.everywhere = {term for term, count in holders.items() if count > max(total / 2, LARGE_STORE)}
        return dict(sorted(weights.items(), key=lambda item: (-item[1], item[0]))[:MAX_TERMS])


def _clauses(text: str) -> list[str]:
    for mark in (". ", ", ", "; ", "? ", "! ", " and ", " then ", " or "):
        text = text.replace(mark, "\n")
    return text.split("\n")


def any_of(terms: Iterable[str]) -> str:
    """An FTS5 expression. Terms hold no quotes, so quoting them leaves nothing to be read as syntax."""
    return " OR ".join(f'"{term}"' for term in sorted(terms))
