"""How long an agent waits for a hook: whole processes that take turns, so that the ratios hold on a busy machine.

Usage: python tests/benchmarks/hook_speed.py [DATA_FOLDER] [--model FOLDER] [--before PROGRAM] [--only PART]

With DATA_FOLDER, the 1,000 pages are `retrieval/aws-1000.tar.xz`; without it they are generated.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

import recall_speed
import scale
from hook_rig import Project, added, caught_up, scratch_home, store_of, use_encoder
from support import COMMAND

from compound_memory.core.facts.facts import handle_for, load_facts
from compound_memory.core.facts.scopes import stage_scope
from compound_memory.core.service import Service
from compound_memory.core.text.scope import Scope

BARE_TOOL = "import json, sqlite3, sys; json.load(sys.stdin)"
FACTS, PATTERNS = 2000, 200
# Half of these hold a pattern. A fact's number stands in for `#`.
SCOPES = [
    {"before": ["git push origin line-#"]},
    {"forbidCommand": ["npm run job-# !--dry-run"]},
    {"forbidText": ["legacy_#("], "paths": ["src/**/old-#/**"]},
    {"requireRun": ["make check-#"], "paths": ["services/part-#/**"]},
    *[{"paths": ["lib/part-#/**"]}] * 3,
    {"when": "rotating certificate #"},
]
QUIET_CALLS = {
    "reading a file": {"file_path": "src/a.py"},
    "an edit": {"file_path": "src/a.py", "old_string": "a = 1", "new_string": "a = total(1)\nb = 2"},
    "a command that looks": {"command": "git status --short && ls src"},
    "a command that acts": {"command": "cd web && npm test 2>&1 | tail -20"},
}
WIRED = {"claude": ["before"], "gemini": ["before", "tool"]}


class Race:
    def __init__(self, by_cpu=False):
        self.by_cpu = by_cpu
        self.seconds, self.replies, self.megabytes = defaultdict(list), defaultdict(int), defaultdict(int)

    def run(self, name, command, folder, sent=None, **variables):
        started, pipe = time.perf_counter(), subprocess.PIPE
        process = subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, env=os.environ | variables)
        with process:
            process.stdin.write(json.dumps(sent).encode() if sent else b"")
            process.stdin.close()
            reply = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        self.seconds[name].append(usage.ru_utime + usage.ru_stime if self.by_cpu else time.perf_counter() - started)
        assert status == 0
        self.replies[name] += "hook" in command and bool(added(reply))
        self.megabytes[name] = max(self.megabytes[name], usage.ru_maxrss / 1024)

    def hook(self, name, event, folder, sent, provider="claude", **variables):
        sent = {"cwd": str(folder), "session_id": os.urandom(8).hex(), **sent}
        self.run(name, [*COMMAND, "hook", event, "--provider", provider], folder, sent, **variables)

    def report(self, name, against):
        ours, theirs = median(self.seconds[name]), median(self.seconds[against])
        replied = f"; {self.replies[name]} of {len(self.seconds[name])} added something" * bool(self.replies[name])
        print(
            f"{name:<44}{ours * 1000:6.0f} ms, {ours / theirs:5.2f} times {against} ({theirs * 1000:.0f} ms){replied}"
        )


def pages(scratch, arguments):
    project = store_of(scratch / "pages", scale.build(scratch / "unused", 100, 0))
    project.apply("line", "add", "Invoices are rounded half to even.", "--path", "billing/**")
    project.apply("line", "add", "Sign off every change.", "--when", "committing")
    shutil.rmtree(project.root / recall_speed.WIKI, ignore_errors=True)
    questions = recall_speed.Corpus(project.root, arguments.data, 1000).questions
    project.apply("wiki", "add", recall_speed.WIKI)
    race, other = Race(), {"COMPOUND_MEMORY_HOME": str(scratch / "with-encoder")}
    plain, os.environ["COMPOUND_MEMORY_HOME"] = os.environ["COMPOUND_MEMORY_HOME"], other["COMPOUND_MEMORY_HOME"]
    use_encoder(project, arguments.model and arguments.model.resolve())
    with caught_up(project):
        os.environ["COMPOUND_MEMORY_HOME"] = plain
        twin = project.copy(scratch / "twin")
        with caught_up(twin):
            for run in range(arguments.runs):
                sent = {"prompt": questions[run % len(questions)]}
                race.run("the bare script", [sys.executable, "-c", recall_speed.BARE, sent["prompt"]], twin.root)
                race.hook("the prompt hook", "prompt", twin.root, sent)
                race.hook("with the encoder", "prompt", project.root, sent, **other)
    race.report("the prompt hook", "the bare script")
    race.report("with the encoder", "the prompt hook")
    print(f"{'its memory at most':<44}{race.megabytes['with the encoder']:6.0f} MB")


def calls(scratch, arguments):
    """All the hooks for one tool call, with nothing to say, in a session that has had its start pack."""
    project = store_of(scratch / "calls", list(dict.fromkeys(scale.build(scratch / "unused-calls", FACTS, 0))))

    def give_scopes(draft):
        for number, fact in enumerate(load_facts(draft)[: 2 * PATTERNS]):
            keys = SCOPES[number % len(SCOPES)]
            stage_scope(draft, fact.handle, Scope.from_json(json.loads(json.dumps(keys).replace("#", str(number)))))

    operation = Service(project.root).facts._operation("line.scope", None, give_scopes)
    operation.confirm(operation.preview()["operationId"])
    race, bare = Race(by_cpu=arguments.cpu), "a script that reads its input"
    with caught_up(project):
        for provider in WIRED:
            race.hook("start", "start", project.root, {"session_id": provider}, provider=provider)
        for _ in range(arguments.runs):
            for name, given in QUIET_CALLS.items():
                race.run(bare, [sys.executable, "-c", BARE_TOOL], project.root, given)
                for provider, events in WIRED.items():
                    row, sent = f"{provider}, {name}", {"session_id": provider, "tool_input": given}
                    for event in events:
                        race.hook(row, event, project.root, sent, provider=provider)
                    race.seconds[row][-len(events) :] = [sum(race.seconds[row][-len(events) :])]
    print(f"Quiet tool calls, at {FACTS} facts with {PATTERNS} patterns:")
    for name in sorted(race.seconds.keys() - {"start", bare}):
        race.report(name, bare)


def changes(scratch, arguments):
    rounds = max(3, arguments.runs // 8)
    facts = list(dict.fromkeys(scale.build(scratch / "unused-too", FACTS, 0)))[: FACTS - 3 * rounds]
    project, race, sent = store_of(scratch / "facts", facts), Race(by_cpu=True), {"prompt": facts[0]}
    project.commit()
    teammate = project.copy(scratch / "teammate")
    with caught_up(project):
        for number in range(rounds):
            race.hook("a warm one", "prompt", project.root, sent)
            project.git("switch", "-qc", f"own-{number}")
            project.add(f"Our queue number {number} is drained by hand.")
            race.hook("after adding a fact", "prompt", project.root, sent)
            project.commit()
            project.git("switch", "-q", "-")
            race.hook("after a branch switch", "prompt", project.root, sent)
            project.git("worktree", "add", "-q", scratch / f"tree-{number}", f"own-{number}")
            race.hook("in a new worktree", "prompt", scratch / f"tree-{number}", sent)
            till, known = f"Their till {number} is counted daily.", facts[1 + 3 * number :]
            for name, prompt, words in (
                ("a fact about something else", facts[0], ("add", f"Their ledger {number} is closed on Fridays.")),
                ("the fact that it asks for", "till counted?", ("add", till, "--path", "tills/**")),
                ("a retirement", known[0], ("retire", handle_for(known[0]))),
                ("a rewording", known[1], ("add", f"As a rule: {known[1]}", "--replaces", handle_for(known[1]))),
                ("a new scope", known[2], ("scope", handle_for(known[2]), "--forbid-command", f"job-{number}")),
            ):
                teammate.apply("line", *words)
                teammate.commit()
                project.git("pull", "-q", "--ff-only", teammate.root)
                race.hook(f"after pulling {name}", "prompt", project.root, {"prompt": prompt})
                subprocess.run([*COMMAND, "context", "index"], cwd=project.root, capture_output=True, check=True)
                race.hook("a warm one", "prompt", project.root, {"prompt": prompt})
    print(f"The first prompt, at {len(facts)} facts:")
    for name in list(race.seconds)[1:]:
        race.report(name, "a warm one")


def index(scratch, arguments):
    project, race = Project(scratch / "index"), Race()
    shutil.rmtree(project.root / recall_speed.WIKI, ignore_errors=True)
    recall_speed.Corpus(project.root, arguments.data, 1000)
    programs = {"the first index of 1,000 pages": COMMAND, "before": [arguments.before.absolute()]}
    for name, command in [*programs.items()] * 3:
        for file in project.private.glob("index-*"):
            file.unlink()
        race.run(name, [*command, "context", "--json", "index"], project.root)
    race.report(*programs)


def main():
    parts = {part.__name__: part for part in (pages, calls, changes, index)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--model", type=Path, help="a copy of the encoder; without it, one is downloaded")
    parser.add_argument("--before", type=Path, help="another release's compound-memory, for the first index")
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--cpu", action="store_true", help="time tool calls by CPU, for a busy machine")
    parser.add_argument("--runs", type=int, default=40)
    arguments = parser.parse_args()
    with scratch_home() as scratch:
        for name, part in parts.items():
            if arguments.only in (None, name) and (name != "index" or arguments.before):
                part(scratch, arguments)


if __name__ == "__main__":
    main()
