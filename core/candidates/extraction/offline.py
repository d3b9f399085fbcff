"""Finds claims in a session without a model or a network."""

import re
from collections.abc import Iterable, Iterator

from compound_memory.core.candidates.extraction.model import MAX_ASSERTION_CHARS, TYPES, Claim, Span, Turn
from compound_memory.core.text.sentences import sentence_spans

_LABEL = re.compile(rf"[-*\s]*({'|'.join(TYPES)})\**:\**\s*", re.I)
_RULE = re.compile(r"\b(?:never|always|must|we use|we decided|we prefer)\b", re.I)


def extract(turns: Iterable[Turn]) -> Iterator[Claim]:
    """Yield the claims in one session's turns, in order."""
    for turn in turns:
        if not (turn.fresh and turn.authored and turn.role == "human"):
            continue
        for start, end in sentence_spans(turn.text):
            words = turn.text[start:end]
            if len(words) > MAX_ASSERTION_CHARS:
                continue
            spans = (Span(turn.id, start, end),)
            if (label := _LABEL.match(words)) and words[label.end() :]:
                yield Claim(label[1].lower(), words[label.end() :], 0.9, turn.role, spans, "label")
            elif _RULE.search(words):
                yield Claim("constraint", words, 0.5, turn.role, spans, "statement")
