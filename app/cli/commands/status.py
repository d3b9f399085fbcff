"""`status`."""

import argparse

from compound_memory.app.cli.listing import print_table, workspace_of
from compound_memory.app.cli.output import print_json, say
from compound_memory.app.cli.queue_flags import add_queue_flags, check_queue_flags
from compound_memory.core.store.models import Json
from compound_memory.core.upkeep.status import status

configure = add_queue_flags


def run(args: argparse.Namespace) -> int:
    check_queue_flags(args)
    report = status(workspace_of(args).snapshot(), args.limit)
    if args.json:
        print_json(report)
    else:
        _print(report)
    return 0 if report["status"] == "ready" else 1


def _print(report: Json) -> None:
    line, wiki, queue, outputs = (report[name] for name in ("lineMemory", "wiki", "review", "outputs"))
    others = {"deferred": "deferred", "acceptedNotPromoted": "accepted and not promoted", "invalid": "invalid"}
    waiting = "".join(f", {queue[name]:,} {label}" for name, label in others.items() if queue[name])
    say(f"{report['root']}: {report['status']}")
    print_table(
        [
            ("facts", f"{line['facts']:,} of {line['maxFacts']:,}, views {line['integrity']}"),
            ("canonical", f"{report['canonical']['entries']:,} active"),
            ("wiki", f"{wiki['pages']:,} page(s)" + ", index stale" * wiki["stale"]),
            ("outputs", f"{outputs['registered']:,} registered, {outputs['pending']:,} pending"),
            ("sessions", f"{report['sessions']:,}"),
            ("candidates", f"{queue['pending']:,} pending{waiting}"),
        ]
    )
    problems = [f"{item['id']} is not available." for item in report["dependencies"] if not item["available"]]
    problems += [failure["detail"] for failure in report["integrityFailures"]]
    problems += [line["detail"]] * (line["integrity"] == "repairable") + report["warnings"]
    problems += [
        f"The {skip['event']} hook was skipped at {skip['at']}: {skip['reason']}" for skip in report["hooks"]["skipped"]
    ]
    for problem in problems:
        say(f"! {problem}")
    if report["nextActions"]:
        say("\nNext:\n" + "\n".join(f"  {command}" for command in report["nextActions"]))
