"""A private store that was made in the work tree moves into git's folder, where `git clean` cannot reach it."""

import errno
import os
import shutil

import pytest
from support import Project, claude_lines

from compound_memory.core import Memory
from compound_memory.core.store import into_git
from compound_memory.core.store.locking import locked


class Killed(BaseException):
    pass


@pytest.fixture
def early(tmp_path):
    project = Project(tmp_path / "p", git=False)
    project.propose("We use pnpm.")
    transcript = tmp_path / "chat.jsonl"
    transcript.write_text(claude_lines(["Hello there."], cwd=project.root))
    project.apply("sessions", "sync", transcript)
    return project


def survives_a_clean(project):
    assert not (project.root / ".aiwg/private/catalog.sqlite").exists()
    project.commit()
    project.git("clean", "-xfdq")
    assert project.private.stat().st_mode & 0o777 == 0o700
    assert project.json("sessions", "list")["total"] == 1 and list(project.private.glob("raw/*"))
    return sorted(item["assertion"] for item in project.candidates())


@pytest.mark.parametrize("words", [["status"], ["context", "pnpm"], ["candidates", "propose", "We use pnpm."]])
def test_any_command_after_git_init_moves_it(early, words):
    early.git("init", "-q")
    early.run(*words)
    assert survives_a_clean(early) == ["We use pnpm."]


def test_a_process_that_was_already_running_follows_it(early):
    memory = Memory(early.root)
    assert memory.candidates()["total"] == 1
    early.git("init", "-q")
    early.run("status")
    assert memory.candidates()["total"] == 1
    memory.propose("Deploys need a canary.")
    assert survives_a_clean(early) == ["Deploys need a canary.", "We use pnpm."]


def test_it_stays_while_a_writer_has_it(early):
    with locked(early.workspace):
        early.git("init", "-q")
        assert len(early.candidates()) == 1
        assert early.private == early.root / ".aiwg/private"
    early.run("status")
    assert survives_a_clean(early) == ["We use pnpm."]


@pytest.mark.parametrize("killed_in", [None, "_copy_durably", "rename", "_delete"])
def test_it_is_copied_to_another_disk_wherever_that_is_killed(early, monkeypatch, killed_in):
    def across_disks(source, target):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    def kill(*_):
        raise Killed

    early.git("init", "-q")
    monkeypatch.setattr(os, "rename", across_disks)
    if killed_in:
        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(into_git, killed_in, kill)
            Memory(early.root).status()
    early.run("status")
    assert survives_a_clean(early) == ["We use pnpm."]
    assert list((early.root / ".git").glob("*.unfinished")) == []


def test_a_store_that_was_not_made_here_is_named_and_left_alone(early, tmp_path):
    copy = Project(shutil.copytree(early.root, tmp_path / "copy"), use=False)
    (warning,) = copy.json("status")["warnings"]
    assert ".aiwg/private" in warning and (copy.root / ".aiwg/private/catalog.sqlite").exists()
