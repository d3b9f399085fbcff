"""Cursor's `state.vscdb`: which folder each chat is from, and the words of some chats without the rest of the file."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.transcripts.database import connect, json_in, require, tables
from compound_memory.core.evidence.transcripts.head import Head
from compound_memory.core.evidence.transcripts.project import children
from compound_memory.core.evidence.transcripts.transcript import local_path
from compound_memory.core.evidence.transcripts.values import array, obj, objects, string
from compound_memory.core.text.decoding import JsonObject

TABLES = {"cursorDiskKV"}

_CHATS = "SELECT key, value FROM cursorDiskKV WHERE key GLOB 'composerData:*' AND value NOT NULL ORDER BY key"
_VALUE = "SELECT value FROM cursorDiskKV WHERE key = ? AND value NOT NULL"
_BUBBLE_FIELDS = ("bubbleId", "type", "text", "createdAt")


def directory_of(chat: JsonObject) -> str:
    uri = obj(obj(chat.get("workspaceIdentifier")).get("uri"))
    return string(uri.get("fsPath")) or string(uri.get("path"))


def directories(path: Path, originals: Sequence[Path] = ()) -> dict[str, str]:
    """For each chat, its folder, or "" where nothing names one.

    Cursor 3 says it in the chat or in an index. Before that, only each workspace's own database listed its chats,
    and those are found beside `path`, or beside the `originals` that it may be a copy of.
    """
    with connect(path) as database:
        require(database, TABLES)
        found = {string(key).partition(":")[2]: directory_of(obj(json_in(v))) for key, v in database.execute(_CHATS)}
        headers = {string(header.get("composerId")): header for header in _headers(database)}
    found = {name: directory or directory_of(headers.get(name, {})) for name, directory in found.items()}
    if all(found.values()):
        return found
    by_workspace, by_chat = dict[str, str](), dict[str, str]()
    for file in (path, *originals):
        for workspace in children(file.parent.parent / "workspaceStorage"):
            with suppress(CompoundMemoryError):
                folder = local_path(string(Head(workspace / "workspace.json").first.get("folder")))
                by_workspace[workspace.name] = folder
                with connect(workspace / "state.vscdb") as database:
                    by_chat |= {string(one.get("composerId")): folder for one in _listed(database, "composerData")}
    for name in [name for name, directory in found.items() if not directory]:
        workspace_id = string(obj(headers.get(name, {}).get("workspaceIdentifier")).get("id"))
        found[name] = by_workspace.get(workspace_id) or by_chat.get(name, "")
    return found


def dumps(path: Path, wanted: Mapping[str, str]) -> Iterator[JsonObject]:
    """These chats, each with its folder, as dumps of what was said. A chat's other fields hold files and keys."""
    with connect(path) as database:
        require(database, TABLES)
        database.execute("BEGIN")
        for name, directory in wanted.items():
            chat = obj(next(iter(_values(database, f"composerData:{name}")), None))
            order = [string(header.get("bubbleId")) for header in objects(chat.get("fullConversationHeadersOnly"))]
            stored = (bubble for one in order for bubble in _values(database, f"bubbleId:{name}:{one}"))
            bubbles = array(chat.get("conversation")) or stored  # Early versions keep the bubbles inside the chat.
            data = {
                "composerId": name,
                "createdAt": chat.get("createdAt"),
                "subagentInfo": bool(chat.get("subagentInfo")),
                "workspaceIdentifier": {"uri": {"fsPath": directory}},
            }
            if said := list(map(_said, bubbles)):
                yield {"data": data, "bubbles": said}


def _said(bubble: object) -> JsonObject | None:
    """The fields of a message that are kept. None stands for one that cannot be read, so that it is counted."""
    return {field: bubble.get(field) for field in _BUBBLE_FIELDS} if isinstance(bubble, dict) else None


def _values(database: sqlite3.Connection, key: str) -> list[object]:
    return [json_in(value) for (value,) in database.execute(_VALUE, (key,))]


def _headers(database: sqlite3.Connection) -> Iterator[JsonObject]:
    yield from _listed(database, "composerHeaders")
    if "composerHeaders" in tables(database):
        cursor = database.execute("SELECT * FROM composerHeaders")
        columns = [column[0] for column in cursor.description]
        for values in cursor:
            row = dict(zip(columns, values, strict=True))
            named = {"composerId": row.get("composerId"), "workspaceIdentifier": {"id": row.get("workspaceId")}}
            yield named | obj(json_in(row.get("value")))


def _listed(database: sqlite3.Connection, name: str) -> list[JsonObject]:
    """One list of chats from the editor's settings, among which is its token."""
    if "ItemTable" not in tables(database):
        return []
    rows = database.execute("SELECT value FROM ItemTable WHERE key = ?", (f"composer.{name}",))
    return [chat for (value,) in rows for chat in objects(obj(json_in(value)).get("allComposers"))]
