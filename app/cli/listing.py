"""What the reading commands share: the workspace, limits and tables."""

import argparse
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from compound_memory.app.cli.output import note, print_json, say
from compound_memory.core.store.digests import short
from compound_memory.core.store.intake_paths import locator_of
from compound_memory.core.store.models import Json
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.workspace import Workspace

ROWS_FOR_PEOPLE = 50


def workspace_of(args: argparse.Namespace) -> Workspace:
    return Workspace.open(args.root, actor=args.reviewer)


def snapshot_of(args: argparse.Namespace) -> Snapshot:
    snapshot = workspace_of(args).snapshot()
    snapshot.require_set_up()
    return snapshot


def path_of(args: argparse.Namespace, text: str) -> Path:
    """Relative to the current folder or, failing that, to the project. Links are left for the core to judge."""
    in_project = args.root / text
    return Path(os.path.abspath(in_project if not os.path.lexists(text) and os.path.lexists(in_project) else text))


def name_of(args: argparse.Namespace, text: str) -> str:
    """An id as it is, and a file or folder by its whole path."""
    path = path_of(args, text)
    return str(path) if text and os.path.exists(path) else text


def source_ref_of(args: argparse.Namespace) -> str | None:
    """A file of the project that is named from a subfolder is cited from the project's top."""
    given: str | None = args.source_ref
    if given and not os.path.isabs(given) and Path.cwd().resolve() != args.root and os.path.isfile(given):
        return locator_of(args.root, Path(given)) or given
    return given


def count(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 1 << 31:
        raise argparse.ArgumentTypeError("give a whole number of 1 or more")
    return int(text)


def add_limit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--limit", type=count, metavar="N", help=f"at most N (default: {ROWS_FOR_PEOPLE}; with --json, all)"
    )


def limit_of(args: argparse.Namespace) -> int | None:
    limit: int | None = args.limit or (None if args.json else ROWS_FOR_PEOPLE)
    return limit


def listed(args: argparse.Namespace, name: str, items: list[Json]) -> Json:
    return {"schemaVersion": f"compound-memory.{name}.v1", "items": items[: limit_of(args)], "total": len(items)}


def print_list(
    args: argparse.Namespace, listing: Json, header: Sequence[str], row: Callable[[Json], Sequence[object]], empty: str
) -> int:
    if args.json:
        print_json(listing)
    else:
        print_rows(listing["items"], listing["total"], header, row, empty)
    return 0


def print_rows(
    items: list[Json], total: int, header: Sequence[str], row: Callable[[Json], Sequence[object]], empty: str
) -> None:
    if not items:
        note(empty)
        return
    print_table([header, *map(row, items)])
    if total > len(items):
        say(f"{len(items):,} of {total:,} shown. --limit shows more.")


def print_table(rows: Iterable[Sequence[object]]) -> None:
    cells = [[" ".join(str("" if cell is None else cell).split()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for line in cells:
        say("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())


def brief(ref: str) -> str:
    """Enough of a digest to name it in a command."""
    return short(ref, 12) if ref.startswith("sha256:") else ref


def minute(moment: str | None) -> str:
    return (moment or "")[:16].replace("T", " ")
