"""`mcp`."""

import argparse
import os
import sys

from compound_memory.app.agent.opening import answer_opening
from compound_memory.app.cli.parsing import Commands
from compound_memory.core.activation.providers import PLAIN_VARIABLE
from compound_memory.core.service import Service


def register(commands: Commands) -> None:
    parser = commands.add("mcp", run, "Serve agents over MCP on stdio.")
    parser.add_argument("--plain", action="store_true", help=f"give results as text only, as {PLAIN_VARIABLE}=1 does")


def run(service: Service, args: argparse.Namespace) -> int:
    with open(sys.stdin.fileno(), encoding="utf-8", errors="replace", closefd=False) as incoming:
        if first_lines := answer_opening(incoming, sys.stdout):
            from compound_memory.app.agent.server import build_server, take_over

            plain = args.plain or os.environ.get(PLAIN_VARIABLE) == "1"
            server = build_server(service.project_of_server(), os.environ, plain=plain)
            take_over(server, first_lines, incoming, sys.stdout)
    return 0
