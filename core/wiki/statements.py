"""Claims promoted to the wiki: one bullet each on a topic page, with a record that keeps its evidence."""

from dataclasses import dataclass
from posixpath import basename, splitext
from typing import Literal

from compound_memory.core.guards.screening import one_line, screen
from compound_memory.core.store.digests import digest
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.ledger import Standing
from compound_memory.core.store.models import Model, Quote, State
from compound_memory.core.store.paths import STATEMENTS
from compound_memory.core.store.receipt_keys import Meta
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import decode
from compound_memory.core.text.saved_text import without_bullet
from compound_memory.core.wiki.changes import write_bullet_file
from compound_memory.core.wiki.pages import is_page, load_page
from compound_memory.core.wiki.topics import REF_PREFIX, bullet_file, bullet_refs, statement_ref, topic_locator

_FOLLOWS_STATEMENT: Meta = {"topic": True}  # Undo leaves such a change to the statement's own.


class StatementRecord(Model):
    schema_version: Literal["compound-memory.statement.v1"] = "compound-memory.statement.v1"
    page: str
    value: str
    evidence: tuple[Quote, ...] = ()


@dataclass(frozen=True)
class PageStatement:
    standing: Standing
    record: StatementRecord


def load_statement(snapshot: Snapshot, ref: str) -> PageStatement | None:
    standing = snapshot.ledger.standings.get(ref)
    if standing is None or standing.kind != "statement":
        return None
    records = snapshot.records(standing, StatementRecord)
    return PageStatement(standing, records[0]) if records and is_page(records[0].page) else None


def load_statements(snapshot: Snapshot) -> list[PageStatement]:
    return [found for one in snapshot.ledger.of_kind("statement") if (found := load_statement(snapshot, one.ref))]


def add_statement(
    draft: Draft, topic: str, value: str, evidence: tuple[Quote, ...], *, acknowledged: bool, meta: Meta
) -> str:
    """Add `value` to the topic's page, and return the page's locator."""
    topic = one_line(topic, 100, "The topic")
    screen(topic, "The topic")
    screen(value, "The statement", acknowledged=acknowledged, allow_flagged=draft.intent.allow_flagged)
    record = StatementRecord(page=topic_locator(topic), value=value, evidence=evidence)
    ref = statement_ref(record.page, value)
    draft.put_record(STATEMENTS, ref, "statement", record, meta=meta)
    show_statement(draft, ref, record, "active", title=topic[0].upper() + topic[1:])
    draft.report.show("add to page", record.page, after=value, note="workspace scope")
    return record.page


def show_statement(draft: Draft, ref: str, record: StatementRecord, state: State, *, title: str = "") -> None:
    """Put the statement's bullet on its page, or take it off, to match `state`."""
    file, written = bullet_file(record.page, ref), draft.read(record.page)
    is_in_own_file = ref in bullet_refs(decode(written or b""))
    if state != "active":
        if written and is_in_own_file:
            _take_off_own_file(draft, record.page, written, ref)
        if draft.read(file):
            write_bullet_file(draft, file, "", meta=_FOLLOWS_STATEMENT)
        return
    if not is_in_own_file:
        _write_bullet(draft, ref, record, title)
    if (page_state := draft.ledger.state_of(record.page)) not in (None, "active"):
        draft.report.note(f"{record.page} is {page_state}, so it is not served. `vouch {record.page}` brings it back.")


def keep_bullets(draft: Draft, locator: str) -> None:
    """Before a page's own file is replaced: give each statement that stands in it a file of its own."""
    for ref in bullet_refs(decode(draft.read(locator) or b"")):
        standing = draft.ledger.standings.get(ref)
        if standing and standing.state == "active" and (records := draft.records(standing, StatementRecord)):
            _write_bullet(draft, ref, records[0])


def _write_bullet(draft: Draft, ref: str, record: StatementRecord, title: str = "") -> None:
    file, name = bullet_file(record.page, ref), splitext(basename(record.page))[0]
    if ref not in bullet_refs(decode(draft.read(file) or b"")):
        heading = title or name.replace("-", " ").capitalize()
        text = f"# {heading}\n\n- {record.value} ^{ref.removeprefix(REF_PREFIX)}\n"
        write_bullet_file(draft, file, text, meta=_FOLLOWS_STATEMENT)


def _take_off_own_file(draft: Draft, locator: str, before: bytes, ref: str) -> None:
    """Remove a bullet from the page's own file. No other byte changes, and unvouched edits stay so."""
    page, after = load_page(draft, locator), without_bullet(before, ref.removeprefix(REF_PREFIX), locator)
    draft.write(locator, after)
    if page and page.standing and page.standing.state == "active" and page.verified:
        draft.change(locator, "page", "active", path=locator, digest=digest(decode(after)), meta=_FOLLOWS_STATEMENT)
