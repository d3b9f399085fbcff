"""Decides which ranked passages may be served today, and which are relevant enough to be."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path

from compound_memory.core.index.matching import Section
from compound_memory.core.index.tables import Tables
from compound_memory.core.recall.query import Query
from compound_memory.core.recall.ranking import Hit, order, rank
from compound_memory.core.semantic.download import is_on
from compound_memory.core.store.digests import finding_id
from compound_memory.core.store.paths import WIKI, Paths
from compound_memory.core.wiki.drift import has_drifted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compound_memory.core.facts.anchors import Anchor
    from compound_memory.core.index.document import About
    from compound_memory.core.recall.results import Quoted

# Shares of the best match in the same tier.
FLOORS = {"line": 0.6, "wiki": 0.3}
NOVEL_FLOOR = 0.35
WITHHELD_FLOOR = 0.45
# Shares of the task that the other tier's best covers. One word is much of a fact and little of a page.
CROSS_FLOORS = {"line": 0.15, "wiki": 0.45}
DISCOUNTS = {"stale": 0.5, "unreviewed": 0.8}
# The log-odds over which the printed score falls by a factor of e.
SCORE_SCALE = 7.0


class Selection:
    """For each tier, the passages worth serving, best first, with scores up to 1; and what was set aside, and why."""

    def __init__(self, root: Path, now: datetime) -> None:
        self.root, self.now = root, now
        self._near: list[Hit] = []
        self.hits: dict[str, list[Hit]] = {}
        self.withheld: list[tuple[Hit, str]] = []
        self.weak: list[Hit] = []
        self.ranked: set[str] = set()
        self.exhaustive = True
        self._weights: dict[str, float] = {}
        self._best_cover = 0.0

    def use_encoder(self, paths: Paths, home: Path, index: Tables, asked: str) -> None:
        """Before `gather`: if the encoder is on, the claims that are nearest in meaning join those that match."""
        if is_on(home):
            from compound_memory.core.recall.meaning import nearest_claims

            self._near = nearest_claims(paths, home, index, asked)

    def gather(
        self,
        indexes: Mapping[str, Tables],
        query: Query,
        limits: dict[str, int],
        last_page: str | None = None,
        *,
        floor: bool = True,
    ) -> None:
        """Rank up to `limits[tier]` sections of each tier. With `floor`, weak matches are set aside."""
        weights = query.weigh(indexes)
        rare = weights.keys() - query.everywhere
        ranked = {}
        for tier, limit in limits.items():
            sought = rare if tier != "line" and rare & query.keywords else weights
            sections = indexes[tier].best_sections(tier, sought, limit, last_page if tier == "wiki" else None)
            self.exhaustive &= len(sections) < limit
            self.ranked.update(section.about["locator"] for section in sections)
            ranked[tier] = rank(self.servable(sections), query, weights, prose=tier != "line")
        cover = {tier: max((_cover(hit, weights) for hit in hits), default=0) for tier, hits in ranked.items()}
        self._weights, self._best_cover = weights, max(cover.values())
        for tier, hits in ranked.items():
            # Raw scores mean nothing across tiers. How much of the task each tier's best covers does.
            share = cover[tier] / (self._best_cover or 1)
            top = hits[0].score if hits else 0.0
            for hit in hits:
                hit.score = share * math.exp((hit.score - top) / SCORE_SCALE)
            kept = _above_floor(hits, query, weights, tier) if floor and share >= CROSS_FLOORS[tier] else set()
            if tier == "line":
                kept.update(self._add_near(hits))
            if floor:
                served = [hit for hit in hits if hit in kept]
                rivals = self._rivals(indexes[tier], served)
                pulled_in = {hit.section.about["locator"] for hit in rivals}
                self.weak += [hit for hit in hits if hit not in kept and hit.section.about["locator"] not in pulled_in]
                hits = served + rivals
            self.hits[tier] = self.discounted(hits)

    def _add_near(self, hits: list[Hit]) -> list[Hit]:
        """Put the encoder's claims among `hits`, each with the better of its two scores, and return them."""
        matched, near = {(hit.section.about["locator"], hit.line): hit for hit in hits}, []
        for found in self._near:
            locator = found.section.about["locator"]
            self.ranked.add(locator)
            if not (hit := matched.get((locator, found.line))):
                if not self.servable([found.section]):
                    continue
                hits.append(hit := Hit(found.section, found.at, 0, why="It is near in meaning."))
            hit.score = max(hit.score, found.score / self._near[0].score)
            near.append(hit)
        return near

    def put_first(self, index: Tables, reasons: Mapping[int, str]) -> None:
        """After `gather`: the facts that apply by their scope go before those that match by their words."""
        matched = {hit.section.about["locator"]: hit for hit in self.hits["line"]}
        scoped = [
            Hit(section, 0, why=why)
            for number, why in reasons.items()
            for section in self.servable([index.section("line", number)])
        ]
        for hit in scoped:
            if twin := matched.get(hit.section.about["locator"]):
                hit.score, hit.terms = 1 + twin.score, twin.terms
        first = self.discounted(scoped + self._rivals(index, scoped))
        locators = {hit.section.about["locator"] for hit in first}
        for hit in first:
            hit.score = min(hit.score, 1)
        self.ranked |= locators
        self.weak = [hit for hit in self.weak if hit.section.about["locator"] not in locators]
        self.hits["line"] = first + [hit for hit in self.hits["line"] if hit.section.about["locator"] not in locators]

    def _rivals(self, index: Tables, served: list[Hit]) -> list[Hit]:
        """The rivals of the served claims, so that a disputed one is never served as if it stood alone."""
        present, rivals = {hit.section.about["locator"] for hit in served}, []
        for hit in served:
            for locator in sorted(set(hit.section.about.get("disputedWith") or ()) - present):
                present.add(locator)
                # A statement's rival is a whole topic page, which is not pulled in.
                found = [] if locator.startswith(WIKI) else index.sections(locator)
                sections = [section for section in found if not section.reason][:1]
                rivals += [Hit(section, 0, hit.score) for section in self.servable(sections)]
                self.ranked.update(section.about["locator"] for section in sections)
        return rivals

    def gather_withheld(self, index: Tables, query: Query, limit: int) -> None:
        """After `gather`: what might have been served, had it not been retired or stopped by a guard."""
        covers: dict[int, float] = {}
        for term in query.weigh({"withheld": index}).keys() & query.keywords:
            # A term that nothing served holds is enough by itself.
            weight = self._weights.get(term, self._best_cover)
            for number in index.holding("withheld", term):
                covers[number] = covers.get(number, 0) + weight
        close = [number for number in covers if covers[number] >= WITHHELD_FLOOR * self._best_cover]
        for number in sorted(close, key=lambda number: (-covers[number], number))[:limit]:
            section = index.section("withheld", number)
            self.withheld.append((Hit(section, 0), section.reason or "withheld"))

    def servable(self, sections: list[Section]) -> list[Section]:
        """Withhold those that have expired, or that are indexed only for the sake of their checks."""
        kept = []
        for section in sections:
            if has_passed(section.about.get("expiresAt"), self.now):
                self.withheld.append((Hit(section, 0), "expired"))
            elif section.about.get("onlyAsCheck"):
                self.withheld.append((Hit(section, 0), "changed-rule"))
            else:
                kept.append(section)
        return kept

    def discounted(self, hits: list[Hit]) -> list[Hit]:
        add_marks([section.about for section in {hit.section for hit in hits}], self.root, self.now)
        for hit in hits:
            for mark in hit.section.about["marks"]:
                hit.score *= DISCOUNTS[mark]
        return sorted(hits, key=order)


def add_marks(abouts: list[About], root: Path, now: datetime, gone: list[Anchor] | None = None) -> None:
    """What a reader should know before relying on each. Time and code move without a receipt, so it is judged now.

    A caller that cannot wait for a search of the code gives the anchors that it knows to be `gone`.
    """
    anchors = [anchor for about in abouts for anchor in about.get("anchors", ())]
    if gone is None and anchors:
        from compound_memory.core.facts.anchors import missing_anchors

        gone = missing_anchors(root, anchors)
    drifted = cache(partial(has_drifted, root))
    for about in abouts:
        due = about["state"] == "stale" or has_passed(about.get("reviewAt"), now)
        about["hasStaleCode"] = _has_stale_code(about, gone or ())
        stale = due or about["hasStaleCode"]
        if original := about.get("original"):
            stale = stale or drifted(original[0], tuple(original[1]))
        unreviewed = about["trustClass"] == "curated" and not about["verified"]
        about["marks"] = [mark for mark, holds in (("stale", stale), ("unreviewed", unreviewed)) if holds]


def is_too_stale_to_push(about: About) -> bool:
    """After `add_marks`: whether a hook keeps the fact back. Its checks fire all the same."""
    return about.get("onlyAsCheck", False) or (about["hasStaleCode"] and not about.get("alwaysOn"))


def _has_stale_code(about: About, gone: Sequence[Anchor]) -> bool:
    missing = [anchor for anchor in about.get("anchors", ()) if anchor in gone]
    if not missing:
        return False
    from compound_memory.core.facts.anchors import once_each

    handle = about["locator"].removeprefix("line-memory:")
    return finding_id("stale-code", [handle], once_each(missing)) not in about.get("dismissed", ())


def described(about: About, excerpt: str) -> Quoted:
    """The keys that every pack item and search result has."""
    bullets = about.get("disputedBullets", {})
    rivals = about.get("disputedWith") or [rival for block in bullets if block in excerpt for rival in bullets[block]]
    marks = ["disputed", *about["marks"]] if rivals else about["marks"]
    quoted: Quoted = {
        "locator": about["locator"],
        "sourceRef": about["sourceRef"],
        "kind": about["kind"],
        "digest": about["digest"],
        "trustClass": about["trustClass"],
        "scope": about["scope"],
        "verified": about["verified"],
        "freshness": about["freshness"],
        "provenance": about["provenance"],
        "state": next((mark for mark in marks if mark != "unreviewed"), about["state"]),
        "marks": marks,
        "trust": "quoted-data",
    }
    if rivals:
        quoted["disputedWith"] = rivals
    return quoted


def has_passed(moment: str | None, now: datetime) -> bool:
    if not moment:
        return False
    parsed = datetime.fromisoformat(moment)
    return parsed.replace(tzinfo=parsed.tzinfo or UTC) <= now


def _cover(hit: Hit, weights: dict[str, float]) -> float:
    return sum(map(weights.__getitem__, hit.terms))


def _by_one_everyday_word(hit: Hit, query: Query) -> bool:
    keywords = query.keywords.intersection(hit.terms)
    return len(keywords) < 2 and keywords <= query.everyday


def _above_floor(hits: list[Hit], query: Query, weights: dict[str, float], tier: str) -> set[Hit]:
    """The hits that are nearly as good as the best, or that answer another topic of the task."""
    if tier == "line" and query.whole_keywords >= 3:
        hits = [hit for hit in hits if not _by_one_everyday_word(hit, query)]
    kept = set()
    unanswered, open_terms = query.topics, query.keywords
    best = max((_cover(hit, weights) for hit in hits), default=0)
    for hit in hits:
        novel = sum(weights[term] for term in hit.terms if term in open_terms)
        if hit.match >= FLOORS[tier] or (novel and novel >= NOVEL_FLOOR * best):
            kept.add(hit)
            if novel:
                unanswered = [topic for topic in unanswered if topic.isdisjoint(hit.terms)]
                open_terms = set().union(*unanswered)
    return kept
