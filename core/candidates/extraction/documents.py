"""Claims that a document states: an ADR's decision, a rules file's items, and labelled lines."""

import re
from collections.abc import Iterator

from compound_memory.core.candidates.extraction.document_decisions import decision_claims, is_decision_record
from compound_memory.core.candidates.extraction.document_outline import (
    DocumentClaim,
    Passage,
    outline,
    statement,
    without_packs,
)
from compound_memory.core.candidates.extraction.document_rules import rules_in
from compound_memory.core.documents.decision_status import status_of
from compound_memory.core.documents.generated_blocks import generated_blocks
from compound_memory.core.documents.items import items_of, worded
from compound_memory.core.documents.markdown import Document, parse
from compound_memory.core.documents.markdown_outline import blank
from compound_memory.core.documents.published import block_spans
from compound_memory.core.documents.rules_files import imports_in, is_renamed_copy, place_of

__all__ = ["DocumentClaim", "document_claims", "skipped_blocks", "stands_under", "why_no_claims"]

# In a rules file, what is quoted or in a callout is a rule too.
_NO_WORDS = re.compile(r"^ {0,3}>[> ]*+(?:\[!\w+\][+-]?)?|^[ \t]*+</[\w-]+>[ \t]*+$", re.MULTILINE)
_OPENS_QUOTE = re.compile(r"(?<=\n\n)> (?=[^\s>\[*+\d-]|\*\*)")
_SUMMARY = re.compile(r"((?:<details[^<>]{0,40}>\s*)?<summary>)([^<>\n]+)</summary>")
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
_WHOLE_LABEL_CHARS = 4000  # Its last sentence may be the exception, so a long one waits for a rewording.


def document_claims(name: str, text: str, *, is_imported: bool = False) -> list[DocumentClaim]:
    """The claims of the document at the path `name`, in its order; `text[start:end]` is each one's quote.

    A file that a rules file imports is a rules file, whatever its name.
    """
    path, text = name.replace("\\", "/").lower(), blank(text, block_spans(text))
    is_rules = is_imported or place_of(name) or is_renamed_copy(name)
    distinct: dict[str, DocumentClaim] = {}
    for claim in _rule_claims(path, text) if is_rules else _stated_claims(path.rpartition("/")[2], text):
        distinct.setdefault(claim.assertion.casefold(), claim)
    return sorted(distinct.values(), key=lambda claim: claim.start)


def why_no_claims(name: str, text: str, *, is_imported: bool = False) -> str:
    """For a document that gave none, as the end of a sentence."""
    if is_imported or place_of(name) or is_renamed_copy(name):
        if generated_blocks(text):
            return "it has no items outside another tool's block"
        return "it holds only imports" if imports_in(text) else "it has no items, only headings, code or comments"
    if _TEMPLATE_FILE.search(name.lower().rpartition("/")[2]):
        return "it is a template"
    if _RETIRED.fullmatch(status_of(parse(text)) or ""):
        return "its status says that it is no longer in force"
    return (
        "it is no rules file, and has no recorded decision or line with a label such as `Decision:`. "
        "`wiki add` serves a document whole, and `line add --from` takes a list"
    )


def skipped_blocks(name: str, text: str) -> list[str]:
    """A note for each block of the rules file `name` that another tool wrote."""
    notes = []
    for block in generated_blocks(text):
        first, last = (text.count("\n", 0, at) + 1 for at in (block.start, block.end))
        notes.append(f"{name}: skipped lines {first} to {last}, which another tool writes ({block.name}).")
    return notes


def stands_under(text: str) -> list[tuple[int, str]]:
    """Where each item of a document ends, with its headings and lead-ins as one label."""
    page = _as_rules(text).outline
    return [
        (item.end, worded(item.block.headings, item.context, "").strip()) for item in items_of(page.text, page.blocks)
    ]


def _as_rules(text: str) -> Document:
    """At the same offsets."""
    text = blank(without_packs(text), [(block.start, block.end) for block in generated_blocks(text)])
    # Each stand-in has the length of its mark. A quote is no part of the item above it, and a summary is a label.
    text = _OPENS_QUOTE.sub("\n\n", text)
    text = _SUMMARY.sub(lambda tag: "**".rjust(len(tag[1]), "\n") + tag[2] + "**".ljust(len("</summary>")), text)
    return parse(blank(text, [marks.span() for marks in _NO_WORDS.finditer(text)]))


def _rule_claims(path: str, text: str) -> Iterator[DocumentClaim]:
    for rule in rules_in(_as_rules(text), by_line=not path.endswith((".md", ".mdc"))):
        label = _LABELLED.match(rule.words)
        kind = _LABELS[label[1].lower() if label else "rule"]
        confidence = _LABELLED_CONFIDENCE if label else rule.confidence
        yield DocumentClaim(kind, rule.text, confidence, rule.start, rule.end, (*rule.headings, *rule.context))


def _stated_claims(name: str, text: str) -> list[DocumentClaim]:
    document = parse(text)
    if _TEMPLATE_FILE.search(name) or _RETIRED.fullmatch(status_of(document) or ""):
        return []
    masked, passages = outline(text)
    labelled = list(_labelled_claims(masked, passages))
    decisions = decision_claims(document, masked, passages) if is_decision_record(name, document, passages) else ()
    starts = {claim.start for claim in labelled}
    return [*labelled, *(claim for claim in decisions if claim.start not in starts)]


def _labelled_claims(masked: str, passages: list[Passage]) -> Iterator[DocumentClaim]:
    for passage in passages:
        # Each labelled line of a paragraph is a claim of its own, with the lines that it wraps onto.
        lines = re.compile(r"\S.*").finditer(masked, passage.start, passage.end)
        starts = [
            line.start() for line in lines if re.match(r"[*_]{0,2}[A-Za-z][A-Za-z ]{1,20}[*_]{0,2}[:：](?!/)", line[0])
        ]
        for start, end in zip(starts, [*starts[1:], passage.end], strict=False):
            if label := _LABELLED.match(masked, start, end):
                assertion, end = statement(masked, label.end(), end, _WHOLE_LABEL_CHARS)
                is_substantial = len(assertion.split()) > 1 or (not assertion.isascii() and len(assertion) > 4)
                if is_substantial and not assertion.endswith(":") and not re.match(r"[{<\[]|TBD|TODO", assertion):
                    kind = _LABELS[label[1].lower()]
                    yield DocumentClaim(kind, assertion, _LABELLED_CONFIDENCE, start, end)
