"""A transcript being read: its records or text, and what the reading has found so far."""

import codecs
import io
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from compound_memory.core.evidence.transcripts import transcript
from compound_memory.core.evidence.transcripts.messages import storable
from compound_memory.core.evidence.transcripts.streams import opened, skip
from compound_memory.core.evidence.transcripts.transcript import belongs
from compound_memory.core.text.decoding import JsonObject, decode

_DECODER = json.JSONDecoder(strict=False)
_SEPARATORS = re.compile(r"(?:[\s,]|\xef\xbb\xbf)*+")
_PADDING = "\ufeff\0\x1a \t\r\n"


def parse_line(line: bytes) -> Any:
    """The JSON value on a line, or None if there is none."""
    try:
        return from_json(line)  # Twice as fast as what follows, which forgives more.
    except ValueError:
        text = decode(line)
    try:
        return _DECODER.decode(text if text.startswith("{") else text.strip(_PADDING))
    except (ValueError, RecursionError):
        return None


class Source:
    def __init__(self, path: Path, within: Sequence[Path] | None = None) -> None:
        self.path = path
        self.within = within
        self.offset = 0
        """Where the next line of a log starts, in bytes of UTF-8."""
        self.state: JsonObject = {}
        """What a log's reader must remember to go on from `offset`: JSON, with no message text."""
        self.bad_lines = 0
        self.sessions: dict[str, bool | None] = {}
        """Each session seen, and whether it is `within`; None until its directory is known."""

    def session(self, native_id: str, directory: str = "", shared: bool = False) -> str:
        """Note a session and return its id. The first directory given decides whether it is `within`.

        In a store `shared` between projects, a session that names no directory is not.
        """
        session = storable(native_id)
        if self.sessions.get(session) is None:
            decided = directory or shared
            self.sessions[session] = belongs(directory, self.within) if decided and self.within is not None else None
        return session

    def wanted(self, session: str) -> bool:
        return self.sessions.get(session) is not False

    def lines(self) -> Iterator[JsonObject | list[Any]]:
        """The JSON objects and lists of a log, one a line, from `offset` on."""
        longest = transcript.MAX_LINE_BYTES
        unreadable_run = 0
        with opened(self.path) as streams:
            for stream in streams:
                skip(stream, self.offset)
                while line := stream.readline(longest):
                    size, ended = len(line), line.endswith(b"\n")
                    if size == longest and not ended:
                        value = None
                        while not ended and (line := stream.readline(transcript.MIB)):
                            size, ended = size + len(line), line.endswith(b"\n")
                    else:
                        value = parse_line(line)
                    if isinstance(value, (dict, list)):
                        self.offset += size
                        unreadable_run = 0
                        yield value
                    elif ended:  # Otherwise it is still being written.
                        self.offset += size
                        self.bad_lines += size >= longest or bool(line.removeprefix(codecs.BOM_UTF8).strip())
                        unreadable_run += 1
                        if unreadable_run > transcript.MAX_UNREADABLE_RUN:
                            raise transcript.unreadable(
                                f"over {transcript.MAX_UNREADABLE_RUN:,} lines in a row are not JSON"
                            )

    def records(self) -> Iterator[JsonObject]:
        return self._objects(self.lines())

    def documents(self) -> Iterator[JsonObject]:
        """The file's JSON object or, one at a time, the objects in its list."""
        return self._objects(self.values())

    def _objects(self, values: Iterator[Any]) -> Iterator[JsonObject]:
        for value in values:
            if isinstance(value, dict):
                yield value
            else:
                self.bad_lines += 1

    def values(self) -> Iterator[Any]:
        with opened(self.path) as streams:
            for stream in streams:
                yield from _list_items(stream)

    def text(self) -> str:
        with opened(self.path) as streams:
            data = next(streams, io.BytesIO()).read(transcript.MAX_DOCUMENT_BYTES + 1)
        if len(data) > transcript.MAX_DOCUMENT_BYTES:
            raise transcript.too_large("The transcript", transcript.MAX_DOCUMENT_BYTES)
        return decode(data)


def _list_items(stream: io.BufferedReader) -> Iterator[Any]:
    """Stream the items of a top-level list, since an export can be far larger than any conversation in it."""
    # Latin-1 stands for the bytes here: this only finds where an item ends, and `parse_line` reads it.
    text, position, in_list, exhausted = "", 0, False, False
    while True:
        gap = _SEPARATORS.match(text, position)
        position = gap.end() if gap else position
        if position < len(text):
            if text[position] == ("]" if in_list else "["):
                in_list, position = not in_list, position + 1
                continue
            try:
                end = _DECODER.raw_decode(text, position)[1]
            except RecursionError:
                raise transcript.unreadable(f"its JSON is nested more than {transcript.MAX_NESTING} deep") from None
            except ValueError:
                if exhausted and not in_list and not text[position:].strip(_PADDING):
                    return
            else:
                yield parse_line(text[position:end].encode("latin-1"))
                position = end
                continue
        elif exhausted and not in_list:
            return
        if exhausted:
            raise transcript.unreadable("its JSON is broken or cut short")
        waiting = len(text) - position
        if waiting >= transcript.MAX_DOCUMENT_BYTES:
            raise transcript.too_large("One JSON document in the transcript", transcript.MAX_DOCUMENT_BYTES)
        # Growing fourfold keeps the cost of parsing again linear.
        block = stream.read(min(max(4 * transcript.MIB, 3 * waiting), transcript.MAX_DOCUMENT_BYTES - waiting))
        text, position, exhausted = text[position:] + block.decode("latin-1"), 0, not block
