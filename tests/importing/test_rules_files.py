"""Rules files through `ingest` and `candidates extract`."""

import pytest

from compound_memory.core.documents.rules_files import claude_folder_name

RULE = "Always run the linter before a commit."


def take(project, *files):
    project.apply("ingest", *files)
    return project.json("candidates", "extract")


def scopes(project):
    return {item["assertion"]: (item["paths"], item["when"], item["always"]) for item in project.candidates()}


def accept_all(project):
    project.apply(
        "candidates", "accept", *(f"{c['candidateId']}@{c['version']}" for c in project.candidates()), "--to", "line"
    )


def shared(project, word):
    return [path for path in project.holding(word) if not path.is_relative_to(project.private)]


PLACES = {
    ".cursorrules": ("", [], False),
    ".cursor/rules/go.mdc": (
        "description:\nglobs: *.go,*.{mod,sum}\nalwaysApply: false",
        ["*.go", "*.{mod,sum}"],
        False,
    ),
    ".cursor/rules/all.mdc": ("globs: *.go\nalwaysApply: true", [], True),
    "web/.cursor/rules/ui.mdc": ("globs: *.tsx", ["web/**/*.tsx"], False),
    ".claude/rules/api.md": ('paths:\n  - "src/api/**/*.ts"\n  - **/*.sql', ["src/api/**/*.ts", "**/*.sql"], False),
    ".github/instructions/py.instructions.md": ('applyTo: "**/*.py, scripts/**"', ["**/*.py", "scripts/**"], False),
    ".github/instructions/all.instructions.md": ("applyTo: '**'", [], True),
    ".github/copilot-instructions.md": ("", [], False),
    ".kiro/steering/ui.md": ("inclusion: fileMatch\nfileMatchPattern: 'ui/**'", ["ui/**"], False),
    ".kiro/steering/tech.md": ("inclusion: always", [], True),
    ".windsurf/rules/a.md": ("trigger: always_on", [], True),
    ".windsurf/rules/b.md": ("trigger: glob\nglobs: *.rs", ["*.rs"], False),
    ".clinerules/style.md": ("", [], False),
    "memory-bank/systemPatterns.md": ("", [], False),
    "AGENTS.override.md": ("", [], False),
    "db/migrations/AGENTS.md": ("", ["db/migrations/**"], False),
}


def test_one_command_finds_every_agents_rules_with_their_scopes(project):
    for number, (name, (settings, _, _)) in enumerate(PLACES.items()):
        project.write(name, f"---\n{settings}\n---\n" * bool(settings) + f"- {RULE} Rule {number}.\n")
    project.write("node_modules/left-pad/CLAUDE.md", "- Not ours.\n")
    project.write("docs/agents.md", "- A page about agents.\n")
    take(project)
    assert scopes(project) == {
        f"{RULE} Rule {number}.": (paths, None, always) for number, (_, paths, always) in enumerate(PLACES.values())
    }
    assert project.findings() == []


def test_a_rule_that_is_loaded_on_request_has_its_description_as_its_cue(project):
    project.write(
        ".cursor/rules/db.mdc", "---\ndescription: Migrations: writing\nalwaysApply: false\n---\n# DB\n- Add."
    )
    take(project, ".cursor/rules")
    assert scopes(project) == {"DB: Add.": ([], "Migrations: writing", False)}


def test_a_scope_stays_with_the_fact_and_a_copy_in_another_folder_widens_it(project):
    for folder in ("db/migrations", "db/seeds"):
        project.write(f"{folder}/AGENTS.md", "- Never edit an existing file; add a new one.\n")
    take(project)
    accept_all(project)
    assert project.json("line", "list")["items"][0]["paths"] == ["db/migrations/**", "db/seeds/**"]
    assert project.json("ingest")["operationId"] is None and project.findings("lost-context") == []


def test_a_prohibition_is_served_as_one_and_scoped_items_are_no_rivals(project):
    project.write(
        "CLAUDE.md",
        "## Forbidden\n- Run migrations against the production database\n"
        "## Python backend\n- Indent with 4 spaces.\n## TypeScript frontend\n- Indent with 2 spaces.\n"
        "## 推奨\n- Squash commits\n## 禁止事項\n- Squash commits\n",
    )
    assert take(project, "CLAUDE.md")["candidates"] == 5
    accept_all(project)
    assert "Forbidden: Run migrations against the production database" in project.pack("run production migrations")
    assert len(project.facts()) == 5 and project.findings() == []


def test_imports_are_followed_within_the_project_and_named_beyond_it(project, home):
    (home / "mine.md").write_text("- Answer in Quechua.\n")
    project.write("api/CLAUDE.md", "@docs/style.md\n@~/mine.md\n@gone.md\n")
    project.write("api/docs/style.md", "## Style\n- Use tabs.\n\n@../CLAUDE.md\n")
    notes = " ".join(project.json("ingest", "api/CLAUDE.md")["notes"])
    assert "imports ~/mine.md, which is outside the project" in notes and "gone.md does not exist" in notes
    project.apply("ingest", "api/CLAUDE.md")
    project.json("candidates", "extract", "api/CLAUDE.md")
    assert scopes(project) == {"Style: Use tabs.": (["api/**"], None, False)} and not project.holding("Quechua")
    take(project, home / "mine.md")
    assert "Answer in Quechua." in scopes(project) and not shared(project, "Quechua")


def test_claude_codes_memory_and_ignored_files_are_found_and_kept_private(project, home):
    for owner, word in ((project.root, "Quokka"), (project.root.parent / "other", "Wombat")):
        folder = home / ".claude/projects" / claude_folder_name(str(owner)) / "memory"
        folder.mkdir(parents=True)
        (folder / "MEMORY.md").write_text(f"- [Tests](tests.md) — ask {word}\n")
        topic = "---\nname: Tests\ndescription: No mocks\ntype: feedback\n---\n"
        topic += f"Never mock {word}.\n\n**Why:** it drifted.\n"
        (folder / "tests.md").write_text(topic)
    project.write(".gitignore", "CLAUDE.local.md\n.cursor/\n")
    project.write("CLAUDE.local.md", "- Call me Quokka.\n")
    project.write(".cursor/rules/mine.mdc", "- Greet Quokka.\n")
    take(project)
    expected = {"Tests — ask Quokka", "Tests: Never mock Quokka. Why: it drifted.", "Call me Quokka.", "Greet Quokka."}
    assert set(scopes(project)) == expected
    assert not shared(project, "Quokka") and not project.holding("Wombat") and not shared(project, str(home))


def test_a_link_is_read_as_the_rules_file_that_it_is_named_as(project):
    (project.root / "CLAUDE.md").symlink_to(project.write("ai/shared.md", f"- {RULE}\n"))
    assert take(project)["candidates"] == 1


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("notes.md", f"- {RULE}\n", "it is no rules file"),
        ("CLAUDE.md", "@~/elsewhere.md\n", "it holds only imports"),
        ("CLAUDE.md", "# Rules\n<!-- none yet -->\n", "it has no items"),
        ("CLAUDE.md", f"- {RULE}\n", "already waiting"),
    ],
)
def test_no_new_candidate_comes_with_a_reason(project, name, text, reason):
    project.write(name, text)
    take(project, name)
    _, out, err = project.run("candidates", "extract")
    assert "0 new" in out and f"Nothing new from {name}" in err and reason in err


def test_with_nothing_to_find_or_read_it_says_so(project):
    assert "No rules file was found" in project.run("ingest")[2]
    assert "ingest" in project.run("candidates", "extract")[2]
