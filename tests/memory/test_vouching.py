"""What `check` says nobody has vouched for, and what `vouch` then keeps."""

import json

import pytest

from compound_memory.core.store.paths import FACTS
from compound_memory.core.store.snapshot import snapshot_of


@pytest.fixture
def misspelt(project):
    """A scoped fact with a quote: its record's file."""
    project.write("db/AGENTS.md", "- Never edit a mreged migration.\n")
    project.apply("ingest")
    project.json("candidates", "extract")
    project.apply("candidates", "accept", project.key_of("mreged"), "--to", "line")
    (file,) = (project.root / FACTS).glob("*.json")
    return file


def vouch(project):
    (finding,) = project.findings("unvouched-record")
    (command,) = [remedy["command"] for remedy in finding["remedies"] if " vouch " in remedy["command"]]
    return project.apply(*command.split()[1:])


@pytest.mark.parametrize("committed", [True, False])
def test_a_typo_mended_in_a_facts_file_is_a_rewording(project, misspelt, committed):
    if committed:
        project.commit()
    record = json.loads(misspelt.read_text())
    misspelt.write_text(json.dumps(record | {"value": "Never edit a merged migration."}))
    vouch(project)
    (fact,) = project.json("line", "list")["items"]
    assert (fact["value"], fact["paths"]) == ("Never edit a merged migration.", ["db/**"])
    (file,) = (project.root / FACTS).glob("*.json")
    after = json.loads(file.read_text())
    assert (after["evidence"], after["sources"]) == (record["evidence"], record["sources"])
    assert snapshot_of(project.workspace).ledger.standings[record["handle"]].latest.change.replaced_by == fact["handle"]
    assert project.findings() == []


@pytest.mark.parametrize("committed", [True, False])
def test_a_quote_that_was_edited_in_is_not_kept(project, misspelt, committed):
    if committed:
        project.commit()
    record = json.loads(misspelt.read_text())
    record["evidence"][0]["quote"] = "The chief said so."
    misspelt.write_text(json.dumps(record))
    vouch(project)
    assert "chief" not in str(project.json("why", record["handle"]))
    assert project.json("line", "list")["items"][0]["paths"] == ["db/**"]


def test_a_page_that_nobody_approved_is_a_note(project):
    project.write(".aiwg/wiki/deploys.md", "# Deploys\n\nDeploy on Fridays.\n")
    assert [one["severity"] for one in project.findings()] == ["note"]
    vouch(project)
    assert project.findings() == []


def test_what_an_agents_shell_confirmed_is_a_warning_until_a_person_vouches(project, monkeypatch):
    scoped = project.add("Logs are kept for a week.")
    project.write("docs/deploys.md", "# Deploys\n\nDeploy on Tuesdays.\n")
    with monkeypatch.context() as shell:
        shell.setenv("CLAUDECODE", "1")
        handle = project.add("The API listens on 8080.", "--always")
        project.set("queue", "We use RabbitMQ")
        project.apply("candidates", "accept", project.propose("Invoices are never deleted."), "--to", "wiki")
        project.apply("wiki", "add", "docs/deploys.md")
        project.apply("line", "scope", scoped, "--always")
        project.apply("vouch", handle)
        findings = project.findings()
        assert [(one["kind"], one["severity"]) for one in findings] == [("agent-approved", "warning")] * 5
        assert project.run("dismiss", findings[0]["findingId"])[0] != 0
    vouched = project.apply("vouch", *(one["refs"][0] for one in findings))
    assert project.findings() == []
    project.apply("undo", vouched["operationId"])
    assert project.findings("agent-approved") == findings
