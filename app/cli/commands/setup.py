"""`use`, `repair` and `maintain`."""

import argparse

from compound_memory.app.cli.operating import add_confirmation, operate
from compound_memory.app.cli.queue_flags import add_queue_flags, check_queue_flags
from compound_memory.core.upkeep.maintain import plan_maintain
from compound_memory.core.upkeep.setup import plan_repair, plan_use


def configure_use(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("addon", nargs="?", metavar="ADDON", help="the add-on to activate (default: compound-memory)")
    parser.add_argument(
        "--provider",
        action="append",
        default=[],
        choices=("claude", "codex", "gemini", "cursor"),
        help="give this agent the skill, the MCP server and the hooks; may be repeated",
    )
    parser.add_argument("--remove", action="store_true", help="take the providers' wiring out again; memory stays")
    add_confirmation(parser)


def run_use(args: argparse.Namespace) -> int:
    return operate(args, plan_use, args.addon, args.provider, args.remove)


configure_repair = add_confirmation


def run_repair(args: argparse.Namespace) -> int:
    return operate(args, plan_repair)


def configure_maintain(parser: argparse.ArgumentParser) -> None:
    add_queue_flags(parser)
    add_confirmation(parser)


def run_maintain(args: argparse.Namespace) -> int:
    check_queue_flags(args)
    return operate(args, plan_maintain)
