"""One of several processes that use a project at once: `worker.py ROLE NUMBER ROOT`. It starts when stdin closes."""

import asyncio
import json
import os
import signal
import subprocess
import sys

from support import COMMAND, Project, claude_lines

role, number, project = sys.argv[1], sys.argv[2], Project(sys.argv[3], git=False, use=False)


def claims(amount):
    return [f"Service {number}-{turn} listens on port {8000 + turn}." for turn in range(amount)]


def add():
    for claim in claims(5):
        project.add(claim)


def propose():
    for claim in claims(25):
        project.propose(claim)


def sync():
    log = project.root.parent / "log.jsonl"
    for length in range(1, 6):
        log.write_text(claude_lines([f"Decision: {claim}" for claim in claims(length)]))
        project.apply("sessions", "sync", log)


def read():
    for _ in range(5):
        assert "ARM" in project.pack("builds")
        assert project.json("status")["status"] == "ready" and project.json("search", "builds")["results"]
        assert project.json("check")["total"] == 0


def hook():
    prompt = json.dumps({"cwd": str(project.root), "prompt": "builds"}).encode()
    for _ in range(3):
        done = subprocess.run(
            [*COMMAND, "hook", "prompt", "--provider", "claude"], input=prompt, capture_output=True, cwd=project.root
        )
        assert done.returncode == 0 and b"database is locked" not in done.stdout + done.stderr


async def mcp():
    from mcp import Client, StdioServerParameters

    server = StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp"], cwd=project.root, env=dict(os.environ)
    )
    async with Client(server) as client:
        for claim in claims(5):
            assert not (
                await client.call_tool("memory_propose", {"claim": claim, "scope": "workspace", "quote": claim})
            ).is_error
            assert not (await client.call_tool("memory_context", {"task": "builds"})).is_error


def console():
    """What the console's workers do for a reviewer."""
    from compound_memory.core.candidates.decisions import Decision
    from compound_memory.core.candidates.marks import mark, note_shown, plan_marked
    from compound_memory.core.upkeep.operations import operation

    for claim in claims(3):
        note_shown(project.workspace, key := project.propose(claim))
        mark(project.workspace, [Decision(candidate=key, action="accept", to="line")])
    batch = operation(project.workspace, None, plan_marked)
    batch.confirm_typed(preview := batch.preview(), preview["phrase"])


def hold():
    with project.workspace.locked():
        print("holding", flush=True)
        signal.pause()


print("ready", flush=True)
sys.stdin.read()
if work := globals()[role]():
    asyncio.run(work)
