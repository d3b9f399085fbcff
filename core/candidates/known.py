"""The claims that memory already holds, whichever owner holds them."""

from dataclasses import dataclass

from compound_memory.core.canonical.entries import load_entries
from compound_memory.core.line.facts import load_facts
from compound_memory.core.store.ledger import Standing
from compound_memory.core.store.models import Quote
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.wiki.statements import load_statements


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
        """An entry's value may be a bare word, so its key is its subject."""
        if self.field is None or len(self.value.split()) > 3:
            return self.value
        subject = self.field.partition(".")[2].translate(str.maketrans("._-", "   "))
        return f"The {subject} is {self.value}"


def known_claims(snapshot: Snapshot) -> dict[str, Known]:
    """By ref, in every state, as they were when first asked for."""

    def load() -> dict[str, Known]:
        claims = [Known(f.standing, f.value, f.locator, f.evidence, f.sources) for f in load_facts(snapshot)]
        claims += [
            Known(e.standing, e.value, e.locator, e.evidence, (e.record.source_ref,), e.record.field)
            for e in load_entries(snapshot)
        ]
        claims += [
            Known(s.standing, s.record.value, s.record.page, s.record.evidence, ()) for s in load_statements(snapshot)
        ]
        return {claim.ref: claim for claim in claims}

    return snapshot.memo("known claims", load)
