"""The other front doors: `console`, `demo`, `mcp` and `hook`.

The `hook` that `use` registers is answered by `main`, before any parser is built.
"""

import argparse
import os
import shlex
import sys
import tempfile
from pathlib import Path

from compound_memory.app.cli.main import main
from compound_memory.app.cli.output import print_json, say
from compound_memory.app.cli.parsing import Commands
from compound_memory.app.demo.material import TASK
from compound_memory.core.agents.moments import MOMENTS
from compound_memory.core.agents.providers import PLAIN_VARIABLE, PROVIDERS
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service import Service


def register(commands: Commands) -> None:
    commands.add("console", open_console, "Open the review console (also what no command does).")

    parser = commands.add("demo", run_demo, "Build a sample project and open the console on it.")
    parser.add_argument("folder", nargs="?", metavar="DIR", help="a new or empty folder (default: a temporary one)")

    parser = commands.add("mcp", run_mcp, "Serve agents over MCP on stdio.")
    parser.add_argument("--plain", action="store_true", help=f"give results as text only, as {PLAIN_VARIABLE}=1 does")

    parser = commands.add("hook", run_hook, "Answer an agent's hook.", "prompt --provider claude")
    parser.add_argument("event", choices=list(MOMENTS), help="the moment in the agent's session")
    parser.add_argument("--provider", required=True, choices=list(PROVIDERS), help="the agent that sends the input")


def open_console(service: Service, args: argparse.Namespace) -> int:
    if args.json or not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        cause = "prints no JSON" if args.json else "needs a terminal"
        advice = "`compound-memory review` lists the queue and the findings; `compound-memory --help` has the rest."
        raise CompoundMemoryError("NO_TERMINAL", f"The console {cause}. {advice}")
    service.locate()  # A wrong --root is refused here, where the message can be copied.
    from compound_memory.app.console.launch import run_console

    return run_console(service)


def run_demo(service: Service, args: argparse.Namespace) -> int:
    from compound_memory.app.demo.build import build_demo

    demo = build_demo(Path(args.folder or Path(tempfile.mkdtemp(prefix="compound-memory-demo-"), "parcelpost")))
    if args.json:
        print_json({"schemaVersion": "compound-memory.demo.v1", "status": "ok", "root": str(demo.root)})
        return 0
    code = 0
    if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
        from compound_memory.app.console.launch import run_console

        code = run_console(demo)
    else:
        _tour(demo)
    say(f"The demo is in {demo.root}. Open it with: compound-memory --root {shlex.quote(str(demo.root))}")
    return code


def _tour(demo: Service) -> None:
    handle = demo.facts.listed()["items"][-1]["handle"]
    stops = {
        "Three agent sessions and a few documents went in.": ["status"],
        "Candidates wait for a person, and so do findings. Lists never show their text.": ["review"],
        "An agent gets only what was approved: quoted, cited and within a budget.": ["context", *TASK.split()],
        "Every fact says who approved it, on which words, and what it reached.": ["why", handle[:11]],
        "Every change has a receipt, and can be undone.": ["log", "--limit", "5"],
    }
    for caption, words in stops.items():
        say(f"# {caption}\n$ compound-memory {' '.join(words)}")
        main([*words, "--root", str(demo.root)])
        say()


def run_mcp(service: Service, args: argparse.Namespace) -> int:
    from compound_memory.app.agent.opening import answer_opening

    with open(sys.stdin.fileno(), encoding="utf-8", errors="replace", closefd=False) as incoming:
        if first_lines := answer_opening(incoming, sys.stdout):
            from compound_memory.app.agent.server import build_server, take_over

            plain = args.plain or os.environ.get(PLAIN_VARIABLE) == "1"
            server = build_server(service.project_of_server(), os.environ, plain=plain)
            take_over(server, first_lines, incoming, sys.stdout)
    return 0


def run_hook(service: Service, args: argparse.Namespace) -> int:
    from compound_memory.app.agent.hooks import answer

    return answer(args.event, args.provider, args.root or None)
