"""`get`."""

import argparse
import os
from datetime import UTC, datetime

from compound_memory.app.cli.output import note, print_json, say
from compound_memory.core.recall.get import DEFAULT_CHARACTERS, MAX_CHARACTERS, get
from compound_memory.core.store.paths import locate, user_home


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ref", metavar="REF", help="a sourceRef from `search` or from a pack")
    bound = f"at most N characters ({DEFAULT_CHARACTERS}; 1-{MAX_CHARACTERS})"
    parser.add_argument("--max-chars", type=int, default=DEFAULT_CHARACTERS, metavar="N", help=bound)
    parser.add_argument("--line", type=int, default=1, metavar="N", help="start at this line")
    parser.add_argument("--offset", type=int, default=0, metavar="N", help="start after this many characters")


def run(args: argparse.Namespace) -> int:
    paths, home, now = locate(args.root), user_home(os.environ), datetime.now(UTC)
    found = get(paths, home, args.ref, now=now, max_characters=args.max_chars, line=args.line, offset=args.offset)
    if args.json:
        print_json(found)
        return 0
    labels = dict.fromkeys([found["trustClass"], found["scope"], found["state"], *found["marks"]])
    note(f"{found['locator']}  [{', '.join(labels)}]")
    say(found["content"].removesuffix("\n"))
    if found["truncated"]:
        note(f"Cut short of {found['totalCharacters']} characters. Go on with --offset {found['nextOffset']}.")
    return 0
