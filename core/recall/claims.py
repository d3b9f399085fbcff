"""Scores facts and entries against a task, on a scale that means the same in a store of any size.

A score is a cosine between the task's terms and the claim's, with rare terms counting more. It is lowered where a
match is more likely to be chance: in a large store, and for a task of which the store knows few words.
"""

from __future__ import annotations

import math

from compound_memory.core.index.matching import HEADING
from compound_memory.core.recall.query import UNSEEN, idf
from compound_memory.core.recall.ranking import Hit, order

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compound_memory.core.index.tables import Tables
    from compound_memory.core.index.task import Task

FLOOR, FLOOR_WITH_MEANING = 0.25, 0.475
# The size of store at which the floors were set, and the size below which chance is not taken to fall much further.
USUAL_STORE, SMALL_STORE = 100, 30
# A claim with more terms has more chances to match.
USUAL_TERMS = 14
# Imagined terms that match nothing, so that a task of one word is not a perfect match for all that hold it.
UNSPOKEN = 2
# One word in common is chance, unless it is more than this much of the prompt.
LONE_WORD_SHARE = 1 / 3
RANKED = 30
# For one task. Those that a session already has count too, or each prompt would get the next five.
MOST_CLAIMS = 5
SHARE_OF_BEST = 0.5


def rank_claims(index: Tables, task: Task, nearness: dict[int, float] | None = None) -> list[Hit]:
    """The best claims, best first. A score of 1 is the floor. `nearness` is the encoder's, for each section."""
    size = index.count("sections", ["line"])
    holding = {term: index.holding("line", term) for term in task.terms} if size else {}
    weights = {
        term: task.terms[term] * idf(len(sections), size + UNSEEN) / idf(1, size + UNSEEN)
        for term, sections in holding.items()
        if sections
    }
    if not weights and not nearness:
        return []
    # A small store lacks most words, so there a missing word says little.
    known = sum(weight * (1 if term in weights else UNSEEN / (size + UNSEEN)) for term, weight in task.terms.items())
    familiar = math.sqrt(known / sum(task.terms.values())) if task.terms else 0.0
    crowding = math.log(size + SMALL_STORE) / math.log(USUAL_STORE + SMALL_STORE)
    scale = familiar / crowding / (FLOOR if nearness is None else FLOOR_WITH_MEANING)
    per_word = scale / math.sqrt(UNSPOKEN + sum(weight**2 for weight in task.terms.values()))
    by_meaning = {section: scale * max(near, 0) for section, near in (nearness or {}).items()}

    at_most = dict(by_meaning)
    for term, weight in weights.items():
        for number in holding[term]:
            at_most[number] = at_most.get(number, 0) + per_word * weight
    hits = []
    for number in sorted(at_most, key=at_most.__getitem__, reverse=True)[:RANKED]:
        section = index.section("line", number)
        for at, line in enumerate(section.terms.split("\n")):
            held = {*line.split(), *section.headings[section.passages[at][HEADING]][1].split()}
            shared = [term for term in weights if term in held]
            by_words = per_word * sum(weights[term] for term in shared) / math.sqrt(max(1, len(held) / USUAL_TERMS))
            if nearness is None and is_chance(shared, task):
                by_words = 0
            if shared or by_meaning.get(number):
                hits.append(Hit(section, at, by_words + by_meaning.get(number, 0), terms=shared))
    return sorted(hits, key=order)


def best_of(hits: list[Hit]) -> list[Hit]:
    """The first few of the ranked claims, if they reach the floor and are not far behind the best."""
    return [hit for hit in hits[:MOST_CLAIMS] if hit.score >= max(1, SHARE_OF_BEST * hits[0].score)]


def is_chance(shared: list[str], task: Task) -> bool:
    return len(shared) == 1 and task.own.get(shared[0], 0) <= LONE_WORD_SHARE * sum(task.own.values()) + 1e-9
