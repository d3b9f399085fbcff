"""Compares a changed claim with the few of the index that could repeat or contradict it."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from compound_memory.core.claims import Relation, related_pairs

# A changed claim is compared with so many that share most of its words.
NEIGHBOURS = 40
# The rules distrust a word that many claims share, and must be shown so many of those to know it.
WITNESSES = 8
COMPARED = "compared"


class Compared(NamedTuple):
    """An active claim, as it was when it was last compared."""

    stamp: str
    text: str
    terms: str
    locator: str


def pairs_of(ref: str, claims: Mapping[str, Compared]) -> list[tuple[str, str, Relation]]:
    words = {f" {term} " for term in claims[ref].terms.split()}
    holders = [[other for other, claim in claims.items() if word in claim.terms] for word in words]
    shared = Counter(other for holding in holders for other in holding)
    near = sorted(shared, key=lambda other: (-shared[other], len(claims[other].terms), other))[:NEIGHBOURS]
    pairs: list[tuple[str, str, Relation]] = []
    for witnesses in (0, WITNESSES):
        among = {ref, *near, *(other for holding in holders for other in holding[:witnesses])}
        if not (pairs := [pair for pair in related_pairs({one: claims[one].text for one in among}) if ref in pair]):
            break
    return pairs
