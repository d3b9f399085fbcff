"""The index's tables, and every statement that reads or writes them."""

from __future__ import annotations

import json
import os
import sqlite3

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Mapping

    from compound_memory.core.index.matching import Section
    from compound_memory.core.index.sections import Entry

MAX_PROBLEMS = 5
# One full-text table each, so that facts never compete with pages, nor what is served with what is not.
TIERS = ("line", "wiki", "evidence", "withheld")
# The names of notes that more than one module knows.
PURGES, GUIDANCE, RIVALS, FOR_PAGES = "purges", "guidance", "rivals", "for pages"
SCOPE_RECEIPTS = "scope receipts"
EDITED_FILES = "edited files"

_SCHEMA = """
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE sources (name TEXT PRIMARY KEY, stamp TEXT NOT NULL);
CREATE TABLE documents (
    id INTEGER PRIMARY KEY, source TEXT NOT NULL, fingerprint TEXT NOT NULL, problem TEXT, about TEXT NOT NULL);
CREATE INDEX problems ON documents (problem) WHERE problem IS NOT NULL;
CREATE INDEX documents_by_source ON documents (source);
CREATE TABLE sections (
    id INTEGER PRIMARY KEY, document INTEGER NOT NULL, tier TEXT NOT NULL, locator TEXT NOT NULL,
    position INTEGER NOT NULL);
CREATE INDEX sections_by_document ON sections (document);
CREATE INDEX sections_by_locator ON sections (locator, position);
CREATE TABLE triggers (section INTEGER NOT NULL, kind TEXT NOT NULL, value TEXT NOT NULL, key TEXT NOT NULL);
CREATE INDEX triggers_by_kind ON triggers (kind, key);
CREATE INDEX triggers_by_section ON triggers (section)
"""
_TIER = """;
CREATE VIRTUAL TABLE {0} USING fts5(
    heading, terms, layout UNINDEXED, text UNINDEXED, tokenize="ascii tokenchars '+#'");
CREATE VIRTUAL TABLE {0}_terms USING fts5vocab({0}, row)
"""
_STARTS = "locator BETWEEN ?1 AND ?1 || char(1114111)"


class Tables:
    """An index's tables. A source, which is a file or several, yields documents that are searched in sections."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def create(self) -> None:
        for statement in (_SCHEMA + "".join(map(_TIER.format, TIERS))).split(";"):
            self._db.execute(statement)

    def note(self, name: str) -> str:
        row = self._db.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
        return row[0] if row else ""

    def set_note(self, name: str, value: str) -> None:
        self._db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, value))

    def count(self, what: str, tiers: Iterable[str]) -> int:
        """The number of "sections" or "documents" in these tiers, as of the last `recount`."""
        counts = json.loads(self.note("sizes"))[what]
        return sum(counts.get(tier, 0) for tier in tiers)

    def recount(self) -> None:
        rows = self._db.execute("SELECT tier, count(*), count(DISTINCT document) FROM sections GROUP BY 1").fetchall()
        sizes = {"sections": {row[0]: row[1] for row in rows}, "documents": {row[0]: row[2] for row in rows}}
        self.set_note("sizes", json.dumps(sizes))

    def problems(self) -> list[str]:
        """Why some sources could not be indexed."""
        rows = self._db.execute("SELECT problem FROM documents WHERE problem IS NOT NULL ORDER BY problem")
        found = [row[0] for row in rows]
        more = len(found) - MAX_PROBLEMS
        return [*found[:MAX_PROBLEMS], f"{more} more files were left out like these."] if more > 0 else found

    def frequency(self, tier: str, term: str) -> int:
        """How many sections hold the term."""
        row = self._db.execute(f"SELECT doc FROM {tier}_terms WHERE term = ?", (term,)).fetchone()
        return row[0] if row else 0

    def best_sections(self, tier: str, terms: Collection[str], limit: int, last: str | None = None) -> list[Section]:
        """The sections that match best, from documents whose locator is at most `last`."""
        if not terms:
            return []
        # Ties go by place, not by row, so that the index's history cannot change a pack.
        found = self._db.execute(
            f"SELECT id, -bm25({tier}, 2.0, 1.0) AS score FROM {tier} JOIN sections ON id = {tier}.rowid "
            f"WHERE {tier} MATCH ?1 AND (?2 IS NULL OR locator <= ?2) ORDER BY score DESC, locator, position LIMIT ?3",
            (_any_of(terms), last, limit),
        ).fetchall()
        return [self.section(tier, *row) for row in found]

    def holding(self, tier: str, term: str) -> list[int]:
        """The numbers of the sections that hold the term."""
        return [row[0] for row in self._db.execute(f"SELECT rowid FROM {tier}(?)", (_any_of([term]),))]

    def section(self, tier: str, number: int, bm25: float = 1.0) -> Section:
        from compound_memory.core.index.matching import Section

        row = self._db.execute(
            f"SELECT about, terms, layout, text FROM {tier}, sections, documents "
            f"WHERE {tier}.rowid = ?1 AND sections.id = ?1 AND documents.id = document",
            (number,),
        ).fetchone()
        return Section(bm25, *row)

    def sections(self, prefix: str = "") -> list[Section]:
        """In order, the sections of the documents whose locator starts with `prefix`, withheld ones too."""
        query = f"SELECT tier, id FROM sections WHERE {_STARTS} ORDER BY locator, position"
        return [self.section(*place) for place in self._db.execute(query, (prefix,)).fetchall()]

    def locators(self, prefix: str) -> list[str]:
        query = f"SELECT DISTINCT locator FROM sections WHERE {_STARTS} ORDER BY locator"
        return [row[0] for row in self._db.execute(query, (prefix,))]

    def lengths(self, prefix: str) -> dict[int, int]:
        """The characters of each served section of claims whose locator starts with `prefix`, the shortest first."""
        query = f"SELECT id, length(text) FROM sections, line WHERE line.rowid = id AND {_STARTS} ORDER BY 2, locator"
        return dict(self._db.execute(query, (prefix,)))

    def locator(self, section: int) -> str:
        return str(self._db.execute("SELECT locator FROM sections WHERE id = ?", (section,)).fetchone()[0])

    def triggers(self, kind: str, text: str | None = "") -> list[tuple[int, str]]:
        """The section and value of each trigger of a kind that may match `text`, the narrowest first. None has all."""
        return self._db.execute(
            "SELECT section, value FROM triggers JOIN sections ON id = section "
            "WHERE kind = ? AND ifnull(instr(?, key), 1) ORDER BY length(key) DESC, locator",
            (kind, text and text.encode("utf-8", "replace").decode()),
        ).fetchall()

    def triggers_in(self, section: int, kind: str) -> list[str]:
        query = "SELECT value FROM triggers INDEXED BY triggers_by_section WHERE section = ? AND kind = ?"
        return [row[0] for row in self._db.execute(query, (section, kind))]

    def meanings(self) -> list[tuple[int, str, str]]:
        """Each text to be embedded, with its section and its key."""
        return self._db.execute("SELECT section, key, value FROM triggers WHERE kind = 'meaning'").fetchall()

    def stamps(self) -> Mapping[str, str]:
        return dict(self._db.execute("SELECT name, stamp FROM sources"))

    def set_stamp(self, source: str, stamp: str | None) -> None:
        if stamp is None:
            self._db.execute("DELETE FROM sources WHERE name = ?", (source,))
        else:
            self._db.execute("INSERT OR REPLACE INTO sources VALUES (?, ?)", (source, stamp))

    def documents(self, source: str) -> Mapping[str, int]:
        """The number of each of the source's documents, by its fingerprint."""
        return dict(self._db.execute("SELECT fingerprint, id FROM documents WHERE source = ?", (source,)))

    def add(self, source: str, fingerprint: str, entry: Entry) -> None:
        values = (source, fingerprint, entry.problem, json.dumps(entry.about))
        number = self._db.execute("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?)", values).lastrowid
        for row in entry.rows:
            place = (number, row.tier, entry.about["locator"], row.position)
            section = self._db.execute("INSERT INTO sections VALUES (NULL, ?, ?, ?, ?)", place).lastrowid
            self._db.execute(
                f"INSERT INTO {row.tier} (rowid, heading, terms, layout, text) VALUES (?, ?, ?, ?, ?)",
                (section, row.heading, row.terms, row.layout, row.text),
            )
            if row.tier == "line":
                triggers = ((section, *trigger) for trigger in entry.triggers)
                self._db.executemany("INSERT INTO triggers VALUES (?, ?, ?, ?)", triggers)

    def set_about(self, source: str, about: Mapping[str, object]) -> None:
        self._db.execute("UPDATE documents SET about = ? WHERE source = ?", (json.dumps(about), source))

    def remove(self, document: int) -> None:
        places = self._db.execute("SELECT id, tier FROM sections WHERE document = ?", (document,)).fetchall()
        for section, tier in places:
            self._db.execute(f'DELETE FROM "{tier}" WHERE rowid = ?', (section,))
            self._db.execute("DELETE FROM triggers WHERE section = ?", (section,))
        self._db.execute("DELETE FROM sections WHERE document = ?", (document,))
        self._db.execute("DELETE FROM documents WHERE id = ?", (document,))

    def forget_deleted_words(self) -> None:
        """Rebuild the FTS5 tables, which keep deleted words until then."""
        for tier in TIERS:
            self._db.execute(f"INSERT INTO {tier} ({tier}) VALUES ('rebuild')")


def open_unchanging(file: str) -> sqlite3.Connection:
    """Open an index that is never written again, and so needs no locks."""
    plain = (chr(byte) if byte < 128 and chr(byte) not in "%?#" else f"%{byte:02X}" for byte in os.fsencode(file))
    return sqlite3.connect(f"file:{''.join(plain)}?mode=ro&immutable=1", uri=True, isolation_level=None)


def _any_of(terms: Iterable[str]) -> str:
    """An FTS5 expression for any of the terms. They hold no quotes, so none can be read as syntax."""
    return " OR ".join(f'"{term}"' for term in sorted(terms))
