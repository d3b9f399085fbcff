"""Arguments that several commands take."""

import argparse
import os
from pathlib import Path

from compound_memory.app.cli.output import note
from compound_memory.core.service import Service
from compound_memory.core.service.results import DEFAULT_QUEUE_LIMIT, MAX_QUEUE_LIMIT

ROWS_FOR_PEOPLE = 50


def path_of(service: Service, text: str) -> Path:
    """A path from the current folder or, failing that, from the project. Links are left for the core to judge."""
    in_project = service.root / text
    return Path(os.path.abspath(in_project if not os.path.lexists(text) and os.path.lexists(in_project) else text))


def name_of(service: Service, text: str) -> str:
    """An id as it is, and a file or folder by its whole path."""
    path = path_of(service, text)
    return str(path) if text and os.path.exists(path) else text


def source_ref_of(service: Service, given: str | None) -> str | None:
    """A source as it is cited: a file of the project that is named from a subfolder, from the project's top."""
    if given and not os.path.isabs(given) and Path.cwd().resolve() != service.root and os.path.isfile(given):
        real = Path(given).resolve()
        return real.relative_to(service.root).as_posix() if real.is_relative_to(service.root) else given
    return given


def count(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 1 << 31:
        raise argparse.ArgumentTypeError("give a whole number of 1 or more")
    return int(text)


def add_allow_flagged(parser: argparse.ArgumentParser) -> None:
    meaning = "overrule the secret and instruction guards for these exact words"
    parser.add_argument("--allow-flagged", action="store_true", help=meaning)


def add_limit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--limit", type=count, metavar="N", help=f"at most N (default: {ROWS_FOR_PEOPLE}; with --json, all)"
    )


def limit_of(args: argparse.Namespace) -> int | None:
    limit: int | None = args.limit or (None if args.json else ROWS_FOR_PEOPLE)
    return limit


def add_queue_flags(parser: argparse.ArgumentParser, limit: int = DEFAULT_QUEUE_LIMIT) -> None:
    """Add the flags that AIWG gives `status`, `review` and `maintain`."""
    bound = f"bound the queue (1 to {MAX_QUEUE_LIMIT}; default: {limit})"
    parser.add_argument("--limit", type=int, default=limit, metavar="N", help=bound)
    for flag in ("--workspace-id", "--db"):
        parser.add_argument(flag, help="accepted for AIWG's scripts, and not used: a project has one catalog")


def queue_limit_of(args: argparse.Namespace) -> int:
    if args.db or args.workspace_id:
        note("note: --db and --workspace-id are not used. `compound-memory repair` adopts an AIWG catalog.")
    return int(args.limit)
