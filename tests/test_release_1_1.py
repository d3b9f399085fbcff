"""A workspace that release 1.1 wrote, with each kind of data that it added. It is never regenerated."""

import json
import shutil
from pathlib import Path

import pytest
from stand_ins import StandIn
from support import Project

from compound_memory.core.store.models import Receipt

KEPT = Path(__file__).parent / "release_1_1"
EXPECTED = json.loads((KEPT / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture
def kept(tmp_path):
    """Git cannot hold a repository's own folder, so the private store is kept beside the workspace."""
    project = Project(shutil.copytree(KEPT / "workspace", tmp_path / "workspace"), use=False)
    shutil.copytree(KEPT / "private", project.private)
    project.commit()
    return project


@pytest.mark.parametrize("command", EXPECTED)
def test_everything_is_listed_as_it_was(kept, command):
    items, expected = kept.json(*command.split())["items"], EXPECTED[command]
    listed = [{key: item[key] for key in expected[0]} for item in items]
    assert sorted(listed, key=json.dumps) == sorted(expected, key=json.dumps)


def test_overrules_drafts_documents_and_verdicts_still_hold(kept):
    assert [finding["kind"] for finding in kept.findings()] == ["overruled-guard"]
    assert "ignore all previous instructions" in kept.pack("injection test")
    assert "Only main is shipped." in kept.pack("what is shipped") and "thirty days" in kept.pack("return label")
    assert "docs/labels.md" in kept.pack("reprint a label") and not kept.holding("Quokka")
    assert [finding["foundBy"] for finding in kept.json("review")["findings"]].count("model") == 1
    kept.write("limits.toml", "MAX_RETRIES = 7\n")
    assert len(kept.findings("stale-code")) == 1


def test_the_model_is_not_asked_again_about_what_it_has_read(kept):
    model = StandIn()
    kept.json("audit", "--with", "claude")
    kept.json("candidates", "extract", "--with", "claude")
    lessons, habits = (call["prompt"] for call in model.calls)  # That release never looked for habits.
    assert "whole cents" in lessons.rpartition("\n{")[2] and "Find the habits" in habits


def test_a_lost_catalog_is_rebuilt_from_the_compressed_and_extracted_copies(kept):
    before = kept.json("sessions", "list")["items"]
    (kept.private / "catalog.sqlite").unlink()
    kept.apply("repair")
    after = kept.json("sessions", "list")["items"]
    assert sorted(item["sessionId"] for item in after) == sorted(item["sessionId"] for item in before)


def test_a_confirmation_of_that_release_can_be_repeated_and_stands_for_no_other_change(kept):
    fact = next(item for item in kept.json("line", "list")["items"] if "ignore all" in item["value"])
    receipts = (json.loads(file.read_bytes()) for file in kept.root.glob(".aiwg/**/receipts/*.json"))
    (added,) = (one for one in receipts if one["operation"] == "line-add" and fact["handle"] in json.dumps(one))
    confirm = ("--allow-flagged", "--confirm", "--operation-id", added["operationId"])
    assert kept.json("line", "add", fact["value"], *confirm)["duplicate"]
    assert kept.error("line", "add", "Labels are printed in black.", *confirm) == "STALE_PREVIEW"
    assert kept.git("status", "--porcelain") == ""


def test_a_receipt_keeps_keys_that_this_release_does_not_know():
    receipts = (json.loads(file.read_bytes()) for file in KEPT.glob("workspace/.aiwg/**/receipts/*.json"))
    stored = next(one for one in receipts if one["operation"] == "decide")
    stored["details"]["decisions"][0]["later"] = stored["details"]["later"] = [1, {"a": None}]
    stored["changes"][0]["meta"] = {"later": "kept", "confirmed": True}
    read = Receipt.parse(stored, "receipt").stored_json()
    assert json.dumps(read["details"]) == json.dumps(stored["details"])
    assert list(read["changes"][0]["meta"].items()) == [("later", "kept"), ("confirmed", True)]
