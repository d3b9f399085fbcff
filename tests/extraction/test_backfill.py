"""The calls across sessions: what they never hold, what they cost in a long history, and where a failure shows."""

from dataclasses import replace

import pytest
from stand_ins import StandIn, after_hook, session

from compound_memory.core.llm.programs import Agent

HABITS, AUDIT = "Find the habits", "Find every pair"


def test_a_habit_call_holds_no_private_file_and_no_personal_fact(project):
    model = StandIn()
    project.add("Zebras are kept in one file.")
    project.add("I take my okapi to the vet on Mondays.", "--personal")
    private = "- Never book me in May, I have llama surgery.\n- Always use my tapir account.\n- Never call my ibex.\n"
    project.apply("ingest", project.write("CLAUDE.local.md", private))
    project.json("candidates", "extract", "--offline")
    project.apply("candidates", "accept", project.key_of("tapir"), "--to", "personal")
    project.apply("candidates", "reject", project.key_of("ibex"), "--reason", "the ibex has moved")
    assert ["llama" in item["assertion"] for item in project.candidates() if item["state"] == "pending"] == [True]
    for name in "ab":
        session(project, name, f"hm, book the vet, {name}, on my account in May?")
    project.json("candidates", "extract", "--with", "claude")
    (prompt,) = [call["prompt"] for call in model.calls if HABITS in call["prompt"]]
    assert "Zebras" in prompt and not any(word in prompt for word in ("okapi", "llama", "tapir", "ibex"))


@pytest.mark.parametrize("earlier", [5, 40])
def test_a_new_session_costs_two_calls_and_rereads_no_other(project, monkeypatch, earlier):
    StandIn()
    prompts = []
    monkeypatch.setattr(Agent, "answer", lambda self, question, stop: prompts.append(question.prompt) or [])
    files = [session(project, f"s{n}", f"hm, what about the okapi of pen {n}?", sync=False) for n in range(earlier)]
    project.apply("sessions", "sync", *files)
    project.json("candidates", "extract", "--with", "claude", "--max-calls", "5000")
    assert sum(prompt.count("okapi") for prompt in prompts) == 2 * earlier  # for its lessons, and for habits
    prompts.clear()
    session(project, "new", "hm, what about the zebra?")
    done = project.json("candidates", "extract", "--with", "claude", "--max-calls", "5000")
    assert (done["calls"], done["waitingSessions"]) == (2, 0)
    assert all("zebra" in prompt and "okapi" not in prompt for prompt in prompts)


@pytest.mark.parametrize(
    ("job", "reply", "shown"),
    [(HABITS, "No.", "could not be read"), (AUDIT, "No.", "could not be read"), (HABITS, "late", "Looking for habits")],
)
def test_a_failed_background_call_is_in_status_until_one_is_answered(project, monkeypatch, job, reply, shown):
    model = StandIn()
    project.apply("use", "--extractor", "claude")
    lessons = ["Bun installs.", "Lint comes last.", "Zebras have stripes.", "Logs are JSON.", "Tags are signed."]
    for words in lessons:
        model.answer(f"hm, {words}", {"claims": [{"quote": words}]})
    model.answer(HABITS, {"claims": []})
    model.answer(AUDIT, {"pairs": []})
    model.answer(job, reply)
    answer = Agent.answer

    def too_late(self, question, stop):
        return answer(replace(self, timeout=1e-6) if job in question.prompt else self, question, stop)

    with monkeypatch.context() as patch:
        if reply == "late":
            model.answer(job, "hang")
            patch.setattr(Agent, "require_safety_flags", lambda self: None)
            patch.setattr(Agent, "answer", too_late)
        files = [session(project, f"s{n}", f"hm, {words}", sync=False) for n, words in enumerate(lessons)]
        project.apply("sessions", "sync", *files)
        after_hook(project, "end", files[0])
    (warning,) = project.json("status")["warnings"]
    assert shown in warning and f"! {warning}" in project.run("status")[1]
    model.answer(job, {"claims": [], "pairs": []})
    session(project, "later")
    project.json("candidates", "extract")
    assert project.json("status")["warnings"] == []
