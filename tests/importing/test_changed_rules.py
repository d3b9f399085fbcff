"""A fact follows the line of the rules file that it was approved from."""

import json
import subprocess
import sys

import pytest
from hooking import paused
from support import COMMAND, Project

RULES = "## Setup\n\n- Install with npm.\n- Never edit a merged migration.\n\n## Never\n\n- Push to main.\n"
TASK = "how do I install the dependencies"


def approve(project, name="CLAUDE.md", text=RULES, to="line", flags=()):
    project.write(name, text)
    project.apply("ingest")
    project.json("candidates", "extract")
    keys = [f"{item['candidateId']}@1" for item in project.candidates()]
    project.apply("candidates", "accept", *keys, "--to", to, *flags)


def follow(project, command):
    return project.apply(*command.split()[1:])


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("- Install with pnpm.\n", "Setup: Install with pnpm."),
        ("- Install with npm. Do so only in CI.\n", "Setup: Install with npm. Do so only in CI."),
        ("- Use pnpm for everything.\n", "Setup: Use pnpm for everything."),
        ("- Run the linter.\n- Install with pnpm.\n", "Setup: Install with pnpm."),
    ],
)
def test_a_changed_rule_is_withheld_and_its_remedy_takes_the_new_words(project, line, words):
    approve(project)
    assert "with npm" in project.pack(TASK)
    project.write("CLAUDE.md", RULES.replace("- Install with npm.\n", line))
    assert "with npm" not in project.pack(TASK) + project.run("search", "install npm", "--class", "curated")[1]
    assert "merged migration" in project.pack("edit a migration")
    (finding,) = project.findings()
    assert finding["kind"] == "changed-rule" and "pnpm" not in str(finding)
    assert project.error("get", finding["refs"][0]) == "WITHHELD"
    follow(project, finding["remedy"])
    assert words in project.facts() and "Setup: Install with npm." not in project.facts()
    assert project.findings() == []

    project.write("CLAUDE.md", RULES)
    follow(project, project.findings("changed-rule")[0]["remedy"])
    assert "Setup: Install with npm." in project.facts() and project.findings() == []


def test_a_rule_that_moves_under_another_heading_has_changed(project):
    approve(project)
    project.write("CLAUDE.md", RULES.replace("- Install with npm.\n", "") + "- Install with npm.\n")
    assert "with npm" not in project.pack(TASK)
    project.apply("line", "mend")
    assert "Never: Install with npm." in project.facts()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (RULES, RULES.replace("\n", "\r\n").replace("- ", "* ").replace("with npm", "with\r\n  `npm`")),
        (f"# Shop\n\n{RULES}", f"# The web shop\n\n{RULES}"),
        (RULES, RULES.replace("- Install", "- Run the linter.\n- Install")),
        ("## Release\n\n1. Tag it.\n2. Push the tag.\n", "## Release\n\n1. Test it.\n2. Tag it.\n3. Push the tag.\n"),
        ("## Run\n\n```sh\nmake test\nmake lint\n```\n", "## Run\n\n```sh\nmake test\nmake docs\nmake lint\n```\n"),
    ],
)
def test_layout_and_new_neighbours_change_nothing(project, before, after):
    approve(project, text=before)
    project.write("CLAUDE.md", after)
    assert project.facts() and project.findings() == []


def test_a_deleted_rule_is_served_as_stale_until_someone_keeps_it(project):
    approve(project)
    project.write("CLAUDE.md", RULES.replace("- Install with npm.\n", ""))
    assert [item["marks"] for item in project.json("context", TASK)["items"]] == [["stale"]]
    (finding,) = project.findings()
    assert finding["kind"] == "deleted-rule"
    assert [remedy["command"].split()[1] for remedy in finding["remedies"]] == ["vouch", "retire"]
    kept = follow(project, finding["remedy"])
    assert project.findings() == [] and project.json("context", TASK)["items"][0]["marks"] == []
    project.apply("undo", kept["operationId"])
    assert project.findings() == [finding]


def test_a_teammates_hook_stops_serving_it_after_a_pull(project, tmp_path):
    def told(session):
        payload = {"cwd": str(clone.root), "session_id": session, "prompt": "install with npm or pnpm?"}
        command = [*COMMAND, "hook", "prompt", "--provider", "codex"]
        done = subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True, cwd=clone.root)
        return done.stdout

    approve(project)
    project.commit()
    project.git("clone", "-q", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone", git=False, use=False)
    assert "with npm" in clone.pack(TASK) and "with npm" in told("one")
    project.write("CLAUDE.md", RULES.replace("npm", "pnpm"))
    project.commit()
    clone.git("pull", "-q")
    assert "with npm" not in told("two") + clone.pack(TASK)
    assert [one["kind"] for one in clone.findings()] == ["changed-rule"]
    clone.git("checkout", "-q", "HEAD~")
    assert "with npm" in clone.pack(TASK)


def test_a_pack_of_unchanged_files_loads_no_owner(project):
    approve(project)
    project.write("CLAUDE.md", RULES.replace("npm", "pnpm"))
    project.pack(TASK)
    script = "import sys; from compound_memory.app.cli.main import main; main(); sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script, "context", TASK], cwd=project.root).returncode == 0


@pytest.mark.parametrize("to", ["wiki", "canonical"])
def test_other_kinds_of_claim_follow_their_file_too(project, to):
    approve(project, to=to)
    assert "with npm" in project.pack(TASK)
    project.write("CLAUDE.md", RULES.replace("npm", "pnpm"))
    assert "with npm" not in project.pack(TASK)
    follow(project, project.findings("changed-rule")[0]["remedies"][-1]["command"])
    assert "with npm" in project.pack(TASK) and project.findings() == []


def test_a_rules_file_that_is_a_link_is_followed(project):
    (project.root / "CLAUDE.md").symlink_to("docs/rules.md")
    approve(project, "docs/rules.md")
    assert "with npm" in project.pack(TASK)
    project.write("docs/rules.md", RULES.replace("npm", "pnpm"))
    assert "with npm" not in project.pack(TASK)


def test_a_rules_file_outside_a_sparse_checkout_is_not_deleted(project):
    approve(project, "web/AGENTS.md")
    project.commit()
    project.git("sparse-checkout", "set", ".aiwg")
    assert project.findings() == [] and project.json("context", TASK)["items"][0]["marks"] == []


def test_the_new_words_of_a_private_file_are_not_shared(project):
    approve(project, "CLAUDE.local.md", "- Install with npm.\n", flags=["--share-private"])
    project.write("CLAUDE.local.md", "- Install with pnpm while I am on leave.\n")
    assert "with npm" not in project.pack(TASK)
    assert project.json("line", "mend")["operationId"] is None
    (finding,) = project.findings()
    assert "mend" not in str(finding["remedies"])
    project.apply("line", "add", "Install with pnpm.", "--replaces", finding["refs"][0])
    assert "with pnpm" in project.pack(TASK) and project.findings() == []


def test_a_changed_rule_is_not_served_but_its_check_still_fires(project):
    approve(project)
    (fact,) = [item for item in project.json("line", "list")["items"] if "Push to main" in item["value"]]
    project.apply("line", "scope", fact["handle"], "--forbid-command", "git push main", "--always")
    project.write("CLAUDE.md", RULES.replace("Push to main.", "Push to main directly."))
    assert "Push to main" not in project.pack("push to main") + project.run("search", "push", "--class", "curated")[1]
    call = {"cwd": str(project.root), "session_id": "s", "tool_name": "Bash"}
    call["tool_input"] = {"command": "git push origin main"}
    hook = [*COMMAND, "hook", "before", "--provider", "claude"]
    pause = paused(json.loads(subprocess.run(hook, input=json.dumps(call), capture_output=True, text=True).stdout))
    assert "Push to main." in pause and "stale" in pause


def test_a_mended_rule_is_not_published_beside_its_own_line(project):
    approve(project)
    project.apply("publish", "CLAUDE.md")
    file = project.root / "CLAUDE.md"
    file.write_text(file.read_text().replace("with npm", "with pnpm"))
    project.apply("line", "mend")
    assert file.read_text().count("with pnpm") == 1
