"""`maintain`."""

import argparse

from compound_memory.app.cli.arguments import (
    add_queue_flags,
    queue_limit_of,
)
from compound_memory.app.cli.operating import operate
from compound_memory.app.cli.parsing import Commands
from compound_memory.core.results import MAX_QUEUE_LIMIT
from compound_memory.core.service import Service


def register(commands: Commands) -> None:
    parser = commands.add_operation("maintain", run, "Preview upkeep, and index pending outputs.", "--dry-run")
    add_queue_flags(parser, MAX_QUEUE_LIMIT)
    parser.add_argument("--reclaim", action="store_true", help="free the disk that the private store can spare")


def run(service: Service, args: argparse.Namespace) -> int:
    if args.reclaim:
        return operate(args, service.health.reclaim(reason=args.reason))
    return operate(args, service.health.maintain(queue_limit_of(args), reason=args.reason))
