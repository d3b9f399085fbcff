"""`check`, `review` and `audit`."""

import argparse
from functools import partial

from compound_memory.app.cli.arguments import (
    add_limit,
    add_queue_flags,
    limit_of,
    queue_limit_of,
)
from compound_memory.app.cli.extracting import add_model_flags, ask_to_go_on, is_on_a_terminal, print_cost, print_spent
from compound_memory.app.cli.listing import (
    QUEUE_HEADER,
    print_findings,
    print_rows,
    queue_row,
)
from compound_memory.app.cli.operating import ProgressLine
from compound_memory.app.cli.output import note, print_json, say
from compound_memory.app.cli.parsing import Commands
from compound_memory.core.service import Service
from compound_memory.core.service.results import ReportedFinding
from compound_memory.core.text.visible import counted

FOUND_ERRORS = 3


def register(commands: Commands) -> None:
    parser = commands.add(
        "check", run_check, "Fail on errors in memory: the gate for CI.", "--since origin/main --format github"
    )
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    parser.add_argument("--since", metavar="REF", help="only what this branch brings since that git commit")
    parser.add_argument("--format", choices=("text", "github"), default="text", help="github prints annotations")
    add_limit(parser)

    parser = commands.add(
        "review", run_review, "List the pending queue and the findings, without their text.", "--limit 20"
    )
    add_queue_flags(parser)

    parser = commands.add(
        "audit", run_audit, "Ask your model which facts contradict or repeat each other.", "--dry-run"
    )
    add_model_flags(parser)
    add_limit(parser)


def run_check(service: Service, args: argparse.Namespace) -> int:
    limit = args.limit if args.format == "github" else limit_of(args)
    report = service.health.check(strict=args.strict, since=args.since, limit=limit)
    summary = f"{report['status']}: " + ", ".join(counted(number, name) for name, number in report["counts"].items())
    if args.json:
        print_json(report)
    elif args.format == "github":
        for finding in report["findings"]:
            say(_annotation(finding))
        note(summary)
    else:
        print_findings(report["findings"], report["total"])
        say(summary)
    return FOUND_ERRORS if report["status"] == "failed" else 0


def _annotation(finding: ReportedFinding) -> str:
    def escaped(text: object, also: str = "") -> str:
        return "".join(f"%{ord(letter):02X}" if letter in f"%\r\n{also}" else letter for letter in str(text))

    level = "notice" if finding["severity"] == "note" else finding["severity"]
    place = {"file": finding["file"], "line": finding["line"], "title": f"compound-memory {finding['kind']}"}
    properties = ",".join(f"{name}={escaped(value, ':,')}" for name, value in place.items() if value)
    message = f"{finding['detail']} ({', '.join(finding['refs'])}) Remedy: {finding['remedy']}"
    return f"::{level} {properties}::{escaped(message)}"


def run_review(service: Service, args: argparse.Namespace) -> int:
    report = service.health.review(queue_limit_of(args))
    if args.json:
        print_json(report)
    else:
        empty = report.get("detail", "No candidate is pending. `compound-memory sessions sync` looks for more.")
        rows = report["total"] - report["folded"] - report["leads"]
        if rows or not report["leads"]:
            print_rows(report["items"], rows, QUEUE_HEADER, queue_row, empty)
        if report["leads"]:
            say(f"{counted(report['leads'], 'lead')}: weak pieces of chat. In the console, L rejects them all.")
        folded = f" ({report['folded']:,} folded under a row above)" if report["folded"] else ""
        say(f"\n{report['total']:,} pending{folded}, {counted(report['findingsTotal'], 'finding')}.")
        print_findings(report["findings"], report["findingsTotal"])
    return 0 if report["status"] == "ready" else 1


def run_audit(service: Service, args: argparse.Namespace) -> int:
    audit = partial(service.health.audit, using=args.using, max_calls=args.max_calls)
    if is_on_a_terminal(args) and not args.dry_run and (cost := audit(dry_run=True))["model"] and cost["calls"]:
        print_cost(cost, counted(cost["waitingClaims"], "item"))
        ask_to_go_on()
    with ProgressLine() as progress:
        report = audit(dry_run=args.dry_run, progress=progress)
    findings, waiting = report["findings"], counted(report["waitingClaims"], "item")
    if args.json:
        print_json({**report, "findings": findings[: limit_of(args)]})
    elif args.dry_run:
        print_cost(report, waiting)
    else:
        print_findings(findings[: limit_of(args)], len(findings))
        print_spent(report, waiting if report["waitingClaims"] else "")
        say(
            f"{counted(len(findings), 'open finding')} of the model's."
            + (" `compound-memory console` shows their words." if findings else "")
        )
    return 0
