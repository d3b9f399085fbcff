"""The content guards, applied passage by passage to whatever is about to be indexed or served."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from compound_memory.core.documents.markdown_outline import outline
from compound_memory.core.guards.content import instruction_like
from compound_memory.core.guards.screening import left_to_judge, secrets_left
from compound_memory.core.guards.secrets import holds_secret, redact
from compound_memory.core.index.document import Document
from compound_memory.core.index.passages import Passage, split_passages

WITHHELD = "[withheld: {}]"
MAX_SOURCES = 5


def objection(text: str) -> str | None:
    if holds_secret(text):
        return "secret"
    return "instruction-like" if instruction_like(text) else None


def screened(label: str) -> str:
    """A label after the content guards, since metadata is written by people too."""
    return WITHHELD.format("instruction-like") if instruction_like(label) else redact(label)


def screened_sources(sources: Sequence[str]) -> list[str]:
    return [screened(source[:512]) for source in sources[:MAX_SOURCES]]


def screen(document: Document) -> tuple[str, list[tuple[Passage, str | None]]]:
    """The shown text with its secrets blanked in place, and each passage with the reason to withhold it."""
    text = _shown(document)
    whole = [Passage(0, len(text), 1, (), 0)]
    passages = whole if document.indivisible else split_passages(outline(document.text, document.body_start))
    reasons: list[str | None] = [None] * len(passages)

    if document.contradiction_lines:
        for at in _contested(passages, document.contradiction_lines):
            reasons[at] = "contradicted"
    judged = left_to_judge(text, "instruction-like", document.allowed)
    if instruction_like(judged):
        steering = {at for at, passage in enumerate(passages) if instruction_like(judged[passage.start : passage.end])}
        # Neighbours merge in a pack, so a sentence may not escape by straddling two of them.
        for at, (first, second) in enumerate(pairwise(passages)):
            if steering.isdisjoint((at, at + 1)) and instruction_like(judged[first.start : second.end]):
                steering |= {at, at + 1}
        for at in steering:
            reasons[at] = "instruction-like"

    ends, kept, position = [passage.end for passage in passages], [], 0
    for _, start, end in secrets_left(text, document.allowed):
        at = bisect_right(ends, start)
        while at < len(passages) and passages[at].start < end:
            reasons[at] = "secret"
            at += 1
        kept += [text[position:start], " " * max(0, end - max(start, position))]
        position = max(position, end)
    text = "".join(kept) + text[position:]
    return text, [(passage, document.withheld or reason) for passage, reason in zip(passages, reasons, strict=True)]


def servable_text(document: Document) -> tuple[str, list[str]]:
    """The shown text, with a marker for each withheld passage, and the reasons. Lines keep their numbers."""
    text = _shown(document)
    spans = [(passage.start, passage.end, reason) for passage, reason in screen(document)[1] if reason]
    if head_reason := objection(text[: document.body_start]):
        spans.insert(0, (0, document.body_start, head_reason))
    kept, position = [], 0
    for start, end, reason in spans:
        kept += [text[position:start], WITHHELD.format(reason), "\n" * text.count("\n", start, end)]
        position = end
    return "".join(kept) + text[position:], sorted({reason for _, _, reason in spans})


def _shown(document: Document) -> str:
    """A document's text as it is served. A fact is not Markdown, so it keeps what a page would hide as a comment."""
    return document.text if document.indivisible else outline(document.text, document.body_start).shown


def _contested(passages: list[Passage], lines: tuple[int, ...]) -> list[int]:
    """The passages that contradiction callouts dispute: those under the same heading or, if none, the whole page."""
    starts = [passage.line for passage in passages]
    marked = {max(0, bisect_right(starts, line) - 1) for line in lines}
    sections = {passages[at].section for at in marked if passages}
    contested = [at for at, passage in enumerate(passages) if passage.section in sections]
    return contested if set(contested) - marked else list(range(len(passages)))
