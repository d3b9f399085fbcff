"""ChatGPT's data export."""

import re
from collections.abc import Iterator

from compound_memory.core.evidence.transcripts.head import Head, Shape
from compound_memory.core.evidence.transcripts.messages import Conversation, digest
from compound_memory.core.evidence.transcripts.source import Source
from compound_memory.core.evidence.transcripts.transcript import Message
from compound_memory.core.evidence.transcripts.values import array, joined, obj, role_of, string, utc
from compound_memory.core.text.decoding import JsonObject

_ENTITY = re.compile('\ue200entity\ue202\\["[^"\ue200]*", ?"([^"\ue200]*)"[^\ue200\ue201]*\ue201')
_CITATION = re.compile(" ?(?:\ue200[^\ue200\ue201]*\ue201|【[^【】†]{1,20}†[^【】]{0,200}】)|[\ue200-\ue20f]")


def _matches(head: Head) -> bool:
    nodes = map(obj, obj(head.first.get("mapping")).values())
    return any("message" in node and ("children" in node or "parent" in node) for node in nodes)


def _shown(conversation: JsonObject) -> list[JsonObject]:
    """The messages of the branch that was on screen; the others are edits and regenerations."""
    nodes = obj(conversation.get("mapping"))
    current = string(conversation.get("current_node"))
    if current not in nodes:
        return [obj(obj(node).get("message")) for node in nodes.values()]
    branch: dict[str, JsonObject] = {}
    while current in nodes and current not in branch:
        node = obj(nodes[current])
        branch[current] = obj(node.get("message"))
        current = string(node.get("parent"))
    return list(reversed(branch.values()))


def _text(message: JsonObject) -> str:
    content, metadata = obj(message.get("content")), obj(message.get("metadata"))
    if message.get("recipient") not in (None, "all") or content.get("content_type") not in ("text", "multimodal_text"):
        return ""
    if metadata.get("is_visually_hidden_from_conversation") or metadata.get("is_user_system_message"):
        return ""
    text = joined([string(part) for part in array(content.get("parts"))])
    return text if text.isascii() else _CITATION.sub("", _ENTITY.sub(r"\1", text))


def _read(source: Source) -> Iterator[Message]:
    for document in source.documents():
        messages = _shown(document)
        native_id = string(document.get("conversation_id")) or string(document.get("id"))
        opening = digest(utc(document.get("create_time")) or "", next(filter(None, map(_text, messages)), ""))
        conversation = Conversation(source.session(native_id or opening))
        for message in messages:
            if role := role_of(obj(message.get("author")).get("role")):
                at = message.get("create_time") or document.get("create_time")
                yield from conversation.say(role, _text(message), at, string(message.get("id")))


SHAPES = (Shape("chatgpt", _matches, _read),)
