"""The approved facts and waiting claims that a model is shown beside a session, so that it writes none again."""

import math
from collections import Counter

from compound_memory.core.candidates.candidate import OPEN, in_states
from compound_memory.core.candidates.extraction.wording import topic_words
from compound_memory.core.candidates.known import known_claims
from compound_memory.core.candidates.privacy import private_source
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.snapshot import Snapshot


def nearest_claims(snapshot: Snapshot, text: str, characters: int) -> dict[str, str]:
    """As many claims as fit in `characters`, by ref: first those whose rarer words are in `text`."""
    claims, weights = snapshot.memo("claims to show a model", lambda: _weighed(snapshot))
    said = topic_words(text)

    def nearness(ref: str) -> float:
        words = claims[ref][1]
        return sum(weights[word] for word in words & said) / math.sqrt(1 + sum(weights[word] for word in words))

    chosen, near = {}, [ref for ref, (_, words) in claims.items() if not words.isdisjoint(said)]
    for ref in sorted(near, key=lambda ref: -round(nearness(ref), 6)):
        if (characters := characters - len(claims[ref][0])) < 0:
            break
        chosen[ref] = redact(claims[ref][0])
    return chosen


def _weighed(snapshot: Snapshot) -> tuple[dict[str, tuple[str, frozenset[str]]], dict[str, float]]:
    texts = {ref: claim.comparable for ref, claim in known_claims(snapshot).items() if claim.active}
    # Rejected ones too, or they would come back in other words. Scraps not: the model is there to write those better.
    for candidate in in_states(snapshot, *OPEN, "accepted", "rejected"):
        if private_source(snapshot, candidate.candidate_id):
            continue
        if not candidate.is_scrap and (candidate.state != "rejected" or candidate.group_id == candidate.candidate_id):
            texts[candidate.candidate_id] = candidate.assertion
    claims = {ref: (text, topic_words(text)) for ref, text in texts.items()}
    holding = Counter(word for _, words in claims.values() for word in words)
    return claims, {word: math.log(1 + len(claims) / count) for word, count in holding.items()}
