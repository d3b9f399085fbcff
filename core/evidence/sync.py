"""Planning a sync: preserve what is new in each transcript, and import it."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.importing import Imported, drop_copy, import_source, is_dropped
from compound_memory.core.evidence.prefixes import Growing, Lengths, stage_on_prefixes
from compound_memory.core.evidence.shrinking import Extract, could_shrink, extract_of, shrink
from compound_memory.core.evidence.sources import (
    SESSIONS_ROUTE,
    TRANSCRIPTS,
    WIKI_ROUTE,
    raw_name,
    tombstones,
    unclaimed_copies,
)
from compound_memory.core.evidence.survey import DATABASES, DISCOVERED, Changed, Survey, survey
from compound_memory.core.evidence.transcripts.reading import detect
from compound_memory.core.evidence.transcripts.streams import is_database
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store import packing
from compound_memory.core.store.digests import digest_file
from compound_memory.core.store.draft import Copy, Draft
from compound_memory.core.store.intake_paths import locator_of
from compound_memory.core.store.results import IntakeCounts, Progress
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import Connection, sessions, sources
from compound_memory.core.text.visible import counted

# Of older copies, in each sync. `maintain --reclaim` does them all.
SHRUNK_BYTES = 32 << 20
HASHERS = 4

# Runs in the same transaction, on what was imported, and returns counts for the receipt.
Derive = Callable[[Snapshot, Connection, Imported, Progress], IntakeCounts]


@dataclass
class _Job:
    folders: list[Path] = field(default_factory=list)
    raws: list[str] = field(default_factory=list)
    growths: list[tuple[Changed, int, str]] = field(default_factory=list)
    # New copies of files that an agent rewrites whole, each with the copy before it.
    rewrites: dict[str, str] = field(default_factory=dict)
    stamps: list[tuple[str, str, str | None]] = field(default_factory=list)


def plan_sync(
    draft: Draft,
    paths: Sequence[Path],
    derive: Derive,
    former: Path | None = None,
    first: Callable[[Draft, Path | None], None] | None = None,
) -> None:
    """Preserve and import transcripts. `former` is an earlier folder; `first` stages what must precede that."""
    if former and (not all(path.suffix in DATABASES for path in paths) or draft.root.is_relative_to(former)):
        raise CompoundMemoryError(
            "USAGE",
            "--from takes the one folder that this project was in: no folder above the project, "
            "and no file but an agent's database.",
        )
    draft.intent.operation = "sessions-sync"
    found = survey(draft, paths, former)
    growing = [Growing(file.path, file.kept, file.size, file.changed_at) for file in found.changed if file.appends]

    def stage(target: Draft, lengths: Lengths) -> None:
        if first:
            first(target, former)
        job, shown = _Job(found.folders), len(target.report.steps)
        with ThreadPoolExecutor(HASHERS) as pool:  # Hashing releases the interpreter.
            digests = pool.map(lambda file: _digest_of(file, lengths.get(file.path, file.size)), found.changed)
            for file, whole in zip(found.changed, digests, strict=True):
                _stage_file(target, job, file, lengths.get(file.path, file.size), whole, discovered=not paths)
        if not paths:
            _stage_waiting(target, job)
        target.report.preview["files"] = len(target.report.steps) - shown
        _finish(target, job, found, derive)

    stage_on_prefixes(draft, growing, stage)


def plan_rebuild(draft: Draft, derive: Derive) -> None:
    """Import again the raw copies that the catalog does not know."""
    job = _Job()
    _stage_unclaimed(draft, job)
    if unclaimed_copies(draft):
        draft.work = lambda connection, progress: _run(draft, connection, job, derive, progress)


def stage_import(draft: Draft, raw: str, derive: Derive) -> None:
    """Import a copy that the plan itself writes."""
    draft.work = lambda connection, progress: _run(draft, connection, _Job(raws=[raw]), derive, progress)


def _digest_of(file: Changed, length: int) -> str | None:
    """A transcript's digest. None for a database, never kept whole: it has others' sessions, and credentials."""
    return None if is_database(file.path) else file.digest(length)


def _stage_file(draft: Draft, job: _Job, file: Changed, length: int, whole: str | None, *, discovered: bool) -> None:
    if length == 0:
        return  # It appeared after the preview.
    origin = redact(locator_of(draft.root, file.path) or file.path.name)
    try:
        extract = None if whole else _own_sessions(draft, job, file, discovered)
    except CompoundMemoryError as error:
        draft.report.note(f"Skipped: {origin}. {error.message}")
        return
    content_digest = extract.digest if extract else str(whole)
    raw = file.raw
    if content_digest in tombstones(draft):
        draft.report.note(f"{origin} was purged, and stays out.")
    elif raw is None and (extract is None or extract.length):
        if extract:
            raw = _stage_extract(draft, job, extract, origin)
        else:
            raw = _stage_copy(draft, job, file, length, content_digest, origin)
        if (discovered or extract) and not file.appends and file.earlier and file.earlier != raw:
            job.rewrites[raw] = file.earlier
    elif raw and length > file.kept:
        job.growths.append((file, length, content_digest))
        job.raws.append(raw)
        draft.intent.basis.append([raw, file.kept, length, content_digest])
        draft.report.show("import more", origin, note=f"{file.format}, {length - file.kept:,} new bytes")
    job.stamps.append((str(file.path), file.stamp(length) + (DISCOVERED if discovered else ""), raw))


def _own_sessions(draft: Draft, job: _Job, file: Changed, discovered: bool) -> Extract:
    extract = extract_of(draft, file.path, file.format, job.folders)
    if extract.left_out and not discovered:
        unplaced = sum(not directory for directory in extract.left_out.values())
        note = f"Left out of {file.path.name}: {counted(len(extract.left_out), 'session')}, not this project's."
        if unplaced:
            note += f" {unplaced:,} of them name no folder: export any that you want, and name that file."
        draft.report.note(f"{note} If this project was in another folder, add --from FOLDER.")
    return extract


def _stage_extract(draft: Draft, job: _Job, extract: Extract, origin: str) -> str:
    if extract.raw not in job.raws and not sources.find(draft, extract.raw):
        draft.write(extract.raw, extract.stored, area="private", identity=extract.digest)
        sources.add(draft, extract.raw, origin, SESSIONS_ROUTE, extract.format, extract.length, extract.digest)
        job.raws.append(extract.raw)
        draft.report.show("import", origin, note=f"{extract.format}, {extract.length:,} bytes")
    return extract.raw


def _stage_copy(draft: Draft, job: _Job, file: Changed, length: int, content_digest: str, origin: str) -> str:
    raw = f"{TRANSCRIPTS}/{raw_name(content_digest, file.path)}"
    known = sources.find(draft, raw, content_digest)
    raw = known["raw"] if known else raw
    if raw in job.raws or (known and known["status"] != "preserved"):
        return raw
    if not known:
        draft.copy(raw, Copy(file.path, length, content_digest, compressed=True), area="private")
        sources.add(draft, raw, origin, SESSIONS_ROUTE, file.format, length, content_digest)
    job.raws.append(raw)
    draft.report.show("import", origin, note=f"{file.format}, {length:,} bytes")
    return raw


def _stage_waiting(draft: Draft, job: _Job) -> None:
    """Stage the import of transcripts that `ingest` preserved, and of copies left by a lost catalog."""
    for row in sources.listed(draft, "preserved"):
        if row["format"] and row["raw"] not in job.raws and not is_dropped(draft, row["raw"]):
            job.raws.append(row["raw"])
            draft.report.show("import", row["origin"], note=f"{row['format']}, preserved earlier")
    _stage_unclaimed(draft, job)


def _stage_unclaimed(draft: Draft, job: _Job) -> None:
    for raw in unclaimed_copies(draft):
        if raw in job.raws or raw.endswith("-wal"):
            continue
        path, is_transcript = draft.paths.private / raw, raw.startswith(f"{TRANSCRIPTS}/")
        origin, route = path.name.partition("-")[2], SESSIONS_ROUTE if is_transcript else WIKI_ROUTE
        sources.add(draft, raw, origin, route, detect(path), *_as_preserved(path, is_transcript))
        if is_transcript:
            job.raws.append(raw)
        draft.report.show("rebuild", origin, note="from its raw copy")


def _as_preserved(copy: Path, is_transcript: bool) -> tuple[int, str]:
    """The length and digest of the bytes that a copy was made from."""
    if is_transcript and (found := packing.original_digest(copy)):
        return packing.original_length(copy), found
    return copy.stat().st_size, digest_file(copy)


def _finish(draft: Draft, job: _Job, found: Survey, derive: Derive) -> None:
    draft.intent.basis.append(job.raws)
    if draft.report.steps:
        _drop_outgrown_copies(draft)
        draft.work = lambda connection, progress: _run(draft, connection, job, derive, progress)
    draft.report.skip({path: error.message for path, error in found.skipped.items()})
    if not (draft.report.steps or found.changed or found.unchanged):
        draft.report.note("No transcript was found. Name a file or folder: `compound-memory sessions sync PATH`.")
    draft.report.preview["unchanged"] = found.unchanged
    draft.report.result["skippedFiles"] = len(found.skipped)


def _drop_outgrown_copies(draft: Draft) -> None:
    """Drop the copies that a later one contains, or a rewritten file would leave one at every sync."""
    for row in sources.listed(draft, "outgrown"):
        if is_dropped(draft, row["raw"]):
            continue
        drop_copy(draft, row["raw"])
        draft.report.note(f"An earlier copy of {row['origin']} goes: a later one holds all its messages.")


def _run(
    draft: Draft,
    connection: Connection,
    job: _Job,
    derive: Derive,
    progress: Progress,
) -> IntakeCounts:
    for file, length, content_digest in job.growths:
        packing.extend(draft.paths.private / str(file.raw), file.kept, file.path, length)
        sources.set_content(connection, str(file.raw), length, content_digest)
    for stamp in job.stamps:
        sources.set_origin(connection, *stamp)
    imported = Imported()
    for done, raw in enumerate(job.raws):
        progress(done, len(job.raws), "Reading transcripts")
        earlier = job.rewrites.get(raw)
        held_before = sessions.messages_in_copy(connection, earlier) if earlier else 0
        import_source(draft, connection, raw, imported)
        if earlier and sessions.messages_in_copy(connection, raw) and imported.repeated.get(raw, -1) >= held_before:
            sources.set_status(connection, earlier, "outgrown")
    _shrink_some(draft)
    return {
        "files": imported.files,
        "sessions": len(imported.first_new),
        "messages": imported.messages,
        "badLines": imported.bad_lines,
        "purgedMessages": imported.purged,
        "failed": imported.failed,
        **derive(draft, connection, imported, progress),
    }


def _shrink_some(draft: Draft) -> None:
    left = SHRUNK_BYTES
    for row in sources.listed(draft, "imported"):
        with suppress(FileNotFoundError):  # A packed copy is shorter than its original, so most cost one stat.
            is_plain = row["length"] <= min(left, (draft.paths.private / row["raw"]).stat().st_size)
            if is_plain and could_shrink(draft, row):
                shrink(draft, row)
                left -= row["length"]
