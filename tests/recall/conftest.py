import subprocess
from datetime import UTC, datetime

import pytest

from compound_memory.core.entries.changes import plan_upsert
from compound_memory.core.facts.changes import NewFact, add_facts
from compound_memory.core.recall.context import build_pack
from compound_memory.core.recall.get import get
from compound_memory.core.recall.search import search
from compound_memory.core.service.recall import Recall
from compound_memory.core.store.layout import plan_layout
from compound_memory.core.store.operation import Operation
from compound_memory.core.store.paths import WIKI
from compound_memory.core.store.workspace import Workspace
from compound_memory.core.wiki.changes import vouch_page
from compound_memory.core.wiki.pages import load_page

NOW = datetime(2026, 6, 1, tzinfo=UTC)


class Memory:
    """A real project in git, filled through the owners and read through recall."""

    def __init__(self, root):
        root.mkdir()
        self.root = root
        self.git("init", "-q")
        self.workspace = Workspace.open(root, actor="reviewer", clock=lambda: NOW)
        self.paths, self.home = self.workspace.paths, self.workspace.home

    def git(self, *arguments):
        return subprocess.run(["git", *arguments], cwd=self.root, check=True, capture_output=True, text=True).stdout

    def apply(self, planner):
        """Returns what the planner returned."""
        returned = []

        def plan(draft):
            draft.intent.operation = "test"
            returned.append(planner(draft))

        operation = Operation(self.workspace, plan, request="test", reason="test", afterwards=lambda *_: [])
        operation.confirm(operation.preview()["operationId"])
        return returned[-1]

    def facts(self, *texts):
        return self.apply(lambda draft: add_facts(draft, [NewFact(text, acknowledged=True) for text in texts]))

    def entry(self, key, value, **terms):
        proposal = {"target": "decision", "key": key, "value": value, "sourceRef": "note:test", **terms}
        self.apply(lambda draft: plan_upsert(draft, proposal))

    def page(self, name, content, vouched=False):
        locator = f"{WIKI}/{name}"
        self.write(self.root / locator, content)
        if vouched:
            self.apply(lambda draft: vouch_page(draft, load_page(draft, locator)))
        return locator

    def own_file(self, name, content):
        self.write(self.home / "memory" / f"{name}.md", content)

    def setting(self, old, new):
        text = self.paths.settings.read_text()
        assert old in text
        self.paths.settings.write_text(text.replace(old, new))

    @staticmethod
    def write(path, content):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def pack(self, task, now=NOW, **options):
        return build_pack(self.paths, self.home, task, now=now, **options)

    def texts(self, task, **options):
        return [item["text"] for item in self.pack(task, **options)["items"]]

    def reasons(self, task, **options):
        return {entry["reason"] for entry in self.pack(task, **options)["excluded"]}

    def standing(self, now=NOW):
        return Recall(self.paths, self.home, lambda: now).preview_hook(event="start")

    def search(self, query, **options):
        return search(self.paths, self.home, query, now=NOW, **options)

    def get(self, ref, now=NOW, **options):
        return get(self.paths, self.home, ref, now=now, **options)


@pytest.fixture
def bare(tmp_path):
    """Never set up."""
    return Memory(tmp_path / "project")


@pytest.fixture
def memory(bare):
    bare.apply(plan_layout)
    return bare
