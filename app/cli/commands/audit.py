"""`audit`."""

import argparse
from functools import partial

from compound_memory.app.cli.arguments import add_limit, limit_of
from compound_memory.app.cli.extracting import add_model_flags, ask_to_go_on, is_on_a_terminal, print_cost, print_spent
from compound_memory.app.cli.listing import print_findings
from compound_memory.app.cli.operating import ProgressLine
from compound_memory.app.cli.output import print_json, say
from compound_memory.app.cli.parsing import Commands
from compound_memory.core.service import Service


def register(commands: Commands) -> None:
    parser = commands.add("audit", run, "Ask your model which facts contradict or repeat each other.", "--dry-run")
    add_model_flags(parser)
    add_limit(parser)


def run(service: Service, args: argparse.Namespace) -> int:
    audit = partial(service.health.audit, using=args.using, max_calls=args.max_calls)
    if is_on_a_terminal(args) and not args.dry_run and (cost := audit(dry_run=True))["model"] and cost["calls"]:
        print_cost(cost, f"{cost['waitingClaims']:,} claim(s)")
        ask_to_go_on()
    with ProgressLine() as progress:
        report = audit(dry_run=args.dry_run, progress=progress)
    findings, waiting = report["findings"], f"{report['waitingClaims']:,} claim(s)"
    if args.json:
        print_json({**report, "findings": findings[: limit_of(args)]})
    elif args.dry_run:
        print_cost(report, waiting)
    else:
        print_findings(findings[: limit_of(args)], len(findings))
        print_spent(report, waiting if report["waitingClaims"] else "")
        say(
            f"{len(findings):,} open finding(s) of the model's."
            + (" `compound-memory console` shows their words." if findings else "")
        )
    return 0
