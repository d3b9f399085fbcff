"""What is given to register an output."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Capture:
    """An output to register, and the pack that it was made from."""

    path: Path
    pack_id: str
    pack_digest: str | None = None
    media_type: str | None = None
    expected_digest: str | None = None
    source_refs: tuple[str, ...] = ()
    source_digests: tuple[str, ...] = ()
    supersedes: tuple[str, ...] = ()
    conflicts_with: tuple[str, ...] = ()
