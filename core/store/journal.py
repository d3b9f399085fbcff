"""The journal that makes an operation all or nothing.

Order: journal, files, receipt (the commit point), catalog, deletions, journal removed. Before the receipt an
operation is rolled back, and after it rolled forward; both can be repeated.

A shared purge is never rolled back, and must not depend on a receipt that leaves with its branch. So its journal is
its commit point, and holds the new files and the receipt in place of the old files.
"""

import base64
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Literal

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store import catalog
from compound_memory.core.store.digests import digest, digest_file, line_end_digests
from compound_memory.core.store.files import TEMPORARY_SUFFIX, flush_folders, replace_file, temporary_of, write_durably
from compound_memory.core.store.git import ask_git
from compound_memory.core.store.models import Model, json_bytes
from compound_memory.core.store.paths import PERSONAL, SETTINGS, Paths, inside
from compound_memory.core.store.tables import receipts
from compound_memory.core.text.decoding import load_json

Area = Literal["project", "private", "user", "personal"]
Statement = tuple[str, list[Any]]


class JournalFile(Model):
    """A file that the operation writes (`after` is its digest) or deletes (`after` is None)."""

    area: Area
    path: str
    before: str | None = None  # base64 of a replaced file
    after: str | None = None
    # In a purge's journal: the digest of the file that it replaces, and base64 of the new one.
    replaces: str | None = None
    content: str | None = None

    def new_content(self) -> bytes | None:
        return None if self.content is None else base64.b64decode(self.content)

    def old_content(self) -> bytes | None:
        return None if self.before is None else base64.b64decode(self.before)


class Journal(Model):
    schema_version: Literal["compound-memory.journal.v1", "compound-memory.journal.v2"] = "compound-memory.journal.v1"
    checkout: str
    root: str
    inode: int  # of the private store, which a journal that came in an archive cannot know
    receipt_id: str
    receipt_path: str | None  # None: a private operation, whose receipt is a row in the catalog
    files: list[JournalFile]
    statements: list[Statement]
    erases: bool
    receipt: str | None = None  # the text of a purge's receipt; such a journal is of version 2
    personal: str = ""  # the name of the folder of personal facts, if it writes there


def read_journal(paths: Paths) -> Journal | None:
    try:
        data = paths.journal.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    try:
        journal = Journal.parse(load_json(data, "journal"), "journal")
    except CompoundMemoryError:
        raise _unusable(paths, "cannot be read") from None
    reaches_out = journal.checkout != paths.checkout or any(file.area == "user" for file in journal.files)
    reaches_out |= bool(journal.personal)
    if reaches_out and not paths.in_git and journal.inode != paths.private.stat().st_ino:
        raise _unusable(paths, "was not written here, and names files outside the project")
    return journal


def _unusable(paths: Paths, why: str) -> CompoundMemoryError:
    advice = "Move it away, then run `compound-memory check` to find what it left half done."
    return CompoundMemoryError("JOURNAL_MISMATCH", f"{paths.journal} {why}. {advice}")


def sweep(private: Path, keep: Path | None = None) -> None:
    """Delete the caches of every worktree, and what killed writers left. FTS5 keeps deleted words, so indexes go."""
    unwanted = [*private.glob("index-*"), *private.glob("told/*"), *private.rglob(f".*{TEMPORARY_SUFFIX}")]
    for path in unwanted:
        if path != keep:
            path.unlink(missing_ok=True)
    flush_folders(unwanted)


def _is_one_of(path: Path, digests: set[str | None]) -> bool:
    from compound_memory.core.store.packing import original_digest

    return digest_file(path) in digests or original_digest(path) in digests


class Transaction:
    """A journal, bound to the folders that it names."""

    def __init__(self, paths: Paths, home: Path, journal: Journal) -> None:
        self.paths = paths
        self.journal = journal
        # A project can be renamed between a crash and its recovery; another worktree is found by its path.
        root = paths.root if journal.checkout == paths.checkout else Path(journal.root)
        self.bases: dict[Area, Path] = {"project": root, "private": paths.private, "user": home}
        self.bases["personal"] = inside(home / "personal", journal.personal) if journal.personal else paths.private
        self._is_finished = False

    def path_of(self, file: JournalFile) -> Path:
        return inside(self.bases[file.area], file.path.removeprefix(PERSONAL))

    @property
    def receipt_file(self) -> Path:
        locator = self.journal.receipt_path or ""
        return self.path_of(JournalFile(area="personal" if locator.startswith(PERSONAL) else "project", path=locator))

    def begin(self) -> None:
        write_durably(self.paths.journal, json_bytes(self.journal.to_json()))

    def committed(self) -> bool:
        if self.journal.receipt:
            return self._is_finished or self.paths.journal.exists()
        if self.journal.receipt_path:
            return self.receipt_file.is_file()
        try:
            with closing(catalog.open_for_reading(self.paths)) as connection:
                return receipts.has(connection, self.journal.receipt_id)
        except sqlite3.DatabaseError as error:
            if catalog.is_corruption(error):
                return False
            raise

    def recover(self) -> None:
        if not self.committed():
            self._roll_back()
            return
        if self.journal.receipt and not self._has_written_receipt():
            self.carry_out()
        self.finish()

    def carry_out(self) -> None:
        """Write a purge's files, then its receipt. `check` reports a file that no longer has the expected text."""
        is_there = (self.bases["project"] / SETTINGS).is_file()  # Its worktree may have been removed.
        due = [file for file in self.journal.files if (is_there or file.area != "project") and self.is_due(file)]
        for file in due:
            if (content := file.new_content()) is None:
                self.path_of(file).unlink(missing_ok=True)
            else:
                replace_file(self.path_of(file), [content])
        flush_folders(map(self.path_of, due))
        if self.journal.receipt and (is_there or self.receipt_file.is_relative_to(self.bases["personal"])):
            write_durably(self.receipt_file, self.journal.receipt.encode())

    def is_due(self, file: JournalFile) -> bool:
        if file.area == "private" or file.replaces is None:
            return True
        path = self.path_of(file)
        return path.is_file() and file.replaces in line_end_digests(path.read_bytes())

    def _has_written_receipt(self) -> bool:
        """Whether the receipt is on disk, or was committed or stashed. A second would stand in git's way."""
        root, locator = self.bases["project"], self.journal.receipt_path or ""
        if self.receipt_file.is_file():
            return True
        return self.paths.in_git and bool(ask_git(root, "log", "--all", "--full-history", "-1", "--", locator))

    def finish(self) -> None:
        if self.journal.receipt_path and self.journal.statements:
            try:
                self._update_catalog()
            except sqlite3.DatabaseError as error:
                if not catalog.is_corruption(error):
                    raise
                catalog.set_aside(self.paths)
                self._update_catalog()
        deleted = [] if self.journal.receipt else [file for file in self.journal.files if file.after is None]
        unwanted = [self.path_of(file) for file in deleted]
        if self.journal.erases:
            catalog.vacuum(self.paths)
            sweep(self.paths.private)
            unwanted += self.paths.private.glob(catalog.SET_ASIDE_PATTERN)  # It cannot be edited.
            unwanted += (self.bases["project"] / ".aiwg").rglob(f".*{TEMPORARY_SUFFIX}")
        for path in unwanted:
            path.unlink(missing_ok=True)
        flush_folders(unwanted)
        self._prune_agent_folders()
        self._is_finished = True
        self._end()

    def _prune_agent_folders(self) -> None:
        """Remove the folders that unwiring an agent has left empty."""
        for file in self.journal.files:
            if file.area == "project" and file.after is None and not file.path.startswith(".aiwg/"):
                with suppress(OSError):
                    for folder in self.path_of(file).parents[: file.path.count("/")]:
                        folder.rmdir()

    def _update_catalog(self) -> None:
        with catalog.transaction(self.paths) as connection:
            for statement, values in self.journal.statements:
                connection.execute(statement, values)

    def _roll_back(self) -> None:
        written = [(file, self.path_of(file)) for file in self.journal.files if file.after and file.content is None]
        for file, path in written:
            old = file.old_content()
            if path.exists() and not _is_one_of(path, {file.after, None if old is None else digest(old)} - {None}):
                raise CompoundMemoryError(
                    "JOURNAL_MISMATCH",
                    f"An interrupted operation wrote {path}, which has changed since. "
                    "Move that file away, run the command again, then put your edits back.",
                )
        for file, path in written:
            temporary_of(path).unlink(missing_ok=True)
            old = file.old_content()
            if old is None:
                path.unlink(missing_ok=True)
            elif self.bases[file.area].is_dir():
                replace_file(path, [old])
        if self.journal.receipt_path:
            temporary_of(self.receipt_file).unlink(missing_ok=True)
        flush_folders(path for _, path in written)
        self._end()

    def _end(self) -> None:
        self.paths.journal.unlink(missing_ok=True)
        flush_folders([self.paths.journal])
