"""Previews, and the results of confirming them. Each operation adds a few keys of its own, many of them AIWG's."""

from collections.abc import Mapping
from typing import Literal, NotRequired, TypedDict

from compound_memory.core.results.candidates import IntakeCounts
from compound_memory.core.results.memory import Reach
from compound_memory.core.results.triage import DecidedClaim


class Step(TypedDict):
    """One row of a preview: what happens to `ref`, with its text before and after where that helps."""

    action: str
    ref: str
    before: str | None
    after: str | None
    note: str | None


class SkippedFile(TypedDict):
    path: str
    reason: str


class PurgeDependent(TypedDict):
    ref: str
    kind: str
    locator: str
    action: str | None


class EntryDiff(TypedDict):
    field: str
    before: str | None
    after: str | None


class EntryConflict(TypedDict):
    entryId: str
    valueDigest: str


class MaintenanceAction(TypedDict):
    id: str
    mode: Literal["automatic", "delegated", "review-required"]
    diff: list[Step]
    command: NotRequired[str]
    state: NotRequired[str]
    count: NotRequired[int]
    operationIds: NotRequired[list[str]]
    candidateIds: NotRequired[list[str]]


class MaintenanceResult(TypedDict):
    id: str
    status: Literal["completed", "deferred"]
    replayed: NotRequired[int]
    mode: NotRequired[str]
    command: NotRequired[str]


class DiskUse(TypedDict):
    """In bytes. The last three are parts of `private`."""

    shared: int
    private: int
    copies: int
    catalog: int
    indexes: int


class SourceFile(TypedDict):
    locator: str
    digest: str
    byteLength: int
    kind: str


class PreservedSource(TypedDict, total=False):
    source: SourceFile
    rawLocator: str
    route: str
    private: bool
    duplicate: bool


class PreviewKeys(PreservedSource, total=False):
    schemaVersion: str
    status: Literal["preview", "needs-fates"]
    skipped: list[SkippedFile]
    flagged: int  # how many of the approved texts a guard will withhold
    nextAction: str
    mutation: dict[str, bool]
    order: list[str]  # use
    offers: list[str]
    files: int  # sessions sync
    unchanged: int
    commits: int
    sources: list[PreservedSource]  # ingest
    handles: list[str]  # line add
    pages: list[str]  # wiki add
    reach: Reach  # retire, purge
    dependents: list[PurgeDependent]
    heldInCommits: list[str]  # purge
    stillHeldBy: list[str]
    workspaceId: str  # update
    storeDigest: str
    diff: list[EntryDiff]
    conflicts: list[EntryConflict]
    proposedEntryId: str | None
    importCount: int
    preview: Mapping[str, object]  # capture-output
    pending: int
    snapshot: Mapping[str, object]  # maintain
    actions: list[MaintenanceAction]
    claims: list[DecidedClaim]  # the console's marks
    disk: DiskUse


class Preview(PreviewKeys):
    operation: str
    operationId: str | None  # None when there is nothing to do
    confirmationRequired: bool
    count: int
    phrase: str | None
    steps: list[Step]
    notes: list[str]
    undoable: bool


class ReceiptKeys(TypedDict, total=False):
    registeredAt: str
    sourceLocator: str  # ingest
    sourceDigest: str
    rawLocator: str
    route: str
    workspaceId: str  # update
    entryIds: list[str]
    revision: int
    registrationId: str  # capture-output
    outputLocator: str
    outputDigest: str
    contextPackId: str
    contextPackDigest: str
    sourceRefs: list[str]
    lineageVerified: bool


class ShownReceipt(ReceiptKeys):
    receiptId: str
    path: str | None  # None: it is kept in the private store
    duplicate: bool
    schemaVersion: str
    operationId: str
    operation: str
    reviewer: str
    agent: str | None
    reason: str | None
    completedAt: str
    changes: list[Mapping[str, object]]
    undoes: str | None
    details: Mapping[str, object]


class ResultKeys(IntakeCounts, total=False):
    schemaVersion: str
    knowledgePromotion: str
    nextAction: str
    order: list[str]  # use
    nextActions: list[str]
    skippedFiles: int  # sessions sync
    handles: list[str]  # line add
    pages: list[str]  # wiki add
    providerAdaptersModified: bool  # update
    completed: int  # capture-output --replay
    remaining: int
    receipts: list[ReceiptKeys]
    results: list[MaintenanceResult]  # maintain


class Result(ResultKeys):
    status: str
    operation: str
    operationId: str
    completedAt: str
    duplicate: bool
    undoable: bool
    receipt: ShownReceipt
    notes: list[str]
