"""Three sessions go through the whole loop: sync, review, promotion, a reversal, and then thirty tasks."""

import json
from pathlib import Path

from support import Project

FIXTURE = Path(__file__).parent / "three_sessions"
EXPECTED = json.loads((FIXTURE / "expected.json").read_text())


def test_packs_hold_what_each_task_needs_and_little_else(tmp_path):
    project = Project(tmp_path / "bike-shop")
    project.apply("sessions", "sync", *sorted(FIXTURE.glob("*.jsonl")))
    assert project.json("context", "Which database are orders stored in?")["items"] == []

    project.apply("candidates", "accept", *map(project.key_of, EXPECTED["accept"]), "--to", "line")
    project.apply(
        "wiki", "add", *(project.write(f"docs/{page.name}", page.read_bytes()) for page in FIXTURE.glob("*.md"))
    )
    facts = project.json("line", "list")["items"]
    for phrases in EXPECTED["reversed"].items():
        old, new = (next(fact["handle"] for fact in facts if phrase in fact["value"]) for phrase in phrases)
        project.apply("line", "retire", old, "--by", new)

    served, relevant, wanted, found = [], 0, 0, 0
    for task, phrases in EXPECTED["tasks"].items():
        texts = [item["text"] for item in project.json("context", task)["items"]]
        served += texts
        relevant += sum(any(phrase in text for phrase in phrases) for text in texts)
        wanted += len(phrases)
        found += sum(any(phrase in text for text in texts) for phrase in phrases)
    print(f"precision {relevant}/{len(served)}, recall {found}/{wanted}")
    assert relevant / len(served) >= 0.9
    assert found / wanted >= 0.9
    for phrase in EXPECTED["neverServed"]:
        assert not any(phrase in text for text in served)
        assert phrase not in project.pack(phrase)
