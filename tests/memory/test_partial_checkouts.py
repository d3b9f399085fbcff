"""What a checkout does not show is not gone from the project."""

import pytest
from support import Project

from compound_memory.core.candidates.harvest import within_project
from compound_memory.core.facts import project_files
from compound_memory.core.store.snapshot import snapshot_of
from compound_memory.core.text.scope import Scope

CODE = "MAX_RETRIES = 3\n\ndef charge_card(): ...\n"
FACT = "In pay/api/cards.py, charge_card() keeps MAX_RETRIES at 3."


def add_fact(project):
    project.add(FACT, "--path", "pay/api/**", "--source-ref", "pay/api/cards.py")


def marks(project):
    return [item["marks"] for item in project.json("context", "charge_card retries")["items"]]


def test_a_sparse_checkout_makes_nothing_stale_and_hides_no_real_loss(project):
    project.write("pay/api/cards.py", CODE)
    project.write("app/main.py", "def start_server(): ...\ndef stop_server(): ...\n")
    project.write("pay/notes.md", "# Notes\n\nCards are charged nightly.\n")
    add_fact(project)
    project.apply("wiki", "add", "pay/notes.md", "--in-place")
    project.add("Call start_server() once.")
    gone = project.add("Shut down through stop_server().")
    project.write("app/main.py", "")
    project.write("pay/server.py", "def start_server(): ...\n")
    project.commit()
    project.git("sparse-checkout", "set", ".aiwg", "app")
    assert not (project.root / "pay").exists()
    assert [(one["kind"], one["refs"]) for one in project.findings()] == [("stale-code", [gone])]
    assert marks(project) == [[]]
    assert "wiki-follow" not in str(project.json("maintain"))
    proposed = Scope(("api/cards.py", "nowhere.py"))
    assert within_project(snapshot_of(project.workspace), proposed).paths == ("**/api/cards.py",)


@pytest.fixture
def with_submodule(project, tmp_path):
    library = Project(tmp_path / "library", use=False)
    library.write("api/cards.py", CODE)
    library.commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "pay")
    add_fact(project)
    project.commit()
    return project


def test_a_submodules_files_are_the_projects(with_submodule):
    assert with_submodule.findings() == []
    with_submodule.write("pay/api/cards.py", "")
    assert [one["kind"] for one in with_submodule.findings()] == ["stale-code"]


def test_a_submodule_that_was_not_fetched_makes_nothing_stale(with_submodule, tmp_path):
    with_submodule.git("clone", "-q", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone", git=False, use=False)
    assert clone.findings() == [] and marks(clone) == [[]]
    assert within_project(snapshot_of(clone.workspace), Scope(("nowhere.py",))).paths == ()


@pytest.mark.parametrize("git", [True, False])
def test_files_past_the_bound_of_a_walk_are_not_gone(tmp_path, monkeypatch, git):
    project = Project(tmp_path / "large", git=git)
    for name in ("a.py", "b.py", "pay/api/cards.py"):
        project.write(name, CODE if "/" in name else "")
    add_fact(project)
    monkeypatch.setattr(project_files, "MAX_WALKED", 2)
    assert project.findings() == [] and marks(project) == [[]]


def test_a_file_that_has_grown_too_large_to_read_makes_nothing_stale(project):
    project.write("pay/api/cards.py", CODE)
    add_fact(project)
    project.write("pay/api/cards.py", CODE + "# padding\n" * 120_000)
    assert project.findings() == []


def test_a_scope_for_ignored_files_is_not_stale(project):
    project.write(".gitignore", "dist/\n*.log\n.env\n")
    project.add("Never edit these by hand.", "--path", "dist/**,dist,logs/*.log,.env")
    assert project.findings() == []
    project.add("Sources are formatted.", "--path", "src/**")
    assert [one["kind"] for one in project.findings()] == ["stale-scope"]
