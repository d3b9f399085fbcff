"""`line scope --suggest`: the model proposes timing and checks, code validates them, and a person decides."""

import pytest
from stand_ins import StandIn, session
from support import FAKE_TOKEN

from compound_memory.core.curation import suggesting

SUGGEST = ("line", "scope", "--suggest", "--with", "claude")
LINT, PUSH = "Lint before you finish.", "Never push to main."


def scopes(project):
    keys = ("paths", "when", "always", "before", "finishing", "forbidCommand", "forbidText", "requireRun")
    items = project.json("line", "list")["items"]
    return {item["value"]: {key: item[key] for key in keys if item[key]} for item in items}


@pytest.fixture
def model():
    model = StandIn()
    lint, push = {"fact": 1, "requireRun": ["make lint"]}, {"fact": 2, "forbidCommand": ["git push main"]}
    model.answer("Facts:", {"facts": []})
    model.answer(PUSH, {"facts": [lint, push]})
    return model


def test_one_call_serves_preview_and_confirmation_and_no_fact_is_asked_about_twice(project, model):
    project.add(PUSH), project.add(LINT), project.add("The sky is blue.")
    project.write("db/migrations/001.sql", "")
    assert "1 call, " in project.run(*SUGGEST, "--dry-run")[1] and not model.calls
    assert "git push main" in project.run(*SUGGEST)[1]
    assert not any(scopes(project).values())
    project.apply(*SUGGEST)
    assert scopes(project)[PUSH] == {"forbidCommand": ["git push main"]}
    assert scopes(project)[LINT] == {"requireRun": ["make lint"]}
    assert project.json(*SUGGEST)["operationId"] is None
    (call,) = model.calls
    assert "db/migrations/: 001.sql" in call["prompt"]
    project.add("Deploys happen on Friday.")
    project.json(*SUGGEST)
    assert "Friday" in model.calls[1]["prompt"] and PUSH not in model.calls[1]["prompt"]


def test_it_adds_to_what_a_person_set_and_does_not_bring_back_what_they_removed(project):
    project.write("src/a.py", ""), project.write("docs/a.md", "")
    handle = project.add(PUSH, "--always", "--path", "docs/**", "--when", "pushing", "--before", "git push")
    model = StandIn()
    model.answer(PUSH, {"facts": [{"fact": 1, "always": False, "paths": ["src/**"], "when": "x", "before": []}]})
    project.apply(*SUGGEST)
    expected = {"always": True, "paths": ["docs/**", "src/**"], "when": "pushing", "before": ["git push"]}
    assert scopes(project)[PUSH] == expected
    project.apply("line", "scope", handle, "--clear")
    assert project.json(*SUGGEST)["operationId"] is None
    assert project.json(*SUGGEST, handle)["operationId"] and len(model.calls) == 2


def test_a_bad_part_is_dropped_with_a_note_and_the_rest_stays(project):
    project.add(LINT), project.add(PUSH)
    patterns = ["git push main", "git push | tee", f"curl {FAKE_TOKEN}"]
    nowhere = {"fact": 1, "paths": ["nowhere/**"], "forbidText": ["print("]}
    StandIn().answer(PUSH, {"facts": [nowhere, {"fact": 2, "forbidCommand": patterns, "always": "no"}, {"fact": 9}]})
    notes = "\n".join(project.json(*SUGGEST)["notes"])
    assert "git push | tee" in notes and "nowhere/**" in notes
    project.apply(*SUGGEST)
    assert scopes(project) == {LINT: {}, PUSH: {"forbidCommand": ["git push main"]}}
    assert not project.holding(FAKE_TOKEN)


def test_a_suggestion_that_is_left_out_is_not_offered_again(project, model):
    lint, _ = project.add(LINT), project.add(PUSH)
    project.apply(*SUGGEST, "--leave-out", lint)
    assert scopes(project) == {LINT: {}, PUSH: {"forbidCommand": ["git push main"]}}
    assert project.json(*SUGGEST)["operationId"] is None and len(model.calls) == 1


@pytest.mark.parametrize("limit", [(), ("--max-calls", "1")])
def test_a_failed_batch_or_the_cap_loses_no_other(project, monkeypatch, limit):
    monkeypatch.setattr(suggesting, "BATCH_FACTS", 1)
    project.add(LINT), project.add(PUSH), project.add("Tabs, please.")
    model = StandIn()
    model.answer("Facts:", {"facts": [{"fact": 1, "always": True}]})
    model.answer(PUSH, "no JSON here")
    preview = project.json(*SUGGEST, *limit)
    assert any(f"has not seen {2 if limit else 1} fact" in note for note in preview["notes"])
    project.json(*SUGGEST, *limit, "--confirm", "--operation-id", preview["operationId"])
    assert scopes(project)[LINT] == {"always": True} and not scopes(project)[PUSH]
    model.answer(PUSH, {"facts": [{"fact": 1, "finishing": True}]})
    project.apply(*SUGGEST)
    assert all(scopes(project).values())
    assert sum(LINT in call["prompt"] for call in model.calls) == 1


def test_a_fact_that_is_said_again_is_looked_at_again(project):
    project.add(PUSH)
    model = StandIn()
    model.answer(PUSH, {"facts": []})
    project.json(*SUGGEST)
    session(project, "later", PUSH, day="2099-01-01")
    project.json(*SUGGEST), project.json(*SUGGEST)
    assert ['"saidAgain": 1' in call["prompt"] for call in model.calls] == [False, True]


def test_a_typed_personal_fact_is_sent_only_if_it_is_named(project):
    project.add(LINT)
    handle = project.add(PUSH, "--personal")
    model = StandIn()
    model.answer("Facts:", {"facts": [{"fact": 1, "always": True}]})
    project.apply(*SUGGEST)
    assert PUSH not in model.calls[0]["prompt"] and not scopes(project)[PUSH]
    project.apply(*SUGGEST, handle)
    assert scopes(project)[PUSH] == {"always": True}


def test_it_needs_consent_and_refuses_mixed_flags(project, model):
    handle = project.add(PUSH)
    assert project.error("line", "scope", "--suggest") == "NO_MODEL"
    for words in ((*SUGGEST, "--always"), ("line", "scope", "--always"), ("line", "scope", handle, "--with", "claude")):
        assert project.error(*words, code=2) == "USAGE"
    assert not model.calls


def test_new_facts_are_followed_by_the_way_to_a_check(project, model):
    command = "compound-memory line scope --suggest"
    assert "--forbid-command" in project.apply("line", "add", LINT)["nextActions"][0]
    assert "nextActions" not in project.apply("line", "add", "Tabs are banned.")
    assert command not in project.json("status")["nextActions"]
    project.apply("use", "--extractor", "claude")
    assert project.apply("line", "add", PUSH)["nextActions"] == [command]
    assert command in project.json("status")["nextActions"]
    model.answer("Facts:", {"facts": [{"fact": 2, "forbidCommand": ["git push main"]}]})
    project.apply(*SUGGEST)
    assert command not in project.json("status")["nextActions"]
