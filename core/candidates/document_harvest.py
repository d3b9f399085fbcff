"""Drawing pending candidates from preserved documents, each with the scope of its rules file."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from compound_memory.core.candidates.collector import Collector, Offer
from compound_memory.core.candidates.extraction.documents import (
    DocumentClaim,
    document_claims,
    skipped_blocks,
    why_no_claims,
)
from compound_memory.core.documents.rule_scopes import rule_fields, rule_scope
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.preserved_rules import PreservedDocument
from compound_memory.core.facts.scopes import checked_scope
from compound_memory.core.store.models import Quote
from compound_memory.core.store.results import UnreadSource
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.scope import Scope

OUTPUT_DISCOUNT = 0.6
NAMED_DOCUMENTS = 3


@dataclass
class DocumentReport:
    unread: list[UnreadSource] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def harvest_documents(collector: Collector, documents: Iterable[PreservedDocument]) -> DocumentReport:
    """Offer the claims of these documents. The report's notes say why one gave nothing."""
    report, silent = DocumentReport(), dict[str, list[str]]()
    for document in documents:
        if document.text is None:
            message = "It is not text, or its copy is missing or altered."
            report.unread.append({"source": document.origin, "message": message})
            continue
        claims = claims_of(document)
        if document.is_rules:
            report.notes += skipped_blocks(document.origin, document.text)
        scope = scope_of_document(collector.snapshot, document, report.notes)
        results = Counter(_offer(collector, document.ref, document.text, claims, "document", scope))
        if not claims:
            reason = why_no_claims(document.origin, document.text, is_imported=document.is_rules)
            silent.setdefault(reason, []).append(document.origin)
        elif not results["new"]:
            silent.setdefault("all that it says is already waiting, decided or in memory", []).append(document.origin)
    report.notes += [f"Nothing new from {_named(origins)}: {reason}." for reason, origins in silent.items()]
    return report


def harvest_output(collector: Collector, ref: str, name: str, text: str) -> None:
    """Offer the claims of a registered output as the assistant's, since they may come from our own pack."""
    claims = [
        one._replace(confidence=round(one.confidence * OUTPUT_DISCOUNT, 2)) for one in document_claims(name, text)
    ]
    list(_offer(collector, ref, text, claims, "assistant", Scope()))


def claims_of(document: PreservedDocument) -> list[DocumentClaim]:
    return document_claims(document.origin, document.text or "", is_imported=document.is_rules)


def scope_of_document(snapshot: Snapshot, document: PreservedDocument, notes: list[str]) -> Scope:
    """The scope that a rules file gives its rules. `notes` gains what could not be used."""
    if document.folder is None:
        return Scope()
    given, unusable = rule_scope(document.folder, document.inherited | rule_fields(document.text or ""))
    notes += [f"{document.origin}: {fault}, so it is left out of the scope." for fault in unusable]
    try:
        return checked_scope(snapshot.root, given)
    except CompoundMemoryError as error:
        notes.append(f"The rules of {document.origin} have no scope. {error.message}")
        return Scope()


def _offer(
    collector: Collector, ref: str, text: str, claims: list[DocumentClaim], role: str, scope: Scope
) -> Iterator[str]:
    for claim in claims:
        quote = Quote(source=ref, role=role, quote=text[claim.start : claim.end], start=claim.start, end=claim.end)
        offer = Offer(claim.assertion, claim.type, claim.confidence, role, "document", [quote], applies=scope)
        yield collector.offer(offer).result


def _named(origins: list[str]) -> str:
    more = len(origins) - NAMED_DOCUMENTS
    named = ", ".join(origins[:NAMED_DOCUMENTS])
    return f"{named} and {more:,} more" if more > 0 else named
