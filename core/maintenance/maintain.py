"""`maintain`: one preview of all upkeep. Confirming replays outputs and records renames; owners do the rest."""

from collections.abc import Callable
from contextlib import closing

from compound_memory.core.aiwg.views import view_health
from compound_memory.core.candidates.candidate import in_states
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.maintenance.disk import disk_use, in_words, plan_reclaim
from compound_memory.core.maintenance.setup import plan_repair
from compound_memory.core.maintenance.wiki_chores import (
    DRAFT_COMMAND,
    changed_documents,
    draft_offers,
    follow_documents,
    plan_refresh,
    refresh_command,
)
from compound_memory.core.outputs.lineage import replay
from compound_memory.core.store.digests import digest_json
from compound_memory.core.store.draft import Draft, step
from compound_memory.core.store.results import MaintenanceAction, MaintenanceResult, Step
from compound_memory.core.text.visible import counted
from compound_memory.core.wiki.index import index_state, plan_index
from compound_memory.core.wiki.pages import Page, load_pages

# The planner behind each delegated action that has one.
DELEGATES: dict[str, Callable[[Draft], None]] = {
    "line-memory-integrity": plan_repair,
    "wiki-index": plan_index,
    "wiki-refresh": plan_refresh,
    "reclaim": plan_reclaim,
}


def plan_maintain(draft: Draft, limit: int) -> None:
    """Plan the routine chores. `limit` bounds the candidates that are listed, and is no part of the plan."""
    draft.intent.operation = "maintain"
    views, index, pages = view_health(draft), index_state(draft), load_pages(draft)[0]
    candidates = sorted(candidate.key for candidate in in_states(draft, "pending"))
    outputs = sorted(output.record.registration_id for output in replay(draft))
    actions: list[MaintenanceAction] = []
    if outputs:
        actions.append({"id": "replay-output-index", "mode": "automatic", "diff": list(draft.report.steps)})
        actions[-1] |= {"count": len(outputs), "operationIds": outputs}
    changed = changed_documents(draft, pages)
    actions += follow_documents(draft)
    if views.integrity != "ok":
        actions.append(_delegated(draft, "line-memory-integrity", views.integrity, "repair"))
    if index.stale:
        actions.append(_delegated(draft, "wiki-index", "stale" if index.present else "missing", "wiki index"))
    if changed:
        actions.append(_delegated(draft, "wiki-refresh", "stale", refresh_command(changed)) | {"count": len(changed)})
    if (reclaiming := _delegated(draft, "reclaim", "reclaimable", "maintain --reclaim"))["diff"]:
        actions.append(reclaiming)
    offers = list(draft_offers(draft, pages))
    actions += offers
    if broken := _broken_front_matter(pages):
        actions.append(
            {"id": "wiki-front-matter", "mode": "delegated", "command": "compound-memory check", "diff": broken}
        )
    if candidates:
        waiting = [step("review", counted(len(candidates), "pending candidate"))]
        actions.append(
            {"id": "candidate-review", "mode": "review-required", "command": "compound-memory console", "diff": waiting}
        )
        actions[-1] |= {"count": len(candidates), "candidateIds": candidates[:limit]}
    snapshot = {
        "lineMemory": {"facts": len(draft.ledger.active("fact")), "integrity": views.integrity},
        "wiki": {"initialized": draft.paths.wiki.is_dir(), "indexPresent": index.present, "stale": index.stale},
        "pendingOutputOperations": outputs,
        "pendingCandidates": candidates[:limit],
        "digest": digest_json([sorted(draft.ledger.receipts), [(p.locator, p.digest) for p in pages], candidates]),
    }
    for action in actions:
        if action["mode"] != "automatic":
            draft.report.show(f"leave to `{action['command']}`", action["id"], note=action.get("state"))
    draft.report.notes += [f"{page['ref']}: {page['note']}" for page in broken]
    draft.report.notes += [f"Topic {one['ref']}: {one['note']}." for offer in offers for one in offer["diff"]]
    draft.report.preview["disk"] = disk_use(draft)
    draft.report.note(in_words(draft.report.preview["disk"]))
    draft.report.count = len(actions)
    draft.intent.basis += [snapshot | {"pendingCandidates": candidates}, [action["id"] for action in actions]]
    draft.report.preview |= {
        "schemaVersion": "aiwg.compound-memory.maintenance-preview.v1",
        "snapshot": snapshot,
        "actions": actions,
    }
    draft.report.result |= {
        "schemaVersion": "aiwg.compound-memory.maintenance-receipt.v1",
        "results": list(map(_result, actions)),
    }


def _delegated(draft: Draft, name: str, state: str, command: str) -> MaintenanceAction:
    """A chore that another command does, with the diff that its own preview would show."""
    with closing(Draft(draft.workspace)) as own:
        try:
            DELEGATES[name](own)
        except CompoundMemoryError as error:
            own.report.show("refused", name, note=error.message)
    return {
        "id": name,
        "mode": "delegated",
        "state": state,
        "command": f"compound-memory {command}",
        "diff": own.report.steps,
    }


def _broken_front_matter(pages: list[Page]) -> list[Step]:
    return [
        step("edit by hand", page.locator, note=f"front matter, line {problem.line}: {problem.message}")
        for page in pages
        if not page.in_place and (problem := page.document.problem)
    ]


def _result(action: MaintenanceAction) -> MaintenanceResult:
    if action["mode"] == "automatic":
        return {"id": action["id"], "status": "completed", "replayed": action["count"]}
    # A topic is a word from facts, and a receipt holds none.
    command = DRAFT_COMMAND if action["command"].startswith(DRAFT_COMMAND) else action["command"]
    return {"id": action["id"], "status": "deferred", "mode": action["mode"], "command": command}
