"""Commit messages, as `sessions sync --git` saves them: a line for each run of commits, which is one session."""

import re
from collections.abc import Iterator

from compound_memory.core.evidence.transcripts.head import Head, Shape
from compound_memory.core.evidence.transcripts.messages import clean
from compound_memory.core.evidence.transcripts.source import Source
from compound_memory.core.evidence.transcripts.transcript import Message
from compound_memory.core.evidence.transcripts.values import objects, string, utc
from compound_memory.core.text.citations import COMMIT

FORMAT = "git-history"
SCHEMA = "compound-memory.commits.v1"

_TRAILERS = re.compile(r"\n\n(?:(?:\w+(?:-\w+)++: |\(cherry picked from ).*+\n*+)++\Z")
# A line break inside a paragraph or a list item, but not before a label, an item, code or indented output.
_WRAP = re.compile(r"\n(?<=[^\n`:]\n) {0,3}(?=[^\s>#|`*•-]|`[^`]|--?\w)(?!\d+[.)] |[A-Z][\w ]{1,20}: )")


def _is_history(head: Head) -> bool:
    return head.first.get("schemaVersion") == SCHEMA


def _read(source: Source) -> Iterator[Message]:
    for run in source.records():
        session = string(run.get("session"))
        for commit in objects(run.get("commits")):
            name = string(commit.get("commit"))
            if text := clean(_unwrapped(string(commit.get("message")))):
                yield Message(session, name, "human", text, utc(commit.get("at")), citation=COMMIT + name)


def _unwrapped(message: str) -> str:
    """A commit message without trailers, and with its hand-wrapped lines joined: a break would end a sentence."""
    subject, gap, body = _TRAILERS.sub("", message.replace("\r\n", "\n")).partition("\n")
    return subject + gap + (body if "```" in body else _WRAP.sub(" ", body))


SHAPES = (Shape(FORMAT, _is_history, _read),)
