"""Approved memory, its evidence, its history and its use."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NotRequired, TypedDict

from compound_memory.core.store.results import (
    DispositionFields,
    Listing,
    QuoteFields,
    Reach,
    ScopeKeys,
    ScopeKeysButBefore,
    _Item,
)


def listing(name: str, items: Sequence[_Item], limit: int | None = None) -> Listing[_Item]:
    return {"schemaVersion": f"compound-memory.{name}.v1", "items": list(items[:limit]), "total": len(items)}


class ListedFact(ScopeKeys):
    handle: str
    value: str
    status: str
    personal: bool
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


@dataclass(frozen=True)
class Item:
    """A fact, a page or an entry, as the browser lists it."""

    ref: str
    name: str
    text: str
    status: str


class CitedQuote(QuoteFields):
    available: bool  # whether the full evidence is on this machine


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


class Effect(ScopeKeysButBefore):
    action: str  # added, restored, rescoped, vouched for, superseded, archived, dismissed, undone, ...
    kind: str  # that of a record, or finding, operation, receipt, guidance or setting
    ref: str
    value: str | None  # the words, a page's title or a file's name; "[erased]" once they are purged
    before: str | None  # what `value` was, where that changed
    scope: str | None  # in words
    scopeBefore: str | None  # only where the scope changed
    replacedBy: str | None
    approvedBy: str | None  # None where no receipt stands behind the change
    agent: str | None  # the agent in whose shell it was confirmed
    approvedAt: str | None
    reason: str | None
    evidence: list[QuoteFields]
    sources: list[str]
    notes: list[str]  # whole sentences, with no one's text in them
    details: list[str]  # refs, dates and names that the notes speak of
    # Of a fact
    handle: NotRequired[str]
    toldBefore: NotRequired[list[str]]  # its scope's `before`


class DiffedOperation(TypedDict):
    operationId: str
    operation: str
    reviewer: str
    agent: str | None
    reason: str | None
    completedAt: str


class Diff(TypedDict):
    schemaVersion: str
    ref: str
    base: str | None  # the commit that was compared; None before the first one
    added: list[Effect]
    retired: list[Effect]
    changed: list[Effect]
    operations: list[DiffedOperation]


UsageSection = Literal["saidAgain", "paused", "told", "neverUsed", "rest"]
UsageOffer = Literal["check", "widen", "loosen", "reword", "suggest", "connect", "retire"]
USAGE_SECTIONS: dict[UsageSection, str] = {
    "saidAgain": "Said again",
    "paused": "Paused",
    "told": "Told",
    "neverUsed": "Never used",
    "rest": "The rest",
}


class FactUsage(TypedDict):
    """Its counts are of the period, and take in the fact's earlier wordings."""

    handle: str
    served: int
    lastServedAt: str | None  # in any period
    # How often it paused an agent, and what came of that. A pause for timing only tells, so it has no outcome.
    paused: int
    overridden: int
    changedCourse: int
    saidAgain: int
    saidBeforeApproval: int
    # Of the last time that it was said again. `servedThere` is None if the log of that day has been pruned.
    saidAgainAt: str | None
    saidAgainIn: str | None
    servedThere: bool | None
    neverUsed: bool
    inWords: dict[UsageSection, str]  # what it did, for each section that it belongs in
    advice: str | None
    offer: UsageOffer | None
    field: str | None  # the key of the scope that the offer is about
    command: str | None  # that takes up the offer, with a word in capitals to fill in
    text: NotRequired[str]  # this and the scope only when revealed
    scope: NotRequired[str]


class UsageWeek(TypedDict):
    start: str
    repeats: int
    sessions: int  # the synced ones that began in it


class Usage(TypedDict):
    schemaVersion: str
    since: str | None
    items: list[FactUsage]
    total: int
    # Each counts facts.
    neverServed: int
    neverUsed: int
    saidAgain: int
    weeks: list[UsageWeek]  # oldest first; the last ends now
    summary: list[str]
    notes: list[str]  # what could not be seen
