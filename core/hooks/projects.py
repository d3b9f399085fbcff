"""Which project an agent works in, for its hooks and its MCP server. Standard library only."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from compound_memory.core.agents.providers import PROVIDERS, Provider
from compound_memory.core.store.paths import SETTINGS, Paths, find_root, locate


def find_project(provider: Provider, payload: Mapping[str, object], root: Path) -> Paths | None:
    roots = payload.get("workspace_roots")
    told = [payload.get("cwd"), *(roots if isinstance(roots, list) else [])]
    told.append(os.environ.get(provider.project_variable or ""))
    folders = [folder for folder in told if isinstance(folder, str) and folder]
    project = first_project(folders if folders and not _was_named(root) else [root])
    return locate(project) if project else None


def first_project(folders: Iterable[object]) -> Path | None:
    """The project around the first of `folders` that has memory. They come from an agent, so they may be anything."""
    for folder in folders:
        if isinstance(folder, str | Path) and os.path.isdir(place := _native(os.fspath(folder))):
            root = find_root(Path(place))
            while not os.path.isfile(root / SETTINGS) and _is_submodule(root):
                root = find_root(root.parent)
            if os.path.isfile(root / SETTINGS):
                return root
    return None


def project_of_server(root: Path) -> Path:
    """The project for an MCP server. An agent may start it elsewhere, and name the project in a variable."""
    told = [os.environ.get(provider.project_variable or "") for provider in PROVIDERS.values()]
    return root if _was_named(root) else first_project([root, *told]) or root


def _was_named(root: Path) -> bool:
    """Whether `--root` chose this project, rather than the current folder."""
    return root != find_root(Path.cwd())


def _is_submodule(folder: Path) -> bool:
    """Whether the repository around `folder` lists it. One that merely lies in another's folder stands alone."""
    top = next((parent for parent in folder.parents if os.path.lexists(parent / ".git")), None)
    if top is None or not os.path.isfile(top / ".gitmodules"):
        return False
    listed = re.findall(rb'(?m)^\s*path\s*=\s*"?(.*?)"?\s*$', (top / ".gitmodules").read_bytes())
    return os.fsencode(folder.relative_to(top).as_posix()) in listed


def _native(folder: str) -> str:
    """The folder as this system spells it. On Windows, Cursor writes a drive as `/c:/`."""
    return folder[1:] if os.name == "nt" and folder[:1] == "/" and folder[2:3] == ":" else folder
