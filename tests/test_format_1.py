"""A workspace that the first release wrote. Every later release opens it whole, so it is never regenerated."""

import json
import shutil
from pathlib import Path

import pytest
from support import Project, claude_lines

from compound_memory.core.candidates.marks import load_marks
from compound_memory.core.store.snapshot import snapshot_of

KEPT = Path(__file__).parent / "format_1"
EXPECTED = json.loads((KEPT / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture
def kept(tmp_path):
    return Project(shutil.copytree(KEPT / "workspace", tmp_path / "workspace"), git=False, use=False)


@pytest.mark.parametrize("command", EXPECTED)
def test_everything_is_listed_as_it_was(kept, command):
    items, expected = kept.json(*command.split())["items"], EXPECTED[command]
    listed = [{key: item[key] for key in expected[0]} for item in items]
    assert sorted(listed, key=json.dumps) == sorted(expected, key=json.dumps)


def test_it_is_healthy_and_its_evidence_lineage_marks_and_dismissals_are_there(kept):
    assert kept.json("status")["lineMemory"]["integrity"] == "ok" and kept.json("check")["counts"]["error"] == 0
    assert kept.findings("stale-handle") == []
    (item,) = kept.json("context", "idempotency")["items"]
    assert kept.json("why", item["locator"])["evidence"][0]["available"]
    assert kept.json("why", "plans/relay-test.md")["contextPack"]["verified"]
    assert len(load_marks(snapshot_of(kept.workspace))) == 1


def test_work_goes_on(kept):
    kept.apply("candidates", "accept", kept.key_of("Fridays"), "--to", "wiki", "--topic", "data")
    assert "Fridays" in kept.pack("deploy on Fridays")
    kept.apply("undo", next(item["operationId"] for item in EXPECTED["log"] if item["operation"] == "upsert"))
    assert "MySQL" in kept.pack("db engine")
    purged = kept.write("again.jsonl", claude_lines(["Decision: Quokka is back."], session="four"))
    assert kept.apply("sessions", "sync", purged)["purgedMessages"] == 1
