"""`use`."""

import argparse

from compound_memory.app.cli.operating import operate
from compound_memory.app.cli.parsing import Commands
from compound_memory.core.activation.providers import PROVIDERS
from compound_memory.core.service import Service


def register(commands: Commands) -> None:
    parser = commands.add_operation(
        "use", run, "Set a workspace up, adopt AIWG's data, and wire up agents.", "--provider claude"
    )
    parser.add_argument("addon", nargs="?", metavar="ADDON", help="the add-on to activate (default: compound-memory)")
    parser.add_argument(
        "--provider",
        action="append",
        default=[],
        choices=list(PROVIDERS),
        help="give this agent the skill, the MCP server and the hooks; may be repeated",
    )
    parser.add_argument(
        "--local", action="store_true", help="with claude: also wire your own settings, which it reads from a subfolder"
    )
    parser.add_argument("--remove", action="store_true", help="take the providers' wiring out again; memory stays")
    parser.add_argument(
        "--extractor",
        nargs="?",
        const="auto",
        metavar="NAME",
        help="let your model read this project: claude, codex or gemini, each with an optional :MODEL; "
        "ollama:MODEL; or off (default: one found)",
    )
    parser.add_argument("--daily-calls", type=int, metavar="N", help="that model's cap (default: 30)")
    parser.add_argument(
        "--semantic",
        nargs="?",
        const=True,
        default=False,
        metavar="FOLDER",
        help="let hooks also match by meaning, with a model that is downloaded, or taken from FOLDER",
    )


def run(service: Service, args: argparse.Namespace) -> int:
    pending = service.setup.use(
        args.addon,
        args.provider,
        remove=args.remove,
        local=args.local,
        extractor=args.extractor,
        daily_calls=args.daily_calls,
        semantic=args.semantic,
        reason=args.reason,
    )
    return operate(args, pending)
