"""`why`."""

import argparse

from compound_memory.app.cli.arguments import (
    name_of,
)
from compound_memory.app.cli.listing import (
    brief,
    minute,
)
from compound_memory.app.cli.output import print_json, say
from compound_memory.app.cli.parsing import Commands
from compound_memory.core.service import Service
from compound_memory.core.service.results import CitedQuote, Scope, Why
from compound_memory.core.text.visible import counted


def register(commands: Commands) -> None:
    parser = commands.add("why", run, "Show where something came from, and what it influenced.", "lm_4be1")
    parser.add_argument(
        "ref", metavar="REF", help="a fact's handle, an entry's id or key, a page, an output, or a pack's id"
    )


def run(service: Service, args: argparse.Namespace) -> int:
    answer = service.records.why(name_of(service, args.ref))
    (print_json if args.json else _print_pack if answer["kind"] == "pack" else _print)(answer)
    return 0


def approver(reviewer: str, agent: str | None) -> str:
    return f"an agent ({agent}, as {reviewer})" if agent else reviewer


def _print(answer: Why) -> None:
    say(f"{answer['kind']} {answer['ref']}: {answer['state']}")
    if answer["text"]:
        say(f"  {answer['text']}")
    if scope := Scope.from_json(answer):
        say(f"  Scope: {scope}")
    if "stale" in answer:
        say(f"  Stale: {answer['stale']}")
    if answer["verified"]:
        reason = f": {answer['reason']}" if answer["reason"] else "."
        who = approver(answer["approvedBy"] or "an unnamed reviewer", answer["agent"])
        say(f"\nApproved by {who} on {minute(answer['approvedAt'])}{reason}")
    else:
        say("\nNo receipt vouches for it as it is now.")
    sections = {
        "Words": [_quote(quote) for quote in answer["evidence"]],
        "Sources": answer["sources"],
        "Replaced": answer["replaced"],
        "Replaced by": [answer["replacedBy"]] if answer["replacedBy"] else [],
        "History": [
            f"{minute(event['at'])}  {brief(event['operationId'])}  "
            f"{event['operation']} by {approver(event['reviewer'], event['agent'])}: {event['state']}"
            for event in answer["history"]
        ],
        "Packs that carried it": [f"{brief(pack['id'])}  {minute(pack['servedAt'])}" for pack in answer["packs"]],
        "Outputs made from those": [f"{output['locator']}  {output['ref']}" for output in answer["outputs"]],
    }
    _print_sections(sections)


def _print_pack(answer: Why) -> None:
    times = answer["packs"]
    served = (
        f"served {counted(len(times), 'time')}, last on {minute(times[-1]['servedAt'])}"
        if times
        else "known from an output"
    )
    say(f"pack {answer['ref']}: {served}")
    carried = [
        f"{item['locator']} ({item['state'] or 'no receipt'})\n    {item['text'] or ''}".rstrip()
        for item in answer["items"]
    ]
    outputs = [f"{output['locator']}  {output['ref']}" for output in answer["outputs"]]
    _print_sections({"Carried, as it is now": carried or ["nothing"], "Outputs made from it": outputs})


def _print_sections(sections: dict[str, list[str]]) -> None:
    for title, lines in sections.items():
        if lines:
            say(f"\n{title}:\n" + "\n".join(f"  {line}" for line in lines))


def _quote(quote: CitedQuote) -> str:
    remark = "" if quote["available"] else "; the full evidence is elsewhere" if quote["verified"] else "; unverified"
    words = f'{quote.get("under", "")} "{" ".join(quote["quote"].split())}"'.lstrip()
    return f"{words}  ({quote['role']}, {quote['source']}{remark})"
