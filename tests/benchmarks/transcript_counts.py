"""Compare the readers' message counts with the expected ones, and their speed with bare JSON parsing.

Usage: python tests/benchmarks/transcript_counts.py DATA_FOLDER
"""

import json
import sys
import time
from collections import Counter
from pathlib import Path

from compound_memory.core.evidence.transcripts.reading import Reading, detect

ROUNDS = 9


def compare(folder, expected):
    """Print each file that differs. All files share one set of keys, as they do in a sync."""
    keys, totals = set(), Counter()
    for name, entry in expected.items():
        path = folder / name
        found = detect(path)
        if found != entry["format"]:
            print(f"{name}: detected as {found}")
            continue
        roles = Counter()
        for message in Reading(path, found):
            totals["repeated keys"] += message.key in keys
            roles[message.role] += message.key not in keys
            keys.add(message.key)
        wanted = {
            "human": entry["human_messages"] + entry.get("human_side_messages", 0),
            "assistant": entry["assistant_text_messages"],
        }
        for role, count in wanted.items():
            totals[f"files with the expected {role} count"] += roles[role] == count
            if roles[role] != count:
                print(f"{name}: {roles[role]} {role} messages, expected {count}")
    print(f"{len(expected)} files:", dict(totals))


def parse_only(path):
    with path.open("rb") as file:
        for line in file:
            json.loads(line)


def seconds(work, paths):
    started = time.process_time()
    for path in paths:
        work(path)
    return time.process_time() - started


def speed(folder, expected, format):
    paths = [folder / name for name, entry in expected.items() if entry["format"] == format]
    rounds = [
        (seconds(parse_only, paths), seconds(lambda path: list(Reading(path, format)), paths)) for _ in range(ROUNDS)
    ]
    bare, read = map(min, zip(*rounds, strict=True))
    print(f"{format}: reading takes {read / bare:.2f} times a bare json.loads pass (CPU time, best of {ROUNDS})")


if __name__ == "__main__":
    data = Path(sys.argv[1])
    files = json.loads((data / "transcripts-expected.json").read_text(encoding="utf-8"))["files"]
    compare(data / "transcripts", files)
    for name in ("claude-code", "codex"):
        speed(data / "transcripts", files, name)
