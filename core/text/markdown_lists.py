"""The list items, paragraphs and headings of Markdown, with their places in the text."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from compound_memory.core.text import front_matter
from compound_memory.core.text.markdown_blocks import blank, without_callouts, without_code, without_colours

_MARKER = re.compile(r"\s*+(?:(?:[-*+–—]|\d{1,3}[.)]|\(\d{1,3}\))(?:\s++|$)|[•◦▪‣●·]\s*+)")
_CHECKBOX = re.compile(r"\s*+(?:\[[ xX]\]|[☐☑☒])(?:\s++|$)")
_HEADING = re.compile(r" {0,3}(#{1,6})(?:\s++|$)")
_METADATA_LINE = re.compile(r"[\w-]+:|\s|- |#|$")
_RULE = re.compile(r"\s*+(?:(?:[-*_]\s*+){3,}+|={3,}+\s*+)$")


class Span(NamedTuple):
    start: int
    end: int
    text: str


class Block(NamedTuple):
    kind: Literal["heading", "item", "paragraph", "other"]
    level: int  # A heading's rank, or the indent of anything else.
    start: int
    end: int


def prose(text: str) -> str:
    """The text with its front matter, code blocks, comments and callouts blanked."""
    _, _, body_start = front_matter.locate(text) or (0, 0, 0)
    return blank(text[:body_start], [(0, body_start)]) + without_callouts(without_code(text[body_start:]))


def blocks(masked: str) -> Iterator[Block]:
    """Split the result of `prose`. A block's offsets leave out its marker."""
    current: Block | None = None
    position = 0
    for line in masked.split("\n"):
        block = _classify(line, position)
        position += len(line) + 1
        if current and current.kind == "paragraph" and _RULE.match(line) and line.strip()[0] in "=-":
            current = current._replace(kind="heading", level=1 if "=" in line else 2)
            block = None
        if current and block and block.kind == "paragraph" and current.kind in ("item", "paragraph"):
            current = current._replace(end=block.end)
            continue
        if current and current.start < current.end:
            yield current
        current = block
    if current and current.start < current.end:
        yield current


def bullets(text: str) -> list[Span]:
    """List items outside code, front matter and callouts. Offsets cover an item's words, without its marker."""
    masked = prose(text)
    items = (block for block in blocks(masked) if block.kind == "item")
    return [Span(item.start, item.end, " ".join(masked[item.start : item.end].split())) for item in items]


def fact_lines(text: str) -> list[tuple[int, str]]:
    """A plain list of facts, one a line, each with its line number."""
    start, end, body_start = front_matter.locate(text) or (0, 0, 0)
    # Facts between two rules can look like front matter, and must not vanish with it.
    if not all(map(_METADATA_LINE.match, text[start:end].split("\n"))):
        body_start = 0
    lines = without_colours(blank(text, [(0, body_start)])).replace("\ufeff", "").split("\n")
    facts = []
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True), start=1):
        block = _classify(line, 0)
        is_underlined = following.startswith("===") and _RULE.match(following)
        is_comment = line.strip().startswith("<!--") and line.strip().endswith("-->")
        is_fence = re.fullmatch(r"(?:```|~~~)\w*", line.strip())
        if (
            block
            and block.kind != "heading"
            and block.start < block.end
            and not (is_underlined or is_comment or is_fence)
        ):
            facts.append((number, " ".join(line[block.start : block.end].split())))
    return facts


def _classify(line: str, offset: int) -> Block | None:
    content = line.lstrip().lstrip("\ufeff")
    if not content or _RULE.match(content):
        return None
    indent, end = len(line) - len(content), offset + len(line.rstrip())
    if indent < 4 and (heading := _HEADING.match(content)):
        words = content.rstrip()
        if words.rstrip("#").endswith(" "):
            end = offset + indent + len(words.rstrip("#").rstrip())
        return Block("heading", len(heading[1]), offset + indent + heading.end(), end)
    marker = _MARKER.match(content)
    if marker := _CHECKBOX.match(content, marker.end() if marker else 0) or marker:
        return Block("item", indent, offset + indent + marker.end(), end)
    return Block("other" if content[0] in "|>" else "paragraph", indent, offset + indent, end)
