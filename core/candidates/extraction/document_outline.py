"""A document as passages under headings, and statements cut from them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from compound_memory.core.text.markdown import plain
from compound_memory.core.text.markdown_blocks import blank
from compound_memory.core.text.markdown_lists import blocks, prose
from compound_memory.core.text.sentences import sentence_spans

MAX_ASSERTION_CHARS = 500

# A span that never closes runs to the end, unless the tag is only mentioned in code.
_PACK = re.compile(r"(?<!`)<compound-memory-pack\b.*?(?:</compound-memory-pack>|\Z)", re.DOTALL)


class DocumentClaim(NamedTuple):
    type: str
    assertion: str
    confidence: float
    start: int
    end: int


class Passage(NamedTuple):
    """A paragraph or list item. `lead_in` is the sentence with a colon that introduces an item's list."""

    start: int
    end: int
    is_item: bool
    headings: tuple[str, ...]
    lead_in: str


def outline(text: str) -> tuple[str, list[Passage]]:
    """The text with all but its own prose blanked, and that prose's passages."""
    masked = prose(blank(text, [pack.span() for pack in _PACK.finditer(text)]))
    headings: dict[int, str] = {}
    lead_ins: list[tuple[int, str]] = []
    passages = []
    for kind, level, start, end in blocks(masked):
        if kind == "heading":
            headings = {rank: title for rank, title in headings.items() if rank < level}
            headings[level] = plain(masked[start:end][:200])
        depth = level if kind == "item" else -1
        while lead_ins and lead_ins[-1][0] >= depth:
            lead_ins.pop()
        if kind in ("item", "paragraph"):
            lead_in = lead_ins[-1][1] if lead_ins else ""
            passages.append(Passage(start, end, kind == "item", tuple(headings.values()), lead_in))
            if masked[start:end].rstrip("*_").endswith(":"):
                *_, (first, last) = sentences_in(masked, max(start, end - MAX_ASSERTION_CHARS), end)
                lead_ins.append((depth, plain(masked[first:last])))
    return masked, passages


def sentences_in(masked: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Sentence offsets, reading through wrapped lines and the emphasis that closes after a full stop."""
    unwrapped = masked[start:end].replace("\n", " ").replace("\r", " ")
    for first, last in sentence_spans(re.sub(r"([.!?])(\*\*|__)(?= )", r"\2\1", unwrapped)):
        yield start + first, start + last


def statement(masked: str, start: int, end: int, limit: int = MAX_ASSERTION_CHARS) -> tuple[str, int]:
    """As many whole sentences from `start` as fit, in plain text, and where they end."""
    text, stop = "", start
    for _, last in sentences_in(masked, start, min(end, start + 4 * limit)):
        longer = plain(masked[start:last])
        if len(longer) > limit or (text and longer.endswith(":")) or last == start + 4 * limit:
            break
        text, stop = longer, last
    return text, stop
