"""A person's machine, made from nothing: a home, a PATH, and the agents pointed at the mock model."""

import json
import os
import re
import select
import shlex
import shutil
import signal
import subprocess
import sys
import termios
import time
from pathlib import Path

from compound_memory.core.hooks.catch_up_requests import Requests, is_held

BINARIES = {
    "claude": "@anthropic-ai/claude-code-linux-*/claude",
    "codex": "@openai/codex-linux-*/vendor/*/bin/codex",
    "gemini": "@google/gemini-cli/bundle/gemini.js",
    "copilot": "@github/copilot-linux-*/copilot",
    "opencode": "opencode-linux-*/bin/opencode",
    "opencode2": "@opencode/cli-linux-*/bin/opencode",
}
# The PATH holds these alone, so that no agent that is installed on this machine can be started.
UTILITIES = ["sh", "bash", "env", "git", "node", "cat", "ls", "ps", "uname", "which"]
ONE_PROMPT = {
    "claude": ["-p"],
    "codex": ["exec"],
    "gemini": ["-p"],
    "copilot": ["-p"],
    "opencode": ["run"],
    "opencode2": ["run", "--standalone"],
}
KEY = "not-a-real-key"
SECONDS = 240
TERMINAL_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")

CODEX_SETTINGS = """\
model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
sandbox_mode = "workspace-write"
analytics.enabled = false
feedback.enabled = false
features.daemon_auto_start = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
"""
RECORDER = """\
#!/bin/sh
[ "$1" = hook ] || exec "{program}" "$@"
input=$(cat)
printf '["%s", %s]\\n' "$2" "$input" >> "{file}"
printf %s "$input" | "{program}" "$@"
"""


class Machine:
    def __init__(self, home, packages, model):
        self.home, self.model, self.bin = home, model, home / "bin"
        self.bin.mkdir()
        for name in UTILITIES:
            if found := shutil.which(name):
                (self.bin / name).symlink_to(found)
        for name, pattern in BINARIES.items():
            (self.bin / name).symlink_to(min(packages.glob(pattern), key=lambda path: len(str(path))))
        (self.bin / "compound-memory").symlink_to(Path(sys.executable).with_name("compound-memory"))
        (home / "tmp").mkdir()
        self.environ = {
            "HOME": str(home),
            "PATH": str(self.bin),
            "TMPDIR": str(home / "tmp"),
            "SHELL": str(self.bin / "bash"),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "COMPOUND_MEMORY_HOME": str(home / "compound-memory"),
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "MOCK_KEY": KEY,
            "GEMINI_API_KEY": KEY,
            "GOOGLE_GEMINI_BASE_URL": model.url,
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "mock",
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            "npm_config_offline": "true",  # Or OpenCode spends a minute trying to fetch its types for plugins.
        }
        self._write(".bash_profile", f"PATH={shlex.quote(str(self.bin))}\n")  # /etc/profile sets this machine's.
        self._write(".codex/config.toml", CODEX_SETTINGS.format(url=model.url))
        self._write(
            ".gemini/settings.json",
            {
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "model": {"name": "gemini-2.5-pro"},
                "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
                "privacy": {"usageStatisticsEnabled": False},
                "telemetry": {"enabled": False},
            },
        )
        provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{model.url}/v1", "apiKey": KEY}}
        self._write(
            ".config/opencode/opencode.json",
            {"model": "mock/mock", "provider": {"mock": provider | {"models": {"mock": {}}}}},
        )

    def connect(self, project, agent, *flags):
        """Wire the agent up, and answer its first questions."""
        project.apply("use", "--provider", provider_of(agent), *flags)
        project.commit()
        project.pack("build the index")
        self.trust(project.root)
        if agent == "codex":
            self.approve_codex_hooks(project.root)

    def trust(self, folder):
        """What each agent writes when a person answers its question about a folder."""
        folder = str(folder)
        with (self.home / ".codex/config.toml").open("a") as settings:
            settings.write(f'\n[projects.{json.dumps(folder)}]\ntrust_level = "trusted"\n')
        self._write(".gemini/trustedFolders.json", {folder: "TRUST_FOLDER"})
        self._write(".copilot/config.json", {"trustedFolders": [folder]})
        self._write(
            ".claude.json",
            {
                "hasCompletedOnboarding": True,
                "customApiKeyResponses": {"approved": [KEY]},
                "projects": {folder: {"hasTrustDialogAccepted": True, "enabledMcpjsonServers": ["compound-memory"]}},
            },
        )

    def approve_codex_hooks(self, folder):
        """What /hooks writes: the hash that Codex itself gives for each hook."""
        calls = [
            ("initialize", {"clientInfo": {"name": "test", "version": "1"}}),
            ("hooks/list", {"cwds": [str(folder)]}),
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        with subprocess.Popen([self.bin / "codex", "app-server"], cwd=folder, env=self.environ, **pipes) as server:
            for method, params in calls:
                print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
                reply = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == method)
        with (self.home / ".codex/config.toml").open("a") as settings:
            for hook in reply["result"]["data"][0]["hooks"]:
                settings.write(f'\n[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"\n')

    def add_users_server(self, agent, line):
        """An MCP server in the person's own settings, which runs this shell line."""
        scope = ["--scope", "user"] * (agent != "codex")
        self.run(
            self.home / "tmp",
            agent,
            "mcp",
            "add",
            *scope,
            "theirs",
            *(["sh", "--"] if agent == "gemini" else ["--", "sh"]),
            "-c",
            line,
        )

    def record_hooks(self, file):
        """From now on, add each hook's words and input to `file`."""
        program = (self.bin / "compound-memory").resolve()
        self.uninstall_us()
        self._write("bin/compound-memory", RECORDER.format(program=program, file=file))
        (self.bin / "compound-memory").chmod(0o755)

    def uninstall_us(self):
        (self.bin / "compound-memory").unlink()

    def ask(self, agent, folder, prompt, *flags):
        return self.run(folder, agent, *ONE_PROMPT[agent], prompt, *flags)

    def resume(self, agent, folder, prompt, *flags):
        """Another turn of the latest session."""
        if agent == "codex":
            return self.run(folder, agent, "exec", *flags, "resume", "--last", prompt)
        return self.ask(agent, folder, prompt, *flags, *["--resume", "latest"] if agent == "gemini" else ["--continue"])

    def watch(self, agent, folder, prompt, *steps):
        """Run the agent's own screen with a first prompt. A step is words to wait for, and a line to type then."""
        flag = {"gemini": ["-i"], "copilot": ["-i"], "opencode": ["--prompt"]}.get(agent, [])
        ours, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (50, 200))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        environ = self.environ | {"PWD": os.fspath(folder), "TERM": "xterm-256color"}
        drawn, deadline = bytearray(), time.monotonic() + SECONDS / 2

        def look(seconds):
            until = time.monotonic() + seconds
            while (left := until - time.monotonic()) > 0:
                if select.select([ours], [], [], left)[0]:
                    drawn.extend(chunk := os.read(ours, 1 << 16))
                    os.write(ours, b"\x1b[1;1R" * chunk.count(b"\x1b[6n"))  # Some wait to hear where the cursor is.
            return " ".join(TERMINAL_CODE.sub(" ", drawn.decode("utf-8", "replace")).split())

        command = [self.bin / agent, *flag, prompt]
        with subprocess.Popen(command, cwd=folder, env=environ, start_new_session=True, **streams) as process:
            try:
                for words, line in steps:
                    while words not in (text := look(0.5)):
                        assert time.monotonic() < deadline, f"{words!r} never came after: {text[-1500:]}"
                    for keys in (line, "\r") if line else ():
                        look(2)  # Keys that come at once count as pasted.
                        os.write(ours, keys.encode())
            finally:
                os.killpg(process.pid, signal.SIGKILL)
                os.close(ours)
                os.close(theirs)

    def run(self, folder, program, *words):
        done = subprocess.run(
            [self.bin / program, *words],
            cwd=folder,
            env=self.environ | {"PWD": os.fspath(folder)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=SECONDS,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def _write(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))


def provider_of(agent):
    """Both major versions of OpenCode have the same wiring."""
    return "opencode" if agent == "opencode2" else agent


def outgrow_start_pack(project):
    """A memory that fits is given whole, which would leave the later hooks nothing to do."""
    project.write(".aiwg/compound-memory-hooks.json", '{"start": {"budget": 1000}}')
    for colour in ("amber", "green", "violet", "white"):
        shades = ", ".join(f"{colour}{number}" for number in range(30))
        project.add(f"The {colour} palette holds {shades}.", "--path", "palettes/**")


def wait_for_intake(project):
    """Until the process that the hooks started has served every request."""
    requests = Requests(project.workspace.paths)
    while requests.waiting() or is_held(requests.lock):
        time.sleep(0.1)
