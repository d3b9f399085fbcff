"""The claims that memory already holds, whichever owner holds them."""

from dataclasses import dataclass

from compound_memory.core.candidates.candidate import versions_of
from compound_memory.core.entries.entries import load_entry
from compound_memory.core.facts.facts import load_fact
from compound_memory.core.store.ledger import Standing
from compound_memory.core.store.models import Kind, Quote
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import quotes, sessions
from compound_memory.core.wiki.statements import load_statement

KINDS: tuple[Kind, ...] = ("fact", "entry", "statement")


@dataclass(frozen=True)
class Known:
    """A fact, a canonical entry, or a statement on a topic page."""

    standing: Standing
    value: str
    locator: str  # as packs cite it
    evidence: tuple[Quote, ...]
    sources: tuple[str, ...]
    field: str | None = None  # of an entry

    @property
    def ref(self) -> str:
        return self.standing.ref

    @property
    def active(self) -> bool:
        return self.standing.state == "active"

    @property
    def comparable(self) -> str:
        """The claim as a sentence to compare. An entry's value may be a bare word, so its key is its subject."""
        if self.field is None or len(self.value.split()) > 3:
            return self.value
        subject = self.field.partition(".")[2].translate(str.maketrans("._-", "   "))
        return f"The {subject} is {self.value}"


def known_claims(snapshot: Snapshot) -> dict[str, Known]:
    """Every claim by ref, in every state, as it was when first asked for."""

    def load() -> dict[str, Known]:
        refs = (standing.ref for kind in KINDS for standing in snapshot.ledger.of_kind(kind))
        return {ref: claim for ref in refs if (claim := known_claim(snapshot, ref))}

    return snapshot.memo("known claims", load)


def known_claim(snapshot: Snapshot, ref: str) -> Known | None:
    """The claim with this ref; None if its record cannot be read."""
    if fact := load_fact(snapshot, ref):
        return Known(fact.standing, fact.value, fact.locator, fact.evidence, fact.sources)
    if entry := load_entry(snapshot, ref):
        record = entry.record
        return Known(entry.standing, entry.value, entry.locator, entry.evidence, (record.source_ref,), record.field)
    if found := load_statement(snapshot, ref):
        return Known(found.standing, found.record.value, found.record.page, found.record.evidence, ())
    return None


def date_of(snapshot: Snapshot, ref: str) -> str:
    """When a claim or candidate was last said or, where no message tells, when it was approved or proposed."""
    if versions := versions_of(snapshot, ref):
        return quotes.last_said(snapshot, ref).get(ref, versions[0].created_at)
    if (claim := known_claim(snapshot, ref)) is None:
        return ""
    events = (sessions.event(snapshot, quote.event_id) for quote in claim.evidence if quote.event_id)
    approved = claim.standing.history[0].receipt.completed_at
    return max((event.at for event in events if event and event.at), default=approved)
