"""What `context`, `search` and `get` return. The keys are those of their `--json`.

The warm path cannot spare the time to import `typing`, so it imports these for type checking only.
"""

from collections.abc import Sequence
from typing import Literal, NotRequired, TypedDict

from compound_memory.core.index.document import Origin

BudgetPart = Literal[
    "totalCharacters", "lineCharacters", "wikiCharacters", "citationCharacters", "instructionCharacters"
]
Budget = dict[BudgetPart, int]


class Quoted(Origin):
    """What a reader should know before relying on the text."""

    marks: list[str]
    disputedWith: NotRequired[list[str]]
    trust: str


class Explained(TypedDict):
    """Only with `explain`."""

    why: NotRequired[str]


class Excerpt(TypedDict):
    tier: str
    text: str
    title: str
    lines: list[int]
    citation: str
    score: float
    backend: str


class PackItem(Excerpt, Quoted, Explained):
    pass


class Instruction(TypedDict):
    text: str
    locator: str
    trust: str


class Exclusion(Explained):
    locator: str
    reason: str


class Exclusions(TypedDict):
    excluded: list[Exclusion]
    excludedTotal: int
    omitted: dict[str, int]


class PackMetrics(TypedDict):
    candidates: int
    selected: int
    documents: int
    maxFiles: int | None
    elapsedMs: float


class Recency(TypedDict):
    """Whether the pack was logged as served."""

    touched: bool
    entries: int
    operationId: str | None


class Pack(Exclusions):
    schemaVersion: str
    id: str
    taskDigest: str
    backend: list[str]
    budget: Budget
    used: Budget
    items: list[PackItem]
    instructions: list[Instruction]
    truncated: bool
    warnings: list[str]
    metrics: PackMetrics
    inspection: str
    recency: Recency


class SearchMatch(Quoted):
    snippet: str
    title: str
    line: int
    score: float


class SearchResult(TypedDict):
    schemaVersion: str
    results: list[SearchMatch]
    count: int
    total: int
    totalIsExact: bool
    limit: int
    warnings: list[str]


class GetResult(Quoted):
    schemaVersion: str
    content: str
    truncated: bool
    offset: int
    nextOffset: int | None
    totalCharacters: int
    withheld: list[str]


class HookPreview(TypedDict):
    """What a hook would add to a session that has been told nothing yet. Each item and exclusion has its `why`."""

    text: str
    enabled: bool
    budget: int
    task: str  # the part of the prompt that counts
    semantic: bool
    items: list[PackItem]
    excluded: list[Exclusion]
    warnings: list[str]


class PackOptions(TypedDict, total=False):
    """None stands for the default."""

    budget: int | None
    line_budget: int | None
    wiki_budget: int | None
    citation_budget: int | None
    instruction_budget: int | None
    max_files: int | None
    files: Sequence[str]
    touch: bool
    explain: bool


class SearchOptions(TypedDict, total=False):
    limit: int
    trust_class: str | None


class GetOptions(TypedDict, total=False):
    max_characters: int
    line: int
    offset: int
