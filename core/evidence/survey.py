"""Which transcripts hold something new. A file that has not changed costs one stat."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.sources import transcript_format
from compound_memory.core.evidence.transcripts.discovery import discover
from compound_memory.core.evidence.transcripts.reading import FORMATS, appends
from compound_memory.core.store.digests import PREFIX, digest, read_chunks, short
from compound_memory.core.store.files import explain
from compound_memory.core.store.git import project_folders
from compound_memory.core.store.intake_paths import files_under, regular_file
from compound_memory.core.store.packing import original_length
from compound_memory.core.store.paths import login_home
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import sources

DISCOVERED = " discovered"  # ends the stamp of a file that discovery found
DATABASES = (".db", ".vscdb")
# In a database's stamp, before a digest of the folders whose sessions were taken from it.
TAKEN_FOR = " for "


@dataclass(frozen=True)
class Changed:
    """A transcript that is new or differs from what was last seen at its path."""

    path: Path
    format: str
    size: int
    changed_at: int
    appends: bool
    beside: str  # what else, beside its size and time, decides what is taken from it
    earlier: str | None  # the last copy made from this path
    # The copy that this file still begins with, its length, and the hash of those bytes.
    raw: str | None = None
    kept: int = 0
    hashed: "hashlib._Hash" = field(default_factory=hashlib.sha256)

    def digest(self, length: int) -> str:
        hasher = self.hashed.copy()
        for chunk in read_chunks(self.path, self.kept, length):
            hasher.update(chunk)
        return PREFIX + hasher.hexdigest()

    def stamp(self, length: int) -> str:
        return _stamp(length, self.changed_at, self.beside)


@dataclass
class Survey:
    folders: list[Path]  # where this project's sessions start
    changed: list[Changed] = field(default_factory=list)
    unchanged: int = 0
    skipped: dict[str, CompoundMemoryError] = field(default_factory=dict)


def survey(snapshot: Snapshot, paths: Sequence[Path], former: Path | None = None) -> Survey:
    """Look at these files and folders or, with none, at the transcripts that this project's agents left."""
    origins = {Path(path): row for path, row in sources.origins(snapshot).items()}
    result = Survey([*project_folders(snapshot.root), *filter(None, [former])])
    for path in dict.fromkeys(_files(snapshot, paths, result.folders, origins)):
        try:
            file = regular_file(snapshot.root, path)  # Its content, not its name, makes it a transcript.
            if changed := _look_at(snapshot, file, origins.get(file), result.folders):
                result.changed.append(changed)
            else:
                result.unchanged += 1
        except CompoundMemoryError as error:
            result.skipped[str(path)] = error
        except OSError as error:
            result.skipped[str(path)] = explain(error)
    named_files = [path for path in paths if not path.is_dir()]
    if named_files and not (result.changed or result.unchanged):
        raise next(iter(result.skipped.values()), CompoundMemoryError("NOT_A_TRANSCRIPT", "Name a transcript."))
    return result


def _files(
    snapshot: Snapshot, paths: Sequence[Path], folders: list[Path], origins: dict[Path, sqlite3.Row]
) -> Iterator[Path]:
    if paths:
        found = [path for path, _ in files_under(snapshot.root, paths)]
    else:
        environ = snapshot.workspace.environ
        found = discover(folders, login_home(environ), environ, known=_discovered_before(origins))
    return (path for path in found if not path.name.endswith(("-wal", "-shm")))


def _discovered_before(origins: dict[Path, sqlite3.Row]) -> set[Path]:
    """The files that discovery found earlier. One that a person named may belong to another project."""
    return {path for path, row in origins.items() if row["stamp"].endswith(DISCOVERED)}


def _look_at(snapshot: Snapshot, path: Path, origin: sqlite3.Row | None, folders: list[Path]) -> Changed | None:
    status, beside = path.stat(), _wal_stamp(path)
    if path.suffix in DATABASES:
        beside += TAKEN_FOR + short(digest(ascii(sorted(map(str, folders)))))
    if origin and origin["stamp"].removesuffix(DISCOVERED) == _stamp(status.st_size, status.st_mtime_ns, beside):
        return None
    format_name = transcript_format(path)
    if format_name is None:
        raise CompoundMemoryError(
            "NOT_A_TRANSCRIPT",
            f"{path} is in none of the transcript formats ({', '.join(FORMATS)}). "
            "Unpack an archive first, and use `wiki add` for a document.",
        )
    facts = (
        path,
        format_name,
        status.st_size,
        status.st_mtime_ns,
        appends(path, format_name),
        beside,
        origin["raw"] if origin else None,
    )
    if facts[4] and origin and origin["length"] and origin["length"] <= status.st_size:
        hasher = hashlib.sha256()
        for chunk in read_chunks(path, 0, origin["length"]):
            hasher.update(chunk)
        copy = snapshot.paths.private / origin["raw"]
        if (
            PREFIX + hasher.hexdigest() == origin["digest"]
            and copy.is_file()
            and original_length(copy) >= origin["length"]
        ):
            return Changed(*facts, origin["raw"], origin["length"], hasher)
    return Changed(*facts)


def _stamp(size: int, changed_at: int, beside: str) -> str:
    return f"{size}:{changed_at}:{beside}"


def _wal_stamp(path: Path) -> str:
    """A stamp of a SQLite store's write-ahead log, which holds its newest rows."""
    try:
        status = os.lstat(f"{path}-wal")
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}" if status.st_size and not os.path.islink(f"{path}-wal") else ""
