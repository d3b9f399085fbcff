"""OpenCode's database, of either generation, and the output of `opencode export`."""

import sqlite3
from collections import defaultdict
from collections.abc import Container, Iterator
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.transcripts.database import connect, json_in, tables
from compound_memory.core.evidence.transcripts.head import Head, Shape
from compound_memory.core.evidence.transcripts.messages import Conversation, digest
from compound_memory.core.evidence.transcripts.source import Source
from compound_memory.core.evidence.transcripts.transcript import Message, unreadable
from compound_memory.core.evidence.transcripts.values import joined, obj, objects, role_of, string
from compound_memory.core.text.decoding import JsonObject

FORMAT = "opencode"

# Each generation's table of sessions, with the others that it needs. After an upgrade a database has both.
_GENERATIONS = {"session": {"message", "part"}, "session_v2": {"session_message"}}
_SESSIONS = "SELECT * FROM {0} WHERE parent_id IS NULL OR parent_id NOT IN (SELECT id FROM {0}) ORDER BY rowid"
_MESSAGES = "SELECT id, time_created, data FROM message WHERE session_id = ? ORDER BY time_created, id"
_PARTS = """
    SELECT message_id, data FROM part
    WHERE message_id IN (SELECT id FROM message WHERE session_id = ?) ORDER BY id
"""
_MESSAGES_V2 = """
    SELECT id, type, time_created, data FROM session_message
    WHERE session_id = ? AND type IN ('user', 'assistant') ORDER BY seq
"""
_UNREADABLE = "unreadableRow"


def directories(path: Path) -> dict[str, str]:
    """Where each session of a database was started."""
    with connect(path) as database:
        return {name: string(row.get("directory")) for name, row in _sessions(database).items()}


def exports(path: Path, wanted: Container[str] | None = None) -> Iterator[JsonObject]:
    """These sessions of a database, as OpenCode 1 exports them. The tables of credentials are never read."""
    with connect(path) as database:
        database.execute("BEGIN")
        generations = _generations(database)
        for name, row in _sessions(database).items():
            if wanted is not None and name not in wanted:
                continue
            messages = _messages(database, name) if "session" in generations else []
            if "session_v2" in generations:  # The upgrade copies each message under its old id.
                earlier = {message["info"]["id"] for message in messages}
                messages += [one for one in _messages_v2(database, name) if one["info"]["id"] not in earlier]
            directory = string(row.get("directory"))
            info = {"id": name, "projectID": None, "directory": directory, "parentID": row["parent_id"]}
            if _is_scripted(permission := json_in(row.get("permission"))):
                info["permission"] = permission
            yield {"info": info, "messages": messages}


def _generations(database: sqlite3.Connection) -> list[str]:
    """The layouts of sessions that the database has. Only real tables count: a view could compute for ever."""
    present = tables(database)
    found = [name for name, others in _GENERATIONS.items() if {name, *others} <= present]
    if not found:
        raise unreadable("the database holds no sessions")
    return found


def _sessions(database: sqlite3.Connection) -> dict[str, JsonObject]:
    """The sessions by id, less sub-agents'. One whose parent is gone is read, with its prompts unverified."""
    found: dict[str, JsonObject] = {}
    for table in _generations(database):
        cursor = database.execute(_SESSIONS.format(table))
        columns = [column[0] for column in cursor.description]
        for values in cursor:
            row = dict(zip(columns, values, strict=True))
            found.setdefault(str(row.get("id")), row)
    return found


def _messages(database: sqlite3.Connection, session: str) -> list[JsonObject]:
    parts = defaultdict(list)
    for message_id, data in database.execute(_PARTS, (session,)):
        parts[message_id].append(_column(data))
    return [
        {"info": {"time": {"created": created}, **_column(data), "id": name}, "parts": parts[name]}
        for name, created, data in database.execute(_MESSAGES, (session,))
    ]


def _messages_v2(database: sqlite3.Connection, session: str) -> Iterator[JsonObject]:
    for name, kind, created, data in database.execute(_MESSAGES_V2, (session,)):
        yield _from_v2({"time": {"created": created}, **_column(data), "id": name, "type": kind})


def _from_v2(message: JsonObject) -> JsonObject:
    """A message of OpenCode 2, which is one object, as OpenCode 1's `info` and `parts`."""
    info = {"id": message.get("id"), "role": message.get("type"), "time": message.get("time")}
    if _UNREADABLE in message:
        return {"info": info, "parts": [{_UNREADABLE: message[_UNREADABLE]}]}
    if message.get("type") == "user":
        return {"info": info, "parts": [{"type": "text", "text": message.get("text")}]}
    return {"info": info, "parts": objects(message.get("content"))}


def _column(value: object) -> JsonObject:
    record = json_in(value)
    return record if isinstance(record, dict) else {_UNREADABLE: value}


def _is_export(head: Head) -> bool:
    info = obj(head.first.get("info"))
    return ({"id", "projectID"} <= info.keys() and ("directory" in info or "location" in info)) or any(
        "role" in obj(message.get("info")) for message in objects(head.first.get("messages"))
    )


def _is_database(head: Head) -> bool:
    if not head.is_database:
        return False
    try:
        with connect(head.path) as database:
            return bool(_generations(database))
    except CompoundMemoryError:
        return False


def _text(part: JsonObject) -> str:
    is_shown = part.get("type") == "text" and not part.get("synthetic") and not part.get("ignored")
    return string(part.get("text")) if is_shown else ""


def _is_scripted(permissions: object) -> bool:
    """Whether `opencode run` started the session: it has nobody to ask, and forbids questions."""
    return any((rule.get("permission"), rule.get("action")) == ("question", "deny") for rule in objects(permissions))


def _say(conversation: Conversation, info: JsonObject, texts: list[str], unverified: bool) -> list[Message]:
    role = role_of(info.get("role"))
    if role is None or info.get("summary") is True:
        return []
    at = obj(info.get("time")).get("created")
    # A fork gives copied messages new ids and keeps their times.
    authored = role == "assistant" or not unverified
    return conversation.say(role, joined(texts), at, string(info.get("id")), authored, by_time=True)


def _read_session(source: Source, document: JsonObject, *, shared: bool) -> Iterator[Message]:
    info, messages = obj(document.get("info")), objects(document.get("messages"))
    if "location" in info:
        info, messages = obj(info["location"]) | info, list(map(_from_v2, messages))
    directory = string(info.get("directory"))
    native_id = string(info.get("id")) or digest(*(string(obj(first.get("info")).get("id")) for first in messages[:1]))
    conversation = Conversation(source.session(native_id, directory, shared), directory)
    unverified = bool(info.get("parentID")) or _is_scripted(info.get("permission"))
    for message in messages:
        parts = objects(message.get("parts"))
        source.bad_lines += sum(_UNREADABLE in row for row in (obj(message.get("info")), *parts))
        yield from _say(conversation, obj(message.get("info")), [_text(part) for part in parts], unverified)


def _read_export(source: Source) -> Iterator[Message]:
    for document in source.documents():
        yield from _read_session(source, document, shared=False)


def _read_database(source: Source) -> Iterator[Message]:
    for document in exports(source.path):
        yield from _read_session(source, document, shared=True)


SHAPES = (Shape(FORMAT, _is_export, _read_export), Shape(FORMAT, _is_database, _read_database))
