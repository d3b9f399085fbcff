"""How often two branches that each add three facts to a hundred published ones merge cleanly, with real git.

Usage: python tests/benchmarks/published_merges.py [FACTS.json]

The file has `facts`, each with `text`, `paths` and `when`. A new fact takes the scope of one of the hundred, at random.
Each set is run twice: with the earlier branches fetched, and with each branch unaware of the others.
"""

import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from scale import apply

from compound_memory.core import Memory

BRANCHES = 16  # Each is merged with every other.


def git(root, *words):
    who = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com")
    return subprocess.run(["git", *who, *words], cwd=root, capture_output=True).returncode


def add(memory, facts):
    for fact in facts:
        apply(memory.add_facts(fact["text"], paths=fact["paths"], when=fact["when"]))


def commit(root):
    git(root, "add", "-A")
    git(root, "commit", "-m", "Change memory")


def clean_share(root, facts, fetched):
    chance = random.Random(1)
    for glob in {glob for fact in facts for glob in fact["paths"]}:
        file = root / glob.replace("**", "any").replace("*", "any")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    git(root, "init", "-b", "main")
    memory = Memory(root, actor="benchmark")
    apply(memory.use())
    add(memory, facts)
    apply(memory.publish())
    commit(root)
    for branch in range(BRANCHES):
        git(root, "checkout", "--detach", "main")
        for fact in chance.choices(facts, k=3):
            add(memory, [fact | {"text": f"Job {chance.getrandbits(24)} reports to queue {chance.getrandbits(24)}."}])
            commit(root)
        git(root, "branch" if fetched else "tag", f"b{branch}")
    pairs = list(itertools.combinations(range(BRANCHES), 2))
    clean = sum(git(root, "merge-tree", "--write-tree", f"b{one}", f"b{other}") == 0 for one, other in pairs)
    return f"{clean} of {len(pairs)} merges are clean"


def main(files):
    plain = [
        {"text": f"Service {n} keeps its settings in drawer {n * 7}.", "paths": [], "when": None} for n in range(100)
    ]
    sets = {"no scopes": plain} | {name: json.loads(Path(name).read_text())["facts"] for name in files}
    for (name, facts), fetched in itertools.product(sets.items(), (True, False)):
        with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as root:
            os.environ.update(HOME=home, COMPOUND_MEMORY_HOME=home)
            print(f"{name}, {'fetched' if fetched else 'unaware'}: {clean_share(Path(root).resolve(), facts, fetched)}")


if __name__ == "__main__":
    main(sys.argv[1:])
