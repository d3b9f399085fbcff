"""Preserving a source, byte for byte. Nothing is derived from it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from compound_memory.core.documents.published import BEGIN, without_block
from compound_memory.core.documents.rules_files import outside_origin, place_of
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.prefixes import Growing, Lengths, stage_on_prefixes
from compound_memory.core.evidence.rules_search import find_rules_files, imported_by
from compound_memory.core.evidence.sources import (
    DOCUMENTS,
    PRIVATE_PREFIX,
    SESSIONS_ROUTE,
    TRANSCRIPTS,
    WIKI_ROUTE,
    load_sources,
    raw_name,
    tombstones,
    transcript_format,
)
from compound_memory.core.evidence.transcripts.reading import appends
from compound_memory.core.evidence.transcripts.streams import is_database
from compound_memory.core.guards.secrets import holds_secret, redact
from compound_memory.core.store.digests import digest, digest_file, line_end_digests, short
from compound_memory.core.store.draft import Copy, Draft
from compound_memory.core.store.git import ask_git
from compound_memory.core.store.intake_paths import (
    checked_file,
    files_under,
    has_private_name,
    is_private_file,
    locator_of,
    read_whole,
)
from compound_memory.core.store.paths import RAW
from compound_memory.core.store.receipt_keys import Meta
from compound_memory.core.store.results import PreservedSource, PreviewKeys
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import sources
from compound_memory.core.text.decoding import decode, encoding_notes
from compound_memory.core.text.saved_text import SavedText

TRANSCRIPT = "session-transcript"
_KINDS = {
    TRANSCRIPT: (".jsonl", ".transcript"),
    "document": (".md", ".markdown", ".txt", ".html", ".htm"),
    "structured": (".yaml", ".yml", ".json"),
    "image": (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg"),
    "pdf": (".pdf",),
}


@dataclass(frozen=True)
class Intake:
    origin: str
    digest: str
    length: int
    kind: str
    ref: str
    duplicate: bool

    @property
    def route(self) -> str:
        return SESSIONS_ROUTE if self.kind == TRANSCRIPT else WIKI_ROUTE

    @property
    def is_private(self) -> bool:
        return self.ref.startswith(PRIVATE_PREFIX)


def plan_ingest(draft: Draft, paths: Sequence[Path]) -> None:
    """Preserve these files and what their rules import; with none, all of the project's rules files."""
    draft.intent.operation = "ingest"
    named = [path for path, folder in files_under(draft.root, paths) if _is_wanted(draft, path, folder)]
    named = named if paths else readable(draft, find_rules_files(draft))
    origins = {path.resolve(): origin_of(draft, path.resolve()) for path in named}
    for path in named:  # CLAUDE.md is often a link, and then its own name is what makes it a rules file.
        if not place_of(origins[path.resolve()]) and place_of(link := _origin_as_written(draft, path)):
            origins[path.resolve()] = link
    rules = [file for file, origin in origins.items() if place_of(origin)]
    imported = readable(draft, imported_by(draft, rules, draft.report.notes))
    private = _private_among(draft, origins, imported)
    formats = {file: transcript_format(file) for file in (*origins, *imported)}
    if not formats:
        advice = "Name other documents one by one, or serve a folder of them with `wiki add`."
        draft.report.note(f"No rules file was found, such as CLAUDE.md, AGENTS.md or .cursor/rules/. {advice}")
        return
    growing = [
        Growing(file, 0, status.st_size, status.st_mtime_ns)
        for file, format_name in formats.items()
        for status in [file.stat()]
        if format_name and appends(file, format_name)
    ]

    def stage(target: Draft, lengths: Lengths) -> None:
        intakes = [
            _preserve_transcript(target, file, format_name, lengths.get(file))
            if format_name or _kind(file) == TRANSCRIPT
            else preserve_document(target, file, read_whole(file), private=file in private, origin=origins.get(file))
            for file, format_name in formats.items()
        ]
        for intake in intakes:
            if intake.duplicate:
                target.report.note(f"{intake.origin} is already preserved.")
            else:
                note = f"{intake.kind}, {intake.length:,} bytes, kept as {intake.ref}"
                target.report.show("preserve", intake.origin, note=note)
        _describe(target, intakes)

    stage_on_prefixes(draft, growing, stage)


def readable(draft: Draft, found: Sequence[Path]) -> list[Path]:
    """The files that a search found, less those that cannot be taken in, which are noted."""
    files = []
    for path in found:
        try:
            file = checked_file(draft.root, path, outside=True)
            for spelling in line_end_digests(read_whole(file)):
                _refuse_purged(draft, origin_of(draft, file), spelling)
            files.append(path)
        except CompoundMemoryError as error:
            draft.report.note(f"Skipped: {error.message}")
    return files


def preserve_document(
    draft: Draft, file: Path, content: bytes, *, exactly: bool = True, private: bool = False, origin: str | None = None
) -> Intake:
    """Stage a copy of a document. Unless `exactly`, an existing one that differs only in line ends will do."""
    origin = origin or origin_of(draft, file)
    if BEGIN in decode(content):  # Its words are memory already, and a purge could not take them out of a copy.
        saved = SavedText(content, origin)
        content = saved.encode(without_block(saved.text))
        draft.report.note(f"The published rules in {origin} are left out of its copy.")
    spellings = line_end_digests(content)
    private = private or has_private_name(origin) or is_private_file(draft, locator_of(draft.root, file) or "")
    for spelling in spellings:
        _refuse_purged(draft, origin, spelling)
    known = draft.memo("documents", lambda: {source.digest: source.ref for source in load_sources(draft)})
    content_digest = next((spelling for spelling in spellings if spelling in known and not exactly), spellings[0])
    name, duplicate = raw_name(content_digest, file), content_digest in known
    draft.report.notes += encoding_notes(content, origin)
    if not duplicate and (private or holds_secret(decode(content))):
        known[content_digest] = f"{PRIVATE_PREFIX}{DOCUMENTS}/{name}"
        draft.write(f"{DOCUMENTS}/{name}", content, area="private")
        sources.add(draft, f"{DOCUMENTS}/{name}", origin, WIKI_ROUTE, None, len(content), content_digest)
        rest = "" if draft.intent.allow_flagged else " and all else is redacted"
        if private:
            draft.report.note(f"{origin} is not shared through git, so its copy stays private.")
        else:
            draft.report.note(f"{origin} holds a secret, so its raw copy stays private{rest}.")
    elif not duplicate:
        locator = known[content_digest] = f"{RAW}/{name}"
        draft.write(locator, content)
        meta: Meta = {"origin": origin, "byteLength": len(content)}
        draft.change(locator, "source", "active", path=locator, digest=content_digest, meta=meta)
    elif has_private_name(known[content_digest]) and not known[content_digest].startswith(PRIVATE_PREFIX):
        advice = f"`compound-memory purge {known[content_digest]}` erases it."
        draft.report.note(f"{origin} is private, but has a shared copy. {advice}")
    elif not private and place_of(origin):
        duplicate = not _add_origin(draft, known[content_digest], origin)
    return Intake(origin, content_digest, len(content), _kind(file), known[content_digest], duplicate)


def origin_of(snapshot: Snapshot, file: Path) -> str:
    """Where a document came from, without naming any folder of this machine outside the project."""
    folder = short(digest(str(file.parent)), 8)
    return redact(locator_of(snapshot.root, file) or outside_origin(file.as_posix(), folder))


def _private_among(draft: Draft, origins: dict[Path, str], imported: Sequence[Path]) -> set[Path]:
    """What a private rules file imports is private too, unless git tracks it."""
    private = {
        file
        for file in (*origins, *imported)
        if has_private_name(origins.get(file, "")) or is_private_file(draft, locator_of(draft.root, file))
    }
    importers = [file for file in private if file in imported or place_of(origins[file])]
    pulled_in = [file for file in imported_by(draft, importers, []) if file not in origins]
    return private | {file for file in pulled_in if not ask_git(draft.root, "ls-files", "--", f":(literal){file}")}


def _origin_as_written(snapshot: Snapshot, path: Path) -> str:
    file = path.parent.resolve() / path.name
    return (
        redact(file.relative_to(snapshot.root).as_posix())
        if file.is_relative_to(snapshot.root)
        else origin_of(snapshot, file)
    )


def _is_wanted(draft: Draft, path: Path, folder: Path | None) -> bool:
    """Whether to ingest a file: of a folder, only rules files. From outside, only those and Markdown may come."""
    is_rules = bool(place_of(_origin_as_written(draft, path)))
    if is_rules or not folder:
        checked_file(draft.root, path, outside=is_rules or path.suffix.lower() == ".md")
    return is_rules or not folder


def _add_origin(draft: Draft, ref: str, origin: str) -> bool:
    """Record another place of the same rules, where they have another scope. False if it is known."""
    standing = draft.ledger.standings.get(ref)
    others = (standing and standing.last_meta.get("otherOrigins")) or []
    if standing is None or origin in (standing.last_meta.get("origin"), *others):
        return False
    draft.restate(ref, "active", meta={"otherOrigins": [*others, origin]})
    return True


def _preserve_transcript(draft: Draft, file: Path, format_name: str | None, length: int | None) -> Intake:
    if is_database(file):
        advice = "`compound-memory sessions sync PATH` takes only this project's sessions from it."
        raise CompoundMemoryError("USAGE", f"{file.name} is a database, which is never copied whole. {advice}")
    length = file.stat().st_size if length is None else length
    origin, content_digest = origin_of(draft, file), digest_file(file, length)
    _refuse_purged(draft, origin, content_digest)
    raw = f"{TRANSCRIPTS}/{raw_name(content_digest, file)}"
    known = sources.find(draft, raw, content_digest)
    if not known:
        draft.copy(raw, Copy(file, length, content_digest), area="private")
        sources.add(draft, raw, origin, SESSIONS_ROUTE, format_name, length, content_digest)
    ref = PRIVATE_PREFIX + (known["raw"] if known else raw)
    return Intake(origin, content_digest, length, TRANSCRIPT, ref, duplicate=bool(known))


def _refuse_purged(draft: Draft, origin: str, content_digest: str) -> None:
    if content_digest in tombstones(draft):
        raise CompoundMemoryError(
            "PURGED", f"{origin} was purged, and stays out. Remove the unwanted text from it first."
        )


def _kind(file: Path) -> str:
    return next((kind for kind, suffixes in _KINDS.items() if file.suffix.lower() in suffixes), "artifact")


def _describe(draft: Draft, intakes: Sequence[Intake]) -> None:
    """Report the intake under AIWG's keys, which describe one file; `sources` has them for each."""

    def keys(intake: Intake) -> PreservedSource:
        raw = draft.paths.private / intake.ref.removeprefix(PRIVATE_PREFIX)
        return {
            "source": {
                "locator": intake.origin,
                "digest": intake.digest,
                "byteLength": intake.length,
                "kind": intake.kind,
            },
            "rawLocator": Path(os.path.relpath(raw, draft.root)).as_posix() if intake.is_private else intake.ref,
            "route": intake.route,
            "private": intake.is_private,
            "duplicate": intake.duplicate,
        }

    first = intakes[0]
    # A shared receipt says nothing about private sources.
    named = next((intake for intake in intakes if not (draft.is_shared and intake.is_private)), None)
    draft.report.preview = cast(PreviewKeys, keys(first))
    draft.report.preview |= {
        "schemaVersion": "aiwg.compound-memory.intake-preview.v1",
        "duplicate": not draft.has_effect,
        "sources": [keys(intake) for intake in intakes],
        "mutation": {"wouldCopyRaw": draft.has_effect, "wouldPromoteKnowledge": False},
        "nextAction": f"compound-memory candidates extract {first.ref}",
    }
    if named is None:
        return
    draft.report.receipt |= {
        "sourceLocator": named.origin,
        "sourceDigest": named.digest,
        "rawLocator": keys(named)["rawLocator"],
        "route": named.route,
        "registeredAt": draft.now,
    }
    draft.report.result |= {
        "knowledgePromotion": "not-performed",
        "nextAction": f"compound-memory candidates extract {named.ref}",
        "nextActions": ["compound-memory candidates extract"],
    }
