"""Finding the claims that relate to one another without comparing every pair."""

from collections.abc import Mapping

from compound_memory.core.text.claims.compare import Relation, compare, content_words

_ORDER = ("duplicate", "contradiction", "similar")


class ClaimIndex:
    """Claims by their words."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}
        self._refs: dict[str, list[str]] = {}

    def add(self, ref: str, text: str) -> None:
        self._texts[ref] = text
        for word in set(content_words(text)):
            self._refs.setdefault(word, []).append(ref)

    def related(self, text: str) -> list[tuple[str, Relation]]:
        """Return the added claims that are not unrelated, best first."""
        rarest = sorted((self._refs[word] for word in content_words(text) if word in self._refs), key=len)[:2]
        found = [(ref, compare(text, self._texts[ref])) for ref in {ref for refs in rarest for ref in refs[:30]}]
        return sorted((hit for hit in found if hit[1] != "unrelated"), key=lambda hit: (_ORDER.index(hit[1]), hit[0]))


def related_pairs(claims: Mapping[str, str]) -> list[tuple[str, str, Relation]]:
    """Return the duplicate and contradicting pairs, sorted, the lesser ref first."""
    index = ClaimIndex()
    pairs: list[tuple[str, str, Relation]] = []
    for ref, text in sorted(claims.items()):
        pairs += [(other, ref, relation) for other, relation in index.related(text) if relation != "similar"]
        index.add(ref, text)
    return sorted(pairs)
