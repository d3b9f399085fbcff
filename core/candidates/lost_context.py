"""Claims that release 1.0 took from a list without their heading or scope."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from compound_memory.core.candidates.known import KINDS, Known, known_claim
from compound_memory.core.documents.fact_lists import ListedFact, listed_facts
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.rules_search import find_rules_files
from compound_memory.core.evidence.sources import load_sources
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.digests import finding_id
from compound_memory.core.store.intake_paths import checked_file, locator_of, read_whole
from compound_memory.core.store.ledger import Event, Standing, undone_operations
from compound_memory.core.store.models import SCOPE_PREFIX, Quote
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.citations import cited_name
from compound_memory.core.text.claim_key import claim_key
from compound_memory.core.text.decoding import decode
from compound_memory.core.text.scope import Scope

if TYPE_CHECKING:
    from compound_memory.core.evidence.preserved_rules import PreservedDocument

LOST_CONTEXT = "lost-context"


@dataclass(frozen=True)
class Correction:
    origin: str
    text: str
    evidence: tuple[Quote, ...] = ()
    scope: Scope = Scope()  # noqa: RUF009 (it is frozen)


def corrections(snapshot: Snapshot) -> dict[str, list[Correction]]:
    """By ref, how each claim that lost its heading or scope reads in its file."""
    standings = (standing for kind in KINDS for standing in snapshot.ledger.of_kind(kind))
    claims = filter(None, (known_claim(snapshot, one.ref) for one in standings if _is_first_releases(snapshot, one)))
    return {claim.ref: readings for claim in claims if (readings := corrections_of(snapshot, claim))}


def corrections_of(snapshot: Snapshot, claim: Known) -> list[Correction]:
    """How a claim that lost its heading or scope reads in its file. One that stood in two lists has two readings."""
    if not _is_first_releases(snapshot, claim.standing):
        return []
    readings = [*_from_documents(snapshot, claim), *_from_lists(snapshot, claim)]
    # A scope that someone has set or cleared since is theirs.
    lacks_scope = claim.standing.kind == "fact" and SCOPE_PREFIX + claim.ref not in snapshot.ledger.standings
    if any(one.text == claim.value and not (one.scope and lacks_scope) for one in readings):
        return []
    return list({(one.text, one.scope): one for one in readings}.values())


def lost_its_heading(snapshot: Snapshot, claim: Known) -> bool:
    """Whether it is withheld: alone, its words may say the opposite of what was meant."""
    is_bare = any(one.text != claim.value for one in corrections_of(snapshot, claim))
    return is_bare and not is_dismissed(snapshot, claim.ref)


def is_dismissed(snapshot: Snapshot, ref: str) -> bool:
    return snapshot.ledger.state_of(finding_id(LOST_CONTEXT, (ref,), None)) == "active"


def without_headings(snapshot: Snapshot) -> list[str]:
    """The facts and entries that are withheld for having lost their heading. Statements are left to `check`."""
    claims = filter(None, (known_claim(snapshot, ref) for ref in corrections(snapshot)))
    return [claim.ref for claim in claims if claim.standing.kind != "statement" and lost_its_heading(snapshot, claim)]


def lists_of(snapshot: Snapshot, claim: Known) -> list[str]:
    """The files that `line add --from` may have taken a fact from: those that it cites, and the rules files."""
    receipt = claim.standing.history[0].receipt
    is_listed = receipt.operation == "line-add" and sum(change.kind == "fact" for change in receipt.changes[:3]) > 1
    if not (is_listed and _is_first_releases(snapshot, claim.standing)):
        return []
    rules_files = snapshot.memo(
        "rules files", lambda: [locator_of(snapshot.root, p) for p in find_rules_files(snapshot)]
    )
    names = dict.fromkeys([*map(cited_name, claim.sources), *filter(None, rules_files)])
    return [name for name in names if name.lower().endswith((".md", ".mdc", ".txt", "rules"))]


def still_stands(snapshot: Snapshot, event: Event) -> bool:
    """Whether nobody has undone it."""
    undone = snapshot.memo("undone operations", lambda: undone_operations(snapshot.ledger.receipts.values()))
    return event.receipt.operation_id not in undone


def _is_first_releases(snapshot: Snapshot, standing: Standing) -> bool:
    """Whether it is active on release 1.0's approval, and nobody has vouched for it with a later one."""
    if standing.state != "active" or not _by_first_release(standing.history[0]):
        return False
    later = (event for event in standing.history if not _by_first_release(event))
    return not any(event.receipt.operation == "vouch" and still_stands(snapshot, event) for event in later)


def _by_first_release(event: Event) -> bool:
    """No later one writes a receipt's empty fields."""
    return event.receipt.undoes is None and "undoes" in event.receipt.model_fields_set


def _from_documents(snapshot: Snapshot, claim: Known) -> Iterator[Correction]:
    """The corrections that a claim's quoted documents give. A reviewer's own rewording is left alone."""
    from compound_memory.core.candidates.document_harvest import claims_of, scope_of_document  # Slow to import.

    history = claim.standing.history
    if not any(str(event.change.meta.get("candidate")).endswith("@1") for event in history):
        return
    for quote in claim.evidence:
        for document in _documents(snapshot, quote.source) if quote.role == "document" else ():
            read = snapshot.memo(f"claims of {document.ref}", lambda: claims_of(document))  # noqa: B023
            overlapping = [one for one in read if one.start < quote.end and quote.start < one.end]
            words, scope = claim_key(claim.value), scope_of_document(snapshot, document, [])
            # Where an item is read in parts, the part that holds these words.
            for one in sorted(overlapping, key=lambda one: words not in claim_key(one.assertion))[:1]:
                is_whole = one.assertion == claim.value or all(claim_key(part) in words for part in one.context)
                evidence = quote.model_copy(
                    update={"quote": (document.text or "")[one.start : one.end], "start": one.start, "end": one.end}
                )
                yield Correction(document.origin, claim.value if is_whole else one.assertion, (evidence,), scope)


def _documents(snapshot: Snapshot, ref: str) -> list[PreservedDocument]:
    from compound_memory.core.evidence.preserved_rules import preserved_documents

    def load() -> list[PreservedDocument]:
        documents = preserved_documents(snapshot, [one for one in load_sources(snapshot) if one.ref == ref])
        return [one for one in documents if one.ref == ref and one.is_rules and one.text]

    return snapshot.memo(f"rules in {ref}", load)


def _from_lists(snapshot: Snapshot, claim: Known) -> Iterator[Correction]:
    for origin in lists_of(snapshot, claim):
        for fact in _listed(snapshot, origin).get(claim.value, ()):
            yield Correction(origin, fact.text)


def _listed(snapshot: Snapshot, origin: str) -> dict[str, list[ListedFact]]:
    def load() -> dict[str, list[ListedFact]]:
        try:
            text = redact(decode(read_whole(checked_file(snapshot.root, snapshot.root / origin))))
        except (CompoundMemoryError, OSError):
            return {}
        found: dict[str, list[ListedFact]] = {}
        for fact in listed_facts(text):
            found.setdefault(fact.words, []).append(fact)
        return found

    return snapshot.memo(f"facts listed in {origin}", load)
