"""Preserved documents with their text, and for each rules file among them, the folder that it is about."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from compound_memory.core.documents import rules_files
from compound_memory.core.documents.rule_scopes import rule_fields
from compound_memory.core.evidence.intake import origin_of
from compound_memory.core.evidence.rules_search import import_target
from compound_memory.core.evidence.sources import SESSIONS_ROUTE, Source, document_text, load_sources
from compound_memory.core.store.models import Quote
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import JsonObject

_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class PreservedDocument:
    ref: str
    origin: str
    text: str | None
    folder: str | None = None  # "" or "db/"; None unless it is a rules file
    inherited: JsonObject = field(default_factory=dict)  # the front matter of the file that imports it

    @property
    def is_rules(self) -> bool:
        return self.folder is not None


def preserved_documents(snapshot: Snapshot, sources: Iterable[Source]) -> Iterator[PreservedDocument]:
    """The documents of these sources and those that they import. Of several copies, the newest counts."""
    everything = snapshot.memo("documents by origin", lambda: _by_origin(load_sources(snapshot)))
    rules, imports = snapshot.memo("preserved rules", lambda: _rules_files(snapshot, everything))
    chosen = _by_origin(sources)
    waiting = list(chosen)
    for origin in waiting:
        source, known = chosen[origin], rules.get(origin)
        folder, inherited = (known.folder, known.inherited) if known else (None, {})
        yield PreservedDocument(source.ref, origin, document_text(snapshot, source), folder, inherited)
        for imported in imports.get(origin, ()):
            if imported not in chosen:
                chosen[imported] = everything[imported]
                waiting.append(imported)


def document_in_place(ref: str, locator: str, text: str) -> PreservedDocument:
    place = rules_files.place_of(locator)
    return PreservedDocument(ref, locator, text, place[0] if place else None)


def _by_origin(sources: Iterable[Source]) -> dict[str, Source]:
    documents = (source for source in sources if source.route != SESSIONS_ROUTE)
    return {origin: source for source in documents for origin in (source.origin, *source.other_origins)}


def _rules_files(
    snapshot: Snapshot, sources: dict[str, Source]
) -> tuple[dict[str, PreservedDocument], dict[str, list[str]]]:
    """By origin, every preserved rules file, and the origins that each imports."""
    places = {origin: place[0] for origin in sources if (place := rules_files.place_of(origin))}
    # The widest first, so that a file imported from several places gets the widest scope.
    waiting: list[tuple[str, str, JsonObject]] = [
        (name, places[name], {}) for name in sorted(places, key=places.__getitem__)
    ]
    rules, imports = dict[str, PreservedDocument](), dict[str, list[str]]()
    while waiting:
        origin, folder, inherited = waiting.pop(0)
        if origin in rules:
            continue
        text = document_text(snapshot, sources[origin])
        rules[origin] = PreservedDocument(sources[origin].ref, origin, text, folder, inherited)
        here = snapshot.root / os.path.dirname(origin)
        written = rules_files.imports_in((text or "").replace("\0", ""))
        targets = (origin_of(snapshot, import_target(snapshot, here, path)) for path in written)
        imports[origin] = [target for target in targets if target in sources]
        passed_on = inherited | rule_fields(text or "") if imports[origin] else {}
        waiting[:0] = [(target, folder, passed_on) for target in imports[origin]]
    return rules, imports


def rule_origins(snapshot: Snapshot, value: str, evidence: Iterable[Quote]) -> list[tuple[str, str]]:
    """Each document's origin and quote, for `LoadedRules.holds`.

    A claim that was given words which its document lacks may now say something else, so that document is left out.
    """
    found = []
    for quote in evidence:
        if quote.role == "document":
            origin, words = _document(snapshot, quote.source)
            # Steps are numbered anew, as in "(2/5)".
            if words.issuperset(_WORD.findall(re.sub(r"\(\d+(?:/\d+)?\)", "", value).casefold())):
                found.append((origin, quote.quote))
    return found


def _document(snapshot: Snapshot, ref: str) -> tuple[str, set[str]]:
    def load() -> tuple[str, set[str]]:
        source = snapshot.memo("sources by ref", lambda: {one.ref: one for one in load_sources(snapshot)}).get(ref)
        if source is None:  # A draft may have preserved it since.
            source = next((one for one in load_sources(snapshot) if one.ref == ref), None)
        text = document_text(snapshot, source) if source else None
        return (source.origin, set(_WORD.findall(text.casefold()))) if source and text else ("", set())

    return snapshot.memo(f"words of {ref}", load)
