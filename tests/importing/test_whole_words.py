"""Nothing that is imported is cut by characters, and no other tool's block is taken for the team's rules."""

import json

import pytest

from compound_memory.core.candidates.extraction.documents import document_claims, skipped_blocks
from compound_memory.core.documents.fact_lists import fact_lines
from compound_memory.core.service import Service
from compound_memory.core.text import globs

OPENING = "The steps below change live data and were written down after the outage in spring, " * 2 + "so read on."
GOVERNS = "Only during an incident, and with a second engineer on the call who has read the runbook, may you do these."


def rules(text, name="CLAUDE.md"):
    return [claim.assertion for claim in document_claims(name, text)]


@pytest.mark.parametrize("lead", [f"{OPENING} {GOVERNS[:-1]}:", f"{OPENING} {GOVERNS} They are:"])
@pytest.mark.parametrize("item", ["Flush the cache.", "Flush the cache " + "and then the next one " * 15 + "too."])
def test_a_long_lead_in_stays_whole(lead, item):
    text = f"{lead}\n\n- {item}\n- Restart.\n"
    assert rules(text) == [fact for _, fact in fact_lines(text)] == [f"{lead} {item}", f"{lead} Restart."]


def test_each_part_of_a_long_item_keeps_its_first_sentence():
    said = [f"Flush the cache number {number} by hand." for number in range(30)]
    parts = rules(f"- {GOVERNS} {' '.join(said)}\n")
    assert len(parts) > 1 and all(part.startswith(GOVERNS) and len(part) <= 500 for part in parts)
    assert all(any(sentence in part for part in parts) for sentence in said)


@pytest.mark.parametrize(("name", "mark"), [("CLAUDE.md", "- "), ("notes.md", "Rule: ")])
def test_a_sentence_that_cannot_fit_waits_whole(project, name, mark):
    sentence = "Flush the cache " + "and then the next one " * 30 + "but never in production."
    project.apply("ingest", project.write(name, f"{mark}{sentence}\n"))
    project.json("candidates", "extract")
    assert [one["assertion"] for one in project.candidates()] == [sentence]
    assert project.error("candidates", "accept", project.key_of("Flush"), "--to", "line") == "TOO_LONG"


def test_a_label_in_a_wrapped_commit_message_has_its_whole_sentence(project):
    fix = "Fix: take the lock before reading `manifest.json`\nsince a concurrent\nSync call replaces it\nwhile we read."
    project.commit(f"Stop the race\n\n{fix}\n\n```\nmake test\n```")
    project.apply("sessions", "sync", "--git")
    assert [one["assertion"] for one in project.candidates()] == [" ".join(fix.split()[1:])]


@pytest.mark.parametrize(
    ("opens", "closes", "name"),
    [
        ("<claude-mem-context>", "</claude-mem-context>", "claude-mem-context"),
        ("<!-- BEGIN BEADS INTEGRATION v:1 -->", "<!-- END BEADS INTEGRATION -->", "BEADS INTEGRATION"),
        ("<!-- OPENSPEC:START -->", "<!-- OPENSPEC:END -->", "OPENSPEC"),
        ("<!-- any-tool:managed:start -->", "<!-- any-tool:managed:end -->", "any-tool:managed"),
    ],
)
def test_another_tools_block_is_skipped_and_named(project, opens, closes, name):
    log = "# Recent Activity\n\n| ID | Time | Title |\n|---|---|---|\n| #1 | 9:14 PM | Read the tests |"
    text = f"## Never\n- Merge\n\n{opens}\n{log}\n{closes}\n\n- Squash\n"
    assert rules(text) == ["Never: Merge", "Never: Squash"]
    project.apply("ingest", project.write("CLAUDE.md", text))
    assert f"4 to 10, which another tool writes ({name}" in "".join(project.run("candidates", "extract")[1:])


@pytest.mark.parametrize(
    "text",
    [
        "<!-- MANUAL ADDITIONS START -->\n- Use tabs.\n<!-- MANUAL ADDITIONS END -->\n",
        "<style-rules>\n- Use tabs.\n</style-rules>\n",
        "<generated-files>\n- Use tabs.\n</generated-files>\n",
        "<claude-mem-context>\n\n# Style\n- Use tabs.\n",
    ],
)
def test_a_persons_own_section_is_read(text):
    assert rules(text)[-1].endswith("Use tabs.") and not skipped_blocks("CLAUDE.md", text)


def test_a_huge_list_is_refused_on_its_first_lines(project, monkeypatch):
    parsed = []
    monkeypatch.setattr(
        "compound_memory.core.intake.material.fact_lines",
        lambda text: parsed.append(text.count("\n")) or fact_lines(text),
    )
    facts = project.write("facts.txt", "".join(f"Service {number} is ours.\n" for number in range(500_000)))
    assert project.error("line", "add", "--from", facts) == "LINE_MEMORY_FULL"
    assert sum(parsed) < 10_000


@pytest.mark.parametrize("glob", ["db/.", "db/./", "./db/./*.sql", "db//1.sql", "{db,db}/*.sql"])
def test_a_globs_folder_is_where_it_matches(project, glob):
    assert globs.matches(glob, "db/1.sql") and globs.fixed_folder(glob) in ("db", "db/1.sql")
    project.write("db/1.sql", "")
    project.add("Keep migrations small.", "--path", glob)
    assert project.findings() == []
    pack = Service(project.root).recall.preview_hook(event="tool", files=["db/1.sql"])
    assert "is in its scope" in pack["items"][0]["why"]


def test_what_the_documented_gh_commands_print_is_read(project):
    review = {"author": {"login": "ana"}, "body": "Rule: Keep migrations small.", "state": "APPROVED"}
    inline = [
        {"user": {"login": "bo"}, "body": f"Rule: {words}", "path": "db/1.sql", "pull_request_url": "x/pulls/7"}
        for words in ("Name every index.", "Store amounts in cents.")
    ]
    reviews = project.write("reviews.json", json.dumps([{"number": 7, "comments": [], "reviews": [review]}]))
    lines = project.write("inline.jsonl", "".join(json.dumps(one) + "\n" for one in inline))
    project.apply("sessions", "sync", reviews, lines)
    assert len(project.candidates()) == 3


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.rst", "Deploy.\n\n.. include:: never.rst\n"), ("a.adoc", "Deploy.\n\ninclude::never.adoc[]\n")],
)
def test_the_preview_names_what_a_document_includes_and_we_do_not(project, name, text):
    assert "line 3" in "".join(project.run("wiki", "add", "--in-place", project.write(name, text))[1:])


def label_of(project, text):
    project.write("docs/ops.md", text)
    project.apply("wiki", "add", "--in-place", "docs")
    return project.json("search", "cache")["results"][0]["title"]


def test_a_passage_has_its_whole_lead_in(project):
    lead = f"{OPENING} {GOVERNS[:-1]}:"
    assert label_of(project, f"# Ops\n\n{lead}\n\n- Restart.\n- Flush the cache.\n") == f"Ops › {lead}"


def test_a_passage_of_a_proposal_says_that_it_is_one(project):
    text = "# Storage\n\nStatus: Proposed\n\n## Decision\n\nWe drop the cache.\n"
    assert label_of(project, text) == "status: proposed › Decision"
