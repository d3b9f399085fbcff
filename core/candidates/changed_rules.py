"""Claims whose words have changed in, or gone from, the document that they were approved from."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from compound_memory.core.candidates.known import Known
from compound_memory.core.candidates.lost_context import still_stands
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.sources import Source, document_text, load_sources
from compound_memory.core.facts.scopes import project_files
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.intake_paths import checked_file, has_private_name, is_private_file, read_whole
from compound_memory.core.store.models import Quote
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import decode

if TYPE_CHECKING:
    from compound_memory.core.candidates.document_revisions import Revision
    from compound_memory.core.candidates.extraction.document_outline import DocumentClaim

CHANGED_RULE, DELETED_RULE = "changed-rule", "deleted-rule"


@dataclass(frozen=True)
class Lapse:
    origin: str
    successors: tuple[DocumentClaim, ...]  # what the file says in its place; none if it was deleted

    @property
    def kind(self) -> str:
        return CHANGED_RULE if self.successors else DELETED_RULE


def lapse_of(snapshot: Snapshot, claim: Known) -> Lapse | None:
    """How a claim's files no longer say it: a change in any, or a deletion that leaves it no evidence."""
    lapses, is_supported = [], any(quote.role != "document" for quote in claim.evidence)
    for origin, quoted in quoted_files(snapshot, claim).items():
        found = [_lapse_in(snapshot, source, origin, claim.value, quote) for source, quote in quoted]
        if found[0] and all(found):
            lapses.append(found[0])
        else:
            is_supported = True
    changed = [lapse for lapse in lapses if lapse.successors]
    return next(iter(changed if changed or is_supported else lapses), None)


def is_private(snapshot: Snapshot, lapse: Lapse) -> bool:
    """Whether the changed file is private. Sharing one line of it was no choice to share the next."""
    return has_private_name(lapse.origin) or is_private_file(snapshot, lapse.origin)


def quoted_files(snapshot: Snapshot, claim: Known) -> dict[str, list[tuple[Source, Quote]]]:
    """The project's files that an active claim rests on, each with its quotes from there, the newest first."""
    found: dict[str, list[tuple[Source, Quote]]] = {}
    quotes = [quote for quote in claim.evidence if quote.role == "document"]
    if not quotes or not claim.active or _was_kept(snapshot, claim):
        return found
    sources = snapshot.memo("sources by ref", lambda: {one.ref: one for one in load_sources(snapshot)})
    for quote in quotes:
        if source := sources.get(quote.source):
            for origin in (source.origin, *source.other_origins):
                # Each teammate has another file of such a name.
                is_anothers = has_private_name(origin) and not source.private_path
                if ":" not in origin and not is_anothers:
                    found.setdefault(origin, []).append((source, quote))
    return found


def _was_kept(snapshot: Snapshot, claim: Known) -> bool:
    return any(
        event.change.meta.get("outlivesSource") and still_stands(snapshot, event) for event in claim.standing.history
    )


def _lapse_in(snapshot: Snapshot, source: Source, origin: str, value: str, quote: Quote) -> Lapse | None:
    revision = snapshot.memo(("revision", source.ref, origin), partial(_revision, snapshot, source, origin))
    successors = revision.successors(value, quote) if revision else None
    return None if successors is None else Lapse(origin, successors)


def _revision(snapshot: Snapshot, source: Source, origin: str) -> Revision | None:
    then, now = document_text(snapshot, source), _text_now(snapshot, source, origin)
    if then is None or now is None or then == now:
        return None
    # The extractor is slow to import, and most files have not changed.
    from compound_memory.core.candidates.document_revisions import Revision
    from compound_memory.core.evidence.preserved_rules import preserved_documents

    return Revision(replace(next(preserved_documents(snapshot, [source])), origin=origin), now)


def _text_now(snapshot: Snapshot, source: Source, origin: str) -> str | None:
    """A file's redacted text. Empty if it was deleted; None if it is unreadable or only this checkout lacks it."""
    if not os.path.lexists(snapshot.root / origin):
        return None if source.private_path or project_files(snapshot).is_left_out(origin) else ""
    try:
        return redact(decode(read_whole(checked_file(snapshot.root, snapshot.root / origin))))
    except (CompoundMemoryError, OSError):
        return None
