"""A workspace that release 2.0 wrote, with each kind of data that it added. It is never regenerated."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from hooking import paused
from stand_ins import StandIn
from support import COMMAND, Project

KEPT = Path(__file__).parent / "release_2_0"
EXPECTED = json.loads((KEPT / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture
def kept(tmp_path, home):
    """The private store and the user's folder are kept beside the workspace. Its remote says whose they are."""
    project = Project(shutil.copytree(KEPT / "workspace", tmp_path / "workspace"), use=False)
    project.git("remote", "add", "origin", "https://example.com/parcels.git")
    shutil.copytree(KEPT / "private", project.private)
    shutil.copytree(KEPT / "user", home / "compound-memory", dirs_exist_ok=True)
    project.commit()
    return project


@pytest.mark.parametrize("command", EXPECTED)
def test_everything_is_listed_as_it_was(kept, command):
    items, expected = kept.json(*command.split())["items"], EXPECTED[command]
    assert len(items) == len(expected)
    for item, was in zip(items, expected, strict=True):
        assert {key: item[key] for key in was} == was


def test_checks_still_fire_and_the_log_of_pauses_is_read(kept):
    (rule,) = [item for item in kept.json("usage", "--reveal")["items"] if item["paused"]]
    assert (rule["paused"], rule["overridden"]) == (1, 1)
    call = {"cwd": str(kept.root), "session_id": "new", "tool_name": "Bash", "tool_input": {"command": "psql"}}
    kept.pack("anything")  # Builds the index, so that the hook has no deadline to miss.
    hook = [*COMMAND, "hook", "before", "--provider", "claude"]
    reply = subprocess.run(hook, input=json.dumps(call), capture_output=True, text=True, check=True).stdout
    assert "port 5544" in paused(json.loads(reply))
    kept.write("src/app.py", "print(1)\n")
    assert [finding["kind"] for finding in kept.json("check", "--since", "HEAD")["findings"]] == ["broken-rule"]


def test_a_name_that_was_gone_at_approval_is_stale_with_no_history(kept):
    assert [finding["kind"] for finding in kept.findings()] == ["stale-code"]


def test_the_published_file_is_still_ours_and_an_edit_is_still_a_rewording(kept):
    assert kept.json("publish")["operationId"] is None
    file = kept.root / "AGENTS.md"
    file.write_text(file.read_text().replace("Nobody pushes to main.", "Nobody ever pushes to main."))
    kept.apply("publish")
    (fact,) = [item for item in kept.json("line", "list")["items"] if "pushes to main" in item["value"]]
    assert (fact["value"], fact["forbidCommand"]) == ("Nobody ever pushes to main.", ["git push main"])


def test_the_model_is_not_asked_again_for_lessons_or_habits(kept):
    model = StandIn()
    kept.json("candidates", "extract", "--with", "claude")
    assert model.calls == []
