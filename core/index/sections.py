"""Turns a document into the index's rows: runs of passages, each with its terms."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from compound_memory.core.index.document import About, Document
from compound_memory.core.index.passages import Passage, is_listed
from compound_memory.core.index.screening import objection, screen
from compound_memory.core.index.task import weighed
from compound_memory.core.store.digests import digest, short
from compound_memory.core.text.globs import fixed_letters
from compound_memory.core.text.patterns import fixed_pieces
from compound_memory.core.text.scope import Scope
from compound_memory.core.text.terms import Analyzer, clauses_of

# Long pages are cut into sections, so that length neither hides a page nor slows a query.
SECTION_CHARACTERS = 8000
MOST_LEADS = 3
UNDECIDED = ("proposed", "draft", "pending")

_Context = tuple[tuple[str, ...], int, tuple[str, ...]]  # headings, how many are boxed, and the words of lead-ins


class Row(NamedTuple):
    tier: str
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
    terms = analyzer.terms(bodies)
    contexts, status = _contexts(screened, bodies), _undecided(document)
    for run in _runs(screened):
        first, reason = screened[run[0]]
        used = list(dict.fromkeys(contexts[at] for at in run))
        places = []
        for at in run:
            passage = screened[at][0]
            span = [offset - first.start for offset in (passage.start, passage.body, passage.end)]
            places.append([*span, passage.line, used.index(contexts[at]), int(is_listed(bodies[at]))])
        layout = {
            "reason": reason,
            "headings": [
                [" › ".join([*status, *titles[o][-1 - boxed :], *leads[-MOST_LEADS:]]), f" {heading_terms[o]} "]
                for o, boxed, leads in used
            ],
            "passages": places,
        }
        yield Row(
            tier="withheld" if reason else document.tier,
            position=first.start,
            heading=" ".join(dict.fromkeys(term for outline, *_ in used for term in heading_terms[outline].split())),
            terms="\n".join(f" {terms[at]} " for at in run),
            layout=json.dumps(layout, separators=(",", ":")),
            text="" if reason else text[first.start : screened[run[-1]][0].end],
        )


def _contexts(screened: list[tuple[Passage, str | None]], bodies: list[str]) -> list[_Context]:
    """What each passage stands under, so that an item served alone keeps the "Never do these:" above it."""
    blocks: dict[int, list[str]] = {}
    for (passage, reason), body in zip(screened, bodies, strict=True):
        if not reason:
            blocks.setdefault(passage.block_line, []).append(body)
    leads = {line: _lead(blocks[line]) for line in {at for one, _ in screened for at in one.leads} & blocks.keys()}
    return [(one.headings, one.boxed, tuple(leads[at] for at in one.leads if at in leads)) for one, _ in screened]


def _lead(pieces: list[str]) -> str:
    """A lead-in on one line: whole, since any sentence may govern, or of many passages the first and the last."""
    words = " ".join(pieces) if len(pieces) < 3 else f"{pieces[0]} … {pieces[-1]}"
    return " ".join(words.split()).lstrip("-*+_ ").rstrip("*_")


def _undecided(document: Document) -> list[str]:
    """The status of a page that is only a proposal, whose passages would otherwise read as decisions."""
    if document.kind != "page":
        return []
    from compound_memory.core.documents.decision_status import status_of
    from compound_memory.core.documents.markdown import parse

    status = status_of(parse(document.text))
    return [f"status: {status}"] if status in UNDECIDED else []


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


def with_scope(fact: Document, scope: Scope, root: Path) -> Document:
    """A fact's document with its scope. With no paths of its own, it applies to the files that it names."""
    paths = [anchor for anchor in fact.extra["anchors"] if anchor["kind"] == "path"]
    named = [f"./{one['path']}" for one in paths if "/" in one["name"] or not (root / one["path"]).is_dir()]
    if scope.always:
        fact.extra["alwaysOn"] = True
    if scope.paths or scope.finishing or scope.patterns():
        fact.extra["isTimed"] = True
    cue = scope.when if scope.when and not objection(scope.when) else ""
    applies = scope.changed({"paths": scope.paths or named, "when": cue})
    return replace(fact, applies=applies, has_named_paths=bool(named and not scope.paths), keywords=cue)


class Trigger(NamedTuple):
    kind: str
    value: str
    # For a path or a pattern: letters that every match holds, so that few are tried. For a meaning: its vector's key.
    key: str = ""


def triggers_of(document: Document, analyzer: Analyzer) -> Iterator[Trigger]:
    scope, cue = document.applies, document.applies.when or ""
    if scope.always:
        yield Trigger("always", "")
    for glob in scope.paths:
        yield Trigger("path", glob, fixed_letters(glob))
    if document.has_named_paths:
        yield Trigger("named", "")
    for clause in filter(None, clauses_of(cue)):
        if terms := _cue_terms(clause, analyzer):
            yield Trigger("cue", " ".join(terms))
    if scope.finishing:
        yield Trigger("finishing", "")
    for kind, pattern in scope.patterns():
        # An agent is asked to run a required command, so one that a pull brought is screened as a claim is.
        if kind != "requireRun" or not objection(pattern):
            yield Trigger(kind, pattern, _fixed_piece(kind, pattern))
    if document.kind == "fact" and not (scope.always or document.extra.get("isTimed")):
        yield Trigger("untimed", "names files" if scope.paths else "")
    if document.kind in ("fact", "canonical"):
        for text in filter(None, (f"{document.title}: {document.text}".removeprefix(": "), cue)):
            yield Trigger("meaning", text, short(digest(text), 24))


def _fixed_piece(kind: str, pattern: str) -> str:
    """The longest run of letters that every match of a pattern holds."""
    return max(pattern.split("*") if kind == "forbidText" else fixed_pieces(pattern), key=len)


def _cue_terms(clause: str, analyzer: Analyzer) -> list[str]:
    """The terms of which most must be met for a cue to fire. One is enough only if it is all the cue, and telling."""
    weights = weighed(analyzer, clause)
    terms = list(dict.fromkeys(forms[0] for forms in analyzer.asked([clause])[0] if forms))
    telling = [term for term in terms if weights.get(term) == 1]
    others = [term for term in terms if term not in telling]
    if len(telling) > 1 or not others:
        return telling
    if not telling:
        return others if len(others) > 1 else []
    # "Adding a new migration": the one telling word counts for half, so it is needed, with one of the others.
    return telling * len(others) + others


class Entry(NamedTuple):
    """A document as the index holds it."""

    about: About
    problem: str | None
    rows: list[Row]
    triggers: list[Trigger]
