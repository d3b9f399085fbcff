"""A file that is one person's stays so in every candidate that is drawn from it."""

import pytest
from stand_ins import StandIn
from support import FAKE_TOKEN, claude_lines

from compound_memory.core.documents.rules_files import claude_folder_name
from compound_memory.core.evidence import intake

LEAVE = "I am on leave for surgery in May"


def take_in(project, *paths):
    project.apply("ingest", *paths)
    project.json("candidates", "extract")


def in_git(project, word):
    return [path for path in project.holding(word) if ".aiwg" in path.parts]


@pytest.fixture(params=["named", "override", "ignored", "deleted", "imported", "agent's memory", "outside"])
def private(request, project, home):
    """The key of a candidate from each kind of private file."""
    memory = home / ".claude/projects" / claude_folder_name(str(project.root)) / "memory/MEMORY.md"
    places = {"named": "CLAUDE.local.md", "override": "AGENTS.override.md", "imported": "me.md"}
    places |= {"agent's memory": memory, "outside": home / "CLAUDE.md"}
    project.write(".gitignore", "GEMINI.md\n")
    file = project.write(places.get(request.param, "GEMINI.md"), f"- {LEAVE}\n")
    if request.param == "imported":
        project.write("CLAUDE.local.md", "@me.md\n")
    take_in(project, *([file] if request.param == "outside" else []))
    if request.param == "deleted":
        file.unlink()
    return project.key_of(LEAVE)


def test_it_is_marked_and_shared_only_by_a_choice_that_says_so(project, private):
    assert [item["private"] for item in project.json("review")["items"]] == [True]
    assert "private" in project.run("candidates", "list")[1] and project.candidates()[0]["privateSource"]
    for to in ("line", "wiki", "canonical"):
        assert project.error("candidates", "accept", private, "--to", to) == "PRIVATE_SOURCE"
    project.apply("candidates", "accept", private)
    assert project.error("candidates", "promote", private, "--to", "line") == "PRIVATE_SOURCE"
    project.apply("candidates", "promote", private, "--to", "operator")
    assert in_git(project, "surgery") == []
    share = ("candidates", "promote", private, "--to", "line", "--share-private")
    assert "gives it to the team" in " ".join(project.json(*share)["notes"])
    project.apply(*share)
    assert LEAVE in project.facts()


@pytest.mark.parametrize("is_rejected", [False, True])
def test_it_goes_to_no_model(project, private, is_rejected):
    model = StandIn()
    assert project.error("candidates", "edit", private, "--with", "claude") == "PRIVATE_SOURCE"
    if is_rejected:
        project.apply("candidates", "reject", private)
    path = project.root.parent / "a.jsonl"
    path.write_text(claude_lines(["can we leave the release until May?"]))
    project.apply("sessions", "sync", path)
    project.json("candidates", "extract", "--with", "claude")
    (call,) = model.calls
    assert "surgery" not in call["prompt"]


def test_a_rewording_stays_private_and_is_shared_without_the_old_words(project):
    project.write("CLAUDE.local.md", f"- {LEAVE}\n")
    take_in(project)
    project.json("candidates", "edit", project.key_of(LEAVE), "No release goes out in May.")
    accept = ("candidates", "accept", project.key_of("No release"), "--to", "line")
    assert project.error(*accept) == "PRIVATE_SOURCE"
    project.apply(*accept, "--share-private")
    assert in_git(project, "No release") and not in_git(project, "surgery")


def test_adding_a_private_files_lines_says_that_it_shares_them(project):
    preview = project.json("line", "add", "--share-private", "--from", project.write("CLAUDE.local.md", f"- {LEAVE}\n"))
    assert "gives its lines to the team" in " ".join(preview["notes"])


def test_what_a_teams_file_says_too_is_not_private_even_if_that_file_holds_a_secret(project):
    project.write("CLAUDE.local.md", "- Install with pnpm.\n")
    project.write("CLAUDE.md", f"- Install with pnpm.\n\n```\n{FAKE_TOKEN}\n```\n")
    take_in(project)
    project.apply("candidates", "accept", project.key_of("pnpm"), "--to", "line")
    assert in_git(project, "pnpm") and not in_git(project, "CLAUDE.local.md")


def test_a_shared_copy_that_an_earlier_release_made_is_named_and_its_candidates_are_private(project, monkeypatch):
    project.write("CLAUDE.local.md", f"- {LEAVE}\n")
    with monkeypatch.context() as earlier:
        for name in ("has_private_name", "is_private_file"):
            earlier.setattr(intake, name, lambda *_: False)
        take_in(project)
    assert in_git(project, "surgery") and project.candidates()[0]["private"]
    assert "has a shared copy" in " ".join(project.json("ingest")["notes"])
