"""Git can hide, drop or blend memory: merge drivers, ignore rules, sparse checkouts and folders that it refuses."""

import subprocess

import pytest
from support import Project

ATTRIBUTES = ".aiwg/.gitattributes"
PAGE = ".aiwg/wiki/topics/deploys.md"


def as_an_older_project(project):
    project.write(
        ATTRIBUTES, (project.root / ATTRIBUTES).read_text() + "/wiki/topics/*.md merge=union\r\n*.png -diff\n"
    )


def merge_of(project, ours, theirs):
    """Git's exit code."""
    project.commit()
    for name, change in (("theirs", theirs), ("ours", ours)):
        project.git("checkout", "-q", "-b", name, "main")
        change()
        project.commit()
    return subprocess.run(["git", "merge", "--no-edit", "theirs"], cwd=project.root, capture_output=True).returncode


@pytest.mark.parametrize("is_older", [False, True])
def test_opposite_edits_of_a_topic_page_conflict_and_neither_is_served(project, is_older):
    def say(sentence):
        project.apply("wiki", "add", project.write(PAGE, f"# Deploys\n\n{sentence}\n"))

    if is_older:
        as_an_older_project(project)
        assert any("merge=union" in warning for warning in project.json("status")["warnings"])
        project.apply("use")
        assert "*.png -diff" in (project.root / ATTRIBUTES).read_text()
    assert project.json("status")["warnings"] == []
    say("Deploy on any day.")
    assert merge_of(project, lambda: say("Always deploy on Fridays."), lambda: say("Never deploy on Fridays.")) == 1
    assert "Fridays" not in project.pack("when to deploy")


def test_two_promotions_to_a_written_topic_still_merge(project):
    def promote(claim):
        project.apply("candidates", "accept", project.propose(claim), "--to", "wiki", "--topic", "deploys")

    project.apply("wiki", "add", project.write(PAGE, "# Deploys\n\nHow we ship.\n"))
    assert merge_of(project, lambda: promote("Deploys need a canary."), lambda: promote("Deploys page Dana.")) == 0
    page = project.pack("deploys canary Dana")
    assert "canary" in page and "Dana" in page


@pytest.mark.parametrize("rule", ["wiki/", "raw/", "*.md"])
def test_status_and_the_operation_name_the_rule_that_ignores_memory(project, rule):
    project.write(".gitignore", f"# ours\n{rule}\n!/notes.md\n")
    project.write("notes.md", "# Notes\n\nThe queue drains at night.\n")
    preview = project.json("ingest", "notes.md")
    for said in (preview["notes"], project.apply("ingest", "notes.md")["notes"], project.json("status")["warnings"]):
        assert sum(f"`{rule}` (.gitignore, line 2)" in text for text in said) == 1


def test_a_rule_for_one_kind_of_file_is_named_once_memory_has_such_a_file(project):
    project.apply("ingest", project.write("notes.txt", "The queue drains at night.\n"))
    project.write(".gitignore", "*.txt\n*.log\n")
    (warning,) = project.json("status")["warnings"]
    assert "`*.txt`" in warning and ".aiwg/wiki/raw/" in warning


def test_a_rule_that_is_taken_back_is_not_named(project):
    project.write(".gitignore", "raw/\n*.json\n!.aiwg/wiki/raw/\n!.aiwg/**/*.json\n")
    assert project.json("status")["warnings"] == []
    assert project.json("line", "add", "We use pnpm.")["notes"] == []


def test_a_folder_that_git_refuses_gets_gits_cause(project, monkeypatch):
    project.add("We use pnpm.")
    project.commit()
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    for words in (["sessions", "sync", "--git"], ["diff"], ["check", "--since", "main"]):
        error = project.json(*words, code=1)["error"]
        assert error["code"] == "GIT_FAILED" and "safe.directory" in error["message"]
    assert any("safe.directory" in warning for warning in project.json("status")["warnings"])
    assert "pnpm" in project.pack("pnpm")


@pytest.fixture
def sparse(project, tmp_path):
    project.add("We use pnpm.")
    project.write("web/a.js", "")
    project.commit()
    project.git("clone", "-q", "--sparse", ".", tmp_path / "clone")
    return Project(tmp_path / "clone", git=False, use=False)


def test_a_sparse_checkout_is_told_so_and_offered_no_new_workspace(sparse):
    advice = "git sparse-checkout add .aiwg"
    status = sparse.json("status", code=None)
    assert status["nextActions"] == [] and advice in status["warnings"][0]
    for words in (["use"], ["line", "list"], ["check"], ["line", "add", "A fact."]):
        assert advice in sparse.json(*words, code=1)["error"]["message"]
    assert advice in sparse.run("context", "pnpm")[2] and advice in sparse.run("search", "pnpm")[2]
    assert not (sparse.root / ".aiwg").exists()
    sparse.git(*advice.split()[1:])
    assert sparse.facts() == {"We use pnpm.": "active"}
    assert sparse.json("status")["warnings"] == []


def test_a_cone_with_part_of_the_memory_is_told_so(sparse):
    sparse.git("sparse-checkout", "add", ".aiwg/wiki")
    assert "sparse checkout" in sparse.json("status")["warnings"][0]


def test_undoing_an_intake_says_that_git_can_still_share_the_copy(project):
    done = project.apply("ingest", project.write("notes.md", "The queue drains at night.\n"))
    (copy,) = project.root.glob(".aiwg/wiki/raw/*")
    assert any(copy.name in note and "purge" in note for note in project.json("undo", done["operationId"])["notes"])
