"""Replays real sessions through the real hook command, and scores what it adds.

Usage: python tests/benchmarks/hook_replay.py DATA_FOLDER [--set FILE] [--model FOLDER] [--before PROGRAM] [--sizes]

A set has `facts[{text, paths}]` and `sessions[{id, prompts[{text, before, needs, related}]}]`.

- Coverage: the share of needed facts that are in the session's context by that prompt.
- Precision: the share of servings that are new to the session, and needed or related for some prompt in it.
- Size: characters added a session, against pasting every fact once.
- Foreign: the share of prompts that get anything from an unrelated memory, of 90 facts and a folder of ADRs.
  Each prompt is then a session of its own, so none is spared by an earlier one.
  `--sizes` repeats that with 1 to 2,000 unrelated sentences of developers as the facts.
"""

import argparse
import csv
import json
import shutil
import subprocess
from pathlib import Path
from statistics import mean

from hook_rig import COMMAND, added, caught_up, hook, late, scratch_home, store_of, use_encoder
from support import claude_lines

from compound_memory.core.guards.content import warnings_for

FOREIGN_FACTS = 90
SIZES = (1, 30, 350, 2000)


def replay(project, sessions, command, run):
    """For each session, what its start added and then what each prompt did."""
    with caught_up(project):
        subprocess.run([*command, "context", "index"], cwd=project.root, capture_output=True, check=True)
        hook(project, "prompt", command, prompt="This compiles the bytecode.")
        for number, prompts in enumerate(sessions):
            sent = {"session_id": f"{run}-{number}"}
            packs = [added(hook(project, "start", command, source="startup", **sent)) if len(prompts) > 1 else ""]
            for prompt in prompts:
                turns = [("assistant", prompt["before"])] * bool(prompt["before"])
                transcript = project.write("../session.jsonl", claude_lines(turns))
                reply = hook(project, "prompt", command, prompt=prompt["text"], transcript_path=str(transcript), **sent)
                packs.append(added(reply))
            yield packs


def score(facts, sessions, replayed):
    covered, useful, sizes = [], [], []
    for prompts, packs in zip(sessions, replayed, strict=True):
        wanted = {fact for prompt in prompts for fact in (*prompt["needs"], *prompt["related"])}
        known = set()
        for prompt, pack in zip([{"needs": []}, *prompts], packs, strict=True):
            served = {number for number, fact in enumerate(facts) if f"> {fact}\n" in pack}
            useful += [fact in wanted and fact not in known for fact in served]
            known |= served
            covered += [fact in known for fact in prompt["needs"]]
        sizes.append(sum(map(len, packs)))
    return mean(covered), mean(useful), mean(sizes) / sum(len(f"- {fact}\n") for fact in facts)


def with_scopes(root, facts):
    """The files exist, as they would in the project."""
    project = store_of(root, [fact["text"] for fact in facts])
    for glob in sorted({glob for fact in facts for glob in fact["paths"]}, key=len, reverse=True):
        file = project.root / glob.replace("**", "any").replace("*", "any")
        if not file.exists():
            project.write(file, "")
    handles = {item["value"]: item["handle"] for item in project.json("line", "list", "--limit", len(facts))["items"]}
    for fact in facts:
        if fact["paths"]:
            project.apply("line", "scope", handles[fact["text"]], *(f"--path={glob}" for glob in fact["paths"]))
    return project


def unrelated(root, data):
    pairs = map(json.loads, (data / "claims/claim-pairs.jsonl").read_text("utf-8").splitlines())
    project = store_of(root, [pair["a"] for pair in sorted(pairs, key=lambda pair: pair["project"])][:FOREIGN_FACTS])
    shutil.copytree(data / "documents/adr/govuk-aws-nygard", project.root / ".aiwg/wiki/decisions")
    project.apply("wiki", "add", ".aiwg/wiki/decisions")
    return project


def of_each_size(scratch, data):
    pairs = [json.loads(line) for line in (data / "claims/claim-pairs.jsonl").read_text("utf-8").splitlines()]
    with (data / "claims/CONDEC-NLP4RE2021.csv").open(encoding="utf-8", errors="replace") as stream:
        texts = [pair[side] for side in "ab" for pair in pairs] + [row["sentence"] for row in csv.DictReader(stream)]
    texts = dict.fromkeys(" ".join(text.split()) for text in texts)
    usable = [text for text in texts if 15 < len(text) < 400 and text[0].isalpha() and not warnings_for(text)]
    return {len(usable[:size]): store_of(scratch / f"size-{size}", usable[:size]) for size in SIZES}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", type=Path, help="default: DATA_FOLDER/prompts/git-sync.json")
    parser.add_argument("--model", type=Path, help="a copy of the encoder; without it, one is downloaded")
    parser.add_argument("--before", type=Path, help="another release's compound-memory, to replay as well")
    parser.add_argument("--sizes", action="store_true", help="also Foreign for stores of other sizes")
    arguments = parser.parse_args()
    labelled = json.loads((arguments.set or arguments.data / "prompts/git-sync.json").read_bytes())
    facts = [fact["text"] for fact in labelled["facts"]]
    sessions = [session["prompts"] for session in labelled["sessions"]]
    alone = [[prompt] for prompts in sessions for prompt in prompts]
    with scratch_home() as scratch:
        plain, scoped = store_of(scratch / "plain", facts), with_scopes(scratch / "scoped", labelled["facts"])
        foreign = unrelated(scratch / "foreign", arguments.data)
        sized = of_each_size(scratch, arguments.data) if arguments.sizes else {}

        def by_size(run):
            for size, store in sized.items():
                answered = mean(any(packs) for packs in replay(store, alone, COMMAND, run))
                print(f"{f'  {size} unrelated facts':<50}{answered:>8.1%}")

        def row(name, project, strangers=None, command=COMMAND):
            coverage, precision, size = score(facts, sessions, replay(project, sessions, command, name))
            answered = strangers and mean(any(packs) for packs in replay(strangers, alone, command, name))
            print(f"{name:<24}{coverage:>9.3f}{precision:>10.3f}{size:>7.3f}", f"{answered:>7.1%}" if strangers else "")

        print(f"{len(facts)} facts, {len(alone)} prompts, {len(sessions)} sessions")
        print(f"{'':<24}{'Coverage':>9}{'Precision':>10}{'Size':>7}{'Foreign':>8}")
        if arguments.before:
            copies = plain.copy(scratch / "plain-before"), foreign.copy(scratch / "foreign-before")
            row("Before", *copies, [arguments.before.absolute()])
        row("Lexical", plain, foreign)
        row("Lexical, scopes", scoped)
        by_size("lexical")
        use_encoder(plain, arguments.model and arguments.model.resolve())
        row("With the encoder", plain, foreign)
        row("With the encoder, scopes", scoped)
        by_size("encoder")
        print(f"{len(late)} hooks took longer than their deadline")


if __name__ == "__main__":
    main()
