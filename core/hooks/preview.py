"""What a hook would add, and why. Nothing is logged, and no session is told."""

import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from compound_memory.core.agents.moments import MOMENTS
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.hooks.applying import Gatherer
from compound_memory.core.hooks.loaded_rules import LoadedRules
from compound_memory.core.hooks.offers import Addition
from compound_memory.core.hooks.settings import BUDGETS, HookSettings, hook_warnings
from compound_memory.core.index.task import Task, typed_part
from compound_memory.core.recall.exclusions import LISTED, why_excluded
from compound_memory.core.recall.ranking import Hit
from compound_memory.core.recall.results import Exclusion, HookPreview
from compound_memory.core.semantic.download import is_on
from compound_memory.core.store.paths import Paths


def preview_hook(
    paths: Paths,
    home: Path,
    now: datetime,
    *,
    event: str,
    prompt: str,
    last_words: str,
    files: Sequence[str],
    command: str,
    provider: str | None,
) -> HookPreview:
    if event not in BUDGETS:
        raise CompoundMemoryError("USAGE", f"No such hook adds anything. Give one of {', '.join(BUDGETS)}.")
    moment, settings = MOMENTS[event], HookSettings(paths.root, home)
    addition = Addition(settings.budgets[event], ())
    rules = LoadedRules(str(paths.root), provider, os.environ) if provider else None
    gatherer = Gatherer(paths, home, now, addition, rules, hurries=False)
    typed = typed_part(prompt) if moment.has_task else ""
    task = Task(typed, last_words) if typed else None
    call = (str(paths.root), list(files), command) if moment.reports_call else None
    gatherer.add_claims(standing=moment.gives_start_pack, task=task, call=call, by_meaning=is_on(home))
    if task:
        gatherer.add_excerpts(gatherer.find_excerpts(task))
    items = addition.items()
    excluded: list[Exclusion] = [
        {"locator": offer.locator, "reason": reason, "why": f"{_why_not(reason)} {offer.why}"}
        for offer, reason in addition.left_out
    ]
    shown = {entry["locator"] for entry in items} | {entry["locator"] for entry in excluded}
    for hit in gatherer.weak:
        if (locator := hit.section.about["locator"]) not in shown:
            shown.add(locator)
            excluded.append({"locator": locator, "reason": "low-relevance", "why": _why_weak(hit)})
    return {
        "text": addition.rendered()[1],
        "enabled": settings.enabled[event],
        "budget": settings.budgets[event],
        "task": typed,
        "semantic": gatherer.used_encoder,
        "items": items,
        "excluded": excluded[:LISTED],
        "warnings": hook_warnings(paths.root, home),
    }


def _why_not(reason: str) -> str:
    return "It does not fit in the hook's budget." if reason == "total-budget" else why_excluded(reason, None)


def _why_weak(hit: Hit) -> str:
    matched = f" It matches {', '.join(sorted(hit.terms))}." if hit.terms else ""
    if hit.score >= 1:
        return f"Others match better, and a prompt gets only the best few.{matched}"
    return (f"It reaches only {hit.score:.2f} of the floor." if hit.score else "One word is under the floor.") + matched
