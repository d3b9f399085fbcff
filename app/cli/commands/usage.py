"""`usage`."""

import argparse
from datetime import timedelta
from math import ceil

from compound_memory.app.cli.arguments import add_limit, limit_of
from compound_memory.app.cli.listing import minute
from compound_memory.app.cli.output import note, print_json, say
from compound_memory.app.cli.parsing import Commands
from compound_memory.core.service import Service
from compound_memory.core.service.results import USAGE_SECTIONS, FactUsage, UsageSection, UsageWeek

BAR_WIDTH = 30


def register(commands: Commands) -> None:
    summary = "Say what memory did: facts told, pauses, repeats, and what is never used."
    parser = commands.add("usage", run, summary, "--since 2027-03-01")
    parser.add_argument(
        "--since", metavar="WHEN", nargs="?", const=timedelta(weeks=1), help="a date, 10d or 2w; alone, the last week"
    )
    parser.add_argument("--reveal", action="store_true", help="also print each fact's words and scope")
    add_limit(parser)


def run(service: Service, args: argparse.Namespace) -> int:
    limit = limit_of(args)
    answer = service.facts.usage(limit if args.json else None, since=args.since, reveal=args.reveal)
    if args.json:
        print_json(answer)
        return 0
    if not answer["total"]:
        note("No facts yet, so memory has done nothing. Accept a candidate, or add a fact with `line add`.")
        return 0
    say(f"What memory did here since {minute(answer['since'])} UTC" if answer["since"] else "What memory has done here")
    for sentence in (*answer["summary"], *answer["notes"]):
        say(f"  {sentence}")
    _print_trend(answer["weeks"])
    advised: set[str] = set()
    for section, title in USAGE_SECTIONS.items():
        if items := [item for item in answer["items"] if section in item["inWords"]]:
            say(f"\n{title} ({len(items):,})")
            for item in items[:limit]:
                _print_row(item, section, advises=item["handle"] not in advised)
                advised.add(item["handle"])
            if len(items) > len(items[:limit]):
                say(f"  {limit:,} of {len(items):,} shown. --limit shows more.")
    if not args.reveal:
        say("\n--reveal shows the facts' words.")
    return 0


def _print_trend(weeks: list[UsageWeek]) -> None:
    if not any(week["repeats"] for week in weeks):
        return
    most = max(BAR_WIDTH, *(week["repeats"] for week in weeks))
    say("\nRepeats a week")
    for week in weeks:
        bar = "#" * ceil(week["repeats"] * BAR_WIDTH / most)
        seen = f"{bar} {week['repeats']:,}".lstrip() if bar or week["sessions"] else "no session synced"
        say(f"  from {week['start'][:10]}  {seen}")


def _print_row(item: FactUsage, section: UsageSection, *, advises: bool) -> None:
    where = f" in {item['saidAgainIn']}" if section == "saidAgain" else ""
    say(f"  {item['handle']}  {item['inWords'][section]}{where}")
    for line in (item.get("text"), item.get("scope"), *((item["advice"], item["command"]) if advises else ())):
        if line:
            say(f"    {line}")
