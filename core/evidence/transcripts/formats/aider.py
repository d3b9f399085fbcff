"""aider's chat history, in which nothing is escaped.

aider ends each line of its own with two spaces. That tells a person's `####` and a tool's `>` from the
assistant's headings and quotations, and marks where output that was quoted on its first line only ends.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby

from compound_memory.core.evidence.transcripts.head import Head, Shape
from compound_memory.core.evidence.transcripts.messages import Conversation
from compound_memory.core.evidence.transcripts.source import Source
from compound_memory.core.evidence.transcripts.transcript import Message

_START = re.compile(r"^# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)[ \t]*$", re.MULTILINE)
_COMMAND = re.compile(r"!|/[\w-]*(?:\s|$)")
_CHAT_COMMANDS = ("/ask", "/code", "/architect", "/context")
_GENERATED = ("<blank>", "# Fix any errors below", "I ran this command:")


def _matches(head: Head) -> bool:
    return _START.match(head.text) is not None


def _is_quotation(speakers: list[str], lines: list[str], number: int) -> bool:
    """Whether a `>` line is inside a reply and, unlike tool output, does not run on into unquoted text."""
    following = "".join(lines[number + 1 : number + 2])
    return "assistant" in speakers[-2:] and (not following or following.startswith(">"))


def _speakers(lines: list[str]) -> list[str]:
    """Who wrote each line of a session."""
    marked = any(line.endswith("  ") and line.startswith(("####", ">")) for line in lines)
    speakers: list[str] = []
    quote_start = None
    fenced = False
    for number, line in enumerate(lines):
        prefix = "human" if line[:5] in ("#### ", "####") else "tool" if line[:2] in ("> ", ">") else ""
        set_apart = prefix == "human" and speakers[-2:] == ["blank", "blank"]
        # An editor may have trimmed the spaces; then the prefix has to do.
        if prefix and (line.endswith("  ") or (not fenced and (set_apart or not marked))):
            speakers.append(prefix)
            quote_start, fenced = None, False
            continue
        if marked and line.strip() and speakers[-1:] == ["tool"]:  # A reply would open with a blank line.
            quote_start = number
        if quote_start is not None and line.endswith("  ") and line.strip():
            speakers[quote_start:] = ["tool"] * (number + 1 - quote_start)
            quote_start, fenced = None, False
        else:
            if prefix == "tool" and quote_start is None and not _is_quotation(speakers, lines, number):
                quote_start = number
            speakers.append("assistant" if line.strip() else "blank")
            fenced ^= line.startswith("```")
    return speakers


def _runs(text: str) -> Iterator[tuple[str, str]]:
    lines = text.split("\n")
    if lines[-1].startswith("####") and not lines[-1].endswith("  "):
        lines.pop()  # Still being written.
    pairs = zip(_speakers(lines), lines, strict=True)
    for speaker, run in groupby(pairs, key=lambda pair: "assistant" if pair[0] == "blank" else pair[0]):
        words = "\n".join(line[5:].rstrip() if speaker == "human" else line for _, line in run).strip()
        if words and speaker != "tool":
            yield speaker, words


def _local_time(text: str) -> float | None:
    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError, OSError):
        return None


def _session(conversation: Conversation, text: str, at: float | None) -> Iterator[Message]:
    asked = None
    for speaker, words in _runs(text):
        is_echo, asked = words.split() == asked, None
        if speaker == "assistant":
            yield from conversation.say("assistant", words, at)
        elif words.split(None, 1)[0] in _CHAT_COMMANDS:
            asked = words.split()[1:]
            yield from conversation.say("human", "".join(words.split(None, 1)[1:]), at)
        elif not is_echo and not _COMMAND.match(words) and not words.startswith(_GENERATED):
            yield from conversation.say("human", words, at)


def _read(source: Source) -> Iterator[Message]:
    pieces = _START.split(unicodedata.normalize("NFC", source.text()))
    starts: Counter[str] = Counter()
    for started, text in zip(pieces[1::2], pieces[2::2], strict=True):
        starts[started] += 1
        name = "aider-" + started.replace(" ", "-").replace(":", "")
        session = source.session(name if starts[started] == 1 else f"{name}-{starts[started]}")
        yield from _session(Conversation(session), text, _local_time(started))


SHAPES = (Shape("aider", _matches, _read, appends=True),)
