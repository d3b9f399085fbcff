"""Writes to the index what changed in its sources, and nothing else."""

from collections.abc import Callable, Collection, Generator, Iterable, Mapping

from compound_memory.core.index.document import Document
from compound_memory.core.index.sections import Entry, rows_of, triggers_of
from compound_memory.core.index.tables import PURGES, Tables
from compound_memory.core.store.digests import digest
from compound_memory.core.text.terms import Analyzer

BATCH_CHARACTERS = 1_000_000


# By fingerprint. None for a document that the index has already.
Entries = dict[str, Entry | None]


class Refresh:
    """`stamps` names each source with a value that changes when it does; `load` reads one source's documents.

    Calling it writes one batch, and says whether that was the last. With `reads_only_files`, other processes may load.
    """

    def __init__(
        self,
        stamps: Mapping[str, str],
        load: Callable[[str], Iterable[Document]],
        notes: Mapping[str, str],
        *,
        reads_only_files: bool = False,
    ) -> None:
        self._stamps, self._load, self._notes, self._may_fork = stamps, load, notes, reads_only_files
        self._analyzer: Analyzer | None = None
        self._new: Generator[tuple[str, Entries], None, None] | None = None

    def pending(self, index: Tables) -> int:
        """How many sources are to be read."""
        stored = index.stamps()
        return sum(stored.get(name) != stamp for name, stamp in self._stamps.items())

    def __call__(self, index: Tables) -> bool:
        stored = dict(index.stamps())
        written = 0
        for name in stored.keys() - self._stamps.keys():
            _replace(index, name, {})
            index.set_stamp(name, None)
        # Only new sources may wait for a batch: two processes with different views would undo each other for ever.
        for name in stored.keys() & self._stamps.keys():
            if stored[name] != self._stamps[name]:
                written += _replace(index, name, self._read(name, index.documents(name)))
                index.set_stamp(name, self._stamps[name])
        done = set(stored)
        while missing := [name for name in self._stamps if name not in done]:
            self._new = self._new or self._read_new(missing)
            for name, entries in self._new:
                if name not in done:
                    written += _replace(index, name, entries)
                    index.set_stamp(name, self._stamps[name])
                    done.add(name)
                if written > BATCH_CHARACTERS:
                    return False
            self._new = None
        self.close()
        if stored and index.note(PURGES) != self._notes[PURGES]:  # One came with a pull.
            index.forget_deleted_words()
        index.recount()
        for name, value in self._notes.items():
            index.set_note(name, value)
        return True

    def close(self) -> None:
        """Stops whatever is reading ahead."""
        if self._new:
            self._new.close()
        if self._analyzer:
            self._analyzer.close()
        self._new = self._analyzer = None

    def _read_new(self, names: list[str]) -> Generator[tuple[str, Entries], None, None]:
        if not self._may_fork:
            return ((name, self._read(name)) for name in names)
        from compound_memory.core.index.workers import each_of

        return each_of(names, self._read)

    def _read(self, source: str, stored: Collection[str] = ()) -> Entries:
        documents = {digest(repr(document)): document for document in self._load(source)}
        self._analyzer = analyzer = self._analyzer or Analyzer()
        return {
            fingerprint: None if fingerprint in stored else _entry(document, analyzer)
            for fingerprint, document in documents.items()
        }


def _entry(document: Document, analyzer: Analyzer) -> Entry:
    rows, triggers = list(rows_of(document, analyzer)), list(triggers_of(document, analyzer))
    return Entry(document.about(), document.problem, rows, triggers)


def _replace(index: Tables, source: str, entries: Entries) -> int:
    """Make these the source's documents. Returns the number of characters indexed."""
    stored = index.documents(source)
    for gone in sorted(number for fingerprint, number in stored.items() if fingerprint not in entries):
        index.remove(gone)
    added = {fingerprint: entry for fingerprint, entry in entries.items() if entry and fingerprint not in stored}
    for fingerprint, entry in added.items():
        index.add(source, fingerprint, entry)
    return sum(len(row.text) for entry in added.values() for row in entry.rows)
