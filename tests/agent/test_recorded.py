"""What the real agents sent their hooks in `make test-agents`, with the paths changed."""

import json
from pathlib import Path

import pytest
from transcripts.transcript_samples import opencode_database

from compound_memory.core.service import catch_up

RECORDED = Path(__file__).with_name("recorded")
DECISION, FACT, SCOPED = "Postgres sixteen", "Uploads retry three times before they fail.", "Amounts are whole cents."


def sent_by(agent, project):
    text = (RECORDED / f"{agent}-hooks.jsonl").read_text().replace('"/project', json.dumps(str(project.root))[:-1])
    return map(json.loads, text.replace(": /project", f": {project.root.as_posix()}").splitlines())


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "copilot", "opencode"])
@pytest.mark.usefixtures("full_start_pack")
def test_each_hook_of_a_real_session_adds_what_applies_then(project, hook, agent):
    project.set("db.engine", DECISION)
    project.add(FACT)
    project.write("src/ledger.py", "a = 1\n")
    project.add(SCOPED, "--path", "src/ledger.py")
    # Gemini's prompt holds the start pack, whose words must not count as the task's.
    project.add("Postgres sixteen is the engine whose vacuum runs nightly.")
    replies = {event: str(hook(event, agent, **payload)) for event, payload in sent_by(agent, project)}
    found = {event: [words for words in (FACT, SCOPED, "vacuum") if words in text] for event, text in replies.items()}
    assert DECISION in replies["start"] and found == {"start": [], "prompt": [FACT], "tool": [SCOPED], "end": []}


def test_opencodes_hooks_take_in_this_projects_sessions_alone(project, hook, home, tmp_path):
    database = opencode_database(home / ".local/share/opencode/opencode.db", tmp_path / "other", project.root)
    *_, (event, payload) = sent_by("opencode", project)
    hook(event, "opencode", **payload)
    catch_up.catch_up(project.root)
    database.close()
    assert project.json("status")["sessions"] == 1


@pytest.mark.parametrize(("agent", "is_told_again"), [("claude", False), ("gemini", True), ("copilot", True)])
def test_a_resumed_session_gets_the_start_pack_where_the_agent_drops_it(project, hook, agent, is_told_again):
    project.set("db.engine", DECISION)
    event, payload = next(sent_by(agent, project))
    hook(event, agent, **payload)
    assert (DECISION in str(hook(event, agent, **payload | {"source": "resume"}))) == is_told_again
