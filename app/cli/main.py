"""The entry point. Only the chosen command's module is imported, because agents start this on every prompt."""

import argparse
import gc
import os
import sys
from importlib import import_module
from pathlib import Path

from compound_memory.app.cli.output import note, print_json, say, use_utf8
from compound_memory.app.cli.table import COMMANDS
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.paths import find_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

PROGRAM = "compound-memory"
REFUSED, USAGE, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141
HELP_WIDTH = 80
# Loading a store makes many objects and little garbage, and the default of 700 scans them again and again.
YOUNG_OBJECTS = 50_000
_SHARED_VALUES = ("--root", "--reviewer")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> "NoReturn":
        raise CompoundMemoryError("USAGE", f"{message}. See `{self.prog} --help`.")


def main(argv: list[str] | None = None) -> int:
    use_utf8()
    words = sys.argv[1:] if argv is None else argv
    try:
        code = _run_or_report(words)
        sys.stdout.flush()
    except KeyboardInterrupt:
        note("Interrupted. An operation is either whole or not there; run the command again.")
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python complains again as it exits.
        return PIPE_CLOSED
    return code


def build_parser(name: str) -> tuple[Parser, "Callable[[argparse.Namespace], int]"]:
    place, summary, example = COMMANDS[name]
    module_name, _, part = place.partition(":")
    module, suffix = import_module(f"compound_memory.app.cli.commands.{module_name}"), f"_{part}" if part else ""
    parser = Parser(
        prog=f"{PROGRAM} {name}",
        description=summary,
        epilog=f"example:\n  {PROGRAM} {example}",
        # A fixed width spares every command the import that measures the terminal.
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, width=HELP_WIDTH),
        allow_abbrev=False,
    )
    getattr(module, f"configure{suffix}")(parser)
    shared = parser.add_argument_group("every command")
    shared.add_argument("--root", metavar="DIR", help="the project (default: found upward from the current folder)")
    shared.add_argument(
        "--reviewer", metavar="NAME", help="who decides (default: git's user.name, then the login name)"
    )
    shared.add_argument("--json", action="store_true", help="print one JSON object, errors too")
    return parser, getattr(module, f"run{suffix}")


def _run_or_report(words: list[str]) -> int:
    name = ""
    try:
        name, rest = _choose(words)
        if not name:
            return 0
        " ".join(rest).encode()  # Arguments that are not text are refused here, for every command.
        parser, run = build_parser(name)
        # Intermixed, so that free text may stand on both sides of a flag; it cannot honour `--`.
        args = parser.parse_args(rest) if "--" in rest else parser.parse_intermixed_args(rest)
        args.command = name
        args.root = Path(args.root).resolve() if args.root else find_root(Path.cwd())
        gc.set_threshold(YOUNG_OBJECTS)
        return run(args)
    except SystemExit as ending:
        return ending.code if isinstance(ending.code, int) else 0
    except BrokenPipeError:
        raise
    except Exception as error:
        failure = error if isinstance(error, CompoundMemoryError) else _explain(error)
    if "--json" in words:
        problem = {"code": failure.code, "message": failure.message}
        command = f"{PROGRAM}.{name.replace(' ', '.')}".rstrip(".")
        print_json(
            {
                "schemaVersion": "aiwg.compound-memory.command.v1",
                "status": "error",
                "command": command,
                "error": problem,
            }
        )
    else:
        note(f"error: {failure.message}")
    return 0 if name == "hook" else USAGE if failure.code == "USAGE" else REFUSED


def _explain(error: Exception) -> CompoundMemoryError:
    """An error that the core did not name. A traceback is for developers: it can show memory's text."""
    from compound_memory.core.store.files import plain_errors

    try:
        with plain_errors():
            raise error
    except CompoundMemoryError as named:
        return named
    except Exception:
        if os.environ.get("COMPOUND_MEMORY_DEBUG"):
            raise
        advice = "Run it again with COMPOUND_MEMORY_DEBUG=1 to see where, and please report it."
        return CompoundMemoryError("INTERNAL", f"The command failed unexpectedly ({type(error).__name__}). {advice}")


def _choose(words: list[str]) -> tuple[str, list[str]]:
    """The command and its arguments, or no name where help or the version was all that was asked for."""
    at = 0
    while at < len(words) and words[at].partition("=")[0] in (*_SHARED_VALUES, "--json"):
        at += 2 if words[at] in _SHARED_VALUES else 1
    leading, rest = words[:at], words[at:]
    if rest[:1] == ["help"]:
        rest = [*rest[1:], "--help"]
    if not rest:
        return "console", leading
    for length in (2, 1):
        if (name := " ".join(rest[:length])) in COMMANDS:
            return name, [*leading, *rest[length:]]
    group = [name for name in COMMANDS if name.startswith(f"{rest[0]} ")]
    if rest[0] == "--version":
        from importlib.metadata import version

        say(f"{PROGRAM} {version(PROGRAM)}")
    elif rest[0] in ("-h", "--help") or (group and rest[1:2] in (["-h"], ["--help"])):
        _print_overview(group or list(COMMANDS))
    else:
        raise _unknown(rest, group)
    return "", []


def _unknown(words: list[str], group: list[str]) -> CompoundMemoryError:
    from difflib import get_close_matches

    if group and (len(words) == 1 or words[1].startswith("-")):
        return CompoundMemoryError(
            "USAGE", f"`{words[0]}` needs one of: {', '.join(name.split()[1] for name in group)}."
        )
    typed = " ".join(words[:2]) if group else words[0]
    near = get_close_matches(" ".join(words[:2]), COMMANDS, 1, 0.8) or get_close_matches(
        typed, group or {*COMMANDS, *(name.split()[0] for name in COMMANDS)}, 1
    )
    near = near or [name for name in COMMANDS if name.endswith(f" {typed}")]
    suggestion = f" Did you mean `{near[0]}`?" if near else ""
    return CompoundMemoryError("USAGE", f"There is no command `{typed}`.{suggestion} See `{PROGRAM} --help`.")


def _print_overview(names: list[str]) -> None:
    say(f"usage: {PROGRAM} COMMAND [--root DIR] [--reviewer NAME] [--json] ...\n")
    say("Reviewed, cited project memory for coding agents.\n\ncommands:")
    for name in names:
        say(f"  {name:<22}{COMMANDS[name][1]}")
    say(f"\nexample:\n  {PROGRAM} {COMMANDS[names[1]][2]}\n\n`{PROGRAM} COMMAND --help` has each command's flags.")
