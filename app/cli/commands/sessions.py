"""`sessions sync`, `list` and `show`."""

import argparse

from compound_memory.app.cli.listing import add_limit, count, listed, minute, path_of, print_list, snapshot_of
from compound_memory.app.cli.operating import add_confirmation, operate
from compound_memory.app.cli.output import print_json, say
from compound_memory.core.evidence.sessions import list_sessions, show_session
from compound_memory.core.upkeep.intake import plan_session_sync


def configure_sync(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="files or folders (default: this project's transcripts)"
    )
    add_confirmation(parser)


def run_sync(args: argparse.Namespace) -> int:
    return operate(args, plan_session_sync, [path_of(args, name) for name in args.paths])


configure_list = add_limit


def run_list(args: argparse.Namespace) -> int:
    return print_list(
        args,
        listed(args, "sessions", list_sessions(snapshot_of(args))),
        ("SESSION", "FORMAT", "STARTED", "HUMAN", "ASSISTANT", "FILE"),
        lambda s: (
            s["sessionId"],
            s["format"],
            minute(s["startedAt"]),
            s["humanMessages"],
            s["assistantMessages"],
            s["source"],
        ),
        "No sessions yet. Run `compound-memory sessions sync`.",
    )


def configure_show(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("session", metavar="ID")
    parser.add_argument("--limit", type=count, metavar="N", help="the first N messages (default: all)")


def run_show(args: argparse.Namespace) -> int:
    session = show_session(snapshot_of(args), args.session, args.limit)
    if args.json:
        print_json({"schemaVersion": "compound-memory.session.v1"} | session)
        return 0
    say(f"{session['sessionId']}: {session['format']}, {len(session['events']):,} of {session['total']:,} messages")
    for event in session["events"]:
        say(f"\n{event['role']}  {minute(event['at'])}")
        say("\n".join(f"  | {line}" for line in event["text"].split("\n")))
    return 0
