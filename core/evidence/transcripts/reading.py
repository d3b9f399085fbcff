"""Detecting a transcript's format and reading its messages."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.transcripts.formats import (
    aider,
    aiwg,
    chatgpt,
    claude_code,
    claude_export,
    codex,
    copilot_cli,
    copilot_vscode,
    cursor,
    gemini,
    git_history,
    opencode,
    plain_messages,
    pull_requests,
    specstory,
)
from compound_memory.core.evidence.transcripts.head import Head, Shape
from compound_memory.core.evidence.transcripts.source import Source
from compound_memory.core.evidence.transcripts.streams import is_plain
from compound_memory.core.evidence.transcripts.transcript import Message

# The most particular first: plain messages would match several of the others.
_READERS = (
    aider,
    specstory,
    claude_code,
    codex,
    aiwg,
    copilot_vscode,
    copilot_cli,
    gemini,
    cursor,
    opencode,
    chatgpt,
    claude_export,
    git_history,
    plain_messages,
    pull_requests,
)
_SHAPES: tuple[Shape, ...] = tuple(shape for reader in _READERS for shape in reader.SHAPES)
FORMATS = tuple(dict.fromkeys(shape.format for shape in _SHAPES))

_RESUME_VERSION = 1
_REMEMBERED_SESSIONS = 50


def detect(path: Path) -> str | None:
    """The format of a transcript, judged by its content; None for any other file.

    A file that cannot be opened, or a damaged or oversized archive, is an error rather than None.
    """
    head = Head(path)
    return next((shape.format for shape in _SHAPES if shape.matches(head)), None)


def appends(path: Path, format: str) -> bool:
    """Whether the file is a plain-text log that grows by appending lines."""
    return _shape(path, format).appends and is_plain(path)


def _shape(path: Path, format: str) -> Shape:
    shapes = [shape for shape in _SHAPES if shape.format == format]
    if not shapes:
        raise CompoundMemoryError(
            "TRANSCRIPT_FORMAT_UNKNOWN", f"There is no transcript format {format!r}. Use one of: {', '.join(FORMATS)}."
        )
    if len(shapes) == 1:
        return shapes[0]
    head = Head(path)
    return next((shape for shape in shapes[:-1] if shape.matches(head)), shapes[-1])


class Reading:
    """The messages of one file, in order. `resume`, `bad_lines` and `sessions` are set once all are read.

    Given the `resume` of an earlier reading of a file that has since only grown, a log yields its new messages
    and other formats yield everything again, under the same keys. `within` leaves out sessions that name a
    directory outside those folders.
    """

    def __init__(
        self, path: Path, format: str, *, resume: str | None = None, within: Sequence[Path] | None = None
    ) -> None:
        self._path = path
        self._format = format
        self._start = resume
        self._within = within
        self.resume = resume or ""
        self.bad_lines = 0
        self.sessions: list[str] = []

    def __iter__(self) -> Iterator[Message]:
        source = self._source()
        for message in _shape(self._path, self._format).read(source):
            if source.wanted(message.session):
                yield message
        self.bad_lines = source.bad_lines
        self.sessions = [session for session in source.sessions if source.wanted(session)]
        # Only a reader that keeps state goes on from its offset; the others start again.
        recent = dict(list(source.sessions.items())[-_REMEMBERED_SESSIONS:])
        place = [source.offset, source.state, recent] if source.state else [0, {}, {}]
        self.resume = json.dumps([_RESUME_VERSION, self._format, *place], separators=(",", ":"))

    def _source(self) -> Source:
        """The file, placed where the last reading stopped. A useless token is ignored: starting again is safe."""
        source = Source(self._path, self._within)
        try:
            saved = json.loads(self._start or "null")
        except ValueError:
            return source
        match saved:
            case [version, self._format, int(offset), dict(state), dict(sessions)] if version == _RESUME_VERSION:
                source.offset, source.state, source.sessions = offset, state, sessions
        return source
