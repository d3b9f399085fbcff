"""Reading AIWG's line memory: the text, its sidecar, the configuration and leftover journals."""

import posixpath
import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import Field

from compound_memory.core.aiwg.baseline import Contents, mark
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.facts import handle_for
from compound_memory.core.guards.locators import is_protected
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.intake_paths import locator_of
from compound_memory.core.store.models import Model
from compound_memory.core.store.paths import LINE_SIDECAR, LINE_VIEW
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import JsonObject, decode, is_binary, load_json

CONFIG = ".aiwg/memory/line-memory.config.json"
JOURNALS = ".aiwg/memory/transactions"
SIDECAR_SCHEMA = "aiwg.line-memory.v1"

_HANDLE = re.compile(r"lm_[A-Za-z0-9-]{1,64}")
_CONFLICT_MARKER = re.compile(r"(?:<{7}|>{7}|\|{7})(?: |$)|={7}$")

Status = Literal["active", "pruned", "archived", "removed", "superseded", "revoked", "origin-unavailable"]


class Source(Model):
    ref: str | None = None
    reviewer: str | None = None
    reason: str | None = None
    recorded_at: str | None = None


class Retirement(Model):
    reviewer: str | None = None
    reason: str | None = None
    replacement: str | None = None
    recorded_at: str | None = None


class SidecarEntry(Model):
    value: str = Field(pattern=r"[^\s\x00\x1c-\x1f]")
    status: Status
    created_at: str | None = None
    updated_at: str | None = None
    last_accessed_at: str | None = None
    access_count: int = 0
    sources: tuple[Source, ...] = ()
    disposition: Retirement | None = None

    @property
    def refs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(redact(source.ref) for source in self.sources if source.ref))


class Configuration(Model):
    path: str = LINE_VIEW
    metadata_path: str = LINE_SIDECAR


class Journal(Model):
    schema_version: Literal["aiwg.line-memory.transaction.v1"]
    memory_content: str
    metadata_content: str


@dataclass(frozen=True)
class Pair:
    text: str
    sidecar: str
    journals: tuple[str, ...] = ()
    matched: bool = True  # False when a configuration has given one of the two files another partner


@dataclass
class LineMemory:
    """What a pair of files says, with each value in the form that a record would have."""

    lines: dict[str, None] | None = None  # an ordered set; None where there is no readable text
    entries: dict[str, SidecarEntry] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    redacted: set[str] = field(default_factory=set)

    def contents(self, pair: Pair, text: bytes | None, sidecar: bytes | None) -> dict[str, Contents]:
        items = {handle: signature(entry.status, entry.value, entry.refs) for handle, entry in self.entries.items()}
        lines = dict.fromkeys(map(mark, self.lines or ()), "active")
        return {pair.text: Contents(text, lines), pair.sidecar: Contents(sidecar, items)}

    def _clean(self, value: str) -> str:
        if (cleaned := clean(value)) != collapse(value):
            self.redacted.add(cleaned)
        return cleaned

    def read_text(self, data: bytes, name: str) -> None:
        if is_binary(data):
            self.faults[name] = f"{name} is not text."
            return
        lines = (line for line in decode(data).split("\n") if not _CONFLICT_MARKER.match(line))
        self.lines = dict.fromkeys(filter(None, map(self._clean, lines)))

    def read_sidecar(self, data: bytes, name: str) -> None:
        """Load the sidecar's entries. One that cannot be read does not cost the others their handles."""
        try:
            entries = entries_of(data, name, SIDECAR_SCHEMA)["entries"]
        except CompoundMemoryError as error:
            self.faults[name] = error.message
            return
        for number, (handle, written) in enumerate(entries.items(), 1):
            try:
                entry = SidecarEntry.parse(written, f"Entry {number} of {name}")
            except CompoundMemoryError as error:
                self.faults.setdefault(name, error.message)
                continue
            value = self._clean(entry.value)
            self.entries[handle if is_handle(handle) else handle_for(value)] = entry.model_copy(update={"value": value})


def collapse(value: str) -> str:
    """A value with its white space collapsed and accents composed, so that an editor's decomposing is no edit."""
    return unicodedata.normalize("NFC", " ".join(value.replace("\0", " ").split()))


def clean(value: str) -> str:
    return redact(collapse(value))


def is_handle(name: str) -> bool:
    return _HANDLE.fullmatch(name) is not None


def signature(status: str, value: str, refs: tuple[str, ...]) -> str:
    """What an entry is compared by. Recency is no part of it: AIWG changes that on every read."""
    words = "\n".join((value, *refs))
    return f"{status} {mark(words)}"


def entries_of(data: bytes, name: str, schema: str) -> JsonObject:
    """A store of AIWG's, checked as far as its schema and its table of entries."""
    content: Any = load_json(data, name)
    if not isinstance(content, dict) or content.get("schemaVersion") != schema:
        raise CompoundMemoryError("INVALID_FORMAT", f"{name} does not have the schema {schema}.")
    if not isinstance(content.get("entries"), dict):
        raise CompoundMemoryError("INVALID_FORMAT", f"{name} has no table of entries.")
    return content


def find_pairs(snapshot: Snapshot) -> tuple[list[Pair], list[str]]:
    """The configured files, if there are any, then the views; and what had to be left out."""
    journals, problems = [], []
    for locator in snapshot.walk(JOURNALS):
        try:
            _read_journal(snapshot, locator)
            journals.append(locator)
        except CompoundMemoryError as error:
            problems.append(f"{error.message} It was left as it is.")
    text, sidecar = LINE_VIEW, LINE_SIDECAR
    try:
        if (data := snapshot.read(CONFIG)) is not None:
            configured = Configuration.parse(load_json(decode(data), CONFIG), CONFIG)
            text, sidecar = _locator(snapshot, configured.path), _locator(snapshot, configured.metadata_path)
    except CompoundMemoryError as error:
        problems.append(f"{error.message} The facts were read from the default paths.")
    if (text, sidecar) == (LINE_VIEW, LINE_SIDECAR):
        return [Pair(text, sidecar, tuple(journals))], problems
    matched = text != LINE_VIEW and sidecar != LINE_SIDECAR
    return [Pair(text, sidecar, tuple(journals), matched), Pair(LINE_VIEW, LINE_SIDECAR, (), matched)], problems


def read_line_memory(pair: Pair, text: bytes | None, sidecar: bytes | None) -> LineMemory:
    memory = LineMemory()
    if text is not None:
        memory.read_text(text, pair.text)
    if sidecar is not None:
        memory.read_sidecar(sidecar, pair.sidecar)
    return memory


def apply_journals(snapshot: Snapshot, pair: Pair, memory: LineMemory) -> None:
    """Finish AIWG's interrupted writes, in memory. Lines typed into the text since then are kept."""
    for locator in pair.journals:
        journal = _read_journal(snapshot, locator)
        recorded = {entry.value for entry in memory.entries.values()}
        typed = dict.fromkeys(line for line in memory.lines or () if line not in recorded)
        memory.read_text(journal.memory_content.encode(), locator)
        memory.read_sidecar(journal.metadata_content.encode(), locator)
        memory.lines = (memory.lines or {}) | typed


def _read_journal(snapshot: Snapshot, locator: str) -> Journal:
    return Journal.parse(load_json(snapshot.read(locator) or b"", locator), locator)


def _locator(snapshot: Snapshot, configured: str) -> str:
    """A configured path as a locator. A clone brings the configuration, so only a plain project file will do."""
    plain = posixpath.normpath(configured.replace("\\", "/"))
    locator = None if "\0" in plain else locator_of(snapshot.root, snapshot.root / plain)
    if not locator or locator == "." or is_protected(locator):
        raise CompoundMemoryError("UNSAFE_PATH", f"{CONFIG} names a protected file, or one outside the project.")
    return locator
