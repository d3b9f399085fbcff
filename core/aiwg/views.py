"""The views: the current facts and entries in AIWG's files. One with someone else's edits is never overwritten."""

from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from compound_memory.core.aiwg.baseline import Baseline, Contents, load_baseline, save_baseline, stage_seen
from compound_memory.core.aiwg.context_edits import inspect_context
from compound_memory.core.aiwg.erasing import erase_leftovers
from compound_memory.core.aiwg.line_edits import inspect_lines
from compound_memory.core.aiwg.line_files import Pair, find_pairs
from compound_memory.core.aiwg.outputs import unadopted_outputs
from compound_memory.core.aiwg.rendering import extend_lines, render_context, render_lines
from compound_memory.core.aiwg.sources import unadopted_intakes
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.draft import DERIVED, Draft
from compound_memory.core.store.files import flush_folders, replace_file
from compound_memory.core.store.paths import CONTEXT_VIEW, LINE_SIDECAR, LINE_VIEW, inside
from compound_memory.core.store.snapshot import Snapshot, snapshot_of
from compound_memory.core.text.visible import counted

_REPAIR = "Run `compound-memory repair`."


@dataclass(frozen=True)
class Health:
    integrity: Literal["ok", "repairable", "invalid"] = "ok"
    detail: str | None = None


def view_health(snapshot: Snapshot) -> Health:
    """Whether the views are sound and hold nothing unadopted. One that is missing or behind is no fault."""
    try:
        found = _troubles(snapshot)
        waiting = len(unadopted_outputs(snapshot)[0]) + len(unadopted_intakes(snapshot)[0])
    except CompoundMemoryError as error:
        return Health("invalid", error.message)
    if waiting:
        found.append(Health("repairable", f"{waiting:,} of AIWG's sources and outputs are not adopted yet."))
    if not found:
        return Health()
    return Health(found[0].integrity, " ".join(dict.fromkeys(str(health.detail) for health in found)))


def refresh_views(snapshot: Snapshot, *, afresh: bool = False) -> list[str]:
    """Rewrite the views after a receipt, under the lock. Returns notes for the user."""
    baseline = load_baseline(snapshot)
    views, notes = writable_views(snapshot, baseline, afresh=afresh)
    if (after := baseline.having_seen(views)) != baseline:
        save_baseline(snapshot, after)  # First, so that after a crash each view is a version that it knows.
    stale = {locator: view.data or b"" for locator, view in views.items() if snapshot.read(locator) != view.data}
    for locator, data in stale.items():
        replace_file(inside(snapshot.root, locator), [data])
    flush_folders(snapshot.root / locator for locator in stale)
    return notes


def writable_views(
    snapshot: Snapshot, baseline: Baseline, *, afresh: bool = False
) -> tuple[dict[str, Contents], list[str]]:
    """What the views should hold, less those that must be left alone, and why those must."""
    pairs = [pair for pair in find_pairs(snapshot)[0] if pair.text == LINE_VIEW or pair.sidecar == LINE_SIDECAR]
    line_troubles = [health for pair in pairs for health in _line_troubles(snapshot, baseline, pair)]
    context_troubles = _context_troubles(snapshot, baseline)
    views: dict[str, Contents] = {}
    if not line_troubles:
        # `repair` trusts no earlier sidecar, and renders from the records alone.
        seen = None if afresh or isinstance(snapshot, Draft) else baseline.of(LINE_SIDECAR)
        extended = seen and extend_lines(snapshot, baseline.of(LINE_VIEW), seen)
        views |= _unless_needless(snapshot, extended or render_lines(snapshot, seen))
    if not context_troubles:
        views |= _unless_needless(snapshot, render_context(snapshot))
    notes = [f"{health.detail} It was left as it is. {_REPAIR}" for health in line_troubles[:1] + context_troubles[:1]]
    return views, notes


def plan_erasure(draft: Draft) -> None:
    """Rewrite the views inside the purge's own transaction, so that none outlives the receipt with erased words."""
    with closing(snapshot_of(draft.workspace)) as before:
        if troubles := _troubles(before):
            raise CompoundMemoryError(
                "UNADOPTED_EDITS", f"{troubles[0].detail} A purge would lose or miss what it holds. {_REPAIR}"
            )
        erase_leftovers(draft, before)
    views = _unless_needless(draft, render_lines(draft)) | _unless_needless(draft, render_context(draft))
    for locator, view in views.items():
        draft.write(locator, view.data, identity=DERIVED)
    if views:
        stage_seen(draft, views)


def _unless_needless(snapshot: Snapshot, views: dict[str, Contents]) -> dict[str, Contents]:
    """The views, or none if their files would be created only to be empty."""
    return views if any(view.items or snapshot.read(name) is not None for name, view in views.items()) else {}


def _troubles(snapshot: Snapshot) -> list[Health]:
    """What is wrong with the views, the worst first."""
    baseline = load_baseline(snapshot)
    lines = [health for pair in find_pairs(snapshot)[0] for health in _line_troubles(snapshot, baseline, pair)]
    return sorted(lines + _context_troubles(snapshot, baseline), key=lambda health: health.integrity != "invalid")


def _line_troubles(snapshot: Snapshot, baseline: Baseline, pair: Pair) -> list[Health]:
    found = inspect_lines(snapshot, baseline, pair)
    troubles = [Health("invalid", fault) for fault in found.faults.values()]
    if found.edits:
        name = pair.text if any(edit.entry is None for edit in found.edits) else pair.sidecar
        troubles.append(_unadopted(name, len(found.edits)))
    if pair.journals:
        troubles.append(Health("repairable", f"{pair.journals[0]} is a write that AIWG did not finish."))
    return troubles


def _context_troubles(snapshot: Snapshot, baseline: Baseline) -> list[Health]:
    found = inspect_context(snapshot, baseline)
    troubles = [Health("invalid", fault) for fault in found.faults.values()]
    if changes := len(found.edits) + len(found.dropped):
        troubles.append(_unadopted(CONTEXT_VIEW, changes))
    return troubles


def _unadopted(locator: str, changes: int) -> Health:
    return Health("repairable", f"{locator} has {counted(changes, 'change')} made by hand or by AIWG, not adopted yet.")
