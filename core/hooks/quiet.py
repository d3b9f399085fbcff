"""The quick answer to most tool calls: nothing. Whenever it cannot be sure, the whole hook decides."""

from __future__ import annotations

import os
import sqlite3

from compound_memory.core.hooks.payloads import tool_call
from compound_memory.core.hooks.told import owed_facts, told_in
from compound_memory.core.index.last_used import last_used_name, read_last_used, stamp_folders
from compound_memory.core.index.tables import Tables, open_unchanging
from compound_memory.core.recall.scoped import by_tool_call, checkouts_around

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


def has_nothing_to_say(payload: Mapping[str, object]) -> bool:
    files, command = tool_call(payload)
    if not files and not command:
        return True
    try:
        cwd = payload.get("cwd")
        if not isinstance(cwd, str) or not (place := _last_index(os.path.realpath(cwd))):
            return False
        root, file = place
        session = told_in(os.path.dirname(file), payload)
        told = session.keys()
        if session.lacks_start(told) or owed_facts(told):
            return False
        index = Tables(open_unchanging(file))
        return all(index.locator(section) in told for section in by_tool_call(index, root, cwd, files, command))
    except (OSError, ValueError, LookupError, TypeError, sqlite3.DatabaseError):
        return False


def _last_index(cwd: str) -> tuple[str, str] | None:
    """The project and the index that it last used, if no record has come or gone since.

    Working out which store is the project's costs more than all the rest, so each is tried for that note.
    """
    root = _nearest(cwd, ".aiwg", ".git")
    stores = [os.path.join(root, ".aiwg", "private")]
    checkout = next(checkouts_around(root), None)
    if checkout and os.path.isdir(folder := os.path.join(checkout[1], "compound-memory")):
        stores = [os.path.join(folder, name) for name in os.listdir(folder)] + stores
    for store in stores:
        noted = read_last_used(os.path.join(store, last_used_name(root)))
        if noted and noted["root"] == root and noted["folders"] == stamp_folders(root, noted["folders"]):
            return root, os.path.join(store, noted["index"])
    return None


def _nearest(folder: str, *marks: str) -> str:
    while not any(os.path.lexists(os.path.join(folder, mark)) for mark in marks) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return folder
