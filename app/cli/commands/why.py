"""`why`."""

import argparse

from compound_memory.app.cli.listing import brief, minute, name_of, snapshot_of
from compound_memory.app.cli.output import print_json, say
from compound_memory.core.store.models import Json
from compound_memory.core.upkeep.lineage import why


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ref", metavar="REF", help="a fact's handle, an entry's id or key, a page, or an output")


def run(args: argparse.Namespace) -> int:
    answer = why(snapshot_of(args), name_of(args, args.ref))
    (print_json if args.json else _print)(answer)
    return 0


def _print(answer: Json) -> None:
    say(f"{answer['kind']} {answer['ref']}: {answer['state']}")
    if answer["text"]:
        say(f"  {answer['text']}")
    if answer["verified"]:
        reason = f": {answer['reason']}" if answer["reason"] else "."
        say(f"\nApproved by {answer['approvedBy'] or 'an unnamed reviewer'} on {minute(answer['approvedAt'])}{reason}")
    else:
        say("\nNo receipt vouches for it as it is now.")
    sections = {
        "Words": [_quote(quote) for quote in answer["evidence"]],
        "Sources": answer["sources"],
        "Replaced": answer["replaced"],
        "Replaced by": [answer["replacedBy"]] if answer["replacedBy"] else [],
        "History": [
            f"{minute(event['at'])}  {brief(event['operationId'])}  "
            f"{event['operation']} by {event['reviewer']}: {event['state']}"
            for event in answer["history"]
        ],
        "Packs that carried it": [f"{brief(pack['id'])}  {minute(pack['servedAt'])}" for pack in answer["packs"]],
        "Outputs made from those": [f"{output['locator']}  {output['ref']}" for output in answer["outputs"]],
    }
    for title, lines in sections.items():
        if lines:
            say(f"\n{title}:\n" + "\n".join(f"  {line}" for line in lines))


def _quote(quote: Json) -> str:
    remark = "" if quote["available"] else "; the full evidence is elsewhere" if quote["verified"] else "; unverified"
    return f'"{" ".join(quote["quote"].split())}"  ({quote["role"]}, {quote["source"]}{remark})'
