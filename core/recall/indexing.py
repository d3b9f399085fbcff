"""Writes to the index what changed in its sources, and nothing else."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import astuple

from compound_memory.core.recall.document import Document
from compound_memory.core.recall.index import SHELVES, note, set_note
from compound_memory.core.recall.sections import rows_of
from compound_memory.core.recall.terms import Analyzer
from compound_memory.core.store.digests import digest

BATCH_CHARACTERS = 1_000_000
PURGES = "purges"


class Refresh:
    """`stamps` names each source with a value that changes when it does; `load` reads one source's documents."""

    def __init__(
        self, stamps: Mapping[str, str], load: Callable[[str], Iterable[Document]], notes: Mapping[str, str]
    ) -> None:
        self._stamps, self._load, self._notes = stamps, load, notes
        self._known_words: dict[str, str] = {}

    def __call__(self, db: sqlite3.Connection) -> bool:
        db.execute("PRAGMA secure_delete = ON")
        stored = dict(db.execute("SELECT name, stamp FROM sources"))
        written = 0
        with closing(Analyzer(self._known_words)) as analyzer:
            for name in stored.keys() - self._stamps.keys():
                _replace(db, name, [], analyzer)
                db.execute("DELETE FROM sources WHERE name = ?", (name,))
            for name, stamp in self._stamps.items():
                if stored.get(name) != stamp:
                    # Only new sources may wait: two processes with different views would undo each other for ever.
                    if written > BATCH_CHARACTERS and name not in stored:
                        return False
                    written += _replace(db, name, self._load(name), analyzer)
                    db.execute("INSERT OR REPLACE INTO sources VALUES (?, ?)", (name, stamp))
        if note(db, PURGES) not in (None, self._notes[PURGES]):  # One came with a pull, and FTS5 keeps deleted words.
            for shelf in SHELVES:
                db.execute(f"INSERT INTO {shelf} ({shelf}) VALUES ('rebuild')")
        counts = db.execute("SELECT shelf, count(*), count(DISTINCT document) FROM sections GROUP BY shelf").fetchall()
        sizes = {"sections": {row[0]: row[1] for row in counts}, "documents": {row[0]: row[2] for row in counts}}
        for name, value in {**self._notes, "sizes": json.dumps(sizes)}.items():
            set_note(db, name, value)
        return True


def _replace(db: sqlite3.Connection, source: str, documents: Iterable[Document], analyzer: Analyzer) -> int:
    """Make these the source's documents. Returns the number of characters indexed."""
    stored = dict(db.execute("SELECT fingerprint, id FROM documents WHERE source = ?", (source,)))
    wanted = {digest(repr(astuple(document))): document for document in documents}
    for gone in sorted(number for fingerprint, number in stored.items() if fingerprint not in wanted):
        for section, shelf in db.execute("SELECT id, shelf FROM sections WHERE document = ?", (gone,)).fetchall():
            db.execute(f'DELETE FROM "{shelf}" WHERE rowid = ?', (section,))
        db.execute("DELETE FROM sections WHERE document = ?", (gone,))
        db.execute("DELETE FROM documents WHERE id = ?", (gone,))
    written = 0
    for fingerprint, document in wanted.items():
        if fingerprint in stored:
            continue
        values = (source, fingerprint, document.problem, json.dumps(document.about()))
        number = db.execute("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?)", values).lastrowid
        for row in rows_of(document, analyzer):
            place = (number, row.shelf, document.locator, row.position)
            section = db.execute("INSERT INTO sections VALUES (NULL, ?, ?, ?, ?)", place).lastrowid
            db.execute(
                f"INSERT INTO {row.shelf} (rowid, heading, terms, layout, text) VALUES (?, ?, ?, ?, ?)",
                (section, row.heading, row.terms, row.layout, row.text),
            )
        written += len(document.text)
    return written
