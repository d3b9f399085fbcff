"""A workspace of format 1 rises to 2 with its first shared change, and at no other time."""

import shutil
from pathlib import Path

import pytest
from branching import branches, join, ways
from support import Project

from compound_memory.core.store.paths import SETTINGS

TESTS = Path(__file__).parent.parent


@pytest.fixture(params=["format_1", "release_1_1"])
def kept(request, tmp_path):
    project = Project(shutil.copytree(TESTS / request.param / "workspace", tmp_path / "workspace"), use=False)
    project.commit()
    return project


def settings(project):
    return (project.root / SETTINGS).read_bytes()


def warns(preview):
    return any("must then upgrade" in note for note in preview["notes"])


def test_reads_previews_and_private_work_leave_it(kept):
    kept.json("status"), kept.pack("deploys"), kept.findings(), kept.json("line", "add", "Builds run on ARM.")
    kept.propose("Quotes are valid for a week.")
    rejection = ("candidates", "reject", kept.key_of("valid for a week"))
    assert not warns(kept.json(*rejection))
    kept.apply(*rejection)
    assert settings(kept).startswith(b"format = 1") and kept.git("status", "--porcelain") == ""


def test_the_first_shared_change_raises_it_and_undo_leaves_it_raised(kept):
    raised, facts = settings(kept).replace(b"format = 1", b"format = 2"), kept.facts()
    assert warns(kept.json("line", "add", "Builds run on ARM."))
    added = kept.apply("line", "add", "Builds run on ARM.")
    assert settings(kept) == raised and not warns(kept.json("line", "add", "Quotes are valid for a week."))
    kept.apply("undo", added["operationId"])
    assert settings(kept) == raised and kept.facts() == facts


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_other_byte_stays(project, encoding):
    text = '# format = 1, café\r\nworkspace_id = "w1"\r\n  "format"={}   # ours\r\n[line]\r\nmax_active = 1_000'
    project.write(SETTINGS, text.format(1).encode(encoding))
    project.add("Builds run on ARM.")
    assert settings(project) == text.format(2).encode(encoding)


@ways
def test_two_branches_that_raise_it_merge(project, how):
    new = settings(project)
    project.write(SETTINGS, new.replace(b"format = 2", b"format = 1"))
    branches(project, lambda: project.add("Builds run on ARM."), lambda: project.add("Quotes are valid for a week."))
    join(project, how)
    assert new.startswith(b"format = 2") and settings(project) == new and len(project.facts()) == 2
