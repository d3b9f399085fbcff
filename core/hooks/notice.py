"""The one line a day that tells the person what waits. Standard library only: hooks import this."""

import json
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

from compound_memory.core.agents.providers import PROGRAM
from compound_memory.core.hooks.hook_log import put_private
from compound_memory.core.store.paths import Paths
from compound_memory.core.store.portable import sqlite_uri
from compound_memory.core.store.tables import Connection, candidates
from compound_memory.core.text.visible import counted

SCHEMA = "compound-memory.notice.v1"


def take_notice(paths: Paths, now: datetime, edited_files: str = "") -> str:
    """Empty if nothing waits, or today has had its line. A failure of the model is told once, before any count."""
    file, today = paths.private / "notices" / "last.json", now.astimezone().date().isoformat()
    last = _read(file)
    if last.get("day") == today:
        return ""
    failure = _read(paths.model_calls).get("failure")
    failed_at = failure.get("at") if isinstance(failure, dict) else None
    if failed_at and failed_at != last.get("failedAt"):
        line = f"your model could not read this project's sessions. `{PROGRAM} status` says why."
    elif pending := _pending(paths):
        line = f"{counted(pending, 'lesson waits', 'lessons wait')} for your review. Run `{PROGRAM}`."
    else:
        line = ""
    if edited_files:
        held = "Rules that were changed or deleted there are not told"
        line = f"{edited_files} has edits made by hand. {held} until you run `{PROGRAM} publish`. {line}".rstrip()
    if not line:
        return ""
    try:
        put_private(paths, file, {"schemaVersion": SCHEMA, "day": today, "failedAt": failed_at})
    except OSError:
        return ""  # It would be said at every start.
    return f"{PROGRAM}: {line}"


def _read(file: Path) -> dict[str, object]:
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _pending(paths: Paths) -> int:
    try:
        address = f"{sqlite_uri(paths.catalog)}?mode=ro"
        with closing(sqlite3.connect(address, uri=True, timeout=0.1, factory=Connection)) as catalog:
            return candidates.count_pending(catalog)
    except sqlite3.Error:
        return 0
