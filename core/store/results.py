"""Previews, and the results of confirming them. Each operation adds a few keys of its own, many of them AIWG's."""

from collections.abc import Callable, Mapping
from typing import Generic, Literal, NotRequired, TypedDict, TypeVar, cast

from compound_memory.core.text.scope import Scope

_Item = TypeVar("_Item")
PURGE_FATES = ("origin-unavailable", "retain", "revoke", "supersede", "delete", "abort")

Progress = Callable[[int, int, str], None]  # done, total, label


class DispositionFields(TypedDict):
    """Who retired something, when and why."""

    reviewer: str | None
    reason: str | None
    recordedAt: str


class ScopeKeysButBefore(TypedDict, total=False):
    """For a result in which `before` means something else."""

    paths: list[str]
    when: str | None
    always: bool
    finishing: bool
    forbidCommand: list[str]
    forbidText: list[str]
    requireRun: list[str]


class ScopeKeys(ScopeKeysButBefore, total=False):
    """A result that is about a fact or a candidate has all of these. `Scope.from_json` reads them back."""

    before: list[str]


def scope_keys(scope: Scope) -> ScopeKeys:
    return cast(ScopeKeys, scope.to_json())


def put_scope_keys(result: ScopeKeys, scope: Scope) -> None:
    result.update(scope_keys(scope))


class Listing(TypedDict, Generic[_Item]):
    schemaVersion: str
    items: list[_Item]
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


class UnreadSource(TypedDict):
    source: str
    message: str


class IntakeCounts(TypedDict, total=False):
    files: int
    sessions: int
    messages: int
    badLines: int
    purgedMessages: int
    candidates: int
    repeats: int
    alreadyKnown: int
    failed: list[UnreadSource]


class DecidedClaim(TypedDict):
    """A line of the confirmation."""

    action: str
    text: str
    to: str | None
    scope: str
    note: str
    merged: list[str]  # the words of the other candidates whose evidence it takes
    replaces: list[str]
    conflicts: list[str]
    quotes: list[QuoteFields]  # those that go into the shared store with it
    names: dict[str, str]  # what the preview's notes and steps call it and its rivals, and the words for each


class Step(TypedDict):
    """One row of a preview: what happens to `ref`, with its text before and after where that helps."""

    action: str
    ref: str
    before: str | None
    after: str | None
    note: str | None
    past: NotRequired[list[str]]  # how often its patterns would have paused the user's past sessions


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
    summary: list[str]  # the first run, in a few sentences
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
