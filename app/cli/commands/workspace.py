"""`use`, `publish`, `maintain` and `repair`."""

import argparse

from compound_memory.app.cli.arguments import (
    add_queue_flags,
    path_of,
    queue_limit_of,
)
from compound_memory.app.cli.operating import operate
from compound_memory.app.cli.parsing import Commands
from compound_memory.core.agents.providers import PROVIDERS
from compound_memory.core.service import Service
from compound_memory.core.service.results import MAX_QUEUE_LIMIT


def register(commands: Commands) -> None:
    parser = commands.add_operation(
        "use", run_use, "Set memory up in this project, and connect your agents to it.", "--provider claude"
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
    parser.add_argument("--remove", action="store_true", help="disconnect the agents, and say what stays")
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

    parser = commands.add_operation(
        "publish", run_publish, "Keep the team's facts in a rules file, and adopt edits made there.", "AGENTS.md"
    )
    parser.add_argument("files", nargs="*", metavar="FILE", help="a Markdown file to add (at first: AGENTS.md)")
    parser.add_argument("--remove", action="store_true", help="take the rules out of these files, or out of all")
    parser.add_argument("--rewrite", action="store_true", help="drop the edits made by hand instead of adopting them")

    parser = commands.add_operation("maintain", run_maintain, "Preview upkeep, and index pending outputs.", "--dry-run")
    add_queue_flags(parser, MAX_QUEUE_LIMIT)
    parser.add_argument("--reclaim", action="store_true", help="free the disk that the private store can spare")

    commands.add_operation("repair", run_repair, "Restore lost records, and rebuild the files that are made from them.")


def run_use(service: Service, args: argparse.Namespace) -> int:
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


def run_publish(service: Service, args: argparse.Namespace) -> int:
    files = [path_of(service, name) for name in args.files]
    return operate(args, service.records.publish(files, remove=args.remove, rewrite=args.rewrite, reason=args.reason))


def run_maintain(service: Service, args: argparse.Namespace) -> int:
    if args.reclaim:
        return operate(args, service.health.reclaim(reason=args.reason))
    return operate(args, service.health.maintain(queue_limit_of(args), reason=args.reason))


def run_repair(service: Service, args: argparse.Namespace) -> int:
    return operate(args, service.health.repair(reason=args.reason))
