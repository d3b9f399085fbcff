"""`status`: health and next steps. It changes no memory, reads no transcript or page, and shows no claim."""

from typing import Literal

from compound_memory.core.agents.use import dependencies
from compound_memory.core.aiwg.views import view_health
from compound_memory.core.candidates.lost_context import without_headings
from compound_memory.core.candidates.queue import state_counts
from compound_memory.core.checks.merged_back import purged_elsewhere
from compound_memory.core.curation.suggesting import worth_suggesting
from compound_memory.core.evidence.sources import unclaimed_copies
from compound_memory.core.hooks.diagnosis import diagnose, overflow_warnings, worktree_warnings
from compound_memory.core.hooks.hook_log import skipped_hooks
from compound_memory.core.hooks.settings import hook_warnings
from compound_memory.core.index.doubts import published_edits
from compound_memory.core.intake.extractor import extractor_status
from compound_memory.core.llm.call_log import load_call_log
from compound_memory.core.maintenance.results import Status
from compound_memory.core.outputs.lineage import pending_outputs
from compound_memory.core.publishing.edits import HandEdits
from compound_memory.core.semantic.download import is_on, problem
from compound_memory.core.store.layout import git_warnings
from compound_memory.core.store.paths import LINE_SIDECAR, LINE_VIEW, SETTINGS, WIKI, WIKI_INDEX
from compound_memory.core.store.sharing import sparse_warning
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import sessions as session_table
from compound_memory.core.text.visible import counted
from compound_memory.core.wiki.in_place import standings_in_place
from compound_memory.core.wiki.index import SCAN_LIMIT, index_state

UNFINISHED = "A purge was interrupted. Its words are not served, but may be on disk until the next change finishes it."
NAMED_PURGES = 3
NAMED_EDITS = 5


def status(snapshot: Snapshot, limit: int) -> Status:
    required, views, index = dependencies(snapshot), view_health(snapshot), index_state(snapshot)
    counts, waiting_outputs = state_counts(snapshot), len(pending_outputs(snapshot))
    sessions = len(session_table.ids(snapshot))
    bare = len(without_headings(snapshot))
    sparse = None if snapshot.is_set_up else sparse_warning(snapshot.paths)
    failures: dict[str, str | Literal[False] | None] = {
        "workspace": not snapshot.is_set_up and f"{SETTINGS} {'is not checked out' if sparse else 'does not exist'}.",
        "line-memory": views.integrity == "invalid" and views.detail,
        "catalog": snapshot.catalog_damaged and "The private catalog is corrupt.",
        "purge": snapshot.has_unfinished_purge and UNFINISHED,
        "lost-context": bool(bare) and f"Not served, for a heading lost in release 1.0: {counted(bare, 'fact')}.",
    }
    kept_here = [] if snapshot.has_unfinished_purge else purged_elsewhere(snapshot)[:NAMED_PURGES]
    missing = not all(dependency["available"] for dependency in required)
    extractor = extractor_status(snapshot)
    home, elsewhere = snapshot.workspace.home, [sparse] if sparse else worktree_warnings(snapshot)
    has_calls_left = extractor["callsToday"] < extractor["dailyCalls"]
    edits = published_edits(snapshot)
    steps = {
        "repair": views.integrity != "ok" or failures["catalog"] or failures["purge"] or unclaimed_copies(snapshot),
        **{f"purge {name}": True for name in kept_here},
        "publish": edits.by_file(),
        "line mend": bare,
        "check": snapshot.ledger.unreadable or bare,
        "candidates extract": extractor["name"] and extractor["waitingSessions"] and has_calls_left,
        "review": counts["pending"],
        "candidates list --state accepted": counts["accepted"],
        "line scope --suggest": any(worth_suggesting(snapshot)),
        "wiki index": index.stale,
        "maintain": waiting_outputs,
        "sessions sync": not sessions,
    }
    first_step = {"use": not elsewhere}
    next_actions = [command for command, wanted in (steps if snapshot.is_set_up else first_step).items() if wanted]
    return {
        "schemaVersion": "aiwg.compound-memory.status.v1",
        "status": "degraded" if missing or any(failures.values()) else "ready",
        "root": str(snapshot.root),
        "initialized": snapshot.is_set_up,
        "dependencies": required,
        "lineMemory": {
            "path": LINE_VIEW,
            "metadataPath": LINE_SIDECAR,
            "facts": len(snapshot.ledger.active("fact")),
            "maxFacts": snapshot.settings.line.max_active,
            "initialized": snapshot.is_set_up,
            "integrity": views.integrity,
            "detail": views.detail,
        },
        "wiki": {
            "root": WIKI,
            "initialized": snapshot.paths.wiki.is_dir(),
            "indexPath": WIKI_INDEX,
            "indexPresent": index.present,
            "stale": index.stale,
            "pages": index.pages,
            "inPlace": sum(standing.state == "active" for standing in standings_in_place(snapshot)),
            "scan": {"filesVisited": min(index.pages, SCAN_LIMIT), "bounded": index.pages > SCAN_LIMIT},
        },
        "canonical": {"entries": len(snapshot.ledger.active("entry"))},
        "outputs": {"registered": len(snapshot.ledger.active("output")), "pending": waiting_outputs},
        "sessions": sessions,
        "review": {
            "pending": counts["pending"],
            "deferred": counts["deferred"],
            "acceptedNotPromoted": counts["accepted"],
            "invalid": counts["invalid"],
            "status": "unavailable" if snapshot.catalog_damaged else "ready",
            "bounded": counts["pending"] <= limit,
            "command": "compound-memory review",
        },
        "hooks": {"skipped": skipped_hooks(snapshot.paths)},
        "agents": diagnose(snapshot),
        "extractor": extractor,
        "matching": "semantic" if is_on(home) and not problem(home) else "lexical",
        "integrityFailures": [{"component": name, "detail": detail} for name, detail in failures.items() if detail],
        "warnings": [
            *(git_warnings(snapshot) if snapshot.is_set_up else elsewhere),
            *_edit_warnings(edits),
            *hook_warnings(snapshot.root, home),
            *overflow_warnings(snapshot),
            *(_failed_jobs(snapshot) if extractor["name"] else ()),
            *(f"{name} was purged in another clone, and this machine still has it." for name in kept_here),
        ],
        "nextActions": [f"compound-memory {command}" for command in next_actions],
    }


def _edit_warnings(edits: HandEdits) -> list[str]:
    if not (files := edits.by_file()):
        return []
    named = {
        "Not in memory yet": [line.where for line in (*edits.typed.values(), *edits.moved.values())],
        "Changed or deleted there, and so told only if a check fires": list(edits.deleted),
    }
    sentences = [f"{', '.join(files)} has edits made by hand, which `publish` adopts."]
    for label, names in named.items():
        more = f" and {len(names) - NAMED_EDITS:,} more" if len(names) > NAMED_EDITS else ""
        if names:
            sentences.append(f"{label}: {', '.join(names[:NAMED_EDITS])}{more}.")
    return [" ".join(sentences)]


def _failed_jobs(snapshot: Snapshot) -> list[str]:
    return [
        f"{job} failed at {failure.at}, and is tried again once more is imported. {failure.message}"
        for job, failure in load_call_log(snapshot.paths, snapshot.workspace.clock()).failed_jobs.items()
    ]
