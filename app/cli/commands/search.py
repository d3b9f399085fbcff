"""`search`."""

import argparse
import os
from datetime import UTC, datetime

from compound_memory.app.cli.output import note, print_json, say
from compound_memory.core.recall.search import DEFAULT_LIMIT, MAX_LIMIT, TRUST_CLASSES, search
from compound_memory.core.store.paths import locate, user_home


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="+", metavar="QUERY", help="words to look for; there is no query syntax")
    limit = f"at most N results ({DEFAULT_LIMIT}; 1-{MAX_LIMIT})"
    parser.add_argument("--limit", type=int, default=DEFAULT_LIMIT, metavar="N", help=limit)
    parser.add_argument("--class", dest="trust_class", choices=TRUST_CLASSES, help="only this trust class")


def run(args: argparse.Namespace) -> int:
    paths, home, query = locate(args.root), user_home(os.environ), " ".join(args.query)
    found = search(paths, home, query, now=datetime.now(UTC), limit=args.limit, trust_class=args.trust_class)
    if args.json:
        print_json(found)
        return 0
    for result in found["results"]:
        labels = dict.fromkeys([result["trustClass"], result["scope"], result["state"], *result["marks"]])
        place = f"  {result['locator']}:{result['line']}" if result["locator"] != result["sourceRef"] else ""
        title = f"  ({result['title']})" if result["title"] else ""
        say(" ".join(f"{result['sourceRef']}  [{', '.join(labels)}]{place}{title}".splitlines()))
        say("> " + result["snippet"].replace("\n", "\n> ") + "\n")
    for warning in found["warnings"]:
        note(f"warning: {warning}")
    if not found["results"]:
        note("Nothing in memory or in imported sessions matches.")
    elif found["total"] > found["count"]:
        note(f"{found['count']} of {found['total']}{'' if found['totalIsExact'] else '+'} shown. --limit shows more.")
    return 0
