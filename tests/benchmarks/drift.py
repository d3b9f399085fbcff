"""How many code changes `stale-code` catches, and how often it is wrong, replayed over this project's git history.

Usage: python tests/benchmarks/drift.py [REVISION] [--show]

At each commit, a fact is written for every new flag, Make target and constant that Python's own parser finds, and it is
followed until that parser says it is false. The history renames few flags, so changes are then planted at its end.
Each fact is judged twice: with the anchors that approval records, and as a fact of release 1.0, which has none.
"""

import ast
import contextlib
import functools
import itertools
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from compound_memory.core.checks.stale_code import past_anchors
from compound_memory.core.facts.anchors import Code

PLANTED = 25
WORDINGS = {
    "flag": ("Pass `{name}` when you script it.", "Never use {name} in CI.", "The {name} flag is off by default."),
    "task": ("Run `make {name}` before you push.", "CI runs make {name} first.", "The `{name}` target is slow."),
    "constant": ("`{name}` is {value}.", "Keep {name} at {value}; more was slower.", "We chose {value} for {name}."),
}
# These stay true whatever this project does.
BYSTANDERS = (
    "Never run git push --force on main.",
    "Use git log --first-parent to read the history.",
    "Install with pip install --no-deps in the image.",
    "Run pytest --quiet with at most 2 workers.",
    "Always make sure that JSON and TOML files end in a newline.",
    "Review comments should make clear what must change.",
    "The web client is built with npm run build in its own repository.",
    "CI has 2 cores, and HOME is a scratch folder there.",
)


def git(root, *words):
    return subprocess.run(["git", *words], cwd=root, capture_output=True, text=True, check=True).stdout


@functools.cache
def parsed(source):
    """(kind, name, value) for a module's flags, and for its constants that are whole numbers or short strings."""
    found, tree = set(), ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "add_argument":
            names = [part.value for part in node.args if isinstance(part, ast.Constant)]
            found |= {("flag", name, "") for name in names if name.startswith("--")}
    for node in tree.body:
        if isinstance(node, ast.Assign) and getattr(node.targets[0], "id", "").isupper():
            with contextlib.suppress(Exception):
                value = eval(ast.unparse(node.value), {"__builtins__": {}})
                if type(value) in (int, float) or (isinstance(value, str) and re.fullmatch(r"[\w./-]{1,40}", value)):
                    found.add(("constant", node.targets[0].id, value if isinstance(value, str) else f"{value:,}"))
    return found


def truths(root):
    """Each true (kind, name, value), with a file that makes it so."""
    sources = [path for folder in ("app", "core", "widgets") for path in sorted((root / folder).rglob("*.py"))]
    found = {truth: path for path in sources for truth in parsed(path.read_text())}
    makefile = root / "Makefile"
    targets = re.findall(r"^([a-z-]+):", makefile.read_text(), re.MULTILINE) if makefile.exists() else []
    return found | {("task", name, ""): makefile for name in targets}


class Replay:
    def __init__(self, root):
        self.root, self.chance = root, random.Random(7)
        self.facts = {}  # truth -> its text, when it was approved, its paths and symbols, and its declarations
        self.counts = Counter()
        self.mistakes = set()

    def approve(self, found, moment):
        new = sorted(found - self.facts.keys())
        texts = [
            name if kind == "bystander" else self.chance.choice(WORDINGS[kind]).format(name=name, value=value)
            for kind, name, value in new
        ]
        code = Code(self.root)
        for truth, text, *anchors in zip(new, texts, code.anchors_of(texts), code.declarations_of(texts), strict=True):
            self.facts[truth] = (text, moment, anchors[0], anchors[1] or [])
            self.counts["facts"] += 1

    def judge(self, facts, false, title):
        code = Code(self.root)
        past = past_anchors(code, {text: (text, moment) for text, moment, *_ in facts.values()})
        for age in ("new", "old"):
            anchored = {
                truth: [*anchors, *(declarations if age == "new" else past.get(text, ()))]
                for truth, (text, _, anchors, declarations) in facts.items()
            }
            gone = code.missing(itertools.chain.from_iterable(anchored.values()))
            for truth, anchors in anchored.items():
                flagged = any(anchor in gone for anchor in anchors)
                if truth in false:
                    self.counts[title, truth[0], age] += flagged
                    self.counts[title, truth[0], "of"] += age == "new"
                if flagged != (truth in false):
                    self.mistakes.add(("false alarm" if flagged else "missed", age, facts[truth][0]))

    def plant(self, truth, path):
        kind, name, value = truth
        if kind == "flag":
            for file in git(self.root, "grep", "-lF", "-e", name, "--", "*.py", "*.md").splitlines():
                text = (self.root / file).read_text()
                (self.root / file).write_text(re.sub(rf"{name}(?![\w-])", f"--with-{name[2:]}", text))
        elif kind == "task":
            path.write_text(re.sub(rf"^{name}:.*\n(?:\t.*\n)*", "", path.read_text(), flags=re.MULTILINE))
        else:
            other = int(float(value.replace(",", "")) * 2 + 1) if value[0].isdigit() else repr(f"{value}-next")
            path.write_text(re.sub(rf"^{name} = .*", f"{name} = {other}", path.read_text(), flags=re.MULTILINE))


def main(revision="HEAD", show=False):
    with tempfile.TemporaryDirectory() as folder:
        root, project = Path(folder), Path(__file__).parents[2]
        history = git(project, "log", "--reverse", "--first-parent", "--format=%H %ct", revision).splitlines()
        git(root, "clone", "--quiet", "--shared", "--no-checkout", project, ".")
        replay, bystanders = Replay(root), {("bystander", text, "") for text in BYSTANDERS}
        for commit, moment in map(str.split, history):
            git(root, "checkout", "--quiet", commit)
            found = truths(root)
            # A flag that is still written in the source has only left the parser's sight.
            source = git(root, "grep", "-ohE", '"--[a-z-]+"|^$', "--", "app", "README.md") if found else ""
            false = {one for one in replay.facts.keys() - found.keys() - bystanders if f'"{one[1]}"' not in source}
            replay.judge(replay.facts, false, "history")
            replay.facts = {truth: fact for truth, fact in replay.facts.items() if truth not in false}
            replay.approve(found.keys() | bystanders, int(moment) + 1)
        for kind in WORDINGS:
            of_kind = sorted(truth for truth in found if truth[0] == kind)
            for truth in replay.chance.sample(of_kind, min(PLANTED, len(of_kind))):
                replay.plant(truth, found[truth])
                replay.judge({truth: replay.facts[truth]}, {truth} - truths(root).keys(), "planted")
                git(root, "checkout", "--quiet", ".")
    counts = replay.counts
    print(f"{len(history)} commits, {counts['facts']} facts")
    for title, kind in itertools.product(("history", "planted"), WORDINGS):
        new, old, changes = (counts[title, kind, key] for key in ("new", "old", "of"))
        print(f"{title}, {kind}: {changes} changes, caught {new} for new facts and {old} for old ones")
    for age in ("new", "old"):
        print(f"false alarms on {age} facts:", sum(one[:2] == ("false alarm", age) for one in replay.mistakes))
    if show:
        print(*sorted(replay.mistakes), sep="\n")


if __name__ == "__main__":
    main(*(word for word in sys.argv[1:] if word != "--show"), show="--show" in sys.argv)
