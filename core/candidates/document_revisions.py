"""What became of each claim of a document between its preserved copy and today's file.

One extractor reads both, so only what an author changed differs.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cached_property

from compound_memory.core.candidates.document_harvest import claims_of
from compound_memory.core.candidates.extraction.document_outline import DocumentClaim, outline
from compound_memory.core.documents.markdown import parse, plain
from compound_memory.core.evidence.preserved_rules import PreservedDocument
from compound_memory.core.store.models import Quote
from compound_memory.core.text.claim_key import claim_key

# Away from its old place, a new item is a rewording if the two have this share of their words in common.
SHARED_WORDS = 0.5


class _Reading:
    """One version of a document."""

    def __init__(self, document: PreservedDocument) -> None:
        self.text = document.text or ""
        self.claims = claims_of(document)
        self.keys = [claim_key(claim.assertion) for claim in self.claims]

    def pieces(self, claim: DocumentClaim) -> set[tuple[tuple[str, ...], str]]:
        """A claim's paragraphs, items and other lines, each under its headings, which no neighbour's edit alters."""
        context = tuple(map(claim_key, claim.context))
        if len(context) > 1 and context[0] == self._title:
            context = context[1:]  # A file's new title changes no rule that has a heading of its own.
        spans = [(start, end) for start, end in self._spans if start < claim.end and claim.start < end]
        return {(context, claim_key(self.text[start:end])) for start, end in spans}

    def words(self, at: int) -> set[str]:
        return set(re.findall(r"\w+", claim_key(self.text[self.claims[at].start : self.claims[at].end])))

    @cached_property
    def _title(self) -> str | None:
        """The one heading that all the others stand under."""
        tops = {claim_key(claim.context[0]) for claim in self.claims if claim.context}
        title = claim_key(plain(parse(self.text).title or ""))
        return title if tops == {title} else None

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


class Revision:
    """How a file differs from its preserved copy."""

    def __init__(self, then: PreservedDocument, now: str) -> None:
        self._then, self._now = _Reading(then), _Reading(replace(then, text=now))

    def successors(self, value: str, quote: Quote) -> tuple[DocumentClaim, ...] | None:
        """What stands in the place of a claim's quote, which is nothing if it was deleted. None while it stands."""
        then = self._then
        quoted = [at for at, one in enumerate(then.claims) if one.start < quote.end and quote.start < one.end]
        # Where an item is read in parts, the part that has these words.
        quoted = [at for at in quoted if then.keys[at] == claim_key(value)] or quoted
        gone = [at for at in quoted if at in self._gone]
        if not gone or claim_key(value) in self._now.keys:
            return None
        successors = dict.fromkeys(self._successors[at] for at in gone if at in self._successors)
        return tuple(self._now.claims[at] for at in successors)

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
