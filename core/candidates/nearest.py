"""The approved facts and waiting claims that a model is shown beside a session, so that it writes none again."""

import json
import math
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import TypeVar

from compound_memory.core.candidates.candidate import OPEN, in_states
from compound_memory.core.candidates.extraction.wording import topic_words
from compound_memory.core.candidates.known import date_of, known_claims
from compound_memory.core.candidates.privacy import may_send
from compound_memory.core.candidates.results import MINE_ONLY
from compound_memory.core.guards.secrets import redact
from compound_memory.core.llm.asking import Asker
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import candidates, quotes

K = TypeVar("K")

_LINE_CHARS = 19  # of a claim's label and date
_quoted = json.JSONEncoder(ensure_ascii=False).encode
_words = lru_cache(maxsize=20_000)(topic_words)


def nearest_claims(snapshot: Snapshot, text: str, asker: Asker, *, habits_first: bool = False) -> dict[str, str]:
    """All claims by ref, each quoted and dated, or as many of the nearest to `text` as the model has room for.

    Where the user allows it, rejected ones take what room is left, or they would come back in other words.
    """
    claims = snapshot.memo("claims to show a model", lambda: _claims(snapshot))
    rejected = snapshot.memo("rejected claims", lambda: _rejected(snapshot)) if asker.may_see_rejections else {}
    ranks = dict.fromkeys(rejected, 1)
    if habits_first:
        ranks |= {ref: -1 for ref, sessions in quotes.sessions_asked_in(snapshot, None).items() if len(sessions) > 1}
    texts = claims | rejected
    return {
        ref: f"{_quoted(redact(texts[ref]))} {'rejected' if ref in rejected else date_of(snapshot, ref)[:10]}"
        for ref in nearest(texts, text, asker.memory_chars, _LINE_CHARS, ranks)
    }


def nearest(texts: Mapping[K, str], text: str, characters: int, line: int, ranks: Mapping[K, int]) -> list[K]:
    """As many keys as fit in `characters`, at `line` more for each: by rank, then by the rarer words in `text`."""
    holding = Counter(word for one in texts.values() for word in _words(one))
    weights = {word: math.log(1 + len(texts) / count) for word, count in holding.items()}
    said = topic_words(text)

    def nearness(key: K) -> float:
        words = _words(texts[key])
        return sum(weights[word] for word in words & said) / math.sqrt(1 + sum(weights[word] for word in words))

    chosen = []
    for key in sorted(texts, key=lambda key: (ranks.get(key, 0), -round(nearness(key), 6))):
        if (size := len(texts[key]) + line) <= characters:
            chosen.append(key)
            characters -= size
    return chosen


def _claims(snapshot: Snapshot) -> dict[str, str]:
    texts = {ref: claim.comparable for ref, claim in known_claims(snapshot).items() if claim.active}
    for candidate in in_states(snapshot, *OPEN, "accepted"):
        if not candidate.is_scrap:  # The model is there to write those better.
            texts[candidate.candidate_id] = candidate.assertion
    return {ref: text for ref, text in texts.items() if may_send(snapshot, ref)}


def _rejected(snapshot: Snapshot) -> dict[str, str]:
    """What was rejected as "mine only" may come back, as personal."""
    reasons = candidates.rejections(snapshot)
    return {
        one.candidate_id: one.assertion
        for one in in_states(snapshot, "rejected")
        if one.candidate_id in reasons and reasons[one.candidate_id] != MINE_ONLY
        if not one.is_scrap and may_send(snapshot, one.candidate_id)
    }
