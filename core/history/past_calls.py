"""The tool calls of the user's past Claude Code and Codex sessions, read from the private raw copies."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

import zstandard

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.transcripts.source import parse_line
from compound_memory.core.evidence.transcripts.streams import opened
from compound_memory.core.evidence.transcripts.values import array, obj, objects, string
from compound_memory.core.hooks import payloads
from compound_memory.core.recall.scoped import project_paths
from compound_memory.core.store.paths import inside
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import sources
from compound_memory.core.text.decoding import JsonObject
from compound_memory.core.text.patterns import tool_commands
from compound_memory.core.text.shell import Command, simple_commands

# A preview must stay quick, so only the newest sessions are read, up to either of these.
MAX_BYTES = 400 << 20
MAX_CALLS = 25_000
_MARKS = (b'"tool_use"', b'_call"', b'"user"', b'"user_message"', b'"session_meta"')


@dataclass
class Call:
    """A command, a call of an MCP tool, or edits. With none of them, it is the end of a turn."""

    line: str = ""
    is_tool: bool = False
    edits: list[tuple[str, str | None, str]] = field(default_factory=list)  # as a hook reads them

    @cached_property
    def commands(self) -> list[Command]:
        return tool_commands(self.line) if self.is_tool else simple_commands(self.line)


def past_sessions(snapshot: Snapshot) -> tuple[list[list[Call]], bool]:
    """The calls of each session, the newest first; and whether those are all the sessions."""
    copies = sources.newest_copies(snapshot, ("claude-code", "codex"))
    return _read(snapshot.root, snapshot.paths.private, tuple(copies))


@lru_cache(maxsize=1)  # The console asks again for each candidate. A copy's digest changes with it.
def _read(root: Path, private: Path, copies: tuple[tuple[str, str, int, str], ...]) -> tuple[list[list[Call]], bool]:
    sessions: dict[str, list[Call]] = {}
    seen: set[str] = set()
    size = count = 0
    for session, raw, length, _ in copies:
        if size > MAX_BYTES or count > MAX_CALLS:
            return list(sessions.values()), False
        # `check` reports a copy that is lost or damaged.
        with suppress(CompoundMemoryError, OSError, zstandard.ZstdError):
            calls = list(_calls(inside(private, raw), str(root), seen))
            sessions.setdefault(session, []).extend(calls)
            size, count = size + length, count + len(calls)
    return list(sessions.values()), True


def _calls(copy: Path, root: str, seen: set[str]) -> Iterator[Call]:
    top = cwd = ""
    for record in _records(copy):
        payload = obj(record.get("payload")) or record
        cwd = string(payload.get("cwd")) or cwd
        top = top or cwd
        uses = [one for one in objects(obj(record.get("message")).get("content")) if one.get("type") == "tool_use"]
        if string(payload.get("type")).endswith("_call"):
            uses = [payload]
        elif payload.get("type") in ("user", "user_message") and not (
            record.get("isMeta") or record.get("isSidechain")
        ):
            yield Call()
        for use in uses:
            # A resumed or forked session repeats the calls of the one before.
            identity = string(use.get("call_id") or use.get("id"))
            if identity and identity in seen:
                continue
            seen.add(identity)
            call = _call(use, cwd)
            edits = [(path, old, new) for file, old, new in call.edits if (path := _path(file, cwd, root, top))]
            if (line := call.command or " ".join(call.mcp_names)) or edits:
                yield Call(line, bool(call.mcp_names), edits)
    yield Call()


def _records(copy: Path) -> Iterator[JsonObject]:
    """Those that can hold a call, a prompt or the folder. Most of a log is tools' output, which is not parsed."""
    with opened(copy) as streams:
        for line in next(streams):
            is_output = b'"tool_use_id"' in line or b'_call_output"' in line
            if not is_output and any(mark in line for mark in _MARKS):
                yield obj(parse_line(line))


def _call(use: JsonObject, cwd: str) -> payloads.Call:
    """A logged call, as a hook would have been given it."""
    given = use.get("input") or use.get("action") or parse_line(string(use.get("arguments")).encode("utf-8", "replace"))
    if words := array(obj(given).get("command")):
        given = {"command": shlex.join(map(string, words))}
    name = string(use.get("namespace")) + string(use.get("name"))
    return payloads.Call({"cwd": cwd or os.sep, "tool_name": name, "tool_input": given})


@lru_cache(maxsize=4096)
def _path(file: str, cwd: str, root: str, top: str) -> str:
    """A file as globs name it. If the checkout has since moved or gone, it lay where the session started."""
    paths = file and (project_paths(root, cwd, [file]) or (os.path.isabs(top) and project_paths(top, cwd, [file])))
    return paths[0] if paths else ""
