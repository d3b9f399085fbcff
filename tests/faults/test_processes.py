"""Real processes: at once, killed, interrupted, and cut off from their reader."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from stand_ins import StandIn
from support import COMMAND, Project, claude_lines

WORKER = Path(__file__).parent / "worker.py"
TESTS = {"PYTHONPATH": str(Path(__file__).parents[1])}

posix = pytest.mark.skipif(os.name == "nt", reason="POSIX signals and pipes")


def together(project, roles):
    workers = [
        subprocess.Popen(
            [sys.executable, WORKER, role, str(number), project.root],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=os.environ | TESTS,
        )
        for number, role in enumerate(roles)
    ]
    assert [worker.stdout.readline() for worker in workers] == ["ready\n"] * len(roles)
    for worker in workers:
        worker.stdin.close()
    for output, code in [(worker.stdout.read(), worker.wait()) for worker in workers]:
        assert not output and code == 0, output


@pytest.fixture
def cold(project, tmp_path):
    """A fresh clone: no private store, no catalog, no index."""
    project.add("Builds run on ARM.")
    project.commit()
    project.git("clone", "-q", project.root, tmp_path / "clone")
    return Project(tmp_path / "clone", git=False, use=False)


def test_eight_processes_of_every_kind_lose_nothing_from_a_cold_start(cold):
    together(cold, ["add", "add", "sync", "mcp", "console", "hook", "read", "read"])
    assert len(cold.facts()) == 1 + 2 * 5 + 3
    assert cold.json("status")["review"]["pending"] == 5 + 5
    assert cold.json("status")["lineMemory"]["integrity"] == "ok" and cold.findings() == []
    assert len((cold.root / ".aiwg/memory/line-memory.txt").read_text().splitlines()) == 14


def test_eight_writers_lose_nothing_beside_purges_and_the_purges_leave_nothing(cold, tmp_path):
    (old := tmp_path / "old.jsonl").write_text(claude_lines(["hello"] * 40))
    cold.apply("sessions", "sync", old)
    next((cold.private / "raw").iterdir()).write_bytes(old.read_bytes())
    cites = [cold.json("line", "list")["items"][0]["handle"][:11]]
    StandIn().answer("Topic: ", {"passages": [{"heading": "", "text": "ARM builds it all.", "cites": cites}]})
    together(cold, ["scope", "flagged", "in_place", "model", "history", "reclaim", "purge", "purge"])
    assert cold.holding("quokka") == [] and cold.json("check")["counts"]["error"] == 0
    assert len(cold.facts()) == 1 + 3 + 3 and len(cold.json("wiki", "list")["items"]) >= 3 + 1
    assert cold.json("sessions", "list")["total"] == 2 and cold.json("maintain", "--reclaim")["operationId"] is None
    assert cold.json("status")["extractor"]["name"] == "claude" and cold.json("status")["status"] == "ready"


def test_field_report_parallel_sessions_lose_no_proposal(cold):
    together(cold, ["propose"] * 8)
    assert cold.json("candidates", "list")["total"] == 200


def test_one_preview_confirmed_by_four_at_once_applies_once(project):
    words = ["line", "add", "Builds run on ARM.", "--json"]
    confirm = [*COMMAND, *words, "--confirm", "--operation-id", project.json(*words[:3])["operationId"]]
    racers = [subprocess.Popen(confirm, cwd=project.root, stdout=subprocess.PIPE) for _ in range(4)]
    assert sorted(json.loads(racer.communicate()[0])["duplicate"] for racer in racers) == [False, True, True, True]


@posix
def test_a_killed_lock_holder_blocks_no_one(project):
    command = [sys.executable, WORKER, "hold", "0", project.root]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, env=os.environ | TESTS) as holder:
        assert [holder.stdout.readline() for _ in range(2)] == [b"ready\n", b"holding\n"]
        holder.kill()
    project.add("Builds run on ARM.")


@posix
def test_a_closed_pipe_leaves_no_traceback(project):
    project.add("Builds run on ARM.")
    reading, writing = os.pipe()
    os.close(reading)
    for words in (["line", "list"], ["context", "builds", "--json"], ["--help"]):
        done = subprocess.run([*COMMAND, *words], cwd=project.root, stdout=writing, stderr=subprocess.PIPE)
        assert (done.returncode, done.stderr) == (141, b"")
    os.close(writing)


def as_a_foreground_job():
    """A background job inherits a SIGINT that is ignored or blocked."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])


@posix
@pytest.mark.parametrize("answer", ["phrase", "yes", "enter", "ctrl-c"])
def test_on_a_terminal_only_the_phrase_applies(project, answer):
    import pty

    (project.root / "s.jsonl").write_text(claude_lines(["hello"]))
    phrase = project.json("sessions", "sync", "s.jsonl")["phrase"]
    keyboard, terminal = pty.openpty()
    process = subprocess.Popen(
        [*COMMAND, "sessions", "sync", "s.jsonl"],
        cwd=project.root,
        stdin=terminal,
        stdout=terminal,
        stderr=subprocess.PIPE,
        preexec_fn=as_a_foreground_job,
    )
    os.close(terminal)
    screen = b""
    while phrase.encode() not in screen:
        screen += os.read(keyboard, 4096)
    if answer == "ctrl-c":
        process.send_signal(signal.SIGINT)
        # A signal that comes just before the read starts is handled only when the read ends.
        os.write(keyboard, phrase.encode() + b"\n")
    else:
        os.write(keyboard, {"phrase": phrase, "yes": "yes", "enter": ""}[answer].encode() + b"\n")
    errors = process.communicate()[1]
    os.close(keyboard)
    assert process.returncode == {"phrase": 0, "ctrl-c": 130}.get(answer, 1) and b"Traceback" not in errors
    assert project.json("sessions", "list")["total"] == (answer == "phrase")
