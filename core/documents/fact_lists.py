"""A list of facts: one a plain line, and one an item of a Markdown list, each under its headings and lead-ins."""

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import NamedTuple

from compound_memory.core.documents import front_matter
from compound_memory.core.documents.items import items_of, row_words, worded
from compound_memory.core.documents.markdown import without_colours
from compound_memory.core.documents.markdown_outline import blank, outline

_METADATA_LINE = re.compile(r"[\w-]+:|\s|- |#|$")
# Here `---` is a rule and never an underline, and what stands between fences is facts too.
_RULE_OR_FENCE = re.compile(r"^[ \t]*+(?:(?:[-*_] ?){3,}+|-|(?:```|~~~)\w*+)[ \t]*+$", re.MULTILINE)
_NOT_A_FACT = re.compile(r"[-=:| ]*|</[\w-]+>")


class ListedFact(NamedTuple):
    line: int
    text: str
    words: str  # Its own, without what it stands under.


def fact_lines(text: str) -> list[tuple[int, str]]:
    """Each fact with its line number."""
    return [(fact.line, fact.text) for fact in listed_facts(text)]


def listed_facts(text: str) -> Iterator[ListedFact]:
    text = _as_markdown(text)
    items = items_of(text, outline(text, 0).blocks, by_line=True)
    rows = row_words(items)
    for item in items:
        words = rows.get(item, "") if item.kind == "row" else item.words
        if item.kind != "heading" and not item.only_leads and not _NOT_A_FACT.fullmatch(words):
            yield ListedFact(item.line, worded(item.block.headings, item.context, words), words)


def _as_markdown(text: str) -> str:
    """The same lines, with nothing left that would hide a fact from the parser."""
    start, end, body_start = front_matter.locate(text) or (0, 0, 0)
    # Facts between two rules can look like front matter, and must not vanish with it.
    if not all(map(_METADATA_LINE.match, text[start:end].split("\n"))):
        body_start = 0
    text = without_colours(blank(text, [(0, body_start)])).replace("\ufeff", "").replace("\r", " ")
    # A fact may mention a comment, so only a line that is all comment is left out.
    lines = zip(text.split("\n"), outline(text, 0).shown.split("\n"), strict=True)
    text = _RULE_OR_FENCE.sub("", "\n".join(line if shown.strip() else "" for line, shown in lines))
    text = dedent(re.sub(r"(?m)^([ \t]*+)(?:> )++", r"\1", text))
    pieces, position = [], 0
    for start, end in outline(text, 0).code:
        pieces += [text[position:start], dedent(text[start:end])]
        position = end
    return "".join(pieces) + text[position:]
