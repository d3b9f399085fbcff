"""Commit messages and review comments as evidence."""

import json
import sys

import pytest
from support import FAKE_TOKEN

BODY = "We never store money as floats, because rounding lost\ncents in the March invoices."
SAID = "We never call the carrier API from tests."


def commit(project, message, *flags):
    project.git("commit", "-q", "--allow-empty", "-m", message, *flags)
    return project.git("rev-parse", "HEAD").strip()


def assertions(project):
    return [item["assertion"] for item in project.candidates()]


def test_a_commit_gives_one_candidate_that_cites_it(project):
    name = commit(project, f"Keep amounts in cents\n\nDecision: {BODY}\n\nSigned-off-by: Dev <dev@example.com>")
    commit(project, "Fix a typo")
    commit(project, "Bump\n\nDecision: always bump", "--author", "dependabot[bot] <bot@example.com>")
    assert project.apply("sessions", "sync", "--git")["messages"] == 2
    assert assertions(project) == [" ".join(BODY.split())]
    key = project.key_of("cents")
    assert f"commit:{name}" in project.run("candidates", "show", key)[1]
    project.apply("candidates", "accept", key, "--to", "line")
    (fact,) = project.json("line", "list")["items"]
    assert f"commit:{name}" in project.json("why", fact["handle"])["sources"] and project.findings() == []


def test_only_new_commits_of_the_range_are_taken(project):
    first = commit(project, "Decision: use pnpm for installs")
    commit(project, f"Add CI\n\nDecision: deploy with {FAKE_TOKEN} on Mondays")
    assert project.apply("sessions", "sync", "--git", f"{first}..")["messages"] == 1
    assert project.apply("sessions", "sync", "--git")["messages"] == 1
    assert project.json("sessions", "sync", "--git")["operationId"] is None
    assert len(assertions(project)) == 2 and FAKE_TOKEN not in " ".join(assertions(project))


@pytest.mark.parametrize("revisions", ["nowhere", "--output=written"])
def test_a_bad_range_is_refused(project, revisions):
    commit(project, "Start")
    assert project.error("sessions", "sync", f"--git={revisions}") == "UNKNOWN_REF"
    assert not (project.root / "written").exists()


def test_purged_commits_are_erased_and_stay_out_while_later_ones_come_in(project):
    commit(project, "Decision: Quokka owns billing")
    project.apply("sessions", "sync", "--git")
    project.apply("purge", project.json("sessions", "list")["items"][0]["sessionId"])
    commit(project, "Decision: use pnpm for installs")
    assert project.apply("sessions", "sync", "--git")["messages"] == 1
    assert not project.holding("Quokka")


def test_with_no_model_only_labelled_commits_give_candidates(project):
    for message in ("Add CI\n\nDecision: deploy on Mondays", f"Keep amounts in cents\n\n{BODY}", "fix: a typo"):
        commit(project, message)
    assert "use --extractor" in project.json("sessions", "sync", "--git")["notes"][0]
    project.apply("sessions", "sync", "--git")
    assert assertions(project) == ["deploy on Mondays"]
    assert project.json("candidates", "extract")["candidates"] == 0


def test_the_model_reads_many_commits_in_one_call(project, tmp_path):
    names = [commit(project, f"Tune step {number}\n\nNit: the cache of step {number} is warm.") for number in range(12)]
    project.apply("sessions", "sync", "--git")
    claim = {"type": "discovery", "assertion": "The cache of step 3 is warm.", "quote": "the cache of step 3 is warm"}
    (tmp_path / "model.py").write_text(f"import sys; sys.stdin.read(); print({json.dumps({'claims': [claim]})!r})")
    result = project.json("candidates", "extract", "--model-command", f"{sys.executable} {tmp_path / 'model.py'}")
    assert result["calls"] == 1
    assert f"commit:{names[3]}" in project.run("candidates", "show", project.key_of("The cache of step 3"))[1]


def rest(body, login="ana", kind="User"):
    return {
        "id": 1,
        "pull_request_url": "https://api.github.com/repos/acme/shop/pulls/12",
        "diff_hunk": "@@ -1 +1 @@\n+Decision: not a comment",
        "path": "tests/test_rates.py",
        "user": {"login": login, "type": kind},
        "body": body,
        "created_at": "2026-03-02T10:00:00Z",
        "author_association": "MEMBER",
    }


def gh(body, login="ana"):
    return {
        "author": {"login": login},
        "authorAssociation": "MEMBER",
        "body": body,
        "createdAt": "2026-03-02T10:00:00Z",
    }


COMMENTS = [rest(f"Rule: {SAID}"), rest("Decision: trust the robot", "helper", "Bot")]
VIEWED = {"number": 12, "comments": [gh("Decision: trust the robot", "coderabbitai")], "reviews": [gh(f"Rule: {SAID}")]}
THREADS = {"number": 12, "reviewThreads": {"nodes": [{"comments": {"nodes": [gh(f"Rule: {SAID}")]}}]}}
SAVED = {
    "REST": json.dumps(COMMENTS, indent=2),
    "REST, paginated": json.dumps(COMMENTS[1:]) + json.dumps(COMMENTS[:1]),
    "REST, slurped": json.dumps([COMMENTS[1:], COMMENTS[:1]]),
    "REST, through jq": "".join(json.dumps(comment) + "\n" for comment in COMMENTS),
    "gh pr view": json.dumps(VIEWED),
    "gh pr list": json.dumps([{"number": 11, "comments": [], "reviews": []}, VIEWED]),
    "GraphQL": json.dumps({"data": {"repository": {"pullRequest": THREADS}}}),
    "PowerShell": json.dumps(COMMENTS).encode("utf-16"),
}


@pytest.mark.parametrize("form", SAVED)
def test_review_comments_are_read_however_they_were_saved(project, form):
    assert project.apply("sessions", "sync", project.write("comments.json", SAVED[form]))["messages"] == 1
    assert "review:pr-12/" in project.run("candidates", "show", project.key_of(SAID))[1]
    again = project.apply("sessions", "sync", project.write("again.json", json.dumps([rest(f"Rule: {SAID}")])))
    assert again["messages"] == 0 and len(project.json("sessions", "list")["items"]) == 1
