"""What the agents send their hooks, and what they last said. Either may hold anything. Standard library only."""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from compound_memory.core.agents.moments import Moment
    from compound_memory.core.text.shell import Command

# Copilot CLI gives a subagent a session id of its own, but not yet at its start.
_SESSION_KEYS = ("parentAgentId", "session_id", "sessionId", "conversation_id")
_FILE_KEYS = ("file_path", "filePath", "path", "notebook_path", "absolute_path")
# VS Code's tools take several at once: as paths, or as edits that each name one.
_FILE_LIST_KEYS = ("files", "filePaths", "replacements", "edits")
_COMMAND_KEYS = ("command", "cmd")
_FOLDER_KEYS = ("workdir", "dir_path", "working_directory")
_PATCH_KEYS = ("patchText", "patch", "input")
_OLD_KEYS = ("old_string", "old_str", "oldString")
_NEW_KEYS = ("new_string", "new_str", "newString", "content", "contents", "file_text", "new_source")
_PATCH_START = "*** Begin Patch"
_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")

TAIL_BYTES = 256 << 10
# A reply ends in the offer or the question that the next prompt answers.
CHARACTERS = 400
_SPEAKERS = ("assistant", "gemini", "assistant.message")
_ENVELOPES = ("payload", "message", "data")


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


def must_end(payload: Mapping[str, object]) -> bool:
    """Whether a hook has already sent this turn back, or the person or an error has cut it short."""
    was_sent_back = payload.get("stop_hook_active") or payload.get("loop_count")
    return bool(was_sent_back) or payload.get("status") in ("aborted", "error")


class Call:
    """A tool call. Its files are absolute or relative to `cwd`."""

    def __init__(self, payload: Mapping[str, object]) -> None:
        self.cwd = _first_text(payload, ("cwd",)) or os.getcwd()
        # What it reads or edits, and the shell line that it runs.
        self.files: list[str] = []
        self.command = ""
        # Each file that it edits, with the old text and the new. With no old text, it replaces the whole file.
        self.edits: list[tuple[str, str | None, str]] = []
        self._arguments = _arguments(payload.get("tool_input", payload.get("toolArgs")))
        self.mcp_names = _mcp_names(payload)
        if not self.mcp_names:  # A server's `path` or `command` means something else.
            self._read(self._arguments)

    def commands(self) -> list[Command]:
        """What a pattern for commands is matched with."""
        if self.mcp_names:
            from compound_memory.core.text.patterns import tool_commands

            return [command for name in self.mcp_names for command in tool_commands(name)]
        if self.command:
            from compound_memory.core.text.shell import simple_commands

            return simple_commands(self.command)
        return []

    def identity(self) -> str:
        """What a repeat shares with it, though its description or its timeout may differ."""
        if self.mcp_names:
            return json.dumps([self.mcp_names, self._arguments], sort_keys=True)
        return json.dumps([self.command.split(), self.edits])

    def _read(self, arguments: Mapping[str, object]) -> None:
        command = _first_text(arguments, _COMMAND_KEYS)
        patch = command or _first_text(arguments, _PATCH_KEYS)
        if _PATCH_START in patch:
            from compound_memory.core.text.patterns import patch_edits

            headers = [line for line in patch.splitlines() if line.startswith(_PATCH_HEADERS)]
            self.files = list(dict.fromkeys(line.partition(": ")[2].strip() for line in headers))
            self.edits = [*patch_edits(patch)]
        if patch.lstrip().startswith(_PATCH_START):
            return  # Otherwise a shell line applies it, and may run more.
        folder = _first_text(arguments, _FOLDER_KEYS)
        self.command = f'cd "{folder}"; {command}' if command and folder else command
        listed = [one for key in _FILE_LIST_KEYS if isinstance(many := arguments.get(key), list) for one in many]
        for one in (arguments, *listed):
            part = one if isinstance(one, dict) else {"path": one}
            if file := _first_text(part, _FILE_KEYS):
                self.files.append(file)
            new = next((text for key in _NEW_KEYS if isinstance(text := part.get(key), str)), None)
            if new is not None and self.files:
                self.edits.append((self.files[-1], _first_text(part, _OLD_KEYS) or None, new))


def last_words(transcript: str) -> str:
    """Empty if the file cannot be read, or its end holds nothing that the assistant said."""
    try:
        if not os.path.isfile(transcript):
            return ""
        with open(transcript, "rb") as stream:
            stream.seek(max(0, os.fstat(stream.fileno()).st_size - TAIL_BYTES))
            lines = stream.read(TAIL_BYTES).split(b"\n")
    except (OSError, ValueError):
        return ""
    for line in reversed(lines):
        if b'"assistant' in line or b'"gemini"' in line:
            try:
                said = _said(json.loads(line)).strip()
            except (ValueError, RecursionError):
                continue  # Cut by the start of the tail, or still being written.
            if said:
                return said[-CHARACTERS:]
    return ""


def _said(record: object) -> str:
    """The agents agree on a role or a type, and on content that is text or a list of parts, one level apart at most."""
    if not isinstance(record, dict) or record.get("isSidechain"):
        return ""
    levels = [record, *(inner for key in _ENVELOPES if isinstance(inner := record.get(key), dict))]
    if not any(level.get(key) in _SPEAKERS for level in levels for key in ("role", "type")):
        return ""
    content = next((level["content"] for level in levels if "content" in level), None)
    parts = content if isinstance(content, list) else [content]
    texts = (part.get("text") if isinstance(part, dict) and not part.get("thought") else part for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str))


def _mcp_names(payload: Mapping[str, object]) -> list[str]:
    """The names of the MCP tool that is called, if one is. Copilot CLI joins server and tool with a hyphen."""
    if "-" in (name := _first_text(payload, ("toolName",))):
        return [name, name.rpartition("-")[2]]
    if not (name := _first_text(payload, ("tool_name",))).lower().startswith("mcp"):
        return []
    server = payload.get("mcp_context")
    return [name, _first_text(server, ("tool_name",))] if isinstance(server, dict) else [name]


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
