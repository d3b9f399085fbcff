"""What `status` and the first run report. It holds no claim text."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypedDict

from compound_memory.core.agents.results import AgentStatus, Dependency
from compound_memory.core.checks.results import OpenFinding
from compound_memory.core.llm.results import ExtractorStatus
from compound_memory.core.store.results import MaintenanceAction

SESSIONS, RULES, DOCS, HISTORY, MODEL = "sessions", "rules", "docs", "history", "model"


class Found(NamedTuple):
    """A line of the first run. Its name is one of the five above, or an agent's."""

    name: str
    title: str
    about: str
    is_ticked: bool = True
    is_present: bool = True


class LineStatus(TypedDict):
    path: str
    metadataPath: str
    facts: int
    maxFacts: int
    initialized: bool
    integrity: str
    detail: str | None


class WikiScan(TypedDict):
    filesVisited: int
    bounded: bool


class WikiStatus(TypedDict):
    root: str
    initialized: bool
    indexPath: str
    indexPresent: bool
    stale: bool
    pages: int
    inPlace: int  # documents, beside those pages
    scan: WikiScan


class CanonicalStatus(TypedDict):
    entries: int


class OutputsStatus(TypedDict):
    registered: int
    pending: int


class QueueStatus(TypedDict):
    pending: int
    deferred: int
    acceptedNotPromoted: int
    invalid: int
    status: Literal["ready", "unavailable"]
    bounded: bool
    command: str


class HooksStatus(TypedDict):
    skipped: list[dict[str, str]]


class IntegrityFailure(TypedDict):
    component: str
    detail: str


class Status(TypedDict):
    schemaVersion: str
    status: Literal["ready", "degraded"]
    root: str
    initialized: bool
    dependencies: list[Dependency]
    lineMemory: LineStatus
    wiki: WikiStatus
    canonical: CanonicalStatus
    outputs: OutputsStatus
    sessions: int
    review: QueueStatus
    hooks: HooksStatus
    agents: list[AgentStatus]
    extractor: ExtractorStatus
    matching: Literal["lexical", "semantic"]
    integrityFailures: list[IntegrityFailure]
    warnings: list[str]
    nextActions: list[str]


@dataclass(frozen=True)
class Upkeep:
    status: Status
    findings: list[OpenFinding]
    actions: list[MaintenanceAction]
    disk_bytes: int = 0
    pages: int = 0  # those that are served, as the browser lists them
