"""`ingest`."""

import argparse

from compound_memory.app.cli.listing import path_of
from compound_memory.app.cli.operating import add_confirmation, operate
from compound_memory.core.evidence.intake import plan_ingest


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a file inside the project")
    add_confirmation(parser)


def run(args: argparse.Namespace) -> int:
    return operate(args, plan_ingest, [path_of(args, name) for name in args.files])
