"""What a model's claims become in the queue."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest
from stand_ins import StandIn
from support import claude_lines

from compound_memory.core.api import Memory
from compound_memory.core.service import Service
from compound_memory.core.store.digests import digest_json
from compound_memory.core.store.snapshot import snapshot_of
from compound_memory.core.store.tables import repetitions

PNPM = "This repository installs with pnpm, since npm breaks the workspace links."


@pytest.fixture
def model():
    return StandIn()


def session(project, name, *turns):
    path = project.root.parent / f"{name}.jsonl"
    path.write_text(claude_lines(turns, session=name))
    project.apply("sessions", "sync", path)


def distil(project, model, name, turns, *claims):
    session(project, name, *turns)
    model.answer("", {"claims": list(claims)})
    return project.json("candidates", "extract", "--with", "claude")


def test_a_lesson_has_its_scope_and_the_date_on_which_it_was_said(project, model):
    project.write("db/migrations/001.sql", "")
    claim = {"assertion": "Applied migrations are never edited.", "quote": "leave applied migrations alone"}
    scope = {"paths": ["migrations/*.sql", "no/such/**", "../up", 7], "when": "changing the schema"}
    distil(project, model, "a", ["hm, leave applied migrations alone?"], claim | scope)
    (item,) = project.candidates()
    assert (item["paths"], item["when"]) == (["**/migrations/*.sql"], "changing the schema")
    assert item["saidAt"].startswith("2026-03-02") and item["extractionMethod"] == "model"


def test_a_lesson_keeps_its_sound_checks_and_loses_a_bad_one(project, model):
    claim = {"assertion": "Never push to main.", "quote": "do not push to main", "always": True}
    checks = {"forbidCommand": ["git push main", "git push | tee", "ssh ada@corp-mail.io"], "before": "git push"}
    result = distil(project, model, "a", ["hm, do not push to main?"], claim | checks)
    (item,) = project.candidates()
    assert (item["forbidCommand"], item["before"], item["always"]) == (["git push main"], ["git push"], True)
    assert any("1 invalid pattern" in note for note in result["notes"])


def test_a_label_folds_under_the_claim_that_quotes_it(project, model):
    session(project, "a", "Rule: pnpm, never npm", "Timeouts must always be in seconds.", "Decision: logs are JSON")
    assert project.json("review")["count"] == 2
    model.answer("", {"claims": [{"assertion": PNPM, "quote": "pnpm, never npm", "confidence": 0.6}]})
    project.json("candidates", "extract", "--with", "claude")
    review, texts = project.json("review"), {item["candidateId"]: item["assertion"] for item in project.candidates()}
    assert [texts[item["candidateId"]] for item in review["items"]] == [PNPM, "logs are JSON"]
    assert (review["total"], review["folded"], review["leads"]) == (3, 1, 0)


def test_with_no_model_sync_and_extract_say_what_one_would_add(project, model):
    def is_advised(*words):
        return "use --extractor" in " ".join(project.json(*words)["notes"])

    session(project, "a", "We use pnpm, not npm.")
    sync = ("sessions", "sync", project.write("b.jsonl", claude_lines(["Tabs are banned."], session="b")))
    assert project.candidates() == [] and is_advised(*sync) and is_advised("candidates", "extract", "--offline")
    project.apply("use", "--extractor", "claude")
    assert not is_advised(*sync) and not is_advised("candidates", "extract", "--offline")


def test_a_stored_lead_is_counted_apart(project):
    session(project, "a", "Fact: the pool is shared across forks", "Rule: no tabs")
    project.make_lead("pool")
    review = project.json("review")
    assert (review["count"], review["leads"], review["total"]) == (1, 1, 2) and "1 lead:" in project.run("review")[1]


def test_a_lead_that_the_model_would_write_just_so_is_its_claim(project, model):
    said = "Timeouts must always be in seconds."
    session(project, "a", f"Rule: {said}")
    project.make_lead("Timeouts")
    model.answer("", {"claims": [{"assertion": said, "quote": said}]})
    project.json("candidates", "extract", "--with", "claude")
    assert (project.json("review")["count"], project.json("review")["leads"]) == (1, 0)


def test_many_wordings_of_one_lesson_are_one_row_with_every_source(project, model):
    distil(project, model, "a", ["hm, pnpm here, right?"], {"assertion": PNPM, "quote": "pnpm here, right"})
    for name in "bcd":
        said = f"why npm again in {name}?"
        distil(project, model, name, [said], {"assertion": f"Avoid npm {name}.", "quote": said, "known": "k1"})
        assert f'k1: "{PNPM}"' in model.calls[-1]["prompt"]
    (item,) = project.candidates()
    assert (item["assertion"], item["independentSources"]) == (PNPM, 4)


def test_a_known_fact_counts_as_said_again_only_from_a_person(project, model):
    handle = project.add(PNPM)
    known = {"assertion": "Avoid npm.", "known": "k1"}
    turns = ["why npm again?", ("assistant", "Sorry, I will avoid npm.")]
    result = distil(project, model, "a", turns, known | {"quote": turns[0]}, known | {"quote": "will avoid npm"})
    assert (result["alreadyKnown"], project.candidates()) == (2, [])
    assert [ref for ref, _, _ in repetitions.listed(snapshot_of(project.workspace))] == [handle]


def test_an_assistant_that_repeats_our_pack_is_no_evidence(project, model):
    project.add(PNPM)
    claim = {"assertion": "Workspace links need a package manager other than npm.", "quote": PNPM}
    distil(project, model, "a", ["go on", ("assistant", PNPM)], claim)
    assert project.candidates() == []


@pytest.mark.parametrize(("month", "is_newer"), [(2, True), (4, False)])
def test_a_claim_replaces_only_an_older_fact(project, model, month, is_newer):
    adding = Memory(project.root, clock=lambda: datetime(2026, month, 1, tzinfo=UTC)).add_facts(PNPM)
    (handle,) = adding.confirm(adding.preview()["operationId"])["handles"]
    claim = {"assertion": "Bun is the installer.", "quote": "moved to bun?", "replaces": "k1"}
    distil(project, model, "a", ["why pnpm, haven't we moved to bun?"], claim)
    (item,) = project.candidates()
    assert (item["supersedes"], item["conflictsWith"]) == ([handle] if is_newer else [], [handle])


def test_a_rejected_lesson_does_not_come_back_in_other_words(project, model):
    distil(project, model, "a", ["hm, pnpm here, right?"], {"assertion": PNPM, "quote": "pnpm here, right"})
    project.apply("candidates", "reject", project.key_of(PNPM))
    distil(project, model, "b", ["why npm again?"], {"assertion": "Avoid npm.", "quote": "npm again", "known": "k1"})
    assert [item["state"] for item in project.candidates()] == ["rejected"]


def test_the_model_rewords_a_lead_as_a_new_version(project, model):
    session(project, "a", "why the hangs?", ("assistant", "Root cause: the pool is shared across forks."))
    project.make_lead("pool")
    key, better = project.key_of("pool"), "Workers hang when a connection pool is shared across forks."
    assert project.error("candidates", "edit", key, "--reword") == "NO_MODEL"
    model.answer("", {"claims": [{"assertion": better, "paths": [], "when": "starting workers"}]})
    assert project.json("candidates", "edit", key, "--reword", "--with", "claude")["version"] == 2
    (item,) = project.candidates()
    assert (item["assertion"], item["when"], item["state"], item["lead"]) == (
        better,
        "starting workers",
        "pending",
        False,
    )
    assert "why the hangs?" in model.calls[0]["prompt"]
    model.answer("", {"claims": []})
    for _ in range(2):
        assert project.error("candidates", "edit", project.key_of("pool"), "--with", "claude") == "NO_LESSON"
    assert len(model.calls) == 2


def test_an_agent_proposes_with_a_scope(project):
    Service(project.root).tools.propose(PNPM, "workspace", "use pnpm", paths=["package.json"], when="installing")
    assert [(item["paths"], item["when"]) for item in project.candidates()] == [(["package.json"], "installing")]
    assert project.error("candidates", "propose", "Tabs are banned.", "--path", "../x") == "INVALID_GLOB"


def test_a_catalog_of_the_first_release_is_read_as_it_is_and_keeps_what_was_asked(project, model):
    session(project, "a", "hm, pnpm here, right?", "Rule: no tabs")
    with closing(sqlite3.connect(project.private / "catalog.sqlite")) as catalog, catalog:
        for table in ("bookmarks", "replies", "candidate_scopes", "repetitions"):
            catalog.execute(f"DROP TABLE {table}")
        turns = catalog.execute("SELECT event_id, text FROM events ORDER BY position").fetchall()
        catalog.execute("INSERT INTO asked VALUES (?)", [digest_json([["claude", "-p"], turns])])
    before = project.stored()
    assert [item["paths"] for item in project.candidates()] == [[]] and project.stored() == before
    result = project.json("candidates", "extract", "--model-command", "claude -p")
    assert (result["calls"], result["waitingSessions"]) == (0, 0)
