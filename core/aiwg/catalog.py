"""Reading the candidates of AIWG's session catalog, without writing to it or beside it."""

import json
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import Field

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.sessions import session_id_of
from compound_memory.core.evidence.transcripts import database
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.digests import digest
from compound_memory.core.store.models import Model, Quote
from compound_memory.core.text.decoding import JsonObject

CATALOG = ".aiwg/sessions/catalog.sqlite"
MAX_QUOTE = 4000
# AIWG's providers whose transcripts we read too: their sessions get our ids, so that one purge reaches both.
_FORMATS = {"generic": "aiwg", "claude": "claude-code", "codex": "codex", "cursor": "cursor", "opencode": "opencode"}


class Evidence(Model):
    event_id: str
    start: int = Field(ge=0, lt=2**31)
    end: int = Field(ge=0, lt=2**31)
    quote_digest: str | None = None
    quote: str | None = None


class TheirCandidate(Model):
    candidate_id: str = Field(pattern=r"^[A-Za-z0-9:._-]{1,128}$")
    version: int = Field(ge=1, lt=2**31)
    review_state: Literal["pending", "deferred", "accepted", "promoted", "rejected", "superseded"]
    type: str = Field(pattern=r"^[a-z-]{1,40}$")
    assertion: str = Field(pattern=r"\S")
    confidence: float = Field(ge=0, le=1)
    evidence: tuple[Evidence, ...] = ()
    conflicts_with: tuple[str, ...] = ()
    supersedes: tuple[str, ...] = ()
    created_at: str = Field(pattern=r"^\d{4}-\d\d-\d\d[T\d:.+Z-]{0,30}$")


@dataclass(frozen=True)
class Found:
    candidate: TheirCandidate
    quotes: list[Quote]


def read_catalog(path: Path) -> tuple[list[Found], int]:
    """Every version of every candidate, oldest version first, and the number of rows that are not candidates."""
    found, unreadable = [], 0
    with _opened(path) as connection:
        database.require(connection, {"intelligence_candidates"})
        tables = database.tables(connection)
        query = "SELECT candidate_id, version, review_state, data FROM intelligence_candidates ORDER BY 2, 1"
        for candidate_id, version, state, data in connection.execute(query).fetchall():
            columns = {"candidateId": candidate_id, "version": version, "reviewState": state}
            try:
                candidate = TheirCandidate.parse(_table(data) | columns, "A candidate")
            except CompoundMemoryError:
                unreadable += 1
                continue
            quotes = (_quote(connection, tables, evidence) for evidence in candidate.evidence)
            found.append(Found(candidate, [quote for quote in quotes if quote]))
    return found, unreadable


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    """Open AIWG's catalog. One with a write-ahead log is read from a copy, since even a reader writes beside it."""
    with ExitStack() as stack:
        log = Path(f"{path}-wal")
        if log.is_file() and log.stat().st_size:
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory())) / path.name
            shutil.copyfile(log, f"{copy}-wal")
            Path(f"{copy}-shm").touch()  # Spares `connect` a second copy.
            path = shutil.copyfile(path, copy)
        yield stack.enter_context(database.connect(path))


def _quote(connection: sqlite3.Connection, tables: set[str], evidence: Evidence) -> Quote | None:
    """A candidate's quote, verified when the event still holds the words that the candidate's digest names."""
    query = "SELECT session_id, data FROM session_events WHERE event_id = ?"
    row = connection.execute(query, [evidence.event_id]).fetchone() if "session_events" in tables else None
    event = _table(row[1]) if row else {}
    text = event.get("searchableText")
    units = text.encode("utf-16-le", "replace") if isinstance(text, str) else b""  # AIWG counts UTF-16 units.
    said = units[2 * evidence.start : 2 * evidence.end].decode("utf-16-le", "replace")
    verified = bool(said) and (digest(said) == evidence.quote_digest or said == evidence.quote)
    words = said if verified else evidence.quote or said
    if not words:
        return None
    return Quote(
        source=_session(connection, tables, str(row[0])) if row else "aiwg-catalog",
        role="human" if event.get("role") in ("user", "human") else "assistant",
        quote=redact(words)[:MAX_QUOTE],
        event_id=redact(evidence.event_id),
        start=evidence.start,
        end=evidence.end,
        verified=verified,
    )


def _session(connection: sqlite3.Connection, tables: set[str], session_id: str) -> str:
    query = (
        "SELECT provider, native_session_id FROM sessions JOIN session_sources USING (source_id) WHERE session_id = ?"
    )
    row = connection.execute(query, [session_id]).fetchone() if {"sessions", "session_sources"} <= tables else None
    return session_id_of(_FORMATS[row[0]], str(row[1])) if row and row[0] in _FORMATS else redact(session_id)


def _table(data: object) -> JsonObject:
    try:
        content = json.loads(data) if isinstance(data, str | bytes) else None
    except (ValueError, RecursionError):
        return {}
    return content if isinstance(content, dict) else {}
