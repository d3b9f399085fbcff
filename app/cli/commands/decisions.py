"""`candidates accept`, `reject`, `defer`, `reopen`, `supersede` and `promote`."""

import argparse

from compound_memory.app.cli.operating import add_confirmation, operate
from compound_memory.core.candidates.decisions import Decision, plan_decisions
from compound_memory.core.candidates.promotion import DESTINATIONS
from compound_memory.core.canonical.entries import TARGETS
from compound_memory.core.errors import CompoundMemoryError

_PLACEMENT = ("to", "replaces", "conflicts_with", "topic", "target", "key")


def _configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("candidates", nargs="+", metavar="ID@VERSION")
    add_confirmation(parser)


def _configure_placement(parser: argparse.ArgumentParser, required: bool) -> None:
    _configure(parser)
    parser.add_argument(
        "--to", choices=DESTINATIONS, required=required, help="self and operator are your own two files"
    )
    parser.add_argument(
        "--replaces", action="append", metavar="REF", help="a fact, entry or candidate that it supersedes"
    )
    parser.add_argument("--conflicts-with", action="append", metavar="REF", help="a fact or entry that it disputes")
    parser.add_argument("--topic", help="with --to wiki: the page (default: by the candidate's type)")
    parser.add_argument(
        "--target", choices=TARGETS, metavar="TARGET", help=f"with --to canonical: {', '.join(TARGETS)}"
    )
    parser.add_argument("--key", help="with --to canonical: the entry's key")


def configure_accept(parser: argparse.ArgumentParser) -> None:
    _configure_placement(parser, required=False)
    parser.add_argument(
        "--acknowledge-security-risk", dest="acknowledged", action="store_true", help="accept despite its warnings"
    )


def configure_promote(parser: argparse.ArgumentParser) -> None:
    _configure_placement(parser, required=True)


def _run(args: argparse.Namespace) -> int:
    given = {name: value for name in (*_PLACEMENT, "acknowledged") if (value := getattr(args, name, None))}
    if given.keys() & set(_PLACEMENT) and "to" not in given:
        raise CompoundMemoryError("USAGE", "Those flags say where to promote, so they need --to.")
    shared = given | {"action": args.command.split()[1]}
    return operate(args, plan_decisions, [Decision.parse(shared | {"candidate": key}, key) for key in args.candidates])


configure_reject = configure_defer = configure_reopen = configure_supersede = _configure
run_accept = run_reject = run_defer = run_reopen = run_supersede = run_promote = _run
