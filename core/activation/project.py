"""Which project an agent is working in."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from compound_memory.core.store.paths import SETTINGS, find_root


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


def was_named(root: Path) -> bool:
    """Whether `--root` chose this project, rather than the current folder."""
    return root != find_root(Path.cwd())


def _is_submodule(folder: Path) -> bool:
    """A repository that merely lies in another's folder is a project of its own."""
    top = next((parent for parent in folder.parents if os.path.lexists(parent / ".git")), None)
    if top is None or not os.path.isfile(top / ".gitmodules"):
        return False
    listed = re.findall(rb'(?m)^\s*path\s*=\s*"?(.*?)"?\s*$', (top / ".gitmodules").read_bytes())
    return os.fsencode(folder.relative_to(top).as_posix()) in listed


def _native(folder: str) -> str:
    """On Windows, Cursor writes a drive as `/c:/`."""
    return folder[1:] if os.name == "nt" and folder[:1] == "/" and folder[2:3] == ":" else folder
