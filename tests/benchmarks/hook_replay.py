"""Replays a project's real sessions through the hooks that `use` wires, and scores what they add.

Usage: python tests/benchmarks/hook_replay.py DATA_FOLDER [--work FOLDER] [--set FOLDER] [--explain]

A set has `sessions.tar.xz`, the project's `files.txt`, and `replay.json` with `facts[{text, paths, when}]` and
`sessions[{file, helps[{fact, by}], related}]`. With `--work`, a model times the facts, through `model_exchange.py`.

- Needs in time: the fact was in the context by record `by`. What is added to a call is read with its result.
- Off topic: facts a session, added after its start, that it neither needed nor was about.
- Size: every character added a session, against pasting the facts once as `- fact` lines.
- Pauses: calls stopped and turns sent back, a session. The recorded session goes on as it did.
"""

import argparse
import csv
import json
import os
import random
import re
import subprocess
import sys
import tarfile
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from unittest.mock import patch

sys.path.insert(0, str(Path(__file__).parent.parent))

import model_exchange
from hook_rig import scratch_home
from recorded_events import events_of
from support import Project

from compound_memory.app.agent import hooks
from compound_memory.core.guards.content import warnings_for

UNRELATED = 900
HOOKS_FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json"}
SPOKEN = ("additionalContext", "permissionDecisionReason", "reason")
RECORDED_ROOT = "/project"


def project_with(root, files, facts):
    """A checkout of empty files with the facts and their scopes, wired for both agents."""
    project = Project(root)
    for file in files:
        project.write(file, "")
    add_facts(project, [fact["text"] for fact in facts])
    handles = {item["value"]: item["handle"] for item in project.json("line", "list", "--limit", len(facts))["items"]}
    for fact in facts:
        flags = [f"--path={glob}" for glob in fact["paths"]] + ([f"--when={fact['when']}"] if fact["when"] else [])
        if flags:
            project.apply("line", "scope", handles[fact["text"]], *flags)
    for provider in HOOKS_FILES:
        project.apply("use", "--provider", provider)
    project.commit()
    return project


def add_facts(project, texts):
    project.apply("line", "add", "--from", project.write("../facts.txt", "\n".join(texts)))


def unrelated_facts(data):
    """One side of each pair of claims about other projects, so that few repeat or contradict each other."""
    texts = [json.loads(line)["a"] for line in (data / "claims/claim-pairs.jsonl").read_text("utf-8").splitlines()]
    with Path(__file__).with_name("claim_pairs.tsv").open(encoding="utf-8") as stream:
        texts += [row["a"] for row in csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE)]
    usable = [text for text in dict.fromkeys(texts) if text[0].isalpha() and not warnings_for(text)]
    return random.Random(0).sample(usable, UNRELATED)


@contextmanager
def unhurried():
    """Hooks have no deadline, so that a busy machine changes no figure, and start no catch-up."""

    class Popen(subprocess.Popen):
        def __new__(cls, command, **_):
            return None if any(str(word).endswith(".catch_up") for word in command) else super().__new__(cls)

    with patch.multiple(hooks, INPUT_BY=600, PACK_BY=600, DONE_BY=600), patch("subprocess.Popen", Popen):
        yield


def replies(project, provider, wiring, payload):
    """What each hook that is wired for this event says, and whether that pauses the agent."""
    subject = payload.get("tool_name") or payload.get("source") or ""
    for group in wiring.get(payload["hook_event_name"], ()):
        if group.get("matcher") and not re.fullmatch(group["matcher"], subject):
            continue
        for entry in group["hooks"]:
            moment = re.search(r"hook (\S+) --provider", entry["command"])[1]
            with project.write("../input.json", json.dumps(payload)).open() as stream, patch("sys.stdin", stream):
                _, printed, complaint = project.run("hook", moment, "--provider", provider)
            assert not complaint, complaint
            reply = json.loads(printed or "{}")
            said = reply | reply.get("hookSpecificOutput", {})
            if text := "".join(said.get(key, "") for key in SPOKEN):
                yield text, "permissionDecision" in said or payload["hook_event_name"] == "Stop"


def replay(project, provider, lines, session):
    """For each reply: the record with which it is read, its event, its text, and whether it is a pause."""
    wiring = json.loads((project.root / HOOKS_FILES[provider]).read_bytes())["hooks"]
    lines = [re.sub(rf"(?<![\w/.]){RECORDED_ROOT}\b", project.root.as_posix(), line) for line in lines]
    transcript, heard, with_result = project.root.parent / "transcript.jsonl", [], {}
    common = {"session_id": session, "cwd": str(project.root), "transcript_path": str(transcript)}
    for record, sent in events_of(provider, lines):
        event, payload = sent["hook_event_name"], common | sent
        if event == "UserPromptSubmit":
            transcript.write_text("\n".join(lines[:record]), "utf-8")
        if event == "PostToolUse":
            make_files(project, sent["tool_input"])
        said = list(replies(project, provider, wiring, payload))
        if any(pauses for _, pauses in said):
            # The agent repeats the call, or finishes again.
            said += replies(project, provider, wiring, payload | {"stop_hook_active": event == "Stop"})
        if event == "PreToolUse":
            with_result[sent["tool_use_id"]] = [(text, pauses) for text, pauses in said if not pauses]
            said = [(text, pauses) for text, pauses in said if pauses]
        else:
            said += with_result.pop(sent.get("tool_use_id"), ())
        heard += [(record, event, text, pauses) for text, pauses in said]
    project.git("checkout", "-q", ".")
    project.git("clean", "-qfd")
    return heard


def make_files(project, given):
    """The files that a call read or wrote exist from then on, with what it wrote."""
    patched = re.findall(r"(?m)^\*\*\* (?:Add|Update) File: (.+)", given.get("command", ""))
    for name in filter(None, [given.get("file_path"), *patched]):
        file = Path(os.path.normpath(project.root / name))
        if file.is_relative_to(project.root) and not file.is_dir() and ".git" not in file.parts:
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("a", encoding="utf-8") as stream:
                stream.write(given.get("content") or given.get("new_string") or given.get("command") or "")


def score(heard, session, facts):
    """The needs that were missed, the event that brought each off-topic fact, the characters and the pauses."""
    numbers = {fact["text"]: number for number, fact in enumerate(facts)}
    wanted = {*session["related"], *(need["fact"] for need in session["helps"])}
    starts, arrivals, off_topic = [], [], []
    for record, event, text, _ in heard:
        if event == "SessionStart":
            starts.append(record)
        for quote in re.findall(r"(?m)^> (.*)", text):
            arrivals.append((numbers.get(quote), record))
            if event != "SessionStart" and numbers.get(quote) not in wanted:
                off_topic.append(event)

    def is_met(need):
        emptied = max((record for record in starts if record <= need["by"]), default=0)
        return any(fact == need["fact"] and emptied <= record <= need["by"] for fact, record in arrivals)

    missed = [need["fact"] for need in session["helps"] if not is_met(need)]
    return missed, off_topic, sum(len(text) for _, _, text, _ in heard), sum(pauses for *_, pauses in heard)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", type=Path, help="default: DATA_FOLDER/history")
    parser.add_argument("--work", type=model_exchange.work_folder, help="where the model's prompts and answers are")
    parser.add_argument("--explain", action="store_true", help="also the missed facts, and what brought the noise")
    arguments = parser.parse_args()
    folder = arguments.set or arguments.data / "history"
    labelled = json.loads((folder / "replay.json").read_bytes())
    facts, sessions = labelled["facts"], labelled["sessions"]
    with tarfile.open(folder / "sessions.tar.xz") as archive:
        transcripts = {Path(file.name).name: archive.extractfile(file).read() for file in archive if file.isfile()}
    needs, pasted = sum(len(one["helps"]) for one in sessions), sum(len(f"- {fact['text']}\n") for fact in facts)

    def row(name, project):
        project.commit()
        scores = []
        for session in sessions:
            provider = "codex" if "codex" in session["file"] else "claude"
            lines = [line.decode() for line in transcripts[session["file"]].splitlines()]
            with unhurried():
                scores.append(score(replay(project, provider, lines, f"{name} {session['file']}"), session, facts))
        missed, off_topic, sizes, pauses = zip(*scores, strict=True)
        met = f"{needs - sum(map(len, missed))} of {needs}"
        figures = f"{mean(map(len, off_topic)):>11.1f}{mean(sizes) / pasted:>6.2f}{mean(pauses):>8.1f}"
        print(f"{name:<28}{met:>13}{figures}{mean(sizes):>12,.0f}", flush=True)
        if arguments.explain:
            events = [event for one in off_topic for event in one]
            print("  missed:", {one["file"]: lost for one, lost in zip(sessions, missed, strict=True) if lost})
            print("  off topic:", {event: events.count(event) for event in sorted(set(events))}, flush=True)

    with scratch_home() as scratch:
        project = project_with(scratch / "project", (folder / "files.txt").read_text("utf-8").splitlines(), facts)
        print(f"{'':<28}{'Needs in time':>13}{'Off topic':>11}{'Size':>6}{'Pauses':>8}{'Characters':>12}")
        row("The facts as they are", project)
        if arguments.work:
            model_exchange.prepare(arguments.work)
            settings = (arguments.work / "home/compound-memory/settings.toml").read_bytes()
            project.write(Path(os.environ["COMPOUND_MEMORY_HOME"], "settings.toml"), settings)
            with patch.dict(os.environ, PATH=f"{arguments.work / 'bin'}{os.pathsep}{os.environ['PATH']}"):
                project.apply("line", "scope", "--suggest", "--with", "claude")
            row("After --suggest", project)
            add_facts(project, unrelated_facts(arguments.data))
            row(f"With {UNRELATED} unrelated facts", project)


if __name__ == "__main__":
    main()
