"""Blank out what is not prose in Markdown, keeping every offset and line number."""

import re

_BLOCK_OPENER = re.compile(r"```|~~~|<!--|%%")
_FENCE_PREFIX = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?")
_FENCE = re.compile(r"(`{3,}+)[^`\n]*+$|(~{3,}+).*", re.MULTILINE)
_FENCE_CLOSER = re.compile(r"^[ \t>]*+(`{3,}+|~{3,}+)[ \t\r]*+$", re.MULTILINE)
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,30}m")
_BACKTICKS = re.compile(r"`+")
_CALLOUT = re.compile(r"^[ \t]*+>[ \t>]*+\[![^\]\n]{1,40}\].*(?:\n[ \t]*+>.*)*+", re.MULTILINE)
_INDENTED_RUN = re.compile(r"\n[ \t\r]*+\n((?:(?: {4}|\t).*+(?:\n|\Z)(?:[ \t\r]*+\n)*+)++)")
_LIST_LINE = re.compile(r"[ \t]|[-*+][ \t]|\d{1,9}[.)][ \t]")


def blank(text: str, spans: list[tuple[int, int]]) -> str:
    """Replace the ordered spans with spaces, keeping their newlines."""
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], "\n".join(" " * len(line) for line in text[start:end].split("\n"))]
        position = end
    return "".join(pieces) + text[position:]


def without_code(text: str) -> str:
    """Blank fenced and indented code, and HTML and Obsidian comments."""
    text = blank(text, _fences_and_comments(text))
    return blank(text, [run.span(1) for run in _INDENTED_RUN.finditer(text) if not _follows_list(text, run.start())])


def without_inline_code(text: str) -> str:
    return "\n".join(blank(line, code_spans(line)) if "`" in line else line for line in text.split("\n"))


def without_callouts(text: str) -> str:
    return blank(text, [callout.span() for callout in _CALLOUT.finditer(text)]) if "[!" in text else text


def without_colours(text: str) -> str:
    """Drop the colour codes and NULs that text copied from a terminal or an export carries. This moves offsets."""
    return _COLOUR.sub("", text).replace("\0", "")


def code_spans(line: str) -> list[tuple[int, int]]:
    """Inline code: each run of backticks up to the next run of the same length."""
    runs = [run.span() for run in _BACKTICKS.finditer(line)]
    last_of_length = {end - start: start for start, end in runs}
    spans, opener = [], None
    for start, end in runs:
        if opener is None:
            opener = (start, end - start) if last_of_length[end - start] > start else None
        elif end - start == opener[1]:
            spans.append((opener[0], end))
            opener = None
    return spans


def _fences_and_comments(text: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    position = 0
    last_closer = {"<!--": text.rfind("-->"), "%%": text.rfind("%%")}
    while opener := _BLOCK_OPENER.search(text, position):
        start, position = opener.span()
        # A bounded look back keeps a megabyte line linear.
        before = text[max(0, start - 200) : start].rpartition("\n")[2]
        if opener[0] in last_closer:
            is_literal = before.count("`") % 2 or (opener[0] == "%%" and before[-1:].strip())
            if is_literal or last_closer[opener[0]] < position:
                continue
            closer = "%%" if opener[0] == "%%" else "-->"
            position = text.index(closer, position) + len(closer)
            spans.append((start, position))
        elif len(before) < 200 and _FENCE_PREFIX.fullmatch(before) and (fence := _FENCE.match(text, start)):
            position = _fence_end(text, fence)
            spans.append((start - len(before), position))
    return spans


def _fence_end(text: str, fence: re.Match[str]) -> int:
    closers = _FENCE_CLOSER.finditer(text, fence.end())
    return next((closer.end() for closer in closers if closer[1].startswith(fence[1] or fence[2])), len(text))


def _follows_list(text: str, position: int) -> bool:
    """Indented lines after a list item continue it; anywhere else they are code."""
    while position and text[position - 1].isspace():
        position -= 1
    return bool(_LIST_LINE.match(text, text.rfind("\n", 0, position) + 1))
