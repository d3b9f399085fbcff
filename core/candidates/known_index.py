"""The active claims of a checkout, filed on disk, so that a new claim is compared with its neighbours and not with all.

It is derived from the receipts and names those that it has seen. A reader that finds it behind, lost or damaged
brings a copy up to date in memory.
"""

import hashlib
import sqlite3
import weakref
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from compound_memory.core.candidates.known import KINDS, known_claim
from compound_memory.core.claims import filing
from compound_memory.core.store.portable import sqlite_uri
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.claim_key import claim_key

# Raise this when the schema or the rules that compare claims change.
FORMAT = 1

_SCHEMA = """
CREATE TABLE receipts (name TEXT, ref TEXT, PRIMARY KEY (name, ref)) WITHOUT ROWID;
CREATE TABLE seen (name TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE claims (id INTEGER PRIMARY KEY, ref TEXT UNIQUE, words INTEGER, text TEXT);
CREATE INDEX claims_by_words ON claims (words);
CREATE TABLE filed (key INTEGER, claim INTEGER, item TEXT, PRIMARY KEY (key, claim)) WITHOUT ROWID;
"""


class KnownIndex:
    """A search index of the active claims, less staged changes. With `keep`, the lock's holder saves it."""

    def __init__(self, snapshot: Snapshot, *, keep: bool = False) -> None:
        self._snapshot, self._keep = snapshot, keep
        # A purge deletes every file that is named like an index.
        self._path = snapshot.paths.private / f"index-{snapshot.paths.checkout}-claims.sqlite"
        try:
            self._db = self._updated(self._path)
        except sqlite3.DatabaseError:
            self._start_afresh()

    def filed(self, key: str, limit: int) -> list[str]:
        query = (
            "SELECT DISTINCT coalesce(item, ref) FROM filed JOIN claims ON id = claim"
            " WHERE key = ? ORDER BY claim LIMIT ?"
        )
        return self._column(query, [_number(key), limit])

    def text(self, ref: str) -> str:
        return "".join(self._column("SELECT text FROM claims WHERE ref = ?", [ref]))

    def worded(self, key: str) -> str | None:
        """The newest active claim with this `claim_key`, if its record still says so."""
        refs = self._column("SELECT ref FROM claims WHERE words = ? ORDER BY id DESC", [_number(key)])
        claims = filter(None, (known_claim(self._snapshot, ref) for ref in refs))
        return next((claim.ref for claim in claims if claim.active and claim_key(claim.value) == key), None)

    def _column(self, query: str, values: Sequence[object]) -> list[str]:
        try:
            return [row[0] for row in self._db.execute(query, values)]
        except sqlite3.DatabaseError:
            self._db.close()
            self._start_afresh()
            return [row[0] for row in self._db.execute(query, values)]

    def _start_afresh(self) -> None:
        if self._keep:
            self._path.unlink(missing_ok=True)
        self._db = self._updated(self._path if self._keep else None)

    def _updated(self, path: Path | None) -> sqlite3.Connection:
        mode = "rwc" if self._keep else "ro"
        db = self._connect(f"{sqlite_uri(path)}?mode={mode}" if path else ":memory:")
        try:
            if (version := db.execute("PRAGMA user_version").fetchone()[0]) == 0:
                db.executescript(f"BEGIN; {_SCHEMA} PRAGMA user_version = {FORMAT}; COMMIT;")
            elif version != FORMAT:
                raise sqlite3.DatabaseError("It has another format.")
            names = self._snapshot.ledger.file_names.symmetric_difference(
                name for (name,) in db.execute("SELECT name FROM seen")
            )
            unread = [ref for (ref,) in db.execute("SELECT ref FROM claims WHERE words IS NULL")]
            if (names or unread) and path and not self._keep:
                with closing(db) as stored:
                    stored.backup(db := self._connect(":memory:"))
            with db:
                for ref in dict.fromkeys([*unread, *(ref for name in sorted(names) for ref in self._note(db, name))]):
                    self._refile(db, ref)
        except BaseException:
            db.close()
            raise
        return db

    def _connect(self, address: str) -> sqlite3.Connection:
        db = sqlite3.connect(address, uri=True, check_same_thread=False)
        weakref.finalize(self, db.close)
        return db

    def _note(self, db: sqlite3.Connection, name: str) -> list[str]:
        """Take in a receipt that has come or gone, and return the claims that it changes."""
        if name not in self._snapshot.ledger.file_names:
            refs = [ref for (ref,) in db.execute("SELECT ref FROM receipts WHERE name = ?", [name])]
            db.execute("DELETE FROM receipts WHERE name = ?", [name])
            db.execute("DELETE FROM seen WHERE name = ?", [name])
            return refs
        if (found := self._snapshot.ledger.receipt_in(name)) is None:
            return []  # It is looked at again, since git may restore it.
        refs = [change.ref for change in found[1].changes if change.kind in KINDS]
        db.execute("INSERT INTO seen VALUES (?)", [name])
        db.executemany("INSERT OR IGNORE INTO receipts VALUES (?, ?)", [(name, ref) for ref in refs])
        return refs

    def _refile(self, db: sqlite3.Connection, ref: str) -> None:
        for number, text in db.execute("SELECT id, text FROM claims WHERE ref = ?", [ref]).fetchall():
            places = [(_number(key), number) for key in filing(text)]
            db.executemany("DELETE FROM filed WHERE key = ? AND claim = ?", places)
            db.execute("DELETE FROM claims WHERE id = ?", [number])
        if self._snapshot.ledger.state_of(ref) != "active":
            return
        if (claim := known_claim(self._snapshot, ref)) is None:
            db.execute("INSERT INTO claims (ref, text) VALUES (?, '')", [ref])  # Its record too may be restored.
            return
        row = [ref, _number(claim_key(claim.value)), claim.comparable]
        added = db.execute("INSERT INTO claims (ref, words, text) VALUES (?, ?, ?)", row).lastrowid
        rows = [(_number(key), added, item) for key, item in filing(claim.comparable).items()]
        db.executemany("INSERT OR IGNORE INTO filed VALUES (?, ?, ?)", rows)


def _number(key: str) -> int:
    return int.from_bytes(hashlib.blake2b(key.encode(errors="surrogatepass"), digest_size=8).digest(), signed=True)
