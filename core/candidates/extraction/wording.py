"""A claim as one line, and the words that say what it is about."""

import re

_WORD = re.compile(r"\w++(?:[-./]\w++)*+")
_SMALL_WORDS = """a about actually after all also always an and any are as at be because but by can could d do does don
    for from go going had has have i if in instead into is it its just keep let lets like ll m make me more must my need
    never no not now of ok okay on one only or our out please rather re s should so stick switch t than that the their
    them then there these they this to up us use used using ve want was we were what when which will with would yeah
    yes you your decided prefer"""
_IGNORED = frozenset(_SMALL_WORDS.split())


def one_line(text: str) -> str:
    """All of the text, since its end may be an exception. A claim too long for a fact waits for a rewording."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def topic_words(text: str) -> frozenset[str]:
    """The words that say what a sentence is about."""
    return frozenset(word.removesuffix("s") for word in _WORD.findall(text.lower()) if word not in _IGNORED)
