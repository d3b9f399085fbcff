"""Building the sample project. Every step is an operation that a user could run."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime, timedelta
from pathlib import Path

from compound_memory.app.demo import material
from compound_memory.app.demo.material import SESSIONS
from compound_memory.core import Operation
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service import Service
from compound_memory.core.service.results import Capture, EntryFields, Result

_PLACES = ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "COMPOUND_MEMORY_HOME", "PATH")


def build_demo(
    folder: Path, *, environ: Mapping[str, str] | None = None, clock: Callable[[], datetime] | None = None
) -> Service:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CompoundMemoryError("NOT_EMPTY", f"{folder} already holds something. Name a new or empty folder.")
    for name, text in material.FILES.items():
        _write(folder / name, text)
    Service(folder, environ=environ).setup.start_repository()
    today = Service(folder, environ=environ, clock=clock)
    # The demo's reviewer is a person, even where an agent's shell builds it.
    own = {name: value for name, value in (environ or os.environ).items() if name in _PLACES}

    def days_ago(days: int) -> Service:
        return Service(folder, actor="demo reviewer", clock=lambda: today.clock() - timedelta(days), environ=own)

    write_transcripts(today.root / "transcripts", today.clock())
    _first_week(days_ago(8))
    _second_week(days_ago(1))
    return today


def _first_week(service: Service) -> None:
    root = service.root
    _apply(service.setup.use())
    _apply(service.pages.add([root / "docs/adr", root / "docs/webhook-retries.md"]))
    _apply(service.evidence.ingest([root / "CLAUDE.md"]))
    service.candidates.extract(["CLAUDE.md"], offline=True)
    _apply(service.evidence.sync(sorted(root.glob("transcripts/1-*"))))
    pending = service.candidates.listed("pending", reveal=True)["items"]
    for destination, wordings in material.APPROVED.items():
        keys = [f"{one['candidateId']}@1" for words in wordings for one in pending if words in one["assertion"]]
        _apply(service.candidates.decide("accept", keys, to=destination, key="money.unit", topic="data"))
    _apply(service.facts.add(material.FACTS))
    due = (service.clock() + timedelta(days=5)).date().isoformat()
    goal = "A label is ready within 3 seconds of the order."
    entry = EntryFields(target="goal", key="label.latency", value=goal, sourceRef="README.md", reviewAt=due)
    _apply(service.entries.set(entry, reason="promised to the first shops"))
    pack = service.recall.context(material.OUTPUT_TASK)
    _write(root / material.OUTPUT[0], material.OUTPUT[1])
    _apply(service.evidence.capture_output(Capture(root / material.OUTPUT[0], pack["id"])))


def _second_week(service: Service) -> None:
    """The project moves on, and leaves candidates to review and findings to settle."""
    _apply(service.evidence.sync([service.root / "transcripts"]))
    service.tools.propose(material.AGENT_CLAIM, "workspace", "replay them one shop at a time", type="procedure")
    known = service.facts.add(material.FACTS[-1:]).preview()["handles"]
    (successor,) = _apply(service.facts.add([material.REPLACEMENT]))["handles"]
    _apply(service.records.retire(known, by=successor))
    (service.root / "src/legacy_rates.py").unlink()
    contacts = "# Carrier contacts\n\nOpen a ticket before you call.\n"
    _write(service.root / ".aiwg/wiki/pages/carrier-contacts.md", contacts)


def _apply(operation: Operation) -> Result:
    return operation.confirm(operation.preview()["operationId"] or "")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def write_transcripts(folder: Path, now: datetime) -> None:
    folder.mkdir()
    for number, (tool, days_ago, turns) in enumerate(SESSIONS, 1):
        records = _records(tool, f"parcelpost-{number}", turns, now - timedelta(days=days_ago))
        (folder / f"{number}-{tool}.jsonl").write_bytes("".join(f"{json.dumps(r)}\n" for r in records).encode())


def _records(tool: str, session: str, turns: list[str], start: datetime) -> Iterator[dict[str, object]]:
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
            message = {"role": role, "content": [{"type": "text", "text": text}]}
            place = {"sessionId": session, "uuid": f"{session}-{number}", "parentUuid": None, "isSidechain": False}
            yield {"type": role, "timestamp": at, "message": message, **place}
