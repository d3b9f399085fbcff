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
    from collections.abc import Iterable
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
MAX_SESSION_ID = 200
PRUNE_EVERY_BYTES = 16 << 10


def keep_pack(
    paths: Paths,
    pack_id: str,
    items: Iterable[ServedItem],
    served_at: str,
    *,
    session: str | None = None,
    event: str | None = None,
) -> bool:
    """Record that a pack was served, and by which hook in which agent session. False where nothing can be written."""
    record: ServedPack = {
        "schemaVersion": SCHEMA,
        "id": pack_id,
        "servedAt": served_at,
        "items": [{"locator": item["locator"], "digest": item["digest"]} for item in items],
        "logged": True,
    }
    serving = serving_of(record)
    serving["session"], serving["event"] = session and session[:MAX_SESSION_ID], event
    # The line end comes first, so that a line that a full disk cut short spoils no other.
    line = b"\n" + json.dumps(serving, separators=(",", ":")).encode()
    try:
        paths.make_private()
        for folder in (paths.packs, paths.private / SERVINGS):
            folder.mkdir(exist_ok=True)
        replace_json(paths.packs / f"{pack_id.removeprefix('sha256:')}.json", record)
        with open(paths.private / SERVINGS / f"{served_at[:10]}{DAY_SUFFIX}", "ab", buffering=0) as log:
            start = log.tell()
            log.write(line)
    except OSError:
        return False
    if (start - 1) // PRUNE_EVERY_BYTES != (start + len(line)) // PRUNE_EVERY_BYTES:  # A day's first line too.
        from compound_memory.core.store.served_totals import prune

        prune(paths, served_at)
    return True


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
