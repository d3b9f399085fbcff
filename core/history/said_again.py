"""The messages in which a person said what a fact says."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from compound_memory.core.candidates.extraction.pasted import outside_blocks
from compound_memory.core.claims import compare
from compound_memory.core.facts.facts import MAX_CHARACTERS, Fact
from compound_memory.core.history.fact_lives import Life
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import repetitions, sessions
from compound_memory.core.text.claim_key import claim_key
from compound_memory.core.text.sentences import sentence_spans

COMPARED_FACTS = 3  # for each sentence


class Remark(NamedTuple):
    session_id: str
    format: str
    started_at: str | None
    at: str | None
    is_repeat: bool  # False for a habit's occurrence from before the approval


def remarks_by_fact(snapshot: Snapshot, lives: Sequence[Life]) -> dict[str, list[Remark]]:
    """When a person said each fact again, in any of its wordings, in a session that is not its own evidence.

    Extraction notes the repeats among the claims that it draws, in any words. It passes over many plain sentences,
    so those are compared here. A habit is listed from its start if the fact came from elsewhere, such as a rules file.
    """
    wordings = [wording for life in lives for wording in life.wordings]
    noted = Counter(repetitions.listed(snapshot))
    asked_in = Counter(handle for handle, _ in {(handle, session_id) for handle, session_id, _ in noted})
    noted |= Counter(_in_like_words(snapshot, wordings, min((life.began for life in lives), default=snapshot.now)))
    known = {row["session_id"]: row for row in sessions.newest_first(snapshot)}
    said: dict[str, Counter[tuple[str, str | None]]] = defaultdict(Counter)
    for (handle, session_id, at), count in noted.items():
        if session_id in known:
            said[handle][session_id, at or known[session_id]["started_at"]] += count
    remarks: dict[str, list[Remark]] = {life.fact.handle: [] for life in lives}
    for life in lives:
        quotes = [quote for wording in life.wordings for quote in wording.evidence]
        is_habit = any(asked_in[one.handle] > 1 for one in life.wordings) and not any(one.event_id for one in quotes)
        messages: Counter[tuple[str, str | None]] = Counter()
        for wording in life.wordings:  # A message may match several.
            messages |= Counter(one for one in said[wording.handle].elements() if life.means(wording, one[1]))
        for session_id, at in messages.elements():
            is_repeat = at is None or life.was_active(at)  # Extraction notes only what memory already holds.
            if (is_repeat or is_habit) and all(quote.source != session_id for quote in quotes):
                session = known[session_id]
                remark = Remark(session_id, session["format"], session["started_at"], at, is_repeat)
                remarks[life.fact.handle].append(remark)
    return remarks


def _in_like_words(snapshot: Snapshot, facts: Sequence[Fact], since: str) -> Iterator[tuple[str, str, str | None]]:
    words = [_words(fact.value) for fact in facts]
    having = defaultdict(list)
    for number, own in enumerate(words):
        for word in own:
            having[word].append(number)
    for text, session_id, at in repetitions.typed_since(snapshot, since):
        repeated = set()
        for sentence in _statements(text):
            shared = Counter(number for word in _words(sentence) for number in having.get(word, ()))
            # Comparing is slow, so it is spent only where most of a fact's words are there.
            near = [number for number, count in shared.items() if 3 * count >= 2 * len(words[number])]
            near = sorted(near, key=lambda number: -shared[number])[:COMPARED_FACTS]
            repeated |= {facts[number].handle for number in near if _says(sentence, facts[number].value)}
        yield from ((handle, session_id, at) for handle in sorted(repeated))


def _statements(text: str) -> set[str]:
    """The sentences of a message and, since a fact can have several, its lines."""
    stretches = list(outside_blocks(text))
    pieces = {text[start:end] for stretch in stretches for start, end in sentence_spans(text, *stretch)}
    pieces |= {line.strip() for start, end in stretches for line in text[start:end].splitlines()}
    return {piece for piece in pieces if len(piece) <= 2 * MAX_CHARACTERS and not piece.endswith("?")}


def _says(sentence: str, claim: str) -> bool:
    """Whether a sentence says the claim, alone or after an opening such as "I told you:"."""
    starts = [0, *(match.end() for match in re.finditer(r"[:,;] ", sentence))]
    return claim_key(claim) in {claim_key(sentence[at:]) for at in starts} or compare(sentence, claim) == "duplicate"


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{3,}", text.casefold()))
