"""Separates a speaker's own words from what was pasted, quoted or injected around them."""

import re
from collections.abc import Iterator

_LINE = re.compile(r"[^\r\n]+")


def prose_spans(text: str, role: str) -> Iterator[tuple[int, int]]:
    """Yield the offsets of each stretch of the speaker's own words."""
    fenced = False
    for line in _LINE.finditer(text):
        words = line[0].lstrip()
        if words.startswith(("```", "~~~", "<compound-memory-pack", "</compound-memory-pack")):
            fenced = not fenced
        elif not fenced and not words.startswith(">"):
            yield line.span()
