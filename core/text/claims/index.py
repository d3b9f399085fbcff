"""Finding the claims that relate to one another without comparing every pair.

Claims meet in two ways. Those with the same *frame* (the same words, values and polarity aside) always meet, however
common the words. Reworded ones meet through a word, or a pair of words, that few other claims have.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from itertools import chain, combinations, islice

from compound_memory.core.text.claims.compare import Claim, Relation, read_claim, relate

_RANK = {"duplicate": 0, "contradiction": 1, "similar": 2}
_MOST_RELATED = 50
_MOST_STANCES = 8  # of one frame, compared with each claim
_CROWD = 12  # more claims than this share a word: it tells nothing
_PAIRED_WORDS = 6
_SINGLE_WORDS = 16
_NEAREST = 5


class ClaimIndex:
    """Claims by their words. Adding a ref again replaces its text."""

    def __init__(self) -> None:
        self._claims: dict[str, Claim] = {}
        self._by_key: dict[str, list[str]] = {}
        self._by_frame: dict[Hashable, dict[Hashable, list[str]]] = {}
        self._by_words: dict[str, list[str]] = {}

    def add(self, ref: str, text: str) -> None:
        self._add(ref, read_claim(text))

    def related(self, text: str) -> list[tuple[str, Relation]]:
        """Return up to 50 added claims that are not unrelated: duplicates, contradictions, then similar ones."""
        claim = read_claim(text)
        found = []
        for ref in self._neighbours(claim, _word_keys(claim)):
            other = self._claims[ref]
            if (relation := relate(claim, other)) != "unrelated":
                found.append((_RANK[relation], claim.key != other.key, len(claim.topics ^ other.topics), ref, relation))
        return [(ref, relation) for *_, ref, relation in sorted(found)[:_MOST_RELATED]]

    def _add(self, ref: str, claim: Claim) -> list[str]:
        if ref in self._claims:
            old = self._claims[ref]
            for refs in self._lists(old, _word_keys(old)):
                refs.remove(ref)
        self._claims[ref] = claim
        keys = _word_keys(claim)
        for refs in self._lists(claim, keys):
            refs.append(ref)
        return keys

    def _lists(self, claim: Claim, keys: list[str]) -> list[list[str]]:
        by_words = self._by_words
        return [
            self._by_key.setdefault(claim.key, []),
            self._by_frame.setdefault(_frame(claim), {}).setdefault(_stance(claim), []),
            *[by_words.setdefault(key, []) for key in keys],
        ]

    def _neighbours(self, claim: Claim, keys: list[str]) -> set[str]:
        near = set(self._by_key.get(claim.key, ())[:_MOST_RELATED])
        near.update(self._same_frame(claim))
        rare = [refs for refs in map(self._by_words.get, keys) if refs and len(refs) <= _CROWD]
        others = set(chain.from_iterable(rare)) - near
        if len(others) > _NEAREST:
            votes = Counter(chain.from_iterable(rare))
            others = set(sorted(sorted(others), key=votes.__getitem__, reverse=True)[:_NEAREST])
        return near | others

    def _same_frame(self, claim: Claim) -> Iterator[str]:
        stances = self._by_frame.get(_frame(claim))
        if not stances:
            return
        own = stances.get(_stance(claim), [])
        # Leave room for the dissenters, however many agree.
        yield from own[: _MOST_RELATED - _MOST_STANCES]
        others = [refs for refs in islice(stances.values(), _MOST_STANCES) if refs is not own]
        for refs in others:
            yield from refs[: _MOST_RELATED // len(others)]


def related_pairs(claims: Mapping[str, str]) -> list[tuple[str, str, Relation]]:
    """Return the duplicate and contradicting pairs among ref -> text, sorted, with the lesser ref first.

    Where dozens of claims repeat or rival one another, each is paired with a bounded number of the rest, so that
    every one is reported and the result stays linear in size.
    """
    index = ClaimIndex()
    pairs: list[tuple[str, str, Relation]] = []
    for ref, text in sorted(claims.items()):
        claim = read_claim(text)
        for other in index._neighbours(claim, _word_keys(claim)):
            relation = relate(claim, index._claims[other])
            if relation in ("duplicate", "contradiction"):
                pairs.append((other, ref, relation))
        index._add(ref, claim)
    return sorted(pairs)


def _frame(claim: Claim) -> Hashable:
    first = claim.statements[0]
    if not first.topics:
        return claim.topics or claim.key
    return first.frame or frozenset(first.slots)


def _stance(claim: Claim) -> Hashable:
    first = claim.statements[0]
    return claim.topics, first.force, sum(term.sign for term in first.terms), claim.unread


def _word_keys(claim: Claim) -> list[str]:
    first = claim.statements[0]
    terms = first.terms + first.rejected
    words = list(dict.fromkeys([term.topic for term in terms if term.token.kind != "value"]))
    # Differently numbered things are never related, so templated claims do not meet at all.
    prefix = " ".join(sorted(first.labels))
    keys = [f"{prefix} {word}" for word in words[:_SINGLE_WORDS]]
    return keys + [f"{one} {other}" for one, other in combinations(sorted(keys[:_PAIRED_WORDS]), 2)]
