"""Whether a document has moved on from its copy. Standard library only: the warm path asks."""

from collections.abc import Sequence
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.digests import line_end_digests, short
from compound_memory.core.store.paths import inside

MAX_BYTES = 64 << 20


def has_drifted(root: Path, locator: str, digests: Sequence[str]) -> bool:
    """Whether a document differs from its copy. One that is gone, or outside the project, does not."""
    try:
        path = inside(root, locator)
        if not path.is_file():
            return False
        return path.stat().st_size > MAX_BYTES or not any(
            short(d) in digests for d in line_end_digests(path.read_bytes())
        )
    except (CompoundMemoryError, OSError):
        return False
