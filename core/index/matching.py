"""A section as the index returns it, and how well each of its passages matches a query's terms."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compound_memory.core.index.document import About

SATURATION = 0.8
# How much of a term counts for the passages around it: a paragraph rarely repeats the subject of the one before.
SPREAD = ((1, 0.5), (-1, 0.25), (2, 0.25), (-2, 0.25))
# A term with this share of the heaviest one's weight is not worth spreading.
SLIGHT = 0.25
# The places of a passage's fields. There are thousands to a query, so they stay the lists that JSON gives.
START, BODY, END, LINE, HEADING, IS_LISTED = range(6)


class Section:
    def __init__(self, bm25: float, about: str, terms: str, layout: str, text: str) -> None:
        parsed = json.loads(layout)
        self.bm25 = bm25
        self.about: About = json.loads(about)
        self.terms = terms
        self.text = text
        self.reason: str | None = parsed["reason"]
        # Each is a title and its terms.
        self.headings: list[list[str]] = parsed["headings"]
        self.passages: list[list[int]] = parsed["passages"]


class TermCounts:
    """Where the terms stand in one section. Stored terms have a space on either side, so `in` finds whole ones."""

    def __init__(self, section: Section, terms: Collection[str], pairs: Iterable[str], *, prose: bool) -> None:
        self._passages, self._prose = section.passages, prose
        self._lines = section.terms.split("\n")
        self._pairs = [pair for pair in pairs if pair in section.terms]
        self._counts: dict[str, dict[int, int]] = {}
        self._headed: dict[str, list[int]] = {}
        self.in_headings = [[term for term in terms if f" {term} " in held] for _, held in section.headings]
        for term in terms:
            needle = f" {term} "
            if needle in section.terms:
                self._counts[term] = {at: line.count(needle) for at, line in enumerate(self._lines) if needle in line}
            if headings := {number for number, held in enumerate(self.in_headings) if term in held}:
                self._headed[term] = [at for at, passage in enumerate(self._passages) if passage[HEADING] in headings]

    def frequency(self, term: str) -> int:
        """How many passages hold the term."""
        return len({*self._counts.get(term, ()), *self._headed.get(term, ())})

    def terms_of(self, at: int) -> list[str]:
        headed = self.in_headings[self._passages[at][HEADING]]
        return headed + [term for term, counts in self._counts.items() if at in counts and term not in headed]

    def pairs_in(self, at: int) -> int:
        """How many of the query's neighbouring words are neighbours in this passage too."""
        return sum(map(self._lines[at].__contains__, self._pairs))

    def matches(self, weights: dict[str, float], usual_length: float, keywords: set[str]) -> dict[int, float]:
        """BM25F over text, heading and neighbours, for each passage that a keyword reaches."""
        totals = [0.0] * len(self._passages)
        reached: set[int] = set()
        slight = SLIGHT * max(weights.values())
        for term, weight in weights.items():
            frequencies = self._frequencies(term, usual_length, spread=self._prose and weight > slight)
            for at, frequency in frequencies.items():
                totals[at] += weight * frequency / (frequency + SATURATION)
            if term in keywords:
                reached.update(frequencies)
        return {at: totals[at] for at in reached}

    def _frequencies(self, term: str, usual_length: float, *, spread: bool) -> dict[int, float]:
        passages, size = self._passages, len(self._passages)
        frequencies = dict.fromkeys(self._headed.get(term, ()), 1.0)
        for at, count in self._counts.get(term, {}).items():
            own = count / (0.7 + 0.3 * self._lines[at].count(" ") / usual_length)
            if spread and not passages[at][IS_LISTED]:
                for step, share in SPREAD:
                    if 0 <= (near := at + step) < size and passages[near][HEADING] == passages[at][HEADING]:
                        frequencies[near] = frequencies.get(near, 0) + share * own
            frequencies[at] = frequencies.get(at, 0) + own
        return frequencies
