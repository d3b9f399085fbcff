"""`vouch`."""

import argparse

from compound_memory.app.cli.arguments import add_allow_flagged
from compound_memory.app.cli.operating import operate
from compound_memory.app.cli.parsing import Commands
from compound_memory.core.service import Service


def register(commands: Commands) -> None:
    parser = commands.add_operation("vouch", run, "Approve a fact, entry, page or record file as it is now.", "lm_4be1")
    parser.add_argument("refs", nargs="+", metavar="REF")
    add_allow_flagged(parser)


def run(service: Service, args: argparse.Namespace) -> int:
    return operate(args, service.records.vouch(*args.refs, reason=args.reason))
