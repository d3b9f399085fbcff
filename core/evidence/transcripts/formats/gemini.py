"""Gemini CLI's sessions: one document, or a log of changes to replay."""

from collections.abc import Iterator
from itertools import takewhile

from compound_memory.core.evidence.transcripts.head import Head, Shape
from compound_memory.core.evidence.transcripts.messages import Conversation, digest, strip_spans
from compound_memory.core.evidence.transcripts.source import Source
from compound_memory.core.evidence.transcripts.transcript import Message, Role
from compound_memory.core.evidence.transcripts.values import array, joined, obj, objects, string, text_parts
from compound_memory.core.text.decoding import JsonObject

_Said = tuple[Role, str, str, str]  # Role, text, time and id.

_NUDGES = ("System: Potential loop detected.", "System: Please continue.")
_NOT_TYPED = ("/", "?", "<session_context>", "<hook_context>", "<state_snapshot>", *_NUDGES)
_FILE_CONTENT = "--- Content from referenced files ---"
_KEPT_CHARACTERS = 8_000_000


def is_header(record: JsonObject) -> bool:
    return "sessionId" in record and ("projectHash" in record or {"startTime", "lastUpdated"} <= record.keys())


def _is_document(head: Head) -> bool:
    return is_header(head.first) and "messages" in head.first and len(head.records) < 2


def _is_log(head: Head) -> bool:
    return any(map(is_header, head.records)) or any("lastUpdated" in obj(line.get("$set")) for line in head.records)


def _typed(parts: list[str]) -> str:
    kept = []
    for part in parts:
        text, cut, _ = strip_spans(part, "session_context", "hook_context").strip().partition(_FILE_CONTENT)
        if not text.startswith(_NOT_TYPED):
            kept.append(text)
        if cut:
            break
    return joined(kept)


def _said(record: JsonObject, header: JsonObject) -> _Said | None:
    role: Role
    if record.get("type") == "gemini":
        role, text = "assistant", strip_spans("".join(text_parts(record.get("content"))), "state_snapshot")
    elif record.get("type") == "user" and header.get("kind") != "subagent":
        role, text = "human", _typed(text_parts(record.get("displayContent") or record.get("content")))
    else:
        return None
    return (role, text, string(record.get("timestamp")), string(record.get("id"))) if text else None


def _read_document(source: Source) -> Iterator[Message]:
    for document in source.documents():
        conversation = Conversation(
            source.session(string(document.get("sessionId")) or digest(str(document.get("startTime"))))
        )
        for record in objects(document.get("messages")):
            if said := _said(record, document):
                yield from conversation.say(*said)


def _changes(source: Source, header: JsonObject) -> Iterator[JsonObject]:
    """The log as messages, patches and rewinds; replacing the list is a rewind to nothing, then its messages."""
    for record in source.records():
        if "$rewindTo" in record or "$patch" in record or "id" in record:
            yield record
            continue
        update = obj(record.get("$set", record))
        header.update({field: update[field] for field in ("sessionId", "kind") if field in update})
        if isinstance(update.get("messages"), list):
            yield {"$rewindTo": None}
            yield from objects(update["messages"])


def _drop_copies(latest: dict[str, _Said | int | None], removed: set[str], summaries: set[str]) -> None:
    """To shorten its history, Gemini logs a summary and the turns that it keeps anew, then removes the old ids.

    The old ones are what was said, so the new ones go.
    """
    if removed.isdisjoint(latest):
        return
    newer = list(takewhile(lambda name: name not in removed, reversed(latest)))
    words = {said[:2] for name in removed if isinstance(said := latest.get(name), tuple)}
    is_summarised = not summaries.isdisjoint(newer)
    for name in newer:
        if is_summarised or (isinstance(said := latest[name], tuple) and said[:2] in words):
            latest[name] = None


def _read_log(source: Source) -> Iterator[Message]:
    header: JsonObject = {}
    # Past a budget only a record's number is kept, and a second pass fetches its text.
    latest: dict[str, _Said | int | None] = {}
    summaries: set[str] = set()
    budget = _KEPT_CHARACTERS
    for number, record in enumerate(_changes(source, header)):
        if record.get("type") == "user" and "<state_snapshot>" in "".join(text_parts(record.get("content"))):
            summaries.add(string(record.get("id")))
        if "$patch" in record:
            _drop_copies(latest, set(map(string, array(obj(record["$patch"]).get("removeIds")))), summaries)
        elif "$rewindTo" in record:
            target = string(record["$rewindTo"])
            while latest and latest.popitem()[0] != target:
                pass
        elif said := _said(record, header):
            budget -= len(said[1]) + 300
            latest[said[3] or f"#{number}"] = said if budget > 0 else number
        else:
            latest[string(record.get("id")) or f"#{number}"] = None
    if not header and not latest:
        return
    conversation = Conversation(source.session(string(header.get("sessionId")) or digest(next(iter(latest), ""))))
    for entry in latest.values():
        if isinstance(entry, tuple):
            yield from conversation.say(*entry)
    if budget <= 0:
        for number, record in enumerate(_changes(Source(source.path), {})):
            if latest.get(string(record.get("id")) or f"#{number}") == number and (said := _said(record, header)):
                yield from conversation.say(*said)


SHAPES = (Shape("gemini", _is_document, _read_document), Shape("gemini", _is_log, _read_log, appends=True))
