"""Which private store in a repository is a project's, though its folder may have moved. Standard library only.

A store is named after the folder in which it was made, and is never moved: other branches still have that folder.
It lists the folders that have used it, each with its workspace id.
"""

import json
import os
import re
from pathlib import Path

PLACES = "places.json"
SCHEMA = "compound-memory.places.v1"
SETTINGS = ".aiwg/compound-memory.toml"
_ID = rb"""(?m)^\s*workspace_id\s*=\s*["']([^"'\n]+)"""

ORIGIN_MARK = "made-here"


def find_store(stores: Path, top: Path, folder: str) -> Path:
    """The private store of the project in `folder`, which is given from the work tree's `top`."""
    usual = stores / store_name(folder)
    places = read_places(usual)
    if usual.exists() and places.keys() <= {folder}:
        return usual
    own_id = workspace_id_in(top / folder)
    # A project that moved away keeps its store, so another that comes to this folder needs a new one.
    is_taken = any(
        used_id != own_id and workspace_id_in(top / other) == used_id
        for other, used_id in places.items()
        if other != folder
    )
    if usual.exists() and not is_taken:
        return usual
    fresh = stores / store_name(f"{folder}\0new") if is_taken else usual
    if own_id is None or fresh.exists():
        return fresh
    return next((store for store in sorted(stores.glob("*/")) if _has_moved(store, top, folder, own_id)), fresh)


def note_place(store: Path, root: Path, folder: str) -> None:
    """Record that the project in `folder` uses this store. The caller holds the lock."""
    from compound_memory.core.store.files import write_durably

    places = read_places(store)
    if (own_id := workspace_id_in(root)) and places.get(folder) != own_id:
        write_durably(
            store / PLACES, json.dumps({"schemaVersion": SCHEMA, "places": places | {folder: own_id}}).encode()
        )


def store_name(folder: str) -> str:
    return "root" if folder == "." else short_digest(folder)


def read_places(store: Path) -> dict[str, str]:
    try:
        return dict(json.loads((store / PLACES).read_bytes())["places"])
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def workspace_id_in(root: Path) -> str | None:
    try:
        found = re.search(_ID, (root / SETTINGS).read_bytes()) if (root / SETTINGS).is_file() else None
    except OSError:
        return None
    return os.fsdecode(found[1]) if found else None


def short_digest(text: str) -> str:
    import hashlib

    return hashlib.sha256(os.fsencode(text)).hexdigest()[:12]


def _has_moved(store: Path, top: Path, folder: str, own_id: str) -> bool:
    """Whether the store's project has moved to `folder`. A copy has not: the first folder is still there."""
    places = read_places(store) or _places_in_history(store, top, own_id)
    if places.get(folder) == own_id:
        return True
    earlier = [other for other, used_id in places.items() if used_id == own_id]
    has_left = bool(earlier) and all(workspace_id_in(top / other) != own_id for other in earlier)
    return has_left and _is_first_heir(top, folder, own_id)


def _is_first_heir(top: Path, folder: str, own_id: str) -> bool:
    """Whether `folder` had this id before any other that has it now. A renamed project may have been copied."""
    holders = [other for other in _folders_in_history(top, own_id) if workspace_id_in(top / other) == own_id]
    return holders[:1] in ([], [folder])


def _places_in_history(store: Path, top: Path, own_id: str) -> dict[str, str]:
    """The places of a store of release 1.0, which lists none, from where git has seen the settings."""
    return {folder: own_id for folder in _folders_in_history(top, own_id) if store_name(folder) == store.name}


def _folders_in_history(top: Path, own_id: str) -> list[str]:
    """The folders whose settings have had this id in git: oldest first, then those that are only staged."""
    from compound_memory.core.store.git import ask_git

    settings = ("-z", "--no-renames", "--name-only", f"-S{own_id}", "--", f":(glob)**/{SETTINGS}")
    listed = (
        ask_git(top, *command, *settings) or "" for command in (("log", "--reverse", "--format="), ("diff", "--cached"))
    )
    return [name.removesuffix(SETTINGS).rstrip("/") or "." for name in "".join(listed).split("\0") if name]
