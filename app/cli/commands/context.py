"""`context`. Agents start it on every prompt, so it imports nothing beyond the standard library."""

from __future__ import annotations

import argparse
import atexit
import gc
import sys
from functools import partial

from compound_memory.app.cli.output import note, print_json
from compound_memory.app.cli.parsing import Commands
from compound_memory.core.recall.budget import PARTS
from compound_memory.core.service import Service

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compound_memory.core.recall.results import Pack

_COUNTED = (
    "the whole printed pack",
    "entries, facts, and your self.md and operator.md",
    "wiki excerpts",
    "citations",
    "trusted instructions",
)


# Spares the interpreter a last search for garbage, which takes a twentieth of the whole call.
atexit.register(gc.freeze)


def register(commands: Commands) -> None:
    parser = commands.add("context", run, "Print the pack for a task.", "add retries to the upload client")
    parser.add_argument("task", nargs="+", metavar="TASK", help="what the agent is about to do")
    for (flag, default, least, most), counted in zip(PARTS.values(), _COUNTED, strict=True):
        parser.add_argument(flag, type=int, metavar="N", help=f"characters of {counted} ({default}; {least}-{most})")
    parser.add_argument("--max-files", type=int, metavar="N", help="consider only the first N pages (default: all)")
    parser.add_argument(
        "--path", action="append", default=[], metavar="FILE", help="put the facts for this file first; may be repeated"
    )
    parser.add_argument("--no-touch", action="store_true", help="do not log that this pack was served")
    parser.add_argument("--as-of", metavar="DATE", help="as memory stood at the end of that day (UTC), or at that time")
    parser.add_argument("--explain", action="store_true", help="say why each item is in or out")


def run(service: Service, args: argparse.Namespace) -> int:
    build = service.recall.context if args.as_of is None else partial(service.records.context_as_of, as_of=args.as_of)
    pack = build(
        " ".join(args.task),
        budget=args.budget,
        line_budget=args.line_budget,
        wiki_budget=args.wiki_budget,
        citation_budget=args.citation_budget,
        instruction_budget=args.instruction_budget,
        max_files=args.max_files,
        files=args.path,
        touch=not args.no_touch,
        explain=args.explain,
    )
    if args.json:
        print_json(pack)
        return 0
    # Stdout is the pack alone, so that the budget holds for whatever is piped or pasted.
    sys.stdout.write(service.recall.render(pack))
    sys.stdout.flush()
    for warning in pack["warnings"]:
        note(f"warning: {warning}")
    if args.explain:
        _explain(pack)
    elif left_out := [f"{count} {reason}" for reason, count in pack["omitted"].items() if _is_worth_saying(reason)]:
        note(f"Left out: {', '.join(left_out)}. --explain names them.")
    elif not pack["items"]:
        note("No memory matches this task. `compound-memory search` also looks in sessions.")
    return 0


def _is_worth_saying(reason: str) -> bool:
    return reason not in ("unranked", "low-relevance", "duplicate-claim")


def _explain(pack: Pack) -> None:
    for item in pack["items"]:
        note(f"in   {item['citation']}: {item['why']}")
    for entry in pack["excluded"]:
        note(f"out  {entry['locator']} ({entry['reason']}): {entry['why']}")
    if unlisted := pack["excludedTotal"] - len(pack["excluded"]):
        note(f"out  {unlisted} more, which are not listed.")
    if unranked := pack["omitted"].get("unranked"):
        note(f"out  {unranked} that match no word of the task, or too weakly to be ranked.")
