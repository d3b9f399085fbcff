"""Findings, and the reports that list them. None holds claim text."""

import shlex
from dataclasses import dataclass
from typing import Literal, NotRequired, TypedDict

from compound_memory.core.candidates.results import CandidateSummary
from compound_memory.core.llm.results import ModelCost

Severity = Literal["error", "warning", "note"]
DEFAULT_QUEUE_LIMIT, MAX_QUEUE_LIMIT = 50, 200


@dataclass(frozen=True)
class Remedy:
    """One operation. `action` is its command, and `refs` that command's arguments."""

    label: str
    action: Literal[
        "retire",
        "vouch",
        "discard",
        "wiki add",
        "wiki redact",
        "candidates reject",
        "dismiss",
        "line scope --drop-unmatched",
        "line mend",
        "edit",  # It needs new words, so only the console offers it.
        "accept",  # The same, since the words must have been on screen.
        "publish",
        "publish --rewrite",
        "repair",
    ]
    refs: tuple[str, ...]
    by: str | None = None

    @property
    def command(self) -> str:
        replacement = ["--by", self.by] if self.by else []
        return shlex.join(["compound-memory", *self.action.split(), *self.refs, *replacement])


class RemedyCommand(TypedDict):
    label: str
    command: str


class ReportedFinding(TypedDict):
    findingId: str
    kind: str
    severity: Severity
    refs: list[str]
    detail: str
    line: int | None
    foundBy: Literal["rules", "model"]
    remedy: str
    remedies: list[RemedyCommand]
    file: NotRequired[str | None]  # in `check`


class Audit(ModelCost):
    schemaVersion: str
    status: str
    waitingClaims: int  # that the model has not been shown
    findings: list[ReportedFinding]  # all of the model's that are open, from earlier runs too


class OpenFinding(ReportedFinding):
    """With remedies that can be run."""

    subjects: tuple[str, ...]  # the refs, not redacted
    operations: tuple[Remedy, ...]
    inWords: str | None  # for `browsing.explain`; it can quote memory


class Check(TypedDict):
    schemaVersion: str
    status: Literal["passed", "failed"]
    counts: dict[Severity, int]
    findings: list[ReportedFinding]
    total: int


class Review(TypedDict):
    schemaVersion: str
    command: str
    status: Literal["ready", "unavailable"]
    database: str
    workspaceId: str
    items: list[CandidateSummary]
    count: int
    total: int  # of pending candidates, whether they have a row or not
    folded: int  # under another's row
    leads: int
    bounded: bool  # AIWG's name for "complete"
    limit: int
    deferred: int
    acceptedNotPromoted: int
    invalid: int
    findings: list[ReportedFinding]
    findingsTotal: int
    mutation: bool
    nextAction: str
    detail: NotRequired[str]
