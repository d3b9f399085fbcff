"""`log` and `undo`."""

import argparse
import json

from compound_memory.app.cli.listing import add_limit, brief, limit_of, minute, print_list, snapshot_of
from compound_memory.app.cli.operating import add_confirmation, operate
from compound_memory.app.cli.output import note, say
from compound_memory.core.aiwg.log import log_line
from compound_memory.core.store.models import Json
from compound_memory.core.upkeep.history import log
from compound_memory.core.upkeep.undo import plan_undo


def configure_log(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "aiwg"), default="text", help="aiwg prints .log.jsonl lines")
    add_limit(parser)


def run_log(args: argparse.Namespace) -> int:
    as_aiwg = args.format == "aiwg"
    history = log(snapshot_of(args), args.limit if as_aiwg else limit_of(args))
    if as_aiwg:
        history["items"] = [log_line(item) for item in reversed(history["items"])]
    if args.json or not as_aiwg:
        return print_list(
            args, history, ("OPERATION", "WHEN", "WHO", "WHAT", "CHANGES", "WHY"), _row, "No history yet."
        )
    for line in history["items"]:
        say(json.dumps(line))
    if history["total"] > len(history["items"]):
        note(f"note: the last {len(history['items']):,} of {history['total']:,} operations.")
    return 0


def _row(item: Json) -> tuple[object, ...]:
    what = item["operation"] + (f" {brief(item['undoes'])}" if item["undoes"] else "") + " (undone)" * item["undone"]
    return (
        brief(item["operationId"]),
        minute(item["completedAt"]),
        item["reviewer"],
        what,
        item["summary"],
        item["reason"],
    )


def configure_undo(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("operation", metavar="OPERATION", help="an operation's id, from `log`")
    add_confirmation(parser)


def run_undo(args: argparse.Namespace) -> int:
    return operate(args, plan_undo, args.operation)
