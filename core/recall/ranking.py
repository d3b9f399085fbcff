"""Ranks passages in two steps: FTS5 picks the best sections, then every passage in those is scored in its context.

A score is in log-odds. The weights were fitted on public questions; `tests/benchmarks/recall_quality.py` checks them.
"""

import math
import sqlite3
from collections.abc import Collection, Sequence

from compound_memory.core.recall.query import UNSEEN, Query, any_of, rarity
from compound_memory.core.recall.tally import Section, Tally

MATCH, SECTION, HEADING, LABEL, DATED, BREVITY = 5.6, 2.1, 1.6, 2.3, 1.7, 0.6
PHRASE, VARIETY = 0.7, 1.8
SHORT = 60
NEGLIGIBLE = 0.25


class Hit:
    """One passage. `match` is its share of the best match; `terms` are the query's terms in it or in its heading."""

    __slots__ = ("at", "line", "match", "named", "score", "section", "terms")

    def __init__(
        self,
        section: Section,
        at: int,
        score: float = 1.0,
        match: float = 1.0,
        named: bool = False,
        terms: Sequence[str] = (),
    ) -> None:
        self.section, self.at, self.score, self.match, self.named, self.terms = section, at, score, match, named, terms
        self.line: int = section.passages[at][3]

    @property
    def title(self) -> str:
        return self.section.headings[int(self.section.passages[self.at][4])][0]

    @property
    def body(self) -> str:
        _, body, end, *_ = self.section.passages[self.at]
        return self.section.text[body:end]


def best_sections(
    db: sqlite3.Connection, shelf: str, terms: Collection[str], limit: int, last: str | None = None
) -> list[Section]:
    """The sections that match best, from documents whose locator is at most `last`."""
    if not terms:
        return []
    # Ties go by place, not by row, so that the index's history cannot change a pack.
    found = db.execute(
        f"SELECT id, document, -bm25({shelf}, 2.0, 1.0) AS strength FROM {shelf} JOIN sections ON id = {shelf}.rowid "
        f"WHERE {shelf} MATCH ?1 AND (?2 IS NULL OR locator <= ?2) ORDER BY strength DESC, locator, position LIMIT ?3",
        (any_of(terms), last, limit),
    ).fetchall()
    return [read_section(db, shelf, *row) for row in found]


def read_section(db: sqlite3.Connection, shelf: str, number: int, document: int, strength: float = 1.0) -> Section:
    row = db.execute(
        f"SELECT about, terms, layout, text FROM {shelf}, documents WHERE {shelf}.rowid = ? AND id = ?",
        (number, document),
    ).fetchone()
    return Section(strength, *row)


def rank(sections: list[Section], query: Query, weights: dict[str, float], *, prose: bool) -> list[Hit]:
    """The passages that match, best first. In `prose`, a passage draws on its neighbours and its section."""
    tallies = [Tally(section, weights, query.pairs, prose=prose) for section in sections]
    passages = sum(len(section.passages) for section in sections)
    if not passages:
        return []
    if prose:
        # A word that is rare in the wiki may still fill the pages that were picked, and then tells nothing apart.
        holders = {term: sum(tally.holders(term) for tally in tallies) for term in weights}
        local = {term: query.share(term, weights) * rarity(count, passages + UNSEEN) for term, count in holders.items()}
        weights = {term: (weight + 2 * local[term]) / 3 for term, weight in weights.items()}
    usual_length = sum(section.terms.count(" ") for section in sections) / passages or 1.0
    matches = [tally.matches(weights, usual_length, query.telling) for tally in tallies]
    best = max((max(found.values(), default=0.0) for found in matches), default=0.0)
    strongest, total = max(section.strength for section in sections) or 1.0, sum(weights.values())

    hits = []
    for section, tally, found in zip(sections, tallies, matches, strict=True):
        headed = [HEADING * sum(map(weights.__getitem__, terms)) / total for terms in tally.in_headings]
        # Far below the best, a passage would not be served. Each section's own best is kept, to be reported.
        least = min(NEGLIGIBLE * best, max(found.values(), default=0.0)) if prose else 0.0
        for at, match in found.items():
            named = at in tally.named
            if match < least and not named:
                continue
            start, _, end, _, heading, _, dated, worth, _ = section.passages[at]
            score = MATCH * match / best + headed[heading] + PHRASE * min(tally.pairs_in(at), 2)
            if prose:
                score += SECTION * section.strength / strongest + LABEL * named + worth
                score += DATED * dated * query.asks_when - BREVITY * math.log(max(end - start, SHORT) / SHORT)
            hits.append(Hit(section, at, score, match / best, named, tally.terms_of(at)))
    if prose:
        _favour_variety(hits)
    return sorted(hits, key=order)


def order(hit: Hit) -> tuple[float, str, int, int]:
    return -hit.score, hit.section.about["locator"], hit.line, hit.at


def _favour_variety(hits: list[Hit]) -> None:
    """Each further passage of a page adds less than the last, so that one page cannot fill the pack."""
    earlier: dict[str, int] = {}
    for hit in sorted(hits, key=order):
        if not hit.named:
            locator = hit.section.about["locator"]
            earlier[locator] = earlier.get(locator, 0) + 1
            hit.score -= VARIETY * math.log(earlier[locator])
