"""Splits text into sentences without losing their offsets, in linear time."""

import re
from collections.abc import Iterator

# A code span is matched so that it is stepped over. Every repeat is bounded or possessive.
_BOUNDARY = re.compile(
    r"""`[^`\n]{1,200}+`
      | (?P<line>[\n\r\u2028\u2029])
      | (?P<wide>[。！？]++)
      | (?P<stop>[.!?]++)["'”’)\]*_]{0,4}+(?P<gap>\s)?""",
    re.VERBOSE,
)
_ABBREVIATION = re.compile(r"(?<![\w.])(?:e\.g|i\.e|eg|ie|vs|cf|approx|incl|excl|resp|esp|mr|mrs|dr|fig)\Z", re.I)
_LIST_NUMBER = re.compile(r"[\s#*>-]*+\d{1,3}")


def sentence_spans(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[int, int]]:
    """Yield the offsets of each sentence of `text[start:end]`, trimmed. A line break always ends one."""
    end = len(text) if end is None else end
    for match in _BOUNDARY.finditer(text, start, end):
        if match["line"] or match["wide"] or (match["gap"] and _ends_sentence(text, start, match)):
            yield from _trimmed(text, start, match.end())
            start = match.end()
    yield from _trimmed(text, start, end)


def sentences(text: str) -> list[str]:
    """The sentences of `text`, as written."""
    return [text[start:end] for start, end in sentence_spans(text)]


def _ends_sentence(text: str, start: int, match: re.Match[str]) -> bool:
    if match["gap"] in "\n\r\u2028\u2029":
        return True
    stop = match.start()
    if ")" in match[0] and text[match.end() : match.end() + 1].islower():
        return False  # An aside in brackets.
    if match["stop"] != ".":
        return not match["stop"].endswith("..")  # An ellipsis is a pause, or `./...`.
    if text.endswith("etc", start, stop) and text[match.end() : match.end() + 1].islower():
        return False
    if stop - start < 12 and _LIST_NUMBER.fullmatch(text, start, stop):
        return False
    return not _ABBREVIATION.search(text, max(start, stop - 6), stop)


def _trimmed(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    piece = text[start:end]
    if words := piece.strip():
        start += len(piece) - len(piece.lstrip())
        yield start, start + len(words)
