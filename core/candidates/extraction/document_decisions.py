"""The decision of an architecture decision record, in MADR's or Nygard's form."""

import re
from collections.abc import Iterator

from compound_memory.core.candidates.extraction.document_outline import (
    MAX_ASSERTION_CHARS,
    DocumentClaim,
    Passage,
    sentences_in,
    statement,
)
from compound_memory.core.documents.decision_status import status_of
from compound_memory.core.documents.markdown import Document, plain

_DECISION_HEADING = re.compile(r"(?:[\d.]+ )?(?:the )?(?:decisions?(?: outcome| made)?|proposal|resolution):?", re.I)
_RECORD_PATH = re.compile(r"(?<![a-z])(?:adrs?|decisions?)(?![a-z])|(?:^|/)\d{3,4}-")
_NUMBERING = re.compile(r"^(?:\[?ADR[- ]?\d+\]?[.:]?|\d+[.:]|0\d+)\s*(?:[-–—]\s)?\s*", re.IGNORECASE)
_CHOSEN = re.compile(r"[*_]{0,2}chosen option[*_]{0,2}:?[*_]{0,2}\s*", re.IGNORECASE)
_DECIDES = re.compile(
    r"\bwe(?:'ll|'ve| will| shall| should| are going to| are using| use| have (?:decided|chosen|agreed)| chose| choose"
    r"| agreed?| adopt)\b"
    r"|\b(?:decided|decision (?:is|was)|chosen|will|must)\b",
    re.IGNORECASE,
)
_EMPTY_REASON = re.compile(r",? because(?: (?:it )?(?:comes out best|resolves all forces)\b.*|:?)$")
_UNFILLED = re.compile(
    r"[\"'“]?[{\[<]|TBD|TODO|(?:Describe|What is) the (?:change|decision)|The change that we're proposing", re.I
)
_SETTLED = frozenset({None, "accepted", "approved", "adopted", "decided", "implemented", "active", "done", "amended"})
_STATUS_PHRASES = {
    "partly": "partly superseded",
    "partially": "partly superseded",
    "on": "on hold",
    "in": "in review",
    "under": "under review",
}
_BRIEF_CHARS = 80
_ENOUGH_CHARS = 320


def is_decision_record(path: str, document: Document, passages: list[Passage]) -> bool:
    sections = {heading.lower() for passage in passages for heading in passage.headings}
    has_form = bool(sections & {"context", "consequences", "decision outcome"})
    is_index = document.title is not None and document.title.lower() == "decisions"
    is_filed_as_one = bool(_RECORD_PATH.search(path)) and not is_index
    return any(map(_in_decision, passages)) and (has_form or bool(status_of(document)) or is_filed_as_one)


def decision_claims(document: Document, masked: str, passages: list[Passage]) -> Iterator[DocumentClaim]:
    """One claim a record. One that is not yet accepted, or only partly in force, says so and ranks lower."""
    section = [passage for passage in passages if _in_decision(passage) and not _is_image(masked, passage)]
    title = _NUMBERING.sub("", document.title or "").rstrip(".:")
    if not section or _UNFILLED.match(title) or _UNFILLED.match(plain(masked[section[0].start : section[0].end][:200])):
        return
    status = _STATUS_PHRASES.get(status_of(document) or "", status_of(document))
    topic = "" if _DECISION_HEADING.fullmatch(title) else title
    prefix = topic if status in _SETTLED else f"{topic} ({status})".lstrip()
    room = MAX_ASSERTION_CHARS - len(prefix) - 2
    index, start, is_explicit = _find_decision(masked, section)
    decision, end = statement(masked, start, section[index].end, min(room, _ENOUGH_CHARS))
    is_lead_in = decision.endswith((":", "because"))
    if is_lead_in or section[index].is_item:
        decision, end = _with_items(masked, decision, end, section[index + 1 :], min(room, _ENOUGH_CHARS))
    elif len(decision) < _BRIEF_CHARS and not _CHOSEN.match(masked, start):
        decision, end = _with_next_decision(masked, decision, end, section[index + 1 : index + 2], room)
    decision = _EMPTY_REASON.sub(".", decision)
    if _CHOSEN.match(masked, start):
        decision = "chose " + _CHOSEN.sub("", decision, count=1)
        if _UNFILLED.match(decision, len("chose ")):
            return
    confidence = (0.9 if is_explicit else 0.7) if status in _SETTLED else 0.45
    if decision and not decision.endswith(":"):
        yield DocumentClaim("decision", f"{prefix}: {decision}" if prefix else decision, confidence, start, end)
    elif decision and len(topic.split()) > 3:
        # The decision is a table or a listing, so the title is its only statement in words.
        yield DocumentClaim("decision", prefix, min(confidence, 0.5), start, end)


def _in_decision(passage: Passage) -> bool:
    is_aside = any(
        re.search(r"(?i)consequences|confirmation|example", heading) for heading in passage.headings[1:][-1:]
    )
    return not is_aside and any(map(_DECISION_HEADING.fullmatch, passage.headings))


def _is_image(masked: str, passage: Passage) -> bool:
    return masked.startswith(("![", "[![", "<img"), passage.start)


def _find_decision(masked: str, section: list[Passage]) -> tuple[int, int, bool]:
    """Which passage states the decision, from which offset, and whether it does so in so many words."""
    for index, passage in enumerate(section):
        if _CHOSEN.match(masked, passage.start):
            return index, passage.start, True
    opening = masked[section[0].start : section[0].end]
    # Some records weigh the options first and decide last.
    if not _DECIDES.search(opening) and re.search(r"(?i)\b(?:options|alternatives|considered|discussed)\b", opening):
        for index, passage in reversed(list(enumerate(section))):
            for start, end in sentences_in(masked, passage.start, passage.end):
                if not passage.is_item and _DECIDES.search(masked, start, end):
                    return index, start, True
    return 0, section[0].start, bool(_DECIDES.search(opening))


def _with_next_decision(masked: str, lead: str, end: int, following: list[Passage], room: int) -> tuple[str, int]:
    """A one-line opening is often only a preamble."""
    for passage in following:
        more, more_end = statement(masked, passage.start, passage.end, room - len(lead) - 1)
        if not masked[end : passage.start].strip() and _DECIDES.search(more) and not more.endswith(":"):
            return f"{lead} {more}", more_end
    return lead, end


def _with_items(masked: str, lead: str, end: int, following: list[Passage], room: int) -> tuple[str, int]:
    """Go on into the list that follows, as far as whole items fit."""
    text = f"{lead}:" if lead.endswith("because") else lead
    for passage in following:
        if not passage.is_item or masked[end : passage.start].count("\n") > 3:
            break
        item, item_end = statement(masked, passage.start, passage.end)
        longer = f"{text} {item}" if text.endswith(":") else f"{text.rstrip('.;,')}; {item}"
        if not item or item.endswith(":") or len(longer) > room:
            break
        text, end = longer, item_end
    return text, end
