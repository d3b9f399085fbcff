"""`hook`. The form that `use` registers is answered by `main`, before any parser is built."""

import argparse

from compound_memory.app.agent.hooks import answer
from compound_memory.app.cli.parsing import Commands
from compound_memory.core.activation.moments import MOMENTS
from compound_memory.core.activation.providers import PROVIDERS
from compound_memory.core.service import Service


def register(commands: Commands) -> None:
    parser = commands.add("hook", run, "Answer an agent's hook.", "prompt --provider claude")
    parser.add_argument("event", choices=list(MOMENTS), help="the moment in the agent's session")
    parser.add_argument("--provider", required=True, choices=list(PROVIDERS), help="the agent that sends the input")


def run(service: Service, args: argparse.Namespace) -> int:
    return answer(args.event, args.provider, args.root or None)
