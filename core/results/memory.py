"""Approved memory, its evidence and its history."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Literal, NotRequired, TypedDict, TypeVar, cast, get_args

from compound_memory.core.text.scope import Scope

_Item = TypeVar("_Item")

Target = Literal["project-fact", "preference", "goal", "project", "person", "decision", "operating-rule"]
TARGETS: tuple[str, ...] = get_args(Target)
PURGE_FATES = ("origin-unavailable", "retain", "revoke", "supersede", "delete", "abort")

Progress = Callable[[int, int, str], None]  # done, total, label


class Listing(TypedDict, Generic[_Item]):
    schemaVersion: str
    items: list[_Item]
    total: int


def listing(name: str, items: Sequence[_Item], limit: int | None = None) -> Listing[_Item]:
    return {"schemaVersion": f"compound-memory.{name}.v1", "items": list(items[:limit]), "total": len(items)}


class ScopeKeys(TypedDict, total=False):
    """A result that is about a fact or a candidate has all of these. `Scope.from_json` reads them back."""

    paths: list[str]
    when: str | None
    always: bool


def scope_keys(scope: Scope) -> ScopeKeys:
    return cast(ScopeKeys, scope.to_json())


def put_scope_keys(result: ScopeKeys, scope: Scope) -> None:
    result.update(scope_keys(scope))


class ListedFact(ScopeKeys):
    handle: str
    value: str
    status: str
    sources: list[str]
    replacedBy: str | None
    reviewer: str
    updatedAt: str


class ListedPage(TypedDict):
    locator: str
    title: str
    status: str
    verified: bool
    aliases: list[str]
    links: list[str]
    backlinks: list[str]


class EntryFields(TypedDict):
    target: str
    key: str
    value: str
    sourceRef: str | None
    sourceDigest: NotRequired[str | None]
    scope: NotRequired[str | None]
    classification: NotRequired[str | None]
    reviewAt: NotRequired[str | None]
    expiresAt: NotRequired[str | None]


class ListedEntry(EntryFields):
    entryId: str
    status: str


@dataclass(frozen=True)
class Item:
    """A fact, a page or an entry, as the browser lists it."""

    ref: str
    name: str
    text: str
    status: str


class DispositionFields(TypedDict):
    """Who retired something, when and why."""

    reviewer: str | None
    reason: str | None
    recordedAt: str


class ExportedEntry(ListedEntry):
    reviewer: str
    reason: str
    createdAt: str
    updatedAt: str
    supersedes: str | None
    disposition: DispositionFields | None
    importedFromWorkspace: str | None


class Export(TypedDict):
    schemaVersion: str
    sourceWorkspaceId: str
    exportedAt: str
    entries: list[ExportedEntry]


@dataclass(frozen=True)
class Capture:
    """An output to register, and the pack that it was made from."""

    path: Path
    pack_id: str
    pack_digest: str | None = None
    media_type: str | None = None
    expected_digest: str | None = None
    source_refs: tuple[str, ...] = ()
    source_digests: tuple[str, ...] = ()
    supersedes: tuple[str, ...] = ()
    conflicts_with: tuple[str, ...] = ()


class ListedSession(TypedDict):
    sessionId: str
    format: str
    source: str
    startedAt: str | None
    humanMessages: int
    assistantMessages: int


class SessionMessage(TypedDict):
    eventId: str
    role: str
    at: str | None
    text: str


class ShownSession(ListedSession):
    schemaVersion: str
    events: list[SessionMessage]
    total: int


class QuoteFields(TypedDict):
    source: str
    role: str
    quote: str
    eventId: str | None
    start: int
    end: int
    verified: bool
    under: NotRequired[str]  # its headings and lead-ins in a document


class CitedQuote(QuoteFields):
    available: bool  # whether the full evidence is on this machine


class ReachedPack(TypedDict):
    id: str
    servedAt: str | None


class ReachedOutput(TypedDict):
    ref: str
    locator: str
    packId: str


class Reach(TypedDict):
    packs: list[ReachedPack]
    outputs: list[ReachedOutput]


class HistoryEvent(TypedDict):
    operationId: str
    operation: str
    reviewer: str
    agent: str | None  # the agent in whose shell it was confirmed
    reason: str | None
    at: str
    state: str


class OutputPack(TypedDict):
    id: str
    verified: bool


class CarriedItem(TypedDict):
    locator: str
    state: str | None
    text: str | None


class Why(Reach, ScopeKeys):
    schemaVersion: str
    ref: str
    kind: str
    state: str
    text: str | None
    verified: bool
    approvedBy: str | None
    agent: str | None  # the agent in whose shell it was approved
    approvedAt: str | None
    reason: str | None
    history: list[HistoryEvent]
    sources: list[str]
    evidence: list[CitedQuote]
    replaced: list[str]
    replacedBy: str | None
    disposition: DispositionFields | None  # only if it was retired in AIWG or another workspace
    # Of a fact
    stale: NotRequired[str]  # what it names that the code no longer has
    # Of a pack
    items: NotRequired[list[CarriedItem]]
    # Of an entry
    field: NotRequired[str]
    reviewAt: NotRequired[str | None]
    expiresAt: NotRequired[str | None]
    importedFromWorkspace: NotRequired[str | None]
    # Of an output
    contextPack: NotRequired[OutputPack]
    # In the console: a page's text, and who said a candidate
    body: NotRequired[str]
    saidBy: NotRequired[str]


class LoggedChange(TypedDict):
    ref: str
    kind: str
    state: str
    replacedBy: str | None


LoggedDecision = TypedDict("LoggedDecision", {"candidate": str, "from": str, "to": str, "turn": int})


class LoggedPromotion(TypedDict):
    candidate: str
    to: str
    ref: str
    scope: str


class LoggedOperation(TypedDict):
    operationId: str
    receiptId: str
    operation: str
    reviewer: str
    agent: str | None  # the agent in whose shell it was confirmed
    reason: str | None
    completedAt: str
    shared: bool
    summary: str
    changes: list[LoggedChange]
    decisions: list[LoggedDecision]
    promotions: list[LoggedPromotion]
    pagesIndexed: int | None
    undoes: str | None
    undone: bool
    undoable: bool
