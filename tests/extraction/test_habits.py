"""What a person asks for across sessions, what the model is shown, and the audit that ends a backfill."""

import json
import sqlite3
from contextlib import closing

import pytest
from stand_ins import StandIn, after_hook, session

from compound_memory.core.service import Service
from compound_memory.core.store.tables import habits
from compound_memory.widgets.claims import claim_lines

HABITS, AUDIT = "Find the habits", "Find every pair"
LINT = "Run the linter before handing work over."
ASKS = {"a": "can you run the linter?", "b": "hm, the linter is red again", "c": "did you lint this?"}


@pytest.fixture
def model():
    return StandIn()


def extract(project, *flags):
    return project.json("candidates", "extract", "--with", "claude", *flags)


def habit(*quotes, **keys):
    return {"assertion": LINT, "quote": quotes[0], "also": [{"quote": quote} for quote in quotes[1:]]} | keys


def prompts(model, words):
    return [call["prompt"] for call in model.calls if words in call["prompt"]]


def ask_in(project, *names):
    for name in names:
        session(project, name, ASKS[name], f"now something of {name} alone", day=f"2026-0{'abc'.index(name) + 1}-02")


def rows(project):
    return Service(project.root).waiting.queue().rows


def noted(project):
    with closing(sqlite3.connect(project.workspace.paths.catalog)) as catalog:
        return catalog.execute("SELECT count(*) FROM requests").fetchone()[0]


def test_a_habit_is_one_row_at_the_top_with_a_verified_quote_from_each_session(project, model):
    session(project, "d", "Decision: logs are JSON")
    ask_in(project, *"abc")
    model.answer(HABITS, {"claims": [habit(*ASKS.values(), "nobody said this", personal=True, when="finishing")]})
    assert extract(project, "--dry-run")["callsNeeded"] == 6
    assert (extract(project)["calls"], extract(project)["calls"]) == (5, 0)  # One claim needs no audit.
    item, row = project.candidates()[0], rows(project)[0]
    assert (item["assertion"], item["sessions"], item["when"]) == (LINT, 3, "finishing")
    assert sorted(quote["quote"] for quote in item["evidence"]) == sorted(ASKS.values())
    wording = Service(project.root).triage.wordings()[row.key]
    assert "you asked for this in 3 sessions" in claim_lines(row, wording, None, False, (), 200, ())[0].plain


def test_only_the_persons_own_words_are_shown_and_masked(project, model):
    pasted = "look at this\n```\nalways feed the zebra\n```\nand mail ada@corp-mail.io"
    session(project, "a", pasted, ("assistant", "I always feed the okapi."))
    session(project, "b", "<system-reminder>always feed the llama</system-reminder>", "and what is left?")
    model.answer(HABITS, {"claims": [habit("always feed the zebra", "always feed the llama")]})
    extract(project)
    (prompt,) = prompts(model, HABITS)
    assert "look at this" in prompt and not any(word in prompt for word in ("zebra", "okapi", "llama", "ada@"))
    assert project.candidates() == []


def test_twice_in_one_session_is_no_habit(project, model):
    session(project, "a", ASKS["a"], ASKS["b"])
    session(project, "b")
    model.answer(HABITS, {"claims": [habit(ASKS["a"], ASKS["b"])]})
    extract(project)
    assert project.candidates() == [] and noted(project) == 1


def test_a_request_seen_once_meets_its_return_and_nothing_else_is_read_again(project, model):
    ask_in(project, "a")
    session(project, "other")
    model.answer(HABITS, {"claims": [{"quote": ASKS["a"]}]})
    extract(project)
    ask_in(project, "c")
    model.answer(HABITS, {"claims": [habit(ASKS["c"], ASKS["a"])]})
    extract(project)
    assert "of a alone" not in prompts(model, HABITS)[1] and "about other" not in prompts(model, HABITS)[1]
    assert [(item["assertion"], item["sessions"]) for item in project.candidates()] == [(LINT, 2)]
    assert noted(project) == 0


def test_the_requests_are_bounded_and_a_purge_reaches_them(project, model, monkeypatch):
    monkeypatch.setattr(habits, "MOST_REQUESTS", 2)
    ask_in(project, *"abc")
    model.answer(HABITS, {"claims": [{"quote": quote} for quote in ASKS.values()]})
    extract(project)
    assert noted(project) == 2
    project.apply("purge", project.root.parent / "c.jsonl")
    session(project, "later")
    extract(project)
    assert [quote in prompts(model, HABITS)[1] for quote in ASKS.values()] == [False, True, False]
    assert noted(project) == 1


def test_a_habit_joins_the_lesson_that_says_the_same(project, model):
    ask_in(project, *"ab")
    model.answer(ASKS["a"], {"claims": [{"assertion": "The linter must pass.", "quote": ASKS["a"]}]})
    model.answer(HABITS, {"claims": [habit(ASKS["b"], known="k1")]})
    extract(project)
    assert [(item["assertion"], item["sessions"]) for item in project.candidates()] == [("The linter must pass.", 2)]


def test_a_habit_that_memory_holds_is_said_again_and_wants_a_check(project, model):
    handle = project.add("Lint before you finish.")
    ask_in(project, *"abc")
    model.answer(HABITS, {"claims": [habit(*ASKS.values(), known="k1")]})
    assert "usage" in extract(project)["notes"][0]
    (used,) = project.json("usage")["items"]
    assert (used["saidBeforeApproval"], used["saidAgain"]) == (3, 0)
    assert used["command"] == f"compound-memory line scope --suggest {handle}"
    assert project.candidates() == []


def test_a_habit_that_a_rules_file_holds_goes_to_that_rule(project, model):
    project.apply("ingest", project.write("CLAUDE.md", "- Always lint before you finish.\n"))
    ask_in(project, *"ab")
    model.answer(HABITS, {"claims": [habit(ASKS["a"], ASKS["b"], known="k1", requireRun=["make lint"])]})
    extract(project)
    (item,) = project.candidates()
    assert (item["extractionMethod"], item["sessions"], item["requireRun"]) == ("document", 2, ["make lint"])


@pytest.mark.parametrize("job", [HABITS, AUDIT])
@pytest.mark.parametrize("reply", ["No.", {"fail": "it broke"}])
def test_a_failed_call_is_a_note_and_waits_for_new_input(project, model, job, reply):
    ask_in(project, *"ab")
    for name in "ab":
        model.answer(f"of {name} alone", {"claims": [{"quote": ASKS[name]}]})
    model.answer(HABITS, {"claims": []})
    model.answer(AUDIT, {"pairs": []})
    model.answer(job, reply)
    done = extract(project)
    assert sum("failed" in note for note in done["notes"]) == 1 and (done["failed"], done["candidates"]) == ([], 2)
    assert extract(project)["calls"] == 0 and project.json("status")["extractor"]["lastFailure"] is None
    ask_in(project, "c")
    model.answer(job, {"claims": [], "pairs": []})
    assert extract(project)["notes"] == [] and ASKS["a"] in prompts(model, job)[-1]


def test_a_long_backfill_looks_for_habits_after_its_first_session(project, model):
    ask_in(project, *"abc")
    for name in "def":
        session(project, name, day="2026-05-02")
    model.answer(HABITS, {"claims": [habit(*ASKS.values())]})
    assert extract(project, "--max-calls", "2")["waitingSessions"] == 5
    assert [item["sessions"] for item in project.candidates()] == [3]


def test_in_the_background_five_sessions_share_a_call(project, model):
    project.apply("use", "--extractor", "claude")
    for name in "abcdef":
        after_hook(project, "end", session(project, name, sync=False))
    assert [HABITS in call["prompt"] for call in model.calls] == [False] * 5 + [True, False]


def test_an_own_command_gets_only_prompts_that_end_in_turns(project, model):
    ask_in(project, *"ab")
    model.answer("", {"claims": [{"quote": quote} for quote in ASKS.values()]})
    project.json("candidates", "extract", "--model-command", "claude")
    last_lines = [json.loads(call["prompt"].splitlines()[-1]) for call in model.calls]
    assert len(last_lines) == 3 and all(line.keys() >= {"turn", "role", "text"} for line in last_lines)
    assert len(project.candidates()) == 2


def test_the_model_sees_all_of_a_small_memory_with_dates_and_the_nearest_of_a_large_one(project, model):
    project.add("Zebras are kept in one file.")
    session(project, "a")
    extract(project)
    assert 'k1: "Zebras are kept in one file." 20' in model.calls[0]["prompt"]
    filler = [f"Subject{number} holds value{number}: {f'word{number} ' * 40}" for number in range(45)]
    project.apply("ingest", project.write("CLAUDE.md", "".join(f"- {line}\n" for line in filler)))
    session(project, "b", "hm, subject44 and zebras?")
    extract(project)
    shown = [line for line in model.calls[1]["prompt"].splitlines() if line[:1] == "k" and ': "' in line]
    assert 11_000 < len("".join(shown)) <= 12_000 and "Zebras" in "".join(shown) and "Subject44" in "".join(shown)


def test_an_older_claim_never_replaces_a_newer_one(project, model):
    session(project, "new", "hm, we moved to bun?", day="2026-05-02")
    session(project, "old", "hm, pnpm here, right?", day="2026-01-02")
    model.answer("moved to bun", {"claims": [{"assertion": "Bun installs.", "quote": "we moved to bun"}]})
    model.answer("pnpm here", {"claims": [{"assertion": "Take pnpm.", "quote": "pnpm here, right", "replaces": "k1"}]})
    extract(project, "--max-calls", "2")
    items = {item["assertion"]: item for item in project.candidates()}
    new, old = items["Bun installs."], items["Take pnpm."]
    assert (new["supersedes"], old["supersedes"]) == ([old["candidateId"]], [])
    assert old["conflictsWith"] == [new["candidateId"]]


def test_the_audit_folds_repeats_and_puts_an_overturned_claim_beside_its_successor(project, model):
    said = ["Bun installs the packages.", "Lint comes last.", "Zebras have stripes.", "Check style.", "Take pnpm."]
    for age, words in enumerate(said):
        session(project, f"s{age}", f"hm, {words}", day=f"2026-03-{20 - age}")
        model.answer(f"hm, {words}", {"claims": [{"quote": words, "confidence": 0.8 - age / 10}]})
    model.answer(HABITS, {"claims": []})
    model.answer(AUDIT, {"fail": "rate limit"})
    extract(project)
    listed = [line.split(". ", 1) for line in prompts(model, AUDIT)[0].splitlines() if line[:1].isdigit()]
    at = [next(number for number, text in listed if words in text) for words in said]
    pairs = [{"a": at[4], "b": at[0], "kind": "contradiction"}, {"a": at[1], "b": at[3], "kind": "duplicate"}]
    model.answer(AUDIT, {"pairs": pairs})
    assert extract(project)["calls"] == 1 and extract(project)["calls"] == 0
    texts = {item["candidateId"]: said.index(item["assertion"]) for item in project.candidates()}
    queue = [(texts[row.candidate_id], row.relation, len(row.sessions)) for row in rows(project)]
    assert queue == [(1, "repeats", 2), (0, "supersedes", 1), (4, "conflicts", 1), (2, "new", 1)]
