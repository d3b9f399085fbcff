"""The private log of what was served: locators, digests and agents' session ids, and no text.

Files rather than catalog rows, so that serving never waits for a lock. `packs/` has one file for each distinct pack,
and `servings/` one file a day, with a line for each time that a pack was served. Standard library only.
"""

from __future__ import annotations

import json
import os

from compound_memory.core.store.portable import rename

TYPE_CHECKING = False  # Importing `typing` would slow the warm path.
if TYPE_CHECKING:
    from pathlib import Path
    from typing import NotRequired, TypedDict

    from compound_memory.core.store.paths import Paths

    class ServedItem(TypedDict):
        locator: str
        digest: str

    class ServedPack(TypedDict):
        schemaVersion: str
        id: str
        servedAt: str
        items: list[ServedItem]
        logged: NotRequired[bool]  # Release 1.0 kept no servings, so each of its packs stands for one.

    class Serving(TypedDict):
        at: str
        pack: str
        locators: list[str]
        session: str | None  # the agent's own id for it
        event: str | None  # the hook; None where the pack was asked for


SCHEMA = "compound-memory.served-pack.v1"
SERVINGS = "servings"
DAY_SUFFIX = ".v1.jsonl"


def served_packs(paths: Paths, id_prefix: str = "") -> list[ServedPack]:
    """The packs served here whose id starts with `id_prefix`, oldest first."""
    wanted = id_prefix.removeprefix("sha256:")
    found = (read_pack(path) for path in paths.packs.glob("*.json") if path.name.startswith(wanted))
    return sorted(filter(None, found), key=lambda pack: (pack["servedAt"], pack["id"]))


def read_pack(path: Path) -> ServedPack | None:
    try:
        pack = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None  # Not flushed, so a power cut can leave one empty.
    return pack if isinstance(pack, dict) and pack.get("schemaVersion") == SCHEMA else None  # type: ignore[return-value]


def serving_of(pack: ServedPack) -> Serving:
    locators = [item["locator"] for item in pack["items"]]
    return {"at": pack["servedAt"], "pack": pack["id"], "locators": locators, "session": None, "event": None}


def replace_json(target: Path, content: object) -> None:
    temporary = target.with_suffix(f".{os.urandom(4).hex()}.tmp")
    temporary.write_bytes(json.dumps(content).encode())
    rename(temporary, target)
