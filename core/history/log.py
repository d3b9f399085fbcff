"""The history of memory, from receipts. It holds no claim text."""

from collections import Counter

from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.ledger import undone_operations
from compound_memory.core.store.models import Receipt
from compound_memory.core.store.operation import is_undoable
from compound_memory.core.store.personal import joined
from compound_memory.core.store.results import Listing, LoggedOperation
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.visible import counted


def all_receipts(snapshot: Snapshot) -> dict[str, Receipt]:
    """Every receipt by id, oldest first. An operation that was both shared and personal has the shared half's id."""
    receipts = snapshot.ledger.receipts | snapshot.private_receipts()
    shared = {(one.operation_id, one.completed_at): name for name, one in receipts.items() if not one.is_personal}
    for name, own in list(receipts.items()):
        if own.is_personal and (other := shared.get((own.operation_id, own.completed_at))):
            receipts[other] = joined(receipts[other], receipts.pop(name))
    return dict(sorted(receipts.items(), key=lambda item: item[1].completed_at))


def log(snapshot: Snapshot, limit: int | None = None) -> Listing[LoggedOperation]:
    """The operations, newest first."""
    receipts = all_receipts(snapshot)
    undone = undone_operations(receipts.values())
    shared = {name for name, receipt in snapshot.ledger.receipts.items() if not receipt.is_personal}
    items = [
        logged(receipt_id, receipt, receipt_id in shared, receipt.operation_id in undone)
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
        "undoable": is_undoable(shared or receipt.is_personal, receipt.operation, receipt.details) and not undone,
    }


def _summary(receipt: Receipt) -> str:
    decided = Counter(decision["to"] for decision in receipt.details.get("decisions", ()))
    changed = Counter((change.kind, change.state) for change in receipt.changes)
    result = receipt.details.get("result", {})
    parts = [f"{number:,} {state}" for state, number in decided.items()]
    for (kind, state), number in changed.items():
        parts.append(f"{counted(number, kind, 'entries' if kind == 'entry' else '')} {state}")
    taken = {"message": result.get("messages"), "candidate": result.get("candidates")}
    parts += [counted(number, noun) for noun, number in taken.items() if number]
    return ", ".join(parts)
