"""`line add`, `scope`, `move`, `mend`, `pull`, `list` and `retire`."""

import argparse

from compound_memory.app.cli.arguments import (
    add_allow_flagged,
    add_limit,
    limit_of,
    path_of,
    source_ref_of,
)
from compound_memory.app.cli.extracting import add_max_calls, add_with, ask_to_go_on, is_on_a_terminal, print_cost
from compound_memory.app.cli.listing import (
    print_list,
)
from compound_memory.app.cli.operating import ProgressLine, operate
from compound_memory.app.cli.parsing import Commands
from compound_memory.app.cli.scoping import add_scope_flags, given_scope
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service import Service
from compound_memory.core.service.results import ListedFact, Scope


def register(commands: Commands) -> None:
    parser = commands.add_operation(
        "line add", run_add, "Add facts that you vouch for directly.", '"The API listens on 8080."'
    )
    parser.add_argument("text", nargs="*", metavar="TEXT", help="one fact, of at most 500 characters")
    add_allow_flagged(parser)
    parser.add_argument("--from", dest="file", metavar="FILE", help="a file with one fact a line")
    parser.add_argument(
        "--source-ref", metavar="REF", help="where it comes from: a path in the project, a URL or a note"
    )
    parser.add_argument("--replaces", metavar="HANDLE", help="reword this fact, keeping its quotes and scope")
    whose = parser.add_mutually_exclusive_group()
    whose.add_argument("--personal", action="store_true", default=None, help="for you alone, kept outside git")
    whose.add_argument(
        "--share-private",
        dest="personal",
        action="store_false",
        default=None,
        help="give the team a private file's lines",
    )
    add_scope_flags(parser)

    parser = commands.add_operation(
        "line scope",
        run_scope,
        "Change when facts apply. What you leave out stays.",
        "lm_4be1 --path 'db/**' --when 'adding a migration'",
    )
    parser.add_argument("handles", nargs="*", metavar="HANDLE", help="with --suggest, by default all that are unseen")
    add_scope_flags(parser)
    parser.add_argument("--no-always", dest="always", action="store_false", default=None, help="end --always")
    parser.add_argument("--no-finishing", dest="finishing", action="store_false", default=None, help="end --finishing")
    parser.add_argument("--clear", action="store_true", help="remove all of the scope that is not given here")
    parser.add_argument("--drop-unmatched", action="store_true", help="remove the paths that match no file")
    parser.add_argument("--suggest", action="store_true", help="have your model propose timing and checks")
    add_with(parser)
    add_max_calls(parser)
    parser.add_argument(
        "--leave-out", action="append", default=[], metavar="HANDLE", help="decline this fact's suggestions; repeatable"
    )

    parser = commands.add_operation(
        "line move", run_move, "Give personal facts to the team, or make the team's yours.", "lm_my4be1 --to team"
    )
    parser.add_argument("handles", nargs="+", metavar="HANDLE")
    parser.add_argument("--to", choices=("team", "personal"), required=True, help="whose they become")

    parser = commands.add_operation(
        "line mend", run_mend, "Give facts the headings, scopes and new words that their rules files have.", "lm_4be1"
    )
    parser.add_argument("handles", nargs="*", metavar="HANDLE", help="default: each lost-context and changed-rule")

    parser = commands.add_operation(
        "line pull", run_pull, "Take another project's facts, or follow what it has changed.", "../company-rules"
    )
    parser.add_argument("folder", metavar="FOLDER", help="a checkout of that project")
    parser.add_argument("--allow-older", action="store_true", help="follow a checkout that is behind the last pull")
    add_allow_flagged(parser)

    parser = commands.add("line list", run_list, "List facts.", "--all")
    parser.add_argument("--all", action="store_true", help="retired facts too")
    parser.add_argument("--as-of", metavar="DATE", help="as they stood at the end of that day (UTC), or at that time")
    add_limit(parser)

    parser = commands.add_operation(
        "line retire", run_retire, "Archive a fact, or supersede it with --by.", "lm_4be1 --by lm_77c0"
    )
    parser.add_argument("handles", nargs="+", metavar="HANDLE")
    parser.add_argument("--by", metavar="HANDLE", help="the fact that replaces it")


def run_add(service: Service, args: argparse.Namespace) -> int:
    if bool(args.text) == bool(args.file):
        raise CompoundMemoryError("USAGE", "Give the fact's text or --from FILE, one of the two.")
    texts = [" ".join(args.text)] if args.text else []
    file, source_ref = path_of(service, args.file) if args.file else None, source_ref_of(service, args.source_ref)
    scope = given_scope(args)
    if not args.replaces:
        return operate(
            args,
            service.facts.add(
                texts, source_ref=source_ref, file=file, reason=args.reason, scope=scope, personal=args.personal
            ),
        )
    if file or source_ref or any(scope.values()) or args.personal is not None:
        raise CompoundMemoryError(
            "USAGE", "--replaces takes only the new words. Change the rest with `line scope` or `line move`."
        )
    return operate(args, service.facts.edit(args.replaces, texts[0], reason=args.reason))


def run_scope(service: Service, args: argparse.Namespace) -> int:
    if args.suggest:
        return _run_suggest(service, args)
    if args.using or args.leave_out or args.max_calls is not None:
        raise CompoundMemoryError("USAGE", "--with, --max-calls and --leave-out go with --suggest.")
    if not args.handles:
        raise CompoundMemoryError("USAGE", "Name the facts to change. `compound-memory line list` has their handles.")
    options = {name: getattr(args, name) for name in ("clear", "drop_unmatched", "reason")}
    return operate(args, service.facts.scope(args.handles, given_scope(args), **options))


def _run_suggest(service: Service, args: argparse.Namespace) -> int:
    if given_scope(args) or args.clear or args.drop_unmatched:
        raise CompoundMemoryError("USAGE", "--suggest takes no scope of yours. Set that in a run of its own.")
    model = {"using": args.using, "max_calls": args.max_calls}
    ask = not (args.confirm or args.dry_run)
    if (args.dry_run and not args.json) or (ask and is_on_a_terminal(args)):
        cost = service.facts.suggestion_cost(args.handles, **model)
        if cost["callsNeeded"]:
            print_cost(cost, "Facts")
        if ask and cost["recipient"] and cost["calls"] > 1:
            ask_to_go_on()
    with ProgressLine() as progress:
        pending = service.facts.suggest(
            args.handles, **model, ask=ask, left_out=args.leave_out, progress=progress, reason=args.reason
        )
    return operate(args, pending)


def run_move(service: Service, args: argparse.Namespace) -> int:
    return operate(args, service.facts.move(args.handles, personal=args.to == "personal", reason=args.reason))


def run_mend(service: Service, args: argparse.Namespace) -> int:
    return operate(args, service.facts.mend(args.handles, reason=args.reason))


def run_pull(service: Service, args: argparse.Namespace) -> int:
    folder = path_of(service, args.folder)
    return operate(args, service.facts.pull(folder, allow_older=args.allow_older, reason=args.reason))


def run_list(service: Service, args: argparse.Namespace) -> int:
    return print_list(
        args,
        service.facts.listed(retired=args.all, limit=limit_of(args), as_of=args.as_of),
        ("HANDLE", "STATUS", "FACT"),
        _row,
        "There were no facts then."
        if args.as_of
        else "No facts yet. Approve some in `compound-memory console`, or use `line add`.",
    )


def run_retire(service: Service, args: argparse.Namespace) -> int:
    return operate(args, service.facts.retire(args.handles, by=args.by, reason=args.reason))


def _row(fact: ListedFact) -> tuple[str, ...]:
    scope = Scope.from_json(fact).in_words()
    status = f"{fact['status']}, mine" if fact["personal"] else fact["status"]
    return fact["handle"], status, f"{fact['value']} [{scope}]" if scope else fact["value"]
