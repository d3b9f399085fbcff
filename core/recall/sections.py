"""Turns a document into the index's rows: runs of passages, each with its terms and its worth before any query."""

import json
import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from compound_memory.core.recall.document import Document
from compound_memory.core.recall.passages import Passage, is_listed, label_of
from compound_memory.core.recall.screening import objection, screen
from compound_memory.core.recall.terms import Analyzer

# Long pages are cut into sections, so that length neither hides a page nor slows a query.
SECTION_CHARACTERS = 8000
TITLE_CHARACTERS = 80

_TIME = re.compile(
    r"\b(?:(?:yester|to|mon|tues|wednes|thurs|fri|satur|sun)days?|tomorrow|tonight|last|next|ago|recently|just"
    r"|(?:week|weekend|month|year)s?|(?:19|20)\d\d)\b"
)
_NAME = re.compile(r'[a-z,] ["`A-Z][a-zA-Z]')


class Row(NamedTuple):
    shelf: str
    position: int
    heading: str
    terms: str
    layout: str
    text: str


def rows_of(document: Document, analyzer: Analyzer) -> Iterator[Row]:
    text, screened = screen(document)
    outlines = list(dict.fromkeys(passage.headings for passage, _ in screened))
    names = {document.title, document.keywords, *(name for outline in outlines for name in outline)}
    safe = {name for name in names if not objection(name)} if objection("\n\n".join(sorted(names))) else names
    titles = {outline: [name for name in (document.title, *outline) if name and name in safe] for outline in outlines}
    keywords = document.keywords if document.keywords in safe else ""
    heading_terms = dict(zip(titles, analyzer.terms([" ".join([keywords, *t]) for t in titles.values()]), strict=True))

    bodies = [text[passage.body : passage.end] for passage, _ in screened]
    terms, labels = analyzer.terms(bodies), analyzer.terms([label_of(body) for body in bodies])
    for run in _runs(screened):
        first, reason = screened[run[0]]
        used = list(dict.fromkeys(screened[at][0].headings for at in run))
        places = []
        for at in run:
            passage, dated = screened[at][0], bool(_TIME.search(bodies[at].lower()))
            span = [offset - first.start for offset in (passage.start, passage.body, passage.end)]
            worth = _worth(bodies[at], bodies[at - 1] if at else "", at, dated)
            listed = int(is_listed(bodies[at]))
            places.append([*span, passage.line, used.index(passage.headings), labels[at], int(dated), worth, listed])
        layout = {
            "reason": reason,
            "headings": [[_shorten(titles[o][-1]) if titles[o] else "", f" {heading_terms[o]} "] for o in used],
            "passages": places,
        }
        yield Row(
            shelf="withheld" if reason else document.shelf,
            position=first.start,
            heading=" ".join(dict.fromkeys(term for outline in used for term in heading_terms[outline].split())),
            terms="\n".join(f" {terms[at]} " for at in run),
            layout=json.dumps(layout, separators=(",", ":")),
            text="" if reason else text[first.start : screened[run[-1]][0].end],
        )


def _runs(screened: list[tuple[Passage, str | None]]) -> Iterator[range]:
    """Consecutive passages that share their fate and fit one section."""
    begin = 0
    for at, (passage, reason) in enumerate(screened):
        first, first_reason = screened[begin]
        if at > begin and (reason != first_reason or passage.end - first.start > SECTION_CHARACTERS):
            yield range(begin, at)
            begin = at
    if screened:
        yield range(begin, len(screened))


def _worth(body: str, before: str, position: int, dated: bool) -> float:
    """Log-odds that a passage answers anything: early, specific statements and replies do; questions do not."""
    specifics = math.log1p(len(_NAME.findall(body)))
    worth = 0.7 / (1 + position / 4) + 0.6 * min(specifics, 1.4) + 0.3 * dated
    return round(worth + 0.7 * ("?" in before) - 0.7 * body.endswith("?"), 2)


def _shorten(title: str) -> str:
    title = " ".join(title.split())
    return title if len(title) <= TITLE_CHARACTERS else title[: TITLE_CHARACTERS - 1] + "…"
