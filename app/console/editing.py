"""The forms in which a fact, a page or an entry is added or edited."""

from collections.abc import Callable
from functools import partial

from compound_memory.app.console.confirming import operate
from compound_memory.app.console.dialogs import Field, Form
from compound_memory.app.console.scope_fields import given_scope, past_pauses, scope_fields
from compound_memory.app.console.state import StoreApp
from compound_memory.core import Operation
from compound_memory.core.service import Service
from compound_memory.core.service.results import TARGETS, EntryFields, Scope

_SOURCE = "a file, a link, or note:anything"
_REASON = Field("Reason", note="kept in the receipt")


async def add(app: StoreApp, kind: str) -> None:
    title = f"Add {'an' if kind == 'entry' else 'a'} {kind}"
    if kind == "fact":
        fact = Field("Fact", note="one sentence that every agent here should know", lines=4)
        await _fill(
            app,
            title,
            [fact, *scope_fields(Scope())],
            lambda values, service: service.facts.add(values[:1], scope=given_scope(values)),
        )
    elif kind == "page":
        fields = [Field("Title"), Field("Text", note="Markdown", lines=0)]
        await _fill(app, title, fields, lambda values, service: service.pages.write(*values))
    else:
        fields = [
            Field("Key", note="such as db.engine"),
            Field("Value", lines=2),
            Field("Target", "decision", " ".join(TARGETS)),
            Field("Source", "note:console", _SOURCE),
            _REASON,
        ]
        await _fill(app, title, fields, _add_entry)


async def edit(app: StoreApp, kind: str, ref: str, text: str) -> bool:
    """Whether it was saved."""
    title = f"Edit the {kind}"
    if kind == "fact":
        fact = Field("Fact", text, "the new wording replaces the old", lines=4)
        return await _fill(app, title, [fact], lambda values, service: service.facts.edit(ref, *values))
    if kind == "page":
        body, digest = await app.call(lambda service: service.pages.open_to_edit(ref))
        page = Field("Text", body, "Markdown", lines=0)
        return await _fill(app, title, [page], lambda values, service: service.pages.edit(ref, digest, *values))
    (about,) = await app.call(lambda service: service.browsing.about(ref))
    source = Field("Source", next(iter(about["sources"]), ""), _SOURCE)
    fields = [Field("Value", text, about.get("field", ""), lines=4), source, _REASON]
    return await _fill(
        app, title, fields, lambda values, service: service.entries.edit(ref, values[0], values[1], reason=values[2])
    )


async def scope(app: StoreApp, handle: str, key: str | None = None) -> None:
    """Open a fact's scope, at the field of `key`."""
    (about,) = await app.call(lambda service: service.browsing.about(handle))
    await _fill(
        app,
        "Where and when it applies",
        scope_fields(Scope.from_json(about)),
        lambda values, service: service.facts.scope([handle], given_scope(values)),
        list(Scope().to_json()).index(key) if key else 0,
    )


def _add_entry(values: list[str], service: Service) -> Operation:
    key, value, target, source, reason = values
    entry = EntryFields(target=target.strip(), key=key.strip(), value=value, sourceRef=source.strip())
    return service.entries.set(entry, reason=reason)


async def _fill(
    app: StoreApp, title: str, fields: list[Field], request: Callable[[list[str], Service], Operation], first: int = 0
) -> bool:
    """Whether it was saved. A refusal, or leaving the preview, comes back to the form with its text."""

    async def save(values: list[str]) -> bool:
        return await operate(app, title, partial(request, values), nothing="That changes nothing.")

    remark = partial(past_pauses, app) if fields[-1].is_inline else None  # Only a scope's fields are.
    return bool(await app.push_screen_wait(Form(title, fields, save, remark=remark, first=first)))
