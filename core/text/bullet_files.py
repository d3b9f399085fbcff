"""Adding and removing one marked bullet in a Markdown file, leaving every other byte as it is."""

import re

from compound_memory.core.text.saved_text import SavedText


def with_bullet(content: bytes, text: str, marker: str, name: str) -> bytes:
    """Append a bullet. Its marker is written as a block id (`^marker`), which Obsidian hides and can link to."""
    saved = SavedText(content, name)
    if re.search(_line_of(marker), saved.text):
        return content
    ended = saved.text.removesuffix("\n") + "\n"
    return saved.encode(f"{ended}- {text} ^{marker}\n")


def without_bullet(content: bytes, marker: str, name: str) -> bytes:
    saved = SavedText(content, name)
    return saved.encode(re.sub(_line_of(marker), "", saved.text))


def _line_of(marker: str) -> str:
    return rf"(?m)^.* \^{re.escape(marker)}[ \t\r]*$\n?"
