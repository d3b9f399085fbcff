"""Lines that say what they are: "Decision: ...", in bold, in a list, or listed under such a label."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from compound_memory.core.candidates.extraction.claim import MAX_ASSERTION_CHARS
from compound_memory.core.candidates.extraction.prose import LIST_MARK
from compound_memory.core.candidates.results import CANDIDATE_TYPES

_TYPE_OF = {name.replace("-", " "): name for name in CANDIDATE_TYPES} | {
    "decided": "decision",
    "convention": "procedure",
    "rule": "constraint",
    "policy": "constraint",
    "invariant": "constraint",
    "fact": "discovery",
    "lesson": "discovery",
    "lesson learned": "discovery",
    "lessons learned": "discovery",
    "gotcha": "discovery",
    "root cause": "discovery",
    "workaround": "fix",
    "open question": "question",
}
_NAMES = "|".join(sorted(_TYPE_OF, key=len, reverse=True)).replace(" ", "[ -]")
_LABEL = re.compile(
    r"(?P<heading>#{1,6} )?"
    r"(?:[\u2600-\u27bf\U0001f300-\U0001faff]\ufe0f? ?|(?:ok(?:ay)?|great|good|so|also|and|right),? )?"
    rf"[*_]{{0,2}}(?:(?:final|key|design|new|project|team) )?(?P<name>{_NAMES})s?(?: #?\d{{1,3}}| \([^()]{{1,30}}\))?"
    r"[*_]{0,2}(?:：\s*+|:(?:\*\*|__|[*_](?=\s|$))?(?:\s++|$)|(?(heading)$|(?!)))",
    re.IGNORECASE,
)
_BEFORE_LABEL = re.compile(
    rf"[.!?](?<!^[0-9].)(?<!^[0-9]{{2}}.) (?=[*_]{{0,2}}(?=[A-Z])(?i:{_NAMES})[*_]{{0,2}}:)", re.MULTILINE
)
_BEFORE_REQUEST = re.compile(
    r"[.!] (?=(?:Can|Could|Would|Will) (?:you|we) |Now,? [a-z]|Go ahead|Thanks|Thank you|[A-Z][^.!?]{0,200}+\?$)"
)
_GOES_ON = re.compile(
    r"(?:except|unless|but|and|or|because|since|so|when|if|only|for|to|with|without|in|on|at|of|that|which|until)\b"
)
_NEXT_LINE = re.compile(r"[ \t\r]*+\n[ \t]*+(?!```)(\S(?:.*\S)?)")
_TRAILER = re.compile(r"[A-Z][\w-]*+: |\w++ #\d++$")
# People open ordinary requests with these, and commit subjects with "fix:". They count only in a list of notes.
_EVERYDAY = {"question", "task", "fix"}


@dataclass(frozen=True, slots=True)
class Labelled:
    type: str
    line: tuple[int, int]
    start: int  # Where the quote begins: at the label, past any list mark.
    words: str


def could_hold_label(text: str) -> bool:
    """Quick, and without the labels that open every other commit."""
    lines = [line for line in map(str.strip, text.splitlines()) if ":" in line or "：" in line or line.startswith("#")]
    named = (line for line in lines if any(map(line.lower().replace("-", " ").__contains__, _TYPE_OF)))
    return any(label["name"] not in _EVERYDAY for line in named for label in _LABEL.finditer(line))


def label_lines(text: str, lines: Sequence[tuple[int, int]], *, wrapped: bool = False) -> list[tuple[int, int]]:
    """The lines, arranged so that each label opens one that holds all of its claim and no more.

    In `wrapped` text, such as a commit's message, the end of a line means nothing.
    """
    if wrapped and _LABEL.search(text):
        lines = list(_unwrapped(text, lines))
    parts: list[tuple[int, int]] = []
    for start, end in lines:
        if parts and _continues_label(text, parts[-1], start):
            start = parts.pop()[0]
        for gap in _BEFORE_LABEL.finditer(text, start, end):
            parts.append((start, gap.start() + 1))
            start = gap.end()
        if _opens_with_label(text, start, end) and (gap_before := _BEFORE_REQUEST.search(text, start, end)):
            parts.append((start, gap_before.start() + 1))
            start = gap_before.end()
        parts.append((start, end))
    return parts


def _unwrapped(text: str, lines: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    reached = 0
    for start, end in lines:
        if start < reached:
            continue
        label = _LABEL.match(text, start, end)
        is_heading = label and label.end() == end
        while not is_heading and (below := _NEXT_LINE.match(text, end)):
            if LIST_MARK.match(below[1]) or _LABEL.match(below[1]) or _TRAILER.match(below[1]):
                break
            end = below.end()
        reached = end
        yield start, end


def _opens_with_label(text: str, start: int, end: int) -> bool:
    mark = LIST_MARK.match(text, start, end)
    label = _LABEL.match(text, mark.end() if mark else start, end)
    return label is not None and label.end() < end


def _continues_label(text: str, held: tuple[int, int], start: int) -> bool:
    """A labelled line that stops in mid-sentence, before one that starts in mid-sentence."""
    unfinished = (text[held[1] - 1].isalnum() or text[held[1] - 1] == ",") and held[1] - held[0] < MAX_ASSERTION_CHARS
    adjacent = text[held[1] : start].strip(" \t\r") == "\n"
    goes_on = _GOES_ON.match(text, start) or (text[held[1] - 1] == "," and text[start].islower())
    return unfinished and adjacent and bool(goes_on) and _opens_with_label(text, *held)


def labelled_lines(text: str, lines: Sequence[tuple[int, int]]) -> list[Labelled]:
    """Those of the lines that carry a label."""
    found = list(_labelled(text, lines))
    return [item for item, everyday in found if not (everyday and all(flag for _, flag in found))]


def _labelled(text: str, lines: Sequence[tuple[int, int]]) -> Iterator[tuple[Labelled, bool]]:
    heading = None
    listed = False
    for line in lines:
        mark = LIST_MARK.match(text, *line)
        start, end = mark.end() if mark else line[0], line[1]
        label = _LABEL.match(text, start, end)
        if label and label.end() == end:
            heading, listed = label["name"], False
            continue
        if label:
            name, words, heading = label["name"], text[label.end() : end], None
        elif heading and (mark or not listed) and text[start] != "#":
            name, words, listed = heading, text[start:end], True
            heading = heading if mark else None
        else:
            heading = None
            continue
        key = name.casefold().replace("-", " ")
        if name.islower() and " " not in words:
            continue  # A line of YAML.
        if key in _TYPE_OF and _says_something(words, _TYPE_OF[key]):
            if words.count("**") % 2:  # The whole line was in bold.
                words = words.removesuffix("**")
            yield Labelled(_TYPE_OF[key], line, start, words), key in _EVERYDAY and name != "Fix"


def _says_something(words: str, kind: str) -> bool:
    if words.endswith(":") or (words.endswith("?") and kind != "question"):
        return False
    return any(map(str.isalpha, words)) and words.strip(" .*").lower() not in ("none", "n/a", "tbd", "low", "high")
