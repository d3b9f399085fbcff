"""A checkout's note of which index of claims it last used. The quickest hook reads it, so it imports little."""

from __future__ import annotations

import json
import os
import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import TypedDict

    class LastUsed(TypedDict):
        """The first line of the file. The second has the stamp and digest of each record."""

        root: str
        signature: str
        index: str
        purges: str
        folders: dict[str, str]


PREFIX = "index-signpost-"
_KEYS = {"root": str, "signature": str, "index": str, "purges": str, "folders": dict}


def last_used_name(root: str) -> str:
    return f"{PREFIX}{zlib.crc32(os.fsencode(root)):08x}.v1"


def read_last_used(file: str) -> LastUsed | None:
    try:
        with open(file, "rb") as stream:
            noted: LastUsed = json.loads(stream.readline())
        is_sound = {key: type(value) for key, value in noted.items()} == _KEYS
    except (OSError, ValueError, AttributeError, RecursionError):
        return None
    is_ours = is_sound and noted["index"].startswith("index-") and noted["index"].isascii()
    return noted if is_ours and noted["index"].replace("-", "").replace(".", "").isalnum() else None


def stamp_folders(root: str, names: Iterable[str]) -> dict[str, str]:
    """A stamp for each folder. Records are written once, so it shows every change but an edit by hand."""
    stamps = {}
    for name in names:
        try:
            status = os.stat(os.path.join(root, name))
        except OSError:
            stamps[name] = "absent"
        else:
            stamps[name] = f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size} {status.st_ino}"
    return stamps
