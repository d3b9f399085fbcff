import json
import re
import shlex
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from stand_ins import StandIn
from support import FAKE_TOKEN, Project

from compound_memory.app.cli.parsing import load_commands
from compound_memory.core.agents import settings_files
from compound_memory.core.agents.providers import PROVIDERS

ALL = [word for name in PROVIDERS for word in ("--provider", name)]
SHARED_SKILL = ".agents/skills/compound-memory/SKILL.md"
THEIRS = {
    "theme": "Zoë",
    "mcpServers": {"db": {"command": "db-server", "args": ["--port", "1"]}},
    "hooks": {"SessionStart": [{"matcher": "startup", "hooks": [{"type": "command", "command": "echo hi"}]}]},
}
PRETTY = json.dumps(THEIRS, indent=2, ensure_ascii=False) + "\n"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


def outside_memory(project):
    """Every file and folder but git's and the memory's own."""
    paths = {path.relative_to(project.root): path for path in project.root.rglob("*")}
    kept = {name: path for name, path in paths.items() if name.parts[0] not in (".git", ".aiwg")}
    return {name.as_posix(): path.is_file() and path.read_bytes() for name, path in kept.items()}


def load(project, name):
    return json.loads((project.root / name).read_bytes())


@pytest.mark.parametrize(
    ("name", "file", "events", "timeout"),
    [
        ("claude", ".claude/settings.json", ["SessionStart", "UserPromptSubmit", "SessionEnd"], 5),
        ("codex", ".codex/hooks.json", ["SessionStart", "UserPromptSubmit", "SessionEnd"], 3),
        ("gemini", ".gemini/settings.json", ["SessionStart", "BeforeAgent", "SessionEnd"], 5000),
        ("cursor", ".cursor/hooks.json", ["sessionStart", "beforeSubmitPrompt", "sessionEnd"], 5),
    ],
)
def test_hooks_have_each_agents_shape_and_unit_of_time(project, name, file, events, timeout):
    project.apply("use", "--provider", name)
    settings = load(project, file)
    for theirs, ours in zip(events, ["start", "prompt", "end"], strict=True):
        (listed,) = settings["hooks"][theirs]
        (hook,) = [listed] if name == "cursor" else listed["hooks"]
        assert hook["command"].startswith(f"compound-memory hook {ours} --provider {name}")
        assert (hook["timeout"], hook.get("type")) == (timeout, None if name == "cursor" else "command")
    assert settings.get("version") == (1 if name == "cursor" else None)


def test_removing_the_last_agent_says_what_stays_and_each_command_removes_it(project):
    StandIn()
    project.apply("use", "--provider", "claude", "--provider", "codex", "--extractor", "claude")
    project.add("Deploys are on Tuesdays.")
    project.add("I like short answers.", "--personal")
    project.apply("publish")
    assert "stay" not in " ".join(project.json("use", "--provider", "codex", "--remove")["notes"])
    notes = "\n".join(project.json("use", "--remove")["notes"])
    printed = project.run("use", "--remove")[1]
    assert ".mcp.json" in printed and len(printed.splitlines()) < 25
    project.apply("use", "--remove")
    assert f"stays in {project.private}." in notes and "AGENTS.md" in notes and "consent to claude" in notes
    assert list(Path(re.search(r"personal facts stay in (.+)\. Delete", notes)[1]).glob("facts/*"))
    for command in re.findall(r"`compound-memory (.+?)`", notes):
        project.apply(*command.split())
    assert "`" not in " ".join(project.json("use", "--remove")["notes"])


def test_use_remove_use(tmp_path):
    project = Project(tmp_path / "Zoë Smith" / "my repo", use=False)
    project.apply("use", *ALL)
    wired = outside_memory(project)
    servers = [load(project, name)["mcpServers"] for name in (".mcp.json", ".gemini/settings.json", ".cursor/mcp.json")]
    for table in (*servers, tomllib.loads(wired[".codex/config.toml"].decode())["mcp_servers"]):
        assert (table["compound-memory"]["command"], table["compound-memory"]["args"]) == ("compound-memory", ["mcp"])
    shared = [content for path, content in project.stored().items() if project.private not in path.parents]
    committed = b"".join([*filter(None, wired.values()), *shared])
    assert b"Smith" not in committed and sys.prefix.encode() not in committed
    for _ in range(2):
        assert project.json("use", *ALL)["operationId"] is None
        assert not project.apply("use", "--remove")["duplicate"]
        assert outside_memory(project) == {}
        assert project.json("use", "--remove")["operationId"] is None
        assert not project.apply("use", *ALL)["duplicate"]
        assert outside_memory(project) == wired


def test_the_preview_is_a_diff_that_explains_the_intake_and_hides_secrets(project, monkeypatch, tmp_path):
    project.write(".mcp.json", json.dumps({"mcpServers": {"hub": {"command": "hub", "env": {"T": FAKE_TOKEN}}}}))
    before = outside_memory(project)
    monkeypatch.setenv("PATH", str(tmp_path))
    preview = project.json("use", "--provider", "claude")
    step = next(step for step in preview["steps"] if step["ref"] == ".mcp.json")
    assert "compound-memory" in step["after"] and "compound-memory" not in step["before"] and "hub" in step["before"]
    assert FAKE_TOKEN not in json.dumps(preview) and outside_memory(project) == before
    assert "They give candidates only" in str(preview["notes"]) and "not on PATH" in str(preview["notes"])
    for name in ("compound-memory", "compound-memory.exe"):
        (tmp_path / name).touch(0o755)
    assert "not on PATH" not in str(project.json("use", "--provider", "claude")["notes"])


@pytest.mark.parametrize(
    "saved",
    [
        PRETTY.encode(),
        PRETTY.replace("\n", "\r\n").encode("utf-8-sig"),
        PRETTY.replace("\n", "\r\n").encode("utf-16"),
        PRETTY.encode("utf-16-be"),
        PRETTY.replace("\n", "\r").encode(),
        PRETTY.replace("\n", "\r\n", 3).encode(),
        PRETTY.encode("cp1252"),
        json.dumps(THEIRS, indent="\t").encode(),
        json.dumps(THEIRS, separators=(",", ":")).encode(),
        b'{\n    "a": [1.50, 1e3, "\\u00e9\\/"],\n\n    "b" : {"c": null}\n}',
        b"{}\n",
        b'{\n  "mcpServers": {},\n  "hooks": {\n    "SessionEnd": []\n  }\n}\n',
    ],
    ids=range(12),
)
def test_settings_are_merged_however_they_were_saved_and_come_back_byte_for_byte(project, saved):
    file = project.write(".gemini/settings.json", saved)
    project.apply("use", "--provider", "gemini")
    merged = file.read_bytes()
    remaining = iter(merged)
    assert all(byte in remaining for byte in saved)  # Bytes were only added.
    settings = json.loads(merged.decode(json.detect_encoding(merged), "replace"))
    assert "compound-memory" in settings["mcpServers"] and len(settings["hooks"]) == 7
    project.apply("use", "--remove")
    assert file.read_bytes() == saved


@pytest.mark.parametrize("indent", [2, 4, "\t"])
def test_added_lines_follow_the_files_style(project, indent):
    file = project.write(".gemini/settings.json", json.dumps(THEIRS, indent=indent).replace("\n", "\r\n"))
    project.apply("use", "--provider", "gemini")
    merged = file.read_bytes().decode()
    assert merged == json.dumps(json.loads(merged), indent=indent).replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".gemini/settings.json", '{\n  // mine\n  "theme": "dark"\n}'),
        (".gemini/settings.json", '{"theme": "dark",}'),
        (".mcp.json", "[]"),
        (".mcp.json", '{"mcpServers": []}'),
        (".mcp.json", '{"mcpServers": {}, "mcpServers": {}}'),
        (".cursor/hooks.json", '{"hooks": {"sessionEnd": "x"}}'),
        (".codex/config.toml", "model = "),
        (".codex/config.toml", "mcp_servers = 3"),
    ],
)
def test_what_cannot_be_kept_is_refused_untouched_and_blocks_no_other_agents_removal(project, name, text):
    project.write(name, text)
    before = outside_memory(project)
    assert name in project.json("use", *ALL, code=1)["error"]["message"]
    other = "codex" if name == ".mcp.json" else "claude"
    project.apply("use", "--provider", other)
    project.apply("use", "--remove")
    assert outside_memory(project) == before


@pytest.mark.parametrize(
    "saved",
    [
        '# mine\r\nmodel = "m" # why\r\n\r\n[mcp_servers.db]\r\ncommand = "db"\r\n\r\n# next\r\n[tui]\r\nx = 1\r\n',
        'model = "m"',
        "",
        "[mcp_servers]\n",
        'mcp_servers.db.command = "db"\n',
        'mcp_servers = {db = {command = "db"}}\n',
    ],
)
def test_codex_settings_keep_their_comments_and_servers(project, saved):
    file = project.write(".codex/config.toml", saved)
    project.apply("use", "--provider", "codex")
    merged, theirs = tomllib.loads(file.read_text()), {"mcp_servers": {}} | tomllib.loads(saved)
    assert merged["mcp_servers"].pop("compound-memory")["args"] == ["mcp"] and merged == theirs
    project.apply("use", "--remove")
    assert file.read_bytes().decode().replace("} }", "}}") == saved  # tomlkit leaves a space in an inline table.


def test_removal_keeps_what_was_added_since(project):
    project.apply("use", "--provider", "claude", "--provider", "codex")
    settings, mine = load(project, ".claude/settings.json"), {"type": "command", "command": "echo hi"}
    settings["hooks"]["SessionStart"][0]["hooks"].append(mine)
    project.write(".claude/settings.json", json.dumps(settings | {"model": "m"}))
    config = project.root / ".codex/config.toml"
    config.write_text(config.read_text() + "# colours\n[tui]\nx = 1\n")
    project.apply("use", "--remove")
    assert load(project, ".claude/settings.json") == {"hooks": {"SessionStart": [{"hooks": [mine]}]}, "model": "m"}
    assert config.read_text() == "# colours\n[tui]\nx = 1\n"


def test_a_users_own_skill_server_and_hook_are_never_touched(project):
    hook = {"type": "command", "command": "uvx compound-memory hook start --provider claude"}
    project.write(".claude/settings.json", json.dumps({"hooks": {"SessionStart": [{"hooks": [hook]}]}}))
    project.write(".mcp.json", '{"mcpServers": {"compound-memory": {"command": "uvx"}}}')
    project.write(".claude/skills/compound-memory/SKILL.md", "Mine.")
    before = outside_memory(project)
    assert str(project.json("use", "--provider", "claude")["notes"]).count("left as it is") == 2
    project.apply("use", "--provider", "claude")
    assert load(project, ".claude/settings.json")["hooks"]["SessionStart"] == [{"hooks": [hook]}]
    project.apply("use", "--remove")
    assert outside_memory(project) == before


def test_a_shared_skill_stays_until_the_last_agent_goes(project):
    project.apply("use", *ALL)
    for name in ("codex", "cursor", "copilot", "opencode", "gemini"):
        assert (project.root / SHARED_SKILL).exists()
        project.apply("use", "--provider", name, "--remove")
    assert {name.split("/")[0] for name in outside_memory(project)} == {".claude", ".mcp.json"}
    assert "compound-memory" in load(project, ".mcp.json")["mcpServers"]  # Copilot CLI shared it.


def test_an_older_skill_is_updated_and_an_edited_one_is_kept(project, monkeypatch, tmp_path):
    (tmp_path / "compound-memory").mkdir()
    (tmp_path / "compound-memory/SKILL.md").write_text("An older release.")
    with monkeypatch.context() as patch:
        patch.setattr(settings_files, "SHIPPED", tmp_path)
        project.apply("use", "--provider", "codex")
    file = project.root / SHARED_SKILL
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    project.apply("use", "--provider", "codex")
    assert file.read_text() == settings_files.SKILL.text()
    file.write_text(settings_files.SKILL.text().replace("## Write", "## Write in French"))
    project.apply("use", "--remove")
    assert "French" in file.read_text()


def test_links_are_followed_only_to_skills_inside_the_project(project, tmp_path):
    for folder in (".agents/skills", ".claude", "../elsewhere"):
        (project.root / folder).mkdir(parents=True)
    (project.root / ".claude/skills").symlink_to("../.agents/skills")
    (project.root / ".cursor").symlink_to(tmp_path / "elsewhere")
    assert project.error("use", "--provider", "cursor") == "UNSAFE_PATH"
    project.apply("use", "--provider", "claude", "--provider", "codex")
    project.apply("use", "--provider", "codex", "--remove")
    assert (project.root / ".claude/skills/compound-memory/SKILL.md").is_file()
    project.apply("use", "--remove")
    assert not (project.root / SHARED_SKILL).exists() and not list((tmp_path / "elsewhere").iterdir())


def test_an_edit_after_the_preview_voids_it(project):
    preview = project.json("use", "--provider", "claude")
    project.write(".mcp.json", '{"mine": 1}')
    confirmation = ("--confirm", "--operation-id", preview["operationId"])
    assert project.error("use", "--provider", "claude", *confirmation) == "STALE_PREVIEW"


def test_the_skill_teaches_each_workflow_with_real_commands_that_confirm_nothing():
    text = settings_files.SKILL.text()
    front = yaml.safe_load(text.split("---")[1])
    assert front["name"] == "compound-memory" and len(front["description"]) <= 1024
    workflows = {"Ingest", "Retrieve", "Write", "Manage", "Review", "Update", "Maintain"}
    assert workflows <= set(re.findall(r"^## (\w+)", text, re.MULTILINE))
    commands = [shlex.split(command) for command in re.findall(r"`compound-memory ([^`]+)`", text)]
    assert len(commands) > 12
    known = load_commands()
    assert all(words[0] in known.parsers for words in commands if len(words) == 1)
    for words in [words for words in commands if len(words) > 1]:
        args = known.top.parse_args(words)
        assert not getattr(args, "confirm", False) and not getattr(args, "reveal", False)
