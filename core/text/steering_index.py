"""Which steering patterns are worth trying on a sentence. Most sentences need none, and none is compiled for them."""

from collections import defaultdict
from functools import cache, reduce
from itertools import cycle, islice
from operator import or_

from compound_memory.core.text.steering_frames import FRAMES, cues_of, pattern_of
from compound_memory.core.text.steering_rules import RULES

_ENTRIES = [*(([rule.cues], rule.pattern) for rule in RULES), *((cues_of(frame), frame) for frame in FRAMES)]
_COUNT = len(_ENTRIES)


def patterns_for(sentence: str) -> list[str]:
    words = sentence.replace(",", " ").split()
    met = reduce(or_, filter(None, map(_bits().get, words)), 0)
    live = met & met >> _COUNT & met >> 2 * _COUNT
    if not live:
        return []
    flat, patterns = f" {' '.join(words)} ", []
    while live:
        number = live.bit_length() - 1
        live ^= 1 << number
        if all(any(map(flat.__contains__, phrases)) for phrases in _spaced_cues(number)):
            patterns.append(pattern_of(_ENTRIES[number][1]))
    return patterns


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
