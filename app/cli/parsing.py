"""The tree of parsers. Each module in `commands` adds its own in `register`."""

from __future__ import annotations

import argparse
import os
from importlib import import_module

from compound_memory.app.cli import commands as command_modules
from compound_memory.core.errors import CompoundMemoryError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

    from compound_memory.core.service import Service

    Run = Callable[[Service, argparse.Namespace], int]

PROGRAM = "compound-memory"
HELP_WIDTH = 80
# The modules that hold several commands. Any other is named after its command's first word.
GROUPS = {
    "curation": ("retire", "vouch", "discard", "dismiss", "purge", "undo"),
    "findings": ("check", "review", "audit"),
    "lookup": ("search", "get"),
    "launching": ("console", "demo", "mcp", "hook"),
    "sources": ("ingest", "capture-output"),
    "workspace": ("use", "publish", "maintain", "repair"),
}


def _formatter(prog: str) -> argparse.HelpFormatter:
    """A help formatter of fixed width, which spares every command the import that measures the terminal."""
    return argparse.RawDescriptionHelpFormatter(prog, width=HELP_WIDTH)


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        options |= {"formatter_class": _formatter, "allow_abbrev": False}
        super().__init__(**options)
        self.intermixes = False

    def error(self, message: str) -> NoReturn:
        raise CompoundMemoryError("USAGE", f"{message}. See `{self.prog} --help`.")

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """Parse, allowing free text on both sides of a flag. argparse's own way cannot honour `--`."""
        if not self.intermixes:
            return super().parse_known_args(args, namespace)
        self.intermixes = False  # Both ways call back here.
        try:
            return (self.parse_args if "--" in args else self.parse_intermixed_args)(args, namespace), []
        finally:
            self.intermixes = True


class Commands:
    def __init__(self) -> None:
        self.top = Parser(prog=PROGRAM)
        self.parsers: dict[str, Parser] = {}
        self._branches = {"": self.top.add_subparsers(prog=PROGRAM, required=True)}

    def add(self, name: str, run: Run, summary: str, example: str = "") -> Parser:
        """Add a command. `name` has one word or two, and `example` is what could follow it."""
        group, _, word = name.rpartition(" ")
        if group not in self._branches:
            self._branches[group] = (
                self._branches[""].add_parser(group).add_subparsers(required=True, metavar="COMMAND")
            )
        epilog = f"example:\n  {PROGRAM} {name} {example}".rstrip()
        parser = self._branches[group].add_parser(word, prog=f"{PROGRAM} {name}", description=summary, epilog=epilog)
        parser.intermixes = True
        parser.set_defaults(run=run, command=name)
        shared = parser.add_argument_group("every command")
        shared.add_argument("--root", metavar="DIR", help="the project (default: found upward from the current folder)")
        shared.add_argument(
            "--reviewer", metavar="NAME", help="who decides (default: git's user.name, then the login name)"
        )
        shared.add_argument("--json", action="store_true", help="print one JSON object, errors too")
        self.parsers[name] = parser
        return parser

    def add_operation(self, name: str, run: Run, summary: str, example: str = "") -> Parser:
        parser = self.add(name, run, summary, example)
        group = parser.add_argument_group("every operation")
        group.add_argument("--reason", help="why, for the receipt")
        group.add_argument("--dry-run", action="store_true", help="only preview, even beside --confirm")
        group.add_argument("--confirm", action="store_true", help="apply the preview that has the id in --operation-id")
        group.add_argument("--operation-id", metavar="ID")
        return parser


def load_commands(first_word: str = "") -> Commands:
    """Load the module that has this command, or all if none does. Agents start us on every prompt."""
    commands, (folder,) = Commands(), command_modules.__path__
    modules = sorted(name[:-3] for name in os.listdir(folder) if name.endswith(".py") and name[0] != "_")
    for module in [name for name in modules if first_word in GROUPS.get(name, (name,))] or modules:
        import_module(f"{command_modules.__name__}.{module}").register(commands)
    return commands
