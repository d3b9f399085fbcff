"""Finding the claims that relate to one another without comparing every pair.

Claims meet in two ways. Those with the same *frame* (the same words, values and polarity aside) always meet, however
common the words. Reworded ones meet through a word, or a pair of words, that few other claims have.
"""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, combinations, islice
from typing import NamedTuple, Protocol

from compound_memory.core.claims.qualities import names_quality
from compound_memory.core.claims.relation import Claim, Relation, read_claim, relate
from compound_memory.core.claims.subjects import CROWD

_RANK = {"duplicate": 0, "contradiction": 1, "similar": 2}
_MOST_RELATED = 50
_MOST_STANCES = 8  # of one frame, compared with each claim
_MOST_FILED = _MOST_RELATED - _MOST_STANCES  # under one key, which leaves room for dissenters however many agree
_MOST_REWORDINGS = 5
_PAIRED_WORDS = 6
_SINGLE_WORDS = 16


class _Entry(NamedTuple):
    claim: Claim
    frame: str
    stance: str
    words: list[str]
    pairs: list[str]

    @property
    def twins(self) -> list[str]:
        """The keys that it shares with claims of the same words, the same topics, and the same frame and stance."""
        return [f"key {self.claim.key}", f"topics {sorted(self.claim.topics)}", self.frame + self.stance]

    @property
    def filing(self) -> dict[str, str | None]:
        bare = [f"bare {self.words[0]}"] if len(self.words) == 1 else []
        return {**dict.fromkeys([*self.twins, *bare, *self.words, *self.pairs]), self.frame: self.stance}


class StoredClaims(Protocol):
    """Claims that were put away as `filing` says."""

    def filed(self, key: str, limit: int) -> Sequence[str]:
        """The first distinct items under a key."""

    def text(self, ref: str) -> str: ...


def filing(text: str) -> dict[str, str | None]:
    """The keys under which to store a claim, each with the item to put there, or None for the claim's ref."""
    return _entry(text).filing


class ClaimIndex:
    """Claims by their words: any that are `stored`, then those added. Adding a ref again replaces its text.

    It is as strict as `compare`, or stricter: a word that many claims share is no sign of a common subject.
    """

    def __init__(self, stored: StoredClaims | None = None) -> None:
        self._stored = stored
        self._claims: dict[str, Claim] = {}
        self._items: dict[str, tuple[str, ...]] = {}

    def add(self, ref: str, text: str) -> None:
        self._add(ref, _entry(text))

    def related(self, text: str) -> list[tuple[str, Relation]]:
        """Return up to 50 added claims that are not unrelated: duplicates, contradictions, then similar ones."""
        entry = _entry(text)
        claim = entry.claim
        found = []
        for ref in self._neighbours(entry, reworded=True):
            other = self._claim(ref)
            if (relation := relate(claim, other, self._spread)) != "unrelated":
                found.append((_RANK[relation], claim.key != other.key, len(claim.topics ^ other.topics), ref, relation))
        return [(ref, relation) for *_, ref, relation in sorted(found)[:_MOST_RELATED]]

    def _add(self, ref: str, entry: _Entry) -> None:
        self._claims[ref] = entry.claim
        for key, item in entry.filing.items():
            items = self._filed(key)
            if len(items) < _MOST_FILED and (item is None or item not in items):
                self._items[key] = (*items, item or ref)

    def _filed(self, key: str) -> tuple[str, ...]:
        if self._stored and key not in self._items:
            self._items[key] = tuple(self._stored.filed(key, _MOST_FILED))
        return self._items.get(key, ())

    def _claim(self, ref: str) -> Claim:
        if self._stored and ref not in self._claims:
            self._claims[ref] = read_claim(self._stored.text(ref))
        return self._claims[ref]

    def _spread(self, word: str) -> int:
        return len(self._filed(word))

    def _neighbours(self, entry: _Entry, *, reworded: bool) -> set[str]:
        stances = [entry.frame + stance for stance in self._filed(entry.frame)[:_MOST_STANCES]]
        near = set(chain.from_iterable(map(self._filed, entry.twins + stances)))
        if not reworded:
            return near
        # "Never use X" bears on every claim that picks X, however many do.
        if entry.claim.statements[0].force == "no" and len(entry.words) == 1:
            near.update(self._filed(entry.words[0]))
        for word in entry.words:
            bare = self._filed(f"bare {word}")
            near.update(ref for ref in bare[:_MOST_STANCES] if self._claim(ref).statements[0].force == "no")
        rare = [found for found in map(self._filed, entry.words + entry.pairs) if 0 < len(found) <= CROWD]
        others = set(chain.from_iterable(rare)) - near
        if len(others) > _MOST_REWORDINGS:
            votes = dict.fromkeys(chain.from_iterable(rare), 0)
            for found in rare:
                for ref in found:
                    votes[ref] += CROWD + 2 - len(found)
            others = set(sorted(sorted(others), key=votes.__getitem__, reverse=True)[:_MOST_REWORDINGS])
        return near | others


def related_pairs(claims: Mapping[str, str]) -> list[tuple[str, str, Relation]]:
    """Return the duplicate and contradicting pairs among ref -> text, sorted, with the lesser ref first.

    Where dozens of claims repeat or rival one another, each is paired with a bounded number of the rest, so that
    every one is reported and the result stays linear in size.
    """
    with _collector_paused():
        index = ClaimIndex()
        entries = {ref: _entry(text) for ref, text in sorted(claims.items())}
        for ref, entry in entries.items():
            index._add(ref, entry)
        met = {
            (ref, other) if ref < other else (other, ref)
            for ref, entry in entries.items()
            for other in index._neighbours(entry, reworded=_takes_a_side(entry.claim))
            if other != ref
        }
        pairs = [(a, b, relate(entries[a].claim, entries[b].claim, index._spread)) for a, b in met]
        del index, entries, met
    return sorted(pair for pair in pairs if pair[2] in ("duplicate", "contradiction"))


def _takes_a_side(claim: Claim) -> bool:
    """Whether it has a value, a denial or an opposite. Of two claims in conflict, at least one has."""
    first = claim.statements[0]
    if first.slots or first.negatives or first.rejected or first.force != "yes" or "only" in first.marks:
        return True
    return first.shape.startswith(". be .") or names_quality(first) or any(term.token.name for term in first.terms[1:])


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pause garbage collection: parsed claims hold no cycles, and rescanning them would take ever longer."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _entry(text: str) -> _Entry:
    claim = read_claim(text)
    first = claim.statements[0]
    # Differently numbered things are never related, so templated claims do not meet at all.
    prefix = "".join(f"{label} " for label in sorted(first.labels))
    topics = dict.fromkeys([term.topic for term in first.terms + first.rejected if term.token.kind != "value"])
    words = [prefix + topic for topic in islice(topics, _SINGLE_WORDS)]
    pairs = [f"{one}+{other}" for one, other in combinations(sorted(words[:_PAIRED_WORDS]), 2)]
    pairs += [prefix + slot for slot in first.slots if slot.startswith("choice:")]
    pairs += [f"{slot}+{word}" for slot in islice(first.slots, 2) for word in words[:_PAIRED_WORDS]]
    frame = sorted(first.frame or first.slots) if first.topics else repr(claim.key)
    stance = f" {sorted(claim.topics)} {first.force} {sorted(first.negatives)} {claim.unread}"
    return _Entry(claim, f"frame {frame}", stance, words, pairs)
