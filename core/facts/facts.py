"""Line facts as they are stored and read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.ledger import Standing, resolve
from compound_memory.core.store.models import Model, Quote, State
from compound_memory.core.store.paths import PERSONAL_HANDLE, is_personal
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import JsonObject

MAX_CHARACTERS = 500
LOCATOR_PREFIX = "line-memory:"
PULLED = "pull:"  # begins the source of a fact that `line pull` took from another project


class CodeAnchor(Model):
    kind: Literal["path", "symbol"]
    name: str = Field(min_length=1)
    path: str


class Declaration(Model):
    """An anchor to a value that the code declares."""

    kind: str
    name: str = Field(min_length=1)
    path: str
    value: str


class FactRecord(Model):
    schema_version: Literal["compound-memory.fact.v1"] = "compound-memory.fact.v1"
    handle: str
    value: str = Field(min_length=1)
    sources: tuple[str, ...] = ()
    evidence: tuple[Quote, ...] = ()
    anchors: tuple[CodeAnchor, ...] = ()
    declarations: tuple[Declaration, ...] | None = None  # None if it could name none, or nobody looked

    def to_json(self) -> JsonObject:
        return {key: value for key, value in super().to_json().items() if value or key != "declarations"}


@dataclass(frozen=True)
class Fact:
    """A fact's standing and records. Approving the same words again, on any branch, adds a record to it."""

    standing: Standing
    records: list[FactRecord]

    @property
    def handle(self) -> str:
        return self.standing.ref

    @property
    def locator(self) -> str:
        return LOCATOR_PREFIX + self.handle

    @property
    def state(self) -> State:
        return self.standing.state

    @property
    def value(self) -> str:
        return self.records[0].value

    @property
    def digest(self) -> str:
        return digest(self.value)

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(source for record in self.records for source in record.sources))

    @property
    def evidence(self) -> tuple[Quote, ...]:
        return tuple(dict.fromkeys(quote for record in self.records for quote in record.evidence))

    @property
    def is_pulled(self) -> bool:
        return any(source.startswith(PULLED) for source in self.sources)

    @property
    def anchors(self) -> list[dict[str, str]]:
        if self.is_pulled:  # It need not be about this project's code.
            return []
        record = self.records[0]
        return [anchor.to_json() for anchor in (*record.anchors, *(record.declarations or ()))]


def handle_for(value: str, personal: bool = False) -> str:
    """A handle in AIWG's form, made from the words, so that every branch gives one fact one handle."""
    h = short(digest(value), 32)
    start = PERSONAL_HANDLE + h[:6] if personal else f"lm_{h[:8]}"  # The team's history of the same words is apart.
    return f"{start}-{h[8:12]}-5{h[13:16]}-a{h[17:20]}-{h[20:]}"


def load_fact(snapshot: Snapshot, handle: str) -> Fact | None:
    standing = snapshot.ledger.standings.get(handle)
    if standing is None or standing.kind != "fact":
        return None
    records = [record for record in snapshot.records(standing, FactRecord) if record.handle == handle]
    return Fact(standing, records) if records else None


def is_pulled(snapshot: Snapshot, handle: str) -> bool:
    fact = load_fact(snapshot, handle)
    return fact is not None and fact.is_pulled


def load_facts(snapshot: Snapshot) -> list[Fact]:
    """Every fact that a receipt vouches for and that can be read, in any state, oldest first."""
    return [fact for standing in snapshot.ledger.of_kind("fact") if (fact := load_fact(snapshot, standing.ref))]


def team_facts(snapshot: Snapshot) -> list[Fact]:
    return [fact for fact in load_facts(snapshot) if not is_personal(fact.handle)]


def named_active_facts(snapshot: Snapshot, wanted: Iterable[str]) -> Iterator[Fact]:
    """Each fact that the user named, once. One that is not active is refused."""
    for handle in dict.fromkeys(resolve_handle(snapshot, name) for name in wanted):
        if (fact := load_fact(snapshot, handle)) is None or fact.state != "active":
            raise CompoundMemoryError("NOT_ACTIVE", f"{handle} is not an active fact. Add it again with `line add`.")
        yield fact


def resolve_handle(snapshot: Snapshot, wanted: str) -> str:
    handles = (standing.ref for standing in snapshot.ledger.of_kind("fact"))
    return resolve(wanted.removeprefix(LOCATOR_PREFIX), handles, "fact", "See `compound-memory line list --all`.")
