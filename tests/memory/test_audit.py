import json
import re

import pytest
from stand_ins import StandIn

from compound_memory.core.checks.audit_lists import MOST_CLAIMS, audit_lists

CENTS, DOLLARS = "Prices are whole cents.", "The ledger takes fractions of a penny, for metered usage."
BOTH = {"pairs": [{"a": 1, "b": 2, "kind": "contradiction"}]}


@pytest.fixture
def model():
    return StandIn()


def listed(call):
    return [json.loads(text) for text in re.findall(r'^\d+\. (".*")$', call["prompt"], re.M)]


def test_a_verdict_is_a_private_finding_that_changes_nothing(project, model):
    handles = sorted(project.add(text) for text in (CENTS, DOLLARS))
    project.commit()
    assert project.error("audit") == "NO_MODEL" and project.json("audit", "--dry-run")["calls"] == 1 and not model.calls
    model.answer("", BOTH)
    report = project.json("audit", "--with", "claude")
    (finding,) = report["findings"]
    assert (report["calls"], finding["kind"], finding["refs"], finding["foundBy"]) == (
        1,
        "contradiction",
        handles,
        "model",
    )
    assert project.json("review")["findings"] == [finding] and "cents" not in json.dumps(report)
    assert project.json("check", "--strict")["findings"] == [] and not project.git("status", "--porcelain")
    assert "disputed" not in project.pack("prices in cents")
    project.apply(*finding["remedy"].split()[1:])
    assert project.json("review")["findings"] == [] and list(project.facts().values()) == ["active"]


def test_a_verdict_can_be_dismissed_and_only_what_is_new_is_asked_about(project, model):
    for text in (CENTS, DOLLARS):
        project.add(text)
    project.apply("use", "--extractor", "claude", "--daily-calls", "2")
    model.answer("", BOTH)
    project.apply("dismiss", project.json("audit")["findings"][0]["findingId"])
    assert (project.json("audit")["calls"], project.json("audit")["findings"]) == (0, [])
    model.answer("", {"pairs": []})
    project.add("Indent with tabs.", "--path", "*.go")
    assert project.json("audit")["calls"] == 1
    assert listed(model.calls[1])[0] == "Indent with tabs. [applies: in *.go]" and "1 to 1" in model.calls[1]["prompt"]
    project.add("Logs are JSON.")
    assert (project.json("audit")["calls"], project.json("audit")["waitingClaims"]) == (0, 1)


@pytest.mark.parametrize("reply", ["Looks fine.", {"pairs": [{"a": 1, "b": 99, "kind": "contradiction"}]}])
def test_rubbish_audits_nothing(project, model, reply):
    for text in (CENTS, DOLLARS):
        project.add(text)
    model.answer("", reply)
    assert project.error("audit", "--with", "claude") == "MODEL_REPLY_MALFORMED"
    assert project.json("audit", "--dry-run")["waitingClaims"] == 2


def test_a_large_memory_is_cut_into_lists_that_keep_related_claims_together():
    texts = {
        f"{side}{n}": f"Service s{n} {words}." for n in range(600) for side, words in (("a", "is up"), ("b", "fell"))
    }
    lists = list(audit_lists(texts, list(texts), 48_000))
    assert sorted(ref for new, _ in lists for ref in new) == sorted(texts)
    shown = [{*new, *others} for new, others in lists]
    assert max(map(len, shown)) <= MOST_CLAIMS and len(lists) <= 7
    assert all(any({f"a{n}", f"b{n}"} <= refs for refs in shown) for n in range(600))
    ((new, others),) = audit_lists(texts, ["a7"], 48_000)
    assert (new, others[0]) == (["a7"], "b7") and len(others) < 100
