"""The approved facts and waiting claims that a model is shown beside a session, so that it writes none again."""

import json
import math
from collections import Counter
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import TypeVar

from compound_memory.core.candidates.candidate import OPEN, in_states
from compound_memory.core.candidates.extraction.wording import topic_words
from compound_memory.core.candidates.known import date_of, known_claims
from compound_memory.core.candidates.privacy import may_send
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import quotes

K = TypeVar("K")

_LINE_CHARS = 19  # of a claim's label and date
_quoted = json.JSONEncoder(ensure_ascii=False).encode
_words = lru_cache(maxsize=20_000)(topic_words)


def nearest_claims(snapshot: Snapshot, text: str, characters: int, *, habits_first: bool = False) -> dict[str, str]:
    """All claims by ref, each quoted and dated, or as many of the nearest to `text` as fit in `characters`."""
    claims = snapshot.memo("claims to show a model", lambda: _claims(snapshot))
    asked_in = quotes.sessions_asked_in(snapshot, None) if habits_first else {}
    first = {ref for ref, sessions in asked_in.items() if len(sessions) > 1}
    chosen = nearest(claims, text, characters, _LINE_CHARS, first)
    return {ref: f"{_quoted(redact(claims[ref]))} {date_of(snapshot, ref)[:10]}" for ref in chosen}


def nearest(texts: Mapping[K, str], text: str, characters: int, line: int, first: Collection[K] = ()) -> list[K]:
    """As many keys as fit in `characters`, at `line` more for each: first those whose rarer words are in `text`."""
    holding = Counter(word for one in texts.values() for word in _words(one))
    weights = {word: math.log(1 + len(texts) / count) for word, count in holding.items()}
    said = topic_words(text)

    def nearness(key: K) -> float:
        words = _words(texts[key])
        return sum(weights[word] for word in words & said) / math.sqrt(1 + sum(weights[word] for word in words))

    chosen = []
    for key in sorted(texts, key=lambda key: (key not in first, -round(nearness(key), 6))):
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
