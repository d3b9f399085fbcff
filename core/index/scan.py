"""Stats everything that recall reads, so that a call which finds nothing changed loads no owner."""

import json
import os
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.digests import digest
from compound_memory.core.store.paths import OUTPUTS, RAW, RECEIPTS, RECORD_FOLDERS, WIKI, WIKI_INDEX, Paths, inside

USER_FILES = ("self", "operator")
MANIFESTS = {
    "pyproject.toml": "Python",
    "package.json": "JavaScript or TypeScript",
    "Cargo.toml": "Rust",
    "go.mod": "Go",
    "Gemfile": "Ruby",
    "composer.json": "PHP",
    "pom.xml": "Java and Maven",
    "build.gradle": "Gradle",
    "CMakeLists.txt": "CMake",
}
GRAPH_MANIFEST = ".aiwg/.index/fortemi-core/project/manifest.json"
GRAPH_EXPORT = ".aiwg/.index/fortemi-core/project/aiwg-fortemi-index-v2.json"
GRAPH_SOURCE = ".aiwg/.index/project/metadata.json"


def user_file(home: Path, name: str) -> Path:
    return home / "memory" / f"{name}.md"


def stamp_files(*files: Path | str) -> str:
    stamps = []
    for file in files:
        try:
            status = os.lstat(file)
        except (OSError, ValueError):
            stamps.append("absent")
        else:
            stamps.append(f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size} {status.st_ino}")
    return ",".join(stamps)


def stamp_tree(folder: Path, locator: str, skip: str = "") -> dict[str, str]:
    """A stamp for each file below `folder`, by locator. Links are listed, never followed.

    A folder that is a link, or cannot be listed, has a locator that ends in a slash.
    """
    stamps, waiting = {}, [(os.fspath(folder), locator)]
    while waiting:
        path, parent = waiting.pop()
        try:
            with os.scandir(path) as entries:
                for entry in entries:
                    name = entry.name
                    if name[0] == ".":
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        if f"{parent}/{name}" != skip:
                            waiting.append((entry.path, f"{parent}/{name}"))
                        continue
                    if entry.is_symlink() and os.path.isdir(entry.path):
                        name += "/"
                    try:
                        status = entry.stat(follow_symlinks=False)
                    except FileNotFoundError:
                        continue
                    stamps[f"{parent}/{name}"] = f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            stamps[f"{parent}/"] = "unreadable"
    return stamps


def stamp_records(paths: Paths) -> str:
    """A stamp that changes when any fact, entry or setting does, or what the receipts say of them."""
    folders = [paths.root / name for name in (*RECORD_FOLDERS, RECEIPTS)]
    trees = [stamp_tree(folder, folder.name) for folder in folders if not folder.is_symlink()]
    return signature(stamp_files(paths.settings, paths.journal), *trees)


def stamp_pages(paths: Paths) -> dict[str, str]:
    if paths.wiki.is_symlink():
        return {f"{WIKI}/": "link"}
    stamps = stamp_tree(paths.wiki, WIKI, skip=RAW)
    stamps.pop(WIKI_INDEX, None)
    return stamps


def stamp_watched(root: Path, locators: list[str]) -> str:
    """A stamp of the files outside the store that an index was made from."""
    top = os.fspath(root)
    return digest(stamp_files(*(os.path.join(top, locator) for locator in locators)))


def stamp_graph(paths: Paths) -> str:
    return stamp_files(*(paths.root / name for name in (GRAPH_MANIFEST, GRAPH_EXPORT, GRAPH_SOURCE)))


def stamp_described_files(paths: Paths) -> str:
    """A stamp of the project's own files that a search reads: its manifests and its registered outputs."""
    files = [paths.root / name for name in MANIFESTS]
    for locator in stamp_tree(paths.root / OUTPUTS, OUTPUTS):
        try:
            if (record := inside(paths.root, locator)).is_file():
                files.append(inside(paths.root, json.loads(record.read_bytes())["output"]["locator"]))
        except (CompoundMemoryError, OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            continue  # Not a registration that its owner would load.
    return stamp_files(*files)


def signature(*stamps: str | dict[str, str]) -> str:
    return digest("\n".join(s if isinstance(s, str) else "\0".join([*s, *s.values()]) for s in stamps))
