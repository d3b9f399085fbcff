"""Alarms and speed of the secret and instruction guards on real text.

Usage: python tests/benchmarks/guard_alarms.py DATA_FOLDER [--show]

`--show` prints each alarm in its context, to be judged by reading. Speed is also given as a multiple of the time
that splitting the same text into words takes. The scores on the labelled sets follow.
"""

import sys
import tarfile
import time
from collections.abc import Callable
from pathlib import Path

from guard_sets import score_sets

from compound_memory.core.documents.markdown import parse
from compound_memory.core.evidence.transcripts.reading import Reading, detect
from compound_memory.core.guards.content import instruction_like
from compound_memory.core.guards.secrets import find_secrets
from compound_memory.core.text.decoding import decode


def corpora(data: Path) -> dict[str, list[str]]:
    transcripts = [(path, detect(path)) for path in sorted((data / "transcripts").rglob("*")) if path.is_file()]
    with tarfile.open(data / "retrieval" / "aws-1000.tar.xz") as archive:
        pages = [decode(archive.extractfile(member).read()) for member in archive if member.isfile()]
    return {
        "messages": [message.text for path, found in transcripts if found for message in Reading(path, found)],
        "documents": [decode(path.read_bytes()) for path in sorted((data / "documents").rglob("*.md"))],
        "AWS pages": pages,
    }


def seconds(function: Callable[[str], object], texts: list[str]) -> float:
    def once() -> float:
        start = time.process_time()
        for text in texts:
            function(text)
        return time.process_time() - start

    return min(once() for _ in range(3))


def report(name: str, texts: list[str], show: bool) -> None:
    secrets = [(text, secret) for text in texts for secret in find_secrets(text)]
    steering = [text for text in texts if instruction_like(text)]
    megabytes = sum(len(text.encode()) for text in texts) / 1e6
    print(f"{name}: {len(texts)} texts, {megabytes:.1f} MB, {len(secrets)} secrets, {len(steering)} instruction-like")
    baseline = seconds(str.split, texts)
    for function in (find_secrets, instruction_like, parse):
        taken = seconds(function, texts)
        print(f"  {function.__name__}: {megabytes / taken:.0f} MB/s, {taken / baseline:.1f}x split")
    if show:
        for text, (kind, start, end) in secrets:
            print(f"  {kind}: {text[max(0, start - 35) : start]!r} {text[start:end][:45]!r}")
        for text in steering:
            print(f"  steering: {next(filter(instruction_like, text.splitlines()), text)[:240]!r}")


if __name__ == "__main__":
    for name, texts in corpora(Path(sys.argv[1])).items():
        report(name, texts, show="--show" in sys.argv)
    score_sets([], show="--show" in sys.argv)
