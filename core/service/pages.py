"""Wiki pages."""

from collections.abc import Sequence
from pathlib import Path
from threading import Event

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.secrets import holds_secret
from compound_memory.core.history.listings import list_pages
from compound_memory.core.intake.wiki_add import plan_wiki_add
from compound_memory.core.service.area import Area
from compound_memory.core.service.results import ListedPage, Listing, listing
from compound_memory.core.store.files import plain_errors
from compound_memory.core.store.intake_paths import locator_of
from compound_memory.core.store.operation import Operation
from compound_memory.core.wiki.changes import plan_new_page, plan_page_edit, plan_redaction, refuse_if_in_place
from compound_memory.core.wiki.index import plan_index
from compound_memory.core.wiki.pages import load_page


class Pages(Area):
    def listed(self, *, retired: bool = False, limit: int | None = None) -> Listing[ListedPage]:
        with self._reading() as snapshot:
            return listing("pages", list_pages(snapshot, retired), limit)

    def add(self, paths: Sequence[Path], *, in_place: bool = False, reason: str | None = None) -> Operation:
        if in_place:
            return self._operation("plan_wiki_add", reason, plan_wiki_add, list(paths), in_place=True)
        return self._operation("plan_wiki_add", reason, plan_wiki_add, list(paths))

    def can_stay(self, paths: Sequence[Path]) -> bool:
        """Whether all of these lie in the project, and so can be served in place."""
        return all(locator_of(self._workspace.root, path) for path in paths)

    def draft(
        self,
        topic: str,
        *,
        using: str | None = None,
        ask: bool = True,
        stop: Event | None = None,
        reason: str | None = None,
    ) -> Operation:
        """Draft a topic page. It asks the model now, if `ask` and no answer is kept; preview and confirm never do."""
        from compound_memory.core.curation.drafting.brief import brief_for
        from compound_memory.core.curation.drafting.planning import plan_draft, read_passages
        from compound_memory.core.llm.asking import require_model
        from compound_memory.core.store.purged import purge_mark

        with self._reading() as snapshot:
            model = require_model(snapshot, named=using)
            brief = brief_for(snapshot, topic, model.window) if ask else None
            mark = purge_mark(snapshot)
        if brief:
            with plain_errors(), model.stoppable(stop):
                model.ask_once(brief.question, read_passages, mark)
        return self._operation("plan_draft", reason, plan_draft, topic, model.window)

    def write(self, title: str, body: str) -> Operation:
        return self._operation("plan_new_page", None, plan_new_page, title, body)

    def open_to_edit(self, locator: str) -> tuple[str, str]:
        """A page's text, and the digest to give to `edit`."""
        with self._reading() as snapshot:
            page = load_page(snapshot, locator)
        if page is None:
            raise CompoundMemoryError("NOT_FOUND", f"{locator} is gone. Retire it, or restore it from git.")
        refuse_if_in_place(page)
        if holds_secret(page.text):
            raise CompoundMemoryError("SECRET", f"{locator} holds a secret. Redact it from its finding, then edit it.")
        return page.text, page.digest

    def edit(self, locator: str, opened_digest: str, text: str) -> Operation:
        return self._operation("plan_page_edit", None, plan_page_edit, locator, text, opened_digest)

    def redact(self, page: str, *, reason: str | None = None) -> Operation:
        return self._operation("plan_redaction", reason, plan_redaction, page)

    def rebuild_index(self, *, reason: str | None = None) -> Operation:
        return self._operation("plan_index", reason, plan_index)
