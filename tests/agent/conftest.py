import json
import subprocess
import sys

import pytest
from support import Project

from compound_memory.app.agent import hooks
from compound_memory.core.hooks.applying import Gatherer
from compound_memory.core.service import catch_up


@pytest.fixture
def started(monkeypatch):
    """The catch-ups that hooks started. Deadlines are lifted, so that a busy machine fails no test."""
    asked = []

    class Popen(subprocess.Popen):
        def __new__(cls, command, **_):
            return asked.append(command) if catch_up.__name__ in command else super().__new__(cls)

    monkeypatch.setattr(subprocess, "Popen", Popen)
    for deadline in ("INPUT_BY", "PACK_BY", "DONE_BY"):
        monkeypatch.setattr(hooks, deadline, 60)
    return asked


@pytest.fixture
def full_start_pack(monkeypatch):
    """As in a large memory, a session starts with what is always on, and no other fact of the test."""
    monkeypatch.setattr(Gatherer, "_working_rules", lambda *_: [])


@pytest.fixture
def hook(tmp_path, monkeypatch, started):
    """Runs a hook in this process, from a folder outside the project, and returns its reply."""
    elsewhere = Project(tmp_path / "elsewhere", git=False, use=False)

    def run(event, provider="claude", raw=None, flags=(), **payload):
        content = json.dumps(payload, default=str).encode() if raw is None else raw
        with elsewhere.write("input", content).open() as stream:
            monkeypatch.setattr(sys, "stdin", stream)
            code, out, _ = elsewhere.run("hook", event, "--provider", provider, *flags)
        assert code == 0
        return json.loads(out) if out else None

    return run


@pytest.fixture
def send(project, hook):
    """A hook of one session in the project. Returns its reply."""
    return lambda event, provider="claude", **sent: hook(
        event, provider, **{"cwd": project.root, "session_id": "s1", **sent}
    )
