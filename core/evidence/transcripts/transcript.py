"""What every transcript reader produces, how much it may hold, and which folders count as a project's."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

from compound_memory.core.errors import CompoundMemoryError

Role = Literal["human", "assistant"]

MIB = 1024 * 1024

HEAD_BYTES = MIB


@dataclass(frozen=True, slots=True)
class Message:
    """Something that a person or the assistant said, without tool traffic or injected text."""

    session: str
    """The tool's own session id or, where it has none, a digest of how the session opens."""
    key: str
    """A digest that is equal for copies of this message in other files, and for nothing else."""
    role: Role
    text: str
    """Not yet redacted."""
    at: str | None
    """ISO 8601 in UTC."""
    authored: bool = True
    """False where a script or another model may have written what is filed as human."""
    cwd: str | None = None
    citation: str | None = None
    """Its name outside this store, such as a commit's. It then serves as the message's id."""


"""Detection looks no further into a file."""
MAX_LINE_BYTES = 64 * MIB
"""A longer line is counted as bad and skipped without being loaded."""
MAX_DOCUMENT_BYTES = 256 * MIB
"""For one JSON document, one conversation of an export, or one Markdown transcript."""
MAX_NESTING = 200
"""JSON this deep is always read. Where Python's parser gives up, a line is bad and a document is refused."""
MAX_UNREADABLE_RUN = 100_000
"""So many bad or blank lines in a row mean that the file is no log."""
MAX_EXPANSION_RATIO = 200
FREE_EXPANSION_BYTES = 128 * MIB
"""A zip or zstd file may always expand to this, whatever the ratio."""
MAX_EXPANDED_BYTES = 8192 * MIB


def expansion_limit(compressed_bytes: int) -> int:
    return min(max(compressed_bytes * MAX_EXPANSION_RATIO, FREE_EXPANSION_BYTES), MAX_EXPANDED_BYTES)


def too_large(
    what: str, limit: int, advice: str = "Split it into smaller files and sync those."
) -> CompoundMemoryError:
    return CompoundMemoryError("TRANSCRIPT_TOO_LARGE", f"{what} is over the limit of {limit // MIB} MiB. {advice}")


def unreadable(cause: object) -> CompoundMemoryError:
    return CompoundMemoryError(
        "TRANSCRIPT_UNREADABLE",
        f"The transcript cannot be read: {cause}. If it is still being written, sync again later; "
        "otherwise export or copy it afresh.",
    )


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
