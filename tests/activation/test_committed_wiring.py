"""What a teammate gets from the committed files, and what becomes of release 1.0's."""

import json
import shutil
import subprocess
import tomllib

import pytest

from compound_memory.core.agents.entries import hook_entries
from compound_memory.core.agents.moments import END, PROMPT, START
from compound_memory.core.agents.providers import PROVIDERS

SHELLS = {"sh": ["-c"], "bash": ["-c"], "zsh": ["-c"], "pwsh": ["-NoProfile", "-NonInteractive", "-Command"]}
LINES = {
    line
    for name in ("claude", "codex", "gemini", "copilot")
    for key, line in next(hook_entries(PROVIDERS[name])).commands.items()
    if key != "name"
}
PLUGIN = ".opencode/plugins/compound-memory.js"


def released_wiring(project, name):
    """As release 1.0 wrote it."""
    provider, server = PROVIDERS[name], {"command": "compound-memory", "args": ["mcp"]}
    keys = {"type": "command", "timeout": {"claude": 5, "codex": 3, "gemini": 5000}[name]}
    hooks = {
        moment.events[name]: [{"hooks": [{"command": f"compound-memory hook {moment.name} --provider {name}", **keys}]}]
        for moment in (START, PROMPT, END)
    }
    settings = {"hooks": hooks}
    if name == "claude":
        project.write(
            ".mcp.json", json.dumps({"mcpServers": {"compound-memory": server | {"type": "stdio"}}}, indent=2)
        )
    elif name == "codex":
        table = '[mcp_servers.compound-memory]\ncommand = "compound-memory"\nargs = ["mcp"]\n'
        project.write(".codex/config.toml", table)
    else:
        settings["mcpServers"] = {"compound-memory": server}
    project.write(provider.hooks_file, json.dumps(settings, indent=2))


def settings_of(project, name):
    texts = {
        file: (project.root / file).read_text() for file in (PROVIDERS[name].hooks_file, *PROVIDERS[name].servers_files)
    }
    return {file: tomllib.loads(text) if file.endswith(".toml") else json.loads(text) for file, text in texts.items()}


@pytest.mark.parametrize("shell", SHELLS)
def test_a_hook_is_silent_without_our_command_and_passes_its_streams_with_it(shell, tmp_path, home):
    if not (found := shutil.which(shell)):
        pytest.skip(f"{shell} is not installed")

    def run(line):
        environ = {"PATH": str(tmp_path), "HOME": str(home), "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
        environ |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
        done = subprocess.run([found, *SHELLS[shell], line], input="{}\n", env=environ, capture_output=True, text=True)
        return done.returncode, done.stdout.strip(), done.stderr

    lines = {line for line in LINES if shell != "pwsh" or "trap" in line}
    assert {run(line) for line in lines} == {(0, "", "")}
    program = tmp_path / "compound-memory"
    program.write_text('#!/bin/sh\nread -r input; echo "$# $input"; echo "unknown event" >&2; exit 2\n')
    program.chmod(0o755)
    assert {run(line) for line in lines} == {(0, "4 {}", "")}


@pytest.mark.parametrize("name", ["claude", "codex", "gemini"])
def test_released_wiring_is_upgraded_to_what_a_new_project_gets_or_removed(project, name, tmp_path):
    fresh = project.copy(tmp_path / "fresh")
    fresh.apply("use", "--provider", name)
    released_wiring(project, name)
    unwired = project.copy(tmp_path / "unwired")
    project.apply("use", "--provider", name)
    assert settings_of(project, name) == settings_of(fresh, name)
    for each in (project, unwired):
        each.apply("use", "--remove")
        assert {path.name for path in each.root.iterdir()} == {".git", ".aiwg"}


def test_an_upgrade_keeps_a_timeout_and_a_comment_of_the_users(project):
    released_wiring(project, "codex")
    hooks, config = project.root / ".codex/hooks.json", project.root / ".codex/config.toml"
    hooks.write_text(hooks.read_text().replace('"timeout": 3', '"timeout": 2', 1))
    config.write_text(config.read_text().replace('["mcp"]', '["mcp"] # ours'))
    project.apply("use", "--provider", "codex")
    (start,) = json.loads(hooks.read_text())["hooks"]["SessionStart"][0]["hooks"]
    assert start["timeout"] == 2 and start["command"].endswith("exit 0")
    assert "# ours" in config.read_text() and "env_vars" in config.read_text()


def test_permissions_are_named_and_cover_no_server_but_ours(project):
    notes = str(project.json("use", "--provider", "claude", "--provider", "gemini")["notes"])
    assert "mcp__compound-memory" in notes and "trust" in notes and notes.count("no others") == 2
    project.write(".mcp.json", '{"mcpServers": {"compound-memory": {"command": "other"}}}')
    project.apply("use", "--provider", "claude")
    assert "permissions" not in (project.root / ".claude/settings.json").read_text()


@pytest.mark.parametrize("theirs", [".mcp.json", ".github/mcp.json"])
def test_copilots_server_goes_in_the_one_file_that_it_reads(project, theirs):
    file = project.write(theirs, '{"mcpServers": {"db": {"command": "db"}}}')
    project.apply("use", "--provider", "copilot")
    assert list(json.loads(file.read_text())["mcpServers"]) == ["db", "compound-memory"]
    assert (project.root / ".mcp.json").exists() == (theirs == ".mcp.json")
    project.apply("use", "--remove")
    assert file.read_text() == '{"mcpServers": {"db": {"command": "db"}}}'


def test_an_edited_plugin_is_kept(project):
    project.apply("use", "--provider", "opencode")
    plugin = project.write(PLUGIN, (project.root / PLUGIN).read_text().replace("5000", "9000"))
    assert "was edited" in str(project.json("use", "--provider", "opencode")["notes"])
    project.apply("use", "--remove")
    assert "9000" in plugin.read_text() and not (project.root / "opencode.json").exists()


def test_local_repeats_claudes_hooks_in_the_personal_file(project):
    assert project.error("use", "--provider", "codex", "--local", code=2) == "USAGE"
    local = project.write(".claude/settings.local.json", '{"permissions": {"allow": ["Read"]}}')
    project.apply("use", "--provider", "claude", "--local")
    assert json.loads(local.read_text())["hooks"] == settings_of(project, "claude")[".claude/settings.json"]["hooks"]
    project.apply("use", "--remove")
    assert local.read_text() == '{"permissions": {"allow": ["Read"]}}'
