"""`line add`, `list` and `retire`."""

import argparse

from compound_memory.app.cli.listing import add_limit, listed, path_of, print_list, snapshot_of, source_ref_of
from compound_memory.app.cli.operating import add_confirmation, operate
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.upkeep.curation import plan_line_retire
from compound_memory.core.upkeep.intake import plan_line_add
from compound_memory.core.upkeep.listings import list_facts


def configure_add(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="*", metavar="TEXT", help="one fact, of at most 500 characters")
    parser.add_argument("--from", dest="file", metavar="FILE", help="a file with one fact a line")
    parser.add_argument(
        "--source-ref", metavar="REF", help="where it comes from: a path in the project, a URL or a note"
    )
    add_confirmation(parser)


def run_add(args: argparse.Namespace) -> int:
    if bool(args.text) == bool(args.file):
        raise CompoundMemoryError("USAGE", "Give the fact's text or --from FILE, one of the two.")
    texts = [" ".join(args.text)] if args.text else []
    return operate(args, plan_line_add, texts, source_ref_of(args), path_of(args, args.file) if args.file else None)


def configure_list(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="retired facts too")
    add_limit(parser)


def run_list(args: argparse.Namespace) -> int:
    return print_list(
        args,
        listed(args, "facts", list_facts(snapshot_of(args), args.all)),
        ("HANDLE", "STATUS", "FACT"),
        lambda fact: (fact["handle"], fact["status"], fact["value"]),
        "No facts yet. Approve some in `compound-memory console`, or use `line add`.",
    )


def configure_retire(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("handles", nargs="+", metavar="HANDLE")
    parser.add_argument("--by", metavar="HANDLE", help="the fact that replaces it")
    add_confirmation(parser)


def run_retire(args: argparse.Namespace) -> int:
    return operate(args, plan_line_retire, args.handles, args.by)
