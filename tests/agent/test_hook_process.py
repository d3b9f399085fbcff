"""Hooks as the processes that agents start."""

import json
import os
import subprocess
import sys
import time

import pytest
from support import COMMAND, Project, claude_lines

from compound_memory.core.hooks.catch_up_requests import Request, Requests, is_held
from compound_memory.core.service import catch_up
from compound_memory.core.store.locking import locked
from compound_memory.core.store.snapshot import snapshot_of

FACT = "Uploads retry three times before they fail."
# Only a hang takes this long.
PATIENCE = 60


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "Zoë Smith" / "my repo")


def warm(project):
    Requests(project.workspace.paths).add(Request("start", "claude", None))
    catch_up.catch_up(project.root)


@pytest.mark.parametrize("sent", [b"", b'{"prompt": "uplo', b'{"prompt": "uploads retry"}'])
def test_the_hook_ends_with_the_lock_held_and_stdin_left_open(project, sent):
    project.add(FACT)
    warm(project)
    command, pipe = [*COMMAND, "hook", "prompt", "--provider", "claude"], subprocess.PIPE
    with locked(project.workspace), subprocess.Popen(command, cwd=project.root, stdin=pipe, stdout=pipe) as process:
        process.stdin.write(sent)
        process.stdin.flush()
        assert process.wait(PATIENCE) == 0
        assert (FACT.encode() in process.stdout.read()) == sent.endswith(b"}")
    assert "lock" in project.run("status")[1]


def test_a_warm_hook_imports_only_the_standard_library(project):
    project.add(FACT)
    warm(project)
    script = (
        "import sys; known = set(sys.modules); from compound_memory.app.cli.main import main\n"
        "main(['hook', 'prompt', '--provider', 'codex'])\n"
        "print({name.partition('.')[0] for name in set(sys.modules) - known} - sys.stdlib_module_names)"
    )
    with locked(project.workspace):
        sent = b'{"prompt": "uploads retry"}'
        done = subprocess.run([sys.executable, "-c", script], cwd=project.root, input=sent, capture_output=True)
    reply, imported = done.stdout.decode().splitlines()
    assert FACT in reply and imported == "{'compound_memory'}"


def test_a_new_row_of_moments_is_wired_answered_and_has_its_setting(project):
    project.add(FACT)
    script = (
        "import sys; from compound_memory.core.agents.moments import MOMENTS, Moment\n"
        "MOMENTS['retry'] = Moment('retry', events={'claude': 'Retry'}, budget=2000, submits_prompt=True)\n"
        "from compound_memory.app.cli.main import main; main(sys.argv[1:])"
    )

    def run(*words):
        command, sent = [sys.executable, "-c", script, *words], '{"prompt": "uploads retry"}'
        return subprocess.run(command, cwd=project.root, input=sent, capture_output=True, text=True).stdout

    assert "hook retry --provider claude" in run("use", "--provider", "claude")
    warm(project)
    with locked(project.workspace):
        reply = json.loads(run("hook", "retry", "--provider", "claude"))["hookSpecificOutput"]
        assert reply["hookEventName"] == "Retry" and FACT in reply["additionalContext"]
        project.write(".aiwg/compound-memory-hooks.json", '{"retry": {"enabled": false}}')
        assert run("hook", "retry", "--provider", "claude") == ""


@pytest.mark.skipif(os.name == "nt", reason="writes a shell script")
def test_the_registered_command_runs_in_a_shell_and_its_catch_up_is_detached(project, tmp_path):
    project.apply("use", "--provider", "claude")
    registered = json.loads((project.root / ".claude/settings.json").read_text())["hooks"]["SessionEnd"]
    launcher = project.write("../bin/compound-memory", f'#!/bin/sh\nexec "{COMMAND[0]}" -P -c "{COMMAND[2]}" "$@"\n')
    launcher.chmod(0o755)
    project.write("filelock.py", "raise SystemExit('a project file was imported')")
    transcript = project.write("logs/s.jsonl", claude_lines(["Decision: invoices are stored in Postgres."]))
    done = subprocess.run(
        registered[0]["hooks"][0]["command"],
        shell=True,
        cwd=project.root,
        env={**os.environ, "PATH": f"{launcher.parent}{os.pathsep}{os.environ['PATH']}"},
        input=json.dumps({"cwd": str(project.root), "transcript_path": str(transcript)}).encode(),
        capture_output=True,
        timeout=PATIENCE,
    )
    requests, deadline = Requests(project.workspace.paths), time.monotonic() + PATIENCE
    while (requests.waiting() or is_held(requests.lock)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert project.key_of("Postgres")
    assert [row["origin"] for row in snapshot_of(project.workspace).rows("SELECT origin FROM sources")] == [
        "logs/s.jsonl"
    ]
