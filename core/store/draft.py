"""A plan in the making. Planners stage changes on a draft, and compose by sharing one."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Final

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.digests import PREFIX, digest, digest_json, read_chunks, short
from compound_memory.core.store.journal import Area, Statement
from compound_memory.core.store.models import ERASED, Change, Kind, Model, Receipt, State, json_bytes
from compound_memory.core.store.paths import PERSONAL, RECORD_PREFIXES, VIEWS, inside, is_personal
from compound_memory.core.store.personal import clone_name, personal_folder
from compound_memory.core.store.receipt_keys import Details, Meta
from compound_memory.core.store.results import IntakeCounts, PreviewKeys, Progress, ReceiptKeys, ResultKeys, Step
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import Connection
from compound_memory.core.text.scope import Scope

if TYPE_CHECKING:
    from compound_memory.core.store.workspace import Workspace


SHOWN_SKIPS = 10

MAX_REASON = 1024
EXTENT_DIGITS = 12
# The identity of a file that follows from the rest of the store. It is left out of the operation id.
DERIVED = "derived"

Work = Callable[[Connection, Progress], IntakeCounts]


def step(
    action: str, ref: str, *, before: str | None = None, after: str | None = None, note: str | None = None
) -> Step:
    before, after = before and redact(before), after and redact(after)
    return {"action": action, "ref": ref, "before": before, "after": after, "note": note}


@dataclass
class Report:
    steps: list[Step] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    patterned: list[tuple[Step, Scope]] = field(default_factory=list)  # the steps that set a scope with patterns
    count: int | None = None  # the number in the phrase, where that is not the number of steps
    # Keys added to the JSON. The last two are kept in the receipt, so that a repeated confirmation prints them too.
    preview: PreviewKeys = field(default_factory=lambda: PreviewKeys())
    receipt: ReceiptKeys = field(default_factory=lambda: ReceiptKeys())
    result: ResultKeys = field(default_factory=lambda: ResultKeys())

    def show(
        self, action: str, ref: str, *, before: str | None = None, after: str | None = None, note: str | None = None
    ) -> None:
        self.steps.append(step(action, ref, before=before, after=after, note=note))

    def note(self, *notes: str) -> None:
        self.notes += notes

    def skip(self, reasons: dict[str, str]) -> None:
        """Say which files the plan leaves out, and why."""
        self.preview["skipped"] = [{"path": path, "reason": reason} for path, reason in reasons.items()]
        self.notes += [f"Skipped: {reason}" for reason in list(reasons.values())[:SHOWN_SKIPS]]
        if len(reasons) > SHOWN_SKIPS:
            self.note(f"{len(reasons) - SHOWN_SKIPS:,} more files were skipped; --json lists them.")


@dataclass(frozen=True)
class Copy:
    """The first `length` bytes of a file too large to hold in memory."""

    source: Path
    length: int
    digest: str
    compressed: bool = False

    def chunks(self) -> Iterator[bytes]:
        hasher = hashlib.sha256()
        for chunk in read_chunks(self.source, 0, self.length):
            hasher.update(chunk)
            yield chunk
        if PREFIX + hasher.hexdigest() != self.digest:
            raise CompoundMemoryError("STALE_PREVIEW", f"{self.source.name} changed while it was read. Preview again.")


@dataclass(frozen=True)
class Write:
    area: Area
    path: str
    before: bytes | None
    content: bytes | Copy | None  # None deletes the file
    identity: str | None  # stands for the content in the operation id

    @property
    def after(self) -> str | None:
        if isinstance(self.content, Copy):
            return self.content.digest
        return None if self.content is None else digest(self.content)


@dataclass
class Intent:
    """What a plan is, beside the changes that it stages."""

    reason: str | None
    operation: str = ""
    details: Details = field(default_factory=lambda: Details())  # kept in the receipt, so never claim text
    basis: list[object] = field(default_factory=list)  # what else it read: a change to that makes the preview stale
    undoes: str | None = None
    erases: bool = False
    allow_flagged: bool = False  # The reviewer overrules the content guards for the words that the plan approves.
    # The bytes of growing files that the plan covers. The id ends in this number, so a preview need store nothing.
    extent: int | None = None


class Draft(Snapshot):
    """A snapshot with changes staged for one commit. `ledger` and `read` show what is staged; `rows` does not."""

    def __init__(self, workspace: "Workspace", reason: str | None = None, confirming: str | None = None) -> None:
        super().__init__(workspace)
        if reason and len(reason) > MAX_REASON:
            raise CompoundMemoryError("TOO_LONG", f"A reason has at most {MAX_REASON} characters. Shorten it.")
        self.confirming: Final = confirming
        self.intent: Final = Intent(redact(reason) if reason else None)
        self.report: Final = Report()
        self.changes: list[Change] = []
        self.writes: dict[tuple[Area, str], Write] = {}
        self.statements: list[Statement] = []
        # Long private work, run in the transaction that stores the receipt. What it returns joins the result.
        self.work: Work | None = None
        # Fills a cache outside the store, before anything is written. If it fails, nothing is.
        self.fetch: Callable[[Progress], None] | None = None

    @property
    def is_shared(self) -> bool:
        writes_shared = any(area == "project" and path not in VIEWS for area, path in self.writes)
        return writes_shared or not all(change.is_personal for change in self.changes)

    @property
    def is_personal(self) -> bool:
        """Whether it changes anything personal. It may be shared too."""
        return any(change.is_personal for change in self.changes) or any(area == "personal" for area, _ in self.writes)

    @property
    def has_effect(self) -> bool:
        return bool(self.changes or self.writes or self.statements or self.work or self.fetch)

    def operation_id(self) -> str | None:
        """The plan's digest; None when there is nothing to do. The clock is no part of it."""
        if not (self.has_effect or self.report.count):
            return None
        planned = [write for write in self.writes.values() if write.identity != DERIVED]
        writes = [
            (w.area, w.path, None if w.before is None else digest(w.before), w.identity or w.after) for w in planned
        ]
        changes = [change.to_json() for change in self.changes]
        intent, who = self.intent, [self.settings.workspace_id, self.workspace.actor, self.intent.reason]
        whole = digest_json([intent.operation, who, changes, writes, self.statements, intent.basis, intent.details])
        return whole if intent.extent is None else f"{whole[:-EXTENT_DIGITS]}{intent.extent:0{EXTENT_DIGITS}x}"

    def change(
        self,
        ref: str,
        kind: Kind,
        state: State,
        *,
        path: str | None = None,
        digest: str | None = None,
        replaced_by: str | None = None,
        meta: Meta | None = None,
    ) -> None:
        standing = self.ledger.standings.get(ref)
        change = Change(
            ref=ref,
            kind=kind,
            state=state,
            path=path,
            digest=digest,
            previous=standing.receipt_ids if standing else (),
            replaced_by=replaced_by,
            meta=meta or {},
        )
        if not change.is_personal:
            change = _naming_nothing_personal(change)
        self.changes.append(change)
        self.ledger.stage(self._pending, change)

    def restate(self, ref: str, state: State, *, replaced_by: str | None = None, meta: Meta | None = None) -> None:
        """Give an existing record a new state."""
        last = self.ledger.standings[ref].latest.change
        if last.meta.get("personal"):
            meta = (meta or Meta()) | {"personal": True}
        self.change(ref, last.kind, state, path=last.path, digest=last.digest, replaced_by=replaced_by, meta=meta)

    def put_record(
        self,
        folder: str,
        ref: str,
        kind: Kind,
        record: Model,
        *,
        state: State = "active",
        replaced_by: str | None = None,
        meta: Meta | None = None,
    ) -> None:
        """Write a record under a name made from its content, and vouch for it."""
        content = record.to_json()
        record_digest = digest_json(content)
        if is_personal(ref):
            folder = personal_folder(clone_name(self.paths), folder)
        path = f"{folder}/{short(record_digest, 24)}.json"
        if self.parsed(path)[0] != record_digest:
            self.write(path, json_bytes(content))
            self._records[path] = (record_digest, content)
        self.change(ref, kind, state, path=path, digest=record_digest, replaced_by=replaced_by, meta=meta)

    def erase_records(self, ref: str) -> None:
        """Blank, in place, every record ever written for `ref`. Deleting them would confuse git's rename detection."""
        for event in self.ledger.standings[ref].history:
            path = event.change.path
            if path and path.startswith(RECORD_PREFIXES) and self.read(path) is not None:
                self.write(path, json_bytes(ERASED))

    def write(self, path: str, content: bytes | None, *, area: Area = "project", identity: str | None = None) -> None:
        """Create, replace or (with None) delete a file. Writing what is already there stages nothing."""
        if path.startswith(PERSONAL):
            area = "personal"
            if self.personal_root.resolve().is_relative_to(self.root):
                raise CompoundMemoryError(
                    "UNSAFE_PATH",
                    f"Your own folder, {self.workspace.home}, is inside the project, where git would see personal "
                    "facts. Set COMPOUND_MEMORY_HOME to a folder outside it.",
                )
        earlier = self.writes.pop((area, path), None)
        before = earlier.before if earlier else self.read_area(area, path)
        if before != content:
            self.writes[area, path] = Write(area, path, before, content, identity)
        if area in ("project", "personal"):
            self._overlay[path] = content
            self._records.pop(path, None)

    def copy(self, path: str, source: Copy, *, area: Area) -> None:
        """Keep a byte-identical copy at a digest-addressed path."""
        target = inside(self.root if area == "project" else self.paths.private, path)
        if not target.exists():
            self.writes[area, path] = Write(area, path, None, source, None)

    def delete_private(self, path: str) -> None:
        """Delete a private file without reading it: raw transcripts can be very large."""
        self.writes["private", path] = Write("private", path, None, None, "deleted")

    def execute(self, statement: str, values: Sequence[object] = (), /) -> None:
        """Stage a change to the catalog, for the modules in `tables`."""
        self.statements.append((statement, list(values)))

    def read_area(self, area: Area, path: str) -> bytes | None:
        if area in ("project", "personal"):
            return self.read(path)
        if (staged := self.writes.get((area, path))) and not isinstance(staged.content, Copy):
            return staged.content
        file = inside(self.paths.private if area == "private" else self.workspace.home, path)
        return file.read_bytes() if file.is_file() else None

    @cached_property
    def _pending(self) -> Receipt:
        actor = self.workspace.actor
        return Receipt(operation_id="", operation="", request="", reviewer=actor, completed_at=self.now)


def _naming_nothing_personal(change: Change) -> Change:
    meta = change.meta.copy()
    if "conflictsWith" in meta:
        meta["conflictsWith"] = [ref for ref in meta["conflictsWith"] if not is_personal(ref)]
    successor = None if is_personal(change.replaced_by or "") else change.replaced_by
    return change.model_copy(update={"meta": meta, "replaced_by": successor})
