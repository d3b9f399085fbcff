"""`log`."""

import argparse
import json

from compound_memory.app.cli.arguments import (
    add_limit,
    limit_of,
)
from compound_memory.app.cli.commands.why import approver
from compound_memory.app.cli.listing import (
    brief,
    minute,
    print_list,
)
from compound_memory.app.cli.output import note, print_json, say
from compound_memory.app.cli.parsing import Commands
from compound_memory.core.service import Service
from compound_memory.core.service.results import LoggedOperation


def register(commands: Commands) -> None:
    parser = commands.add("log", run, "Show the history of memory.", "--limit 10")
    parser.add_argument("--format", choices=("text", "aiwg"), default="text", help="aiwg prints .log.jsonl lines")
    add_limit(parser)


def run(service: Service, args: argparse.Namespace) -> int:
    if args.format == "text":
        header = ("OPERATION", "WHEN", "WHO", "WHAT", "CHANGES", "WHY")
        return print_list(args, service.records.log(limit_of(args)), header, _row, "No history yet.")
    history = service.records.aiwg_log(args.limit)
    if args.json:
        print_json(history)
        return 0
    for line in history["items"]:
        say(json.dumps(line))
    if history["total"] > len(history["items"]):
        note(f"note: the last {len(history['items']):,} of {history['total']:,} operations.")
    return 0


def _row(item: LoggedOperation) -> tuple[object, ...]:
    what = item["operation"]
    if item["undoes"]:
        what += f" {brief(item['undoes'])}"
    if item["undone"]:
        what += " (undone)"
    return (
        brief(item["operationId"]),
        minute(item["completedAt"]),
        approver(item["reviewer"], item["agent"]),
        what,
        item["summary"],
        item["reason"],
    )
