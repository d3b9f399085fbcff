"""`candidates extract`: pending candidates from sources that are already preserved or registered."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from compound_memory.core.candidates.collector import Collector
from compound_memory.core.candidates.distilling import unread_sessions
from compound_memory.core.candidates.document_harvest import DocumentReport, harvest_documents, harvest_output
from compound_memory.core.candidates.harvest import harvest_session
from compound_memory.core.candidates.results import Extraction
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.importing import Imported, import_source
from compound_memory.core.evidence.preserved_rules import document_in_place, preserved_documents
from compound_memory.core.evidence.sources import SESSIONS_ROUTE, Source, load_sources
from compound_memory.core.guards.secrets import redact
from compound_memory.core.intake.backfill import Backfill, backfill_sizes
from compound_memory.core.intake.material import what_a_model_adds
from compound_memory.core.intake.selection import select_evidence, sessions_in
from compound_memory.core.intake.whole_databases import cut_down_now
from compound_memory.core.llm.asking import Asker, no_model
from compound_memory.core.outputs.registrations import Output, load_outputs
from compound_memory.core.store.intake_paths import locator_of
from compound_memory.core.store.locking import writing_catalog
from compound_memory.core.store.purged import IN_PLACE_PREFIX
from compound_memory.core.store.results import IntakeCounts, Progress
from compound_memory.core.store.snapshot import Snapshot, snapshot_of
from compound_memory.core.store.tables import repetitions
from compound_memory.core.store.tables import sessions as session_table
from compound_memory.core.store.tables import sources as source_table
from compound_memory.core.store.workspace import Workspace
from compound_memory.core.text.decoding import decode
from compound_memory.core.text.visible import counted
from compound_memory.core.wiki.in_place import locators_in_place
from compound_memory.core.wiki.pages import load_pages

SCHEMA = "compound-memory.extraction.v1"
SAID_AGAIN = "You asked for what memory already holds. `compound-memory usage` says which facts, and what to do."
NOTHING_TO_READ = "There is nothing to read yet. `sessions sync` takes in transcripts, and `ingest` rules files."


@dataclass
class _Chosen:
    sources: list[Source] = field(default_factory=list)
    sessions: list[str] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)
    in_place: list[str] = field(default_factory=list)


def extract_candidates(
    workspace: Workspace, wanted: Sequence[str], asker: Asker | None, progress: Progress
) -> Extraction:
    """Draw candidates from these sessions and documents, or from all. Any model then reads the sessions."""
    cut_down = cut_down_now(workspace) if asker else []
    with writing_catalog(workspace) as (snapshot, connection):
        chosen, imported = _choose(snapshot, wanted), Imported()
        waiting = {row["raw"] for row in source_table.listed(snapshot, "preserved")}
        transcripts = [source for source in chosen.sources if source.route == SESSIONS_ROUTE]
        for source in transcripts:
            if source.private_path in waiting:
                import_source(snapshot, connection, source.private_path or "", imported)
        sessions = list(dict.fromkeys([*chosen.sessions, *sessions_in(snapshot, transcripts)]))
        collector = Collector(snapshot, connection)
        for done, session_id in enumerate(sessions):
            progress(done, len(sessions), "Extracting candidates")
            harvest_session(collector, session_id)
        documents = _harvest_documents(collector, chosen)
    counts = collector.counts()
    set_aside, model_notes = dict[str, str](), list[str]()
    if asker:
        with closing(snapshot_of(workspace)) as snapshot:
            waiting_ids, repeated = _unread(snapshot, asker, sessions), len(repetitions.listed(snapshot))
        backfill = Backfill(asker, set(sessions), progress)
        backfill.run(waiting_ids)
        set_aside, model_notes = backfill.set_aside, list(backfill.notes.values())
        for name in ("candidates", "repeats", "alreadyKnown"):
            counts[name] += backfill.counts[name]
        if faults := backfill.counts["faults"]:
            invalid = counted(faults, "invalid pattern or path", "invalid patterns or paths")
            model_notes.append(f"Left out {invalid}. The candidates are kept.")
    with closing(snapshot_of(workspace)) as snapshot:
        reader = asker or no_model(snapshot)
        if asker and len(repetitions.listed(snapshot)) > repeated:
            model_notes.append(SAID_AGAIN)
        left = len(_unread(snapshot, reader, sessions))
        advice = what_a_model_adds(snapshot) if left and not asker else []
    cost = reader.cost()
    counts["failed"] = [*imported.failed, *documents.unread]
    counts["failed"] += [
        {"source": session_id, "message": f"Set aside; a later run tries it last. {why}"}
        for session_id, why in set_aside.items()
    ]
    notes = cut_down + (documents.notes if chosen != _Chosen() else [NOTHING_TO_READ])
    notes += advice + model_notes
    return {"schemaVersion": SCHEMA, "status": "ok", **counts, **cost, "waitingSessions": left, "notes": notes}


def extraction_cost(snapshot: Snapshot, wanted: Sequence[str], asker: Asker | None, *, offline: bool) -> Extraction:
    """What extraction would cost, or would with a model turned on. It asks nothing and writes nothing."""
    chosen, reader = _choose(snapshot, wanted), asker or no_model(snapshot)
    sessions = [
        *chosen.sessions,
        *sessions_in(snapshot, [one for one in chosen.sources if one.route == SESSIONS_ROUTE]),
    ]
    waiting = _unread(snapshot, reader, sessions)
    sizes = [] if offline else backfill_sizes(snapshot, reader, waiting, set(sessions))
    cost = reader.cost(sizes)
    counts = IntakeCounts()
    return {
        "schemaVersion": SCHEMA,
        "status": "preview",
        **counts,
        **cost,
        "waitingSessions": len(waiting),
        "notes": [],
    }


def _unread(snapshot: Snapshot, asker: Asker, sessions: Sequence[str]) -> list[str]:
    wanted = set(sessions)
    return [session_id for session_id in unread_sessions(snapshot, asker) if session_id in wanted]


def _choose(snapshot: Snapshot, wanted: Sequence[str]) -> _Chosen:
    if not wanted:
        return _Chosen(load_sources(snapshot), session_table.ids(snapshot), in_place=locators_in_place(snapshot))
    chosen, outputs = _Chosen(), [output for output in load_outputs(snapshot) if output.state == "active"]
    for name in wanted:
        names = {name, locator_of(snapshot.root, Path(name))}
        if named := [
            output for output in outputs if names & {output.ref, output.locator, output.record.registration_id}
        ]:
            chosen.outputs.append(named[-1])
        elif documents := _in_place_under(snapshot, name):
            chosen.in_place += documents
        else:
            selection = select_evidence(snapshot, name)
            chosen.sources += selection.sources
            chosen.sessions += selection.sessions
    return chosen


def _in_place_under(snapshot: Snapshot, name: str) -> list[str]:
    top = name and "\0" not in name and locator_of(snapshot.root, Path(name))
    return [locator for locator in locators_in_place(snapshot) if top and f"{locator}/".startswith(f"{top}/")]


def _harvest_documents(collector: Collector, chosen: _Chosen) -> DocumentReport:
    pages, unreadable = load_pages(collector.snapshot, chosen.in_place)
    in_place = [
        document_in_place(IN_PLACE_PREFIX + page.locator, page.locator, redact(page.text))
        for page in pages
        if page.state == "active"
    ]
    report = harvest_documents(collector, [*preserved_documents(collector.snapshot, chosen.sources), *in_place])
    report.unread += [{"source": locator, "message": why} for locator, why in unreadable.items()]
    for output in chosen.outputs:
        if (content := output.content(collector.snapshot)) is None:
            raise CompoundMemoryError(
                "WRONG_DIGEST", f"{output.locator} changed since it was registered. Run `capture-output` on it again."
            )
        harvest_output(collector, output.ref, output.locator, redact(decode(content)))
    return report
