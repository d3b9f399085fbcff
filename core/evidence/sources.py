"""Preserved sources. Documents are shared; transcripts, private files and those with a secret are not."""

from dataclasses import dataclass
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.locators import safe_name
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.paths import RAW, inside
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import sessions, sources
from compound_memory.core.text.decoding import decode, is_binary

MAX_TRANSCRIPT_BYTES = 8 << 30
PRIVATE_PREFIX = "private:"
TRANSCRIPTS = "raw"
DOCUMENTS = "documents"
SESSIONS_ROUTE = "sessions"
WIKI_ROUTE = "llm-wiki"


@dataclass(frozen=True)
class Source:
    ref: str  # the raw copy's locator, or "private:" and its place in the private store
    origin: str
    digest: str
    route: str
    other_origins: tuple[str, ...] = ()  # of a rules file that stands in several places

    @property
    def private_path(self) -> str | None:
        return self.ref.removeprefix(PRIVATE_PREFIX) if self.ref.startswith(PRIVATE_PREFIX) else None


def transcript_format(path: Path) -> str | None:
    from compound_memory.core.evidence.transcripts.reading import detect

    if path.stat().st_size > MAX_TRANSCRIPT_BYTES:
        raise CompoundMemoryError("TOO_LARGE", f"{path} is over {MAX_TRANSCRIPT_BYTES >> 30} GB. Split it.")
    return detect(path)


def raw_name(content_digest: str, path: Path) -> str:
    return f"{short(content_digest)}-{safe_name(redact(path.name))}"


def load_sources(snapshot: Snapshot) -> list[Source]:
    shared = [
        Source(
            standing.ref,
            str(standing.last_meta.get("origin")),
            standing.latest.change.digest or "",
            WIKI_ROUTE,
            tuple(map(str, standing.last_meta.get("otherOrigins") or ())),
        )
        for standing in snapshot.ledger.of_kind("source")
        if standing.state == "active" and standing.ref.startswith(f"{RAW}/")
    ]
    rows = sources.listed(snapshot)
    return shared + [Source(PRIVATE_PREFIX + row["raw"], row["origin"], row["digest"], row["route"]) for row in rows]


def document_text(snapshot: Snapshot, source: Source) -> str | None:
    """A document's redacted text; None if it is not text, or its copy is gone or was altered."""
    if source.private_path:
        path = inside(snapshot.paths.private, source.private_path)
        data = path.read_bytes() if path.is_file() else None
    else:
        data = snapshot.read(source.ref)
    return None if data is None or digest(data) != source.digest or is_binary(data) else redact(decode(data))


def tombstones(snapshot: Snapshot) -> set[str]:
    """The sessions, messages and digests that were purged. Receipts keep the first and last if the catalog is lost."""

    def load() -> set[str]:
        receipts = snapshot.ledger.receipts.values()
        shared = {str(ref) for receipt in receipts for ref in receipt.details.get("tombstones", ())}
        return shared | sessions.tombstones(snapshot)

    return snapshot.memo("tombstones", load)


def unclaimed_copies(snapshot: Snapshot) -> list[str]:
    """Private copies that the catalog does not know: what is left to rebuild after it was lost."""
    known = {row["raw"] for row in sources.listed(snapshot)}
    if snapshot.paths.journal.exists():
        return []  # An operation is writing its copies, or will be rolled back.
    found = [
        f"{folder}/{path.name}"
        for folder in (TRANSCRIPTS, DOCUMENTS)
        for path in (snapshot.paths.private / folder).glob("[0-9a-f]*")
    ]
    return sorted(raw for raw in found if raw not in known and raw.removesuffix("-wal") not in known)
