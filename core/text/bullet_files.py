"""Adding and removing one marked bullet in a Markdown file, leaving every other byte as it is."""

import codecs
import re

from compound_memory.core.errors import CompoundMemoryError

_BOMS = ((codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))


def with_bullet(content: bytes, text: str, marker: str, name: str) -> bytes:
    """The marker is written as a block id (`^marker`), which Obsidian hides and can link to."""
    old, encoding = _opened(content, name)
    if re.search(_line_of(marker), old):
        return content
    newline = "\r\n" if "\r\n" in old else "\n"
    addition = f"{newline * (not old.endswith(chr(10)))}- {text} ^{marker}{newline}"
    try:
        return content + addition.encode(encoding)
    except UnicodeEncodeError:
        raise _not_utf8(name) from None


def without_bullet(content: bytes, marker: str, name: str) -> bytes:
    old, encoding = _opened(content, name)
    return re.sub(_line_of(marker), "", old).encode(encoding)


def _line_of(marker: str) -> str:
    return rf"(?m)^.* \^{re.escape(marker)}[ \t\r]*$\n?"


def _opened(content: bytes, name: str) -> tuple[str, str]:
    encodings = [encoding for bom, encoding in _BOMS if content.startswith(bom)] or ["utf-8", "cp1252"]
    for encoding in encodings:
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text, encoding
    raise _not_utf8(name)


def _not_utf8(name: str) -> CompoundMemoryError:
    return CompoundMemoryError(
        "INVALID_TEXT", f"{name} is in an encoding that cannot take this edit. Save it as UTF-8."
    )
