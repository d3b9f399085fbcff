"""What widgets need of the core's values, so that they import none of its store."""

from collections.abc import Sequence
from typing import Protocol


class Row(Protocol):
    """A candidate's metadata. It has no place for the claim."""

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
    created_at: str
    invalid: bool

    @property
    def relation(self) -> str: ...

    @property
    def repeats(self) -> Sequence["Row"]: ...


class Mark(Protocol):
    @property
    def action(self) -> str: ...

    @property
    def to(self) -> str | None: ...

    @property
    def replaces(self) -> Sequence[str]: ...
