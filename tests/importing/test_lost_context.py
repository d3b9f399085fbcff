"""Facts that were taken from a list without their heading, as the first release took them."""

from contextlib import contextmanager

import pytest

from compound_memory.core.candidates import document_harvest
from compound_memory.core.service import Service
from compound_memory.core.store.models import Receipt
from compound_memory.core.text.scope import Scope

RULES = "## Forbidden\n- Run migrations against production\n- Push to main\n"
MENDED = {"Forbidden: Run migrations against production": "active", "Forbidden: Push to main": "active"}


@contextmanager
def first_release():
    """It wrote the empty fields of its receipts too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Receipt, "stored_json", Receipt.to_json)
        yield


@pytest.fixture
def take_bare(project, monkeypatch):
    """Extract and accept a rules file's items with no heading and no scope."""

    def take(name, text, to="line"):
        def bare(document):
            claims = whole(document)
            return [one._replace(assertion=document.text[one.start : one.end].lstrip("- ")) for one in claims]

        whole = document_harvest.claims_of
        project.write(name, text)
        project.apply("ingest")
        with monkeypatch.context() as patch:
            patch.setattr(document_harvest, "claims_of", bare)
            patch.setattr(document_harvest, "scope_of_document", lambda *_: Scope())
            project.json("candidates", "extract")
        keys = [f"{item['candidateId']}@1" for item in project.candidates()]
        with first_release():
            project.apply("candidates", "accept", *keys, "--to", to)

    return take


def test_a_bare_item_is_a_finding_whose_remedy_is_the_whole_wording(project, take_bare):
    take_bare("CLAUDE.md", RULES)
    assert "Push to main" in project.facts()
    findings = project.findings("lost-context")
    assert len(findings) == 2 and "Push to main" not in str(findings)
    opened = [one for one in Service(project.root).health.upkeep().findings if one["kind"] == "lost-context"]
    assert len(opened) == 2
    for finding in findings:
        project.apply(*finding["remedy"].split()[1:])
    assert project.facts() == MENDED and project.findings() == []
    handle = project.json("line", "list")["items"][0]["handle"]
    assert project.json("why", handle)["evidence"]


def test_a_nested_files_fact_gains_its_scope_and_keeps_its_handle(project, take_bare):
    take_bare("db/AGENTS.md", "- Never edit an existing file.\n")
    (before,) = project.json("line", "list")["items"]
    project.apply("line", "mend")
    (after,) = project.json("line", "list")["items"]
    assert (after["handle"], before["paths"], after["paths"]) == (before["handle"], [], ["db/**"])
    project.apply("line", "scope", after["handle"], "--clear")
    assert project.findings() == []


def test_facts_from_a_list_are_found_in_the_rules_file(project):
    project.write("CLAUDE.md", RULES)
    bare = project.write("bare.txt", "Run migrations against production\nPush to main\n")
    with first_release():
        project.apply("line", "add", "--from", bare)
    assert "Push to main" not in project.pack("push to main")
    project.apply("line", "mend")
    assert project.facts() == MENDED
    assert project.json("line", "mend")["operationId"] is None


@pytest.mark.parametrize("remedy", ["line", "vouch", "dismiss"])
def test_a_bare_item_is_withheld_until_someone_answers_for_it(project, take_bare, remedy):
    take_bare("CLAUDE.md", "## Forbidden\n- Push to main\n")
    assert "Push to main" not in project.pack("push to main")
    assert project.json("status", code=None)["status"] == "degraded"
    (finding,) = project.findings()
    commands = [one["command"].split()[1:] for one in finding["remedies"]]
    project.apply(*next(command for command in commands if command[0] == remedy))
    assert "Push to main" in project.pack("push to main")
    assert project.json("status")["status"] == "ready" and project.findings() == []


def test_what_a_later_release_approved_has_lost_nothing(project):
    project.write("CLAUDE.md", RULES)
    project.apply("line", "add", "Run migrations against production", "Push to main")
    project.write("db/AGENTS.md", "- Never edit an existing file.\n")
    project.apply("ingest", "db/AGENTS.md")
    project.json("candidates", "extract")
    project.apply("candidates", "accept", project.key_of("existing"), "--to", "line", "--no-scope")
    assert project.findings("lost-context") == []


def test_a_bare_item_on_a_topic_page_is_withheld_too(project, take_bare):
    take_bare("CLAUDE.md", "## Forbidden\n- Push to main\n", to="wiki")
    assert "Push to main" not in project.pack("push to main")
    (finding,) = project.findings("lost-context")
    project.apply("vouch", *finding["refs"])
    assert "Push to main" in project.pack("push to main")
