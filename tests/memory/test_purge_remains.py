"""Words that a purge cannot reach are named, and words that it erased do not come back."""

import pytest
from stand_ins import StandIn
from support import Project, claude_lines

from compound_memory.core.llm.programs import Agent

CLAIM = "The staging door code is quokka."


def sync(project, log, *turns):
    log.write_text(claude_lines(turns, session=log.stem))
    project.apply("sessions", "sync", log)
    return log


def clone(project, folder):
    project.commit()
    project.git("clone", "-q", project.root, folder)
    return Project(folder, git=False, use=False)


def purge_during_the_first_call(project, monkeypatch, ref):
    answer, waiting = Agent.answer, [ref]

    def answer_late(*arguments):
        reply = answer(*arguments)
        if waiting:
            project.apply("purge", waiting.pop())
        return reply

    monkeypatch.setattr(Agent, "answer", answer_late)


@pytest.mark.parametrize("ignored", [False, True])
@pytest.mark.parametrize("written", [CLAIM, "the **staging** door\n  code is `quokka`"])
def test_a_preserved_rules_file_with_a_typed_facts_words_is_named(project, written, ignored):
    if ignored:
        project.write(".gitignore", "CLAUDE.md\n")
    project.apply("ingest", project.write("CLAUDE.md", f"# Rules\n\n- {written}\n"))
    handle = project.add(CLAIM)
    (copy,) = project.json("purge", handle)["stillHeldBy"]
    project.apply("purge", handle)
    project.apply("purge", copy)
    assert project.holding("quokka") == []


def test_every_copy_of_a_rules_file_is_named_when_a_fact_from_it_is_purged(project):
    project.apply("ingest", project.write("CLAUDE.md", f"# Rules\n\n- {CLAIM}\n"))
    project.json("candidates", "extract")
    project.apply("candidates", "accept", project.key_of("quokka"), "--to", "line")
    project.apply("ingest", project.write("CLAUDE.md", f"# Rules\n\n- {CLAIM}\n- Use tabs.\n"))
    (fact,) = project.json("line", "list")["items"]
    named = project.json("purge", fact["handle"])["stillHeldBy"]
    project.apply("purge", fact["handle"])
    assert len(named) == 2 and sorted(project.holding("quokka")) == [project.root / name for name in named]


def test_a_purged_waiting_candidate_stays_out_of_its_users_fresh_clone(project, tmp_path, home, monkeypatch):
    log = sync(project, tmp_path / "a.jsonl", f"Decision: {CLAIM}", "Decision: We use wombat for builds.")
    project.commit()
    project.apply("purge", project.key_of("quokka"))
    assert project.git("status", "--porcelain") == ""
    assert not [file for file in home.rglob("*.json") if "quokka" in file.read_text()]

    fresh = clone(project, tmp_path / "fresh")
    fresh.apply("sessions", "sync", log)
    assert [one["assertion"] for one in fresh.candidates()] == ["We use wombat for builds."]

    monkeypatch.setenv("COMPOUND_MEMORY_HOME", str(tmp_path / "teammate's"))
    teammate = clone(project, tmp_path / "teammate")
    teammate.apply("sessions", "sync", log)
    assert teammate.key_of("quokka")


def test_a_model_cannot_bring_a_purged_candidate_back_in_other_words(project, tmp_path):
    sync(project, tmp_path / "a.jsonl", f"Decision: {CLAIM}", "Builds should go through wombat from now on.")
    project.apply("purge", project.key_of("quokka"))
    claims = [
        {"assertion": "Quokka opens the staging door.", "type": "decision", "turn": 1, "quote": CLAIM},
        {"assertion": "Build with wombat.", "type": "decision", "turn": 2, "quote": "Builds should go through wombat"},
    ]
    StandIn().answer("wombat", {"claims": claims})
    project.json("candidates", "extract", "--with", "claude")
    assert project.key_of("Build with wombat.")
    assert not [one for one in project.candidates() if "quokka" in one["assertion"].lower()]


def test_a_draft_that_a_purge_overtook_is_dropped(project, monkeypatch):
    handle = project.add(CLAIM)
    project.add("The staging door is blue.")
    StandIn().answer("Topic: ", {"passages": [{"heading": "", "text": CLAIM, "cites": [handle[:11]]}]})
    purge_during_the_first_call(project, monkeypatch, handle)
    assert project.error("wiki", "draft", "staging", "--with", "claude", code=None) == "STALE_VERSION"
    assert project.holding("quokka") == []


def test_a_reading_that_a_purge_overtook_is_dropped_and_asked_again(project, tmp_path, monkeypatch):
    handle, model = project.add(CLAIM), StandIn()
    sync(project, tmp_path / "a.jsonl", "The staging door code must be typed twice.")
    echo = {
        "assertion": "Type quokka twice at the door.",
        "type": "decision",
        "turn": 1,
        "quote": "must be typed twice",
    }
    model.answer("quokka", {"claims": [echo]})
    purge_during_the_first_call(project, monkeypatch, handle)
    project.json("candidates", "extract", "--with", "claude")
    assert ["quokka" in call["prompt"] for call in model.calls] == [True, False]
    assert project.holding("quokka") == []


def test_an_audit_that_a_purge_overtook_keeps_no_verdict_on_the_purged_fact(project, monkeypatch):
    handle = project.add(CLAIM)
    project.add("The staging door has no code.")
    project.add("Builds use wombat.")
    model = StandIn()
    model.answer("wombat", {"pairs": []})
    model.answer("quokka", {"pairs": [{"a": a, "b": a % 3 + 1, "kind": "contradiction"} for a in (1, 2, 3)]})
    purge_during_the_first_call(project, monkeypatch, handle)
    assert project.json("audit", "--with", "claude", code=None)["findings"] == []


def test_purging_the_session_that_worded_a_claim_names_the_candidate_that_stays(project, tmp_path):
    first = sync(project, tmp_path / "a.jsonl", f"Decision: {CLAIM}")
    sync(project, tmp_path / "b.jsonl", f"Decision: {CLAIM.lower()}")
    preview = project.json("purge", first)
    (label,) = preview["stillHeldBy"]
    assert any(label in note and "other evidence" in note for note in preview["notes"])
    project.apply("purge", first)
    project.apply("purge", label)
    assert project.candidates() == []
