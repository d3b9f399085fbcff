"""The start of a file, in the forms that detection looks at."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from compound_memory.core.evidence.transcripts.source import Source, parse_line
from compound_memory.core.evidence.transcripts.streams import SQLITE_MAGIC, opened
from compound_memory.core.evidence.transcripts.transcript import HEAD_BYTES, Message
from compound_memory.core.evidence.transcripts.values import obj, objects
from compound_memory.core.text.decoding import JsonObject

_LINES = 40
_SURROGATE_ESCAPE = re.compile(r"\\u[dD](?=[89a-fA-F])")
_MARKDOWN = (b"```", b"~~~", b"# ", b"## ", b"---")


def _parse_start(data: bytes) -> Any:
    """As much of a JSON value as `data` holds."""
    text = data.decode("utf-8-sig", "replace").lstrip()
    if not text.startswith(("{", "[")):
        return None
    try:
        return from_json(_SURROGATE_ESCAPE.sub(r"\\u0", text), allow_partial="trailing-strings")
    except ValueError:
        return None


class Head:
    def __init__(self, path: Path) -> None:
        self.path = path
        with opened(path) as streams:
            self._data = next(streams, io.BytesIO()).read(HEAD_BYTES)
        self.is_database = self._data.startswith(SQLITE_MAGIC)

    @cached_property
    def text(self) -> str:
        """The first few pages."""
        return self._data[:65536].decode("utf-8-sig", "replace").replace("\r\n", "\n").lstrip()

    @cached_property
    def lines(self) -> list[Any]:
        """The values on the first lines if this is JSON Lines, even with some bad ones; else nothing."""
        lines = [line for line in self._data.lstrip().split(b"\n", _LINES)[:_LINES] if line.strip()]
        values = [parse_line(line) for line in lines]
        if values and values[-1] is None and len(self._data) == HEAD_BYTES:
            values[-1] = _parse_start(lines[-1])
        good = [value for value in values if isinstance(value, dict | list)]
        if good and good[0] is not values[0]:
            prose = any(line.startswith(_MARKDOWN) for line in lines)
            if prose or len(good) * 2 < len(lines) or lines[0].strip() in (b"[", b"{"):
                return []
        return good

    @cached_property
    def records(self) -> list[JsonObject]:
        return objects(self.lines)

    @cached_property
    def document(self) -> Any:
        """The start of the file's first JSON value."""
        return _parse_start(self._data) or next(iter(self.lines), None)

    @property
    def first(self) -> JsonObject:
        """The file's object, or the first object in its list."""
        return next(iter(objects(self.document)), obj(self.document))


@dataclass(frozen=True, slots=True)
class Shape:
    """One way in which a format is laid out in a file."""

    format: str
    matches: Callable[[Head], bool]
    read: Callable[[Source], Iterator[Message]]
    appends: bool = False
