"""What a person sees who reads claims in order to decide them."""

from typing import NamedTuple, TypedDict

from compound_memory.core.results.memory import QuoteFields


class Wording(NamedTuple):
    """The part of a candidate that a `Row` leaves out."""

    text: str
    state: str
    warnings: list[str]
    scope: str  # in words; empty if it has none
    topic: str
    source: str  # the session or document that it came from, as a heading
    searched: str  # the text, scope and warnings, in one case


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
