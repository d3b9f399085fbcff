import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from support import Project

import compound_memory.core
from compound_memory.app.cli.parsing import load_commands
from compound_memory.core import Memory, Operation

COMMANDS = load_commands().parsers
ROOT = Path(__file__).parent.parent
DOCS = {path.name: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
SHARED_FLAGS = {"--help", "--root", "--reviewer", "--json", "--reason", "--dry-run", "--confirm", "--operation-id"}


@pytest.fixture
def blank(tmp_path):
    return Project(tmp_path / "blank", git=False, use=False)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_commands_help_has_an_example_that_parses(blank, name):
    code, out, _ = blank.run(*name.split(), "--help")
    example = shlex.split(out.partition("example:")[2])
    assert code == 0 and example[: 1 + len(name.split())] == ["compound-memory", *name.split()]
    assert load_commands().top.parse_args(example[1:]).command == name


@pytest.mark.parametrize("name", COMMANDS)
def test_the_reference_has_each_command_with_exactly_its_flags(name):
    (row,) = [line for line in DOCS["commands.md"].splitlines() if re.match(rf"\| `{name}( [^a-z][^`]*)?`", line)]
    flags = set(re.findall(r"--[a-z-]+", COMMANDS[name].format_usage()))
    assert set(re.findall(r"--[a-z-]+", row)) - SHARED_FLAGS == flags - SHARED_FLAGS
    assert ("**op**" in row) == ("--operation-id" in flags)


def test_the_docs_link_only_to_files_that_exist():
    for name, text in DOCS.items():
        folder = ROOT if name == "README.md" else ROOT / "docs"
        targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", re.sub(r"`[^`]*`", "", text))
        assert [target for target in targets if not (folder / target).exists()] == [], name


def test_the_public_api_is_what_its_page_documents():
    assert compound_memory.core.__all__ == ["CompoundMemoryError", "Memory", "Operation"]
    public = {name for owner in (Memory, Operation) for name in vars(owner) if not name.startswith("_")}
    assert set(re.findall(r"^\| `(\w+)\(", DOCS["python-api.md"], re.MULTILINE)) == public


def test_the_example_of_the_public_api_runs(blank, monkeypatch, capsys):
    monkeypatch.chdir(blank.root)
    exec(re.search(r"```python\n(.*?)```", DOCS["python-api.md"], re.DOTALL)[1], {})
    assert "> We use pnpm" in capsys.readouterr().out


def test_version_and_overview(blank):
    assert re.fullmatch(r"compound-memory \d+\.\d+\.\d+\n", blank.run("--version")[1])
    assert all(name in blank.run("--help")[1] for name in COMMANDS)
    assert "line add" in blank.run("line", "--help")[1]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("stauts", "status"), ("sesions sync", "sessions sync"), ("line ad x", "line add"), ("sync", "sessions sync")],
)
def test_a_mistyped_command_gets_a_suggestion(blank, typed, meant):
    code, _, err = blank.run(*typed.split())
    assert code == 2 and f"Did you mean `{meant}`?" in err


@pytest.mark.parametrize(
    "words", ["status --verbose", "status --js", "line", "vouch", "line list --limit 0", "update decision"]
)
def test_usage_errors_exit_2_and_are_json_too(project, words):
    assert project.error(*words.split(), code=2) == "USAGE"


def test_the_workspace_is_found_upward_or_named_before_or_after_the_command(project, blank):
    project.add("Builds run on ARM.")
    assert Project(project.root / "a/b", git=False, use=False).facts()
    assert blank.json("--root", project.root, "line", "list") == blank.json("line", "list", f"--root={project.root}")
    assert blank.error("status", "--root", "missing") == "NO_SUCH_FOLDER"


def test_in_a_pipe_an_operation_prints_how_to_confirm_and_does_not_ask(project):
    out = project.run("line", "add", "--", "-5 degrees is the floor.")[1]
    assert project.facts() == {}
    project.run("line", "add", *out.split()[-3:], "--", "-5 degrees is the floor.")
    assert list(project.facts()) == ["-5 degrees is the floor."]


@pytest.mark.parametrize("command", ["context builds", "search builds"])
def test_the_warm_path_imports_only_the_standard_library(project, command):
    project.add("Builds run on ARM.")
    project.run(*command.split())
    probe = "import sys; from compound_memory.app.cli.main import main; main(); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", probe, *command.split()], cwd=project.root, capture_output=True, text=True
    )
    assert "ARM" in done.stdout and not {"pydantic", "textual", "rich", "yaml", "filelock", "mcp"} & set(
        done.stdout.split()
    )
