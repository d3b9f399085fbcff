"""The preferences that a front door keeps for its user."""

from pathlib import Path

import tomlkit

from compound_memory.core.store.files import write_durably
from compound_memory.core.store.settings import USER_SETTINGS, load_user_settings
from compound_memory.core.text.decoding import decode


def save_theme(home: Path, theme: str) -> None:
    """Set the theme in the user's settings and keep the rest. A file that cannot be read is refused."""
    load_user_settings(home)
    path = (home / USER_SETTINGS).resolve()
    document = tomlkit.parse(decode(path.read_bytes()) if path.is_file() else "")
    document["theme"] = theme
    write_durably(path, document.as_string().encode())
