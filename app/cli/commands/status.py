"""`status`."""

import argparse

from compound_memory.app.cli.arguments import (
    add_queue_flags,
    queue_limit_of,
)
from compound_memory.app.cli.extracting import model_line
from compound_memory.app.cli.listing import (
    minute,
    print_table,
)
from compound_memory.app.cli.output import print_json, say
from compound_memory.app.cli.parsing import Commands
from compound_memory.core.service import Service
from compound_memory.core.service.results import AgentStatus, Status
from compound_memory.core.text.visible import counted


def register(commands: Commands) -> None:
    parser = commands.add("status", run, "Show health and next steps.", "--json")
    add_queue_flags(parser)


def run(service: Service, args: argparse.Namespace) -> int:
    report = service.health.status(queue_limit_of(args))
    if args.json:
        print_json(report)
    else:
        _print(report)
    return 0 if report["status"] == "ready" else 1


def _print(report: Status) -> None:
    line, wiki, queue, outputs = report["lineMemory"], report["wiki"], report["review"], report["outputs"]
    others = {
        "deferred": queue["deferred"],
        "accepted and not yet in memory": queue["acceptedNotPromoted"],
        "invalid": queue["invalid"],
    }
    waiting = "".join(f", {number:,} {label}" for label, number in others.items() if number)
    say(f"{report['root']}: {report['status']}")
    print_table(
        [
            ("facts", f"{line['facts']:,}, with room for {line['maxFacts']:,} in all"),
            ("entries", f"{report['canonical']['entries']:,}"),
            (
                "wiki",
                counted(wiki["pages"], "file")
                + (f", and {counted(wiki['inPlace'], 'document')} served in place" if wiki["inPlace"] else "")
                + (", index stale" if wiki["stale"] else ""),
            ),
            ("outputs", f"{outputs['registered']:,} registered, {outputs['pending']:,} pending"),
            ("sessions", f"{report['sessions']:,}"),
            ("candidates", f"{queue['pending']:,} pending{waiting}"),
            ("model", model_line(report["extractor"])),
            ("matching", report["matching"]),
            *((agent["name"], _wiring(agent)) for agent in report["agents"] if agent["wired"] or agent["installed"]),
        ]
    )
    problems = [f"{item['id']} is not available." for item in report["dependencies"] if not item["available"]]
    problems += [fault["detail"] for fault in report["integrityFailures"]]
    if line["integrity"] == "repairable":
        problems.append(str(line["detail"]))
    problems += report["warnings"]
    problems += [
        f"The {skip['event']} hook was skipped at {skip['at']}: {skip['reason']}" for skip in report["hooks"]["skipped"]
    ]
    problems += dict.fromkeys(line for agent in report["agents"] for line in agent["advice"])
    if failure := report["extractor"]["lastFailure"]:
        problems.append(f"The model failed at {failure['at']}: {failure['message']}")
    for problem in problems:
        say(f"! {problem}")
    if report["nextActions"]:
        say("\nNext:\n" + "\n".join(f"  {command}" for command in report["nextActions"]))


def _wiring(agent: AgentStatus) -> str:
    if not agent["wired"]:
        return f"not wired; `use --provider {agent['name']}` does that"
    runs = ", ".join(f"{event} {minute(at)}" for event, at in agent["lastRan"].items())
    return f"wired; last ran: {runs}" if runs else "wired; no hook has run"
