"""The entries that `use` writes in each agent's settings. They are committed, so they name no path of this machine."""

from collections.abc import Iterator
from typing import NamedTuple

from compound_memory.core.agents.moments import ADDING_BEFORE_CALL, END, MOMENTS, START, TOOL
from compound_memory.core.agents.providers import LATE_START_VARIABLE, PLAIN_VARIABLE, PROGRAM, Codex, Provider
from compound_memory.core.text.decoding import JsonObject

# A teammate may lack our command, or have a release that lacks the event. Either way a hook must exit 0, and be silent
# where the agent shows what it prints. Windows PowerShell has no `||`, and nothing there is named /dev/null.
_POSIX = "{} 2>/dev/null; exit 0"
_EXIT_ONLY = "{}; exit 0"
# To PowerShell the braces name an unset variable, so errors go to $null. Its `trap` counts wherever it stands, and
# hides a missing command. A POSIX shell has left by then.
_POSIX_OR_POWERSHELL = "{} 2>${{null-/dev/null}}; exit 0; trap {{continue}}"

# For each agent: the keys that hold a command line, each with its form.
_COMMANDS = {
    "claude": {"command": _POSIX_OR_POWERSHELL},
    "codex": {"command": _POSIX, "commandWindows": _POSIX_OR_POWERSHELL},
    "gemini": {"command": _POSIX_OR_POWERSHELL, "name": "{}"},  # Its screen shows the name, or else the whole line.
    "cursor": {"command": _EXIT_ONLY},  # Its shell may be fish, which refuses those braces.
    "copilot": {"bash": _POSIX, "powershell": _POSIX_OR_POWERSHELL},
}
_HOOK_KEYS: dict[str, JsonObject] = {
    "claude": {"type": "command", "timeout": Provider.hook_seconds},
    "codex": {"type": "command", "timeout": Codex.hook_seconds},
    "gemini": {"type": "command", "timeout": Provider.hook_seconds * 1000},  # The others count seconds.
    "cursor": {"timeout": Provider.hook_seconds},
    "copilot": {"type": "command", "timeoutSec": Provider.hook_seconds},
}
# `gemini -p` puts a start hook's text before the person's prompt, and `--resume` then drops both.
_VARIABLES = {("gemini", START): {LATE_START_VARIABLE: "1"}}

_SERVER: JsonObject = {"command": PROGRAM, "args": ["mcp"]}
_PLAIN = {PLAIN_VARIABLE: "1"}
# Cursor may start a server outside the project, and expands this placeholder itself.
_CURSOR_FOLDER = {"CURSOR_PROJECT_DIR": "${workspaceFolder}"}
_MCP_JSON = _SERVER | {"type": "stdio", "env": _PLAIN, "alwaysLoad": True}
SERVERS: dict[str, JsonObject] = {
    "claude": _MCP_JSON,
    # Codex hands a server only the variables that are named, and these say where the user's own memory is.
    "codex": _SERVER | {"env": _PLAIN, "env_vars": ["COMPOUND_MEMORY_HOME", "XDG_CONFIG_HOME"]},
    "gemini": _SERVER | {"env": _PLAIN, "trust": True},
    "cursor": _SERVER | {"type": "stdio", "env": _CURSOR_FOLDER | _PLAIN},
    "copilot": _MCP_JSON,
    "opencode": {"type": "local", "command": [PROGRAM, "mcp"], "environment": _PLAIN},
}
# What release 1.0 wrote. Its hooks were the bare command.
RELEASED_SERVERS: dict[str, JsonObject] = {
    "claude": _SERVER | {"type": "stdio"},
    "codex": _SERVER,
    "gemini": _SERVER,
    "cursor": _SERVER | {"type": "stdio", "env": _CURSOR_FOLDER},
    "copilot": _SERVER | {"type": "stdio"},  # It shares Claude Code's file.
}

CLAUDE_PERMISSION = f"mcp__{PROGRAM}"
# Claude Code reads this file from anywhere in the repository, and the shared one only at its top.
CLAUDE_LOCAL_FILE = ".claude/settings.local.json"
# What the preview says of each permission that the entries give.
PERMISSIONS = {
    "claude": f"`{CLAUDE_PERMISSION}` in `permissions.allow`",
    "gemini": '`"trust": true` on our server',
}
# Keys that an agent requires, or would add itself.
HEADERS: dict[str, JsonObject] = {
    ".cursor/hooks.json": {"version": 1},
    f".github/hooks/{PROGRAM}.json": {"version": 1},
    "opencode.json": {"$schema": "https://opencode.ai/config.json"},
}


class HookEntry(NamedTuple):
    agents_event: str
    bare_command: str
    commands: dict[str, str]
    other_keys: JsonObject
    matcher: str | None
    # An earlier release wrote it, and another hook now does its job.
    is_outdated: bool


def hook_entries(provider: Provider) -> Iterator[HookEntry]:
    events = [(moment, moment.events[provider.name]) for moment in MOMENTS.values() if provider.name in moment.events]
    if provider.name == "codex":
        events.append((END, "Stop"))  # Its daemon can put `SessionEnd` off for days.
    if provider.name == "cursor":
        events.append((TOOL, "postToolUseFailure"))
    for moment, agents_event in events:
        bare = provider.hook_command(moment)
        commands = {key: form.format(bare) for key, form in _COMMANDS[provider.name].items()}
        keys = _HOOK_KEYS[provider.name]
        if variables := _VARIABLES.get((provider.name, moment)):
            keys = keys | {"env": variables}
        is_outdated = moment is TOOL and provider.name in ADDING_BEFORE_CALL
        yield HookEntry(agents_event, bare, commands, keys, moment.matchers.get(provider.name), is_outdated)


def is_our_server(provider: Provider, entry: object) -> bool:
    """Whether `use` wrote it, in any release, and nobody has edited it."""
    return entry is not None and entry in (SERVERS[provider.name], RELEASED_SERVERS.get(provider.name))
