"""Claims whose words have changed in, or gone from, the document that they were approved from.

The preserved copy and today's file are read by the same extractor, so only what an author changed differs.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property, partial

from compound_memory.core.candidates.document_harvest import claims_of
from compound_memory.core.candidates.extraction.document_outline import DocumentClaim, outline
from compound_memory.core.candidates.known import Known
from compound_memory.core.candidates.lost_context import still_stands
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.preserved_rules import PreservedDocument, preserved_documents
from compound_memory.core.evidence.sources import Source, document_text, load_sources
from compound_memory.core.line.scopes import project_files
from compound_memory.core.store.intake_paths import checked_file, read_whole
from compound_memory.core.store.models import Quote
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.claim_key import claim_key
from compound_memory.core.text.decoding import decode
from compound_memory.core.text.secrets import redact

CHANGED_RULE, DELETED_RULE = "changed-rule", "deleted-rule"
KEPT_KEY = "outlivesSource"  # in a change's `meta`: a person kept the claim though its document had moved on
# Away from its old place, a new item is a rewording if the two have this share of their words in common.
SHARED_WORDS = 0.5


@dataclass(frozen=True)
class Lapse:
    origin: str
    successors: tuple[DocumentClaim, ...]  # what the file says in its place; none if it was deleted
    text: str  # the file as it is now

    @property
    def kind(self) -> str:
        return CHANGED_RULE if self.successors else DELETED_RULE


def lapse_of(snapshot: Snapshot, claim: Known) -> Lapse | None:
    """A change in any of its files counts. A deletion counts only when no evidence for it is left."""
    lapses, is_supported = [], any(quote.role != "document" for quote in claim.evidence)
    for origin, quoted in quoted_files(snapshot, claim).items():
        found = [_lapse_in(snapshot, source, origin, claim.value, quote) for source, quote in quoted]
        if found[0] and all(found):
            lapses.append(found[0])
        else:
            is_supported = True
    changed = [lapse for lapse in lapses if lapse.successors]
    return next(iter(changed if changed or is_supported else lapses), None)


def quoted_files(snapshot: Snapshot, claim: Known) -> dict[str, list[tuple[Source, Quote]]]:
    """The project's files that an active claim rests on, each with its quotes from there, the newest first."""
    found: dict[str, list[tuple[Source, Quote]]] = {}
    quotes = [quote for quote in claim.evidence if quote.role == "document"]
    if not quotes or not claim.active or _was_kept(snapshot, claim):
        return found
    sources = snapshot.memo("sources by ref", lambda: {one.ref: one for one in load_sources(snapshot)})
    for quote in quotes:
        if source := sources.get(quote.source):
            for origin in (source.origin, *source.other_origins):
                # Each teammate has another file of such a name.
                is_anothers = origin.lower().endswith(".local.md") and not source.private_path
                if ":" not in origin and not is_anothers:
                    found.setdefault(origin, []).append((source, quote))
    return found


def _was_kept(snapshot: Snapshot, claim: Known) -> bool:
    return any(event.change.meta.get(KEPT_KEY) and still_stands(snapshot, event) for event in claim.standing.history)


class _Reading:
    """One version of a document."""

    def __init__(self, document: PreservedDocument) -> None:
        self.text = document.text or ""
        self.claims = claims_of(document)
        self.keys = [claim_key(claim.assertion) for claim in self.claims]

    def pieces(self, claim: DocumentClaim) -> set[tuple[tuple[str, ...], str]]:
        """Its paragraphs, items and other lines, each under its headings. A neighbour's edit leaves these alone."""
        context = tuple(map(claim_key, claim.context))
        spans = [(start, end) for start, end in self._spans if start < claim.end and claim.start < end]
        return {(context, claim_key(self.text[start:end])) for start, end in spans}

    def words(self, at: int) -> set[str]:
        return set(re.findall(r"\w+", claim_key(self.text[self.claims[at].start : self.claims[at].end])))

    @cached_property
    def _spans(self) -> list[tuple[int, int]]:
        spans, position = [], 0
        passages = [(passage.start, passage.end) for passage in outline(self.text)[1]]
        for start, end in [*passages, (len(self.text), len(self.text))]:
            # A list's numbers are no part of its items.
            lines = re.compile(r"[^\W\d].*").finditer(self.text, position, start)
            spans += [*(line.span() for line in lines), (start, end)]
            position = end
        return spans


class _Revision:
    """How a file differs from its preserved copy."""

    def __init__(self, then: PreservedDocument, now: str) -> None:
        self._origin = then.origin
        self._then, self._now = _Reading(then), _Reading(replace(then, text=now))

    def lapse(self, value: str, quote: Quote) -> Lapse | None:
        then = self._then
        quoted = [at for at, one in enumerate(then.claims) if one.start < quote.end and quote.start < one.end]
        # Where an item is read in parts, the part that has these words.
        quoted = [at for at in quoted if then.keys[at] == claim_key(value)] or quoted
        gone = [at for at in quoted if at in self._gone]
        if not gone or claim_key(value) in self._now.keys:
            return None
        successors = dict.fromkeys(self._successors[at] for at in gone if at in self._successors)
        return Lapse(self._origin, tuple(self._now.claims[at] for at in successors), self._now.text)

    @cached_property
    def _gone(self) -> set[int]:
        return _missing(self._then, self._now)

    @cached_property
    def _successors(self) -> dict[int, int]:
        """For each old claim that was reworded, its new one. The most alike are paired first."""
        pairs: dict[int, int] = {}
        taken = set()
        for _, old, new in sorted(self._rewordings(), key=lambda pair: -pair[0]):
            # Items that are now read as one claim all lead to it.
            if old not in pairs and (new not in taken or self._shares_a_piece(old, new)):
                pairs[old] = new
                taken.add(new)
        return pairs

    def _shares_a_piece(self, old: int, new: int) -> bool:
        was, now = self._then.pieces(self._then.claims[old]), self._now.pieces(self._now.claims[new])
        return not {words for _, words in was}.isdisjoint(words for _, words in now)

    def _rewordings(self) -> Iterator[tuple[float, int, int]]:
        known = set(self._then.keys)
        fresh = {at: self._now.words(at) for at, key in enumerate(self._now.keys) if key not in known}
        written = _missing(self._now, self._then)
        for _, first, last, start, end in SequenceMatcher(None, self._then.keys, self._now.keys, False).get_opcodes():
            for old in sorted(self._gone.intersection(range(first, last))):
                words = self._then.words(old)
                for new, others in fresh.items():
                    shared = 2 * len(words & others) / (len(words) + len(others) or 1)
                    is_in_place = start <= new < end and (shared > 0 or last - first <= end - start)
                    if (is_in_place or shared >= SHARED_WORDS) and (new in written or self._shares_a_piece(old, new)):
                        yield shared, old, new


def _missing(one: _Reading, other: _Reading) -> set[int]:
    """The claims of `one` that `other` has neither whole nor in pieces."""
    keys = set(other.keys)
    doubtful = {at: one.pieces(one.claims[at]) for at, key in enumerate(one.keys) if key not in keys}
    pieces = {piece for claim in other.claims for piece in other.pieces(claim)} if doubtful else set()
    return {at for at, own in doubtful.items() if not own <= pieces}


def _lapse_in(snapshot: Snapshot, source: Source, origin: str, value: str, quote: Quote) -> Lapse | None:
    revision = snapshot.memo(("revision", source.ref, origin), partial(_revision, snapshot, source, origin))
    return revision.lapse(value, quote) if revision else None


def _revision(snapshot: Snapshot, source: Source, origin: str) -> _Revision | None:
    then, now = document_text(snapshot, source), _text_now(snapshot, source, origin)
    if then is None or now is None or then == now:
        return None
    return _Revision(replace(next(preserved_documents(snapshot, [source])), origin=origin), now)


def _text_now(snapshot: Snapshot, source: Source, origin: str) -> str | None:
    """Empty for a file that was deleted. None for one that cannot be read, or that only this checkout lacks."""
    if not os.path.lexists(snapshot.root / origin):
        return None if source.private_path or project_files(snapshot).is_left_out(origin) else ""
    try:
        return redact(decode(read_whole(checked_file(snapshot.root, snapshot.root / origin))))
    except (CompoundMemoryError, OSError):
        return None
