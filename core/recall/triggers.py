"""What, other than its words, can call a claim up: the rows that hooks look its scope and its meaning up by."""

from collections.abc import Iterator
from typing import NamedTuple

from compound_memory.core.recall.document import Document
from compound_memory.core.recall.query import clauses_of
from compound_memory.core.recall.terms import Analyzer
from compound_memory.core.recall.unasked.task import weighed
from compound_memory.core.store.digests import digest, short
from compound_memory.core.text.globs import fixed_letters


class Trigger(NamedTuple):
    kind: str
    value: str
    # For a path: letters that every match holds, so that few globs need be tried. For a meaning: the key of its vector.
    key: str = ""


def triggers_of(document: Document, analyzer: Analyzer) -> Iterator[Trigger]:
    scope, cue = document.applies, document.applies.when or ""
    if scope.always:
        yield Trigger("always", "")
    for glob in scope.paths:
        yield Trigger("path", glob, fixed_letters(glob))
    for clause in clauses_of(cue):
        weights = weighed(analyzer, clause)
        # "Adding a migration" is about migrations; "releasing" and "making a change" have to do with what they have.
        terms = [term for term in weights if weights[term] == 1] or [*weights] or analyzer.terms([clause])[0].split()
        if terms:
            yield Trigger("cue", " ".join(terms))
    if document.kind in ("fact", "canonical"):
        for text in filter(None, (f"{document.title}: {document.text}".removeprefix(": "), cue)):
            yield Trigger("meaning", text, short(digest(text), 24))
