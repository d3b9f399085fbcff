"""Separates a speaker's own words from what was pasted, quoted or injected around them."""

import re
from bisect import bisect
from collections.abc import Iterator

from compound_memory.core.candidates.extraction.claim import Turn
from compound_memory.core.candidates.extraction.pasted import (
    INJECTED_TURN,
    OUTPUT_IN_LINE,
    REVIEW_MARK,
    is_machine_line,
    is_review,
    outside_blocks,
)
from compound_memory.core.guards.personal_data import data_rows
from compound_memory.core.text.citations import is_history
from compound_memory.core.text.own_requests import is_own_request

LIST_MARK = re.compile(r"(?:[-*•–]|\d{1,3}[.)]|[A-Za-z]\))\s++(?:\[[ xX]\]\s++)?")

_LINE = re.compile(r"[^\r\n]++")
_GLANCE = 600  # How much of a line is read to judge it.
_REMARK_CHARS = 240
_SOURCE = r"(?:comments?|feedback|reviews?|findings?|reports?|errors?|warnings?|output|logs?|trace(?:back)?|failures?)"
_INTRODUCTION = re.compile(
    rf"""\b(?:(?:another|other|this|these|more|new|next|got|getting|following|here(?:'s|\ is|\ are)|pr|bot|reviewer'?s?)
              \ (?:[\w-]++\ ){{0,2}}{_SOURCE}\b[^:.\n]{{0,70}}
           | (?<!\bi\ )(?<!\bwe\ )(?:said|says|wrote|writes|suggests|suggested|reports|prints|printed|outputs|commented)
             (?:\ this)?
           | (?:fails|failed|failing|crashes|crashed)\ with(?:\ this)?
           | (?:fix|check|explain|clarify|address|incorporate|understand|verify|investigate|summari[sz]e|translate
               | a\ look|look\ at|about|got|get|getting|see|seeing)(?:\ (?:at\ )?(?:this|these|that|the\ following)
               (?:\ one)?|(?=:\s*+$))
           | ^(?:{_SOURCE}|from\ (?:the\ )?(?:\w++\ )?(?:{_SOURCE}|reviewer|bot))(?=:\s*+$)
         )\ ?:(?=\s|$)
        | \b(?:says\ this|here['’]?s\ an\ example)$""",
    re.VERBOSE | re.IGNORECASE,
)
_PERSONAL = re.compile(r"\b(?:we|our|i|let['’]?s|can you)\b|\?$", re.IGNORECASE)
_TYPED = re.compile(r"[a-z]++[ ,'’]|(?:Can|Could) (?:you|we)|Let['’]?s|Please|Ok|OK|Yes|No,|Decision:|I (?:dis)?agree")
_HANGING = re.compile(r"(?:,|\b(?:the|a|an|of|to|in|on|for|with|and|or|because|that|is|are|be|by|from|than|as))$")

_Span = tuple[int, int]


def prose_spans(turn: Turn) -> list[_Span]:
    """The offsets of each line of the speaker's own words. Lines that were wrapped by hand count as one."""
    text = turn.text
    if INJECTED_TURN.match(text) or is_own_request(text):
        return []
    paragraphs = [paragraph for start, end in outside_blocks(text) for paragraph in _paragraphs(text, start, end)]
    # A review comment reads like one that was pasted into a chat, but here it is the speaker's own.
    if turn.role == "assistant" or is_history(turn.id):
        said = (line for paragraph in paragraphs for line in paragraph if not _is_output(text, line))
        return list(_without_rows(text, said))
    if not turn.authored and paragraphs and _is_output(text, paragraphs[0][0]):
        return []  # A harness handing a command's output back.
    return list(_unwrapped(text, _without_rows(text, _typed_lines(text, paragraphs))))


def _without_rows(text: str, lines: Iterator[_Span]) -> Iterator[_Span]:
    """A pasted table needs no fence to be a paste."""
    edges = [edge for rows in data_rows(text) for edge in rows]
    return (line for line in lines if bisect(edges, line[0]) % 2 == 0)


def _paragraphs(text: str, start: int, end: int) -> Iterator[list[_Span]]:
    lines: list[_Span] = []
    for match in _LINE.finditer(text, start, end):
        if not (words := match[0].strip()):
            continue
        first = match.start() + match[0].index(words[0])
        if lines and text.count("\n", lines[-1][1], first) > 1:
            yield lines
            lines = []
        lines.append((first, first + len(words)))
    if lines:
        yield lines


def _glance(text: str, line: _Span) -> str:
    return text[line[0] : min(line[1], line[0] + _GLANCE)]


def _is_output(text: str, line: _Span) -> bool:
    return text[line[0]] == ">" or is_machine_line(_glance(text, line))


def _typed_lines(text: str, paragraphs: list[list[_Span]]) -> Iterator[_Span]:
    """Once a paste has begun, it runs on until a paragraph sounds like the speaker again."""
    review = any(REVIEW_MARK.match(text, *line) for lines in paragraphs for line in lines[:3])
    pasting = introduced = False
    for lines in paragraphs:
        opening = _glance(text, lines[0])
        last = lines is paragraphs[-1]
        remark = lines[-1][1] - lines[0][0] <= _REMARK_CHARS
        if introduced and "```" not in text[max(0, lines[0][0] - 8) : lines[0][0]]:
            introduced, pasting, review = False, True, review or not _is_output(text, lines[0])
            continue
        introduced = False
        if review and not _TYPED.match(opening):
            continue
        if is_review(text[lines[0][0] : min(lines[-1][1], lines[0][0] + 3 * _GLANCE)]) and not _introduction(opening):
            review = True
            continue
        if pasting and not (_PERSONAL.search(opening) or (last and remark)):
            continue
        pasting = quoting = False
        for line in lines:
            words = _glance(text, line)
            if pasting and not (last and line is lines[-1] and _PERSONAL.search(words) and not review):
                continue
            if words[0] == ">":
                quoting = True
                continue
            if quoting and text[line[0] - 1] in " \t":
                continue  # The quote's wrapped lines.
            quoting = False
            cut = OUTPUT_IN_LINE.search(words)
            if cut and cut.start() and not _is_output(text, (line[0], line[0] + cut.start())):
                yield line[0], line[0] + cut.start()
                pasting = True
            elif is_machine_line(words) or REVIEW_MARK.match(words) or _is_indented(text, line, lines):
                pasting = True
            elif colon := _introduction(words):
                yield line[0], line[0] + colon
                pasting = True
                introduced = line is lines[-1] and colon == len(words)
            else:
                yield line


def _introduction(line: str) -> int:
    """Where words such as "another review comment:" end and someone else's begin, or 0."""
    found = _INTRODUCTION.search(line) if ":" in line or line.endswith(("this", "example")) else None
    if not found or re.match(r" ++(?:we|i|never|always|do|don't|use|please)\b", line[found.end() :]):
        return 0
    return found.end()


def _is_indented(text: str, line: _Span, lines: list[_Span]) -> bool:
    """Text copied from a terminal keeps its margin. A nested list item or its wrapped line is no sign of that."""
    before = text[max(0, line[0] - 2) : line[0]]
    if before != "  " and not before.endswith("\t"):
        return False
    if line is lines[0]:
        return line[0] > 3 and not LIST_MARK.match(text, line[0])
    wrapped = text[line[0]].islower() and text[lines[0][1] - 1] not in ":]"
    return not (wrapped or LIST_MARK.match(text, line[0]) or LIST_MARK.match(text, lines[0][0]))


def _unwrapped(text: str, lines: Iterator[_Span]) -> Iterator[_Span]:
    held: _Span | None = None
    width = 0
    for start, end in lines:
        if held and _runs_on(text, held, width, start):
            held = (held[0], end)
        else:
            if held:
                yield held
            held = (start, end)
        width = end - start
    if held:
        yield held


def _runs_on(text: str, held: _Span, width: int, start: int) -> bool:
    gap = text[held[1] : start]
    if width < 50 or gap.strip() or gap.count("\n") != 1 or LIST_MARK.match(text, start):
        return False
    if _HANGING.search(text, held[1] - 10, held[1]):
        return True
    return text[held[1] - 1].isalnum() and text[start].islower() and not text[held[0]].islower()
