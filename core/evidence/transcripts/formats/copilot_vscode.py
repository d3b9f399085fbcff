"""Copilot Chat in VS Code: one document, or a log of patches to it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from compound_memory.core.evidence.transcripts.head import Head, Shape
from compound_memory.core.evidence.transcripts.messages import Conversation, digest
from compound_memory.core.evidence.transcripts.source import Source
from compound_memory.core.evidence.transcripts.transcript import Message
from compound_memory.core.evidence.transcripts.values import array, obj, objects, string
from compound_memory.core.text.decoding import JsonObject

_START, _SET, _APPEND, _DELETE = range(4)
_REQUEST_FIELDS = ("requestId", "timestamp", "message", "response", "isSystemInitiated")
_EMPTY_FENCE = re.compile(r"\n`{3,4}\w{0,20}\n\n?`{3,4}\n")  # All that is left of an edit shown in the reply.


def _is_chat(chat: JsonObject) -> bool:
    if not isinstance(chat.get("requests"), list):
        return False
    has_turns = any(
        "text" in obj(request.get("message")) and "response" in request for request in objects(chat["requests"])
    )
    return has_turns or "responderUsername" in chat or "initialLocation" in chat


def _is_log(head: Head) -> bool:
    return any(record.get("kind") == _START and _is_chat(obj(record.get("v"))) for record in head.records)


def _piece(item: object) -> str:
    """What one item of a response adds to its text."""
    if not isinstance(item, dict):
        return string(item)
    kind = item.get("kind")
    if kind == "inlineReference":
        target = obj(item.get("inlineReference"))
        path = string((obj(target.get("uri")) or target).get("path"))
        name = string(item.get("name")) or string(target.get("name")) or path.rstrip("/").rpartition("/")[2]
        return name and f"`{name}`"
    if kind == "markdownContent":
        return string(obj(item.get("content")).get("value"))
    if kind == "toolInvocationSerialized":
        return "\n\n"
    return string(item.get("value")) if kind is None else ""


def _messages(source: Source, chat: JsonObject) -> Iterator[Message]:
    requests = objects(chat.get("requests"))
    opening = [
        f"{string(first.get('requestId'))} {string(obj(first.get('message')).get('text'))}" for first in requests[:1]
    ]
    conversation = Conversation(source.session(string(chat.get("sessionId")) or digest(*opening)))
    for request in requests:
        at, native_id = request.get("timestamp"), string(request.get("requestId")).removeprefix("request_")
        if not request.get("isSystemInitiated"):
            yield from conversation.say("human", string(obj(request.get("message")).get("text")), at, native_id)
        reply = _EMPTY_FENCE.sub("\n", "".join(map(_piece, array(request.get("response")))))
        yield from conversation.say("assistant", re.sub(r"\n{3,}", "\n\n", reply), at, native_id)


def _read_document(source: Source) -> Iterator[Message]:
    for chat in source.documents():
        yield from _messages(source, chat)


def _slim(value: Any, path: list[Any]) -> Any:
    """`value` without the tool traffic that makes up most of a chat."""
    if len(path) == 4 and path[2] == "response":
        return _piece(value)
    if isinstance(value, list) and (len(path) == 1 or path[2:] == ["response"]):
        return [_slim(item, [*path, 0]) for item in value]
    if isinstance(value, dict) and len(path) in (0, 2):
        fields = _REQUEST_FIELDS if path else ("sessionId", "requests")
        return {field: _slim(value[field], [*path, field]) for field in fields if field in value}
    return value


def _patch(chat: JsonObject, record: JsonObject) -> None:
    kind, path = record.get("kind"), array(record.get("k"))
    if not path or path[0] not in ("sessionId", "requests") or (len(path) > 2 and path[2] not in _REQUEST_FIELDS):
        return
    with suppress(LookupError, TypeError, AttributeError):  # The patch is for something that was not kept.
        parent: Any = chat
        for step in path[:-1]:
            parent = parent[step]
        if kind == _SET:
            parent[path[-1]] = _slim(record.get("v"), path)
        elif kind == _APPEND:
            items = parent.setdefault(path[-1], [])
            if isinstance(record.get("i"), int):  # The list is first cut to this length.
                del items[record["i"] :]
            items.extend(_slim(array(record.get("v")), path))
        elif kind == _DELETE:
            del parent[path[-1]]


def _read_log(source: Source) -> Iterator[Message]:
    chat: JsonObject = {}
    for record in source.records():
        if record.get("kind") == _START:
            chat = _slim(obj(record.get("v")), [])
        else:
            _patch(chat, record)
    if chat:
        yield from _messages(source, chat)


SHAPES = (
    Shape("copilot", lambda head: _is_chat(head.first), _read_document),
    Shape("copilot", _is_log, _read_log, appends=True),
)
