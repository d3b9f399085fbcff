from datetime import UTC, datetime

import pytest
from support import claude_lines

from compound_memory.core import Memory
from compound_memory.core.store.serving import keep_pack

X, Y = "We use pnpm, not npm.", "Alerts go to the pager."


def add_on(project, day, text):
    adding = Memory(project.root, clock=lambda: datetime(2026, 3, day, tzinfo=UTC)).add_facts(text)
    return adding.confirm(adding.preview()["operationId"])["handles"][0]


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
        ("s1", "start", "09:59:59", "reword"),
        ("s2", "start", "09:59:59", "widen"),
        ("s1", "prompt", "10:00:01", "widen"),
        (None, None, "10:00:01", "reword"),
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


def test_why_takes_a_packs_id(project):
    handle, pack = project.add(X), project.json("context", "pnpm")["id"]
    project.apply("capture-output", project.write("plan.md", "# Plan\n"), "--context-pack-id", pack)
    project.apply("line", "retire", handle)
    answer = project.json("why", pack[7:19])
    assert answer["items"] == [{"locator": f"line-memory:{handle}", "state": "archived", "text": X}]
    assert (answer["kind"], len(answer["packs"]), answer["outputs"][0]["locator"]) == ("pack", 1, "plan.md")
    assert X in project.run("why", pack)[1]
