"""Applying a confirmed draft. The caller holds the lock."""

import base64
import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store import catalog
from compound_memory.core.store.digests import digest, digest_json
from compound_memory.core.store.draft import Copy, Draft
from compound_memory.core.store.files import explain, flush_folders, replace_file, write_durably
from compound_memory.core.store.journal import Journal, JournalFile, Transaction
from compound_memory.core.store.models import Receipt, json_bytes
from compound_memory.core.store.paths import PURGE_JOURNAL, RECEIPTS
from compound_memory.core.store.personal import clone_name, halves_of, note_origin, personal_folder
from compound_memory.core.store.results import Progress
from compound_memory.core.store.tables import Connection, receipts

WRITERS = 4
FEW_FILES = 16


def commit(draft: Draft, receipt: Receipt, progress: Progress) -> tuple[str, Receipt]:
    """Apply all of the draft or none of it, and return the receipt with its id."""
    draft.close()
    if draft.fetch:
        draft.fetch(progress)
    if draft.is_personal:
        note_origin(draft.personal_root, draft.paths)
    last = receipt  # the one whose writing is the commit point
    if draft.is_shared and receipt.is_personal:
        last, own = halves_of(receipt)
        draft.write(_locator_of(draft, own), json_bytes(own.stored_json()))
    if draft.is_shared or receipt.is_personal:
        receipt_id, receipt_path = digest_json(last.stored_json()), _locator_of(draft, last)
    else:
        # A private receipt gains the results of its work, so its id cannot be its digest.
        earlier = len(draft.private_receipts(receipt.operation_id))
        receipt_id, receipt_path = digest(f"{receipt.operation_id} {receipt.completed_at} {earlier}"), None
    journal = _journal(draft, receipt_id, receipt_path)
    if receipt_path and draft.intent.erases:
        journal = _with_no_way_back(journal, draft, last)
    transaction = Transaction(draft.paths, draft.workspace.home, journal)
    try:
        transaction.begin()
        if journal.receipt:
            transaction.carry_out()
        elif receipt_path:
            _write_files(draft, transaction, progress)
            write_durably(transaction.receipt_file, json_bytes(last.stored_json()))
        else:
            _write_files(draft, transaction, progress)
            receipt = _commit_privately(draft, receipt_id, receipt, progress)
        transaction.finish()
    except BaseException as error:
        with suppress(OSError, sqlite3.Error, CompoundMemoryError):  # The next writer tries again.
            transaction.recover()
        if isinstance(error, OSError | sqlite3.DatabaseError) and transaction.committed():
            cause = explain(error)
            advice = "The operation has its receipt; running the same command again completes it."
            raise CompoundMemoryError(cause.code, f"{cause.message} {advice}") from error
        raise
    if receipt_path and draft.work:  # Its copies are kept by now, so the next sync finishes what a kill leaves.
        with catalog.transaction(draft.paths) as connection:
            receipt = _do_work(draft, connection, receipt, progress)
        draft.close()
    return receipt_id, receipt


def _locator_of(draft: Draft, receipt: Receipt) -> str:
    folder = personal_folder(clone_name(draft.paths), RECEIPTS) if receipt.is_personal else RECEIPTS
    return f"{folder}/{receipt.file_name()}"


def _journal(draft: Draft, receipt_id: str, receipt_path: str | None) -> Journal:
    files = []
    for write in draft.writes.values():
        replaced = write.before if write.content is not None else None  # Deletions wait for the receipt.
        before = None if replaced is None else base64.b64encode(replaced).decode()
        files.append(JournalFile(area=write.area, path=write.path, before=before, after=write.after))
    return Journal(
        checkout=draft.paths.checkout,
        root=str(draft.root),
        inode=draft.paths.private.stat().st_ino,
        receipt_id=receipt_id,
        receipt_path=receipt_path,
        files=files,
        statements=draft.statements if receipt_path else [],
        erases=draft.intent.erases,
        personal=draft.personal_root.name if draft.is_personal else "",
    )


def _with_no_way_back(journal: Journal, draft: Draft, receipt: Receipt) -> Journal:
    files = []
    for write in draft.writes.values():
        assert not isinstance(write.content, Copy), "a purge preserves nothing"
        content = None if write.content is None else base64.b64encode(write.content).decode()
        replaces = None if write.before is None else digest(write.before)
        files.append(
            JournalFile(area=write.area, path=write.path, after=write.after, replaces=replaces, content=content)
        )
    text = json_bytes(receipt.stored_json()).decode()
    return journal.model_copy(update={"schema_version": PURGE_JOURNAL, "files": files, "receipt": text})


def _write_files(draft: Draft, transaction: Transaction, progress: Progress) -> None:
    pairs = zip(draft.writes.values(), transaction.journal.files, strict=True)
    contents = {transaction.path_of(file): write.content for write, file in pairs if write.content is not None}

    def write(path: Path) -> None:
        content = contents[path]
        if isinstance(content, Copy) and content.compressed:
            from compound_memory.core.store.packing import packed

            replace_file(path, packed(content.chunks()))
        else:
            replace_file(path, content.chunks() if isinstance(content, Copy) else [content])

    # Hashing and flushing release the interpreter, so many files go faster side by side.
    pool = ThreadPoolExecutor(WRITERS)
    try:
        writing = pool.map(write, contents) if len(contents) > FEW_FILES else map(write, contents)
        for done, _ in enumerate(writing):
            progress(done, len(contents), "Writing files")
    finally:
        pool.shutdown(cancel_futures=True)
    flush_folders(contents)


def _commit_privately(draft: Draft, receipt_id: str, receipt: Receipt, progress: Progress) -> Receipt:
    with catalog.transaction(draft.paths) as connection:
        for statement, values in draft.statements:
            connection.execute(statement, values)
        receipt = _do_work(draft, connection, receipt, progress)
        receipts.add(connection, receipt_id, receipt.operation_id, json.dumps(receipt.to_json()))
    draft.close()
    return receipt


def _do_work(draft: Draft, connection: Connection, receipt: Receipt, progress: Progress) -> Receipt:
    """Do the draft's long private work, and return the receipt with its results."""
    draft.use_catalog(connection)
    if not draft.work:
        return receipt
    result = {**draft.report.result, **draft.work(connection, progress)}
    return receipt.model_copy(update={"details": receipt.details | {"result": result}})
