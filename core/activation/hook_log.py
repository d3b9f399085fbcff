"""What the hooks had to skip, for `status`. It holds no prompt text. Standard library only: hooks import this.

One small file for each event, provider and reason, so that the log is bounded and no writer waits for another.
"""

import json
from contextlib import suppress

from compound_memory.core.store.paths import Paths

FOLDER = "skipped-hooks"
KEYS = ("event", "provider", "reason", "at")
MAX_SHOWN = 20


def skipped_hooks(paths: Paths) -> list[dict[str, str]]:
    """The latest skips, newest first."""
    skips = []
    with suppress(OSError):
        for file in (paths.private / FOLDER).glob("*.json"):
            with suppress(OSError, ValueError, LookupError, TypeError):
                skip = json.loads(file.read_bytes())
                skips.append({key: str(skip[key])[:300] for key in KEYS})
    return sorted(skips, key=lambda skip: (skip["at"], skip["event"]), reverse=True)[:MAX_SHOWN]
