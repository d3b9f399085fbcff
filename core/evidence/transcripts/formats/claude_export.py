"""Claude.ai's data export."""

from collections.abc import Iterator

from compound_memory.core.evidence.transcripts.head import Head, Shape
from compound_memory.core.evidence.transcripts.messages import Conversation, digest, strip_spans
from compound_memory.core.evidence.transcripts.source import Source
from compound_memory.core.evidence.transcripts.transcript import Message
from compound_memory.core.evidence.transcripts.values import joined, objects, role_of, string, text_parts, utc
from compound_memory.core.text.decoding import JsonObject


def _matches(head: Head) -> bool:
    messages = head.first.get("chat_messages")
    return isinstance(messages, list) and ("uuid" in head.first or any("sender" in item for item in objects(messages)))


def _text(message: JsonObject) -> str:
    content = message.get("content")
    # With blocks but none of text, the flat `text` holds only the model's thinking or a placeholder for a tool.
    has_other_blocks = any(block.get("type") in ("thinking", "tool_use") for block in objects(content))
    text = joined(text_parts(content)) or ("" if has_other_blocks else string(message.get("text")))
    return strip_spans(text, "antThinking", "antArtifact", unclosed=message.get("sender") == "assistant")


def _read(source: Source) -> Iterator[Message]:
    for document in source.documents():
        messages = objects(document.get("chat_messages"))
        if all(utc(message.get("created_at")) for message in messages):
            messages.sort(key=lambda message: (utc(message["created_at"]) or "", message.get("sender") != "human"))
        opening = digest(string(document.get("created_at")), *map(_text, messages[:1]))
        conversation = Conversation(source.session(string(document.get("uuid")) or opening))
        for message in messages:
            if role := role_of(message.get("sender")):
                yield from conversation.say(
                    role, _text(message), message.get("created_at"), string(message.get("uuid"))
                )


SHAPES = (Shape("claude-export", _matches, _read),)
