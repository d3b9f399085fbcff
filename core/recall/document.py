"""What recall knows about one piece of governed memory, whichever owner it came from."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Document:
    locator: str
    source_ref: str
    kind: str
    shelf: str
    text: str
    digest: str
    trust_class: str = "curated"
    scope: str = "workspace"
    state: str = "active"
    verified: bool = True
    freshness: str | None = None
    provenance: dict[str, Any] = field(default_factory=dict)
    title: str = ""
    # Words that describe the whole document and are matched but not served, such as its file name.
    keywords: str = ""
    body_start: int = 0
    # A line fact is one claim: it is served whole or not at all.
    indivisible: bool = False
    contradiction_lines: tuple[int, ...] = ()
    # Why none of it may be served, whatever the day.
    withheld: str | None = None
    # Why it could not be read, as a sentence for the user.
    problem: str | None = None
    # What is judged at query time or only passed on: expiresAt, reviewAt, anchors, disputes, backend.
    extra: dict[str, Any] = field(default_factory=dict)

    def about(self) -> dict[str, Any]:
        """Everything but the text, with the keys that results print."""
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
            **self.extra,
        }


def unreadable(locator: str, problem: str) -> Document:
    """Stands for a file that cannot be indexed, so that leaving it out is never silent."""
    return Document(locator, locator, "unreadable", "withheld", "", "", withheld="unreadable", problem=problem)
