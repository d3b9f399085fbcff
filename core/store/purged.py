"""What purge receipts name, and how to know words that another branch took from it before the two were merged."""

import re
from collections.abc import Collection, Iterable
from typing import Protocol

from compound_memory.core.store.digests import short
from compound_memory.core.store.ledger import Ledger, Standing
from compound_memory.core.store.models import Change, Receipt, State
from compound_memory.core.store.paths import RECORD_PREFIXES
from compound_memory.core.store.tables import Reader, sessions

IN_PLACE_PREFIX = "document:"  # how a quote names a document that has no raw copy

_RAW_COPY = re.compile(r"(?:private:\w+|\.aiwg/wiki/raw)/([0-9a-f]{16})-")


class Store(Reader, Protocol):
    """What these questions need of a snapshot, which asks some of them itself."""

    @property
    def ledger(self) -> Ledger: ...

    @property
    def purged(self) -> frozenset[str]: ...

    def parsed(self, locator: str, /) -> tuple[str | None, object]: ...


def purges(ledger: Ledger) -> dict[str, Receipt]:
    return {name: receipt for name, receipt in ledger.mentioning('"purge"').items() if receipt.operation == "purge"}


def purge_mark(snapshot: Store) -> tuple[frozenset[str], int]:
    """A value that changes with every purge, so that a model's reply from before one can be dropped."""
    return frozenset(purges(snapshot.ledger)), sessions.count_tombstones(snapshot)


def purged_names(ledger: Ledger) -> frozenset[str]:
    """The names of all that was purged: sessions, candidates, documents in place, digests of raw copies."""
    names: set[str] = set()
    for receipt in purges(ledger).values():
        names.update(name for buried in receipt.details.get("tombstones", ()) for name in (buried, short(buried)))
        for change in receipt.changes:
            if change.kind == "source":
                names.add(change.ref)
            elif change.kind == "page" and ledger.state_of(change.ref) == "purged":
                names.add(IN_PLACE_PREFIX + change.ref)
    return frozenset(names)


def is_among(source: object, names: Collection[str]) -> bool:
    copy = _RAW_COPY.match(str(source))
    return str(source) in names or (copy is not None and copy[1] in names)


def quotes_purged(snapshot: Store, change: Change) -> bool:
    """Whether a record quotes purged evidence, as one can from a branch that the purge did not see."""
    if not (snapshot.purged and change.path and change.path.startswith(RECORD_PREFIXES)):
        return False
    content = snapshot.parsed(change.path)[1]
    quotes = content.get("evidence") if isinstance(content, dict) else None
    return isinstance(quotes, list) and any(
        isinstance(quote, dict) and is_among(quote.get("source"), snapshot.purged) for quote in quotes
    )


def escaped_purge(snapshot: Store, standing: Standing) -> bool:
    """Whether it was made of purged evidence, and nobody gave it a fate."""
    if not snapshot.purged:
        return False
    judged = {
        name for event in standing.history if event.change.meta.get("originPurged") for name in event.change.previous
    }
    unjudged = [event.change for event in standing.history if short(event.receipt_id) not in judged]
    if any(quotes_purged(snapshot, event.change) for event in standing.history):
        return True
    if standing.kind == "page":
        made_from = [change.meta["source"] for change in unjudged if "source" in change.meta][-1:]
        return any(is_among(source, snapshot.purged) for source in made_from)
    return not snapshot.purged.isdisjoint(candidates_behind(unjudged))


def served_state(snapshot: Store, ref: str) -> State | None:
    standing = snapshot.ledger.standings.get(ref)
    return "purged" if standing and escaped_purge(snapshot, standing) else snapshot.ledger.state_of(ref)


def was_erased(standing: Standing) -> bool:
    if standing.state in ("active", "origin-unavailable"):
        return False
    return any(event.change.digest is None and event.change.meta.get("originPurged") for event in standing.heads)


def is_purged_text(snapshot: Store, standing: Standing, page_digest: str) -> bool:
    """Whether a page's text is one that was purged. A new text under the same name is not."""
    is_known = any(event.change.digest == page_digest for event in standing.history)
    return (is_known and was_erased(standing)) or escaped_purge(snapshot, standing)


def candidates_behind(changes: Iterable[Change]) -> set[str]:
    return {str(change.meta["candidate"]).partition("@")[0] for change in changes if "candidate" in change.meta}
