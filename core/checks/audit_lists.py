"""Which claims a model is shown together: all of them while they fit, and else each with those most related to it."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from compound_memory.core.candidates.extraction.wording import topic_words

MOST_CLAIMS = 400  # in one list; a longer one gets an answer too long to be careful
COMPANY = 60  # the claims shown beside each new one, where there is room
_COMMON = 200  # A word in more claims than this relates nothing.
_LINE = 12  # characters around each claim


def audit_lists(texts: Mapping[str, str], new: Collection[str], window: int) -> Iterator[tuple[list[str], list[str]]]:
    """The refs of each list's new claims, and of the others in it."""
    related = _Related(texts)
    cost = {ref: max((len(text) + _LINE) / window, 1 / MOST_CLAIMS) for ref, text in texts.items()}
    # Half a list is kept for the related claims of other lists, unless there is only one.
    share = 1.0 if sum(cost.values()) <= 1 + 1e-9 else 0.5
    chunk: list[str] = []
    used = 0.0
    for ref in related.in_order(new):
        if chunk and share < 1 and used + cost[ref] > share:
            yield chunk, _company(chunk, related, cost, 1 - used)
            chunk, used = [], 0.0
        chunk.append(ref)
        used += cost[ref]
    if chunk and len(texts) > 1:
        yield chunk, _company(chunk, related, cost, 1 + 1e-9 - used)


class _Related:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self.words = {ref: sorted(topic_words(text)) for ref, text in sorted(texts.items())}
        self._holding: dict[str, list[str]] = {}
        for ref, words in self.words.items():
            for word in words:
                self._holding.setdefault(word, []).append(ref)

    def nearest(self, ref: str) -> list[str]:
        """The claims that share the most words with this one. Rare words count for more."""
        scores: dict[str, float] = {}
        for holders in (self._holding[word] for word in self.words[ref]):
            for other in holders if len(holders) <= _COMMON else ():
                scores[other] = scores.get(other, 0.0) + 1 / len(holders)
        scores.pop(ref, None)
        return heapq.nlargest(COMPANY, scores, key=scores.__getitem__)

    def in_order(self, refs: Collection[str]) -> list[str]:
        """Order the refs so that each is followed by its nearest, and a cut parts few that are related."""
        left, order, waiting = set(refs), [], sorted(refs, reverse=True)
        while waiting:
            if (ref := waiting.pop()) in left:
                left.remove(ref)
                order.append(ref)
                waiting += [other for other in reversed(self.nearest(ref)) if other in left]
        return order


def _company(chunk: list[str], related: _Related, cost: Mapping[str, float], room: float) -> list[str]:
    """The other claims to show with `chunk`: the nearest first, then any, as opposites may share no word."""
    rank = Counter[str]()
    for ref in chunk:
        for place, other in enumerate(related.nearest(ref)):
            rank[other] = max(rank[other], COMPANY - place)
    shown, chosen = set(chunk), list[str]()
    for ref in sorted(related.words, key=lambda ref: -rank[ref]):
        if ref not in shown and len(chosen) < COMPANY * len(chunk) and cost[ref] <= room:
            chosen.append(ref)
            room -= cost[ref]
    return chosen
