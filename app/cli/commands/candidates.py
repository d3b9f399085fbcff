"""`candidates list`, `show`, `extract`, `propose` and `edit`: the commands that decide nothing."""

import argparse

from compound_memory.app.cli.commands.review import QUEUE_HEADER, queue_row
from compound_memory.app.cli.listing import (
    add_limit,
    brief,
    count,
    limit_of,
    name_of,
    print_list,
    print_table,
    snapshot_of,
    workspace_of,
)
from compound_memory.app.cli.operating import ProgressLine, print_counts
from compound_memory.app.cli.output import print_json, say
from compound_memory.core.candidates.extraction.model import TYPES
from compound_memory.core.candidates.inspection import show_candidate
from compound_memory.core.candidates.model import STATES
from compound_memory.core.candidates.proposals import SCOPES, propose, reword
from compound_memory.core.candidates.queue import list_candidates
from compound_memory.core.upkeep.extracting import extract_candidates


def configure_list(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--state", choices=STATES, help="only this state (default: all, pending first)")
    parser.add_argument("--reveal", action="store_true", help="also print each claim and its evidence")
    add_limit(parser)


def run_list(args: argparse.Namespace) -> int:
    return print_list(
        args,
        list_candidates(snapshot_of(args), args.state, limit_of(args), args.reveal),
        (*QUEUE_HEADER, *["CLAIM"] * args.reveal),
        lambda item: (*queue_row(item), *([item["assertion"]] if args.reveal else [])),
        "No such candidates. `compound-memory sessions sync` looks for more.",
    )


def configure_show(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("candidate", metavar="ID[@VERSION]")


def run_show(args: argparse.Namespace) -> int:
    shown = show_candidate(snapshot_of(args), args.candidate)
    if args.json:
        print_json(shown)
        return 0
    print_table([QUEUE_HEADER, queue_row(shown)])
    say(f"\n{shown['assertion']}")
    if shown["warnings"]:
        say(f"\nwarnings: {', '.join(shown['warnings'])}")
    for context in shown["context"]:
        say(f"\nfrom {context['source']}{'' if context['verified'] else ' (unverified)'}:")
        for turn in context["turns"]:
            words = turn["before"] + (f">>> {turn['quote']} <<<" if turn["quote"] else "") + turn["after"]
            say(f"  {turn['role']}:\n" + "\n".join(f"  | {line}" for line in words.split("\n")))
    for rival in shown["rivals"]:
        say(f"\n{rival['relation']} {rival['kind']} {brief(rival['ref'])} ({rival['state']}):\n  {rival['text']}")
    return 0


def configure_extract(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources", nargs="*", metavar="SOURCE", help="a session, preserved file or folder, or registered output"
    )
    parser.add_argument("--model-command", metavar="COMMAND", help="also ask this command, such as 'claude -p'")
    parser.add_argument("--timeout", type=count, metavar="SECONDS", help="for each answer of the model (default: 120)")
    parser.add_argument("--offline", action="store_true", help="do not ask the model that your settings name")


def run_extract(args: argparse.Namespace) -> int:
    with ProgressLine() as progress:
        result = extract_candidates(
            workspace_of(args),
            [name_of(args, name) for name in args.sources],
            command=args.model_command,
            timeout=args.timeout,
            offline=args.offline,
            progress=progress,
        )
    (print_json if args.json else print_counts)(result)
    return 0


def configure_propose(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", metavar="TEXT", help="one self-contained claim")
    parser.add_argument("--type", choices=TYPES, default="decision", metavar="TYPE", help=", ".join(TYPES))
    parser.add_argument("--scope", choices=SCOPES, default="workspace", help="this project, or all of yours (agent)")
    parser.add_argument("--quote", help="the words that support it; a synced transcript can verify them")


def run_propose(args: argparse.Namespace) -> int:
    result = propose(workspace_of(args), " ".join(args.text), type=args.type, scope=args.scope, quote=args.quote)
    if args.json:
        print_json(result)
    else:
        name = result["knownAs"] or f"{brief(result['candidateId'])}@{result['version']}"
        say(f"{name}: {result['message']}")
    return 0


def configure_edit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("candidate", metavar="ID@VERSION")
    parser.add_argument("text", nargs="+", metavar="TEXT", help="the new wording")


def run_edit(args: argparse.Namespace) -> int:
    candidate = reword(workspace_of(args), args.candidate, " ".join(args.text))
    if args.json:
        version = {"candidateId": candidate.candidate_id, "version": candidate.version, "state": candidate.state}
        print_json({"schemaVersion": "compound-memory.proposal.v1", "status": "ok"} | version)
    else:
        say(f"{candidate.label} is {candidate.state}.")
    return 0
