"""A rule that is both in a rules file and in memory reaches the model: from the agent, or else from us."""

import pytest
from real_agents.machine import outgrow_start_pack
from real_agents.mock_model import Call

RULE = "Never edit a migration once it is merged."
ERRAND = "Count the files."
PLACES = {"db/CLAUDE.md": "", ".claude/rules/db.md": '---\npaths:\n  - "db/**"\n---\n'}


def approve(project, file, front="", *flags):
    project.write(file, f"{front}- {RULE}\n")
    project.apply("ingest", file)
    project.json("candidates", "extract")
    project.apply("candidates", "accept", project.key_of("migration"), "--to", "line", *flags)


@pytest.mark.parametrize("file", PLACES)
@pytest.mark.parametrize("tool", ["Read", "Write", "Bash"])
def test_claude_has_a_folders_rule_after_it_touches_a_file_there(machine, model, project, file, tool):
    project.write("db/1.sql", "select 1;\n")
    outgrow_start_pack(project)
    approve(project, file, PLACES[file])
    machine.connect(project, "claude")
    arguments = {
        "Read": {"file_path": str(project.root / "db/1.sql")},
        "Write": {"file_path": str(project.root / "db/2.sql"), "content": "select 2;\n"},
        "Bash": {"command": "cat db/1.sql"},
    }
    model.play(Call(tool, arguments[tool]))
    machine.ask("claude", project.root, "hello", "--allowedTools", tool)
    before, after = (turn.text for turn in model.turns)
    assert RULE not in before and RULE in after
    # Claude Code documents only that reading loads them.
    assert (f"> {RULE}" in after) == (tool != "Read")


@pytest.mark.parametrize("kind", ["Explore", "Plan", "general-purpose"])
def test_each_subagent_of_claudes_has_the_projects_rule(machine, model, project, kind):
    approve(project, "CLAUDE.md", "", "--always")
    machine.connect(project, "claude")
    model.play(Call("Agent", {"description": "count", "prompt": ERRAND, "subagent_type": kind}))
    machine.ask("claude", project.root, "hello there")
    first = next(turn.text for turn in model.turns if ERRAND in turn.text and "hello there" not in turn.text)
    assert model.turns[0].text.count(RULE) == first.count(RULE) == 1


@pytest.mark.parametrize(
    ("agent", "file", "front"),
    [
        ("opencode2", "AGENTS.md", ""),
        ("opencode2", "CLAUDE.md", ""),
        ("opencode", "CLAUDE.md", ""),
        ("copilot", ".github/instructions/all.instructions.md", '---\napplyTo: "**"\n---\n'),
    ],
)
def test_a_rule_for_every_file_is_there_at_the_start(machine, model, project, agent, file, front):
    approve(project, file, front, "--always")
    machine.connect(project, agent)
    machine.ask(agent, project.root, "hello")
    assert model.turns[0].text.count(RULE) == 1
