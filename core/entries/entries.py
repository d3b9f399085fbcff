"""Canonical entries as they are stored and read."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Literal, cast

from pydantic import AfterValidator, Field

from compound_memory.core.entries.results import EntryFields, Target
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.digests import digest, digest_json, timestamp
from compound_memory.core.store.ledger import Standing, resolve
from compound_memory.core.store.models import Digest, Model, Quote, State
from compound_memory.core.store.snapshot import Snapshot

LOCATOR_PREFIX = "canonical:"
MAX_VALUE = 8192


def moment_of(text: str) -> str:
    """A date or date-time as a UTC timestamp. A plain date is the start of that day."""
    moment = datetime.fromisoformat(text)
    try:
        return timestamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except OverflowError:
        raise ValueError("the date is out of range") from None


def _checked_moment(text: str) -> str:
    try:
        normal = moment_of(text)
    except ValueError:
        raise ValueError("write a date like 2027-03-31 or a time like 2027-03-31T12:00:00Z") from None
    return text if text.endswith("Z") else normal  # Bundles keep the spelling that they came with.


Moment = Annotated[str, AfterValidator(_checked_moment)]


class Statement(Model):
    """What an entry says. Its id is the digest of these fields, in this order, as in AIWG."""

    target: Target
    key: str = Field(pattern=r"^[a-z0-9][a-z0-9._-]{0,127}$")
    value: str = Field(min_length=1, max_length=MAX_VALUE)
    source_ref: str = Field(min_length=1, max_length=512)
    source_digest: Digest | None = None
    scope: str = Field(default="project", min_length=1, max_length=128)
    classification: Literal["public", "internal"] = "internal"

    def statement_json(self) -> EntryFields:
        return cast(EntryFields, self.model_dump(mode="json", by_alias=True, include=set(Statement.model_fields)))

    def computed_id(self) -> str:
        return digest_json(self.statement_json(), sort_keys=False)

    @property
    def field(self) -> str:
        return f"{self.target}.{self.key}"


class EntryRecord(Statement):
    schema_version: Literal["compound-memory.entry.v1"] = "compound-memory.entry.v1"
    entry_id: Digest
    evidence: tuple[Quote, ...] = ()


class Disposition(Model):
    reviewer: str | None = None
    reason: str | None = None
    recorded_at: Moment


class Terms(Model):
    """How an entry was approved, kept in the receipt. Who, why and when are set only if that happened elsewhere."""

    review_at: Moment | None = None
    expires_at: Moment | None = None
    supersedes: str | None = None
    imported_from_workspace: str | None = None
    reviewer: str | None = None
    reason: str | None = None
    created_at: Moment | None = None


@dataclass(frozen=True)
class Entry:
    standing: Standing
    record: EntryRecord
    terms: Terms
    evidence: tuple[Quote, ...]

    @property
    def entry_id(self) -> str:
        return self.standing.ref

    @property
    def locator(self) -> str:
        return LOCATOR_PREFIX + self.entry_id

    @property
    def state(self) -> State:
        return self.standing.state

    @property
    def value(self) -> str:
        return self.record.value

    @property
    def digest(self) -> str:
        return digest(self.value)

    @property
    def expires_at(self) -> str | None:
        """The expiry as a timestamp that compares, as text, with any other of ours."""
        return self.terms.expires_at and moment_of(self.terms.expires_at)

    def is_expired(self, now: str) -> bool:
        return self.expires_at is not None and self.expires_at <= now

    def is_due(self, now: str) -> bool:
        return self.terms.review_at is not None and moment_of(self.terms.review_at) <= now


def load_entry(snapshot: Snapshot, entry_id: str) -> Entry | None:
    standing = snapshot.ledger.standings.get(entry_id)
    if standing is None or standing.kind != "entry":
        return None
    records = [record for record in snapshot.records(standing, EntryRecord) if record.entry_id == entry_id]
    try:
        terms = Terms.parse(standing.last_meta.get("terms") or {}, "terms")
    except CompoundMemoryError:
        return None
    evidence = tuple(dict.fromkeys(quote for record in records for quote in record.evidence))
    return Entry(standing, records[0], terms, evidence) if records else None


def load_entries(snapshot: Snapshot) -> list[Entry]:
    """Every entry that a receipt vouches for and that can be read, in any state, oldest first."""
    return [entry for standing in snapshot.ledger.of_kind("entry") if (entry := load_entry(snapshot, standing.ref))]


def active_by_field(snapshot: Snapshot) -> dict[str, list[Entry]]:
    """The active entries by field. More than one under a field is a conflict, from a merge or an import."""
    fields: dict[str, list[Entry]] = {}
    for entry in load_entries(snapshot):
        if entry.state == "active":
            fields.setdefault(entry.record.field, []).append(entry)
    return fields


def revision(snapshot: Snapshot) -> int:
    """The number of this checkout's receipts that changed an entry. An adoption counts for AIWG's revisions."""
    receipts = snapshot.ledger.mentioning('"entry"').values()
    counts = (r.details.get("revisions") for r in receipts if any(change.kind == "entry" for change in r.changes))
    return sum(count if isinstance(count, int) else 1 for count in counts)


def resolve_entry(snapshot: Snapshot, wanted: str) -> str:
    ids = (standing.ref for standing in snapshot.ledger.of_kind("entry"))
    hint = "See `compound-memory update --export`."
    return resolve(wanted.removeprefix(LOCATOR_PREFIX), ids, "entry", hint)
