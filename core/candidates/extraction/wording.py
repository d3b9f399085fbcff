"""Tidies a person's words into an assertion, and says what type of claim they make."""

import re
from collections.abc import Set

_LEAD_IN = re.compile(
    r"""(?:(?:ok(?:ay)?|yeah|yes|yep|nope|oh|ah|hmm+|btw|fyi|also|and|but|so(?!\ (?:that|far|long|many|much)\b)|actually
            | anyway|alright|by\ the\ way|for\ the\ record|for\ future\ reference)(?:[,.:!]++\s*+|\s++(?:[-–—]\s++)?)
         | (?:no|well|right|sure|cool|great|wait|sorry|thanks|remember(?:\ this)?
            | note|important|heads\ up|one\ more\ thing)
           (?:[,.:!]++\s++|\s++[-–—]\s++)
         | (?:please\ )?(?:remember|note|keep\ in\ mind)\ that\ )++""",
    re.VERBOSE | re.IGNORECASE,
)
# Only words that are plainly English get a capital: `pnpm` and `go-git` are spelled as they are.
_PLAIN_START = re.compile(
    r"(?:we|i|the|a|an|our|all|every|never|always|do|don't|use|let's|lets|keep|no|only|if|when|in|for|from|it|this|"
    r"that|there|you|please|can|just|avoid|prefer|instead|go|switch)(?:['’]\w++)?[ ,]"
)
_BOLD = re.compile(r"(?<![\w*`/])\*\*(?=[\w`])([^*]{1,500}+)\*\*(?![\w*/])")
_FAILED = re.compile(r"\b(?:we|i) (?:already )?tried\b", re.IGNORECASE)
_FORBIDS = re.compile(r"\b(?:never|not|cannot|forbidden|banned|only)\b|n['’]t\b", re.IGNORECASE)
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


def unbolded(text: str) -> str:
    return _BOLD.sub(r"\1", text)


def tidy(words: str) -> str:
    """The words without conversational lead-ins or bold marks."""
    words = unbolded(words).strip()
    if (lead_in := _LEAD_IN.match(words)) and lead_in.end() < len(words):
        words = words[lead_in.end() :]
    if _PLAIN_START.match(words):
        words = words[0].upper() + words[1:]
    return one_line(words.rstrip(":, "))


def topic_words(text: str) -> frozenset[str]:
    """The words that say what a sentence is about."""
    return frozenset(word.removesuffix("s") for word in _WORD.findall(text.lower()) if word not in _IGNORED)


def claim_type(sentence: str, found: Set[str]) -> str:
    """The type of a plain statement, given its features."""
    if _FAILED.search(sentence):
        return "failed-approach"
    if "decided" in found:
        return "decision"
    if "preference" in found:
        return "preference"
    if found & {"prohibition", "should not"}:
        return "constraint"
    if "order of steps" in found:
        return "procedure"
    if "lesson" in found:
        return "discovery"
    if found & {"must", "always or never"}:
        return "constraint" if _FORBIDS.search(sentence) else "requirement"
    if found & {"choice", "lets"}:
        return "decision"
    if "wish" in found:
        return "preference"
    if found & {"should", "from now on"}:
        return "requirement"
    if "we do not" in found:
        return "constraint"
    return "decision" if found & {"we do", "chore", "asks us"} else "discovery"
