"""Scores every passage of the sections that FTS5 picked, each in its context.

A score is in log-odds. A feature stays only while it helps on coding work: see `tests/benchmarks/recall_quality.py`.
"""

import math
from collections.abc import Sequence

from compound_memory.core.index.matching import BODY, END, HEADING, LINE, Section, TermCounts
from compound_memory.core.recall.query import UNSEEN, Query, idf

MATCH, SECTION, HEADED, PHRASE, BREVITY, VARIETY = 5.6, 2.1, 1.6, 0.7, 0.6, 1.8
SHORT = 60
NEGLIGIBLE = 0.25


class Hit:
    """One passage. `match` is its share of the best match; `terms` are the query's terms in it or in its heading."""

    __slots__ = ("at", "line", "match", "score", "section", "terms", "why")

    def __init__(
        self,
        section: Section,
        at: int,
        score: float = 1.0,
        match: float = 1.0,
        terms: Sequence[str] = (),
        why: str = "",
    ) -> None:
        self.section, self.at, self.score, self.match, self.terms = section, at, score, match, terms
        self.why = why  # Given where it is not there for its terms.
        self.line = section.passages[at][LINE]

    @property
    def title(self) -> str:
        return self.section.headings[self.section.passages[self.at][HEADING]][0]

    @property
    def body(self) -> str:
        passage = self.section.passages[self.at]
        return self.section.text[passage[BODY] : passage[END]]


def rank(sections: list[Section], query: Query, weights: dict[str, float], *, prose: bool) -> list[Hit]:
    """The passages that match, best first. In `prose`, a passage draws on its neighbours and its section."""
    counted = [TermCounts(section, weights, query.pairs, prose=prose) for section in sections]
    passages = sum(len(section.passages) for section in sections)
    if not passages:
        return []
    if prose:
        # A word that is rare in the wiki may still fill the pages that were picked, and then tells nothing apart.
        local = {term: idf(sum(counts.frequency(term) for counts in counted), passages + UNSEEN) for term in weights}
        weights = {term: (weight + 2 * query.boosts[term] * local[term]) / 3 for term, weight in weights.items()}
    usual_length = sum(section.terms.count(" ") for section in sections) / passages or 1.0
    matches = [counts.matches(weights, usual_length, query.keywords) for counts in counted]
    best = max((max(found.values(), default=0.0) for found in matches), default=0.0)
    best_bm25, total = max(section.bm25 for section in sections) or 1.0, sum(weights.values())

    hits = []
    for section, counts, found in zip(sections, counted, matches, strict=True):
        headed = [HEADED * sum(map(weights.__getitem__, terms)) / total for terms in counts.in_headings]
        # Far below the best, a passage would not be served. Each section's own best is kept, to be reported.
        least = min(NEGLIGIBLE * best, max(found.values(), default=0.0)) if prose else 0.0
        for at, match in found.items():
            if match < least:
                continue
            start, _, end, _, heading, _ = section.passages[at]
            score = MATCH * match / best + headed[heading] + PHRASE * min(counts.pairs_in(at), 2)
            if prose:
                score += SECTION * section.bm25 / best_bm25 - BREVITY * math.log(max(end - start, SHORT) / SHORT)
            hits.append(Hit(section, at, score, match / best, counts.terms_of(at)))
    if prose:
        _favour_variety(hits)
    return sorted(hits, key=order)


def order(hit: Hit) -> tuple[float, str, int, int]:
    return -hit.score, hit.section.about["locator"], hit.line, hit.at


def _favour_variety(hits: list[Hit]) -> None:
    """Lower the score of each further passage of a page, so that one page cannot fill the pack."""
    earlier: dict[str, int] = {}
    for hit in sorted(hits, key=order):
        locator = hit.section.about["locator"]
        earlier[locator] = earlier.get(locator, 0) + 1
        hit.score -= VARIETY * math.log(earlier[locator])
