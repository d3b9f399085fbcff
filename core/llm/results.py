"""The user's model: whether it is on, and what asking it costs."""

from typing import TypedDict


class ModelFailure(TypedDict):
    code: str
    message: str
    at: str


class ExtractorStatus(TypedDict):
    name: str | None  # None while no model is on
    offered: list[str]
    callsToday: int
    dailyCalls: int
    waitingSessions: int
    setAside: list[str]  # the waiting sessions that the model failed on
    lastFailure: ModelFailure | None


class ModelCost(TypedDict):
    """What a run sent or, in a dry run, would send."""

    model: str | None
    recipient: str | None  # the model, endpoint and kind of credential; None for the user's own command
    calls: int
    characters: int
    dryRun: bool
    # The same, were there no cap.
    callsNeeded: int
    charactersNeeded: int
