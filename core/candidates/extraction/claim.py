"""What an extractor reads and what it returns."""

from dataclasses import dataclass, field
from typing import Literal

from compound_memory.core.text.scope import Scope

Role = Literal["human", "assistant"]

MAX_ASSERTION_CHARS = 500


@dataclass(frozen=True, slots=True)
class Turn:
    """One message of a session, already redacted."""

    id: str
    role: Role
    text: str
    fresh: bool = True  # False: context from an earlier sync, which can only be pointed at or reversed.
    authored: bool = True  # False: authorship is unverified, such as command output in the user role.


@dataclass(frozen=True, slots=True)
class Span:
    """A quote: exactly `text[start:end]` of the turn with this id."""

    turn: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Claim:
    """Something said that may be worth remembering."""

    type: str
    assertion: str
    confidence: float
    said_by: Role
    spans: tuple[Span, ...]  # The claim's words first, then the approval if there is one.
    method: str
    reverses: str | None = None  # The assertion of an earlier claim of the session that this one takes back.
    # Where and when it applies, as its source wrote it. The collector keeps only what is well formed.
    applies: Scope = field(default_factory=Scope)
    # The refs of the fact or candidate that a model says it repeats, or replaces.
    same_as: str | None = None
    replaces: str | None = None
    personal: bool = False  # A model takes it to be one person's, and not the team's.
