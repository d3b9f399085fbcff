"""Random-looking values that a sentence or a call presents as a credential: "I rotated the token, the new one is …"."""

import re
from collections.abc import Iterator

from compound_memory.core.guards import secret_values as values
from compound_memory.core.guards.secret_assignments import opens_nothing

_LITERALS = b"pass,pw,secret,token,key,cred,login,log in,sign,auth,connect,bind".split(b",")
_REACH = 160

_CUE = r"\b(?P<cue>pass(?:word|phrase|code)?|pw|secret|token|key|creds|credentials?|(?:log|sign) ?in|authenticate)\b"
_VALUE = r"""["'`]?(?P<value>[^\s"'`,;()<>\x1b]{10,200}+)"""
_WORDS = r"(?P<between>(?:,? [a-z][\w'@.-]{0,40}+(?<!\.)){0,12}?)"
_PRESENTATIONS = (
    rf"{_CUE}{_WORDS}(?:,? (?:is|was|now|to|with|use|/|->):? |: | \(|(?<=key) |(?<=token) ){_VALUE}",
    rf"(?<!\S){_VALUE}[\"'`]? (?:as|is|into) (?:the|your|my|our){_WORDS} {_CUE}",
    rf"(?:login|auth|credential|connect|bind)\w{{0,20}}+\((?:[^()\n,]{{1,80}}+,){{1,4}} ?(?=[\"']){_VALUE}[\"']",
)
_PATTERNS = [re.compile(pattern, re.IGNORECASE) for pattern in _PRESENTATIONS]
# Random values nearly always have a digit inside them, or capitals in a row, and few words do.
_UNLIKE_A_WORD = re.compile(r"[0-9A-Z](?:(?<=[A-Za-z][0-9])[0-9]*+[A-Za-z]|(?<=[a-z][A-Z])[A-Z]++[a-z])")
# A commit, a digest, a UUID, and a cloud's id for a resource.
_IDENTIFIER = re.compile(r"[0-9a-f]{1,15}|[0-9a-f]{40}|[0-9a-f]{64}|(?:[a-z]+-)+[0-9a-f]+|[0-9a-f]{8}-[0-9a-f-]{27}")


def presented_secrets(text: str, lowered: bytes) -> Iterator[tuple[str, int, int]]:
    position = 0
    while odd := _UNLIKE_A_WORD.search(text, position):
        start, position = max(0, odd.start() - _REACH), odd.end() + _REACH // 2
        if not any(map(lowered[start : position + _REACH].__contains__, _LITERALS)):
            continue
        for pattern in _PATTERNS:
            at = start
            while match := pattern.search(text, at, position + 2 * _REACH):
                at, value = match.start() + 1, match["value"].rstrip(".:?")
                if _is_credential(value, match):
                    yield "credential", match.start("value"), match.start("value") + len(value)


def _is_credential(value: str, match: re.Match[str]) -> bool:
    if not _is_random(value) or values.is_placeholder(value) or values.is_reference(value):
        return False
    if "cue" not in match.re.groupindex:
        return not _IDENTIFIER.fullmatch(value)
    before = match.string[max(0, match.start("cue") - 30) : match.start("cue")]
    if opens_nothing(values.words_of(before)[-1:], values.words_of(match["between"])):
        return False
    is_equated = match.string.endswith((" is ", " / "), 0, match.start("value")) or not match["between"]
    return not _IDENTIFIER.fullmatch(value) or (len(value) in (40, 64) and is_equated)


def _is_random(value: str) -> bool:
    """Whether it looks random, unlike words and numbers joined by signs, as in `ubuntu-22.04`."""
    longest = max(re.split(r"[-_./:=]", value), key=len)
    is_mixed = values.looks_random(value) or len(re.findall(r"\d+", longest)) > 1
    return len(longest) >= 8 and is_mixed and ":" not in value and bool(_UNLIKE_A_WORD.search(value))
