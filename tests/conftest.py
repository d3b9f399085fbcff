import os
from pathlib import Path

import pytest
from hypothesis import settings
from pytest_textual_snapshot import SVGImageExtension
from stand_ins import hide_agents

SNAPSHOTS = Path(__file__).parent.parent / "snapshots"
SVGImageExtension.dirname = classmethod(lambda cls, *, test_location: str(SNAPSHOTS / test_location.basename))

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

FOREIGN = ("CLAUDE", "CODEX", "GEMINI", "CURSOR", "COPILOT", "AIDER", "AIWG", "XDG_", "GIT_", "APPDATA", "NO_COLOR")
FOREIGN += ("OPENCODE", "AI_AGENT")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A scratch home, so that no test reads or edits this machine's transcripts and settings."""
    folder = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith(FOREIGN)]:
        monkeypatch.delenv(name)
    hide_agents(tmp_path_factory.mktemp("bin"), monkeypatch)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("COMPOUND_MEMORY_HOME", str(folder / "compound-memory"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("COMPOUND_MEMORY_DEBUG", "1")  # An unexpected error fails with its traceback.
    (folder / ".gitconfig").write_text(
        "[user]\nname = tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n"
    )
    return folder


@pytest.fixture
def project(tmp_path, home):
    """A git repository with memory set up."""
    from support import Project

    return Project(tmp_path / "project")
