"""Changing a candidate before it is decided: its wording, its scope, or the wording of a merge."""

from collections.abc import Sequence
from functools import partial

from compound_memory.app.console.dialogs import Field, Form
from compound_memory.app.console.scope_fields import given_scope, past_pauses, scope_fields
from compound_memory.app.console.state import StoreApp
from compound_memory.core.service import Service
from compound_memory.core.service.results import Row
from compound_memory.widgets.text import MUTED, counted, literal


async def edit(app: StoreApp, row: Row) -> bool:
    return await _reword(app, [row], "Edit the candidate", "saved as a new version, with the same evidence")


async def word_merge(app: StoreApp, rows: Sequence[Row]) -> bool:
    """The first row gets the wording, and starts with every scope of the others."""
    everyone = [one for row in rows for one in (row, *row.repeats)]
    return await _reword(
        app, everyone, f"Merge {counted(len(everyone), 'candidate')}", "one fact, with the evidence of all"
    )


async def scope(app: StoreApp, rows: Sequence[Row]) -> bool:
    async def save(values: list[str]) -> bool:
        await app.call(lambda service: service.triage.set_scope(rows, given_scope(values)))
        return True

    fields = scope_fields(await app.call(lambda service: service.triage.scope_of(rows)))
    title = "Where and when it applies" if len(rows) == 1 else f"Where and when {len(rows):,} candidates apply"
    return bool(await app.push_screen_wait(Form(title, fields, save, remark=partial(past_pauses, app))))


async def ask_model(app: StoreApp, row: Row) -> bool:
    from compound_memory.app.console.extractor import turn_on, with_model

    if not await turn_on(app):
        return False
    reworded = await with_model(
        app, "Rewording the candidate", lambda service, _, stop: service.candidates.reword_by_model(row.key, stop=stop)
    )
    return reworded is not None


async def _reword(app: StoreApp, rows: Sequence[Row], title: str, note: str) -> bool:
    is_merge = len(rows) > 1

    def store(service: Service, values: list[str]) -> None:
        key = service.triage.edit(rows[0], values[0], given_scope(values))
        if is_merge:
            service.triage.note_shown(key)  # The reviewer has just written it.

    async def save(values: list[str]) -> bool:
        await app.call(lambda service: store(service, values))
        return True

    claims = await app.call(lambda service: service.triage.words([row.key for row in rows]))
    applies = await app.call(lambda service: service.triage.scope_of(rows))
    texts = [claim["assertion"] for claim in claims.values()] or [""]
    intro = literal(("\n".join(f"• {text}" for text in texts), MUTED)) if is_merge else None
    fields = [Field("Wording", texts[0], note, lines=4), *scope_fields(applies)]
    return bool(await app.push_screen_wait(Form(title, fields, save, intro, partial(past_pauses, app))))
