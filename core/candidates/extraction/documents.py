"""Claims that a document states: an ADR's decision, an instruction file's rules, and labelled lines."""

import re
from collections.abc import Iterator

from compound_memory.core.candidates.extraction.document_decisions import decision_claims, is_decision_record
from compound_memory.core.candidates.extraction.document_outline import (
    MAX_ASSERTION_CHARS,
    DocumentClaim,
    Passage,
    outline,
    statement,
)
from compound_memory.core.candidates.extraction.document_rules import rule_claims
from compound_memory.core.text.markdown import parse

__all__ = ["DocumentClaim", "document_claims"]

_INSTRUCTION_FILE = re.compile(r"(?<![a-z])(?:claude|agents?|gemini|memory|copilot-instructions)(?:\.local)?\.md$")
_TEMPLATE_FILE = re.compile(
    r"(?:^|/)templates?/[^/]*$|(?:^|/)(?:[\d_-]*(?:m?adr[-_ ])?template(?:[-_](?:bare|minimal|short|full))*"
    r"|[^/]* template)\.\w+$"
)
_RETIRED = re.compile(
    r"super[sc]ee?ded|rejected|deprecated|obsolete|withdrawn|replaced|retired|abandoned|declined|revoked"
)
_LABELS = {
    "decision": "decision",
    "decided": "decision",
    "requirement": "requirement",
    "constraint": "constraint",
    "rule": "constraint",
    "convention": "preference",
    "preference": "preference",
    "discovery": "discovery",
    "lesson": "discovery",
    "lesson learned": "discovery",
    "gotcha": "discovery",
    "root cause": "discovery",
    "fact": "discovery",
    "fix": "fix",
    "workaround": "fix",
    "failed approach": "failed-approach",
    "procedure": "procedure",
    "risk": "risk",
    "open question": "question",
}
_LABELLED = re.compile(rf"[*_]{{0,2}}({'|'.join(_LABELS)})[*_]{{0,2}}[:：](?:[*_]{{1,2}}(?=\s))?\s*", re.I | re.A)
_LABELLED_CONFIDENCE = 0.8


def document_claims(name: str, text: str) -> list[DocumentClaim]:
    """The claims of the document called `name`, in its order; `text[start:end]` is each one's quote."""
    path = name.replace("\\", "/").lower()
    document = parse(text)
    if _TEMPLATE_FILE.search(path) or _RETIRED.fullmatch(document.status or ""):
        return []
    masked, passages = outline(text)
    labelled = list(_labelled_claims(masked, passages))
    if _INSTRUCTION_FILE.search(path):
        others = rule_claims(masked, [passage for passage in passages if not _LABELLED.match(masked, passage.start)])
    elif is_decision_record(path, document, passages):
        others = decision_claims(document, masked, passages)
    else:
        others = iter(())
    starts = {claim.start for claim in labelled}
    distinct: dict[str, DocumentClaim] = {}
    for claim in [*labelled, *(claim for claim in others if claim.start not in starts)]:
        if len(claim.assertion) <= MAX_ASSERTION_CHARS:
            distinct.setdefault(claim.assertion.casefold(), claim)
    return sorted(distinct.values(), key=lambda claim: claim.start)


def _labelled_claims(masked: str, passages: list[Passage]) -> Iterator[DocumentClaim]:
    for passage in passages:
        # Each labelled line of a paragraph is a claim of its own, with the lines that it wraps onto.
        lines = re.compile(r"\S.*").finditer(masked, passage.start, passage.end)
        starts = [
            line.start() for line in lines if re.match(r"[*_]{0,2}[A-Za-z][A-Za-z ]{1,20}[*_]{0,2}[:：](?!/)", line[0])
        ]
        for start, end in zip(starts, [*starts[1:], passage.end], strict=False):
            if label := _LABELLED.match(masked, start, end):
                assertion, end = statement(masked, label.end(), end)
                is_substantial = len(assertion.split()) > 1 or (not assertion.isascii() and len(assertion) > 4)
                if is_substantial and not assertion.endswith(":") and not re.match(r"[{<\[]|TBD|TODO", assertion):
                    kind = _LABELS[label[1].lower()]
                    yield DocumentClaim(kind, assertion, _LABELLED_CONFIDENCE, start, end)
