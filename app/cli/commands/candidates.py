"""`candidates`: listing, making and deciding them."""

import argparse
from functools import partial

from compound_memory.app.cli.arguments import (
    add_allow_flagged,
    add_limit,
    count,
    limit_of,
    name_of,
)
from compound_memory.app.cli.extracting import (
    add_model_flags,
    add_with,
    ask_to_go_on,
    is_on_a_terminal,
    print_cost,
    print_spent,
)
from compound_memory.app.cli.listing import (
    QUEUE_HEADER,
    brief,
    print_list,
    print_table,
    queue_row,
)
from compound_memory.app.cli.operating import ProgressLine, operate, print_counts
from compound_memory.app.cli.output import note, print_json, say
from compound_memory.app.cli.parsing import Commands
from compound_memory.app.cli.scoping import add_scope_flags, given_scope
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service import Service
from compound_memory.core.service.results import (
    CANDIDATE_SCOPES,
    CANDIDATE_STATES,
    CANDIDATE_TYPES,
    DESTINATIONS,
    TARGETS,
    CandidateVersion,
    Extraction,
    ListedCandidate,
    Scope,
)
from compound_memory.core.text.visible import counted

_DECISIONS = {
    "accept": ("Accept candidates, and keep them where --to says.", "9f3c@1 --to line"),
    "reject": ("Reject candidates.", "9f3c@1 a01b@2"),
    "defer": ("Put candidates off until later.", "9f3c@1"),
    "reopen": ("Make deferred or rejected candidates pending again.", "9f3c@1"),
    "supersede": ("Close accepted candidates.", "9f3c@1"),
    "promote": ("Keep accepted candidates where --to says.", "9f3c@1 --to wiki"),
}
_OPTIONS = ("to", "replaces", "conflicts_with", "topic", "target", "key", "acknowledged", "share_private")


def register(commands: Commands) -> None:
    parser = commands.add("candidates list", run_list, "List candidates.", "--state pending --reveal")
    parser.add_argument("--state", choices=CANDIDATE_STATES, help="only this state (default: all, pending first)")
    parser.add_argument("--reveal", action="store_true", help="also print their words and evidence")
    add_limit(parser)

    parser = commands.add("candidates show", run_show, "Show one candidate with its evidence.", "9f3c")
    parser.add_argument("candidate", metavar="ID[@VERSION]")

    parser = commands.add(
        "candidates extract", run_extract, "Find candidates in imported sessions and documents.", "CLAUDE.md"
    )
    parser.add_argument(
        "sources", nargs="*", metavar="SOURCE", help="a session, preserved file or folder, or registered output"
    )
    add_model_flags(parser)
    parser.add_argument("--model-command", metavar="COMMAND", help="ask this program, as it is and with no cap")
    parser.add_argument("--timeout", type=count, metavar="SECONDS", help="for each answer of the model")
    parser.add_argument("--offline", action="store_true", help="ask no model")

    parser = commands.add("candidates propose", run_propose, "Make a pending candidate.", '"We use pnpm."')
    parser.add_argument("text", nargs="+", metavar="TEXT", help="one sentence that makes sense alone")
    parser.add_argument(
        "--type", choices=CANDIDATE_TYPES, default="decision", metavar="TYPE", help=", ".join(CANDIDATE_TYPES)
    )
    parser.add_argument(
        "--scope", choices=CANDIDATE_SCOPES, default="workspace", help="this project, or all of yours (agent)"
    )
    parser.add_argument("--quote", help="the words that support it; a synced transcript can verify them")
    add_scope_flags(parser, without=["always"])

    parser = commands.add("candidates edit", run_edit, "Reword a candidate as a new version.", '9f3c@1 "Use pnpm."')
    parser.add_argument("candidate", metavar="ID@VERSION")
    parser.add_argument("text", nargs="*", metavar="TEXT", help="the new wording")
    parser.add_argument("--reword", action="store_true", help="have your model write it from the words around it")
    add_with(parser)

    for action, (summary, example) in _DECISIONS.items():
        parser = commands.add_operation(f"candidates {action}", run_decision, summary, example)
        parser.add_argument("candidates", nargs="+", metavar="ID@VERSION")
        if action in ("accept", "promote"):
            _add_placement(parser, required=action == "promote")
            add_allow_flagged(parser)
        if action == "accept":
            flag = "--acknowledge-security-risk"
            parser.add_argument(flag, dest="acknowledged", action="store_true", help="accept despite its warnings")
            meaning = "among several, also accept those that name a path or symbol which the checkout lacks"
            parser.add_argument("--allow-missing", action="store_true", help=meaning)


def run_list(service: Service, args: argparse.Namespace) -> int:
    return print_list(
        args,
        service.candidates.listed(args.state, limit=limit_of(args), reveal=args.reveal),
        (*QUEUE_HEADER, "WORDS") if args.reveal else QUEUE_HEADER,
        lambda item: (*queue_row(item), *([_claim(item)] if args.reveal else [])),
        "No such candidates. `compound-memory sessions sync` looks for more.",
    )


def _claim(item: ListedCandidate) -> str:
    return item["assertion"] + (f" [missing here: {', '.join(item['missing'])}]" if item["missing"] else "")


def run_show(service: Service, args: argparse.Namespace) -> int:
    shown = service.candidates.show(args.candidate)
    if args.json:
        print_json(shown)
        return 0
    print_table([QUEUE_HEADER, queue_row(shown)])
    say(f"\n{shown['assertion']}")
    if applies := Scope.from_json(shown):
        say(f"applies: {applies}")
    for line in service.triage.past_pauses(shown):
        say(f"    {line}")
    if shown["missing"]:
        say(f"missing here: {', '.join(shown['missing'])}")
    if shown["personal"]:
        say("proposed as yours: --to personal")
    if shown["privateSource"]:
        say(f"private: from {shown['privateSource']}")
    if shown["warnings"]:
        say(f"\nwarnings: {', '.join(shown['warnings'])}")
    for context in shown["context"]:
        day = f", {context['at'][:10]}" if context["at"] else ""
        say(f"\nfrom {context['source']}{day}{'' if context['verified'] else ' (unverified)'}:")
        for turn in context["turns"]:
            words = turn["before"] + (f">>> {turn['quote']} <<<" if turn["quote"] else "") + turn["after"]
            say(f"  {turn['role']}:\n" + "\n".join(f"  | {line}" for line in words.split("\n")))
    for rival in shown["rivals"]:
        say(f"\n{rival['relation']} {rival['kind']} {brief(rival['ref'])} ({rival['state']}):\n  {rival['text']}")
    return 0


def run_extract(service: Service, args: argparse.Namespace) -> int:
    extract = partial(
        service.candidates.extract,
        [name_of(service, name) for name in args.sources],
        using=args.using,
        command=args.model_command,
        timeout=args.timeout,
        max_calls=args.max_calls,
        offline=args.offline,
    )
    if args.dry_run:
        (print_json if args.json else _print_cost)(extract(dry_run=True))
        return 0
    if is_on_a_terminal(args) and (cost := extract(dry_run=True))["recipient"] and cost["calls"]:
        _print_cost(cost)
        ask_to_go_on()
    with ProgressLine() as progress:
        result = extract(progress=progress)
    if args.json:
        print_json(result)
        return 0
    if result["model"]:
        set_aside = sum(failure["source"].startswith("session_") for failure in result["failed"])
        past_limit = result["waitingSessions"] - set_aside
        print_spent(result, counted(past_limit, "session") if past_limit > 0 else "")
    print_counts(result)
    for words in result["notes"]:
        note(words)
    return 0


def _print_cost(cost: Extraction) -> None:
    print_cost(cost, f"{counted(cost['waitingSessions'], 'session')}, newest first,")


def run_propose(service: Service, args: argparse.Namespace) -> int:
    result = service.candidates.propose(
        " ".join(args.text), type=args.type, scope=args.scope, quote=args.quote, applies=given_scope(args)
    )
    if args.json:
        print_json(result)
    else:
        name = result["knownAs"] or _label(result)
        say(f"{name}: {result['message']}")
    return 0


def run_edit(service: Service, args: argparse.Namespace) -> int:
    by_model = args.reword or args.using
    if bool(args.text) == bool(by_model):
        raise CompoundMemoryError("USAGE", "Give the new wording or --reword, one of the two.")
    if by_model:
        candidate = service.candidates.reword_by_model(args.candidate, using=args.using)
    else:
        candidate = service.candidates.edit(args.candidate, " ".join(args.text))
    if args.json:
        print_json(candidate)
    else:
        say(f"{_label(candidate)} is {candidate['state']}.")
        if by_model:
            say(service.candidates.show(_label(candidate))["assertion"])
    return 0


def run_decision(service: Service, args: argparse.Namespace) -> int:
    given = {name: value for name in _OPTIONS if (value := getattr(args, name, None))}
    scope = given_scope(args)
    if any(scope.values()) or getattr(args, "no_scope", False):
        given["scope"] = scope
    action = args.command.split()[1]
    in_bulk = action == "accept" and len(set(args.candidates)) > 1 and not args.allow_missing
    return operate(
        args, service.candidates.decide(action, args.candidates, reason=args.reason, in_bulk=in_bulk, **given)
    )


def _add_placement(parser: argparse.ArgumentParser, required: bool) -> None:
    parser.add_argument(
        "--to",
        choices=DESTINATIONS,
        required=required,
        help="line: a team fact; personal: yours; canonical: an entry; self, operator: for all your projects",
    )
    parser.add_argument(
        "--replaces", action="append", metavar="REF", help="a fact, entry or candidate that it supersedes"
    )
    parser.add_argument("--conflicts-with", action="append", metavar="REF", help="a fact or entry that it disputes")
    parser.add_argument("--topic", help="with --to wiki: the page (default: by the candidate's type)")
    parser.add_argument(
        "--target", choices=TARGETS, metavar="TARGET", help=f"with --to canonical: {', '.join(TARGETS)}"
    )
    parser.add_argument("--key", help="with --to canonical: the entry's key")
    parser.add_argument(
        "--share-private", action="store_true", help="share it with the team, though it is from a private file"
    )
    add_scope_flags(parser)
    parser.add_argument("--no-scope", action="store_true", help="leave out the scope that the candidate proposes")


def _label(candidate: CandidateVersion) -> str:
    return f"{brief(candidate['candidateId'] or '')}@{candidate['version']}"
