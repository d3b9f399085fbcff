"""Properties over generated histories and text."""

import json
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test
from support import Project

WORDS = ["ferrets", "lanterns", "orchards", "pistons"]
word = st.sampled_from(WORDS)


def fact(name):
    return f"The project counts {name}."


def quick(examples):
    return settings(max_examples=examples, suppress_health_check=list(HealthCheck))


class Memory(RuleBasedStateMachine):
    """Two branches against a model: each has a set of events, and an event knows which it had seen."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.project = Project(Path(self.folder.name, "project"))
        self.project.commit()
        self.project.git("branch", "other")
        self.branch, self.idle = "main", "other"
        self.events = {"main": set(), "other": set()}  # of (number, word, active, numbers seen)
        self.made, self.last = 0, None

    def teardown(self):
        self.folder.cleanup()

    def active(self):
        events = self.events[self.branch]
        heads = [
            event for event in events if not any(event[0] in other[3] and other[1] == event[1] for other in events)
        ]
        return {name for _, name, _, _ in heads if all(active for _, other, active, _ in heads if other == name)}

    def record(self, result, changes):
        before, seen = self.active(), frozenset(event[0] for event in self.events[self.branch])
        self.last = (result["operationId"], {name: name in before for name in changes})
        for name, active in changes.items():
            self.made += 1
            self.events[self.branch].add((self.made, name, active, seen))

    def handle(self, name):
        return self.project.json("line", "add", fact(name))["handles"][0]

    @rule(name=word)
    def add(self, name):
        if name in self.active():
            assert self.project.json("line", "add", fact(name))["operationId"] is None
        else:
            self.record(self.project.apply("line", "add", fact(name)), {name: True})

    @rule(name=word, by=word)
    def retire(self, name, by):
        if name in self.active():
            flags = ("--by", self.handle(by)) if by != name and by in self.active() else ()
            self.record(self.project.apply("line", "retire", self.handle(name), *flags), {name: False})

    @rule(name=word)
    def propose(self, name):
        self.project.propose(f"Nobody approved counting {name}.")

    @precondition(lambda self: self.last)
    @rule()
    def undo(self):
        self.record(self.project.apply("undo", self.last[0]), self.last[1])

    @rule()
    def switch(self):
        self.project.commit()
        self.branch, self.idle, self.last = self.idle, self.branch, None
        self.project.git("checkout", "-q", self.branch)

    @rule()
    def merge(self):
        self.project.commit()
        self.project.git("merge", "--no-edit", self.idle)
        self.events[self.branch] |= self.events[self.idle]
        self.last = None

    @invariant()
    def lists_and_packs_agree_with_the_model(self):
        expected = {fact(name) for name in self.active()}
        assert set(self.project.facts()) == expected
        assert {item["text"] for item in self.project.json("context", "project counts")["items"]} == expected
        assert self.project.json("check")["counts"]["error"] == 0


def test_operations_undo_and_merges_follow_a_simple_model():
    run_state_machine_as_test(Memory, settings=settings(quick(12), stateful_step_count=20))


text = st.text(st.characters(exclude_categories=["Cs"]), max_size=60)


@quick(12)
@given(st.lists(text, min_size=6, max_size=6), st.integers(256, 1500), st.integers(0, 300), st.integers(0, 300))
def test_no_listing_holds_a_claim_and_no_pack_holds_more_than_it_may(tails, total, line, wiki):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder, git=False)
        fates = ["pending", "rejected", "accepted", "retired", "line", "wiki"]
        for fate, tail in zip(fates, tails, strict=True):
            key = project.propose(f"Marmoset {fate}word {tail}".replace("\0", ""))
            if fate == "rejected":
                project.apply("candidates", "reject", key)
            elif fate != "pending":
                to = () if fate == "accepted" else ("--to", "wiki" if fate == "wiki" else "line")
                result = project.apply("candidates", "accept", key, "--acknowledge-security-risk", *to)
                if fate == "retired":
                    project.apply("line", "retire", result["receipt"]["changes"][0]["ref"])
        for command in ("status", "review", "check", "log", "log --format aiwg", "candidates list"):
            for flags in ([], ["--json"]):
                assert "marmoset" not in "".join(project.run(*command.split(), *flags)[1:]).lower()
        asking = ("context", "marmoset", "--budget", total, "--line-budget", line, "--wiki-budget", wiki)
        pack, printed = project.json(*asking), project.run(*asking)[1]
        assert len(printed) <= total and all(pack["used"][part] <= pack["budget"][part] for part in pack["budget"])
        assert not any(f"{fate}word" in printed + json.dumps(pack) for fate in fates[:4])


@quick(12)
@given(st.lists(st.tuples(word, text, st.booleans()), min_size=1, max_size=5))
def test_bundles_round_trip(steps):
    with tempfile.TemporaryDirectory() as folder:
        first, second = (Project(Path(folder, name), git=False) for name in ("first", "second"))
        for number, (key, tail, revoke) in enumerate(steps):
            entry_id = first.set(key, f"Value {number} {tail}".replace("\0", ""), "--review-at", "2030-01-01")
            if revoke:
                first.apply("update", "--revoke", entry_id, "--reason", "no longer")
        bundle = first.json("update", "--export")
        second.apply("update", "--import", second.write("b.json", json.dumps(bundle)), "--allow-cross-workspace")
        origin = {"importedFromWorkspace": bundle["sourceWorkspaceId"]}
        assert second.json("update", "--export")["entries"] == [entry | origin for entry in bundle["entries"]]
        returned = first.write("b.json", json.dumps(second.json("update", "--export")))
        assert first.json("update", "--import", returned, "--allow-cross-workspace")["operationId"] is None
