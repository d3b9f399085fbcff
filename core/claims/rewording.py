"""Conflicts between claims that are worded too differently to be lined up term by term.

Claims that differ on purpose tend to be built alike, or to put different words before one noun. Where neither is so,
a point of difference and a few uncommon words in common are taken as a conflict.
"""

from itertools import pairwise

from compound_memory.core.claims.points import Point, points
from compound_memory.core.claims.rivals import is_quantity
from compound_memory.core.claims.statement import Statement, Term
from compound_memory.core.claims.subjects import (
    GENERIC,
    VAGUE,
    Spread,
    differ_in_measure,
    leftovers,
    measures_other_things,
)
from compound_memory.core.claims.vocabulary import SCOPE_WORDS, topic_set

_MOST_TERMS = 10  # longer statements share words by chance
_NO_BUILD = frozenset((".", "must", "may", "not", "forbid", "disable", "enable", "optional", "every"))
_ANYBODY = topic_set("user anyone anybody")
_FEW_LEFT = 7
_RARE = 4  # claims that may have a word for it still to name one subject


def reworded_conflict(first: list[Statement], second: list[Statement], spread: Spread) -> bool:
    a, b = first[0], second[0]
    if not all(0 < len(one.terms) <= _MOST_TERMS for one in (a, b)):
        return False
    if a.labels != b.labels or a.is_history != b.is_history or "guess" in a.marks or "guess" in b.marks:
        return False
    return any(_is_one_subject(a, b, point, spread) for point in points(first, second))


def _are_built_alike(a: Statement, b: Statement) -> bool:
    aligned = [*zip(a.terms, b.terms, strict=False), (a.terms[-1], b.terms[-1])]
    return _build(a) == _build(b) and any(x.word == y.word for x, y in aligned)


def _open_alike(a: Statement, b: Statement) -> bool:
    ours, theirs = ([term.token.text for term in one.terms if not term.slot] for one in (a, b))
    if ours and theirs and (ours[:2] == theirs[:2] or ours == theirs[1:] or theirs == ours[1:]):
        return True
    ours, theirs = ([term.topic for term in one.terms if term.subject] for one in (a, b))
    return bool(ours and theirs) and ours[0] == theirs[0] and ours[-1] == theirs[-1]


def _build(statement: Statement) -> list[str]:
    return [word for word in statement.shape.split() if word not in _NO_BUILD]


def _is_one_subject(a: Statement, b: Statement, point: Point, spread: Spread) -> bool:
    rest = leftovers(a, b, point.disputed)
    weights = {topic: _weight(topic, point, spread) for topic in rest.shared}
    for first, second in sorted(_compounds(a) & _compounds(b)):
        if first in weights and second in weights and weights[first] + weights[second] < 1:
            weights[first], weights[second] = 0.0, 1.0 if spread("+".join(sorted((first, second)))) <= _RARE else 0.5
    weight = sum(weights.values())
    own = rest.left + rest.right
    covered = any(all(term.topic in VAGUE for term in side) for side in (rest.left, rest.right))
    if weight + (0.5 if covered and weight > 0 else 0) < point.needed + 0.25 * max(len(own) - _FEW_LEFT, 0):
        return False
    if any(term.clause == "unless" for term in own) and "default" not in a.topics | b.topics:
        return False
    if any(map(_narrows, own)) or differ_in_measure(rest.left, rest.right) or _are_built_alike(a, b):
        return False
    if _open_alike(a, b) and not (point.sweeping and covered):
        return False
    if point.disputed and all(map(is_quantity, point.disputed)) and measures_other_things(a, b, rest):
        return False
    telling = {topic for topic in rest.shared if weights[topic] == 1}
    if point.needed > 0.5 and not (_is_about(a, telling, point) or _is_about(b, telling, point)):
        return False
    return bool(weight) or all(spread(term.topic) <= _RARE for term in point.disputed)


def _is_about(statement: Statement, topics: set[str], point: Point) -> bool:
    """Whether one of the topics is in its subject, or anywhere if the subject is missing, general or in dispute."""
    subject = [term for term in statement.terms if term.subject]
    if any(term.topic in _ANYBODY or any(term is other for other in point.disputed) for term in subject):
        subject = []
    return any(term.topic in topics for term in subject or statement.terms)


def _compounds(statement: Statement) -> set[tuple[str, str]]:
    """The pairs of plain words side by side, which may name one thing, as "start date" does."""
    return {(x.topic, y.topic) for x, y in pairwise(statement.terms) if x.phrase == y.phrase}


def _weight(topic: str, point: Point, spread: Spread) -> float:
    if topic in VAGUE or topic == "own":
        return 0.0
    if topic in GENERIC or "=" in topic or spread(topic) > 2 * _RARE:
        return 0.5
    # A word in wider use still tells if no other claim gives it a value of this sort.
    slot = point.disputed[0].slot if point.disputed else ""
    return 1.0 if spread(topic) <= _RARE or (slot and 0 < spread(f"{slot}+{topic}") <= 2) else 0.5


def _narrows(term: Term) -> bool:
    return term.word in SCOPE_WORDS or (term.token.code and (term.subject or not term.slot))
