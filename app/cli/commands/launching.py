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
from compound_memory.core.agents.moments import MOMENTS
from compound_memory.core.agents.providers import PLAIN_VARIABLE, PROVIDERS
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service import Service
from compound_memory.core.text.visible import counted


def register(commands: Commands) -> None:
    commands.add("console", open_console, "Open the review console (also what no command does).")

    parser = commands.add("demo", run_demo, "Tour a sample project, then open the console on it.")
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
    _tour(demo)
    code = 0
    if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
        from compound_memory.app.console.launch import run_console

        say("Press Enter to open the console on it.")
        if sys.stdin.readline():
            code = run_console(demo)
    say(f"The demo is in {demo.root}. Open it with: compound-memory --root {shlex.quote(str(demo.root))}")
    return code


def _tour(demo: Service) -> None:
    from compound_memory.app.demo import build, material

    say("Parcelpost is an invented project. Its model's answers are recorded: none is asked, and none is turned on.")
    say("\n# 1. What you keep asking for comes first in the queue, and waits for your approval.")
    row = demo.waiting.queue().rows[0]
    habit = demo.candidates.show(row.key)
    say(f"{habit['assertion']}\nyou asked for this in {counted(len(row.sessions), 'session')}:")
    for evidence in habit["evidence"]:
        say(f"  > {evidence['quote']}")
    with build.as_a_new_user():
        say(f"\n# 2. An agent is about to run `{material.PUSH}`. The hook pauses it with an approved fact.")
        say(build.try_to_push(demo.root, "parcelpost-tour").rstrip())
        say("\n# 3. A change to src/carriers.py adds `timeout=None`, which a fact forbids.")
        say("$ compound-memory check --since HEAD")
        main(["check", "--since", "HEAD", "--root", str(demo.root)])
    say("\n# 4. `publish` keeps the team's facts in AGENTS.md, for agents and people without this tool.")
    say((demo.root / "AGENTS.md").read_text("utf-8"))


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
