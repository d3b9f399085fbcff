"""A document as passages under headings, and statements cut from them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from compound_memory.core.documents.markdown import parse, plain
from compound_memory.core.documents.markdown_outline import blank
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
    context: tuple[str, ...] = ()  # The headings and lead-ins that open the assertion.


class Passage(NamedTuple):
    """A paragraph or list item."""

    start: int
    end: int
    is_item: bool
    headings: tuple[str, ...]


def outline(text: str) -> tuple[str, list[Passage]]:
    """The text with all but its own prose blanked, and that prose's passages."""
    page = parse(without_packs(text)).outline
    masked, passages = page.prose, []
    for block in page.blocks:
        words = masked[block.start : block.end]
        if block.kind in ("item", "paragraph") and words.strip():
            start, end = block.end - len(words.lstrip()), block.start + len(words.rstrip())
            headings = tuple(plain(title[:200]) for title in block.headings)
            passages.append(Passage(start, end, block.kind == "item", headings))
    return masked, passages


def without_packs(text: str) -> str:
    """What we served is not the document's own word."""
    return blank(text, [pack.span() for pack in _PACK.finditer(text)])


def sentences_in(masked: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Sentence offsets, reading through wrapped lines and the emphasis that closes after a full stop."""
    unwrapped = masked[start:end].replace("\n", " ").replace("\r", " ")
    for first, last in sentence_spans(re.sub(r"([.!?])(\*\*|__)(?= )", r"\2\1", unwrapped)):
        yield start + first, start + last


def statement(masked: str, start: int, end: int, limit: int = MAX_ASSERTION_CHARS) -> tuple[str, int]:
    """The first sentence from `start` and as many more as fit, in plain text, and where they end."""
    text, stop = "", start
    for _, last in sentences_in(masked, start, end):
        longer = plain(masked[start:last])
        if text and (len(longer) > limit or longer.endswith(":")):
            break
        text, stop = longer, last
    return text, stop
