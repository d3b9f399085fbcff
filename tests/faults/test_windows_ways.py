"""What Windows does differently, as far as other systems can show it."""

import os
import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath

import pytest
from support import Project

from compound_memory.core.store import portable

pytestmark = pytest.mark.skipif(os.name == "nt", reason="These imitate Windows.")


def program(path, script):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def test_a_clones_own_git_is_never_run(project, monkeypatch, tmp_path):
    project.add("We use pnpm.")
    project.commit()
    program(project.root / "git", f": > {tmp_path / 'ran'}")
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", os.environ["PATH"]]))  # where Windows always looks first
    assert project.json("diff")["base"] and project.json("status")["warnings"] == []
    assert not (tmp_path / "ran").exists()


def test_windows_takes_git_exe_from_the_path(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    program(tmp_path / "git.exe", "")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f'.{os.pathsep}"{tmp_path / "bin"}"')
    monkeypatch.setattr(portable, "IS_WINDOWS", True)
    with pytest.raises(FileNotFoundError):
        portable.installed_program("git")
    program(tmp_path / "bin/git.exe", "")
    assert portable.installed_program("git") == str(tmp_path / "bin/git.exe")


def test_a_database_on_a_network_share_opens(tmp_path):
    share = PureWindowsPath(f"/{tmp_path}/a #1 100%?.sqlite")  # Here, `//tmp/x` is `/tmp/x`.
    with pytest.raises(sqlite3.OperationalError, match="authority"):
        sqlite3.connect(f"file:{share.as_posix()}", uri=True)
    with closing(sqlite3.connect(f"{portable.sqlite_uri(share)}?mode=rwc", uri=True)) as database:
        database.execute("CREATE TABLE t (a)")
    assert (tmp_path / "a #1 100%?.sqlite").is_file()
    assert portable.sqlite_uri(PureWindowsPath(r"C:\é\a.sqlite")) == "file:///C:/%C3%A9/a.sqlite"


def test_a_project_in_an_awkward_folder_opens_its_catalog(tmp_path):
    project = Project(tmp_path / "é #1 100%?")
    project.propose("We use pnpm.")
    assert len(project.candidates()) == 1


def test_every_replace_outlasts_a_scanner_that_has_the_file_open(project, monkeypatch):
    real, waiting, replaced = os.replace, set(), []

    def refused_at_first(source, target):
        if target not in waiting:
            waiting.add(target)
            raise PermissionError(13, "Access is denied")
        waiting.remove(target)
        replaced.append(target)
        real(source, target)

    monkeypatch.setattr(portable, "IS_WINDOWS", True)
    monkeypatch.setattr(portable, "RENAME_PAUSE_SECONDS", 0)
    monkeypatch.setattr(os, "replace", refused_at_first)
    project.add("We use pnpm.")
    assert "pnpm" in project.pack("pnpm")
    assert waiting == set() and any(target.parent.name == "packs" for target in replaced)
