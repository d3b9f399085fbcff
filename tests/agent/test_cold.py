"""Nothing is lost to an index that is not built yet, or to hooks of one session that run at once."""

import json
import subprocess
import threading

import pytest
from filelock import FileLock
from hooking import paused, quoted
from support import COMMAND

from compound_memory.app.agent import hooks
from compound_memory.core.hooks import claims_at_hand
from compound_memory.core.hooks.answering import Hook
from compound_memory.core.hooks.catch_up_requests import Requests
from compound_memory.core.index import claims
from compound_memory.core.service import catch_up

PUSHING, ALWAYS = "Never push to main.", "Answers are written in British English."
PUSH = {"tool_name": "Bash", "tool_input": {"command": "git push origin main"}}


@pytest.fixture
def large(project, monkeypatch):
    """A store with no index, which counts as too large for a hook to index."""
    monkeypatch.setattr(claims_at_hand, "MANY_FILES", 1)
    project.add(PUSHING, "--forbid-command", "git push origin main")
    project.add(ALWAYS, "--always")


def test_the_first_call_is_paused_without_the_whole_index(project, large, send, started):
    assert PUSHING in paused(send("before", **PUSH))
    assert started and not list(project.private.glob("index-claims-*"))
    repeat = send("before", **PUSH)
    assert not paused(repeat) and quoted(repeat) == [ALWAYS]


def test_a_pause_is_waited_for_past_the_deadline_of_a_pack(project, large, send, monkeypatch):
    real, is_late = claims.index_of_some, threading.Event()
    monkeypatch.setattr(claims_at_hand, "index_of_some", lambda *given: is_late.wait() and real(*given))
    wait = Hook.wait_until_judged
    monkeypatch.setattr(Hook, "wait_until_judged", lambda *given: is_late.set() or wait(*given))
    monkeypatch.setattr(hooks, "PACK_BY", 0)
    monkeypatch.setattr(hooks, "SPARE_SECONDS", -60)
    assert PUSHING in paused(send("before", **PUSH))


def test_a_late_start_gives_what_is_always_on_and_the_next_hook_waits_for_the_rest(
    project, large, send, started, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(claims, "_built", lambda *_: 1 / 0)
        assert quoted(send("start")) == [ALWAYS] and started
    building = FileLock(Requests(project.workspace.paths).building, thread_local=False)

    def finish_building(_):
        building.release()
        catch_up.build_claims(project.root)
        monkeypatch.setattr(claims, "_built", None)

    with building:
        monkeypatch.setattr(claims_at_hand.time, "sleep", finish_building)
        assert quoted(send("prompt", prompt="hello")) == [PUSHING]
    assert claims._built is None


def test_parallel_calls_of_one_session_lose_nothing_and_repeat_nothing(project, send):
    rules = {f"tool{n} wipe": f"The {name} cluster is shared." for n, name in enumerate(("red", "blue", "green"))}
    for command, fact in rules.items():
        project.add(fact, "--forbid-command", command)
    project.add(ALWAYS, "--always")
    calls = [{"tool_name": "Bash", "tool_input": {"command": command}} for command in rules]
    calls += [{"tool_name": "Read", "tool_input": {"file_path": f"{n}.py"}} for n in range(3)]
    patient = f"import {hooks.__name__} as h; h.INPUT_BY = h.PACK_BY = h.DONE_BY = 60\n"
    command = [COMMAND[0], "-c", patient + COMMAND[2], "hook", "before", "--provider", "claude"]
    lock, pipe = Requests(project.workspace.paths).lock, subprocess.PIPE
    lock.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(lock):  # So they start no catch-up.
        running = [subprocess.Popen(command, cwd=project.root, stdin=pipe, stdout=pipe, stderr=pipe) for _ in calls]
        for process, call in zip(running, calls, strict=True):
            process.stdin.write(json.dumps({"cwd": str(project.root), "session_id": "s1", **call}).encode())
            process.stdin.flush()
        outputs = [process.communicate() for process in running]
    assert not any(errors for _, errors in outputs)
    replies = [json.loads(output or "null") for output, _ in outputs]
    assert all(fact in paused(reply) for fact, reply in zip(rules.values(), replies, strict=False))
    told = [fact for reply in replies[len(rules) :] for fact in quoted(reply)]
    assert told.count(ALWAYS) == 1 and len(told) == len(set(told))
    # Each pause and each fact was noted: every repeat goes through, with nothing to add.
    assert [send("before", **call) for call in calls] == [None] * len(calls)
    assert send("prompt", prompt="is the cluster shared, in British English?") is None
