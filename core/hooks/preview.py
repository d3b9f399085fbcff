"""What a hook would add or pause with, and why. Nothing is logged, and no session is told."""

import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from compound_memory.core.agents.moments import MOMENTS
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.hooks.applying import Gatherer
from compound_memory.core.hooks.conduct import Conduct
from compound_memory.core.hooks.loaded_rules import LoadedRules
from compound_memory.core.hooks.offers import Addition
from compound_memory.core.hooks.pauses import BUDGET, Pause
from compound_memory.core.hooks.payloads import Call
from compound_memory.core.hooks.rules import Rules, Verdict
from compound_memory.core.hooks.settings import PAUSE, HookSettings, hook_warnings
from compound_memory.core.index.claims import ask_claims
from compound_memory.core.index.tables import Tables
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
    adds: str,
    provider: str | None,
) -> HookPreview:
    if event not in (speaking := [name for name, moment in MOMENTS.items() if moment.budget or moment.may_pause]):
        raise CompoundMemoryError("USAGE", f"No such hook adds anything. Give one of {', '.join(speaking)}.")
    moment, settings = MOMENTS[event], HookSettings(paths.root, home)
    rules = LoadedRules(str(paths.root), provider, os.environ) if provider else None
    if moment.may_pause:
        edits = [{"path": file, "content": adds, "old_string": "\n"} for file in files]
        act = Call({"cwd": str(paths.root), "tool_input": {"command": command, "edits": edits}})
        pause = _pause(paths, home, now, act if moment.precedes_call else None, files, rules)
        return {
            "text": pause.rendered()[1] if pause.rules else "",
            "enabled": settings.enabled[PAUSE],
            "budget": BUDGET,
            "task": "",
            "semantic": False,
            "items": pause.items,
            "excluded": [],
            "warnings": hook_warnings(paths.root, home),
        }
    addition = Addition(settings.budgets[event], ())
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


class _Unchecked(Conduct):
    """A session that has changed these files, and run nothing since."""

    def __init__(self, files: Sequence[str]) -> None:
        super().__init__("", "")
        self._files = list(files)

    def changed_since(self, row: int, root: str, *, by_anyone: bool) -> list[str]:
        return self._files


def _pause(
    paths: Paths, home: Path, now: datetime, call: Call | None, files: Sequence[str], loaded: LoadedRules | None
) -> Pause:
    def judge(index: Tables) -> Verdict:
        if call is None:
            return Rules(index, str(paths.root), _Unchecked(files)).on_finish()
        return Rules(index, str(paths.root), _Unchecked(files or ["."])).on_call(call, ())

    verdict = ask_claims(paths, home, now, judge)
    return Pause(verdict, (), loaded, lambda added, rules: Gatherer(paths, home, now, added, rules, hurries=False))


def _why_not(reason: str) -> str:
    return "It does not fit in the hook's budget." if reason == "total-budget" else why_excluded(reason, None)


def _why_weak(hit: Hit) -> str:
    matched = f" It matches {', '.join(sorted(hit.terms))}." if hit.terms else ""
    if hit.score >= 1:
        return f"Others match better, and a prompt gets only the best few.{matched}"
    return (f"It reaches only {hit.score:.2f} of the floor." if hit.score else "One word is under the floor.") + matched
