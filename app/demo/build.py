"""Building the sample project. Every step is an operation that a user could run, or a hook that an agent would."""

import json
import os
import shlex
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from unittest.mock import patch

from compound_memory.app.demo import material
from compound_memory.core import Operation
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.hooks.answering import open_hook
from compound_memory.core.service import Service
from compound_memory.core.service.results import EntryFields, Result

_SYSTEM_VARIABLES = ("PATH", "PATHEXT", "SYSTEMROOT", "LD_LIBRARY_PATH", "TMPDIR", "TEMP", "TMP")
# A model's command, as a user may name one. It answers the call for habits from the recording, and finds nothing else.
_REPLAY = """
import sys
asks_for_habits = b'"session": ' in sys.stdin.buffer.read()
sys.stdout.buffer.write(open(sys.argv[1], "rb").read() if asks_for_habits else b"[]")
"""
_RECORDING = Path(__file__).with_name("recorded_habits.json")  # a model's own answer about HABIT_SESSIONS


def build_demo(
    folder: Path, *, environ: Mapping[str, str] | None = None, clock: Callable[[], datetime] | None = None
) -> Service:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CompoundMemoryError("NOT_EMPTY", f"{folder} already holds something. Name a new or empty folder.")
    for name, text in material.FILES.items():
        _write(folder / name, text)
    today = Service(folder, environ=environ, clock=clock)

    def days_ago(days: int) -> Service:
        return Service(folder, actor="demo reviewer", clock=lambda: today.clock() - timedelta(days))

    with as_a_new_user():
        Service(folder).setup.start_repository()
        _write_transcripts(today.root / "transcripts/stated", material.SESSIONS, today.clock())
        edited = today.root / "src/carriers.py"
        _write_transcripts(today.root / "transcripts/habits", material.HABIT_SESSIONS, today.clock(), edited)
        _first_week(days_ago(8))
        _second_week(days_ago(1))
        _today(days_ago(0))
    return today


@contextmanager
def as_a_new_user() -> Iterator[None]:
    """Keep the demo from the user's own folder and settings. Its reviewer is a person, even in an agent's shell."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        variables = {name: os.environ[name] for name in _SYSTEM_VARIABLES if name in os.environ}
        variables |= dict.fromkeys(("HOME", "USERPROFILE", "COMPOUND_MEMORY_HOME"), home)
        with patch.dict(os.environ, variables, clear=True):
            yield


def try_to_push(root: Path, session: str) -> str:
    """Send the hooks of an agent's session that ends in a push to main. Returns why it was paused."""
    Service(root).recall.context(material.TASK)  # A hook does not wait for the index.
    _send_hook(root, session, "start", source="startup")
    _send_hook(root, session, "prompt", prompt=material.TASK)
    match _send_hook(root, session, "before", tool_name="Bash", tool_input={"command": material.PUSH}):
        case {"hookSpecificOutput": {"permissionDecisionReason": str(reason)}}:
            return reason
    return "The hook let it through."


def _send_hook(root: Path, session: str, event: str, **payload: object) -> object:
    if not (hook := open_hook(event, "claude", {"cwd": str(root), "session_id": session, **payload}, str(root))):
        return None
    hook.gather()
    reply = hook.reply()
    hook.note_reply(was_sent=True)
    return reply


def _first_week(service: Service) -> None:
    root = service.root
    _apply(service.setup.use())
    _apply(service.pages.add([root / "docs/adr", root / "docs/webhook-retries.md"]))
    _apply(service.evidence.ingest([root / "CLAUDE.md"]))
    service.candidates.extract(["CLAUDE.md"], offline=True)
    _apply(service.evidence.sync(sorted(root.glob("transcripts/stated/1-*"))))
    pending = service.candidates.listed("pending", reveal=True)["items"]
    for destination, wordings in material.APPROVED.items():
        keys = [f"{one['candidateId']}@1" for words in wordings for one in pending if words in one["assertion"]]
        _apply(service.candidates.decide("accept", keys, to=destination, key="money.unit", topic="data"))
    _apply(service.facts.add(material.FACTS))
    for text, scope in material.CHECKED.items():
        _apply(service.facts.add([text], scope=scope))
    due = (service.clock() + timedelta(days=5)).date().isoformat()
    goal = "A label is ready within 3 seconds of the order."
    entry = EntryFields(target="goal", key="label.latency", value=goal, sourceRef="README.md", reviewAt=due)
    _apply(service.entries.set(entry, reason="promised to the first shops"))


def _second_week(service: Service) -> None:
    """The project moves on, and leaves candidates to review and findings to settle."""
    root = service.root
    _apply(service.evidence.sync([root / "transcripts"]))
    replay = shlex.join([sys.executable, "-I", "-S", "-c", _REPLAY, str(_RECORDING)])
    service.candidates.extract([str(file) for file in sorted(root.glob("transcripts/habits/*"))], command=replay)
    service.tools.propose(material.AGENT_CLAIM, "workspace", "replay them one shop at a time", type="procedure")
    (root / "src/legacy_rates.py").unlink()
    _apply(service.records.publish())
    service.setup.commit_sample()


def _today(service: Service) -> None:
    """An agent works with the memory, and leaves a change that breaks a rule."""
    try_to_push(service.root, "parcelpost-today")
    _write(service.root / "src/carriers.py", material.FILES["src/carriers.py"] + material.CARELESS_CHANGE)


def _apply(operation: Operation) -> Result:
    return operation.confirm(operation.preview()["operationId"] or "")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def _write_transcripts(
    folder: Path, sessions: Sequence[tuple[str, int, list[str]]], now: datetime, edited: Path | None = None
) -> None:
    folder.mkdir(parents=True)
    for number, (tool, days_ago, turns) in enumerate(sessions, 1):
        records = _records(tool, f"{folder.name}-{number}", turns, now - timedelta(days=days_ago), edited)
        (folder / f"{number}-{tool}.jsonl").write_bytes("".join(f"{json.dumps(r)}\n" for r in records).encode())


def _records(
    tool: str, session: str, turns: list[str], start: datetime, edited: Path | None
) -> Iterator[dict[str, object]]:
    """A session's transcript. Claude's first answer changes the file `edited`, so that a check has a past to try."""
    if tool == "codex":
        yield {"timestamp": start.isoformat(), "type": "session_meta", "payload": {"id": session, "source": "cli"}}
    for number, text in enumerate(turns):
        role, at = "assistant" if number % 2 else "user", (start + timedelta(minutes=3 * number)).isoformat()
        if tool == "codex":
            content = [{"type": "output_text" if number % 2 else "input_text", "text": text}]
            yield {
                "timestamp": at,
                "type": "response_item",
                "payload": {"type": "message", "role": role, "content": content},
            }
        else:
            parts: list[object] = [{"type": "text", "text": text}]
            if edited and number == 1:
                change = {"file_path": str(edited), "old_string": "", "new_string": f"# {text}"}
                parts.append({"type": "tool_use", "id": session, "name": "Edit", "input": change})
            message = {"role": role, "content": parts}
            place = {"sessionId": session, "uuid": f"{session}-{number}", "parentUuid": None, "isSidechain": False}
            yield {"type": role, "timestamp": at, "message": message, **place}
