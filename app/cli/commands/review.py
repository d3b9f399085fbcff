"""`review`."""

import argparse

from compound_memory.app.cli.arguments import (
    add_queue_flags,
    queue_limit_of,
)
from compound_memory.app.cli.listing import (
    QUEUE_HEADER,
    print_findings,
    print_rows,
    queue_row,
)
from compound_memory.app.cli.output import print_json, say
from compound_memory.app.cli.parsing import Commands
from compound_memory.core.service import Service


def register(commands: Commands) -> None:
    parser = commands.add("review", run, "List the pending queue and the findings, without their text.", "--limit 20")
    add_queue_flags(parser)


def run(service: Service, args: argparse.Namespace) -> int:
    report = service.health.review(queue_limit_of(args))
    if args.json:
        print_json(report)
    else:
        empty = report.get("detail", "No candidate is pending. `compound-memory sessions sync` looks for more.")
        rows = report["total"] - report["folded"] - report["leads"]
        if rows or not report["leads"]:
            print_rows(report["items"], rows, QUEUE_HEADER, queue_row, empty)
        if report["leads"]:
            say(f"{report['leads']:,} lead(s): weak pieces of chat. In the console, L rejects them all.")
        folded = f" ({report['folded']:,} folded under a row above)" if report["folded"] else ""
        say(f"\n{report['total']:,} pending{folded}, {report['findingsTotal']:,} finding(s).")
        print_findings(report["findings"], report["findingsTotal"])
    return 0 if report["status"] == "ready" else 1
