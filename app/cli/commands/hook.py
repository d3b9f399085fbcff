"""`hook`. It always exits 0, since an agent may take any other code as an order to block the prompt."""

import argparse
import os
import sys
from contextlib import suppress

from compound_memory.app.agent.hooks import answer
from compound_memory.app.agent.project import was_named
from compound_memory.app.cli.output import note
from compound_memory.core.activation.providers import EVENTS, PROVIDERS
from compound_memory.core.errors import CompoundMemoryError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("event", choices=EVENTS, help="a session's start, a prompt, or a session's end")
    parser.add_argument("--provider", required=True, choices=list(PROVIDERS), help="the agent that sends the input")


def run(args: argparse.Namespace) -> int:
    try:
        answer(args.event, PROVIDERS[args.provider], args.root, root_is_named=was_named(args.root))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or the flush at exit fails too.
    except Exception as error:
        cause = error.message if isinstance(error, CompoundMemoryError) else type(error).__name__
        with suppress(OSError):
            note(f"compound-memory skipped this hook: {cause}")
    return 0
