"""How much of the evidence reaches the default pack, beside a plain FTS5 baseline.

Usage: python tests/benchmarks/recall_quality.py DATA_FOLDER [--large]

DATA_FOLDER/retrieval holds `locomo*.json` (Maharana et al. 2024) and, from siagholami/aws-documentation,
`aws-questions.json` with `aws-1000.tar.xz` and `aws-10000.tar.xz`.
"""

import argparse
import json
import re
import sqlite3
import tarfile
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

from compound_memory.core.recall.context import build_pack
from compound_memory.core.store.paths import WIKI, locate

WIKI_BUDGET = 4000
CHUNK = 600
ADVERSARIAL = 5  # LoCoMo's questions that have no answer.


class Baseline:
    """Porter BM25 over fixed pieces, taken in rank order while they fit the same budget."""

    def __init__(self, pieces):
        self.db = sqlite3.connect(":memory:")
        self.db.execute("CREATE VIRTUAL TABLE pieces USING fts5(locator UNINDEXED, text, tokenize=porter)")
        self.db.executemany("INSERT INTO pieces VALUES (?, ?)", pieces)

    def __call__(self, question):
        match = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
        items, room = [], WIKI_BUDGET
        for locator, text in self.db.execute("SELECT * FROM pieces(?) ORDER BY rank LIMIT 100", (match,)):
            if len(text) <= room:
                items.append({"locator": locator, "text": text})
                room -= len(text)
        return items


def packs_of(root):
    paths, now = locate(root), datetime.now(UTC)
    return lambda question: build_pack(paths, root / "home", question, now=now, touch=False)["items"]


def write_conversation(root, conversation):
    """One page a session and one line a turn. Returns each turn's page and line, by its id."""
    turns = {}
    (root / WIKI).mkdir(parents=True)
    for name, session in conversation.items():
        if found := re.fullmatch(r"session_(\d+)", name):
            locator = f"{WIKI}/session-{found[1]}.md"
            lines = {turn["dia_id"]: f"{turn['speaker']}: {' '.join(turn['text'].split())}" for turn in session}
            heading = f"# Session {found[1]}, {conversation[f'{name}_date_time']}"
            (root / locator).write_text("\n".join([heading, "", *lines.values(), ""]), encoding="utf-8")
            turns |= {turn: (locator, line) for turn, line in lines.items()}
    return turns


def locomo(data, scratch):
    shares = {"compound-memory": [], "plain FTS5": []}
    samples = [sample for file in sorted(data.glob("locomo*.json")) for sample in json.loads(file.read_bytes())]
    for number, sample in enumerate(samples):
        root = scratch / f"conversation-{number}"
        turns = write_conversation(root, sample["conversation"])
        methods = {"compound-memory": packs_of(root), "plain FTS5": Baseline(turns.values())}
        for question in sample["qa"]:
            named = re.findall(r"D\d+:\d+", " ".join(question["evidence"]))
            evidence = [turns[turn][1] for turn in named if turn in turns]
            if evidence and question["category"] != ADVERSARIAL:
                for name, method in methods.items():
                    texts = [item["text"] for item in method(question["question"])]
                    shares[name].append(mean(any(line in text for text in texts) for line in evidence))
    report(f"LoCoMo, {len(samples)} conversations, evidence turns whole in the pack", shares)


def aws(data, scratch, size):
    root = scratch / f"aws-{size}"
    (root / WIKI).parent.mkdir(parents=True)
    with tarfile.open(data / f"aws-{size}.tar.xz") as archive:
        archive.extractall(root, filter="data")
    (root / f"aws-{size}").rename(root / WIKI)
    pages = {p.relative_to(root).as_posix(): p.read_text("utf-8", "replace") for p in (root / WIKI).rglob("*.md")}
    chunks = ((name, text[at : at + CHUNK]) for name, text in pages.items() for at in range(0, len(text), CHUNK))
    questions = json.loads((data / "aws-questions.json").read_bytes())
    found = {
        name: [any(item["locator"] == f"{WIKI}/{q['page']}" for item in method(q["question"])) for q in questions]
        for name, method in {"compound-memory": packs_of(root), "plain FTS5": Baseline(chunks)}.items()
    }
    report(f"AWS, {len(pages)} pages, answering page in the pack", found)


def report(title, results):
    print(title)
    for name, values in results.items():
        print(f"  {name:16} {mean(values):.3f}  ({len(values)} questions)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--large", action="store_true", help="also the 10,000 AWS pages")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        locomo(arguments.data / "retrieval", Path(folder))
        for pages in (1000, 10000) if arguments.large else (1000,):
            aws(arguments.data / "retrieval", Path(folder), pages)
