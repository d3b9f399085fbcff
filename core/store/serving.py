"""Logging that a pack was served. Standard library only."""

from __future__ import annotations

import json

from compound_memory.core.store.served import DAY_SUFFIX, SCHEMA, SERVINGS, replace_json, serving_of

TYPE_CHECKING = False  # Importing `typing` would slow the warm path.
if TYPE_CHECKING:
    from collections.abc import Iterable

    from compound_memory.core.store.paths import Paths
    from compound_memory.core.store.served import ServedItem, ServedPack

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
