"""The sentences that a person typed, each with its features."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from compound_memory.core.candidates.extraction.features import features
from compound_memory.core.candidates.extraction.prose import LIST_MARK
from compound_memory.core.text.sentences import sentence_spans

_LONGEST_SENTENCE = 1_000
_LONG_MESSAGE = 600
_ECHO_CHARS = 40
_ECHO_REACH = 20_000
_HEADING = re.compile(r"^#{1,6} |^\*\*[^*\n]{1,80}+\*\*:?$", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Statement:
    start: int
    end: int
    words: str
    features: frozenset[str]


def statements(text: str, lines: Sequence[tuple[int, int]], answering: str = "") -> Iterator[Statement]:
    """Split a person's lines into sentences, leaving out those copied from the message that they answer."""
    setting = {"in a document"} if len(text) > _LONG_MESSAGE and _HEADING.search(text) else set()
    if sum(end - start for start, end in lines) < len(text.strip()) / 2:
        setting.add("beside a paste")
    said_before = None
    for start, end in lines:
        if text[start] == "#":
            continue
        mark = LIST_MARK.match(text, start, end)
        start = mark.end() if mark else start
        line = text[start:end].replace("\n", " ").replace("\r", " ")
        for first, last in sentence_spans(line):
            words = line[first:last]
            if len(words) > _LONGEST_SENTENCE:
                continue
            if answering and _ECHO_CHARS <= len(words) < len(text.strip()):
                said_before = _plain(answering[-_ECHO_REACH:]) if said_before is None else said_before
                if _plain(words) in said_before:
                    continue
            place = {"in a list"} if mark else set()
            if len(line) > _LONG_MESSAGE / 2 and line[0].isupper():
                place.add("in a formal paragraph")
            yield Statement(start + first, start + last, words, frozenset(features(words) | setting | place))


def _plain(text: str) -> str:
    return " ".join(text.replace("*", "").replace("`", "").split())
