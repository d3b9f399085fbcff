"""`wiki add`, `list`, `index` and `redact`."""

import argparse

from compound_memory.app.cli.listing import add_limit, listed, path_of, print_list, snapshot_of
from compound_memory.app.cli.operating import add_confirmation, operate
from compound_memory.core.upkeep.intake import plan_wiki_add
from compound_memory.core.upkeep.listings import list_pages
from compound_memory.core.wiki.changes import plan_redaction
from compound_memory.core.wiki.index import plan_index


def configure_add(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a document, a folder of them, or pages in the wiki")
    add_confirmation(parser)


def run_add(args: argparse.Namespace) -> int:
    return operate(args, plan_wiki_add, [path_of(args, name) for name in args.paths])


def configure_list(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="retired pages too")
    add_limit(parser)


def run_list(args: argparse.Namespace) -> int:
    return print_list(
        args,
        listed(args, "pages", list_pages(snapshot_of(args), args.all)),
        ("PAGE", "STATUS", "REVIEWED", "BACKLINKS", "TITLE"),
        lambda p: (p["locator"], p["status"], "yes" if p["verified"] else "no", len(p["backlinks"]), p["title"]),
        "No pages yet. Add documents with `compound-memory wiki add PATH`.",
    )


configure_index = add_confirmation


def run_index(args: argparse.Namespace) -> int:
    return operate(args, plan_index)


def configure_redact(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("page", metavar="PAGE")
    add_confirmation(parser)


def run_redact(args: argparse.Namespace) -> int:
    return operate(args, plan_redaction, args.page)
