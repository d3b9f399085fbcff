"""What the commands that ask the user's model share: their flags, the cost, and the question before a long run."""

import argparse
import sys

from compound_memory.app.cli.arguments import count
from compound_memory.app.cli.output import say
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service.results import ExtractorStatus, ModelCost
from compound_memory.core.text.visible import counted

CHARACTERS_PER_TOKEN = 4
_MORE = (
    "A later run goes on from there. The daily cap starts afresh at 00:00 UTC, and --max-calls N replaces it for a run."
)


def add_with(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--with", dest="using", metavar="NAME", help="ask claude, codex, gemini or NAME:MODEL, for this run only"
    )


def add_max_calls(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--max-calls", type=count, metavar="N", help="at most N calls, in place of the daily cap")


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    add_with(parser)
    add_max_calls(parser)
    parser.add_argument("--dry-run", action="store_true", help="show the calls and characters, and ask nothing")


def size_of(calls: int, characters: int) -> str:
    return f"{counted(calls, 'call')}, {characters:,} characters (about {characters // CHARACTERS_PER_TOKEN:,} tokens)"


def print_cost(cost: ModelCost, waiting: str) -> None:
    say(f"{waiting} to send to {cost['model'] or 'a model'}: {size_of(cost['callsNeeded'], cost['charactersNeeded'])}.")
    if cost["calls"] < cost["callsNeeded"]:
        say(f"This run is limited to {size_of(cost['calls'], cost['characters'])}. {_MORE}")
    if cost["recipient"] and cost["calls"]:
        say(f"Redacted text goes to {cost['recipient']}.")
    if not cost["model"] and cost["callsNeeded"]:
        say("No model is on, so none would be asked. `compound-memory use --extractor` turns one on.")


def print_spent(cost: ModelCost, still_waiting: str) -> None:
    say(f"Asked {cost['model']}: {size_of(cost['calls'], cost['characters'])}.")
    if still_waiting:
        say(f"{still_waiting} still to go, since the limit on calls is reached. {_MORE}")


def is_on_a_terminal(args: argparse.Namespace) -> bool:
    return not args.json and bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty()


def ask_to_go_on() -> None:
    say("Ctrl-C stops it, and what was answered is kept.")
    sys.stdout.write("Go on? [y/N] ")
    sys.stdout.flush()
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise CompoundMemoryError("CANCELLED", "Nothing was sent.")


def model_line(status: ExtractorStatus) -> str:
    if status["name"]:
        calls = f"{status['callsToday']:,} of {status['dailyCalls']:,} calls today"
        line = f"{status['name']}, {calls}, {counted(status['waitingSessions'], 'session')} to read"
        if status["setAside"]:
            line += f"; it failed on {', '.join(status['setAside'])}, which `candidates extract` tries again"
        return line
    today = f", {counted(status['callsToday'], 'call')} today" if status["callsToday"] else ""
    offer = "".join(f"; `compound-memory use --extractor {name}` turns it on" for name in status["offered"][:1])
    return f"off{today}{offer}"
