"""Cuts Markdown into passages: the smallest pieces that are ranked, guarded and quoted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

PROSE_CHARACTERS = 600
CODE_CHARACTERS = 1200

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]")
_FENCE = re.compile(r"[ \t]*(`{3,}(?=[^`]*$)|~{3,})")
_UNDERLINE = re.compile(r" {0,3}(?:={3,}|-{3,})[ \t]*$")
_ITEM = re.compile(r"[ \t]*(?:[-*+][ \t]|\d{1,4}[.)][ \t]|\||> ?\[!)")
_LABEL = re.compile(r"(?:[-*+] )?[*_]{0,2}([^\W\d_][\w.'-]{0,24}(?: [\w.'-]{1,24}){0,2})[*_]{0,2}:[*_]{0,2} ")
_TAG = re.compile(r"</?a\b[^<>]{0,300}>")


@dataclass
class Passage:
    start: int
    end: int
    line: int
    headings: tuple[str, ...]
    # Where the text under any leading headings starts. A heading with nothing under it is its own text.
    body: int


def label_of(text: str) -> str:
    """What a line such as "Rollback: ..." or "Ana: ..." says that it is about, or who says it."""
    found = _LABEL.match(text)
    return found[1] if found else ""


def is_listed(text: str) -> bool:
    """Whether it is an item of a list or a row of a table, which says nothing about the next one."""
    return bool(_ITEM.match(text))


def split_passages(text: str, start: int = 0) -> list[Passage]:
    """The passages of `text` from offset `start`, in order. Only white space lies between them."""
    passages: list[Passage] = []
    outline: dict[int, str] = {}
    headings: tuple[str, ...] = ()
    fence, joinable, open_level = "", False, 0
    for number, line in enumerate(text[start:].split("\n"), text.count("\n", 0, start) + 1):
        begin, end, start = start, start + len(line.rstrip()), start + len(line) + 1
        if begin == end:
            joinable = joinable and bool(fence)
            continue
        marker, level, title = _FENCE.match(line), 0, ""
        limit = CODE_CHARACTERS if fence else PROSE_CHARACTERS
        closes = bool(fence and marker and marker[1].startswith(fence) and line.strip() == marker[1])
        if fence:
            fence = "" if closes else fence
        elif marker:
            fence, joinable = marker[1], False
        elif (found := _HEADING.match(line)) and end - begin <= limit:
            level, title = len(found[1]), line[found.end() :]
        elif joinable and _underlines(line, passages[-1], number) and passages[-1].body == passages[-1].start:
            above = passages.pop()
            level, title = 1 if "=" in line else 2, text[above.start : above.end]
            begin, number = above.start, above.line
        elif _ITEM.match(line) or (line[0].isupper() and _LABEL.match(line)):
            joinable = False

        if level:
            outline = {depth: name for depth, name in outline.items() if depth < level}
            outline[level] = _TAG.sub("", title).strip().rstrip("#").strip()
            headings = tuple(outline.values())
        if not level and joinable and (closes or end - passages[-1].body <= limit):
            passages[-1].end = end
        else:
            pieces = [Passage(low, high, number, headings, low) for low, high in _cut(text, begin, end, limit)]
            if open_level and (not level or level > open_level):
                heading = passages.pop()
                pieces[0].start, pieces[0].line = heading.start, heading.line
            passages += pieces
        joinable, open_level = not closes and not level, level
    return passages


def _underlines(line: str, above: Passage, number: int) -> bool:
    return above.line == number - 1 and bool(_UNDERLINE.match(line))


def _cut(text: str, start: int, end: int, limit: int) -> Iterator[tuple[int, int]]:
    """A long line in pieces: at the end of a sentence if there is one, else between words."""
    while end - start > limit:
        low, high = start + limit // 3, start + limit
        stop = max(text.rfind(mark, low, high) for mark in (". ", "! ", "? ", "。")) + 1
        stop = stop or text.rfind(" ", low, high) + 1 or high
        yield start, stop
        start = stop + (text[stop] == " ")
    if start < end:
        yield start, end
