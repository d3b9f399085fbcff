"""The flags that AIWG gives `status`, `review` and `maintain`."""

import argparse

from compound_memory.app.cli.output import note
from compound_memory.core.recall.budget import in_range

DEFAULT_LIMIT, MAX_LIMIT = 50, 200


def add_queue_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--limit", type=int, default=DEFAULT_LIMIT, metavar="N", help="bound the queue (1 to 200; default: 50)"
    )
    for flag in ("--workspace-id", "--db"):
        parser.add_argument(flag, help="accepted for AIWG's scripts, and not used: a project has one catalog")


def check_queue_flags(args: argparse.Namespace) -> None:
    in_range("--limit", args.limit, 1, MAX_LIMIT)
    if args.db or args.workspace_id:
        note("note: --db and --workspace-id are not used. `compound-memory repair` adopts an AIWG catalog.")
