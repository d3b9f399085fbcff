"""Personal facts: served like the team's, kept in the user's folder, and in nothing that is shared."""

import json
import shutil
import subprocess

import pytest
from stand_ins import StandIn, session
from support import COMMAND, Project

from compound_memory.core import Memory
from compound_memory.core.candidates.decisions import Decision, plan_decisions
from compound_memory.core.service import Service

MINE = "My quokka database listens on port 5544."
OURS = "Releases are cut on Tuesdays."


def clone_of(project, name="clone", *flags):
    project.git("clone", "-q", *flags, project.root.as_uri(), project.root.parent / name)
    return Project(project.root.parent / name, git=False, use=False)


def owners(project):
    return {item["value"]: item["personal"] for item in project.json("line", "list")["items"]}


def traces(project, *words):
    """The files of the checkout, ignored ones too, that hold a personal fact's words or handle."""
    files = [file for file in (project.root / ".aiwg").rglob("*") if file.is_file()]
    return [file for file in files if any(word.encode() in file.read_bytes() for word in ("quokka", "lm_my", *words))]


def kept(home):
    return b"".join(file.read_bytes() for file in (home / "compound-memory").rglob("*") if file.is_file())


def accept_both(project):
    decisions = [Decision(candidate=project.propose(MINE), action="accept", to="personal")]
    decisions.append(Decision(candidate=project.propose(OURS), action="accept", to="line"))
    operation = Service(project.root).candidates._operation("both", None, plan_decisions, decisions)
    return operation.confirm(operation.preview()["operationId"])


def test_it_is_served_and_changes_nothing_in_the_checkout(project):
    project.add(OURS)
    settings = project.root / ".aiwg/compound-memory.toml"
    settings.write_text(settings.read_text().replace("format = 2", "format = 1"))
    project.commit()
    assert MINE not in project.pack("quokka")
    handle = project.add(MINE, "--personal", "--before", "psql", "--forbid-text", "5432")
    assert owners(project) == {MINE: True, OURS: False}
    assert MINE in project.pack("quokka") and handle in json.dumps(project.json("search", "quokka"))
    assert project.json("why", handle)["text"] == MINE and project.findings() == []
    assert project.git("status", "--porcelain") == "" and traces(project) == []
    assert [project.json("diff")[key] for key in ("added", "changed", "operations")] == [[], [], []]
    project.write("db.py", "PORT = 5432\n")
    assert project.json("check", "--since", "HEAD")["findings"] == []
    project.apply("capture-output", "db.py", "--context-pack-id", project.json("context", "quokka")["id"])
    project.apply("publish")
    assert traces(project) == [] and "quokka" not in (project.root / "AGENTS.md").read_text()


def test_rewording_scoping_and_undo_stay_personal(project):
    project.commit()
    handle = project.add(MINE, "--personal", "--when", "migrating")
    reworded = project.apply("line", "add", "My quokka database has moved.", "--replaces", handle)
    (fact,) = project.json("line", "list")["items"]
    assert (fact["personal"], fact["when"]) == (True, "migrating")
    project.apply("undo", reworded["operationId"])
    assert owners(project) == {MINE: True} and project.git("status", "--porcelain") == ""


def test_following_a_rename_and_pulling_from_the_project_share_nothing(project):
    project.write("tools/seed.py", "print('seeding the database')\n")
    project.add(OURS)
    project.commit()
    handle = project.add("I seed quokka with `tools/seed.py`.", "--personal")
    project.git("mv", "tools/seed.py", "tools/fill.py")
    project.commit()
    project.apply("line", "mend", handle)
    assert owners(project) == {OURS: False, "I seed quokka with `tools/fill.py`.": True}
    other = Project(project.root.parent / "other")
    other.apply("line", "pull", project.root)
    assert owners(other) == {OURS: False} and project.git("status", "--porcelain") == ""


def test_it_follows_to_a_clone_and_a_worktree_and_its_purge_does_too(project, home):
    project.commit()
    clone, shallow = clone_of(project), clone_of(project, "shallow", "--depth=1")
    project.git("worktree", "add", "-q", project.root.parent / "tree")
    others = (clone, shallow, Project(project.root.parent / "tree", git=False, use=False))
    assert all(MINE not in other.pack("quokka") for other in others)
    project.apply("candidates", "accept", project.propose(MINE), "--to", "personal", "--when", "quokka time")
    assert all(MINE in other.pack("quokka") for other in others)
    clone.apply("purge", clone.json("line", "list")["items"][0]["handle"])
    assert b"quokka" not in kept(home)
    for one in (project, *others):
        assert MINE not in one.pack("database") and one.git("status", "--porcelain") == ""
    assert project.holding("port 5544") == []


def test_a_fork_or_a_repository_that_copies_the_workspace_id_is_another_project(project):
    project.git("remote", "add", "origin", "git@example.com:team/app.git")
    project.commit()
    project.add(MINE, "--personal")
    stranger = Project(project.root.parent / "stranger", use=False)
    shutil.copytree(project.root / ".aiwg", stranger.root / ".aiwg")
    stranger.commit("Another beginning")
    fork = clone_of(project)
    fork.git("remote", "set-url", "origin", "https://example.com/someone/app")
    for other in (stranger, fork):
        assert MINE not in other.pack("quokka") and "another repository" in str(other.json("status")["warnings"])
    fork.git("remote", "add", "upstream", "https://example.com/team/app")
    assert MINE in fork.pack("quokka")


def test_two_clones_write_at_once(project):
    project.commit()
    clones, running = (project, clone_of(project)), []
    requests = [
        ["line", "add", "--personal", "--from", one.write("a.txt", f"{MINE}\nI like {one.root.name}.\n")]
        for one in clones
    ]
    previews = [one.json(*words)["operationId"] for one, words in zip(clones, requests, strict=True)]
    for one, words, name in zip(clones, requests, previews, strict=True):
        running.append(subprocess.Popen([*COMMAND, *words, "--confirm", "--operation-id", name], cwd=one.root))
    for one, words, code in zip(clones, requests, [process.wait() for process in running], strict=True):
        if code:  # The other finished first, so this preview was stale.
            one.apply(*words)
    for one in clones:
        assert set(one.facts()) == {MINE, "I like project.", "I like clone."} and one.findings("invalid-record") == []


def test_one_confirmation_holds_both_kinds_and_one_undo_reverses_it(project):
    result = accept_both(project)
    assert owners(project) == {MINE: True, OURS: False}
    assert traces(project, project.key_of("quokka").partition("@")[0], '"personal"') == []
    assert [len(one["changes"]) for one in project.json("log")["items"] if one["operation"] == "decide"] == [2]
    project.apply("undo", result["operationId"])
    assert owners(project) == {} and [one["state"] for one in project.candidates()] == ["pending", "pending"]
    assert traces(project, project.key_of("quokka").partition("@")[0]) == []


def test_moving_previews_what_is_shared_and_keeps_the_scope(project):
    session(project, "a", f"Decision: {MINE}")
    project.apply("candidates", "accept", project.key_of("quokka"), "--to", "personal", "--before", "psql")
    move = ("line", "move", project.json("line", "list")["items"][0]["handle"], "--to", "team")
    shown = {step["action"]: step["after"] for step in project.json(*move)["steps"]}
    assert shown["add fact"] == MINE and MINE in shown["share quote"] and "psql" in shown["set scope"]
    (shared,) = project.apply(*move)["handles"]
    assert owners(project) == {MINE: False} and project.holding("lm_my") == [
        path for path in project.holding("lm_my") if ".aiwg" not in path.parts
    ]
    back = project.apply("line", "move", shared, "--to", "personal")
    (fact,) = project.json("line", "list")["items"]
    assert (fact["personal"], fact["before"]) == (True, ["psql"])
    assert not any(b"lm_my" in path.read_bytes() for path in traces(project))
    project.apply("undo", back["operationId"])
    assert owners(project) == {MINE: False}


@pytest.mark.parametrize("how", ["undo", "move"])
def test_taking_a_share_back_leaves_no_words_in_the_project(project, how):
    project.add(OURS)
    project.apply("publish")
    project.commit()
    shared = project.apply("line", "move", project.add(MINE, "--personal", "--when", "quokka time"), "--to", "team")
    request = (
        ("undo", shared["operationId"]) if how == "undo" else ("line", "move", *shared["handles"], "--to=personal")
    )
    for _ in range(2):
        back = project.apply(*request)
        assert owners(project) == {MINE: True, OURS: False} and traces(project) == [] and project.findings() == []
        assert "quokka" not in project.run("diff", "HEAD")[1] + (project.root / "AGENTS.md").read_text()
        request = ("undo", project.apply("undo", back["operationId"])["operationId"])
        (fact,) = (item for item in project.json("line", "list")["items"] if item["value"] == MINE)
        assert (fact["personal"], fact["when"], project.findings()) == (False, "quokka time", [])


def test_a_share_that_git_has_is_named_by_its_undo_and_by_a_purge(project):
    own = project.add(MINE, "--personal")
    shared = project.apply("line", "move", own, "--to", "team")
    project.commit()
    assert "Git already has these words" in str(project.json("undo", shared["operationId"])["notes"])
    project.apply("undo", shared["operationId"])
    assert project.json("purge", own)["stillHeldBy"] == shared["handles"]


def test_a_private_files_lines_are_personal_unless_shared_on_purpose(project):
    project.write("CLAUDE.local.md", f"- {MINE}\n")
    project.apply("line", "add", "--from", "CLAUDE.local.md")
    assert owners(project) == {MINE: True} and traces(project) == []
    project.write("AGENTS.override.md", f"- {OURS}\n")
    project.apply("line", "add", "--from", "AGENTS.override.md", "--share-private")
    assert owners(project)[OURS] is False


def test_a_finding_about_it_fails_no_gate_and_is_dismissed_outside_git(project):
    project.add("The request timeout is 30 seconds.")
    project.commit()
    project.add("The request timeout is 60 seconds.", "--personal")
    (finding,) = project.json("check", "--strict")["findings"]
    dismissed = project.apply("dismiss", finding["findingId"])
    assert project.findings() == []
    project.apply("undo", dismissed["operationId"])
    assert project.findings() == [finding] and project.git("status", "--porcelain") == ""


def test_a_home_inside_the_project_is_refused(project, monkeypatch):
    monkeypatch.setenv("COMPOUND_MEMORY_HOME", str(project.root / "home"))
    assert project.error("line", "add", MINE, "--personal") == "UNSAFE_PATH"


def test_the_api_adds_one(project):
    operation = Memory(project.root).add_facts(MINE, personal=True)
    assert operation.confirm(operation.preview()["operationId"])["undoable"]
    assert owners(project) == {MINE: True}


def test_the_model_proposes_whose_a_claim_is(project):
    model = StandIn()
    session(project, "a", MINE, OURS)
    model.answer("quokka", {"claims": [{"quote": MINE, "personal": True}, {"quote": OURS, "personal": None}]})
    project.json("candidates", "extract", "--with", "claude")
    assert {item["assertion"]: item["personal"] for item in project.candidates()} == {MINE: True, OURS: False}


@pytest.mark.parametrize(
    "command",
    [
        ("candidates", "extract"),
        ("audit",),
        ("wiki", "draft", "database"),
        ("line", "scope", "--suggest"),
        ("candidates", "edit", "KEY", "--reword"),
    ],
)
def test_nothing_typed_as_personal_or_from_a_private_file_goes_to_a_model(project, command):
    model = StandIn()
    project.add("The database is backed up nightly.")
    project.add("The database runs on ARM.")
    project.add(MINE, "--personal")
    project.write(
        "CLAUDE.local.md", "- Use my quokka database login\n- Never wake the quokka database\n- Ask quokka first\n"
    )
    project.apply("ingest", "CLAUDE.local.md")
    project.json("candidates", "extract")
    project.apply("candidates", "accept", project.key_of("login"), "--to", "personal")
    project.apply("candidates", "reject", project.key_of("wake"), "--reason", "the quokka is up")
    project.apply("candidates", "reject", project.propose("I call the database quokka."), "--reason", "mine only")
    for name in "abcd":
        session(project, name, f"always check the database port, {name}")
    key = project.propose("The database needs a vacuum.")
    project.run(*(key if word == "KEY" else word for word in command), "--with", "claude")
    assert model.calls and not any("quokka" in call["prompt"] for call in model.calls)


@pytest.mark.parametrize("allowed_by", ["--with", "a renewed consent", "the consent of 1.1"])
def test_rejections_are_shown_to_the_model_only_under_terms_that_name_them(project, home, allowed_by):
    model = StandIn()
    project.commit()
    assert "rejected" in str(project.json("use", "--extractor", "claude")["steps"])
    project.apply("use", "--extractor", "claude")
    (file,) = (home / "compound-memory/consent").iterdir()
    file.write_text(file.read_text().replace("consent.v3", "consent.v2"))
    if allowed_by == "a renewed consent":
        project.apply("use", "--extractor")
    project.apply("candidates", "reject", project.propose(OURS), "--reason", "not lasting")
    session(project, "a", "when are releases cut, on Tuesdays?")
    project.json("candidates", "extract", *(["--with", "claude"] if allowed_by == "--with" else []))
    prompt = model.calls[0]["prompt"]
    is_shown = json.dumps({"rejected": OURS, "reason": "not lasting"}) in prompt
    assert is_shown == (OURS in prompt) == (allowed_by != "the consent of 1.1")
    assert project.git("status", "--porcelain") == ""
