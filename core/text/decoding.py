"""Bytes to text, however the file was saved."""

import codecs
import json
import re
from typing import Any

from compound_memory.core.errors import CompoundMemoryError

MAX_JSON_DEPTH = 100

_SAMPLE_BYTES = 8192
# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_BINARY_SIGNATURES = (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"PK\x03\x04", b"\x1f\x8b", b"\x28\xb5\x2f\xfd")
# Bell, backspace and escape are absent: terminal logs are text.
_NOT_TEXT = re.compile(r"[\x00-\x06\x0e-\x19\x1c-\x1f\ufffd]")
_ESCAPED_BYTE_AS_CP1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}


def decode(data: bytes) -> str:
    """Read UTF-8, UTF-16, UTF-32 or cp1252, with every line end as a newline. Never raises."""
    encoding = _wide_encoding(data[:_SAMPLE_BYTES])
    text = (data.decode(encoding, "replace") if encoding else _decode_narrow(data)).lstrip("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def is_binary(data: bytes) -> bool:
    """Whether the start of `data` is something other than text in an encoding that `decode` reads."""
    if data.startswith(_BINARY_SIGNATURES):
        return True
    sample = decode(data[:_SAMPLE_BYTES])
    return len(_NOT_TEXT.findall(sample)) * 50 > len(sample)


def load_json(data: bytes, name: str) -> Any:
    """Parse a JSON file; `name` is what an error calls it."""
    too_deep = f"{name} is nested more than {MAX_JSON_DEPTH} levels deep. Check that it is the right file."
    text = decode(data)
    if not text or text.isspace():
        raise CompoundMemoryError("INVALID_JSON", f"{name} is empty, so line 1 has no JSON. Restore the file.")
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        cause = f"line {error.lineno}, column {error.colno}: {error.msg.removesuffix(' at')}"
        raise CompoundMemoryError("INVALID_JSON", f"{name} is not valid JSON ({cause}). Mend that line.") from None
    except RecursionError:
        raise CompoundMemoryError("INVALID_JSON", too_deep) from None
    except ValueError:
        raise CompoundMemoryError("INVALID_JSON", f"{name} holds a number too long to read. Shorten it.") from None
    if _is_too_deep(value):
        raise CompoundMemoryError("INVALID_JSON", too_deep)
    return value


def _decode_narrow(data: bytes) -> str:
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        # Byte by byte, so that one cp1252 line pasted into a UTF-8 file spoils nothing else.
        return data.decode("utf-8", "surrogateescape").translate(_ESCAPED_BYTE_AS_CP1252)


def _wide_encoding(sample: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if sample.startswith(mark):
            return encoding
    if b"\0" not in sample:
        return None
    # Without a mark, the right byte order is the one that shows more ASCII.
    readings = {encoding: sample.decode(encoding, "ignore") for encoding in ("utf-16-le", "utf-16-be")}
    ascii_counts = {encoding: len(text.encode("ascii", "ignore")) for encoding, text in readings.items()}
    encoding = max(ascii_counts, key=ascii_counts.__getitem__)
    text = readings[encoding]
    if len(_NOT_TEXT.findall(text)) * 50 > len(text) or len(text.encode(encoding)) < len(sample) - 3:
        return None
    mostly_ascii = ascii_counts[encoding] * 4 > len(text)
    impossible_as_utf8 = _NOT_TEXT.search(sample.decode("utf-8", "replace")[:-1].replace("\0", ""))
    return encoding if mostly_ascii or (impossible_as_utf8 and ("\n" in text or " " in text)) else None


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return False
        level = [child for item in containers for child in (item.values() if isinstance(item, dict) else item)]
    return True
