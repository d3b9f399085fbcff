"""`console`."""

import argparse
import sys
from typing import TYPE_CHECKING

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.paths import locate

if TYPE_CHECKING:
    from compound_memory.core.store.workspace import Workspace


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes only the flags of every command."""


def run(args: argparse.Namespace) -> int:
    if args.json or not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        cause = "prints no JSON" if args.json else "needs a terminal"
        advice = "`compound-memory review` lists the queue and the findings; `compound-memory --help` has the rest."
        raise CompoundMemoryError("NO_TERMINAL", f"The console {cause}. {advice}")
    locate(args.root)  # A wrong --root is refused here, where the message can be copied.
    from compound_memory.app.console.launch import run_console

    def open_workspace() -> "Workspace":
        from compound_memory.core.store.workspace import Workspace

        return Workspace.open(args.root, actor=args.reviewer)

    return run_console(open_workspace)
