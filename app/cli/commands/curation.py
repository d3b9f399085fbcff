"""`dismiss`, `retire`, `vouch` and `discard`: the remedies of findings."""

import argparse

from compound_memory.app.cli.operating import add_confirmation, operate
from compound_memory.core.upkeep.curation import plan_discard, plan_retire, plan_vouch
from compound_memory.core.upkeep.findings.remedies import plan_dismiss


def configure_dismiss(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("findings", nargs="+", metavar="FINDING")
    add_confirmation(parser)


def run_dismiss(args: argparse.Namespace) -> int:
    return operate(args, plan_dismiss, args.findings)


def configure_retire(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("refs", nargs="+", metavar="REF")
    parser.add_argument("--by", metavar="REF", help="the fact or entry that replaces it")
    add_confirmation(parser)


def run_retire(args: argparse.Namespace) -> int:
    return operate(args, plan_retire, args.refs, args.by)


def configure_vouch(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ref", metavar="REF")
    add_confirmation(parser)


def run_vouch(args: argparse.Namespace) -> int:
    return operate(args, plan_vouch, args.ref)


def configure_discard(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("locator", metavar="FILE", help="as `check` names it")
    add_confirmation(parser)


def run_discard(args: argparse.Namespace) -> int:
    return operate(args, plan_discard, args.locator)
