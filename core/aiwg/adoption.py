"""Adopting what AIWG, or a hand, wrote."""

from compound_memory.core.aiwg.views import view_health
from compound_memory.core.store.draft import Draft


def plan_adoption(draft: Draft) -> None:
    if detail := view_health(draft).detail:
        draft.notes.append(detail)
