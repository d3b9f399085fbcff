"""`review` and `check`."""

import argparse

from compound_memory.app.cli.listing import add_limit, brief, limit_of, print_rows, snapshot_of
from compound_memory.app.cli.output import note, print_json, say
from compound_memory.app.cli.queue_flags import add_queue_flags, check_queue_flags
from compound_memory.core.store.models import Json
from compound_memory.core.upkeep.findings.gate import check
from compound_memory.core.upkeep.review import review

FOUND_ERRORS = 3
QUEUE_HEADER = ("CANDIDATE", "STATE", "TYPE", "CONFIDENCE", "SAID BY", "SOURCES", "WARNINGS", "RELATION")

configure_review = add_queue_flags


def run_review(args: argparse.Namespace) -> int:
    check_queue_flags(args)
    report = review(snapshot_of(args), args.limit)
    if args.json:
        print_json(report)
    else:
        empty = report.get("detail", "No candidate is pending. `compound-memory sessions sync` looks for more.")
        print_rows(report["items"], report["total"], QUEUE_HEADER, queue_row, empty)
        say(f"\n{report['total']:,} pending, {report['findingsTotal']:,} finding(s).")
        _print_findings(report["findings"], report["findingsTotal"])
    return 0 if report["status"] == "ready" else 1


def queue_row(item: Json) -> tuple[object, ...]:
    name = f"{brief(item['candidateId'])}@{item['version']}"
    counts = (item["independentSources"], item["warningCount"])
    return (name, item["state"], item["type"], f"{item['confidence']:.2f}", item["saidBy"], *counts, item["relation"])


def configure_check(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    parser.add_argument("--since", metavar="REF", help="only what this branch brings since that git commit")
    parser.add_argument("--format", choices=("text", "github"), default="text", help="github prints annotations")
    add_limit(parser)


def run_check(args: argparse.Namespace) -> int:
    limit = args.limit if args.format == "github" else limit_of(args)
    report = check(snapshot_of(args), strict=args.strict, since=args.since, limit=limit)
    summary = f"{report['status']}: " + ", ".join(f"{number:,} {name}(s)" for name, number in report["counts"].items())
    if args.json:
        print_json(report)
    elif args.format == "github":
        for finding in report["findings"]:
            say(_annotation(finding))
        note(summary)
    else:
        _print_findings(report["findings"], report["total"])
        say(summary)
    return FOUND_ERRORS if report["status"] == "failed" else 0


def _print_findings(findings: list[Json], total: int) -> None:
    for finding in findings:
        refs = " ".join(" ".join(brief(ref).split()) for ref in finding["refs"])
        say(f"{finding['severity']}: {finding['kind']} {finding['findingId']}  {refs}\n    {finding['detail']}")
        for remedy in finding["remedies"]:
            say(f"    {remedy['command']}")
    if total > len(findings):
        say(f"{len(findings):,} of {total:,} findings shown. --limit shows more.")


def _annotation(finding: Json) -> str:
    def escaped(text: object, also: str = "") -> str:
        return "".join(f"%{ord(letter):02X}" if letter in f"%\r\n{also}" else letter for letter in str(text))

    level = "notice" if finding["severity"] == "note" else finding["severity"]
    place = {"file": finding["file"], "line": finding["line"], "title": f"compound-memory {finding['kind']}"}
    properties = ",".join(f"{name}={escaped(value, ':,')}" for name, value in place.items() if value)
    message = f"{finding['detail']} ({', '.join(finding['refs'])}) Remedy: {finding['remedy']}"
    return f"::{level} {properties}::{escaped(message)}"
