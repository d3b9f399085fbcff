"""Finding what someone else changed in line memory's files. A file that is only behind has no edits."""

from dataclasses import dataclass, field, replace

from compound_memory.core.aiwg.baseline import Baseline, Contents, Seen, mark
from compound_memory.core.aiwg.line_files import (
    LineMemory,
    Pair,
    SidecarEntry,
    apply_journals,
    clean,
    read_line_memory,
    signature,
)
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.facts import Fact, handle_for, team_facts
from compound_memory.core.store.models import State
from compound_memory.core.store.snapshot import Snapshot

# AIWG keeps a line in the text in both.
_LISTED = ("active", "origin-unavailable")


@dataclass(frozen=True)
class FactEdit:
    handle: str
    value: str
    state: State
    entry: SidecarEntry | None = None  # None: a line was typed or deleted


@dataclass(frozen=True)
class LineInspection:
    edits: list[FactEdit] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)
    contents: dict[str, Contents] = field(default_factory=dict)
    redacted: set[str] = field(default_factory=set)


def inspect_lines(snapshot: Snapshot, baseline: Baseline, pair: Pair) -> LineInspection:
    """The edits made to a pair of line files. If they are as we left them, no record is read."""
    files = {}
    for locator in (pair.text, pair.sidecar):
        try:
            files[locator] = snapshot.read(locator)
        except CompoundMemoryError as error:
            return LineInspection(faults={locator: error.message})
    text, sidecar = files[pair.text], files[pair.sidecar]
    seen_text, seen_sidecar = baseline.of(pair.text), baseline.of(pair.sidecar)
    sidecar_is_old = seen_sidecar.knows(sidecar) and not seen_sidecar.is_latest(sidecar)
    # Deleting the newest line also gives an earlier text, but leaves the latest sidecar beside it.
    text_is_old = seen_text.knows(text) and (sidecar_is_old or (sidecar is None and not seen_sidecar.is_latest(None)))
    text_is_ours = not pair.journals and (text is None or seen_text.is_latest(text) or text_is_old)
    sidecar_is_ours = not pair.journals and (sidecar is None or seen_sidecar.knows(sidecar))
    if text_is_ours and sidecar_is_ours:
        return LineInspection()
    memory = read_line_memory(pair, text, sidecar)
    contents = memory.contents(pair, text, sidecar)
    apply_journals(snapshot, pair, memory)
    comparison = _Comparison(snapshot, memory)
    if not sidecar_is_ours:
        comparison.compare_entries(seen_sidecar)
    if not text_is_ours and memory.lines is not None:
        written = set(seen_text.items) if seen_text.versions and not sidecar_is_old else None
        comparison.compare_added_lines(written)
        if written is None and pair.matched:
            written = {mark(entry.value) for entry in memory.entries.values() if entry.status == "active"}
        if written and not _made_afresh(memory, written, seen_sidecar):
            comparison.compare_deleted_lines(written)
    faults = {name: fault for name, fault in memory.faults.items() if not baseline.of(name).knows(files.get(name))}
    return LineInspection(comparison.in_order(), faults, contents, memory.redacted)


def _made_afresh(memory: LineMemory, written: set[str], seen_sidecar: Seen) -> bool:
    """Whether both views were missing and someone began new ones, so the lines they lack were not deleted."""
    shares_a_line = not written.isdisjoint(map(mark, memory.lines or ()))
    return bool(seen_sidecar.items) and not shares_a_line and seen_sidecar.items.keys().isdisjoint(memory.entries)


class _Comparison:
    def __init__(self, snapshot: Snapshot, memory: LineMemory) -> None:
        self.standings = snapshot.ledger.standings
        self.memory = memory
        self.facts = {fact.handle: fact for fact in team_facts(snapshot)}
        self.values = {handle: clean(fact.value) for handle, fact in self.facts.items()}
        active_last = sorted(self.facts.values(), key=lambda fact: fact.state == "active")
        self.by_value = {self.values[fact.handle]: fact for fact in active_last}
        self.edits: dict[str, FactEdit] = {}

    def compare_entries(self, seen: Seen) -> None:
        for handle, entry in self.memory.entries.items():
            before, fact = seen.items.get(handle), self.facts.get(handle)
            if before == signature(entry.status, entry.value, entry.refs):
                continue
            if handle not in self.standings:
                self._add(FactEdit(handle, entry.value, self._state_of_new(entry), entry))
            elif fact is None:
                continue  # Its record was erased, and a view does not bring it back.
            elif self.values[handle] == entry.value:
                self._compare_known(fact, entry, before)
            elif entry.value not in self.by_value:  # New words are a new fact, which nobody approved yet.
                self._add(FactEdit(handle_for(entry.value), entry.value, self._state_of_new(entry)))

    def compare_added_lines(self, written: set[str] | None) -> None:
        listed = {entry.value for entry in self.memory.entries.values() if entry.status in _LISTED}
        edited = {edit.value: edit for edit in sorted(self.edits.values(), key=lambda edit: edit.state in _LISTED)}
        for line in self.memory.lines or ():
            fact, edit = self.by_value.get(line), edited.get(line)
            if (written is not None and mark(line) in written) or (fact and fact.state == "active"):
                continue
            if edit:
                if edit.state not in _LISTED:
                    self._add(replace(edit, state="active"))
            elif fact:
                # With no baseline, a retired fact's line may be left from when it was active.
                if written is not None:
                    self._add(FactEdit(fact.handle, line, "active"))
            elif line not in listed and (written is not None or handle_for(line) not in self.standings):
                self._add(FactEdit(handle_for(line), line, "active"))

    def compare_deleted_lines(self, written: set[str]) -> None:
        for handle, value in self.values.items():
            gone = mark(value) in written and value not in (self.memory.lines or ())
            edit = self.edits.get(handle)
            if gone and self.facts[handle].state == "active" and (edit is None or edit.state == "active"):
                self._add(FactEdit(handle, value, "archived"))

    def in_order(self) -> list[FactEdit]:
        """The edits in the order of the text, which is AIWG's order of recency."""
        places = {line: number for number, line in enumerate(self.memory.lines or ())}
        return sorted(self.edits.values(), key=lambda edit: places.get(edit.value, -1))

    def _compare_known(self, fact: Fact, entry: SidecarEntry, before: str | None) -> None:
        if before:
            restated = entry.status != before.partition(" ")[0]
        else:
            restated = entry.status not in {"active", *(event.change.state for event in fact.standing.history)}
        state = entry.status if restated else fact.state
        new_refs = set(entry.refs) - set(map(clean, fact.sources)) - set(fact.sources)
        if state != fact.state or (new_refs and not fact.standing.last_meta.get("originPurged")):
            self._add(FactEdit(fact.handle, entry.value, state, entry))

    def _state_of_new(self, entry: SidecarEntry) -> State:
        """A new entry's state. AIWG serves the text, so an active one whose line was deleted is removed."""
        unlisted = self.memory.lines is not None and entry.value not in self.memory.lines
        return "removed" if entry.status == "active" and unlisted else entry.status

    def _add(self, edit: FactEdit) -> None:
        self.edits[edit.handle] = edit
