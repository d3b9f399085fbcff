"""What the benchmarks of hooks share: a scratch home, and stores that are caught up."""

import json
import os
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

sys.path.insert(0, str(Path(__file__).parent.parent))

from support import Project

from compound_memory.core.hooks.catch_up_requests import Request, Requests
from compound_memory.core.service import catch_up

FOREIGN = ("CLAUDE", "CODEX", "GEMINI", "CURSOR", "COPILOT", "AIDER", "XDG_", "APPDATA")


@contextmanager
def scratch_home():
    """Processes run from compiled bytecode, as installed programs do."""
    with tempfile.TemporaryDirectory() as scratch:
        for name in [name for name in os.environ if name.startswith(FOREIGN)]:
            del os.environ[name]
        os.environ.update(HOME=scratch, USERPROFILE=scratch, COMPOUND_MEMORY_HOME=f"{scratch}/home")
        os.environ.update(PYTHONPYCACHEPREFIX=f"{scratch}/bytecode", PYTHONDONTWRITEBYTECODE="")
        Path(scratch, ".gitconfig").write_text("[user]\nname = benchmark\nemail = benchmark@example.com\n")
        yield Path(scratch)


def store_of(root, facts):
    project = Project(root)
    project.apply("line", "add", "--from", project.write("../facts.txt", "\n".join(facts)))
    return project


def use_encoder(project, model):
    """`model` is a folder with a copy; without one it is downloaded."""
    project.apply("use", "--semantic", *([model] if model else []))


@contextmanager
def caught_up(project):
    """Everything is indexed, and no catch-up starts in the background."""
    requests = Requests(project.workspace.paths)
    requests.add(Request("start", "claude", None))
    catch_up.catch_up(project.root)
    with FileLock(requests.lock):
        yield


def added(reply):
    return json.loads(reply or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")
