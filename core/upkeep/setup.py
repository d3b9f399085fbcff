"""Setting a workspace up, and mending what is derived."""

from collections.abc import Sequence

from compound_memory.core.activation.use import plan_activation
from compound_memory.core.aiwg.adoption import plan_adoption
from compound_memory.core.candidates.harvest import derive_from_import
from compound_memory.core.evidence.sync import plan_rebuild
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.layout import plan_layout


def plan_use(draft: Draft, addon: str | None = None, providers: Sequence[str] = (), remove: bool = False) -> None:
    draft.operation = "use"
    if remove:
        draft.require_set_up()
    else:
        plan_layout(draft)
    plan_activation(draft, addon, providers, remove)
    if not remove:
        plan_adoption(draft)


def plan_repair(draft: Draft) -> None:
    """Adopt edits made to the views and rebuild them; then, on its own, rebuild a lost or corrupt catalog."""
    draft.operation = "repair"
    if [row[0] for row in draft.rows("PRAGMA quick_check")] != ["ok"]:
        draft.mark_catalog_damaged()
    plan_adoption(draft)
    if draft.catalog_damaged:
        draft.sql("DELETE FROM compared")
        draft.show("set aside", "the corrupt catalog", note="kept beside the new one; review decisions in it are lost")
    if not draft.is_shared:
        plan_rebuild(draft, derive_from_import)
    elif draft.catalog_damaged:
        draft.notes.append("Run `compound-memory repair` once more afterwards, to import the raw transcripts again.")
