"""A reader's view of the store. It takes no lock, writes nothing and ignores what has no receipt yet."""

import os
import re
import sqlite3
import stat
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store import catalog
from compound_memory.core.store.digests import digest_json, timestamp
from compound_memory.core.store.files import explain
from compound_memory.core.store.journal import Journal, Statement, Transaction, read_journal
from compound_memory.core.store.ledger import Ledger, Standing
from compound_memory.core.store.models import Change, Model, Receipt
from compound_memory.core.store.paths import PERSONAL, RECEIPTS, SETTINGS, VIEWS, Paths, inside, personal_root
from compound_memory.core.store.personal import clones_under, personal_folder
from compound_memory.core.store.purged import escaped_purge, purged_names, quotes_purged
from compound_memory.core.store.settings import parse_settings
from compound_memory.core.store.sharing import sparse_warning
from compound_memory.core.store.stored_ledger import StoredLedger
from compound_memory.core.store.tables import Connection
from compound_memory.core.store.tables import receipts as receipt_table
from compound_memory.core.store.workspace import Workspace
from compound_memory.core.text.decoding import load_json

MAX_FILE_BYTES = 64 << 20

_PLAIN_NAME = re.compile(r"\w[\w.-]*")

T = TypeVar("T")
M = TypeVar("M", bound=Model)


class Snapshot:
    is_past = False  # whether it shows memory as of an earlier date

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.paths = workspace.paths
        self.paths.follow_move()
        self.root = workspace.root
        self.now = timestamp(workspace.clock())
        self.catalog_damaged = False
        # The statements of an operation that has its receipt and may not have reached the catalog yet.
        self._unfinished: list[Statement] = []
        self._overlay: dict[str, bytes | None] = {}
        self.has_unfinished_purge = False
        self.user_files: dict[str, bytes | None] = {}  # as recovery will leave them
        self._connection: Connection | None = None
        self._records: dict[str, tuple[str | None, object]] = {}
        self._memo: dict[object, Any] = {}
        self._look_past_journal()
        written = self.read(SETTINGS)
        self.is_set_up = written is not None
        self.settings = parse_settings(written)

    def require_set_up(self) -> None:
        if not self.is_set_up:
            self.refuse_if_left_out()
            raise CompoundMemoryError("NOT_SET_UP", f"{self.root} has no memory yet. Run `compound-memory use`.")

    def refuse_if_left_out(self) -> None:
        """Raise if a sparse checkout hides the team's memory, which setting up here would replace."""
        if not self.is_set_up and (cause := sparse_warning(self.paths)):
            raise CompoundMemoryError("NOT_SET_UP", cause)

    @cached_property
    def personal_root(self) -> Path:
        return personal_root(self.paths, self.workspace.home)

    @cached_property
    def personal_clones(self) -> dict[str, bool]:
        """The folders of `personal_root`, and whether each is read. None is where a clone could have written it."""
        is_trusted = not self.personal_root.resolve().is_relative_to(self.root)
        return clones_under(self.personal_root, self.paths) if is_trusted else {}

    def walk_with_personal(self, folder: str) -> list[str]:
        """The files of a folder of records or receipts, and those of its personal counterparts."""
        own = [personal_folder(clone, folder) for clone, is_read in self.personal_clones.items() if is_read]
        return [locator for name in (folder, *own) for locator in self.walk(name)]

    def memo(self, key: object, build: Callable[[], T]) -> T:
        if key not in self._memo:
            self._memo[key] = build()
        value: T = self._memo[key]
        return value

    def read(self, locator: str) -> bytes | None:
        """A file of the project, or None. Links, devices and oversized files are refused."""
        if locator in self._overlay:
            return self._overlay[locator]
        try:
            path = self._checked_path(locator)
            status = os.lstat(path)
            if not stat.S_ISREG(status.st_mode):
                raise CompoundMemoryError(
                    "UNSAFE_PATH", f"{locator} is a symbolic link or not a regular file. Move it away."
                )
            if status.st_size > MAX_FILE_BYTES:
                raise CompoundMemoryError("TOO_LARGE", f"{locator} is over {MAX_FILE_BYTES >> 20} MB. Split it.")
            with open(path, "rb", buffering=0) as stream:
                return stream.read()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise explain(error) from error

    def walk(self, folder: str, skip: Sequence[str] = ()) -> list[str]:
        """The sorted locators of the files below `folder`, less hidden ones and the folders in `skip`."""
        found, waiting = set(), [folder]
        self._inside(folder)
        while waiting:
            parent = waiting.pop()
            try:
                entries = [entry for entry in os.scandir(Path(*self._place(parent))) if not entry.name.startswith(".")]
            except (FileNotFoundError, NotADirectoryError):
                continue
            for entry in entries:
                locator = f"{parent}/{entry.name}"
                if not entry.is_dir(follow_symlinks=False):
                    found.add(locator)
                elif locator not in skip:
                    waiting.append(locator)
        skipped = tuple(f"{name}/" for name in skip)
        found |= {name for name in self._overlay if name.startswith(f"{folder}/") and not name.startswith(skipped)}
        return sorted(name for name in found if self._overlay.get(name, b"") is not None)

    @cached_property
    def ledger(self) -> Ledger:
        files, unreadable = {}, {}
        for locator in self.walk_with_personal(RECEIPTS):
            try:
                files[locator] = self.read(locator) or b""
            except CompoundMemoryError as error:
                unreadable[locator] = error.message
        return StoredLedger(files, unreadable)

    @cached_property
    def purged(self) -> frozenset[str]:
        return purged_names(self.ledger)

    def was_overtaken(self) -> bool:
        """Whether a writer may have been at work since the receipts were read."""
        if self.paths.journal.exists():
            return True
        now = snapshot_of(self.workspace).walk_with_personal(RECEIPTS)
        return len(now) != len(self.ledger.receipts) + len(self.ledger.unreadable)

    def private_receipts(self, operation_id: str | None = None) -> dict[str, Receipt]:
        bodies = receipt_table.bodies(self, operation_id or "")
        return {receipt_id: Receipt.model_validate_json(body) for receipt_id, body in bodies.items()}

    def parsed(self, path: str) -> tuple[str | None, object]:
        """A JSON file's digest and content, or (None, None) if it is missing or cannot be read."""
        if path not in self._records:
            try:
                content = load_json(self.read(path) or b"", path)
                self._records[path] = (digest_json(content), content)
            except CompoundMemoryError:
                self._records[path] = (None, None)
        return self._records[path]

    def validated(self, path: str, model: type[M]) -> M | None:
        """A JSON file as a `model`, vouched for or not; None if it is missing or is no such thing."""
        found, content = self.parsed(path)
        try:
            return None if found is None else self.memo((found, model), lambda: model.parse(content, "record"))
        except CompoundMemoryError:
            return None

    def record(self, change: Change, model: type[M]) -> M | None:
        """The record that `change` vouches for; None if it is missing, unreadable or no longer has that digest."""
        if change.path and self.parsed(change.path)[0] == change.digest and not quotes_purged(self, change):
            return self.validated(change.path, model)
        return None

    def records(self, standing: Standing, model: type[M]) -> list[M]:
        """Every readable record that was ever approved under this ref, the current one first.

        Empty if no head has one: an older record never stands in for one that was damaged or erased.
        """
        heads = [event for event in standing.heads if event.change.state == standing.state]
        if not any(self.record(event.change, model) for event in heads) or escaped_purge(self, standing):
            return []
        changes = {event.change.path: event.change for event in (*heads, *reversed(standing.history))}
        return [record for change in changes.values() if (record := self.record(change, model))]

    def rows(self, query: str, values: Sequence[object] = ()) -> list[sqlite3.Row]:
        """Query the catalog. A corrupt one reads as empty, so that shared memory still works."""
        try:
            if self._connection is None:
                self.use_catalog(catalog.open_for_reading(self.paths))
                self._finish_in_memory()
            assert self._connection is not None
            return self._connection.execute(query, values).fetchall()
        except sqlite3.DatabaseError as error:
            if self.catalog_damaged or not catalog.is_corruption(error):
                raise explain(error) from error
            self.mark_catalog_damaged()
            return self.rows(query, values)

    def require_catalog(self) -> None:
        """Raise if the catalog is corrupt, for a list that would otherwise pass it off as an empty one."""
        if self.catalog_damaged:
            raise CompoundMemoryError(
                "CATALOG_CORRUPT", "The private catalog is corrupt. Run `compound-memory repair`."
            )

    def mark_catalog_damaged(self) -> None:
        self.catalog_damaged = True
        self.use_catalog(catalog.empty())

    def set_aside_damaged_catalog(self) -> Path | None:
        """Move the catalog out of the way if it is corrupt. The caller holds the lock."""
        return catalog.set_aside(self.paths) if self.catalog_damaged else None

    def use_catalog(self, connection: Connection) -> None:
        self.close()
        self._connection = connection
        weakref.finalize(self, connection.close)

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _checked_path(self, locator: str) -> str:
        """The path of `locator`, checked for links. Each folder is checked once: it may hold thousands."""
        folder, _, name = locator.rpartition("/")
        if not folder or not _PLAIN_NAME.fullmatch(name):
            return os.fspath(self._inside(locator))
        return os.path.join(self.memo(("folder", folder), lambda: os.fspath(self._inside(folder))), name)

    def _inside(self, locator: str) -> Path:
        return inside(*self._place(locator))

    def _place(self, locator: str) -> tuple[Path, str]:
        return self.personal_root if locator.startswith(PERSONAL) else self.root, locator.removeprefix(PERSONAL)

    def _finish_in_memory(self) -> None:
        """Finish an interrupted operation on a copy of the catalog in memory, since readers never recover."""
        if self._unfinished and self._connection:
            copy = catalog.empty()
            self._connection.backup(copy)
            catalog.add_missing_tables(copy)
            self.use_catalog(copy)
            for statement, values in self._unfinished:
                copy.execute(statement, values)

    def _look_past_journal(self) -> None:
        try:
            journal = read_journal(self.paths)
        except (CompoundMemoryError, OSError):
            return  # Writers report a journal that cannot be read; reading goes on.
        if journal is None:
            return
        committed = bool(journal.receipt) or Transaction(self.paths, self.workspace.home, journal).committed()
        if committed:
            self._unfinished, self.has_unfinished_purge = journal.statements, journal.erases
        if not committed:
            self.user_files = {
                file.path: file.old_content() for file in journal.files if file.area == "user" and file.after
            }
        if journal.receipt:
            self._look_past_purge(journal)
            return
        if journal.receipt_path and not committed:
            self._overlay[journal.receipt_path] = None  # Should it land now, its records would still be hidden.
        areas = ("project", "personal") if journal.checkout == self.paths.checkout else ("personal",)
        for file in journal.files:
            if file.area in areas and committed == (file.after is None):
                self._overlay[file.path] = None if committed else file.old_content()

    def _look_past_purge(self, journal: Journal) -> None:
        """Read as if an interrupted purge had finished, so that its words are gone from every worktree."""
        here = Transaction(self.paths, self.workspace.home, journal.model_copy(update={"root": str(self.root)}))
        self._overlay[journal.receipt_path or ""] = (journal.receipt or "").encode()
        for file in journal.files:
            is_anothers = file.path in VIEWS and journal.checkout != self.paths.checkout
            with suppress(OSError, CompoundMemoryError):
                if file.area != "private" and not is_anothers and here.is_due(file):
                    (self.user_files if file.area == "user" else self._overlay)[file.path] = file.new_content()


class TeamSnapshot(Snapshot):
    """The store as a teammate has it, with no personal fact."""

    @cached_property
    def personal_clones(self) -> dict[str, bool]:
        return {}


class PinnedPaths(Paths):
    """Paths whose readers get `snapshot` in place of the store as it is, and keep what they derive in `folder`."""

    def __init__(self, snapshot: Snapshot, folder: Path) -> None:
        super().__init__(snapshot.root, folder, snapshot.paths.checkout, snapshot.paths.in_git)
        self.snapshot = snapshot


def snapshot_of(workspace: Workspace) -> Snapshot:
    """The store as it is now. It caches what it reads, so take a new one to see later changes."""
    return workspace.paths.snapshot if isinstance(workspace.paths, PinnedPaths) else Snapshot(workspace)
