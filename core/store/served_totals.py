"""Reading the log of servings, and bounding it. What is pruned lives on as a count and a date for each locator.

Standard library only: serving a pack prunes now and then.
"""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from compound_memory.core.store.paths import OUTPUTS, Paths
from compound_memory.core.store.served import DAY_SUFFIX, SERVINGS, read_pack, replace_json, serving_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import TypedDict

    from compound_memory.core.store.served import Serving

    class Totals(TypedDict):
        schemaVersion: str
        through: str  # the latest serving that is only counted here
        served: dict[str, tuple[int, str]]  # by locator: how often, and when last
        counted: dict[str, int]  # the sizes of the files last counted, should a kill keep them from being deleted


SCHEMA = "compound-memory.served-totals.v1"
MAX_PACKS = 1000
KEPT_PACKS = 800
MAX_LOG_BYTES = 4 << 20
ABANDONED_SECONDS = 600
PINS = f"{SERVINGS}/pinned"  # an empty file for each pack that an output, on any branch, was made from


class ServedLog:
    """What was served. `recent` has each unpruned serving, oldest first; `served` counts the pruned ones too."""

    def __init__(self, paths: Paths) -> None:
        totals = _read_totals(paths)
        self.pruned_through = totals["through"]
        files = [*_day_files(paths), *paths.packs.glob("*.json")]
        self.recent = sorted(_uncounted(files, totals), key=lambda serving: serving["at"])
        self.served = _added(totals["served"], self.recent)


def prune(paths: Paths, now: str) -> None:
    """Fold old servings and packs into the totals, unless another process is at it. Never fails."""
    claim = paths.private / SERVINGS / "pruning"
    with suppress(OSError):
        if claim.exists() and time.time() - claim.stat().st_mtime > ABANDONED_SECONDS:
            claim.unlink()
        claim.touch(exist_ok=False)
        try:
            if unwanted := [*old_days(_day_files(paths), now), *_old_packs(paths)]:
                _count_and_delete(paths, unwanted)
        finally:
            claim.unlink()


def _count_and_delete(paths: Paths, unwanted: list[Path]) -> None:
    totals = _read_totals(paths)
    unwanted += [file for name in totals["counted"] if _is_counted(file := _file_named(paths, name), totals)]
    servings = list(_uncounted(set(unwanted), totals))
    totals["through"] = max([totals["through"], *(serving["at"] for serving in servings)])
    totals["served"] = _added(totals["served"], servings)
    totals["counted"] = {file.name: file.stat().st_size for file in unwanted}
    replace_json(_totals_file(paths), totals)
    for file in unwanted:
        file.unlink(missing_ok=True)
    totals["counted"] = {}
    replace_json(_totals_file(paths), totals)


def old_days(files: Iterable[Path], now: str) -> Iterator[Path]:
    """The daily logs past the size limit. Today's stays, since other processes append to it."""
    size = 0
    for file in sorted(files, reverse=True):
        size += file.stat().st_size
        if size > MAX_LOG_BYTES and file.name[:10] < now[:10]:
            yield file


def _old_packs(paths: Paths) -> list[Path]:
    names = set(os.listdir(paths.packs))
    if len(names) > MAX_PACKS:
        names -= {f"{pack_id.removeprefix('sha256:')}.json" for pack_id in _packs_of_outputs(paths)}
    if len(names) <= MAX_PACKS:
        return []
    return sorted((paths.packs / name for name in names), key=lambda file: file.stat().st_mtime_ns)[:-KEPT_PACKS]


def _packs_of_outputs(paths: Paths) -> Iterator[str]:
    yield from (pin.name for pin in (paths.private / PINS).glob("*"))
    for file in (paths.root / OUTPUTS).glob("*.json"):
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            if file.is_file() and not file.is_symlink():
                yield str(json.loads(file.read_bytes())["contextPack"]["id"])


def _uncounted(files: Iterable[Path], totals: Totals) -> Iterator[Serving]:
    for file in files:
        if _is_counted(file, totals):
            continue
        if file.name.endswith(DAY_SUFFIX):
            yield from _read_day(file)
        elif file.suffix == ".json" and (pack := read_pack(file)) and not pack.get("logged"):
            yield serving_of(pack)


def _is_counted(file: Path, totals: Totals) -> bool:
    return file.name in totals["counted"] and file.exists() and totals["counted"][file.name] == file.stat().st_size


def _read_day(file: Path) -> Iterator[Serving]:
    with suppress(OSError):
        for line in file.read_bytes().splitlines():
            with suppress(ValueError):
                if isinstance(serving := json.loads(line), dict) and {"at", "locators", "session"} <= serving.keys():
                    yield serving  # type: ignore[misc]


def _added(served: dict[str, tuple[int, str]], servings: Iterable[Serving]) -> dict[str, tuple[int, str]]:
    served = dict(served)
    for serving in servings:
        for locator in set(serving["locators"]):
            count, last = served.get(locator, (0, ""))
            served[locator] = (count + 1, max(last, serving["at"]))
    return served


def _read_totals(paths: Paths) -> Totals:
    with suppress(OSError, ValueError):
        totals: Totals = json.loads(_totals_file(paths).read_bytes())
        if isinstance(totals, dict) and totals.get("schemaVersion") == SCHEMA:
            return totals
    return {"schemaVersion": SCHEMA, "through": "", "served": {}, "counted": {}}


def _day_files(paths: Paths) -> list[Path]:
    return list((paths.private / SERVINGS).glob(f"*{DAY_SUFFIX}"))


def _file_named(paths: Paths, name: str) -> Path:
    return (paths.private / SERVINGS if name.endswith(DAY_SUFFIX) else paths.packs) / Path(name).name


def _totals_file(paths: Paths) -> Path:
    return paths.private / SERVINGS / "totals.json"
