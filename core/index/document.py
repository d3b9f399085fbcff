"""What recall knows about one piece of governed memory, whichever owner it came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NotRequired, TypedDict

from compound_memory.core.guards.screening import Allowed
from compound_memory.core.text.scope import Scope

CITED_HANDLE = len("lm_") + 8


class Provenance(TypedDict):
    sources: list[str]
    reviewer: NotRequired[str]
    approvedAt: NotRequired[str]
    operationId: NotRequired[str]
    sessionId: NotRequired[str]
    eventId: NotRequired[str]


class Origin(TypedDict):
    """Which document some text is from."""

    locator: str
    sourceRef: str
    kind: str
    digest: str
    trustClass: str
    scope: str
    verified: bool
    freshness: str | None
    provenance: Provenance
    state: str


class Extra(TypedDict, total=False):
    """What is judged at query time, or only passed on."""

    citation: str
    backend: str | None
    expiresAt: str | None
    reviewAt: str | None
    anchors: list[Mapping[str, str]]
    # For a fact with anchors: the `stale-code` findings that were dismissed, one of which may be its own.
    dismissed: list[str]
    alwaysOn: bool
    # Its line in a rules file was edited by hand, so it is told only when one of its checks fires.
    onlyAsCheck: bool
    # Its scope has paths, timing or a check. Any other fact comes by a guess: its words, its cue, the files it names.
    isTimed: bool
    disputedWith: list[str] | None
    # The locators of the claims that say the same in other words.
    sameAs: list[str]
    # The files that its words were taken from, each with those words.
    origins: list[tuple[str, str]]
    # For a page: no receipt has ever named it.
    neverApproved: bool
    # For a topic page: the rivals of each disputed statement, by the block id that ends its bullet.
    disputedBullets: dict[str, list[str]]
    # From each of these lines on, the citation that stands for the locator and the lines.
    places: list[tuple[int, str]]
    # For a copy of a document: where that is, and the digests with which the copy is current.
    original: tuple[str, list[str]] | None


class About(Origin, Extra):
    """A document without its text, as the index holds it."""

    marks: list[str]
    hasStaleCode: bool  # it has an open `stale-code` finding


@dataclass(frozen=True)
class Document:
    locator: str
    source_ref: str
    kind: str
    tier: str
    text: str
    digest: str
    trust_class: str = "curated"
    scope: str = "workspace"
    state: str = "active"
    verified: bool = True
    freshness: str | None = None
    provenance: Provenance = field(default_factory=lambda: Provenance(sources=[]))
    title: str = ""
    # Words that describe the whole document and are matched but not served, such as its file name.
    keywords: str = ""
    applies: Scope = field(default_factory=Scope)
    # Its paths are only the files that it names, and so do not narrow its checks.
    has_named_paths: bool = False
    body_start: int = 0
    # A line fact is one claim: it is served whole or not at all.
    indivisible: bool = False
    contradiction_lines: tuple[int, ...] = ()
    allowed: Sequence[Allowed] = ()
    # Why none of it may be served, whatever the day.
    withheld: str | None = None
    # Why it could not be read, as a sentence for the user.
    problem: str | None = None
    extra: Extra = field(default_factory=Extra)

    def about(self) -> About:
        return {
            "locator": self.locator,
            "sourceRef": self.source_ref,
            "kind": self.kind,
            "digest": self.digest,
            "trustClass": self.trust_class,
            "scope": self.scope,
            "state": self.state,
            "verified": self.verified,
            "freshness": self.freshness,
            "provenance": self.provenance,
            "marks": [],
            "hasStaleCode": False,
            **self.extra,
        }


def unreadable(locator: str, problem: str) -> Document:
    """A document that stands for a file that cannot be indexed, so that leaving it out is never silent."""
    return Document(locator, locator, "unreadable", "withheld", "", "", withheld="unreadable", problem=problem)
