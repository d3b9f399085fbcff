"""`mcp`."""

import argparse
import os

from compound_memory.app.agent.project import first_project, was_named
from compound_memory.core.activation.providers import PROVIDERS


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no flags of its own."""


def run(args: argparse.Namespace) -> int:
    from compound_memory.app.agent.server import build_server  # The SDK takes a second to import.

    # An agent may start its servers outside the project, and name the project in a variable.
    told = [os.environ.get(provider.project_variable or "") for provider in PROVIDERS.values()]
    root = args.root if was_named(args.root) else first_project([args.root, *told]) or args.root
    build_server(root, os.environ).run()
    return 0
