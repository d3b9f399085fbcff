"""Claims that a document states: an ADR's decision, an instruction file's rules, and labelled lines."""

from typing import NamedTuple

from compound_memory.core.text.markdown import bullets


class DocumentClaim(NamedTuple):
    type: str
    assertion: str
    confidence: float
    start: int
    end: int


def document_claims(name: str, text: str) -> list[DocumentClaim]:
    if not name.lower().endswith(("claude.md", "agents.md", "gemini.md", "memory.md")):
        return []
    return [
        DocumentClaim("constraint", item.text, 0.6, item.start, item.end)
        for item in bullets(text)
        if 20 <= len(item.text) <= 500
    ]
