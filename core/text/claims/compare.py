"""How two claims relate."""

from typing import Literal

from compound_memory.core.text.claims.key import claim_key

Relation = Literal["duplicate", "contradiction", "similar", "unrelated"]

_FILLER = frozenset(["a", "an", "the", "we", "please", "always", "do", "does", "is", "are", "here", "our"])
_NEGATION = frozenset(["not", "never", "dont", "doesnt", "no"])


def content_words(text: str) -> list[str]:
    return [word for word in claim_key(text).split() if word not in _FILLER and word not in _NEGATION]


def _negated(text: str) -> bool:
    return not _NEGATION.isdisjoint(claim_key(text).split())


def compare(a: str, b: str) -> Relation:
    """Return how two claims relate; the order does not matter."""
    left, right = content_words(a), content_words(b)
    if left == right:
        return "duplicate" if _negated(a) == _negated(b) else "contradiction"
    differing = [(x, y) for x, y in zip(left, right, strict=False) if x != y]
    numbers = sum(word.isdigit() for word in left)
    if len(left) == len(right) and numbers == len(differing) == 1 and "".join(differing[0]).isdigit():
        return "contradiction"
    return "similar" if len({*left} & {*right}) >= 0.6 * len({*left, *right}) else "unrelated"
