"""Editing a user's text file so that it keeps its encoding, byte order mark and line ends."""

from compound_memory.core.text.decoding import decode

_MARK = "\ufeff"
_WIDE_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")


class SavedText:
    """`encode(self.text)` gives the original bytes back. Mixed line ends stay in `text` as they are."""

    def __init__(self, content: bytes) -> None:
        self._encoding = _encoding_of(content)
        whole = content.decode(self._encoding, "surrogateescape")
        text = whole.lstrip(_MARK)
        self._mark = whole[: len(whole) - len(text)]
        self._line_end = "\n"
        if "\r" in text and "\n" not in text.replace("\r\n", ""):
            self._line_end = "\r\n" if text.count("\r") == text.count("\n") else "\n" if "\n" in text else "\r"
        self.text = text.replace(self._line_end, "\n")

    def encode(self, text: str) -> bytes:
        return (self._mark + text.replace("\n", self._line_end)).encode(self._encoding, "surrogateescape")


def _encoding_of(content: bytes) -> str:
    """Bytes of a narrow encoding pass through UTF-8 unchanged, since we only ever add ASCII."""
    if b"\0" in content or content.startswith((b"\xff\xfe", b"\xfe\xff")):
        expected = decode(content)
        for encoding in _WIDE_ENCODINGS:
            try:
                if decode(content.decode(encoding).encode()) == expected:
                    return encoding
            except UnicodeError:
                continue
    return "utf-8"
