import pytest
from support import Project, claude_lines

CLAIMS = {
    "line": "Quokka builds run on ARM.",
    "canonical": "Quokka invoices are sent monthly.",
    "wiki": "Quokka logs are kept for a week.",
    "self": "Quokka reviews happen before lunch.",
}


@pytest.fixture
def transcript(project, tmp_path):
    """A session behind a claim at each destination, a pending candidate and an output."""
    path = tmp_path / "s.jsonl"
    path.write_text(
        claude_lines(
            [*(f"Decision: {claim}" for claim in CLAIMS.values()), "Decision: Wombat stays pending.", "numbat"]
        )
    )
    project.apply("sessions", "sync", path)
    for destination, claim in CLAIMS.items():
        project.apply("candidates", "accept", project.key_of(claim), "--to", destination)
    project.add("Alerts go to the pager.")
    project.json("search", "numbat quokka")
    project.apply(
        "capture-output",
        project.write("plan.md", "A plan.\n"),
        "--context-pack-id",
        project.json("context", "quokka")["id"],
    )
    return path


def session_of(project):
    return project.json("sessions", "list")["items"][0]["sessionId"]


def test_every_dependent_is_listed_and_needs_a_fate(project, transcript):
    before = project.stored()
    preview = project.json("purge", session_of(project))
    assert sorted(item["kind"] for item in preview["dependents"]) == ["entry", "fact", "output", "page", "personal"]
    assert preview["operationId"] is None
    assert [output["locator"] for output in preview["reach"]["outputs"]] == ["plan.md"]
    assert project.error("purge", transcript, "--dependent-action", "abort") == "ABORTED"
    assert project.stored() == before


@pytest.mark.parametrize(("fate", "status"), [("delete", "purged"), ("revoke", "revoked"), ("supersede", "superseded")])
def test_afterwards_no_byte_is_kept_and_no_sync_brings_it_back(project, transcript, home, fate, status):
    assert project.holding("quokka")
    result = project.apply("purge", transcript, "--dependent-action", fate)
    with transcript.open("a") as stream:
        stream.write(claude_lines(["Decision: Quokka is back."], start=9))
    project.apply("sessions", "sync", transcript)
    project.json("search", "quokka")
    assert [project.holding(word) for word in ("quokka", "wombat", "numbat")] == [[], [], []]
    assert "Quokka" not in (home / "compound-memory/memory/self.md").read_text()
    assert project.facts("--all") == {"[erased]": status, "Alerts go to the pager.": "active"}
    assert project.json("sessions", "list")["total"] == 0
    assert project.json("check")["counts"]["error"] == 0
    assert "cannot be undone" in project.json("undo", result["operationId"], code=1)["error"]["message"]


def test_kept_dependents_lose_their_quotes_and_each_can_have_its_own_fate(project, transcript):
    refs = {item["kind"]: item["ref"] for item in project.json("purge", transcript)["dependents"]}
    project.apply(
        "purge", transcript, "--dependent-action", "origin_unavailable", "--dependent", f"{refs['fact']}=retain"
    )
    assert [item["text"] for item in project.json("context", "quokka")["items"]] == [CLAIMS["line"]]
    assert project.json("why", refs["fact"])["evidence"] == []
    assert project.holding("Decision: Quokka") == [] and project.holding("numbat") == []
    assert any(refs["entry"] in finding["refs"] for finding in project.findings("stale-handle"))
    assert project.json("check")["counts"]["error"] == 0


def test_a_fork_loses_its_copy_and_a_candidate_with_other_evidence_stays(project, tmp_path):
    shared = "Decision: Builds run on ARM."
    logs = {
        "a": claude_lines([shared, "numbat"], session="a"),
        "fork": claude_lines([shared, "numbat"], session="a").replace('"a"', '"fork"')
        + claude_lines(["on"], session="fork"),
        "b": claude_lines([shared], session="b"),
    }
    for name, text in logs.items():
        (tmp_path / f"{name}.jsonl").write_text(text)
        project.apply("sessions", "sync", tmp_path / f"{name}.jsonl")
    project.apply("purge", tmp_path / "a.jsonl")
    (tmp_path / "fork-copy.jsonl").write_text(logs["fork"])
    project.apply("sessions", "sync", tmp_path / "fork-copy.jsonl")
    assert project.holding("numbat") == []
    assert [item["independentSources"] for item in project.candidates()] == [1]


def test_purging_a_document(project):
    for version in ("one", "two"):
        project.apply("wiki", "add", project.write("design.md", f"# Quokka {version}\n\nQuokka is the plan.\n"))
    project.add("Quokka is the plan.", "--source-ref", "design.md")
    project.pack("quokka")
    project.apply("purge", "design.md", "--dependent-action", "delete")
    assert project.holding("quokka") == []
    assert project.error("wiki", "add", "design.md") == "PURGED"


def test_a_clone_can_purge_the_quotes_that_it_has(project, transcript, tmp_path):
    project.commit()
    project.git("clone", "-q", project.root, tmp_path / "clone")
    clone = Project(tmp_path / "clone", git=False, use=False)
    clone.apply("purge", session_of(project), "--dependent-action", "delete")
    assert clone.holding("quokka") == []


def test_undo_restores_states_and_names_what_it_reversed(project):
    old = project.add("Upload timeout is 30 s.")
    key = project.propose("Upload timeout is 60 s.")
    accepted = project.apply("candidates", "accept", key, "--to", "line", "--replaces", old)["operationId"]
    undone = project.apply("undo", accepted[7:17])
    assert undone["receipt"]["undoes"] == accepted
    assert list(project.facts()) == ["Upload timeout is 30 s."]
    assert project.json("candidates", "show", key)["state"] == "pending"
    assert project.json("undo", accepted)["operationId"] is None
    project.apply("undo", undone["operationId"])
    assert list(project.facts()) == ["Upload timeout is 60 s."]
    assert project.json("candidates", "show", key)["state"] == "promoted"


def test_undo_of_an_update_brings_the_old_value_back_with_its_dates(project):
    project.set("db", "Postgres", "--review-at", "2099-01-01")
    project.set("db", "MySQL")
    project.apply("undo", project.json("log")["items"][0]["operationId"])
    assert [(e["value"], e["reviewAt"][:4]) for e in project.json("update", "--list")["items"]] == [
        ("Postgres", "2099")
    ]


def test_undo_of_a_rejection_and_of_what_changed_since(project):
    key = project.propose("We use pnpm.")
    project.apply("undo", project.apply("candidates", "reject", key)["operationId"])
    accepted = project.apply("candidates", "accept", key, "--to", "line")
    retired = project.apply("line", "retire", accepted["receipt"]["changes"][0]["ref"])
    assert project.error("undo", accepted["operationId"]) == "UNDO_CONFLICT"
    for result in (retired, accepted):
        project.apply("undo", result["operationId"])
    assert project.facts() == {}


def test_a_document_is_found_however_it_was_cited(project):
    project.apply("wiki", "add", project.write("docs/p.md", "# Pay\n").parent)
    for number, ref in enumerate(("./docs/p.md", "docs/p.md:3", "file:docs/p.md#pay", ".aiwg/wiki/docs/p.md")):
        project.add(f"Fact {number} holds.", "--source-ref", ref)
    Project(project.root / "docs", git=False, use=False).add("Fact 9 holds.", "--source-ref", "p.md")
    assert project.findings() == []
    assert [item["kind"] for item in project.json("purge", "docs/p.md")["dependents"]].count("fact") == 5


def test_a_statement_whose_origin_is_gone_can_be_vouched_for(project, transcript):
    project.apply("purge", transcript, "--dependent-action", "origin-unavailable")
    (ref,) = [finding["refs"][0] for finding in project.findings() if finding["refs"][0].startswith("statement:")]
    project.apply("vouch", ref)
    assert CLAIMS["wiki"] in project.pack("quokka logs")


def test_undo_does_not_claim_to_restore_a_discarded_record(project):
    project.add("The port is 1.")
    (record,) = project.workspace.paths.facts.iterdir()
    record.write_text(record.read_text().replace("is 1", "is 2"))
    vouched = project.apply("vouch", record.relative_to(project.root).as_posix())
    assert project.error("undo", vouched["operationId"]) == "NOT_UNDOABLE"
