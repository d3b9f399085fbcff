"""`search` and `get`."""

import argparse

from compound_memory.app.cli.output import note, print_json, say
from compound_memory.app.cli.parsing import Commands
from compound_memory.core.recall.budget import DEFAULT_CHARACTERS, MAX_CHARACTERS
from compound_memory.core.recall.search import DEFAULT_LIMIT, MAX_LIMIT, TRUST_CLASSES
from compound_memory.core.service import Service


def register(commands: Commands) -> None:
    parser = commands.add("search", run_search, "Search memory and imported sessions.", "upload timeout")
    parser.add_argument("query", nargs="+", metavar="QUERY", help="words to look for; there is no query syntax")
    limit = f"at most N results ({DEFAULT_LIMIT}; 1-{MAX_LIMIT})"
    parser.add_argument("--limit", type=int, default=DEFAULT_LIMIT, metavar="N", help=limit)
    parser.add_argument("--class", dest="trust_class", choices=TRUST_CLASSES, help="only this trust class")

    parser = commands.add("get", run_get, "Print the exact text behind a search result.", "REF")
    parser.add_argument("ref", metavar="REF", help="a sourceRef from `search` or from a pack")
    bound = f"at most N characters ({DEFAULT_CHARACTERS}; 1-{MAX_CHARACTERS})"
    parser.add_argument("--max-chars", type=int, default=DEFAULT_CHARACTERS, metavar="N", help=bound)
    parser.add_argument("--line", type=int, default=1, metavar="N", help="start at this line")
    parser.add_argument("--offset", type=int, default=0, metavar="N", help="start after this many characters")


def run_search(service: Service, args: argparse.Namespace) -> int:
    found = service.recall.search(" ".join(args.query), limit=args.limit, trust_class=args.trust_class)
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


def run_get(service: Service, args: argparse.Namespace) -> int:
    found = service.recall.get(args.ref, max_characters=args.max_chars, line=args.line, offset=args.offset)
    if args.json:
        print_json(found)
        return 0
    labels = dict.fromkeys([found["trustClass"], found["scope"], found["state"], *found["marks"]])
    note(f"{found['locator']}  [{', '.join(labels)}]")
    say(found["content"].removesuffix("\n"))
    if found["truncated"]:
        note(f"Cut short of {found['totalCharacters']} characters. Go on with --offset {found['nextOffset']}.")
    return 0
