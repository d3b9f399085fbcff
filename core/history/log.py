"""The history of memory, from receipts. It holds no claim text."""

from collections import Counter

from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.ledger import undone_operations
from compound_memory.core.store.models import Receipt
from compound_memory.core.store.operation import is_undoable
from compound_memory.core.store.results import Listing, LoggedOperation
from compound_memory.core.store.snapshot import Snapshot


def all_receipts(snapshot: Snapshot) -> dict[str, Receipt]:
    """The shared and the private receipts by id, oldest first."""
    receipts = snapshot.ledger.receipts | snapshot.private_receipts()
    return dict(sorted(receipts.items(), key=lambda item: item[1].completed_at))


def log(snapshot: Snapshot, limit: int | None = None) -> Listing[LoggedOperation]:
    """The operations, newest first."""
    receipts = all_receipts(snapshot)
    undone = undone_operations(receipts.values())
    items = [
        logged(receipt_id, receipt, receipt_id in snapshot.ledger.receipts, receipt.operation_id in undone)
        for receipt_id, receipt in list(reversed(receipts.items()))[:limit]
    ]
    return {"schemaVersion": "compound-memory.log.v1", "items": items, "total": len(receipts)}


def logged(receipt_id: str, receipt: Receipt, shared: bool, undone: bool = False) -> LoggedOperation:
    return {
        "operationId": receipt.operation_id,
        "receiptId": receipt_id,
        "operation": receipt.operation,
        "reviewer": receipt.reviewer,
        "agent": receipt.agent,
        "reason": receipt.reason and redact(receipt.reason),
        "completedAt": receipt.completed_at,
        "shared": shared,
        "summary": _summary(receipt),
        "changes": [
            {"ref": change.ref, "kind": change.kind, "state": change.state, "replacedBy": change.replaced_by}
            for change in receipt.changes
        ],
        "decisions": list(receipt.details.get("decisions", ())),
        "promotions": receipt.details.get("promotions", []),
        "pagesIndexed": receipt.details.get("pagesIndexed"),
        "undoes": receipt.undoes,
        "undone": undone,
        "undoable": is_undoable(shared, receipt.operation, receipt.details) and not undone,
    }


def _summary(receipt: Receipt) -> str:
    counts = Counter(f"{decision['to']}" for decision in receipt.details.get("decisions", ()))
    counts.update(f"{change.kind} {change.state}" for change in receipt.changes)
    result = receipt.details.get("result", {})
    counts.update({name: result[name] for name in ("messages", "candidates") if result.get(name)})
    return ", ".join(f"{number:,} {what}" for what, number in counts.items())
