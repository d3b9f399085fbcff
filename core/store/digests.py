"""Digests and timestamps, in the forms that stored formats use. Standard library only."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError

PREFIX = "sha256:"
CHUNK = 1 << 20


def digest(content: bytes | str) -> str:
    data = content.encode("utf-8", "surrogatepass") if isinstance(content, str) else content
    return PREFIX + hashlib.sha256(data).hexdigest()


def line_end_digests(data: bytes) -> list[str]:
    """The digests of `data` as it is, and as git may have checked it out elsewhere."""
    unix = data.replace(b"\r\n", b"\n")
    return [digest(spelling) for spelling in dict.fromkeys((data, unix, unix.replace(b"\n", b"\r\n")))]


def digest_json(value: object, *, sort_keys: bool = True) -> str:
    """The digest of parsed content, so that line ends and formatters do not change it."""
    return digest(json.dumps(value, separators=(",", ":"), ensure_ascii=False, sort_keys=sort_keys))


def digest_file(path: Path, length: int | None = None) -> str:
    hasher = hashlib.sha256()
    for chunk in read_chunks(path, 0, path.stat().st_size if length is None else length):
        hasher.update(chunk)
    return PREFIX + hasher.hexdigest()


def read_chunks(path: Path, start: int, end: int) -> Iterator[bytes]:
    with path.open("rb") as stream:
        stream.seek(start)
        while start < end:
            chunk = stream.read(min(CHUNK, end - start))
            if not chunk:
                raise CompoundMemoryError("STALE_PREVIEW", f"{path.name} shrank while it was read. Preview again.")
            start += len(chunk)
            yield chunk


def short(identifier: str, length: int = 16) -> str:
    return identifier.removeprefix(PREFIX)[:length]


def finding_id(kind: str, refs: Iterable[str], inputs: object = None) -> str:
    """A finding's id, made from what it rests on, so that a dismissal ends when that changes."""
    return f"f_{short(digest_json([kind, sorted(refs), inputs]), 12)}"


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
