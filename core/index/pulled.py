"""A stand-in for the index of claims after an ordinary pull: a copy of the last one, with the pulled facts worked in.

The real update loads every owner, which takes several times as long as a hook. This reads only the new files, and
screens and compares their words with the same code. It is never saved, and it declines whatever needs a fact's history.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any, NamedTuple

from compound_memory.core.guards.screening import GUARDS, Allowed
from compound_memory.core.index.comparing import COMPARED, Compared, pairs_of
from compound_memory.core.index.document import CITED_HANDLE, Document, Provenance
from compound_memory.core.index.indexing import Refresh
from compound_memory.core.index.screening import screened, screened_sources
from compound_memory.core.index.sections import with_scope
from compound_memory.core.index.states import State
from compound_memory.core.index.tables import FOR_PAGES, PURGES, SCOPE_RECEIPTS, Tables
from compound_memory.core.store.digests import digest, digest_json, short
from compound_memory.core.store.paths import FACTS, RECEIPTS, SCOPES, is_personal
from compound_memory.core.text.scope import Scope
from compound_memory.core.text.terms import Analyzer

_FACT = "line-memory:"
_RETIRED = ("archived", "superseded")
_PLAIN_META = {"candidate", "undeclared", "conflictsWith"}
_RECEIPT_TEXTS = ("operation", "request", "reviewer", "completedAt")


class _Event(NamedTuple):
    receipt_id: str
    receipt: dict[str, Any]
    change: dict[str, Any]


def work_in(index: Tables, state: State, added: list[str]) -> None:
    """Bring a copy of the last index up to date with these new files. Any error means that it is declined."""
    _Pull(index, state, added).work_in()


class _Pull:
    def __init__(self, index: Tables, state: State, added: list[str]) -> None:
        _require(all(name.rpartition("/")[0] in (FACTS, SCOPES, RECEIPTS) for name in added))
        self._index, self._state, self._known = index, state, index.stamps()
        self._scope_receipts: dict[str, list[str]] = json.loads(index.note(SCOPE_RECEIPTS))
        # By handle, oldest first.
        self._facts: dict[str, list[_Event]] = {}
        self._scopes: dict[str, list[_Event]] = {}
        events = [event for name in added if name.startswith(RECEIPTS) for event in self._events_in(name)]
        for event in sorted(events, key=lambda event: len(event.change.get("previous", ()))):
            of_kind = {"fact": self._facts, "scope": self._scopes}[event.change["kind"]]
            of_kind.setdefault(event.change["ref"].removeprefix("scope:"), []).append(event)

    def work_in(self) -> None:
        index = self._index
        retired = {handle for handle, events in self._facts.items() if events[-1].change["state"] in _RETIRED}
        for handle in retired:
            self._retire(handle)
        new = {handle: self._new_fact(handle) for handle in self._facts.keys() - retired}
        documents = {handle: self._known_fact(handle) for handle in self._scopes.keys() - self._facts.keys()} | new

        def load(handle: str) -> Iterable[Document]:
            return [with_scope(documents[handle], self._scope(handle), self._state.root)]

        stamps = {ref: stamp for ref, stamp in self._known.items() if ref not in retired}
        notes = {PURGES: index.note(PURGES)}
        if retired:  # Topic pages may cite them.
            receipts, topics, count = index.note(FOR_PAGES).split()
            notes[FOR_PAGES] = f"{receipts} {digest(f'{topics} {sorted(retired)}')} {count}"
        _require(Refresh(stamps | dict.fromkeys(documents, "pulled"), load, notes)(index))
        if new:
            self._compare(new, retired)

    def _events_in(self, name: str) -> Iterator[_Event]:
        receipt = json.loads((self._state.root / name).read_bytes())
        receipt_id = short(digest_json(receipt))
        _require(name == f"{RECEIPTS}/{short(receipt['operationId'])}-{receipt_id}.json")
        _require(receipt["schemaVersion"] == "compound-memory.receipt.v1")
        _require(_are_texts(receipt[key] for key in _RECEIPT_TEXTS))
        _require(receipt["operation"] != "purge" and "undoes" not in receipt)
        for change in receipt.get("changes", ()):
            _require(change.get("meta", {}).keys() <= _PLAIN_META and not is_personal(change["ref"]))
            yield _Event(receipt_id, receipt, change)

    def _record(self, handle: str, change: dict[str, Any]) -> dict[str, Any]:
        """The record that a change vouches for."""
        _require(change["state"] == "active" and self._state.holds_record(change["path"]))
        record: dict[str, Any] = json.loads((self._state.root / change["path"]).read_bytes())
        _require(digest_json(record) == change["digest"] and record["handle"] == handle)
        _require(record["schemaVersion"] == f"compound-memory.{change['kind']}.v1")
        return record

    def _scope(self, handle: str) -> Scope:
        if not (events := self._scopes.get(handle)):
            return Scope()
        earlier = {*self._scope_receipts.get(handle, ()), *(event.receipt_id for event in events)}
        # Otherwise two branches changed it, and their scopes are joined.
        _require(earlier <= {events[-1].receipt_id, *events[-1].change.get("previous", ())})
        return Scope.from_json(self._record(handle, events[-1].change))

    def _retire(self, handle: str) -> None:
        successor = self._facts[handle][-1].change.get("replacedBy")
        has_scope = handle in self._scopes or handle in self._scope_receipts
        _require(not (successor and has_scope) or successor in self._scopes)  # Or it inherits one.
        for section in self._index.sections(_FACT + handle):
            for rival in section.about.get("disputedWith") or ():
                self._relate(rival, "disputedWith", _FACT + handle, holds=False)
            for twin in section.about.get("sameAs", ()):
                self._relate(twin, "sameAs", _FACT + handle, holds=False)

    def _new_fact(self, handle: str) -> Document:
        ((_, receipt, change),) = self._facts[handle]
        record = self._record(handle, change)
        value, sources, evidence = record["value"], record["sources"], record["evidence"]
        anchors = [*record["anchors"], *(record.get("declarations") or ())]
        if any(source.startswith("pull:") for source in sources):
            anchors = []  # It is about another project's code.
        _require(handle not in self._known and value and _are_texts([value, *sources]))
        _require(_are_texts(anchor[key] for anchor in anchors for key in ("kind", "name", "path", *anchor)))
        # Its document may have changed since, and its session may have been purged.
        _require(all(quote["role"] != "document" for quote in evidence))
        _require(not (self._index.note(PURGES) and (evidence or "candidate" in change.get("meta", {}))))
        provenance = Provenance(
            sources=screened_sources(sources),
            reviewer=screened(receipt["reviewer"]),
            approvedAt=receipt["completedAt"],
            operationId=receipt["operationId"],
        )
        return Document(
            locator=_FACT + handle,
            source_ref=_FACT + handle,
            kind="fact",
            tier="line",
            text=value,
            digest=digest(value),
            freshness=receipt["completedAt"],
            provenance=provenance,
            indivisible=True,
            extra={"citation": _FACT + handle[:CITED_HANDLE], "anchors": anchors},
        )

    def _known_fact(self, handle: str) -> Document:
        """A fact that the index serves, and so has screened, without its scope."""
        (section,) = self._index.sections(_FACT + handle)
        _require(not section.reason)
        about: Any = {key: value for key, value in section.about.items() if key not in ("alwaysOn", "isTimed")}
        allowed = [Allowed(guard, 0, len(section.text)) for guard in GUARDS]
        names = (about["locator"], about["sourceRef"], "fact", "line")
        return Document(*names, section.text, about["digest"], indivisible=True, allowed=allowed, extra=about)

    def _compare(self, new: dict[str, Document], retired: set[str]) -> None:
        earlier, _ = json.loads(self._index.note(COMPARED))
        claims = {ref: Compared(*claim) for ref, claim in earlier.items() if ref not in retired}
        with closing(Analyzer()) as analyzer:
            for handle, fact in new.items():
                claims[handle] = Compared("", fact.text, f" {analyzer.terms([fact.text])[0]} ", fact.locator)
        for handle in new:
            relations = {other if one == handle else one: kind for one, other, kind in pairs_of(handle, claims)}
            for rival in self._facts[handle][0].change.get("meta", {}).get("conflictsWith", ()):
                relations[rival] = "contradiction"
            for other in relations.keys() & claims.keys() - {handle}:
                key = "sameAs" if relations[other] == "duplicate" else "disputedWith"
                self._relate(claims[handle].locator, key, claims[other].locator, holds=True)
                self._relate(claims[other].locator, key, claims[handle].locator, holds=True)

    def _relate(self, locator: str, key: str, other: str, *, holds: bool) -> None:
        """Put `other` among a fact's rivals or twins, or take it out."""
        _require(locator.startswith(_FACT))
        (section,) = self._index.sections(locator)
        about: Any = section.about
        others = {*(about.get(key) or ()), other} - (set() if holds else {other})
        self._index.set_about(locator.removeprefix(_FACT), about | {key: sorted(others)})


def _are_texts(values: Iterable[object]) -> bool:
    return all(isinstance(value, str) for value in values)


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("this pull needs the real update")
