"""Line facts."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from threading import Event

from compound_memory.core.curation.moving import plan_line_move
from compound_memory.core.curation.retiring import plan_line_retire
from compound_memory.core.curation.rewording import plan_fact_rewording, plan_line_scope
from compound_memory.core.history.listings import list_facts
from compound_memory.core.history.past import PastSnapshot, moment_meant
from compound_memory.core.intake.material import plan_line_add
from compound_memory.core.llm.results import ModelCost
from compound_memory.core.service.area import Area
from compound_memory.core.service.results import ListedFact, Listing, Suggestion, Usage, listing
from compound_memory.core.store.files import plain_errors
from compound_memory.core.store.operation import Operation
from compound_memory.core.store.results import Progress
from compound_memory.core.text.scope import Scope, ScopeChange


class Facts(Area):
    def listed(
        self, *, retired: bool = False, limit: int | None = None, as_of: str | None = None
    ) -> Listing[ListedFact]:
        with self._reading() as snapshot:
            then = snapshot if as_of is None else PastSnapshot(snapshot, moment_meant(as_of))
            return listing("facts", list_facts(then, retired), limit)

    def usage(self, limit: int | None = None, *, since: str | timedelta | None = None, reveal: bool = False) -> Usage:
        """What memory did since a date, in the last stretch of time, or ever."""
        from compound_memory.core.history.usage import usage  # It loads the hooks' and the publisher's readers.

        with self._reading() as snapshot:
            return usage(snapshot, limit, since, reveal)

    def add(
        self,
        texts: Sequence[str],
        *,
        source_ref: str | None = None,
        file: Path | None = None,
        scope: ScopeChange | None = None,
        personal: bool | None = None,
        reason: str | None = None,
    ) -> Operation:
        applies = Scope.from_json(scope or {})
        given = applies.stored() if applies else None
        return self._operation("plan_line_add", reason, plan_line_add, list(texts), source_ref, file, given, personal)

    def scope(
        self,
        handles: Sequence[str],
        change: ScopeChange,
        *,
        clear: bool = False,
        drop_unmatched: bool = False,
        reason: str | None = None,
    ) -> Operation:
        """Change the scope of these facts. A field that `change` leaves out stays as it is, unless `clear`."""
        return self._operation("plan_line_scope", reason, plan_line_scope, list(handles), change, clear, drop_unmatched)

    def suggest(
        self,
        handles: Sequence[str] = (),
        *,
        using: str | None = None,
        max_calls: int | None = None,
        ask: bool = True,
        left_out: Sequence[str] = (),
        progress: Progress = lambda done, total, label: None,
        stop: Event | None = None,
        reason: str | None = None,
    ) -> Operation:
        """Add the model's timing and checks to these facts, or to all. It is asked now, if `ask`, and never later."""
        from compound_memory.core.curation.suggesting import ask_for_scopes, plan_suggested_scopes
        from compound_memory.core.llm.asking import require_model

        failures = []
        if ask:
            with self._reading() as snapshot:
                asker = require_model(snapshot, named=using, max_calls=max_calls)
            asker.stop = stop or asker.stop
            with plain_errors():
                failures = ask_for_scopes(asker, handles, progress)
        return self._operation(
            "plan_suggested_scopes", reason, plan_suggested_scopes, list(handles), sorted(left_out), failures
        )

    def suggestion_cost(
        self, handles: Sequence[str] = (), *, using: str | None = None, max_calls: int | None = None
    ) -> ModelCost:
        from compound_memory.core.curation.suggesting import batches
        from compound_memory.core.llm.asking import choose_model, no_model

        with self._reading() as snapshot:
            asker = choose_model(snapshot, named=using, max_calls=max_calls) or no_model(snapshot)
            return asker.cost([len(batch.question.prompt) for batch in batches(snapshot, handles, asker.window)])

    def worth_suggesting(self) -> list[str]:
        from compound_memory.core.curation.suggesting import worth_suggesting

        with self._reading() as snapshot:
            return list(worth_suggesting(snapshot))

    def suggestions(self, handles: Sequence[str] = ()) -> list[Suggestion]:
        from compound_memory.core.curation.suggesting import suggestions

        with self._reading() as snapshot:
            return suggestions(snapshot, handles)

    def edit(self, handle: str, text: str, *, reason: str | None = None) -> Operation:
        return self._operation("plan_fact_rewording", reason, plan_fact_rewording, handle, text)

    def move(self, handles: Sequence[str], *, personal: bool, reason: str | None = None) -> Operation:
        return self._operation("plan_line_move", reason, plan_line_move, list(handles), personal)

    def mend(self, handles: Sequence[str] = (), *, reason: str | None = None) -> Operation:
        """Give facts the headings, scopes and new words of their files. With none named, all that lack one."""
        from compound_memory.core.curation.mending import plan_line_mend  # It loads the extractor.

        return self._operation("plan_line_mend", reason, plan_line_mend, list(handles))

    def pull(self, folder: Path, *, allow_older: bool = False, reason: str | None = None) -> Operation:
        """Take the facts of another project's checkout, or follow what it has changed since."""
        from compound_memory.core.intake.pulling import plan_line_pull  # It loads the checks.

        return self._operation("plan_line_pull", reason, plan_line_pull, folder, allow_older)

    def retire(self, handles: Sequence[str], *, by: str | None = None, reason: str | None = None) -> Operation:
        return self._operation("plan_line_retire", reason, plan_line_retire, list(handles), by)
