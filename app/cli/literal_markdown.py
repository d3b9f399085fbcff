"""Someone's words inside our own Markdown."""

import re
from itertools import count

from compound_memory.core.text.visible import visible

# GitHub takes at most 80 backticks for a fence, and no text this short holds a run of every length up to that.
SPAN_CHARACTERS = 3000


def literal(text: str) -> str:
    """Text as code spans. Escapes would not do: GitHub finds mentions and issue numbers in the rendered text."""
    line = visible(" ".join(text.split()))
    return " ".join(_span(line[at : at + SPAN_CHARACTERS]) for at in range(0, len(line), SPAN_CHARACTERS))


def _span(text: str) -> str:
    runs = {len(run) for run in re.findall("`+", text)}
    fence = "`" * next(length for length in count(1) if length not in runs)
    padding = " " if runs else ""
    return f"{fence}{padding}{text}{padding}{fence}"
