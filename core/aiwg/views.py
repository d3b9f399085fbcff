"""The views: the current facts and entries in AIWG's files."""

from dataclasses import dataclass

from compound_memory.core.line.facts import load_facts
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.files import write_durably
from compound_memory.core.store.paths import LINE_SIDECAR, LINE_VIEW, inside
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.secrets import redact


@dataclass(frozen=True)
class Health:
    integrity: str
    detail: str | None = None


def view_health(snapshot: Snapshot) -> Health:
    if snapshot.read(LINE_SIDECAR) is not None:
        return Health("repairable", f"{LINE_SIDECAR} is not adopted yet.")
    return Health("ok")


def refresh_views(snapshot: Snapshot) -> list[str]:
    if detail := view_health(snapshot).detail:
        return [detail]
    text = "".join(f"{redact(fact.value)}\n" for fact in load_facts(snapshot) if fact.state == "active")
    write_durably(inside(snapshot.root, LINE_VIEW), text.encode())
    return []


def plan_erasure(draft: Draft) -> None:
    draft.write(LINE_VIEW, b"")
