"""`maintain`: one preview of all upkeep. Confirming replays pending outputs; the rest is left to its owners."""

from collections.abc import Callable
from contextlib import closing

from compound_memory.core.aiwg.views import view_health
from compound_memory.core.candidates.queue import in_states
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.outputs.lineage import replay
from compound_memory.core.store.digests import digest_json
from compound_memory.core.store.draft import Draft, Step
from compound_memory.core.store.models import Json
from compound_memory.core.upkeep.setup import plan_repair
from compound_memory.core.wiki.index import index_state, plan_index
from compound_memory.core.wiki.pages import Page, load_pages

LISTED_CANDIDATES = 200

# The planner behind each delegated action that has one.
DELEGATES: dict[str, Callable[[Draft], None]] = {"line-memory-integrity": plan_repair, "wiki-index": plan_index}


def plan_maintain(draft: Draft) -> None:
    draft.operation = "maintain"
    views, index, pages = view_health(draft), index_state(draft), load_pages(draft)[0]
    candidates = sorted(candidate.key for candidate in in_states(draft, "pending"))
    outputs = sorted(output.record.registration_id for output in replay(draft))
    actions: list[Json] = []
    if outputs:
        replaying = {"count": len(outputs), "operationIds": outputs, "diff": draft.shown_steps()}
        actions.append({"id": "replay-output-index", "mode": "automatic", **replaying})
    if views.integrity != "ok":
        actions.append(_delegated(draft, "line-memory-integrity", views.integrity, "repair"))
    if index.stale:
        actions.append(_delegated(draft, "wiki-index", "stale" if index.present else "missing", "wiki index"))
    if broken := _broken_front_matter(pages):
        actions.append(
            {"id": "wiki-front-matter", "mode": "delegated", "command": "compound-memory check", "diff": broken}
        )
    if candidates:
        waiting = [Step("review", f"{len(candidates):,} pending candidate(s)").to_json()]
        reviewing = {"count": len(candidates), "candidateIds": candidates[:LISTED_CANDIDATES], "diff": waiting}
        actions.append(
            {"id": "candidate-review", "mode": "review-required", "command": "compound-memory console", **reviewing}
        )
    facts = sum(standing.state == "active" for standing in draft.ledger.of_kind("fact"))
    snapshot = {
        "lineMemory": {"facts": facts, "integrity": views.integrity},
        "wiki": {"initialized": draft.paths.wiki.is_dir(), "indexPresent": index.present, "stale": index.stale},
        "pendingOutputOperations": outputs,
        "pendingCandidates": candidates[:LISTED_CANDIDATES],
        "digest": digest_json([sorted(draft.ledger.receipts), [(p.locator, p.digest) for p in pages], candidates]),
    }
    for action in actions:
        if action["mode"] != "automatic":
            draft.show(f"leave to `{action['command']}`", action["id"], note=action.get("state"))
    draft.notes += [f"{step['ref']}: {step['note']}" for step in broken]
    draft.count = len(actions)
    draft.basis += [snapshot, [action["id"] for action in actions]]
    draft.preview_keys |= {
        "schemaVersion": "aiwg.compound-memory.maintenance-preview.v1",
        "snapshot": snapshot,
        "actions": actions,
    }
    draft.result_keys |= {
        "schemaVersion": "aiwg.compound-memory.maintenance-receipt.v1",
        "results": list(map(_result, actions)),
    }


def _delegated(draft: Draft, name: str, state: str, command: str) -> Json:
    """The diff is what the owner's own preview would show."""
    with closing(Draft(draft.workspace)) as own:
        try:
            DELEGATES[name](own)
        except CompoundMemoryError as error:
            own.show("refused", name, note=error.message)
    return {
        "id": name,
        "mode": "delegated",
        "state": state,
        "command": f"compound-memory {command}",
        "diff": own.shown_steps(),
    }


def _broken_front_matter(pages: list[Page]) -> list[Json]:
    return [
        Step("edit by hand", page.locator, note=f"front matter, line {problem.line}: {problem.message}").to_json()
        for page in pages
        if (problem := page.document.problem)
    ]


def _result(action: Json) -> Json:
    if action["mode"] == "automatic":
        return {"id": action["id"], "status": "completed", "replayed": action["count"]}
    return {"id": action["id"], "status": "deferred", "mode": action["mode"], "command": action["command"]}
