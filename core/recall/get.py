"""Exact text by opaque handle. It reads the owner's record, never the index, and never a path that the caller gives."""

import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from compound_memory.core.entries.entries import load_entry, resolve_entry
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.sessions import list_sessions
from compound_memory.core.facts.facts import LOCATOR_PREFIX, load_fact, resolve_handle
from compound_memory.core.index import curated, evidence
from compound_memory.core.index.document import Document
from compound_memory.core.index.doubts import doubt_about, doubted
from compound_memory.core.index.profile import PROFILE_REF, profile_document
from compound_memory.core.index.refreshing import snapshot_at
from compound_memory.core.index.scan import USER_FILES
from compound_memory.core.index.screening import servable_text
from compound_memory.core.outputs.registrations import load_outputs
from compound_memory.core.recall.budget import DEFAULT_CHARACTERS, MAX_CHARACTERS, in_range
from compound_memory.core.recall.relevance import add_marks, described, has_passed
from compound_memory.core.recall.results import GetResult
from compound_memory.core.store.ledger import resolve
from compound_memory.core.store.paths import Paths
from compound_memory.core.store.snapshot import MAX_FILE_BYTES, Snapshot
from compound_memory.core.wiki.pages import load_page, page_locators

SCHEMA = "compound-memory.get.v1"

_HANDLE = re.compile(
    r"(line-memory|canonical|wiki|agent-memory|profile|brief|episode|work-item):(?:sha256:)?[A-Za-z0-9_-]{1,80}"
)
_HINT = "Take a sourceRef from `compound-memory search`."


def get(
    paths: Paths,
    home: Path,
    source_ref: str,
    *,
    now: datetime,
    max_characters: int = DEFAULT_CHARACTERS,
    line: int = 1,
    offset: int = 0,
) -> GetResult:
    """A source's text: up to `max_characters`, from the start of `line` or from `offset`, whichever is later."""
    in_range("--max-chars", max_characters, 1, MAX_CHARACTERS)
    in_range("--line", line, 1, MAX_FILE_BYTES)
    in_range("--offset", offset, 0, MAX_FILE_BYTES)
    if source_ref.startswith("lm_"):  # As hooks cite a fact.
        source_ref = LOCATOR_PREFIX + source_ref
    handle = _HANDLE.fullmatch(source_ref)
    if not handle:
        raise CompoundMemoryError("INVALID_REF", f"get takes a handle, and no path, URL or query. {_HINT}")
    document = _load(snapshot_at(paths, home, now), handle[1], source_ref)
    if document is None:
        raise CompoundMemoryError("NOT_FOUND", f"{source_ref} is gone, or no longer is what was approved. {_HINT}")
    if document.problem:
        raise CompoundMemoryError("WITHHELD", document.problem)
    about = document.about()
    if reason := document.withheld or ("expired" if has_passed(about.get("expiresAt"), now) else None):
        raise CompoundMemoryError("WITHHELD", f"{source_ref} is {reason}, so it is not served. {_HINT}")

    add_marks([about], paths.root, now)
    text, withheld = servable_text(document)
    lines = text.split("\n", line - 1)
    start = min(len(text), max(offset, len(text) - (len(lines[-1]) if len(lines) == line else 0)))
    end = min(len(text), start + max_characters)
    return {
        "schemaVersion": SCHEMA,
        **described(about, text[start:end]),
        "content": text[start:end],
        "truncated": end < len(text),
        "offset": start,
        "nextOffset": end if end < len(text) else None,
        "totalCharacters": len(text),
        "withheld": withheld,
    }


def _load(snapshot: Snapshot, kind: str, ref: str) -> Document | None:
    def one_of(known: Iterable[str]) -> str:
        return resolve(ref, known, "source", _HINT)

    if kind == "line-memory":
        fact = load_fact(snapshot, resolve_handle(snapshot, ref))
        return doubted(curated.fact_document(snapshot, fact), doubt_about(snapshot, fact.handle)) if fact else None
    if kind == "canonical":
        entry = load_entry(snapshot, resolve_entry(snapshot, ref))
        if entry is None:
            return None
        return doubted(curated.entry_document(snapshot, entry), doubt_about(snapshot, entry.entry_id))
    if kind == "wiki":
        locators = {curated.page_ref(locator): locator for locator in page_locators(snapshot)}
        page = load_page(snapshot, locators[one_of(locators)])
        return curated.page_document(snapshot, page) if page else None
    if kind == "agent-memory":
        return curated.user_document(snapshot, one_of(f"{kind}:{name}" for name in USER_FILES).partition(":")[2])
    if kind == "profile":
        one_of([PROFILE_REF])
        return profile_document(snapshot)
    if kind == "brief":
        outputs = {evidence.brief_ref(output): output for output in load_outputs(snapshot)}
        return evidence.brief_document(snapshot, outputs[one_of(outputs)])
    key = ref.partition(":")[2].partition("-")[0]
    sessions = [session["sessionId"] for session in list_sessions(snapshot)]
    documents = {
        document.source_ref: document
        for session in sessions
        if evidence.session_key(session) == key
        for document in evidence.session_documents(snapshot, session)
    }
    return documents[one_of(documents)]
