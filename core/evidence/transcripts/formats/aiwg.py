"""AIWG's session interchange: a header, then the events of any number of sessions."""

import re
from collections.abc import Iterator

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.transcripts.head import Head, Shape
from compound_memory.core.evidence.transcripts.messages import make
from compound_memory.core.evidence.transcripts.source import Source
from compound_memory.core.evidence.transcripts.transcript import Message
from compound_memory.core.evidence.transcripts.values import role_of, string, utc

_HEADER = "aiwg.session-interchange"
# Exporters choose their own names for kinds.
_NOT_SPEECH = re.compile("tool|function|summary|compact|reason|think|system|instruction|bootstrap", re.IGNORECASE)


def _matches(head: Head) -> bool:
    return any(
        record.get("type") == _HEADER
        or (record.get("type") == "event" and {"sessionId", "eventId", "sequence", "kind", "text"} <= record.keys())
        for record in head.records
    )


def _read(source: Source) -> Iterator[Message]:
    state = source.state
    for record in source.records():
        if record.get("type") == _HEADER:
            if string(record.get("schemaVersion")).partition(".")[0] != "1":
                raise CompoundMemoryError(
                    "TRANSCRIPT_VERSION_UNSUPPORTED",
                    "This AIWG file is not of schema version 1. Export it as version 1, or upgrade compound-memory.",
                )
            state["source"] = string(record.get("sourceId"))
        elif record.get("type") == "event":
            if not string(record.get("sessionId")):
                source.bad_lines += 1
                continue
            session, kind = source.session(record["sessionId"]), string(record.get("kind"))
            unattributed = record.get("role") is None and kind == "message"
            role = "human" if unattributed else role_of(record.get("role"))
            if role is None or _NOT_SPEECH.search(kind):
                continue
            at = utc(record.get("occurredAt"))
            identity = f"{session} {string(record.get('eventId')) or source.offset} {at or state.get('source')}"
            if message := make(session, identity, role, string(record.get("text")), at, authored=not unattributed):
                yield message


SHAPES = (Shape("aiwg", _matches, _read, appends=True),)
