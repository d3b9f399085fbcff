import shlex

import pytest
from support import Project

OTHER = "sha256:" + "1" * 64


@pytest.fixture
def capture(project):
    project.add("Builds run on ARM.")
    project.write("plan.md", "# Plan\n\nDecision: Releases are cut on Mondays.\n")
    return ("capture-output", "plan.md", "--context-pack-id", project.json("context", "builds")["id"])


@pytest.fixture
def clone(project, capture, tmp_path):
    project.apply(*capture)
    project.commit()
    project.git("clone", "-q", project.root, tmp_path / "clone")
    return Project(tmp_path / "clone", git=False, use=False)


def test_a_served_pack_supplies_verified_lineage_and_nothing_is_promoted(project, capture):
    assert project.error("candidates", "extract", "plan.md") == "NOT_FOUND"
    receipt = project.apply(*capture)["receipt"]
    assert receipt["lineageVerified"] and [ref[:15] for ref in receipt["sourceRefs"]] == ["line-memory:lm_"]
    assert project.candidates() == [] and "Mondays" not in project.pack("releases cut")
    assert project.json(*capture)["duplicate"]
    assert project.json("candidates", "extract", "plan.md")["candidates"] == 1
    project.write("plan.md", "Decision: Something else.\n")
    assert project.error("candidates", "extract", "plan.md") == "WRONG_DIGEST"


def test_false_lineage_and_a_changed_file_are_refused(project, capture):
    assert project.error(*capture, "--source-ref", "line-memory:lm_other") == "WRONG_LINEAGE"
    assert project.error(*capture, "--context-pack-digest", OTHER) == "WRONG_LINEAGE"
    assert project.error(*capture, "--digest", OTHER) == "WRONG_DIGEST"
    previewed = project.json(*capture)["operationId"]
    project.write("plan.md", "changed")
    assert project.error(*capture, "--confirm", "--operation-id", previewed) == "STALE_PREVIEW"


def test_a_pack_from_elsewhere_needs_its_lineage_stated_and_is_not_verified(project, capture):
    words = (*capture[:3], OTHER)
    assert project.error(*words) == "UNKNOWN_PACK"
    stated = project.apply(*words, "--context-pack-digest", OTHER, "--source-ref", "https://example.com/a?b=c")
    assert not stated["receipt"]["lineageVerified"]
    assert stated["receipt"]["sourceRefs"] == ["https://example.com/a"]


def test_what_a_pull_brought_is_pending_until_it_is_replayed(project, clone):
    assert project.json("status")["outputs"]["pending"] == 0
    assert clone.json("status")["outputs"]["pending"] == 1
    assert clone.apply("capture-output", "--replay")["completed"] == 1
    assert clone.json("capture-output", "--replay")["operationId"] is None


def test_maintain_replays_outputs_and_delegates_everything_else(clone):
    clone.write(".aiwg/wiki/a.md", "# A\n")
    clone.write(".aiwg/memory/line-memory.txt", "Builds run on ARM.\nA line added by hand.\n")
    key = clone.propose("We use pnpm.")
    preview = clone.json("maintain")
    assert preview == clone.json("maintain")
    assert [(action["id"], action["mode"]) for action in preview["actions"]] == [
        ("replay-output-index", "automatic"),
        ("line-memory-integrity", "delegated"),
        ("wiki-index", "delegated"),
        ("candidate-review", "review-required"),
    ]
    assert all(action["diff"] for action in preview["actions"])
    clone.commit()
    confirm = ("maintain", "--confirm", "--operation-id", preview["operationId"])
    results = clone.json(*confirm)["results"]
    assert [result["status"] for result in results] == ["completed", "deferred", "deferred", "deferred"]
    assert clone.git("status", "--porcelain") == ""
    assert clone.json("candidates", "show", key)["state"] == "pending"
    again = clone.json(*confirm)
    assert again["duplicate"] and again["results"] == results
    for result in results[1:3]:
        clone.apply(*shlex.split(result["command"])[1:])
    assert [action["id"] for action in clone.json("maintain")["actions"]] == ["candidate-review"]


def test_maintain_with_only_delegated_work_is_idempotent_too(project):
    assert project.json("maintain")["operationId"] is None
    project.propose("We use pnpm.")
    assert [project.apply("maintain")["duplicate"] for _ in range(2)] == [False, True]


def test_any_change_to_memory_voids_a_maintain_preview(clone):
    previewed = clone.json("maintain")["operationId"]
    clone.set("db", "Postgres")
    assert clone.error("maintain", "--confirm", "--operation-id", previewed) == "STALE_PREVIEW"


def test_status_is_read_only_and_its_next_steps_run_as_printed(clone):
    clone.write(".aiwg/wiki/a.md", "# A\n")
    clone.propose("We use pnpm.")
    before = clone.stored()
    status = clone.json("status")
    assert (status["review"]["pending"], status["wiki"]["stale"], len(status["nextActions"])) == (1, True, 4)
    for command in (*status["nextActions"], status["review"]["command"]):
        assert clone.run(*shlex.split(command)[1:])[0] == 0
    assert clone.stored() == before


def test_status_of_a_folder_that_is_not_set_up(tmp_path):
    status = Project(tmp_path / "p", use=False).json("status", code=1)
    assert (status["status"], status["nextActions"]) == ("degraded", ["compound-memory use"])


def test_a_source_may_be_named_by_the_packs_own_citation(project, capture):
    project.set("builds.host", "Builds use the large runner.")
    project.write(".aiwg/wiki/a.md", "# Builds\n\nBuilds are cached.\n")
    pack = project.json("context", "builds")
    refs = [word for item in pack["items"] for word in ("--source-ref", item["citation"])]
    receipt = project.apply(*capture[:3], pack["id"], *refs)["receipt"]
    assert len(pack["items"]) == 3 and receipt["sourceRefs"] == [item["locator"] for item in pack["items"]]


def test_maintain_lists_no_more_candidates_than_its_limit_and_counts_them_all(project):
    for claim in ("We use pnpm.", "Deploys need a canary.", "Orders live in Postgres."):
        project.propose(claim)
    whole, cut = project.json("maintain"), project.json("maintain", "--limit", 1)
    (review,) = [action for action in cut["actions"] if action["id"] == "candidate-review"]
    assert (review["count"], len(review["candidateIds"]), len(cut["snapshot"]["pendingCandidates"])) == (3, 1, 1)
    assert len(whole["snapshot"]["pendingCandidates"]) == 3 and whole["operationId"] == cut["operationId"]
