"""Search over governed sources: curated memory, the workspace profile and evidence."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.index.indexes import ask_curated, ask_evidence
from compound_memory.core.index.tables import Tables
from compound_memory.core.recall.budget import in_range
from compound_memory.core.recall.query import Query
from compound_memory.core.recall.ranking import Hit, order
from compound_memory.core.recall.relevance import Selection, described
from compound_memory.core.store.paths import Paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compound_memory.core.recall.results import SearchMatch, SearchResult

SCHEMA = "compound-memory.search.v1"
TRUST_CLASSES = ("curated", "projection", "evidence")
DEFAULT_LIMIT, MAX_LIMIT = 10, 200
SECTIONS_RANKED = 60
# Each group's scores are scaled to below those of the group before, so that scores fall down the whole list.
LATER_GROUP = 0.5


def search(
    paths: Paths, home: Path, query: str, *, now: datetime, limit: int = DEFAULT_LIMIT, trust_class: str | None = None
) -> SearchResult:
    """The best passage of each document that matches. `total` is a lower bound unless `totalIsExact`."""
    in_range("--limit", limit, 1, MAX_LIMIT)
    if trust_class not in (None, *TRUST_CLASSES):
        raise CompoundMemoryError("INVALID_CLASS", f"There is no such trust class. Give {', '.join(TRUST_CLASSES)}.")
    terms, depth = Query(query), max(SECTIONS_RANKED, 3 * limit)

    def finder(*tiers: str) -> Callable[[Mapping[str, Tables]], tuple[Selection, list[str]]]:
        def find(indexes: Mapping[str, Tables]) -> tuple[Selection, list[str]]:
            selection = Selection(paths.root, now)
            if "line" in tiers:
                selection.use_encoder(paths, home, indexes["line"], query)
            selection.gather(indexes, terms, dict.fromkeys(tiers, depth), floor=False)
            return selection, [problem for index in indexes.values() for problem in index.problems()]

        return find

    answers = []
    if trust_class in (None, "curated"):
        answers.append(ask_curated(paths, home, now, finder("line", "wiki")))
    if trust_class != "curated":
        answers.append(ask_evidence(paths, home, now, finder("evidence")))

    ranked = (hit for selection, _ in answers for hits in selection.hits.values() for hit in hits)
    found = [hit for hit in ranked if hit.terms or hit.why]
    best: dict[str, Hit] = {}
    for group in _groups(sorted(found, key=order), terms.keywords):
        ceiling = min((hit.score * LATER_GROUP for hit in best.values()), default=1.0)
        for hit in group:
            if trust_class in (None, hit.section.about["trustClass"]):
                hit.score *= ceiling
                best.setdefault(hit.section.about["sourceRef"], hit)
    results = [_result(hit) for hit in list(best.values())[:limit]]
    return {
        "schemaVersion": SCHEMA,
        "results": results,
        "count": len(results),
        "total": len(best),
        "totalIsExact": all(selection.exhaustive for selection, _ in answers),
        "limit": limit,
        "warnings": [problem for _, found in answers for problem in found],
    }


def _groups(hits: list[Hit], keywords: set[str]) -> list[list[Hit]]:
    """The hits in groups to list: those that hold the whole query first, and in each, memory before evidence."""
    curated = [hit for hit in hits if hit.section.about["trustClass"] == "curated"]
    others = [hit for hit in hits if hit.section.about["trustClass"] != "curated"]
    findable = keywords.intersection(term for hit in hits for term in hit.terms)
    if not any(findable.issubset(hit.terms) for hit in others):
        return [curated, others]
    return [
        [hit for hit in group if findable.issubset(hit.terms) == whole]
        for whole in (True, False)
        for group in (curated, others)
    ]


def _result(hit: Hit) -> SearchMatch:
    quoted = described(hit.section.about, hit.body)
    return {**quoted, "snippet": hit.body, "title": hit.title, "line": hit.line, "score": round(hit.score, 4)}
