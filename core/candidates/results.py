"""Candidates, and the queue in which they wait."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypedDict, get_args

from compound_memory.core.llm.results import ModelCost
from compound_memory.core.store.results import IntakeCounts, QuoteFields, ScopeKeys
from compound_memory.core.text.scope import ScopeChange

Action = Literal["accept", "reject", "defer", "reopen", "supersede", "promote"]
Destination = Literal["line", "personal", "wiki", "canonical", "self", "operator"]
DESTINATIONS: tuple[str, ...] = get_args(Destination)
SHARED_DESTINATIONS = ("line", "wiki", "canonical")
FACT_DESTINATIONS = ("line", "personal")
MINE = "mine"  # what a personal fact is tagged
MINE_ONLY = "mine only"
USUAL_REASONS = ("not lasting", "obvious from the code", "wrong", MINE_ONLY)  # for rejecting
CANDIDATE_STATES = ("pending", "deferred", "accepted", "promoted", "rejected", "superseded")
CANDIDATE_SCOPES = ("workspace", "agent")
CANDIDATE_TYPES = (
    "decision", "requirement", "constraint", "preference", "task", "discovery", "fix", "failed-approach",
    "procedure", "risk", "contradiction", "question", "entity", "relationship",
)  # fmt: skip


class CandidateSummary(TypedDict):
    """What may be said about a candidate without showing it."""

    candidateId: str
    version: int
    state: str
    type: str
    assertionDigest: str
    confidence: float
    sensitivity: str
    warningCount: int
    conflictsWith: list[str]
    supersedes: list[str]
    repeats: list[str]
    resembles: list[str]
    evidenceCount: int
    independentSources: int
    sessions: int  # in which a person asked for it
    saidBy: str
    scope: str
    relation: str
    groupId: str
    invalid: bool
    createdAt: str
    saidAt: str | None
    lead: bool
    private: bool
    personal: bool
    needsRewording: bool


class CandidateQuote(QuoteFields):
    quoteDigest: str


class CandidateText(ScopeKeys, total=False):
    assertion: str
    warnings: list[str]
    missing: list[str]  # the paths and symbols that it names and the checkout lacks
    requiresAcknowledgement: bool
    extractionMethod: str
    privateSource: str | None
    promotedTo: dict[str, str]
    evidence: list[CandidateQuote]


class ListedCandidate(CandidateSummary, CandidateText):
    """The text is there only when it was asked for."""


class Turn(TypedDict):
    role: str
    before: str
    quote: str
    after: str


class QuoteContext(TypedDict):
    source: str
    at: str | None
    verified: bool
    turns: list[Turn]


class Rival(TypedDict):
    ref: str
    kind: str
    state: str
    text: str
    by: str
    at: str
    relation: str


class ShownCandidate(ListedCandidate):
    schemaVersion: str
    context: list[QuoteContext]
    rivals: list[Rival]


class OpenedCandidate(ShownCandidate):
    """With the wording of the repeats folded under it, and the rivals that it could replace."""

    key: str
    folded: list[str]
    replaceable: list[Rival]
    destination: Destination
    past: list[str]  # how often its patterns would have paused the user's past sessions


class CandidateVersion(TypedDict):
    schemaVersion: str
    status: str
    candidateId: str | None
    version: int | None
    state: str | None


class Proposal(CandidateVersion):
    outcome: str
    message: str
    duplicate: bool
    knownAs: str | None


class AgentProposal(TypedDict):
    status: Literal["known", "received"]
    message: str


class Extraction(IntakeCounts, ModelCost):
    schemaVersion: str
    status: str
    waitingSessions: int  # that the model has not read to their end
    notes: list[str]  # why a document gave nothing


@dataclass(slots=True)
class Row:
    """A line of the queue. It holds no claim text."""

    candidate_id: str
    version: int
    state: str
    type: str
    digest: str
    confidence: float
    sensitivity: str
    warning_count: int
    said_by: str
    scope: str
    sources: int
    evidence_count: int
    created_at: str
    group_id: str
    invalid: bool
    links: dict[str, list[str]]
    repeats: list["Row"] = field(default_factory=list)  # folded under this row
    said_at: str | None = None  # unknown for a document, and for a transcript with no times
    method: str = ""
    is_lead: bool = False  # a weak offline scrap, which the default view folds away
    is_private: bool = False  # drawn from a file that is the user's alone
    is_personal: bool = False  # that, or a model took it to be one person's
    needs_rewording: bool = False
    sessions: frozenset[str] = frozenset()  # in which a person asked for it, or for a repeat under it

    @property
    def key(self) -> str:
        return f"{self.candidate_id}@{self.version}"

    @property
    def is_habit(self) -> bool:
        return len(self.sessions) > 1

    @property
    def usual_destination(self) -> Destination:
        return "self" if self.scope == "agent" else "personal" if self.is_personal else "line"

    @property
    def relation(self) -> str:
        if self.invalid:
            return "invalid"
        linked = (name for name in ("supersedes", "conflicts", "repeats") if name in self.links)
        return next(linked, "repeats" if self.repeats else "new")


class DecisionOptions(TypedDict, total=False):
    to: Destination | None
    acknowledged: bool
    share_private: bool | None
    replaces: Sequence[str]
    conflicts_with: Sequence[str]
    topic: str | None
    target: str | None
    key: str | None
    scope: ScopeChange | None


class Mark(NamedTuple):
    """A decision that is made and not yet confirmed."""

    action: Action
    to: Destination | None
    replaces: tuple[str, ...]
    into: str | None = None  # the ID@VERSION that it is merged into
    reason: str | None = None


Marks = dict[str, Mark]  # by candidate id


class Stamp(NamedTuple):
    """Differs once the store has changed. Marks are apart, so that making one does not mean reading everything."""

    memory: int
    marks: int


@dataclass(frozen=True)
class Queue:
    stamp: Stamp
    rows: list[Row]
    marks: Marks
    counts: Counter[str]
    is_set_up: bool
    is_new_here: bool  # nothing was ever done in this clone, whether or not the team has memory
    is_damaged: bool
    project: str
    reviewer: str
    now: str


class Wording(NamedTuple):
    """The part of a candidate that a `Row` leaves out."""

    text: str
    state: str
    warnings: list[str]
    scope: str  # in words; empty if it has none
    topic: str
    source: str  # the session or document that it came from, as a heading
    searched: str  # the text, scope and warnings, in one case


@dataclass(frozen=True)
class Suggestion:
    """One path, pattern, cue or flag that the model would add to a fact."""

    handle: str
    fact: str
    part: str  # in words
    name: str  # by which it is left out
