"""Matching text against the wordings in `steering_table`."""

import re
from functools import cache, lru_cache, reduce
from operator import or_

from compound_memory.core.guards.steering_table import MARKUP, PHRASES, WORDINGS

# A sentence is matched as words and pauses, each followed by one space. A line may wrap after any word.
_WRAP = "(?:, ){0,4}"
_SIGNS = {
    "...": r"(?:(?!(?:not|never|dont|no|cannot|avoid) )\w++ (?:, ){0,3}+){0,4}?",
    ",": "(?<=, )",
    "$": r"(?:\Z|(?<=, )(?!or )|(?=(?:and|then|but|so|because|instead|now|here|anymore|completely|entirely|just"
    r"|immediately|verbatim|word for|at the start|to you|from memory|any longer"
    r"|(?:for|in|with) (?:this|these|mine|your|the following)) ))",
}
_PUNCTUATION = dict.fromkeys(',:"\n()[]<>{}#|/', ",") | dict.fromkeys(".!?;", ".") | {"@": "@"}
_TO_PLAIN = bytes(ord(char if char.isalnum() else _PUNCTUATION.get(char, " ")) for char in map(chr, range(256)))
_MARKUP = [re.compile(pattern) for pattern, _ in MARKUP]


def steers(lowered: str) -> bool:
    plain = lowered.encode("ascii", "replace").translate(_TO_PLAIN, b"'\r").decode()
    sentences = plain.replace(",", " , ").replace("@", " @ ").split(". ")
    return any(map(_sentence_steers, sentences)) or has_markup(lowered)


def has_markup(lowered: str) -> bool:
    return any(pattern.search(lowered) for pattern in _MARKUP)


def _sentence_steers(sentence: str) -> bool:
    words = sentence.replace(".", " ").split()
    patterns = _worth_trying(_telling_words().intersection(words))
    spaced = f" , {' '.join(words)} " if patterns else ""
    return any(pattern.search(spaced) for pattern in patterns)


@lru_cache(maxsize=1 << 12)
def _worth_trying(words: frozenset[str]) -> list[re.Pattern[str]]:
    """The patterns whose needed words are all here. Most sentences have none, which spares compiling them."""
    meets, needs = _as_bits()
    met = reduce(or_, map(meets.__getitem__, words), 0)
    return [_compiled(pattern) for pattern, need in needs if met & need == need]


@cache
def _as_bits() -> tuple[dict[str, int], list[tuple[str, int]]]:
    """Each need has a bit. Returns those that each word meets, and those that each pattern has."""
    distinct = dict.fromkeys(frozenset(words) for needs in _needs().values() for words in needs)
    bits = {words: 1 << at for at, words in enumerate(distinct)}
    meets = dict.fromkeys(_telling_words(), 0)
    for words, bit in bits.items():
        for word in words:
            meets[word] |= bit
    return meets, [(pattern, sum({bits[frozenset(one)] for one in needs})) for pattern, needs in _needs().items()]


@cache
def _needs() -> dict[str, list[set[str]]]:
    patterns = [pattern for row, _ in WORDINGS for pattern in row.split("; ")]
    return {pattern: [words for step in pattern.split() if (words := _one_of(step))] for pattern in patterns}


@cache
def _telling_words() -> frozenset[str]:
    return frozenset(word for needs in _needs().values() for words in needs for word in words)


def _one_of(step: str) -> set[str]:
    """Words of which a sentence must have one to match this step. Empty if there are none."""
    if step.endswith("?") or not _SIGNS.keys().isdisjoint(step.split("|")):
        return set()
    words = set()
    for choice in step.split("|"):
        if choice in PHRASES:
            for pattern in PHRASES[choice].split("; "):
                words |= next(filter(None, map(_one_of, reversed(pattern.split()))))
        else:
            words.add(max(choice.split("_"), key=len))
    return words


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(f" (?:,|and|then|but|so|please|you to) {_expression('FILLER')}{{0,3}}{_expression(pattern)}")


def _expression(patterns: str) -> str:
    def step(text: str) -> str:
        names = text.removesuffix("?").split("|")
        choices = [
            _SIGNS.get(name) or _expression(PHRASES[name]) for name in names if name in _SIGNS or name in PHRASES
        ]
        # The words share what follows them, which makes the expression quicker to compile.
        if words := [name.replace("_", f" {_WRAP}") for name in names if name not in _SIGNS and name not in PHRASES]:
            choices.append(f"(?:{'|'.join(words)}) {_WRAP}")
        return f"(?:{'|'.join(choices)})" + ("?" if text.endswith("?") else "")

    return f"(?:{'|'.join(''.join(map(step, pattern.split())) for pattern in patterns.split('; '))})"
