"""What the agents send their hooks, in one vocabulary. A payload may hold anything. Standard library only."""

from __future__ import annotations

import json
from collections.abc import Mapping

from compound_memory.core.agents.moments import Moment

# Copilot CLI gives a subagent a session id of its own, but not yet at its start.
_SESSION_KEYS = ("parentAgentId", "session_id", "sessionId", "conversation_id")
_FILE_KEYS = ("file_path", "filePath", "path", "notebook_path", "absolute_path")
# VS Code's tools take several at once: as paths, or as edits that each name one.
_FILE_LIST_KEYS = ("files", "filePaths", "replacements")
_COMMAND_KEYS = ("command", "cmd")
_FOLDER_KEYS = ("workdir", "dir_path", "working_directory")
_PATCH_KEYS = ("patchText", "patch", "input")
_PATCH_START = "*** Begin Patch"
_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


def session_of(payload: Mapping[str, object]) -> str:
    """The agent's id for its session; empty if it gave none."""
    return _first_text(payload, _SESSION_KEYS)


def prompt_of(payload: Mapping[str, object]) -> str | None:
    prompt = payload.get("prompt")
    return prompt if isinstance(prompt, str) else None


def subagent_id(payload: Mapping[str, object]) -> str:
    return _first_text(payload, ("agent_id", "agentId"))


def subagent_of(payload: Mapping[str, object], moment: Moment) -> str | None:
    """The kind of subagent that this is about, such as "Explore"; empty if it is not named. None for a session."""
    if moment.opens_subagent or subagent_id(payload):
        return _first_text(payload, ("agent_type",))
    return None


def ends_only_a_turn(payload: Mapping[str, object]) -> bool:
    """Whether the end hook runs after a mere answer, as in Codex and OpenCode, which may never report an end."""
    return payload.get("hook_event_name") == "Stop"


def tool_call(payload: Mapping[str, object]) -> tuple[list[str], str]:
    """The files that a tool call read or edited, absolute or relative to `cwd`, and the shell command that it ran."""
    if _first_text(payload, ("tool_name",)).lower().startswith("mcp"):
        return [], ""  # VS Code and Cursor report every tool, and a server's `path` or `command` means something else.
    arguments = _arguments(payload.get("tool_input", payload.get("toolArgs")))
    listed = [one for key in _FILE_LIST_KEYS if isinstance(many := arguments.get(key), list) for one in many]
    names = (_first_text(one, _FILE_KEYS) if isinstance(one, dict) else one for one in (arguments, *listed))
    files = [name for name in names if isinstance(name, str) and name]
    command = _first_text(arguments, _COMMAND_KEYS)
    patch = command or _first_text(arguments, _PATCH_KEYS)
    if _PATCH_START in patch:
        headers = [line for line in patch.splitlines() if line.startswith(_PATCH_HEADERS)]
        return list(dict.fromkeys(line.partition(": ")[2].strip() for line in headers)), ""
    if command and (folder := _first_text(arguments, _FOLDER_KEYS)):
        command = f'cd "{folder}"; {command}'
    return files, command


def _arguments(given: object) -> Mapping[str, object]:
    """A tool call's arguments. Copilot CLI may send them as JSON in a string, and a patch as bare text."""
    if isinstance(given, str):
        try:
            given = json.loads(given)
        except (ValueError, RecursionError):
            return {"patch": given}
    return given if isinstance(given, dict) else {}


def _first_text(values: Mapping[str, object], keys: tuple[str, ...]) -> str:
    return next((value for key in keys if isinstance(value := values.get(key), str) and value), "")
