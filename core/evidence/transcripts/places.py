"""Whether a directory that a transcript names is part of a project."""

import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit


def local_path(uri: str) -> str:
    """The folder that an editor's URI names; "" for one on another machine."""
    try:
        parts = urlsplit(uri)
    except ValueError:
        return ""
    path = unquote(parts.path) if parts.scheme == "file" and not parts.netloc else ""
    return path.removeprefix("/") if os.name == "nt" else path


def belongs(directory: str, folders: Sequence[Path]) -> bool:
    """True for one of `folders` or a directory below one, unless another git repository starts on the way."""
    if not os.path.isabs(directory):
        return False
    try:
        place = Path(os.path.realpath(directory))
        roots = {Path(os.path.realpath(folder)) for folder in folders}
    except (ValueError, OSError):
        return False
    if not any(place.is_relative_to(root) for root in roots):
        return False
    while place not in roots:
        if os.path.lexists(place / ".git"):
            return False
        place = place.parent
    return True
