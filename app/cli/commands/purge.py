"""`purge`."""

import argparse

from compound_memory.app.cli.listing import name_of
from compound_memory.app.cli.operating import add_confirmation, operate
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.upkeep.purge import FATES, plan_purge


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a session's id, or a preserved file's path or raw locator")
    parser.add_argument("--dependent-action", metavar="ACTION", help=f"the fate of every dependent: {', '.join(FATES)}")
    parser.add_argument(
        "--dependent", action="append", default=[], metavar="REF=ACTION", help="the fate of one; may be repeated"
    )
    add_confirmation(parser)


def run(args: argparse.Namespace) -> int:
    if not all("=" in choice for choice in args.dependent):
        raise CompoundMemoryError("USAGE", "Write each --dependent as REF=ACTION.")
    fates = dict(choice.rsplit("=", 1) for choice in args.dependent)
    return operate(args, plan_purge, name_of(args, args.source), args.dependent_action, fates)
