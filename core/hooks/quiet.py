"""The quick answer to most tool calls: nothing. Whenever it cannot be sure, the whole hook decides."""

from __future__ import annotations

import os
import sqlite3

from compound_memory.core.agents.moments import ADDING_BEFORE_CALL
from compound_memory.core.hooks.conduct import Conduct
from compound_memory.core.hooks.payloads import Call, session_of, subagent_id
from compound_memory.core.hooks.rules import Rules
from compound_memory.core.hooks.told import owed_facts, told_in
from compound_memory.core.index.last_used import last_used_name, read_last_used, stamp_folders
from compound_memory.core.index.tables import Tables, open_unchanging
from compound_memory.core.recall.scoped import by_tool_call, checkouts_around

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from compound_memory.core.agents.moments import Moment


def has_nothing_to_say(moment: Moment, provider: str, payload: Mapping[str, object]) -> bool:
    """If so, what checks need to know of the call has been noted."""
    try:
        call = Call(payload)
        if not (call.files or call.command or (call.mcp_names and moment.precedes_call)):
            return True
        if not isinstance(payload.get("cwd"), str) or not (place := _last_index(os.path.realpath(call.cwd))):
            return False
        root, file = place
        session = told_in(os.path.dirname(file), payload)
        told, index = session.keys(), Tables(open_unchanging(file))
        if not moment.precedes_call or provider in ADDING_BEFORE_CALL:
            if session.lacks_start(told) or owed_facts(told):
                return False
            applying = by_tool_call(index, root, call.cwd, call.files, call.command)
            if any(index.locator(section) not in told for section in applying):
                return False
        if moment.precedes_call:
            conduct = Conduct(os.path.dirname(file), session_of(payload))
            verdict = Rules(index, root, conduct).on_call(call, told, subagent_id(payload))
            if verdict.due or verdict.repeats:
                return False
            verdict.let_through(conduct)
        return True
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
