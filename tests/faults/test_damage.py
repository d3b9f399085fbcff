"""Corrupt, read-only and newer stores."""

import ctypes
import os
import sqlite3
import sys
from contextlib import closing

import pytest
from support import claude_lines


@pytest.fixture
def filled(project, tmp_path):
    said = ["Decision: Builds run on ARM.", "Decision: Alerts go to the pager.", "filler " * 9000]
    (tmp_path / "s.jsonl").write_text(claude_lines(said))
    project.apply("sessions", "sync", tmp_path / "s.jsonl")
    (tmp_path / "s.jsonl").unlink()
    project.apply("candidates", "accept", project.key_of("ARM"), "--to", "line")
    return project


DAMAGE = {
    "garbage": lambda data: b"garbage!" * 600,
    "truncated": lambda data: data[: len(data) // 3],
    "a hole": lambda data: data[:8192] + b"\xff" * (len(data) - 8192),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_corrupt_catalog_is_set_aside_and_rebuilt_from_raw_evidence(filled, damage):
    catalog = filled.workspace.paths.catalog
    catalog.write_bytes(corrupt := DAMAGE[damage](catalog.read_bytes()))
    status = filled.json("status", code=1)
    assert "compound-memory repair" in status["nextActions"]
    assert filled.error("candidates", "list") == filled.error("sessions", "list") == "CATALOG_CORRUPT"
    assert "ARM" in filled.pack("builds") and filled.json("search", "builds")["results"]
    assert filled.run("check")[0] == 0 and catalog.read_bytes() == corrupt
    filled.apply("repair")
    assert [path.read_bytes() for path in filled.private.glob("catalog.corrupt-*")] == [corrupt]
    assert [item["assertion"] for item in filled.candidates()] == ["Alerts go to the pager."]
    assert filled.json("status")["sessions"] == 1


@pytest.mark.parametrize("write", [lambda p: p.add("A new fact."), lambda p: p.propose("We use pnpm.")])
def test_any_writer_sets_a_corrupt_catalog_aside_and_sync_rebuilds(filled, write):
    filled.workspace.paths.catalog.write_bytes(b"garbage!" * 600)
    write(filled)
    assert len(list(filled.private.glob("catalog.corrupt-*"))) == 1
    assert filled.apply("sessions", "sync")["messages"] == 3


def test_a_corrupt_index_rebuilds_itself(filled):
    pack = filled.pack("builds")
    filled.workspace.paths.index.write_bytes(b"garbage!" * 600)
    assert filled.pack("builds") == pack


def test_an_unreadable_journal_stops_writers_and_not_readers(filled):
    filled.workspace.paths.journal.write_text("{")
    assert "ARM" in filled.pack("builds")
    assert "journal.json" in filled.json("candidates", "propose", "We use pnpm.", code=1)["error"]["message"]


def newer_settings(project):
    settings = project.workspace.paths.settings
    settings.write_text(settings.read_text().replace("format = 2", "format = 3\nsomething_new = true"))


def newer_catalog(project):
    with closing(sqlite3.connect(project.workspace.paths.catalog)) as connection:
        connection.execute("PRAGMA user_version = 2")


@pytest.mark.parametrize("make_newer", [newer_settings, newer_catalog])
def test_a_newer_store_is_refused_untouched(filled, make_newer):
    make_newer(filled)
    before = filled.stored()
    commands = [
        "status",
        "use",
        "repair",
        "line add x",
        f"line add x --confirm --operation-id {'0' * 64}",
        "candidates propose x",
    ]
    for command in commands + ["context builds", "search builds"] * (make_newer is newer_settings):
        assert filled.error(*command.split()) == "NEWER_FORMAT", command
    assert filled.stored() == before


def obey_write_permissions():
    """Root keeps only its right to read. As another user, it might not reach the temporary folder at all."""
    version_3, this_process, read_search = 0x20080522, 0, 1 << 2
    header, sets = (ctypes.c_uint32 * 2)(version_3, this_process), (ctypes.c_uint32 * 6)()
    libc = ctypes.CDLL(None)
    assert libc.capget(header, sets) == 0
    sets[:] = [held & read_search for held in sets[:3]] + [0, 0, 0]
    assert libc.capset(header, sets) == 0


@pytest.mark.skipif(
    not hasattr(os, "fork") or (os.geteuid() == 0 and sys.platform != "linux"),
    reason="drops privileges in a forked process",
)
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_read_only_workspace_gives_a_clear_error_and_still_reads(filled, monkeypatch):
    adding = ("line", "add", "A new fact.", "--reviewer", "tester")
    confirm = (*adding, "--confirm", "--operation-id", filled.json(*adding)["operationId"])

    def use_it():
        assert "ARM" in filled.pack("builds") and filled.json("search", "pager")["results"]
        assert filled.json("review")["total"] == 1 and filled.json("status")["status"] == "ready"
        return filled.error(*confirm), filled.error("candidates", "propose", "We use pnpm.")

    paths = [filled.root, *filled.root.rglob("*")]
    for path in paths:
        path.chmod(0o555 if path.is_dir() else 0o444)
    monkeypatch.setenv("COMPOUND_MEMORY_HOME", str(filled.root / "none"))
    monkeypatch.chdir(filled.root)
    if (child := os.fork()) == 0:
        passed = False
        try:
            if os.geteuid() == 0:  # Root ignores permissions.
                obey_write_permissions()
            passed = use_it() == ("READ_ONLY", "READ_ONLY")
        except BaseException as error:
            os.write(2, repr(error).encode())
        finally:
            os._exit(not passed)
    ended = os.waitpid(child, 0)[1]
    for path in paths:
        path.chmod(0o700)
    assert ended == 0
