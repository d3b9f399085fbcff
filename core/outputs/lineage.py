"""The private index from sources to the outputs that drew on them.

Its outbox is derived, not stored: a registration that the index lacks is pending, whether a crash, a pull or AIWG
left it so.
"""

from collections.abc import Collection

from compound_memory.core.outputs.registrations import Output, OutputRecord, load_outputs
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.results import ReceiptKeys
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import lineage


def pending_outputs(snapshot: Snapshot) -> list[Output]:
    indexed = lineage.outputs(snapshot)
    return [output for output in load_outputs(snapshot) if output.state == "active" and output.ref not in indexed]


def index_output(draft: Draft, record: OutputRecord) -> None:
    pack = record.context_pack
    for source in (pack.id, *(source.ref for source in pack.sources)):
        lineage.add(draft, record.ref, source)


def replay(draft: Draft) -> list[Output]:
    pending = pending_outputs(draft)
    for output in pending:
        index_output(draft, output.record)
        draft.report.show("index output", output.ref, after="\n".join(output.source_refs) or None, note=output.locator)
    return pending


def plan_replay(draft: Draft) -> None:
    draft.intent.operation = "replay"
    pending = replay(draft)
    draft.report.preview |= {"schemaVersion": "aiwg.compound-memory.command.v1", "pending": len(pending)}
    receipts: list[ReceiptKeys] = [
        {"registrationId": output.record.registration_id, "outputLocator": output.locator} for output in pending
    ]
    draft.report.result |= {"completed": len(pending), "remaining": 0, "receipts": receipts}


def outputs_carrying(snapshot: Snapshot, sources: Collection[str]) -> list[Output]:
    """The registered outputs that drew on any of these locators or packs, pending ones included."""
    indexed = snapshot.memo("outputs by source", lambda: lineage.outputs_by_source(snapshot))
    refs = {ref for source in sources for ref in indexed.get(source, ())}
    for output in pending_outputs(snapshot):
        if any(source in sources for source in (output.record.context_pack.id, *output.source_refs)):
            refs.add(output.ref)
    return [output for output in load_outputs(snapshot) if output.ref in refs and output.state == "active"]
