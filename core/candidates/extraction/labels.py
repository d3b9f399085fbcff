"""Lines that say what they are: "Decision: ...", in bold, in a list, or listed under such a label."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from compound_memory.core.candidates.extraction.model import TYPES
from compound_memory.core.candidates.extraction.prose import LIST_MARK

_TYPE_OF = {name.replace("-", " "): name for name in TYPES} | {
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
    rf"(?P<heading>#{{1,6}} )?[*_]{{0,2}}(?:(?:final|key|design|new|project|team) )?(?P<name>{_NAMES})s?"
    r"[*_]{0,2}(?::(?:\*\*|__|[*_](?=\s|$))?(?:\s++|$)|(?(heading)$|(?!)))",
    re.IGNORECASE,
)
_BEFORE_LABEL = re.compile(
    rf"[.!?](?<!^[0-9].)(?<!^[0-9]{{2}}.) (?=[*_]{{0,2}}(?=[A-Z])(?i:{_NAMES})[*_]{{0,2}}:)", re.MULTILINE
)
# People open ordinary requests with these, and commit subjects with "fix:". They count only in a list of notes.
_EVERYDAY = {"question", "task", "fix"}


@dataclass(frozen=True, slots=True)
class Labelled:
    type: str
    line: tuple[int, int]
    start: int  # Where the quote begins: at the label, past any list mark.
    words: str


def split_at_labels(text: str, lines: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The lines, cut where a later sentence opens with a label: "Sounds good. Decision: ..."."""
    parts = []
    for start, end in lines:
        for gap in _BEFORE_LABEL.finditer(text, start, end):
            parts.append((start, gap.start() + 1))
            start = gap.end()
        parts.append((start, end))
    return parts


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
