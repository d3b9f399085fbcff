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


class FactUsage(TypedDict):
    handle: str
    served: int
    lastServedAt: str | None
    # How often it paused an agent, and how often the agent then broke it all the same.
    paused: int
    overridden: int
    saidAgain: int
    # Of the last time that it was said again. `servedThere` is None if the log of that day has been pruned.
    saidAgainAt: str | None
    saidAgainIn: str | None
    servedThere: bool | None
    offer: Literal["widen", "reword", "suggest"] | None
    command: str | None  # that takes up the offer, with a word in capitals to fill in


class Usage(TypedDict):
    schemaVersion: str
    items: list[FactUsage]
    total: int
    neverServed: int
    saidAgain: int  # the facts that were
