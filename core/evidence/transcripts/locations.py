"""Where each tool keeps its transcripts, and how to tell whose they are."""

import hashlib
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.transcripts.formats import codex, copilot_cli, gemini, opencode
from compound_memory.core.evidence.transcripts.head import Head
from compound_memory.core.evidence.transcripts.project import Project, children
from compound_memory.core.evidence.transcripts.source import Source
from compound_memory.core.evidence.transcripts.transcript import local_path
from compound_memory.core.evidence.transcripts.values import obj, string
from compound_memory.core.text.decoding import JsonObject

Environment = Mapping[str, str]

_OPENING_RECORDS = 500
_EDITORS = ("Code", "Code - Insiders", "VSCodium")


def _setting(environ: Environment, name: str, home: Path, default: Path) -> Path:
    value = environ.get(name, "")
    if value == "~" or value.startswith(("~/", "~\\")):
        return home / value[2:]
    return Path(value) if value else default


def _files(folder: Path, *suffixes: str) -> list[Path]:
    return [path for path in children(folder) if path.name.endswith(suffixes)]


def _opening(path: Path, find: Callable[[JsonObject], str | None]) -> str:
    """The first thing that `find` finds in a log's opening records; it returns None to give up."""
    with suppress(CompoundMemoryError):
        for record in islice(Source(path).records(), _OPENING_RECORDS):
            found = find(record)
            if found != "":
                return found or ""
    return ""


def _first_object(path: Path) -> JsonObject:
    with suppress(CompoundMemoryError):
        return Head(path).first
    return {}


def _claude_directory(record: JsonObject) -> str | None:
    return None if record.get("isSidechain") else string(record.get("cwd"))


def claude_code_files(project: Project, home: Path, environ: Environment) -> Iterator[Path]:
    for folder in children(_setting(environ, "CLAUDE_CONFIG_DIR", home, home / ".claude") / "projects"):
        if project.could_be_named(folder.name):
            for path in _files(folder, ".jsonl"):
                if path.name.startswith("agent-"):
                    continue
                if path in project.known or project.has(_opening(path, _claude_directory)):
                    yield path


def _codex_directory(record: JsonObject) -> str | None:
    if (meta := codex.header(record)) is not None:
        return None if codex.is_subagent(meta) else string(meta.get("cwd"))
    return codex.old_directory(record)


def codex_files(project: Project, home: Path, environ: Environment) -> Iterator[Path]:
    root = _setting(environ, "CODEX_HOME", home, home / ".codex")
    for store in ("sessions", "archived_sessions"):
        for folder, _, names in os.walk(root / store):
            present = set(names)
            for name in names:
                if name.endswith(".jsonl") or (name.endswith(".jsonl.zst") and name[:-4] not in present):
                    path = Path(folder, name)
                    if path in project.known or project.has(_opening(path, _codex_directory)):
                        yield path


def _gemini_root(folder: Path, names: JsonObject) -> str:
    with suppress(CompoundMemoryError):
        return Head(folder / ".project_root").text.strip()
    return next((root for root, name in names.items() if name == folder.name), "")


def gemini_files(project: Project, home: Path, environ: Environment) -> Iterator[Path]:
    base = _setting(environ, "GEMINI_CLI_HOME", home, home) / ".gemini"
    folders = children(base / "tmp")
    if not folders:
        return
    names = obj(_first_object(base / "projects.json").get("projects"))
    hashes = {hashlib.sha256(os.fsencode(place)).hexdigest() for place in (*project.spellings, *project.subfolders)}
    for folder in folders:
        root = _gemini_root(folder, names)
        is_ours = project.has(root) if root else folder.name in hashes
        if not is_ours and (root or len(folder.name) == 64):  # Another project's name or hash.
            continue
        for path in _files(folder / "chats", ".json", ".jsonl"):
            if path in project.known:
                yield path
                continue
            header = _first_object(path)
            is_main = gemini.is_header(header) and header.get("kind") != "subagent"
            if is_main and (is_ours or string(header.get("projectHash")) in hashes):
                yield path


def cursor_files(project: Project, home: Path, environ: Environment) -> Iterator[Path]:
    for folder in children(home / ".cursor" / "projects"):
        if not project.could_be_named(folder.name):
            continue
        stated = string(_first_object(folder / ".workspace-trusted").get("workspacePath"))
        is_ours = project.has(stated) if stated else project.alone_is_named(folder.name)
        for entry in children(folder / "agent-transcripts"):
            path = entry if entry.suffix == ".jsonl" else entry / f"{entry.name}.jsonl"
            if is_ours or path in project.known:
                yield path


def copilot_files(project: Project, home: Path, environ: Environment) -> Iterator[Path]:
    for entry in children(_setting(environ, "COPILOT_HOME", home, home / ".copilot") / "session-state"):
        path = entry if entry.suffix == ".jsonl" else entry / "events.jsonl"
        if path in project.known or project.has(_opening(path, copilot_cli.directory)):
            yield path
    for settings in (
        _setting(environ, "XDG_CONFIG_HOME", home, home / ".config"),
        home / "Library" / "Application Support",
        _setting(environ, "APPDATA", home, home / "AppData" / "Roaming"),
    ):
        for editor in _EDITORS:
            for workspace in children(settings / editor / "User" / "workspaceStorage"):
                chats = _files(workspace / "chatSessions", ".json", ".jsonl")
                if chats and project.has(local_path(string(_first_object(workspace / "workspace.json").get("folder")))):
                    yield from chats


def opencode_files(project: Project, home: Path, environ: Environment) -> Iterator[Path]:
    for path in _files(_setting(environ, "XDG_DATA_HOME", home, home / ".local" / "share") / "opencode", ".db"):
        with suppress(CompoundMemoryError):
            if path in project.known or (path.is_file() and any(map(project.has, opencode.directories(path).values()))):
                yield path


def files_in_project(project: Project, home: Path, environ: Environment) -> Iterator[Path]:
    """aider's and SpecStory's transcripts. A clone controls these paths, so each must resolve to within it."""
    paths = []
    if chosen := environ.get("AIDER_CHAT_HISTORY_FILE"):
        paths += [
            folder / _setting(environ, "AIDER_CHAT_HISTORY_FILE", home, Path(chosen)) for folder in project.folders
        ]
    for folder in (*project.folders, *project.subfolders):
        if os.path.lexists(history := folder / ".aider.chat.history.md"):
            paths.append(history)
        if os.path.lexists(stories := folder / ".specstory" / "history") and project.has(str(stories)):
            paths += _files(stories, ".md")
    return (path for path in paths if project.has(str(path)))
