"""The vectors of claims and cues, kept by the digest of their text. A cache: purge deletes it with the indexes."""

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path

import numpy

from compound_memory.core.semantic.download import REVISION
from compound_memory.core.semantic.encoder import Encoder, Vector, unit
from compound_memory.core.store.portable import sqlite_uri

FILE = f"index-vectors-{REVISION[:12]}.v1"
DIMENSIONS = 384
# Vectors of texts that are gone are kept for the next branch switch, up to so many times those in use.
SPARE = 2
BATCH = 100


def vectors_of(
    private: Path, encoder: Encoder, texts: Sequence[tuple[str, str]], most_new: int | None
) -> Vector | None:
    """A row for each key and text. None if more than `most_new` are not cached yet."""
    keys, text_of = [key for key, _ in texts], dict(texts)
    file = private / FILE
    known = _read(file)
    missing = [key for key in text_of if key not in known]
    if most_new is not None and len(missing) > most_new:
        return None
    unused = known.keys() - set(keys)
    for start in range(0, len(missing), BATCH):
        batch = missing[start : start + BATCH]
        fresh = {key: one.tobytes() for key, one in zip(batch, encoder([text_of[key] for key in batch]), strict=True)}
        known |= fresh
        _write(file, fresh, unused if len(unused) > SPARE * len(keys) + BATCH else set())
    return numpy.frombuffer(b"".join(known[key] for key in keys), numpy.float32).reshape(len(keys), DIMENSIONS)


def nearness(vectors: Vector, encoder: Encoder, texts: Mapping[str, float]) -> list[float]:
    """Each row's cosine with the weighted texts, less by how much that row is nearer than most to all the others.

    Without that, the few claims that sound like the whole project would answer every prompt.
    """
    said = [text for text in texts if text]
    asked = unit(numpy.sum([texts[text] * one for text, one in zip(said, encoder(said), strict=True)], axis=0))
    typical = vectors @ vectors.mean(axis=0)
    cosines: list[float] = (vectors @ asked - typical + typical.mean()).tolist()
    return cosines


def _read(file: Path) -> dict[str, bytes]:
    try:
        with closing(sqlite3.connect(f"{sqlite_uri(file)}?mode=ro", uri=True, timeout=0.2)) as db:
            query = "SELECT key, vector FROM vectors WHERE typeof(vector) = 'blob' AND length(vector) = ?"
            return dict(db.execute(query, (4 * DIMENSIONS,)))
    except sqlite3.OperationalError:
        return {}  # Not there yet, or being written.
    except sqlite3.DatabaseError:
        with suppress(OSError):
            file.unlink()
        return {}


def _write(file: Path, fresh: Mapping[str, bytes], unused: set[str]) -> None:
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(file, timeout=0.2)) as db, db:
        db.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB NOT NULL)")
        db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", fresh.items())
        db.executemany("DELETE FROM vectors WHERE key = ?", ((key,) for key in unused))
