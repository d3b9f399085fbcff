"""What agents and people are told while edits to a published file wait for `publish`."""

import pytest
from hooking import paused
from publishing.rules_file import edit, listed, publish_four

TUESDAYS = "- Releases are cut on Tuesdays.\n"


@pytest.fixture
def project(project):
    project.write("CLAUDE.md", "# Shop\n")
    return publish_four(project)


def test_hooks_hold_back_what_the_file_changed_or_deleted_and_the_person_hears_of_it(project, send):
    first = str(send("start"))
    assert "lintter" in first and "Tuesdays" in first and "systemMessage" not in first
    deleted = listed(project)["Releases are cut on Tuesdays."]["handle"]
    edit(project, "lintter", "linter")
    edit(project, TUESDAYS, "")
    edit(project, "### In `src/`\n\n", "### In `src/`\n\n- Tabs are banned.\n")
    reply = send("start", session_id="s2")
    assert "Wrap errors" in str(reply) and "lintter" not in str(reply) and "Tuesdays" not in str(reply)
    assert "AGENTS.md has edits" in reply["systemMessage"] and "publish" in reply["systemMessage"]
    assert "Tuesdays" not in project.run("get", deleted)[1]
    status = project.json("status")
    assert "compound-memory publish" in status["nextActions"]
    assert deleted in str(status["warnings"]) and str(status["warnings"]).count("of AGENTS.md") == 2
    project.apply("publish")
    told = str(send("start", session_id="s3"))
    assert "the linter" in told and "Tabs" in told and "Tuesdays" not in told
    assert "compound-memory publish" not in project.json("status")["nextActions"]


def test_dropping_the_edits_or_losing_the_block_withholds_nothing(project, send):
    edit(project, TUESDAYS, "")
    assert "Tuesdays" not in str(send("start"))
    project.apply("publish", "--rewrite")
    assert "Tuesdays" in str(send("start", session_id="s2"))
    project.write("AGENTS.md", "# Shop\n")
    assert "Tuesdays" in str(send("start", session_id="s3"))


def test_the_preview_says_what_makes_claude_load_the_rules(project):
    project.apply("use", "--provider", "claude")
    notes = str(project.json("publish")["notes"])
    assert "`compound-memory publish CLAUDE.md`" in notes and "`@AGENTS.md` to CLAUDE.md" in notes


def test_an_edit_that_waits_turns_no_check_off(project, send):
    project.add("Nobody pushes to mian.", "--forbid-command", "git push main", "--always")
    edit(project, "to mian", "to main")
    assert "Nobody pushes" not in str(send("start"))
    assert "Nobody pushes" in paused(send("before", tool_name="Bash", tool_input={"command": "git push origin main"}))
