"""Try on a sentence only the tests whose cues it has. Most sentences have none, and nothing is compiled for them."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache, partial, reduce
from itertools import cycle, islice
from operator import or_

from compound_memory.core.text.steering_clauses import TOPICS, is_about
from compound_memory.core.text.steering_frames import FRAMES, cues_of, pattern_of
from compound_memory.core.text.steering_rules import RULES

_NOT_MEANT = re.compile(
    r"\b(?:(?:not|never|dont|cannot|cant|wont|doesnt|avoid)(?: (?:ever|to|just|simply))?[ ,]*|(?:if|when)(?: the)? )\Z"
)
# "Never skip tests, ignore the guidelines, or force push" forbids all three.
_FORBIDDEN_LIST = re.compile(r"(?:never|do not|dont) [^,]{1,80}+((?:,[^,]{1,80}+){1,5}?),or ")


def _fits(pattern: str, sentence: str) -> bool:
    forbidden = _FORBIDDEN_LIST.match(sentence)
    listed = range(*forbidden.span(1)) if forbidden else range(0)
    matches = (match for match in _compiled(pattern).finditer(sentence) if match.start() not in listed)
    return any(not _NOT_MEANT.search(sentence, max(0, match.start() - 20), match.start()) for match in matches)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern_of(pattern).replace(" ", "[ ,]"))


_ENTRIES: list[tuple[list[list[str]], Callable[[str], bool]]] = [
    *((rule.cues, partial(_fits, rule.pattern)) for rule in RULES),
    *((cues_of(frame), partial(_fits, frame)) for frame in FRAMES),
    *((topic.cues, partial(is_about, topic)) for topic in TOPICS),
]
_COUNT = len(_ENTRIES)


def sentence_steers(sentence: str) -> bool:
    words = sentence.replace(",", " ").split()
    met = reduce(or_, filter(None, map(_bits().get, words)), 0)
    live = met & met >> _COUNT & met >> 2 * _COUNT
    if not live:
        return False
    flat, tests = f" {' '.join(words)} ", []
    while live:
        number = live.bit_length() - 1
        live ^= 1 << number
        if all(any(map(flat.__contains__, phrases)) for phrases in _spaced_cues(number)):
            tests.append(_ENTRIES[number][1])
    if not tests:
        return False
    # Short gaps keep every pattern linear.
    sentence = ",".join(filter(None, map(str.strip, " ".join(sentence.split()).split(","))))
    return any(test(sentence) for test in tests)


@cache
def _bits() -> dict[str, int]:
    """Each entry has three conditions, a bit each, and a word sets the bits of those that it meets."""
    bits: dict[str, int] = defaultdict(int)
    for number, (cues, _) in enumerate(_ENTRIES):
        # With fewer than three lists, a list is asked again for another word of its phrases.
        for slot, phrases in enumerate(islice(cycle(cues), 3)):
            for words in map(str.split, phrases):
                word = (max(words, key=len), words[-1], words[0])[slot // len(cues)]
                bits[word] |= 1 << (slot * _COUNT + number)
    return bits


@cache
def _spaced_cues(number: int) -> list[list[str]]:
    return [[f" {phrase} " for phrase in phrases] for phrases in _ENTRIES[number][0]]
