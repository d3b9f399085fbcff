"""Adopting the raw copies that AIWG's `ingest` made."""

import re
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.sources import (
    DOCUMENTS,
    SESSIONS_ROUTE,
    TRANSCRIPTS,
    WIKI_ROUTE,
    load_sources,
    raw_name,
    tombstones,
)
from compound_memory.core.evidence.transcripts.reading import detect
from compound_memory.core.guards.secrets import holds_secret, redact
from compound_memory.core.store.digests import digest, digest_file
from compound_memory.core.store.draft import Copy, Draft
from compound_memory.core.store.git import ask_git
from compound_memory.core.store.models import Model
from compound_memory.core.store.paths import RAW, inside
from compound_memory.core.store.receipt_keys import Meta
from compound_memory.core.store.snapshot import MAX_FILE_BYTES, Snapshot
from compound_memory.core.store.tables import sources as source_table
from compound_memory.core.text.decoding import decode, load_json

INTAKE_RECEIPTS = ".aiwg/memory/compound-memory/intake-receipts"
_TRANSCRIPT_SUFFIXES = (".jsonl", ".transcript")

GITIGNORE = ".aiwg/.gitignore"


class Intake(Model):
    raw_locator: str
    source_locator: str
    source_digest: str | None = None
    route: str = WIKI_ROUTE
    registered_at: str | None = None


def unadopted_intakes(snapshot: Snapshot) -> tuple[list[Intake], list[str]]:
    """The intake receipts whose copy is here and is new to us, and why each of the others cannot be read."""
    receipts = [locator for locator in snapshot.walk(INTAKE_RECEIPTS) if locator.endswith(".json")]
    waiting = _unknown_copies(snapshot) if receipts else set()
    found, problems = {}, []
    for locator in receipts if waiting else ():
        try:
            intake = Intake.parse(load_json(snapshot.read(locator) or b"", locator), locator)
        except CompoundMemoryError as error:
            problems.append(f"{error.message} It was left as it is.")
            continue
        if intake.raw_locator in waiting:
            found[intake.raw_locator] = intake
    return list(found.values()), problems


def adopt_sources(draft: Draft, *, unreceipted: bool) -> None:
    """Adopt AIWG's raw copies and, with `unreceipted`, the files that a person put into `raw/`."""
    intakes, problems = unadopted_intakes(draft)
    draft.report.notes += problems
    if unreceipted:
        loose = _unknown_copies(draft) - {intake.raw_locator for intake in intakes}
        intakes += [Intake(raw_locator=locator, source_locator=locator) for locator in sorted(loose)]
    for intake in intakes:
        _adopt(draft, intake, inside(draft.root, intake.raw_locator))


def _unknown_copies(snapshot: Snapshot) -> set[str]:
    return {
        locator
        for locator in snapshot.walk(RAW)
        if locator not in snapshot.ledger.standings
        and (snapshot.root / locator).is_file()
        and not (snapshot.root / locator).is_symlink()
        and not is_ignored(snapshot, locator)
    }


def _adopt(draft: Draft, intake: Intake, file: Path) -> None:
    locator, origin = intake.raw_locator, redact(intake.source_locator)
    format_name = detect(file)
    if format_name or intake.route == SESSIONS_ROUTE or file.suffix.lower() in _TRANSCRIPT_SUFFIXES:
        _keep_privately(draft, file, origin, SESSIONS_ROUTE, format_name)
        keep_out_of_git(draft, locator, "it is a transcript")
        return
    content = draft.read(locator) if file.stat().st_size <= MAX_FILE_BYTES else None
    if content is None or holds_secret(decode(content)):
        _keep_privately(draft, file, origin, WIKI_ROUTE, None)
        keep_out_of_git(draft, locator, "it is too large to check" if content is None else "it holds a secret")
        return
    meta: Meta = {"origin": origin, "byteLength": len(content)}
    if intake.registered_at:
        meta["registeredAt"] = redact(intake.registered_at)
    draft.change(locator, "source", "active", path=locator, digest=digest(content), meta=meta)
    draft.report.show("adopt source", locator, note=f"{len(content):,} bytes from {origin}")
    if intake.source_digest not in (None, digest(content)):
        draft.report.note(f"{locator} changed after AIWG preserved it. It is adopted as it is now.")


def _keep_privately(draft: Draft, file: Path, origin: str, route: str, format_name: str | None) -> None:
    length = file.stat().st_size
    content_digest = digest_file(file, length)
    known = draft.memo("known digests", lambda: {source.digest for source in load_sources(draft)} | tombstones(draft))
    if content_digest in known:
        return
    known.add(content_digest)
    raw = f"{TRANSCRIPTS if route == SESSIONS_ROUTE else DOCUMENTS}/{raw_name(content_digest, Path(origin))}"
    draft.copy(raw, Copy(file, length, content_digest), area="private")
    source_table.add(draft, raw, origin, route, format_name, length, content_digest)
    waiting = "; `sessions sync` imports it" if format_name else ""
    draft.report.show("adopt source", origin, note=f"{length:,} bytes, copied to the private store{waiting}")


def is_ignored(snapshot: Snapshot, locator: str) -> bool:
    return _rule(locator) in _rules(snapshot)


def keep_out_of_git(draft: Draft, locator: str, reason: str) -> None:
    """Have git ignore a file. The rule also covers longer names, such as SQLite's `-wal` file."""
    if not is_ignored(draft, locator):
        draft.write(GITIGNORE, "\n".join([*_rules(draft), _rule(locator), ""]).encode())
        draft.report.show("ignore in git", locator, note=reason)
    if draft.paths.in_git and ask_git(draft.root, "ls-files", "--", f":(literal){locator}"):
        draft.report.note(f"Git tracks {locator}, and {reason}. Untrack it with `git rm --cached`; history keeps it.")


def _rules(snapshot: Snapshot) -> list[str]:
    return decode(snapshot.read(GITIGNORE) or b"").splitlines()


def _rule(locator: str) -> str:
    escaped = re.sub(r"[\\*?\[\]]", r"\\\g<0>", locator.removeprefix(".aiwg"))
    return "".join(char if char.isprintable() else "*" for char in escaped) + "*"
