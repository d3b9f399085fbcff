"""Adopting AIWG's output registrations: its index, and the outbox of those that it did not finish."""

from dataclasses import dataclass

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.secrets import redact
from compound_memory.core.outputs.lineage import index_output
from compound_memory.core.outputs.registrations import REF_PREFIX, OutputRecord
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.models import State
from compound_memory.core.store.paths import OUTPUTS
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import JsonObject, load_json

REGISTRATIONS = ".aiwg/memory/output-registration"
_SCHEMA = "aiwg.output-registration.v1"


@dataclass(frozen=True)
class Registration:
    record: OutputRecord
    pending: bool
    redacted: bool


def ref_of(locator: str) -> str:
    """The ref of the registration that a file belongs to. AIWG names each of its files by its id."""
    return REF_PREFIX + locator.rpartition("/")[2].removeprefix("sha256_")[:24]


def unadopted_outputs(snapshot: Snapshot) -> tuple[list[Registration], list[str]]:
    """The registrations that no receipt knows, and why each of the other files cannot be read."""
    found, problems = {}, []
    for folder in ("index", "outbox"):  # One that is in both was not finished, so the outbox wins.
        for locator in snapshot.walk(f"{REGISTRATIONS}/{folder}"):
            if not locator.endswith(".json") or ref_of(locator) in snapshot.ledger.standings:
                continue
            try:
                registration = _read(snapshot, locator, pending=folder == "outbox")
            except CompoundMemoryError as error:
                problems.append(f"{error.message} It was left as it is.")
                continue
            if registration.record.ref not in snapshot.ledger.standings:
                found[registration.record.ref] = registration
    return list(found.values()), problems


def adopt_outputs(draft: Draft) -> None:
    found, problems = unadopted_outputs(draft)
    draft.report.notes += problems
    successors = {name: item.record.ref for item in found for name in item.record.supersedes}
    for item in found:
        record = item.record
        successor = successors.get(record.registration_id)
        state: State = "superseded" if successor else "active"
        draft.put_record(OUTPUTS, record.ref, "output", record, state=state, replaced_by=successor)
        if not item.pending:
            index_output(draft, record)
        note = "pending until `maintain` replays it" if item.pending else "lineage as AIWG recorded it"
        draft.report.show("adopt output", record.ref, note=f"{record.output.locator}, {note}")
        if item.redacted:
            draft.report.note(f"{record.ref} held a secret, which is redacted. Revoke it where it was issued.")


def _read(snapshot: Snapshot, locator: str, *, pending: bool) -> Registration:
    content = load_json(snapshot.read(locator) or b"", locator)
    written = content.get("registration") if pending and isinstance(content, dict) else content
    if not isinstance(written, dict) or written.get("schemaVersion") != _SCHEMA:
        raise CompoundMemoryError("INVALID_FORMAT", f"{locator} holds no registration of the schema {_SCHEMA}.")
    kept: JsonObject = {
        name: value for name, value in written.items() if name not in ("schemaVersion", "lineageVerified")
    }
    cleaned = _redacted(kept)
    return Registration(OutputRecord.parse(cleaned, locator), pending, cleaned != kept)


def _redacted(value: object) -> object:
    if isinstance(value, dict):
        return {name: _redacted(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_redacted, value))
    return redact(value) if isinstance(value, str) else value
