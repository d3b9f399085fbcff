"""The public API. It is the part of the service that later releases promise to keep."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, cast

from compound_memory.core.service import Service
from compound_memory.core.service.recall import Recall

if TYPE_CHECKING:
    from compound_memory.core.recall.results import GetResult, Pack, SearchResult
    from compound_memory.core.service.results import Check, Destination, ListedCandidate, Listing, Proposal, Status, Why
    from compound_memory.core.store.operation import Operation

PathName = str | os.PathLike[str]


class Memory:
    """One project's memory.

    Readers return the object that the matching command prints with `--json`. Writers return an `Operation`, which
    changes nothing until it is confirmed. Refusals are `CompoundMemoryError`.
    """

    def __init__(
        self,
        root: PathName | None = None,
        *,
        actor: str | None = None,
        clock: Callable[[], datetime] | None = None,
        environ: Mapping[str, str] | None = None,
    ) -> None:
        """`root` defaults to the project around the current folder, and `actor` to git's `user.name`."""
        self.root = Service(root).root
        self._actor, self._clock, self._environ = actor, clock, environ

    def context(self, task: str, *, budget: int | None = None, touch: bool = True, explain: bool = False) -> Pack:
        """The pack for a task."""
        return self._service().recall.context(task, budget=budget, touch=touch, explain=explain)

    @staticmethod
    def render(pack: Pack) -> str:
        """A pack as text to paste, within its budget."""
        return Recall.render(pack)

    def search(self, query: str, *, limit: int = 10) -> SearchResult:
        """Governed sources that match, each with its trust class."""
        return self._service().recall.search(query, limit=limit)

    def get(self, source_ref: str) -> GetResult:
        """The exact text behind a search result's `sourceRef`."""
        return self._service().recall.get(source_ref)

    def status(self) -> Status:
        """Health and next steps."""
        return self._service().health.status()

    def check(self, *, strict: bool = False, since: str | None = None) -> Check:
        """The findings, and whether they fail the gate."""
        return self._service().health.check(strict=strict, since=since)

    def why(self, ref: str) -> Why:
        """Where a fact, entry, page or output came from, and what it reached."""
        return self._service().records.why(ref, set_up=False)

    def candidates(
        self, *, state: str | None = "pending", reveal: bool = False, limit: int | None = None
    ) -> Listing[ListedCandidate]:
        """Candidates in one state or, with None, in all. Their text comes only with `reveal`."""
        return self._service().candidates.listed(state, limit=limit, reveal=reveal, set_up=False)

    def propose(
        self,
        claim: str,
        *,
        scope: str = "workspace",
        quote: str | None = None,
        paths: Iterable[str] = (),
        when: str | None = None,
    ) -> Proposal:
        """Make a pending candidate. `paths` and `when` say where it applies."""
        applies = _given(paths=_listed(paths), when=when)
        return self._service().candidates.propose(claim, scope=scope, quote=quote, applies=applies)

    def use(self, *, providers: Iterable[str] = ()) -> Operation:
        """Set the workspace up."""
        return self._service().setup.use(providers=list(providers))

    def sync(self, *paths: PathName) -> Operation:
        """Import these transcripts or, with none, this project's, and extract candidates."""
        return self._service().evidence.sync([Path(self.root, path) for path in paths])

    def decide(
        self,
        action: str,
        *candidates: str,
        to: str | None = None,
        acknowledged: bool = False,
        share_private: bool = False,
        reason: str | None = None,
    ) -> Operation:
        """`accept`, `reject`, `defer` or `promote` candidates, each named `ID@VERSION`."""
        where = cast("Destination | None", to)  # The service refuses any other word.
        return self._service().candidates.decide(
            action, candidates, to=where, acknowledged=acknowledged, share_private=share_private or None, reason=reason
        )

    def add_facts(
        self,
        *texts: str,
        source_ref: str | None = None,
        personal: bool = False,
        reason: str | None = None,
        paths: Iterable[str] = (),
        when: str | None = None,
        always: bool = False,
        before: Iterable[str] = (),
        finishing: bool = False,
        forbid_command: Iterable[str] = (),
        forbid_text: Iterable[str] = (),
        require_run: Iterable[str] = (),
    ) -> Operation:
        """Facts that the actor vouches for directly. The arguments from `paths` on are their scope."""
        scope = _given(paths=_listed(paths), when=when, always=always, before=_listed(before), finishing=finishing)
        scope |= _checks(forbid_command, forbid_text, require_run)
        return self._service().facts.add(
            texts, source_ref=source_ref, reason=reason, scope=scope, personal=personal or None
        )

    def scope(
        self,
        *handles: str,
        paths: Iterable[str] | None = None,
        when: str | None = None,
        always: bool | None = None,
        before: Iterable[str] | None = None,
        finishing: bool | None = None,
        forbid_command: Iterable[str] | None = None,
        forbid_text: Iterable[str] | None = None,
        require_run: Iterable[str] | None = None,
        clear: bool = False,
        reason: str | None = None,
    ) -> Operation:
        """Change when facts apply, and what breaks them. A part that is None stays as it is, unless `clear`."""
        change = _given(paths=_listed(paths), when=when, always=always, before=_listed(before), finishing=finishing)
        change |= _checks(forbid_command, forbid_text, require_run)
        return self._service().facts.scope(handles, change, clear=clear, reason=reason)

    def pull(self, folder: PathName, *, allow_older: bool = False, reason: str | None = None) -> Operation:
        """Take the facts of another project's checkout, or follow what it has changed since."""
        return self._service().facts.pull(Path(self.root, folder), allow_older=allow_older, reason=reason)

    def add_pages(self, *paths: PathName, reason: str | None = None) -> Operation:
        """Turn documents and folders into wiki pages."""
        return self._service().pages.add([Path(self.root, path) for path in paths], reason=reason)

    def retire(self, *refs: str, by: str | None = None, reason: str | None = None) -> Operation:
        """Stop serving facts, entries, pages or outputs."""
        return self._service().records.retire(refs, by=by, reason=reason)

    def publish(
        self, *files: PathName, remove: bool = False, rewrite: bool = False, reason: str | None = None
    ) -> Operation:
        """Keep the team's facts in these Markdown files, `AGENTS.md` at first, and adopt the edits made there."""
        paths = [Path(self.root, file) for file in files]
        return self._service().records.publish(paths, remove=remove, rewrite=rewrite, reason=reason)

    def undo(self, operation_id: str, *, reason: str | None = None) -> Operation:
        """Reverse an operation."""
        return self._service().records.undo(operation_id, reason=reason)

    def _service(self) -> Service:
        """A new one for each call, since a `Memory` can outlive `git init` and changes to git's settings."""
        return Service(self.root, actor=self._actor, clock=self._clock, environ=self._environ)


def _given(**keys: object) -> dict[str, object]:
    """Those of a scope's keys that are not None."""
    return {key: value for key, value in keys.items() if value is not None}


def _checks(
    commands: Iterable[str] | None, texts: Iterable[str] | None, runs: Iterable[str] | None
) -> dict[str, object]:
    return _given(forbidCommand=_listed(commands), forbidText=_listed(texts), requireRun=_listed(runs))


def _listed(texts: Iterable[str] | None) -> list[str] | None:
    """One text is not its letters."""
    if texts is None:
        return None
    return [texts] if isinstance(texts, str) else list(texts)
