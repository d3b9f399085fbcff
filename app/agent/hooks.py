"""Answering an agent's hook. Each step has a deadline, since the agent waits.

Agents start this for every tool call, so nothing is imported before it is needed.
"""

from __future__ import annotations

import json
import os
import sys
import threading
import time

from compound_memory.core.agents.moments import MOMENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    from compound_memory.core.hooks.answering import Hook

    T = TypeVar("T")

# Seconds from the hook's start. What is left of two seconds is for the interpreter to start and stop.
INPUT_BY, PACK_BY, DONE_BY = 0.7, 1.5, 1.7
# How long before the agent's own timeout a hook gives up on deciding a pause.
SPARE_SECONDS = 0.7
MAX_INPUT_BYTES = 16 << 20
PACK_THREAD = "pack"


def answer(event: str, provider: str, root: str | None = None) -> int:
    """Answer a hook. The exit code is always 0, since an agent may take any other as an order to block."""
    try:
        _answer(event, provider, root)
    except Exception as error:
        from contextlib import suppress

        from compound_memory.app.cli.output import note
        from compound_memory.core.errors import CompoundMemoryError

        cause = error.message if isinstance(error, CompoundMemoryError) else type(error).__name__
        with suppress(OSError, AttributeError):
            note(f"compound-memory skipped this hook: {cause}")
    return 0


def _answer(event: str, provider: str, root: str | None) -> None:
    """Print the reply, if there is one, and see that transcripts are caught up on."""
    if os.environ.get("COMPOUND_MEMORY_ASKING"):
        return  # The agent is running as our own model, which gets no pack and whose session is no evidence.
    started = time.monotonic()
    try:
        payload = _by(started + INPUT_BY, _read_input)
    except TimeoutError:
        payload = {}
    # Too late for a pack is not too late to have the index built for the next hook.
    hook = _by(started + DONE_BY, lambda: _open(event, provider, payload, root))
    if hook is None:
        return
    try:
        _by(started + PACK_BY, hook.gather, PACK_THREAD)
    except TimeoutError:
        import atexit

        atexit.register(_abandon_pack)
        hook.wait_until_judged(started + hook.provider.hook_seconds - SPARE_SECONDS - time.monotonic())
    if reply := hook.reply():
        hook.note_reply(was_sent=_send(json.dumps(reply)))
    try:
        _by(max(started + DONE_BY, time.monotonic() + DONE_BY - PACK_BY), hook.ask_for_catch_up)
    except OSError:
        return  # The store is read-only, or too slow to wait for.


def _open(event: str, provider: str, payload: dict[str, object], root: str | None) -> Hook | None:
    if event in MOMENTS and MOMENTS[event].reports_call and root is None:
        from compound_memory.core.hooks.quiet import has_nothing_to_say

        if has_nothing_to_say(MOMENTS[event], provider, payload):
            return None
    from compound_memory.core.hooks.answering import open_hook

    return open_hook(event, provider, payload, root)


def _send(line: str) -> bool:
    """Print a line for the agent. False if it no longer listens."""
    if sys.stdout is None:
        return False
    try:
        print(line, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or the flush at exit fails too.
        return False
    return True


def _read_input() -> dict[str, object]:
    """One JSON object, without waiting for the end of the stream: an agent may leave it open."""
    received = bytearray()
    try:
        while len(received) < MAX_INPUT_BYTES and (chunk := os.read(sys.stdin.fileno(), 1 << 20)):
            received += chunk
            if chunk.rstrip(b" \t\r\n\0")[-1:] in (b"}", b""):
                try:
                    payload = json.loads(received.decode(json.detect_encoding(received), "replace"))
                except (ValueError, RecursionError):
                    continue
                return payload if isinstance(payload, dict) else {}
    except (OSError, ValueError, AttributeError):
        pass
    return {}


def _abandon_pack() -> None:
    """Exit at once if a pack is still being built: a shutdown around a busy thread is slow, and can abort."""
    if any(thread.name == PACK_THREAD for thread in threading.enumerate()):
        os._exit(0)


def _by(deadline: float, work: Callable[[], T], name: str | None = None) -> T:
    """The result of `work`, or TimeoutError. Unfinished work ends with the process."""
    results: list[T] = []
    errors: list[Exception] = []

    def run() -> None:
        try:
            results.append(work())
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=run, name=name, daemon=True)
    thread.start()
    thread.join(max(0.0, deadline - time.monotonic()))
    if results:
        return results[0]
    raise errors[0] if errors else TimeoutError()
