"""What a branch or a receipt did to memory, in words."""

from typing import NotRequired, TypedDict

from compound_memory.core.results.memory import QuoteFields, ScopeKeys


class Effect(ScopeKeys):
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
