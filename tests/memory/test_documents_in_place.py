"""`wiki add --in-place`: the project's documents are served from where they are."""

import json

import pytest
from support import FAKE_TOKEN, Project

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service import Service

STEPS = "".join(f"\nStep {number} is to check the gauge.\n" for number in range(12))
USAGE = f"# Usage\n\nPass --quokka to skip the cache.\n{STEPS}"


@pytest.fixture
def project(project):
    project.write("docs/usage.md", USAGE)
    project.commit()
    project.apply("wiki", "add", "--in-place", "docs")
    project.commit()
    return project


def served(project):
    return [(item["locator"], item["marks"]) for item in project.json("context", "skip the cache")["items"]]


def test_it_is_served_and_cited_where_it_is_and_nothing_is_copied(project):
    assert "] docs/usage.md:1-" in project.pack("skip the cache")
    assert [path for path in project.holding("quokka") if ".aiwg" in path.parts] == []
    (result,) = project.json("search", "quokka")["results"]
    assert project.json("get", result["sourceRef"])["content"] == USAGE
    assert project.json("why", "docs/usage.md")["verified"]
    assert project.json("wiki", "add", "docs")["operationId"] is None and project.findings() == []


def test_a_document_is_stored_as_a_page(project):
    receipts = [json.loads(path.read_text()) for path in project.workspace.paths.receipts.iterdir()]
    assert [change["kind"] for receipt in receipts for change in receipt.get("changes", [])] == ["page"]


def test_an_edit_shows_at_once_as_unreviewed_and_fails_no_check(project):
    assert served(project) == [("docs/usage.md", [])]
    project.write("docs/usage.md", USAGE.replace("--quokka", "--wombat") + "See [this](nowhere.md).\n")
    assert served(project) == [("docs/usage.md", ["unreviewed"])] and "--wombat" in project.pack("skip the cache")
    assert project.json("check", "--strict")["status"] == "passed"
    (action,) = project.json("maintain")["actions"]
    vouching = project.apply(*action["command"].split()[1:])
    assert served(project) == [("docs/usage.md", [])]
    project.apply("undo", vouching["operationId"])
    assert served(project) == [("docs/usage.md", ["unreviewed"])]


@pytest.mark.parametrize("how", ["mv", "git mv", "committed twice and edited"])
def test_a_rename_is_followed(project, how):
    served(project)
    if how == "mv":
        (project.root / "docs/usage.md").rename(project.root / "cli.md")
    elif how == "git mv":
        project.git("mv", "docs/usage.md", "cli.md")
    else:
        for old, new in (("docs/usage.md", "between.md"), ("between.md", "cli.md")):
            project.git("mv", old, new)
            project.commit()
        project.write("cli.md", f"{USAGE}\nOne more.\n")
    expected = [("cli.md", ["unreviewed"] * how.endswith("edited"))]
    assert served(project) == expected and project.json("check", "--strict")["status"] == "passed"
    recording = project.apply("maintain")
    assert served(project) == expected
    assert "wiki-follow" not in [action["id"] for action in project.json("maintain")["actions"]]
    project.apply("undo", recording["operationId"])
    assert served(project) == expected
    project.apply("retire", "cli.md")
    assert served(project) == []


def test_a_deletion_is_followed_and_so_is_its_return(project):
    served(project)
    project.git("rm", "-q", "docs/usage.md")
    project.commit()
    assert served(project) == [] and project.findings() == [] and project.json("wiki", "list")["total"] == 0
    project.git("revert", "--no-edit", "HEAD")
    assert served(project) == [("docs/usage.md", [])]


def test_a_clone_with_other_line_ends_has_it_reviewed(project, tmp_path):
    project.git("clone", "-q", "-c", "core.autocrlf=true", project.root.as_uri(), tmp_path / "clone")
    clone = Project(tmp_path / "clone", git=False, use=False)
    assert served(clone) == [("docs/usage.md", [])] and clone.git("status", "--porcelain") == ""


def test_a_retired_document_comes_back_only_when_it_is_named(project):
    project.apply("retire", "docs/usage.md")
    assert served(project) == [] and project.json("wiki", "add", "--in-place", "docs")["operationId"] is None
    project.apply("wiki", "add", "--in-place", "docs/usage.md")
    assert served(project) == [("docs/usage.md", [])]


def test_it_takes_the_place_of_an_earlier_copy(project):
    project.apply("wiki", "add", project.write("notes/pager.md", "# Pager\n\nAlerts go to the pager.\n"))
    moving = project.apply("wiki", "add", "--in-place", "notes")
    assert [item["locator"] for item in project.json("context", "pager")["items"]] == ["notes/pager.md"]
    project.apply("undo", moving["operationId"])
    assert [item["locator"] for item in project.json("context", "pager")["items"]] == [".aiwg/wiki/notes/pager.md"]


def test_the_projects_file_is_never_written(project):
    written = project.write("docs/usage.md", text := f"{USAGE}\nThe cache token is {FAKE_TOKEN}\n")
    assert FAKE_TOKEN not in project.pack("cache token")
    assert project.error("wiki", "redact", "docs/usage.md") == "IN_PLACE"
    with pytest.raises(CompoundMemoryError, match="your editor"):
        Service(project.root).pages.open_to_edit("docs/usage.md")
    project.apply("ingest", "docs/usage.md")
    project.apply("purge", "docs/usage.md", "--dependent-action", "delete")
    assert written.read_text() == text


def test_only_the_projects_own_shared_documents_can_stay(project, tmp_path):
    (outside := tmp_path / "outside.md").write_text("# Outside\n\nSkip the cache elsewhere.\n")
    assert project.error("wiki", "add", "--in-place", outside) == "OUTSIDE_PROJECT"
    project.write(".gitignore", "local.md\n")
    assert project.error("wiki", "add", "--in-place", project.write("local.md", "# Mine\n")) == "IGNORED_BY_GIT"
    (note,) = project.json("wiki", "add", "--in-place", project.write("new.md", "# New\n"))["notes"]
    assert "does not track new.md" in note
    (project.root / "docs/usage.md").unlink()
    (project.root / "docs/usage.md").symlink_to(outside)
    assert served(project) == []


def test_it_is_evidence_for_candidates_also_after_a_rename(project):
    project.write("docs/usage.md", f"{USAGE}\nDecision: invoices are kept for ten years.\n")
    assert project.json("candidates", "extract", "docs")["candidates"] == 1
    key = project.key_of("ten years")
    assert "Step 11" in project.run("candidates", "show", key)[1]
    project.apply("candidates", "accept", key, "--to", "line")
    project.git("mv", "docs/usage.md", "cli.md")
    (fact,) = project.json("line", "list")["items"]
    assert project.json("why", fact["handle"])["evidence"][0]["available"]
    assert project.json("check", "--strict")["status"] == "passed"
