"""Which state of its records a checkout is in, known from their stats once their bytes have been read.

A state is named by the content of every record and receipt, and of the files that claims were taken from, so branches
and worktrees that hold the same share it. Which files those are is known only once an index is built, so a checkout
starts from its last list: a wrong one names no index.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress

from compound_memory.core.index import scan
from compound_memory.core.index.last_used import PREFIX, last_used_name, read_last_used, stamp_folders
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.paths import PERSONAL, RECEIPTS, RECORD_FOLDERS, SETTINGS, personal_root
from compound_memory.core.store.portable import rename

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from pathlib import Path

    from compound_memory.core.store.paths import Paths

MAX_READ_BYTES = 64 << 20
_STORE = (SETTINGS, RECEIPTS, *RECORD_FOLDERS)


class State:
    """The state of a checkout's records. `noted` is what it last noted; `is_noted` says that it still holds."""

    def __init__(self, paths: Paths, home: Path, version: int) -> None:
        self._paths, self._home, self._version = paths, home, version
        self.root = paths.root
        self._file = paths.private / last_used_name(str(paths.root))
        self.noted = read_last_used(str(self._file))
        last = self.noted or next(filter(None, map(read_last_used, map(str, paths.private.glob(f"{PREFIX}*")))), None)
        self._watched = [name for name in last["folders"] if _is_watched(name)] if last else []
        self._personal = personal_root(paths, home)
        own = map(str, (self._personal, *self._personal.glob("*/"), *self._personal.glob("*/receipts")))
        self._folders = stamp_folders(str(paths.root), [*_STORE, *sorted(own), *self._watched])
        self._stamps = self._scan()
        self.is_noted = self.noted is not None and self.noted["signature"] == self._signature()
        self.digests: dict[str, str] = {}
        self._noted_digests: dict[str, str] = {}
        self.file_name = self.noted["index"] if self.noted and self.is_noted else self.read_digests()

    def watch(self, names: Iterable[str]) -> None:
        """Make these files of the project part of the state, in place of the last ones. Call it before reading them."""
        for name in self._watched:
            del self._folders[name], self._stamps[name]
            self.digests.pop(name, None)
        self._watched = sorted(set(names).difference(_STORE, self._stamps))
        self._folders |= stamp_folders(str(self._paths.root), self._watched)
        self._stamps |= self._scan_watched()
        self.digests |= {name: _digest_of(os.path.join(self._paths.root, name)) for name in self._watched}
        self.file_name = self._name(self.digests)

    def read_digests(self) -> str:
        """Fills `digests`, reading only the files whose stats have changed. Returns the name of the state's index."""
        earlier: dict[str, list[str]] = {}
        with suppress(OSError, ValueError, LookupError, TypeError):
            earlier = {
                name: [stamp, found] for name, stamp, found in json.loads(self._file.read_bytes().split(b"\n")[1])
            }
        self._noted_digests = {name: found for name, (_, found) in earlier.items()}
        for name, stamp in sorted(self._stamps.items()):
            known = earlier.get(name)
            self.digests[name] = str(known[1]) if known and known[0] == stamp else _digest_of(self._path_of(name))
        return self._name(self.digests)

    def files_added(self) -> list[str]:
        """The ordinary files that came since the last note, if this release wrote it and nothing else has changed."""
        earlier = self._noted_digests
        if not self.noted or self.noted["index"] != self._name(earlier) or earlier.items() - self.digests.items():
            return []
        added = [name for name in self.digests if name not in earlier]
        return [] if any(self.digests[name] in ("other", "oversized") for name in added) else added

    def count_files(self) -> int:
        return len(self._stamps)

    def count_changed(self) -> int:
        """How many files came, went or changed since the last note."""
        return len({name for name, _ in self.digests.items() ^ self._noted_digests.items()})

    def holds_record(self, name: str) -> bool:
        return name.startswith(RECORD_FOLDERS) and self.digests.get(name, "other") not in ("other", "oversized")

    def is_settled(self) -> bool:
        """Whether the files still are as they were found, with no operation under way that readers look past."""
        return not self._paths.journal.exists() and self._scan() == self._stamps

    def note(self, purges: str) -> None:
        head = {
            "root": str(self._paths.root),
            "signature": self._signature(),
            "index": self.file_name,
            "purges": purges,
            "folders": self._folders,
        }
        files = [[name, stamp, self.digests[name]] for name, stamp in self._stamps.items()]
        put(self._file, f"{json.dumps(head)}\n{json.dumps(files)}".encode())

    def _path_of(self, name: str) -> str:
        base = self._personal if name.startswith(PERSONAL) else self._paths.root
        return os.path.join(base, name.removeprefix(PERSONAL))

    def _name(self, digests: dict[str, str]) -> str:
        return f"index-claims-{short(scan.signature(str(self._version), dict(sorted(digests.items()))), 24)}.db"

    def _signature(self) -> str:
        return scan.signature(str(self._version), self._folders, self._stamps)

    def _scan_watched(self) -> dict[str, str]:
        return {name: scan.stamp_files(os.path.join(self._paths.root, name)) for name in self._watched}

    def _scan(self) -> dict[str, str]:
        """A stamp for each file of the state, by its path from the project's top, or a whole one for the user's."""
        singles = [SETTINGS, *(os.path.abspath(scan.user_file(self._home, name)) for name in scan.USER_FILES)]
        stamps = {name: scan.stamp_files(self._paths.root / name) for name in singles}
        if self._paths.is_purging():
            stamps[os.fspath(self._paths.journal)] = scan.stamp_files(self._paths.journal)
        for name in (*RECORD_FOLDERS, RECEIPTS):
            folder = self._paths.root / name
            stamps |= {name: "link"} if folder.is_symlink() else scan.stamp_tree(folder, name)
        own = scan.stamp_tree(self._personal, "")
        stamps |= {PERSONAL + name.removeprefix("/"): stamp for name, stamp in own.items()}
        if own and self._paths.in_git:  # The remotes say which clones' personal facts are this project's.
            config = os.fspath(self._paths.private.parent.parent / "config")
            stamps[config] = scan.stamp_files(config)
        return stamps | self._scan_watched()


def put(file: Path, content: bytes) -> None:
    """Write a file whole or not at all. Its temporary name is one that purge deletes too."""
    temporary = file.with_name(f"index-unfinished-{os.urandom(4).hex()}")
    try:
        temporary.write_bytes(content)
        rename(temporary, file)
    finally:
        temporary.unlink(missing_ok=True)


def delete(files: Iterable[Path]) -> None:
    for file in files:
        with suppress(OSError):
            file.unlink()


def _is_watched(name: str) -> bool:
    return name not in _STORE and not os.path.isabs(name)


def _digest_of(path: str) -> str:
    if os.path.islink(path) or not os.path.isfile(path):
        return "other" if os.path.lexists(path) else "absent"
    try:
        with open(path, "rb", buffering=0) as stream:
            size = os.fstat(stream.fileno()).st_size
            return short(digest(stream.read())) if size <= MAX_READ_BYTES else "oversized"
    except OSError:
        return "unreadable"
