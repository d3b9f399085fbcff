from datetime import UTC, datetime, timedelta

import pytest
from support import Project, claude_lines

from compound_memory.core import Memory
from compound_memory.core.service import Service
from compound_memory.core.store import served_totals
from compound_memory.core.store.pause_log import log_pauses
from compound_memory.core.store.serving import keep_pack

X, Y = "We use pnpm, not npm.", "Alerts go to the pager."


def add_on(project, day, text):
    adding = Memory(project.root, clock=lambda: datetime(2026, 3, day, tzinfo=UTC)).add_facts(text)
    return adding.confirm(adding.preview()["operationId"])["handles"][0]


def on(project, day):
    return Service(project.root, clock=lambda: datetime(2026, 3, day, tzinfo=UTC))


def apply(pending):
    return pending.confirm(pending.preview()["operationId"])


def tell(project, handle, day, session="s1"):
    items = [{"locator": f"line-memory:{handle}", "digest": "d"}]
    keep_pack(project.workspace.paths, "sha256:ab", items, f"2026-03-{day:02}T09:00:00.000Z", session=session)


def pause(project, handle, day, *outcomes, kind="forbidCommand"):
    rows = [((f"{day}-{at}", "", f"line-memory:{handle}", kind), outcome) for at, outcome in enumerate(outcomes)]
    log_pauses(project.workspace.paths, rows, "s1", f"2026-03-{day:02}T09:00:00.000Z")


def only(project, *flags):
    (item,) = project.json("usage", *flags)["items"]
    return item


def say_again(project):
    """In session s1, at 10:00:02 on 2 March."""
    turns = ["Add a package.", ("assistant", "I ran npm."), f"Decision: {X}"]
    project.apply("sessions", "sync", project.write("talk.jsonl", claude_lines(turns)))
    return project.json("usage")["items"][0]


def test_served_and_never_served_without_any_words(project):
    handles = [project.add(X), project.add(Y)]
    for _ in range(3):
        project.pack("pnpm")
    project.json("context", "pager", "--no-touch")
    answer = project.json("usage")
    assert [(item["handle"], item["served"]) for item in answer["items"]] == [(handles[0], 3), (handles[1], 0)]
    assert answer["neverServed"] == 1 and answer["items"][1]["lastServedAt"] is None
    assert "pnpm" not in project.run("usage")[1]


@pytest.mark.parametrize(
    ("session", "event", "at", "offer"),
    [
        ("s1", "start", "09:59:59", "check"),
        ("s2", "start", "09:59:59", "widen"),
        ("s1", "prompt", "10:00:01", "widen"),
        (None, None, "10:00:01", "check"),
        (None, None, "09:00:00", "widen"),
    ],
)
def test_the_offer_depends_on_whether_that_session_had_been_served(project, session, event, at, offer):
    items = [{"locator": f"line-memory:{add_on(project, 1, X)}", "digest": "d"}]
    keep_pack(project.workspace.paths, "sha256:ab", items, f"2026-03-02T{at}.000Z", session=session, event=event)
    item = say_again(project)
    assert (item["saidAgain"], item["offer"]) == (1, offer) and item["command"] in project.run("usage")[1]


def test_a_session_from_before_the_approval_does_not_count(project):
    add_on(project, 5, X)
    assert say_again(project)["saidAgain"] == 0


def test_plain_words_count_and_questions_denials_and_pasted_packs_do_not(project):
    add_on(project, 1, Y)
    turns = [f"Hm. {Y}", "I told you, alerts go to the pager!", "Why do alerts go to the pager?"]
    turns += ["Alerts do not go to the pager.", project.pack("alerts"), ("assistant", Y)]
    project.apply("sessions", "sync", project.write("talk.jsonl", claude_lines(turns)))
    assert project.json("usage")["items"][0]["saidAgain"] == 2


def test_a_period_starts_with_its_day_and_counts_each_outcome(project):
    handle = add_on(project, 1, X)
    for day in (2, 4, 5):
        tell(project, handle, day)
    pause(project, handle, 2, "overridden")
    pause(project, handle, 4, "overridden", "changed-course", "told")
    say_again(project)
    item = only(project, "--since", "2026-03-04")
    assert [item[key] for key in ("served", "paused", "changedCourse", "overridden", "saidAgain")] == [2, 3, 1, 1, 0]
    printed = project.run("usage", "--since", "2026-03-04")[1]
    assert "paused 3 times, by 1 fact: changed course once, went ahead once, only reminded once." in printed
    assert project.error("usage", "--since", "soon", code=2) == project.error("usage", "--since", "9999-01-01", code=2)


def test_the_trend_tells_a_week_without_repeats_from_one_without_sessions(project):
    add_on(project, 1, X)
    say_again(project)
    weeks = on(project, 14).facts.usage(since=timedelta(weeks=1))["weeks"]
    assert [(week["repeats"], week["sessions"]) for week in weeks] == [(1, 1), (0, 0)]


def test_words_patterns_and_cues_are_printed_only_when_revealed(project):
    project.add(X, "--forbid-command", "yarnish add", "--when", "quilting")
    for flags in ([], ["--json"]):
        hidden, shown = project.run("usage", "--since", *flags)[1], project.run("usage", "--reveal", *flags)[1]
        assert all(word in shown and word not in hidden for word in ("pnpm", "yarnish", "quilting"))


def test_new_words_and_a_new_owner_keep_the_history(project):
    handle = add_on(project, 1, X)
    tell(project, handle, 2)
    pause(project, handle, 2, "told")
    say_again(project)
    for change in (
        ("add", "Install with pnpm alone.", "--replaces", "{}"),
        ("move", "{}", "--to", "personal"),
        ("move", "{}", "--to", "team"),
    ):
        project.apply("line", *(word.format(handle) for word in change))
        item = only(project)
        assert item["handle"] != handle
        assert (item["served"], item["paused"], item["saidAgain"], item["offer"]) == (1, 1, 1, "check")
        handle = item["handle"]


def test_so_do_a_hand_edit_of_the_published_line_and_a_pull(project, tmp_path):
    other = Project(tmp_path / "other")
    theirs = other.add(Y)
    other.commit()
    project.apply("line", "pull", other.root)
    for handle in (theirs, project.add(X)):
        tell(project, handle, 2)
    project.apply("publish")
    project.write("AGENTS.md", (project.root / "AGENTS.md").read_text().replace("not npm", "never npm"))
    project.apply("publish")
    other.apply("line", "add", "Every alert goes to the pager.", "--replaces", theirs)
    other.commit()
    project.apply("line", "pull", other.root)
    served = {item["text"]: item["served"] for item in project.json("usage", "--reveal")["items"]}
    assert served == {"We use pnpm, never npm.": 1, "Every alert goes to the pager.": 1}


def test_words_that_a_fact_has_since_contradicted_are_no_repeat(project):
    apply(on(project, 2).facts.edit(add_on(project, 1, X), "We use npm, not pnpm."))
    assert say_again(project)["saidAgain"] == 0


def test_a_remedy_that_was_taken_is_not_offered_again(project):
    handle = add_on(project, 1, X)
    assert say_again(project)["field"] == "before"
    project.apply("line", "scope", handle, "--before", "npm")
    assert only(project)["offer"] is None
    tell(project, handle, 2)
    assert only(project)["field"] == "forbidCommand"
    project.apply("line", "scope", handle, "--forbid-command", "npm install")
    assert only(project)["offer"] is None


def test_a_check_that_is_always_overridden_needs_loosening_unless_the_person_objected(project):
    handle = add_on(project, 1, X)
    apply(on(project, 1).facts.scope([handle], {"forbidText": ["npm"]}))
    pause(project, handle, 2, "overridden", kind="forbidText")
    assert only(project)["offer"] is None
    pause(project, handle, 3, "overridden", kind="forbidText")
    assert (only(project)["offer"], only(project)["field"]) == ("loosen", "forbidText")
    tell(project, handle, 2)
    assert say_again(project)["offer"] == "reword"
    apply(on(project, 4).facts.scope([handle], {"forbidText": ["npm install"]}))
    assert only(project, "--since", "2026-03-03")["offer"] is None


@pytest.mark.parametrize(("file", "offer"), [("CLAUDE.md", "check"), ("GEMINI.md", "widen")])
def test_a_rule_that_this_agent_had_from_its_file_needs_no_wider_scope(project, file, offer):
    add_on(project, 1, X)
    project.write(file, f"- {X}\n")
    assert say_again(project)["offer"] == offer


@pytest.mark.parametrize(("day", "offer"), [(1, "check"), (3, None)])
def test_nor_does_a_published_one(project, day, offer):
    add_on(project, 1, X)
    apply(on(project, day).records.publish([project.root / "CLAUDE.md"]))
    item = say_again(project)
    assert (item["offer"], item["neverUsed"]) == (offer, False)


def test_an_always_on_fact_that_never_arrived_needs_hooks(project):
    apply(on(project, 1).facts.scope([add_on(project, 1, X)], {"always": True}))
    assert say_again(project)["offer"] == "connect"


def test_a_new_fact_is_not_never_used(project):
    old, new = add_on(project, 1, X), add_on(project, 9, Y)
    answer = on(project, 10).facts.usage()
    assert {item["handle"]: item["neverUsed"] for item in answer["items"]} == {old: True, new: False}
    tell(project, new, 10)
    apply(on(project, 10).facts.scope([old], {"before": ["npm"]}))
    assert [on(project, day).facts.usage()["items"][1]["offer"] for day in (11, 20)] == [None, "retire"]


def test_a_period_that_reaches_past_the_logs_says_so(project, monkeypatch):
    monkeypatch.setattr(served_totals, "MAX_LOG_BYTES", 1)
    handle = add_on(project, 1, X)
    for day in (2, 3, 4):
        tell(project, handle, day)
        pause(project, handle, day, "told")
    assert (say_again(project)["servedThere"], only(project)["served"]) == (None, 3)
    assert project.run("usage", "--since", "2026-03-03")[1].count("up to 2026-03-03") == 2
    assert "pruned" not in project.run("usage", "--since", "2026-03-04")[1]


def test_why_takes_a_packs_id(project):
    handle, pack = project.add(X), project.json("context", "pnpm")["id"]
    project.apply("capture-output", project.write("plan.md", "# Plan\n"), "--context-pack-id", pack)
    project.apply("line", "retire", handle)
    answer = project.json("why", pack[7:19])
    assert answer["items"] == [{"locator": f"line-memory:{handle}", "state": "archived", "text": X}]
    assert (answer["kind"], len(answer["packs"]), answer["outputs"][0]["locator"]) == ("pack", 1, "plan.md")
    assert X in project.run("why", pack)[1]


@pytest.mark.parametrize(("span", "days"), [("7d", 7), ("2w", 14)])
def test_a_period_is_given_in_days_or_weeks(project, span, days):
    facts = on(project, 20).facts
    assert facts.usage(since=span)["since"] == facts.usage(since=timedelta(days=days))["since"]
    assert project.json("usage", "--since", span)["since"]
