"""Building the sample project. Every step is an operation that a user could run."""

import subprocess
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Concatenate, ParamSpec

from compound_memory.app.demo import material
from compound_memory.app.demo.transcripts import write_transcripts
from compound_memory.core.candidates.decisions import Decision, plan_decisions
from compound_memory.core.candidates.proposals import propose
from compound_memory.core.candidates.queue import in_states
from compound_memory.core.canonical.changes import plan_upsert
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.intake import plan_ingest
from compound_memory.core.outputs.capture import Capture, plan_capture
from compound_memory.core.recall.context import build_pack
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.models import Json
from compound_memory.core.store.workspace import Workspace
from compound_memory.core.upkeep.curation import plan_retire
from compound_memory.core.upkeep.extracting import extract_candidates
from compound_memory.core.upkeep.intake import plan_line_add, plan_session_sync, plan_wiki_add
from compound_memory.core.upkeep.operations import operation
from compound_memory.core.upkeep.setup import plan_use

P = ParamSpec("P")


def build_demo(
    folder: Path, *, environ: Mapping[str, str] | None = None, clock: Callable[[], datetime] | None = None
) -> Workspace:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CompoundMemoryError("NOT_EMPTY", f"{folder} already holds something. Name a new or empty folder.")
    for name, text in material.FILES.items():
        _write(folder / name, text)
    with suppress(OSError):  # Memory works without git too.
        subprocess.run(["git", "init", "--quiet"], cwd=folder, capture_output=True, check=False)
    today = Workspace.open(folder, environ=environ, clock=clock)
    write_transcripts(today.root / "transcripts", today.clock())
    _first_week(_days_ago(today, 8))
    _second_week(_days_ago(today, 1))
    return today


def _first_week(workspace: Workspace) -> None:
    root = workspace.root
    _apply(workspace, plan_use)
    _apply(workspace, plan_wiki_add, [root / "docs/adr", root / "docs/webhook-retries.md"])
    _apply(workspace, plan_ingest, [root / "CLAUDE.md"])
    extract_candidates(workspace, ["CLAUDE.md"], offline=True)
    _apply(workspace, plan_session_sync, sorted(root.glob("transcripts/1-*")))
    decisions = [
        Decision.parse(
            {"candidate": candidate.key, "action": "accept", "to": to, "key": "money.unit", "topic": "data"}, words
        )
        for words, to in material.APPROVED.items()
        for candidate in in_states(workspace.snapshot(), "pending")
        if words in candidate.assertion
    ]
    _apply(workspace, plan_decisions, decisions)
    _apply(workspace, plan_line_add, material.FACTS)
    due = (workspace.clock() + timedelta(days=5)).date().isoformat()
    entry = {"target": "goal", "key": "label.latency", "value": "A label is ready within 3 seconds of the order."}
    _apply(workspace, plan_upsert, entry | {"sourceRef": "README.md", "reviewAt": due})
    pack = build_pack(workspace.paths, workspace.home, material.OUTPUT_TASK, now=workspace.clock())
    _write(root / material.OUTPUT[0], material.OUTPUT[1])
    _apply(workspace, plan_capture, Capture(root / material.OUTPUT[0], pack["id"]))


def _second_week(workspace: Workspace) -> None:
    """The project moves on, and leaves candidates to review and findings to settle."""
    _apply(workspace, plan_session_sync, [workspace.root / "transcripts"])
    propose(workspace, material.AGENT_CLAIM, type="procedure", quote="replay them one shop at a time", by_agent=True)
    known = operation(workspace, None, plan_line_add, material.FACTS[-1:]).preview()["handles"]
    (successor,) = _apply(workspace, plan_line_add, [material.REPLACEMENT])["handles"]
    _apply(workspace, plan_retire, known, successor)
    (workspace.root / "src/legacy_rates.py").unlink()
    _write(workspace.paths.wiki / "pages/carrier-contacts.md", "# Carrier contacts\n\nOpen a ticket before you call.\n")


def _days_ago(workspace: Workspace, days: int) -> Workspace:
    return replace(workspace, clock=lambda: workspace.clock() - timedelta(days=days), named_actor="demo reviewer")


def _apply(
    workspace: Workspace, planner: Callable[Concatenate[Draft, P], object], /, *values: P.args, **options: P.kwargs
) -> Json:
    pending = operation(workspace, None, planner, *values, **options)
    return pending.confirm(pending.preview()["operationId"])


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
