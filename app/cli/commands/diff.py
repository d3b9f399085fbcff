"""`diff`."""

import argparse
import re
from collections.abc import Callable, Iterator
from itertools import count

from compound_memory.app.cli.commands.why import approver
from compound_memory.app.cli.listing import brief, minute
from compound_memory.app.cli.output import print_json, say
from compound_memory.app.cli.parsing import Commands
from compound_memory.core.service import Service
from compound_memory.core.service.results import Diff, Effect
from compound_memory.core.text.visible import visible

Quoting = Callable[[str], str]  # Whatever comes from the store passes through one: a branch can write anything there.

HANDLE_CHARACTERS = len("lm_") + 8

# GitHub takes at most 80 backticks for a fence, and no text this short holds a run of every length up to that.
SPAN_CHARACTERS = 3000


def register(commands: Commands) -> None:
    summary = "Show what this branch adds to memory, retires and changes."
    parser = commands.add("diff", run, summary, "origin/main --format markdown")
    parser.add_argument("ref", nargs="?", default="HEAD", metavar="REF", help="a git revision (default: HEAD)")
    parser.add_argument("--format", choices=("text", "markdown"), default="text", help="markdown suits a pull request")


def run(service: Service, args: argparse.Namespace) -> int:
    answer = service.records.diff(args.ref)
    if args.json:
        print_json(answer)
    else:
        say("\n".join(_lines(answer, markdown=args.format == "markdown")))
    return 0


def _lines(answer: Diff, *, markdown: bool) -> Iterator[str]:
    quote: Quoting = literal if markdown else lambda text: " ".join(text.split())
    title, heading, item, detail = ("## ", "### ", "- ", "  - ") if markdown else ("", "", "  ", "      ")
    sections = {"Added": answer["added"], "Retired": answer["retired"], "Changed": answer["changed"]}
    counts = [f"{len(effects):,} {name.lower()}" for name, effects in sections.items() if effects]
    yield f"{title}Memory against {quote(answer['ref'])}: {', '.join(counts) or 'no change'}"
    for name, effects in sections.items():
        if effects:
            yield from ["", f"{heading}{name}"]
            if markdown:
                yield ""
        for effect in effects:
            yield item + _headline(effect, quote)
            yield from (detail + line for line in _details(effect, quote))
    if answer["operations"]:
        yield from ["", f"{heading}New receipts"]
        if markdown:
            yield ""
    for one in answer["operations"]:
        what = f"{quote(brief(one['operationId']))} {quote(one['operation'])}"
        yield f"{item}{what} {_by(approver(one['reviewer'], one['agent']), one['completedAt'], one['reason'], quote)}"


def _headline(effect: Effect, quote: Quoting) -> str:
    words = f": {quote(effect['value'])}" if effect["value"] else ""
    kind = "" if effect["ref"].startswith(f"{effect['kind']}:") else f"{effect['kind']} "
    return f"{effect['action'].capitalize()} {kind}{quote(_short(effect['ref']))}{words}"


def _details(effect: Effect, quote: Quoting) -> Iterator[str]:
    if effect["before"]:
        yield f"Was: {quote(effect['before'])}"
    if effect["scope"]:
        earlier = f" (was: {quote(effect['scopeBefore'])})" if effect["scopeBefore"] else ""
        yield f"Scope: {quote(effect['scope'])}{earlier}"
    if effect["replacedBy"]:
        yield f"Replaced by {quote(_short(effect['replacedBy']))}"
    yield from effect["notes"]
    if effect["details"]:
        yield f"About: {'; '.join(map(quote, effect['details']))}"
    if effect["approvedBy"] is not None:
        who = approver(effect["approvedBy"], effect["agent"])
        yield f"Approved {_by(who, effect['approvedAt'], effect['reason'], quote)}"
    for said in effect["evidence"]:
        words = f"{said.get('under', '')} {said['quote']}".lstrip()
        yield f"Quote ({quote(said['role'])}{'' if said['verified'] else ', unverified'}): {quote(words)}"
    if effect["sources"] and not effect["evidence"]:
        yield f"Source: {'; '.join(map(quote, effect['sources']))}"


def _by(reviewer: str, at: str | None, reason: str | None, quote: Quoting) -> str:
    return f"by {quote(reviewer)} on {quote(minute(at))}" + (f": {quote(reason)}" if reason else "")


def _short(ref: str) -> str:
    return ref[:HANDLE_CHARACTERS] if ref.startswith("lm_") else brief(ref)


def literal(text: str) -> str:
    """Text as code spans. Escapes would not do: GitHub finds mentions and issue numbers in the rendered text."""
    line = visible(" ".join(text.split()))
    return " ".join(_span(line[at : at + SPAN_CHARACTERS]) for at in range(0, len(line), SPAN_CHARACTERS))


def _span(text: str) -> str:
    runs = {len(run) for run in re.findall("`+", text)}
    fence = "`" * next(length for length in count(1) if length not in runs)
    padding = " " if runs else ""
    return f"{fence}{padding}{text}{padding}{fence}"
