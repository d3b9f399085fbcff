"""The forms in which a fact, a page or a canonical entry is added or updated."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from compound_memory.app.console.confirming import operate
from compound_memory.app.console.dialogs import Field, Form
from compound_memory.core.errors import CompoundMemoryError

if TYPE_CHECKING:
    from compound_memory.app.console.app import Console
    from compound_memory.app.console.library import Item
    from compound_memory.app.console.requests import Requests
    from compound_memory.core.store.operation import Operation

_SOURCE = "a file, a link, or note:anything"
_REASON = Field("Reason", note="kept in the receipt")


async def add(console: "Console", kind: str, *, title: str | None = None) -> None:
    title = title or f"Add {'an' if kind == 'entry' else 'a'} {kind}"
    if kind == "fact":
        fact = Field("Fact", note="one sentence that every agent here should know", lines=4)
        await _fill(console, title, [fact], lambda values, requests: requests.add_fact(*values))
    elif kind == "page":
        fields = [Field("Title"), Field("Text", note="Markdown", lines=0)]
        await _fill(console, title, fields, lambda values, requests: requests.add_page(*values))
    else:
        targets = await console.call(lambda backend: backend.library.targets)
        fields = [
            Field("Key", note="such as db.engine"),
            Field("Value", lines=2),
            Field("Target", "decision", " ".join(targets)),
            Field("Source", "note:console", _SOURCE),
            _REASON,
        ]
        await _fill(console, title, fields, lambda values, requests: requests.add_entry(*values))


async def edit(console: "Console", kind: str, item: "Item") -> None:
    title, ref = f"Update the {kind}", item.ref
    if kind == "fact":
        fact = Field("Fact", item.text, "the new wording supersedes the old", lines=4)
        await _fill(console, title, [fact], lambda values, requests: requests.edit_fact(ref, *values))
    elif kind == "page":
        text, digest = await console.call(lambda backend: backend.library.page_to_edit(ref))
        page = Field("Text", text, "Markdown", lines=0)
        await _fill(console, title, [page], lambda values, requests: requests.edit_page(ref, digest, *values))
    else:
        (about,) = await console.call(lambda backend: backend.library.about(ref))
        source = next(iter(about["sources"]), "")
        fields = [Field("Value", item.text, item.name, lines=4), Field("Source", source, _SOURCE), _REASON]
        await _fill(console, title, fields, lambda values, requests: requests.edit_entry(ref, *values))


async def _fill(
    console: "Console", title: str, fields: list[Field], request: Callable[[list[str], "Requests"], "Operation"]
) -> None:
    """A refusal, or leaving the preview, comes back to the form with its text."""
    async with Form(title, fields).opened(console) as form:
        while (values := await form.answer()) is not None:
            form.complain("")
            try:
                if await operate(console, title, partial(request, values), nothing="That changes nothing."):
                    return
            except CompoundMemoryError as error:
                form.complain(error.message)
