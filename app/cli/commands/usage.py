"""`usage`."""

import argparse

from compound_memory.app.cli.arguments import add_limit, limit_of
from compound_memory.app.cli.listing import minute, print_rows
from compound_memory.app.cli.output import print_json, say
from compound_memory.app.cli.parsing import Commands
from compound_memory.core.service import Service
from compound_memory.core.service.results import FactUsage

_OFFERS = {
    "suggest": "It keeps being asked for. Have your model propose a timing or a check",
    "widen": "It had not been served in that session. Widen its scope, with --path, --when or",
    "reword": "It had been served in that session, and did not help. Reword it",
}


def register(commands: Commands) -> None:
    parser = commands.add("usage", run, "Show which facts were served, never served, or said again.", "--limit 10")
    add_limit(parser)


def run(service: Service, args: argparse.Namespace) -> int:
    answer = service.facts.usage(limit_of(args))
    if args.json:
        print_json(answer)
        return 0
    header = ("HANDLE", "SERVED", "LAST SERVED", "SAID AGAIN", "PAUSED", "OVERRIDDEN")
    print_rows(answer["items"], answer["total"], header, _row, "No facts yet, so nothing was served.")
    for item in answer["items"]:
        if item["offer"]:
            say(f"\n{item['handle']} was said again in {item['saidAgainIn']}.")
            say(f"{_OFFERS[item['offer']]}:\n  {item['command']}")
    if answer["total"]:
        counts = f"{answer['neverServed']:,} never served here, {answer['saidAgain']:,} said again"
        say(f"\n{answer['total']:,} fact(s): {counts}. `compound-memory why HANDLE` shows one's words.")
    return 0


def _row(item: FactUsage) -> tuple[object, ...]:
    counts = (item["saidAgain"] or "", item["paused"] or "", item["overridden"] or "")
    return (item["handle"], item["served"], minute(item["lastServedAt"]) or "never", *counts)
