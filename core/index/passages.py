"""Cuts Markdown into passages: the smallest pieces that are ranked, guarded and quoted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

from compound_memory.core.documents.markdown_outline import Block, Outline, Span

PROSE_CHARACTERS = 600
CODE_CHARACTERS = 1200
CLOSING_FENCE_CHARACTERS = 40

_ITEM = re.compile(r"[ \t]*(?:[-*+][ \t]|\d{1,4}[.)][ \t]|\||> ?\[!)")
_LABEL = re.compile(r"(?:[-*+] )?[*_]{0,2}([^\W\d_][\w.'-]{0,24}(?: [\w.'-]{1,24}){0,2})[*_]{0,2}:[*_]{0,2} ")


@dataclass
class Passage:
    start: int
    end: int
    line: int
    headings: tuple[str, ...]
    # Where the text under any leading headings starts. A heading with nothing under it is its own text.
    body: int
    block_line: int = 0
    boxed: int = 0
    section: int = 0  # The line of its heading. A box does not start a section.
    leads: tuple[int, ...] = ()  # Of a list's item: the `block_line`s of its lead-in and parents, outermost first.


def label_of(text: str) -> str:
    """What a line such as "Rollback: ..." or "Ana: ..." says that it is about, or who says it."""
    found = _LABEL.match(text)
    return found[1] if found else ""


def is_listed(text: str) -> bool:
    """Whether it is an item of a list or a row of a table, which says nothing about the next one."""
    return bool(_ITEM.match(text))


def split_passages(page: Outline) -> list[Passage]:
    """The passages of the body of `page.shown`, in order. Only white space lies between them."""
    text = page.shown
    starts = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))
    # A block takes every line up to the next one, and this one takes what stands before the first.
    opening = Block("paragraph", text.count("\n", 0, page.body_start) + 1, 0, 0, (), None, None)
    passages: list[Passage] = []
    after_heading, section = False, 0
    for block, following in pairwise([opening, *page.blocks, opening._replace(line=len(starts))]):
        pieces = _pieces(text, max(page.body_start, starts[block.line - 1]), starts[following.line - 1], block)
        if not pieces:
            continue
        if block.kind == "heading":
            section = block.line
        for piece in pieces:
            piece.block_line, piece.leads = block.line, _leads(text, block)
            piece.section, piece.boxed = section, block.boxed
        is_title = block.kind in ("heading", "box")
        if after_heading and (block.kind != "heading" or len(block.headings) > len(passages[-1].headings)):
            heading = passages.pop()
            pieces[0].start, pieces[0].line = heading.start, heading.line
        passages += pieces
        after_heading = is_title and len(pieces) == 1
    return passages


def _leads(text: str, block: Block) -> tuple[int, ...]:
    """The lines that a block stands under: its parents, and a paragraph that announces it by a colon or in bold."""
    lead = block.lead_in
    if lead and text[lead.start : lead.end].rstrip().endswith((":", "：", "**", "__")):
        return (*_leads(text, lead), lead.line)
    return (*_leads(text, block.parent), block.parent.line) if block.parent else ()


def _pieces(text: str, start: int, stop: int, block: Block) -> list[Passage]:
    """A block in as few runs of lines as fit. Outside code, a labelled or listed line starts a new one."""
    is_code = block.kind == "code"
    limit = CODE_CHARACTERS if is_code else PROSE_CHARACTERS
    pieces: list[Passage] = []
    for number, line in enumerate(text[start:stop].split("\n"), block.line):
        begin, end, start = start, start + len(line.rstrip()), start + len(line) + 1
        if begin == end:
            continue
        room = limit + CLOSING_FENCE_CHARACTERS if is_code and not line.strip(" \t`~") else limit
        fits = pieces and end - pieces[-1].body <= room
        if fits and (is_code or not (is_listed(line) or (line[0].isupper() and label_of(line)))):
            pieces[-1].end = end
        else:
            pieces += [Passage(low, high, number, block.headings, low) for low, high in _cut(text, begin, end, limit)]
    return pieces


def _cut(text: str, start: int, end: int, limit: int) -> Iterator[Span]:
    """A long line in pieces: at the end of a sentence if there is one, else between words."""
    while end - start > limit:
        low, high = start + limit // 3, start + limit
        stop = max(text.rfind(mark, low, high) for mark in (". ", "! ", "? ", "。")) + 1
        stop = stop or text.rfind(" ", low, high) + 1 or high
        yield start, stop
        start = stop + (text[stop] == " ")
    if start < end:
        yield start, end
