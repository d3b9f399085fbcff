"""Editing a user's text file, or one marked bullet of it, so that it keeps its encoding and line ends."""

import re

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.text.decoding import encoding_of

_MARK = "\ufeff"


class SavedText:
    """A file's text, which `encode` turns back into the same bytes. Mixed line ends stay in `text` as they are."""

    def __init__(self, content: bytes, name: str) -> None:
        self._name = name
        self._encoding = encoding_of(content)
        try:
            whole = content.decode(self._encoding, "surrogateescape")
        except UnicodeError:
            raise self._not_editable() from None
        if "\0" in whole:
            raise self._not_editable()
        text = whole.lstrip(_MARK)
        self._mark = whole[: len(whole) - len(text)]
        self._line_end = "\n"
        if "\r" in text and "\n" not in text.replace("\r\n", ""):
            self._line_end = "\r\n" if text.count("\r") == text.count("\n") else "\n" if "\n" in text else "\r"
        self.text = text.replace(self._line_end, "\n")

    def encode(self, text: str) -> bytes:
        try:
            return (self._mark + text.replace("\n", self._line_end)).encode(self._encoding, "surrogateescape")
        except UnicodeError:
            raise self._not_editable() from None

    def _not_editable(self) -> CompoundMemoryError:
        message = f"{self._name} is in an encoding that cannot take this edit. Save it as UTF-8."
        return CompoundMemoryError("INVALID_TEXT", message)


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
