"""Plain `{role, content}` messages: a list, an object with `messages`, or lines of any of these.

Harnesses return command output as the user, and nothing marks it, so no human message here counts as authored.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from compound_memory.core.evidence.transcripts.head import Head, Shape
from compound_memory.core.evidence.transcripts.messages import Chain, strip_spans
from compound_memory.core.evidence.transcripts.source import Source
from compound_memory.core.evidence.transcripts.transcript import Message
from compound_memory.core.evidence.transcripts.values import joined, obj, objects, role_of, text_parts
from compound_memory.core.text.decoding import JsonObject

_COMMAND_OUTPUT = ("<returncode>", "<tool_response>", "<tool_result>", "OBSERVATION:", "EXECUTION RESULT of")


def _listed(value: object) -> list[JsonObject]:
    return objects(obj(value).get("messages", value))


def _has_messages(values: Iterable[Any]) -> bool:
    return any(
        role_of(message.get("role")) and "content" in message
        for value in values
        for message in _listed(value) or [obj(value)]
    )


def _is_log(head: Head) -> bool:
    if not _has_messages(head.lines):
        return False
    # One line alone may be a whole document, which is rewritten as it grows.
    return len(head.lines) > 1 or "\n" in head.text.rstrip() or "role" in obj(head.lines[0])


def _is_document(head: Head) -> bool:
    return _has_messages([head.document, head.first])


def _say(source: Source, state: JsonObject, record: JsonObject) -> Iterator[Message]:
    role, text = role_of(record.get("role")), joined(text_parts(record.get("content")))
    if role == "human" and "session" in state and (state.get("harness") or text.startswith(_COMMAND_OUTPUT)):
        state["harness"] = True  # From here on the user's turns are the harness's.
    elif role:
        text = strip_spans(text, "think", "thinking") if role == "assistant" else text
        at = record.get("timestamp") or record.get("created_at")
        for message in Chain(state).say(role, text, at, authored=role == "assistant"):
            source.session(message.session)
            yield message


def _messages(source: Source, values: Iterable[Any], state: JsonObject) -> Iterator[Message]:
    for value in values:
        if isinstance(value, dict) and "role" in value:
            yield from _say(source, state, value)
        else:
            conversation: JsonObject = {}
            for record in _listed(value):
                yield from _say(source, conversation, record)


def _read_log(source: Source) -> Iterator[Message]:
    return _messages(source, source.lines(), source.state.setdefault("chain", {}))


def _read_document(source: Source) -> Iterator[Message]:
    return _messages(source, source.documents(), {})


SHAPES = (
    Shape("openai-messages", _is_log, _read_log, appends=True),
    Shape("openai-messages", _is_document, _read_document),
)
