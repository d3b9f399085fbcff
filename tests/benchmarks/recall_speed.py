"""The time of a whole `compound-memory context` process, beside a bare script that stats the files and runs one query.

Usage: python tests/benchmarks/recall_speed.py [DATA_FOLDER] [--files 1000 10000] [--runs 60]

With DATA_FOLDER, the pages are `retrieval/aws-FILES.tar.xz`; without it they are generated. The two programs take
turns, so a busy machine slows both and the ratios hold.
"""

import argparse
import itertools
import json
import os
import random
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from compound_memory.core.store.paths import WIKI, locate

CHUNK = 600
OURS = "import sys; from compound_memory.app.cli.main import main; sys.exit(main())"
BARE = """
import json, os, re, sqlite3, sys
for folder, _, names in os.walk(".aiwg/wiki"):
    for name in names:
        os.stat(os.path.join(folder, name))
match = " OR ".join(f'"{word}"' for word in re.findall(r"\\w+", sys.argv[1]))
rows = sqlite3.connect("bare.sqlite").execute("SELECT * FROM chunks(?) ORDER BY rank LIMIT 10", (match,))
print(json.dumps(rows.fetchall()))
"""
COMMON = ["the", "of", "to", "and", "a", "in", "is", "for", "you", "that", "with", "how", "can", "what"]


def generate(wiki, files):
    """Pages of about 9 KB whose words follow Zipf's law, as real ones do. Returns questions about them."""
    chance = random.Random(1)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    words = COMMON + ["".join(chance.choices(syllables, k=chance.randint(2, 4))) for _ in range(30_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def phrase(length):
        return " ".join(chance.choices(words, cum_weights=weights, k=length))

    for number in range(files):
        parts = [f"## {phrase(4)}\n\n" + "\n\n".join(f"{phrase(40)}." for _ in range(6)) for _ in range(6)]
        page = wiki / f"guide-{number % 20}" / f"page-{number}.md"
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text("\n\n".join([f"# {phrase(5)}", *parts]) + "\n", encoding="utf-8")
    return [f"{phrase(10)}?" for _ in range(50)]


def unpack(data, wiki, files):
    with tarfile.open(data / f"aws-{files}.tar.xz") as archive:
        archive.extractall(wiki.parent, filter="data")
    (wiki.parent / f"aws-{files}").rename(wiki)
    return [question["question"] for question in json.loads((data / "aws-questions.json").read_bytes())]


class Corpus:
    def __init__(self, root, data, files):
        self.root, self.files = root, files
        self.questions = unpack(data / "retrieval", root / WIKI, files) if data else generate(root / WIKI, files)
        self.pages = sorted((root / WIKI).rglob("*.md"))
        self.times = {OURS: [], BARE: []}
        texts = (page.read_text("utf-8", "replace") for page in self.pages)
        with closing(sqlite3.connect(root / "bare.sqlite")) as db, db:
            db.execute("CREATE VIRTUAL TABLE chunks USING fts5(text, tokenize=porter)")
            chunks = ([text[at : at + CHUNK]] for text in texts for at in range(0, len(text), CHUNK))
            db.executemany("INSERT INTO chunks VALUES (?)", chunks)
        self.first_call = self.run(OURS, self.questions[0])
        self.run(BARE, self.questions[0])

    def run(self, program, question):
        arguments = ["context", question] if program == OURS else [question]
        # Both run from compiled bytecode, as installed programs do.
        environment = os.environ | {
            "COMPOUND_MEMORY_HOME": str(self.root / "home"),
            "PYTHONPYCACHEPREFIX": str(self.root.parent / "bytecode"),
            "PYTHONDONTWRITEBYTECODE": "",
        }
        started = time.perf_counter()
        command = [sys.executable, "-c", program, *arguments]
        subprocess.run(command, cwd=self.root, env=environment, check=True, capture_output=True)
        return (time.perf_counter() - started) * 1000

    def indexed(self):
        with closing(sqlite3.connect(locate(self.root).index)) as db:
            return set(db.execute("SELECT id, fingerprint FROM documents"))

    def report(self):
        ours, bare = self.times[OURS], self.times[BARE]
        before = self.indexed()
        with self.pages[0].open("a", encoding="utf-8") as page:
            page.write("\nOne more line.\n")
        after_edit = self.run(OURS, self.questions[0])
        print(f"{self.files} files, {len(ours)} runs")
        print(f"  context      median {median(ours):6.0f} ms   p95 {p95(ours):6.0f} ms")
        print(f"  bare script  median {median(bare):6.0f} ms   p95 {p95(bare):6.0f} ms")
        print(f"  ratio        median {median(ours) / median(bare):6.2f}      p95 {p95(ours) / p95(bare):6.2f}")
        print(f"  first call, which builds the index: {self.first_call:.0f} ms")
        print(f"  call after editing one page: {after_edit:.0f} ms, pages reindexed: {len(self.indexed() - before)}")


def p95(times):
    return sorted(times)[max(0, round(0.95 * len(times)) - 1)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--files", type=int, nargs="+", help="default: 1000, and with DATA_FOLDER also 10000")
    parser.add_argument("--runs", type=int, default=60)
    arguments = parser.parse_args()
    sizes = arguments.files or ([1000, 10000] if arguments.data else [1000])
    with tempfile.TemporaryDirectory() as folder:
        corpora = [Corpus(Path(folder, str(files)), arguments.data, files) for files in sizes]
        for run, corpus in itertools.product(range(arguments.runs), corpora):
            for program, times in corpus.times.items():
                times.append(corpus.run(program, corpus.questions[run % len(corpus.questions)]))
        for corpus in corpora:
            corpus.report()
    for corpus in corpora[1:]:
        ours, smallest = corpus.times[OURS], corpora[0].times[OURS]
        growth = f"median {median(ours) / median(smallest):.2f}, p95 {p95(ours) / p95(smallest):.2f}"
        print(f"{corpus.files} files against {corpora[0].files}: {growth}")


if __name__ == "__main__":
    main()
