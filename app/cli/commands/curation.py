"""`retire`, `vouch`, `discard`, `dismiss`, `purge` and `undo`."""

import argparse

from compound_memory.app.cli.arguments import (
    add_allow_flagged,
    name_of,
)
from compound_memory.app.cli.operating import operate
from compound_memory.app.cli.parsing import Commands
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service import Service
from compound_memory.core.service.results import PURGE_FATES


def register(commands: Commands) -> None:
    parser = commands.add_operation(
        "retire", run_retire, "Stop serving a fact, entry, page or output.", ".aiwg/wiki/pages/old.md"
    )
    parser.add_argument("refs", nargs="+", metavar="REF")
    parser.add_argument("--by", metavar="REF", help="the fact or entry that replaces it")

    parser = commands.add_operation(
        "vouch", run_vouch, "Approve a fact, entry, page or record file as it is now.", "lm_4be1"
    )
    parser.add_argument("refs", nargs="+", metavar="REF")
    add_allow_flagged(parser)

    parser = commands.add_operation(
        "discard", run_discard, "Move a bad record file to the private store.", ".aiwg/memory/facts/x.json"
    )
    parser.add_argument("locator", metavar="FILE", help="as `check` names it")

    parser = commands.add_operation("dismiss", run_dismiss, "Silence a finding until its inputs change.", "f_52c1")
    parser.add_argument("findings", nargs="+", metavar="FINDING")

    parser = commands.add_operation(
        "purge",
        run_purge,
        "Erase a session, document, fact, entry, page or candidate for good.",
        "session_3f2a --dependent-action revoke",
    )
    parser.add_argument("source", metavar="REF", help="its id, handle or path")
    parser.add_argument(
        "--dependent-action", metavar="ACTION", help=f"the fate of every dependent: {', '.join(PURGE_FATES)}"
    )
    parser.add_argument(
        "--dependent", action="append", default=[], metavar="REF=ACTION", help="the fate of one; may be repeated"
    )

    parser = commands.add_operation("undo", run_undo, "Reverse an operation.", "9f3c")
    parser.add_argument("operation", metavar="OPERATION", help="an operation's id, from `log`")


def run_retire(service: Service, args: argparse.Namespace) -> int:
    return operate(args, service.records.retire(args.refs, by=args.by, reason=args.reason))


def run_vouch(service: Service, args: argparse.Namespace) -> int:
    return operate(args, service.records.vouch(*args.refs, reason=args.reason))


def run_discard(service: Service, args: argparse.Namespace) -> int:
    return operate(args, service.records.discard(args.locator, reason=args.reason))


def run_dismiss(service: Service, args: argparse.Namespace) -> int:
    return operate(args, service.health.dismiss(args.findings, reason=args.reason))


def run_purge(service: Service, args: argparse.Namespace) -> int:
    if not all("=" in choice for choice in args.dependent):
        raise CompoundMemoryError("USAGE", "Write each --dependent as REF=ACTION.")
    fates = dict(choice.rsplit("=", 1) for choice in args.dependent)
    # A purge deletes the wiki's files, and a repeated confirmation must still name them as the first did.
    name = args.source if args.source.startswith(".aiwg/") else name_of(service, args.source)
    return operate(args, service.records.purge(name, args.dependent_action, fates, reason=args.reason))


def run_undo(service: Service, args: argparse.Namespace) -> int:
    return operate(args, service.records.undo(args.operation, reason=args.reason))
