import pytest

from compound_memory.core.documents.rules_files import imports_in, place_of
from compound_memory.core.hooks.loaded_rules import LoadedRules

RULE = "Run the linter before a commit."
ITEM = f"- {RULE}\n"
PROVIDERS = ("claude", "codex", "gemini", "cursor", "copilot", "opencode")


@pytest.mark.parametrize(
    ("files", "loaders"),
    [
        ({"CLAUDE.md": ITEM}, "claude opencode"),
        ({"AGENTS.md": ITEM}, "codex cursor copilot opencode"),
        ({"AGENTS.md": ITEM, "CLAUDE.md": "@AGENTS.md\n"}, "claude codex cursor copilot opencode"),
        ({"AGENTS.md": ITEM, "AGENTS.override.md": "- Other.\n"}, "cursor copilot opencode"),
        ({"db/migrations/AGENTS.md": ITEM}, ""),
        ({"docs/style.md": ITEM, "GEMINI.md": "See @docs/all.md.", "docs/all.md": "@style.md @all.md"}, "gemini"),
        ({"docs/style.md": ITEM, "CLAUDE.md": "Write `@docs/style.md` to import it."}, ""),
        ({".claude/rules/go/style.md": ITEM}, "claude"),
        ({".cursor/rules/a.mdc": f"---\nglobs: *.go\n---\n{ITEM}"}, ""),
        ({".cursor/rules/a.mdc": f"---\r\nalwaysApply: true\r\n---\r\n{ITEM}"}, "cursor"),
        ({"web/.cursor/rules/a.mdc": f"---\nalwaysApply: true\n---\n{ITEM}"}, ""),
        ({".github/instructions/a.instructions.md": f'---\napplyTo: "**/*.go"\n---\n{ITEM}'}, ""),
        ({".cursor/rules/a.mdc": f"---\nglobs:\nalwaysApply: false\n---\n{ITEM}"}, ""),
        ({".github/instructions/a.instructions.md": f'---\napplyTo: "**"\n---\n{ITEM}'}, "copilot"),
        ({".kiro/steering/a.md": ITEM}, ""),
        ({"CLAUDE.md": "- Something else.\n"}, ""),
    ],
)
def test_who_has_loaded_a_rule(tmp_path, files, loaders):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    origin = next(iter(files))
    assert [name for name in PROVIDERS if LoadedRules(str(tmp_path), name, {}).holds(origin, RULE)] == loaders.split()


def test_a_link_to_the_file_loads_it(tmp_path):
    (tmp_path / "AGENTS.md").write_text(ITEM)
    (tmp_path / "CLAUDE.md").symlink_to("AGENTS.md")
    assert LoadedRules(str(tmp_path), "claude", {}).holds("AGENTS.md", RULE)


@pytest.mark.parametrize(
    ("origin", "folder"),
    [("db/AGENTS.md", "db/"), (".claude/CLAUDE.md", ""), ("web/.cursor/rules/ui/a.mdc", "web/"), ("README.md", None)],
)
def test_the_folder_that_a_file_is_about(origin, folder):
    assert (place_of(origin) or [None])[0] == folder


def test_imports_are_not_found_in_code_or_addresses():
    text = "See @docs/a.md, and (@b.md).\nMail me@example.com\n```\n@c.md\n```\n`@d.md` <!-- @e.md -->"
    assert imports_in(text) == ["docs/a.md", "b.md"]
