"""The passages of pages that answer a task: they hold most of what it asks about, and not merely a word of it."""

from __future__ import annotations

from compound_memory.core.index.matching import BODY, END, HEADING, START
from compound_memory.core.recall.query import UNSEEN, idf
from compound_memory.core.recall.ranking import Hit, order

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compound_memory.core.index.tables import Tables
    from compound_memory.core.index.task import Task

# Of the task's weight, where a word that no page holds weighs the most.
ANSWERED_SHARE = 0.6
LEAST_TERMS = 2
SECTIONS = 8
# Pages that nobody approved are not served, and must not crowd out those that are.
SECTIONS_AMONG_UNAPPROVED = 64


def rank_excerpts(index: Tables, task: Task) -> list[Hit]:
    """The best passage of each section, best first. A score of 1 is the floor."""
    size = index.count("sections", ["wiki"])
    if not size:
        return []
    counts = {term: index.frequency("wiki", term) for term in task.subject}
    weights = {term: task.subject[term] * idf(max(count, 1), size + UNSEEN) for term, count in counts.items()}
    known = {term: weight for term, weight in weights.items() if counts[term]}
    needed = ANSWERED_SHARE * sum(weights.values())
    if len(known) < LEAST_TERMS or sum(known.values()) < needed:
        return []
    sought = _indispensable(known, needed)
    sections = index.best_sections("wiki", sought, SECTIONS)
    if any(section.about.get("neverApproved") for section in sections):
        sections = index.best_sections("wiki", sought, SECTIONS_AMONG_UNAPPROVED)
    hits = []
    for section in sections:
        passages = []
        for at, line in enumerate(section.terms.split("\n")):
            passage = section.passages[at]
            heading = section.headings[passage[HEADING]][1]
            said = [term for term in known if f" {term} " in line]
            shared = [term for term in known if term in said or f" {term} " in heading]
            is_heading = passage[BODY] == passage[START] and section.text[passage[START] : passage[END]][:1] == "#"
            if said and not is_heading and sum(task.subject[term] >= 1 for term in shared) >= LEAST_TERMS:
                score = sum(known[term] for term in shared) / needed
                passages.append((score, sum(known[term] for term in said), -at, shared))
        if passages:
            score, _, at, shared = max(passages)
            hits.append(Hit(section, -at, score, terms=shared))
    return sorted(hits, key=order)


def _indispensable(weights: dict[str, float], needed: float) -> list[str]:
    """The heaviest terms, so many that the rest could not reach `needed`. Common ones cost the most to look up."""
    heaviest_first = sorted(weights, key=lambda term: (-weights[term], term))
    left = sum(weights.values())
    for count, term in enumerate(heaviest_first, 1):
        left -= weights[term]
        if left < needed / 4:
            return heaviest_first[:count]
    return heaviest_first
