"""Ranks passages in two steps: FTS5 picks the best sections, then every passage in those is scored in its context.

A score is in log-odds. The weights were fitted on public questions; `tests/benchmarks/recall_quality.py` checks them.
"""

import json
import math
import sqlite3
from typing import Any

from compound_memory.core.recall.query import Query, any_of, rarity

MATCH, SECTION, HEADING, LABEL, DATED, BREVITY = 5.6, 2.1, 2.0, 2.3, 1.7, 0.6
VARIETY = 1.5
SATURATION = 0.8
# How much of a term counts for the passages around it. A reply rarely repeats the words of its question.
SPREAD = ((1, 0.5), (-1, 0.25), (2, 0.25), (-2, 0.25))


class Section:
    def __init__(self, strength: float, about: str, terms: str, layout: str, text: str) -> None:
        parsed = json.loads(layout)
        self.strength = strength
        self.about: dict[str, Any] = json.loads(about)
        self.terms = terms
        self.text = text
        self.reason: str | None = parsed["reason"]
        self.headings: list[list[str]] = parsed["headings"]
        # Each is: start, start of body, end, line, heading, label, whether it names a time, worth, is listed.
        self.passages: list[list[Any]] = parsed["passages"]


class Hit:
    """One passage. `match` is its share of the best match; `terms` are the query's terms in it or in its heading."""

    __slots__ = ("at", "match", "named", "score", "section", "terms")

    def __init__(self, section: Section, at: int) -> None:
        self.section, self.at = section, at
        self.match = self.score = 0.0
        self.named = False
        self.terms: list[str] = []

    @property
    def line(self) -> int:
        return int(self.section.passages[self.at][3])

    @property
    def title(self) -> str:
        return self.section.headings[int(self.section.passages[self.at][4])][0]

    @property
    def body(self) -> str:
        _, body, end, *_ = self.section.passages[self.at]
        return self.section.text[body:end]


def best_sections(
    db: sqlite3.Connection, shelf: str, terms: "set[str] | dict[str, float]", limit: int, last: str | None = None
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
    counted = [_count(section, weights) for section in sections]
    passages = sum(len(section.passages) for section in sections)
    if not passages:
        return []
    usual_length = sum(section.terms.count(" ") for section in sections) / passages
    local = dict(weights)
    if prose:
        # A word that is rare in the wiki may still fill the pages that were picked, and then tells nothing apart.
        for term, weight in weights.items():
            holders = sum(len(counts.get(term, ())) for counts, _ in counted)
            local[term] = (weight + 2 * query.emphasis[term] * rarity(holders, passages + 10)) / 3

    hits: list[Hit] = []
    strongest = max(section.strength for section in sections) or 1.0
    for section, (counts, lines) in zip(sections, counted, strict=True):
        found = _match(section, counts, lines, local, usual_length, query, prose)
        for hit in found:
            start, _, end, _, _, _, dated, worth, _ = section.passages[hit.at]
            if prose:
                hit.score += SECTION * section.strength / strongest + LABEL * hit.named + worth
                hit.score += DATED * dated * query.asks_when - BREVITY * math.log(max(end - start, 60) / 60)
        hits += found
    best = max((hit.match for hit in hits), default=1.0)
    for hit in hits:
        hit.match /= best
        hit.score += MATCH * hit.match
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


def _count(section: Section, weights: dict[str, float]) -> tuple[dict[str, dict[int, int]], list[str]]:
    """For each term, how often each passage holds it. A term in a heading is held, zero times, by all under it."""
    lines = section.terms.split("\n")
    counts: dict[str, dict[int, int]] = {}
    for term in weights:
        needle = f" {term} "
        held: dict[int, int] = {}
        if headed := {at for at, (_, terms) in enumerate(section.headings) if needle in terms}:
            held = {at: 0 for at, passage in enumerate(section.passages) if passage[4] in headed}
        if needle in section.terms:
            held.update({at: line.count(needle) for at, line in enumerate(lines) if needle in line})
        if held:
            counts[term] = held
    return counts, lines


def _match(
    section: Section,
    counts: dict[str, dict[int, int]],
    lines: list[str],
    weights: dict[str, float],
    usual_length: float,
    query: Query,
    prose: bool,
) -> list[Hit]:
    passages, size = section.passages, len(section.passages)
    labels = {term for passage in passages if passage[5] for term in passage[5].split()} if prose else set()
    total = sum(weights.values())
    hits: dict[int, Hit] = {}
    told: set[int] = set()
    for term, held in counts.items():
        needle, weight, is_label = f" {term} ", weights[term], term in labels
        frequency: dict[int, float] = {}
        for at, count in held.items():
            hit = hits.get(at) or hits.setdefault(at, Hit(section, at))
            hit.terms.append(term)
            heading = passages[at][4]
            own = count / (0.7 + 0.3 * lines[at].count(" ") / usual_length)
            if needle in section.headings[heading][1]:
                frequency[at] = frequency.get(at, 0) + 1
                hit.score += HEADING * weight / total
            if is_label:
                # Where lines are labelled, as by their speaker, the label counts and a passing mention hardly does.
                named = term in passages[at][5].split()
                hit.named |= named
                own *= 1 if named else 0.25
            elif prose and own and not passages[at][8]:
                for step, share in SPREAD:
                    if 0 <= at + step < size and passages[at + step][4] == heading:
                        frequency[at + step] = frequency.get(at + step, 0) + share * own
            frequency[at] = frequency.get(at, 0) + own
        for at, amount in frequency.items():
            hit = hits.get(at) or hits.setdefault(at, Hit(section, at))
            hit.match += weight * amount / (amount + SATURATION)
        if term in query.telling:
            told.update(frequency)
    return [hits[at] for at in sorted(told)]
