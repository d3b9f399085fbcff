"""Preview, exact confirmation and receipt: the one way in which anything changes."""

import re
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from typing import cast

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store import catalog
from compound_memory.core.store.commit import commit
from compound_memory.core.store.digests import PREFIX, digest_json, short
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.files import explain, plain_errors
from compound_memory.core.store.ledger import undone_operations
from compound_memory.core.store.locking import locked
from compound_memory.core.store.models import Receipt, receipt_file_name
from compound_memory.core.store.overrules import settle_overrules
from compound_memory.core.store.paths import RECEIPTS, SETTINGS
from compound_memory.core.store.receipt_keys import Details
from compound_memory.core.store.results import Preview, Progress, Result, ResultKeys, ShownReceipt
from compound_memory.core.store.settings import FORMAT, in_current_format
from compound_memory.core.store.sharing import ANY, ignore_warnings
from compound_memory.core.store.snapshot import snapshot_of
from compound_memory.core.store.workspace import Workspace

OPERATION_ID = re.compile(r"[0-9a-f]{8,64}")
# Begins a receipt's `request`. Releases 1.0 and 1.1 stored a bare digest, of a form that is no longer made.
REQUEST_FORM = "v2:"


class Operation:
    """A request that has not happened yet. `preview` writes nothing; `confirm` applies exactly what it showed."""

    def __init__(
        self,
        workspace: Workspace,
        planner: Callable[[Draft], object],
        *,
        request: object,  # as JSON
        reason: str | None,
        afterwards: Callable[[Workspace, Receipt], list[str]],
        annotate: Callable[[Draft], None] = lambda draft: None,  # adds to a preview what is no part of the plan
        advise: Callable[[Workspace, Receipt], list[str]] = lambda workspace, receipt: [],  # next steps, kept nowhere
        allow_flagged: bool = False,
    ) -> None:
        self._workspace = workspace
        self._planner = planner
        self._request = request
        self._reason = reason
        self._afterwards = afterwards
        self._annotate = annotate
        self._advise = advise
        self._allow_flagged = allow_flagged

    def allow_flagged(self) -> "Operation":
        """The same request, by a reviewer who overrules the content guards for the exact words that it approves."""
        return Operation(
            self._workspace,
            self._planner,
            request=self._request,
            reason=self._reason,
            afterwards=self._afterwards,
            annotate=self._annotate,
            advise=self._advise,
            allow_flagged=True,
        )

    def preview(self) -> Preview:
        """What would change. `operationId` is None when there is nothing to do."""
        with plain_errors(), closing(self._plan(Draft(self._workspace, self._reason))) as draft:
            operation_id = draft.operation_id()
            unshared = _unshared(draft)
            self._annotate(draft)
        report = draft.report
        count = len(report.steps) if report.count is None else report.count
        return {
            "schemaVersion": "compound-memory.preview.v1",
            "status": "preview",
            "operation": draft.intent.operation,
            "operationId": operation_id,
            "confirmationRequired": operation_id is not None,
            "duplicate": False,
            "count": count,
            "phrase": operation_id and f"apply {count} {short(operation_id, 4)}",
            "steps": report.steps,
            "notes": report.notes + unshared,
            "undoable": is_undoable(draft.is_shared or draft.is_personal, draft.intent.operation, draft.intent.details),
            **report.preview,
        }

    def confirm_typed(self, preview: Preview, typed: str, *, progress: Progress | None = None) -> Result:
        """Apply `preview` if a person typed its phrase."""
        if not preview["phrase"] or typed.lower().split() != preview["phrase"].split():
            raise CompoundMemoryError(
                "WRONG_PHRASE", f"That is not the phrase, so nothing changed. Type `{preview['phrase']}` to apply."
            )
        return self.confirm(preview["operationId"] or "", progress=progress)

    def confirm(self, operation_id: str, *, progress: Progress | None = None) -> Result:
        """Plan again under the lock, and apply only if the plan still has this id. Repeating it is harmless."""
        digits = operation_id.strip().removeprefix(PREFIX)
        if not OPERATION_ID.fullmatch(digits):
            raise _stale()
        wanted = PREFIX + digits
        if not self._workspace.paths.private.exists():
            with plain_errors():
                self._settle(wanted)  # A refusal must leave no private store behind.
        with locked(self._workspace):
            draft, earlier = self._settle(wanted)
            notes = _unshared(draft) if draft else []
            if draft and (kept := draft.set_aside_damaged_catalog()):
                notes.append(f"The private catalog was corrupt. It is kept as {kept}.")
            outcome = (*self._apply(draft, progress or _silent), draft.is_shared) if draft else earlier
            assert outcome is not None
            if draft is None and outcome[1].operation_id in self._undone():
                notes.append("It has been undone since. Preview again to apply it once more.")
            result = _result(*outcome, duplicate=draft is None, notes=notes + self._run_afterwards(outcome[1]))
            with suppress(OSError, sqlite3.DatabaseError, CompoundMemoryError):  # The operation stands.
                if draft and (advice := self._advise(self._workspace, outcome[1])):
                    result["nextActions"] = [*result.get("nextActions", ()), *advice]
            return result

    def _request_digest(self) -> str:
        return REQUEST_FORM + short(digest_json([self._request, self._allow_flagged]))

    def _plan(self, draft: Draft) -> Draft:
        catalog.probe(draft)
        draft.intent.allow_flagged = self._allow_flagged
        self._planner(draft)
        settle_overrules(draft)
        _raise_format(draft)
        return draft

    def _settle(self, wanted: str) -> tuple[Draft | None, tuple[str, Receipt, bool] | None]:
        """The draft to apply, or the receipt of having applied it before."""
        draft = Draft(self._workspace, self._reason, wanted)
        try:
            self._plan(draft)
        except CompoundMemoryError as refusal:
            has_moved_on = refusal.code in ("ILLEGAL_TRANSITION", "STALE_VERSION")
            if earlier := self._earlier(wanted, draft.intent.operation if has_moved_on else None):
                return None, earlier
            if has_moved_on:
                raise CompoundMemoryError("STALE_PREVIEW", f"The preview is stale. {refusal.message}") from None
            raise
        matches = (draft.operation_id() or "").startswith(wanted)
        if matches and draft.has_effect:
            return draft, None
        if earlier := self._earlier(wanted, None if draft.has_effect else draft.intent.operation):
            return None, earlier
        if matches:
            return draft, None
        raise _stale()

    def _earlier(self, wanted: str, spent: str | None) -> tuple[str, Receipt, bool] | None:
        """The receipt with this id, if it is this request's.

        `spent` names the operation if the request has nothing left to do. That stands in for a digest of the old form.
        """
        request = self._request_digest()
        with closing(snapshot_of(self._workspace)) as snapshot:
            for shared, receipts in ((False, snapshot.private_receipts(wanted)), (True, snapshot.ledger.receipts)):
                for receipt_id, receipt in receipts.items():
                    is_old = not receipt.request.startswith(REQUEST_FORM)
                    is_same = receipt.operation == spent if is_old else receipt.request == request
                    if is_same and receipt.operation_id.startswith(wanted):
                        return receipt_id, receipt, shared and not receipt.is_personal
        return None

    def _undone(self) -> set[str]:
        with closing(snapshot_of(self._workspace)) as snapshot:
            return undone_operations((snapshot.ledger.receipts | snapshot.private_receipts()).values())

    def _apply(self, draft: Draft, progress: Progress) -> tuple[str, Receipt]:
        details = draft.intent.details.copy()
        if draft.report.receipt:
            details["receipt"] = draft.report.receipt
        if draft.report.result:
            details["result"] = draft.report.result
        receipt = Receipt(
            operation_id=draft.operation_id() or "",
            operation=draft.intent.operation,
            request=self._request_digest(),
            reviewer=self._workspace.actor,
            agent=self._workspace.agent,
            reason=draft.intent.reason,
            completed_at=draft.now,
            changes=tuple(draft.changes),
            undoes=draft.intent.undoes,
            details=details,
        )
        try:
            return commit(draft, receipt, progress)
        except sqlite3.DatabaseError as error:
            if not catalog.is_corruption(error):
                raise
            draft.close()
            kept = catalog.set_aside(draft.paths)
            message = f"The private catalog was corrupt, and is kept as {kept}. Run `compound-memory repair`."
            raise CompoundMemoryError("CATALOG_CORRUPT", message) from error

    def _run_afterwards(self, receipt: Receipt) -> list[str]:
        """Refresh the views and return notes. A failure is only a note, since the operation stands."""
        try:
            return self._afterwards(self._workspace, receipt)
        except (OSError, sqlite3.DatabaseError) as error:
            return [f"The generated files were not refreshed. {explain(error).message}"]
        except CompoundMemoryError as error:
            return [f"The generated files were not refreshed. {error.message}"]


def _raise_format(draft: Draft) -> None:
    """A release that knows only the older format would misread the receipt, so it must refuse the store."""
    if draft.is_shared and draft.settings.format < FORMAT and (settings := draft.read(SETTINGS)):
        draft.write(SETTINGS, in_current_format(settings))
        draft.report.note(
            f"This raises `format` to {FORMAT} in {SETTINGS}; commit that too. Teammates and CI must then upgrade "
            "compound-memory, because releases up to 1.1 refuse it. Undo does not lower it."
        )


def _unshared(draft: Draft) -> list[str]:
    """The rules that keep what this writes out of git. `use` has already asked that of the whole memory."""
    if not draft.is_shared or draft.intent.operation == "use":
        return []
    written = [write.path for write in draft.writes.values() if write.area == "project" and write.content is not None]
    return ignore_warnings(draft.paths, [*written, f"{RECEIPTS}/{ANY}.json"])


def _result(receipt_id: str, receipt: Receipt, shared: bool, *, duplicate: bool, notes: list[str]) -> Result:
    keys = receipt.details.get("receipt", {})
    where = f"{RECEIPTS}/{receipt_file_name(receipt.operation_id, receipt_id)}" if shared else None
    body = {name: value for name, value in receipt.to_json().items() if name != "request"}
    body["details"] = {name: value for name, value in receipt.details.items() if name not in ("receipt", "result")}
    return {
        "schemaVersion": "aiwg.compound-memory.command.v1",
        "status": "ok",
        "operation": receipt.operation,
        "operationId": receipt.operation_id,
        "completedAt": receipt.completed_at,
        "duplicate": duplicate,
        "undoable": is_undoable(shared or receipt.is_personal, receipt.operation, receipt.details),
        "receipt": cast(ShownReceipt, {"receiptId": receipt_id, "path": where, "duplicate": duplicate} | body | keys),
        **receipt.details.get("result", ResultKeys()),
        "notes": notes,
    }


def is_undoable(shared: bool, operation: str, details: Details) -> bool:
    reversible = shared or "decisions" in details or "promotions" in details or operation == "undo"
    return reversible and operation not in ("purge", "use", "discard", "wiki-redact")


def _stale() -> CompoundMemoryError:
    return CompoundMemoryError(
        "STALE_PREVIEW",
        "That operation id is wrong or its preview is stale, so nothing changed. Preview again and confirm the new id.",
    )


def _silent(done: int, total: int, label: str) -> None:
    """Progress for callers who asked for none."""
