"""Cursor's agent transcripts, its editor's database, dumps of one chat from it, and its Markdown export."""

import re
from collections.abc import Iterator

from compound_memory.core.evidence.transcripts.database import has_tables
from compound_memory.core.evidence.transcripts.formats import cursor_database
from compound_memory.core.evidence.transcripts.head import Head, Shape
from compound_memory.core.evidence.transcripts.messages import Chain, Conversation, between, clean, digest, strip_spans
from compound_memory.core.evidence.transcripts.source import Source
from compound_memory.core.evidence.transcripts.transcript import Message, Role
from compound_memory.core.evidence.transcripts.values import array, joined, obj, objects, role_of, string, text_parts
from compound_memory.core.text.decoding import JsonObject

FORMAT = "cursor"

_CONTEXT = ("attached_files", "user_info", "rules", "system_reminder", "timestamp", "image_files", "git_status")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SPEAKER = re.compile(r"^---[ \t]*\n[ \t]*\n\*\*(User|Cursor)\*\*[ \t]*$", re.MULTILINE)


def _is_log(head: Head) -> bool:
    return any(role_of(record.get("role")) and "content" in obj(record.get("message")) for record in head.records)


def _log_text(role: Role, text: str) -> str:
    if role == "assistant":
        return strip_spans(text, "think", "thinking").replace("[REDACTED]", "")
    query = between(clean(text), "user_query")
    if query is not None:
        return query
    text = strip_spans(text, *_CONTEXT).strip()
    return "" if text.startswith(("<", "[Image]")) else text


def _read_log(source: Source) -> Iterator[Message]:
    if named := _UUID.search(source.path.name):  # The lines have no ids, but the file and its copies are named by one.
        source.state.setdefault("session", named[0])
    chain = Chain(source.state)
    for record in source.records():
        if role := role_of(record.get("role")):
            parts = text_parts(obj(record.get("message")).get("content"))
            queries = [part for part in parts if role == "human" and "<user_query>" in part]
            for message in chain.say(role, joined([_log_text(role, part) for part in queries or parts])):
                source.session(message.session)
                yield message


def _order(composer: JsonObject) -> list[str]:
    return [string(header.get("bubbleId")) for header in objects(composer.get("fullConversationHeadersOnly"))]


def _read_chat(source: Source, dump: JsonObject, *, shared: bool) -> Iterator[Message]:
    composer = obj(dump.get("data")) | obj(dump.get("head"))
    order = {bubble_id: place for place, bubble_id in enumerate(_order(composer))}
    bubbles = objects(dump.get("bubbles"))
    source.bad_lines += len(array(dump.get("bubbles"))) - len(bubbles)
    bubbles.sort(key=lambda bubble: order.get(string(bubble.get("bubbleId")), len(order)))
    directory = cursor_database.directory_of(composer)
    session = source.session(string(composer.get("composerId")) or digest(*order), directory, shared)
    conversation = Conversation(session, directory)
    for bubble in bubbles:
        kind = bubble.get("type")
        if kind == 2 or (kind == 1 and not composer.get("subagentInfo")):
            role: Role = "human" if kind == 1 else "assistant"
            at = bubble.get("createdAt") or composer.get("createdAt")
            yield from conversation.say(role, string(bubble.get("text")), at, string(bubble.get("bubbleId")))


def _is_dump(head: Head) -> bool:
    return any("composerId" in obj(head.first.get(part)) for part in ("head", "data"))


def _read_dump(source: Source) -> Iterator[Message]:
    for dump in source.documents():
        yield from _read_chat(source, dump, shared=False)


def _is_database(head: Head) -> bool:
    return head.is_database and has_tables(head.path, cursor_database.TABLES)


def _read_database(source: Source) -> Iterator[Message]:
    for dump in cursor_database.dumps(source.path, cursor_database.directories(source.path)):
        yield from _read_chat(source, dump, shared=True)


def _is_markdown(head: Head) -> bool:
    first = _SPEAKER.search(head.text)
    if first is None or first[1] != "User" or head.text.count("\n", 0, first.start()) > 6:
        return False
    return "from Cursor" in head.text[: first.start()] or "Cursor" in _SPEAKER.findall(head.text)


def _read_markdown(source: Source) -> Iterator[Message]:
    chain = Chain({})
    pieces = _SPEAKER.split(source.text().rstrip().removesuffix("\n---"))
    for speaker, text in zip(pieces[1::2], pieces[2::2], strict=True):
        for message in chain.say("human" if speaker == "User" else "assistant", text):
            source.session(message.session)
            yield message


SHAPES = (
    Shape(FORMAT, _is_dump, _read_dump),
    Shape(FORMAT, _is_database, _read_database),
    Shape(FORMAT, _is_markdown, _read_markdown),
    Shape(FORMAT, _is_log, _read_log, appends=True),
)
