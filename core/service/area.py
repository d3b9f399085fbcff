"""What every area of the service does: read a snapshot, or bind a planner to the workspace."""

import dataclasses
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import PurePath
from typing import Concatenate, ParamSpec

from pydantic import BaseModel

from compound_memory.core.facts.scopes import note_ended_checks, scope_of
from compound_memory.core.llm.consent import load_consent
from compound_memory.core.maintenance.derived import refresh_derived
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.files import plain_errors
from compound_memory.core.store.models import Receipt
from compound_memory.core.store.operation import Operation
from compound_memory.core.store.purges_seen import is_behind
from compound_memory.core.store.snapshot import Snapshot, snapshot_of
from compound_memory.core.store.workspace import Workspace

P = ParamSpec("P")

SETTING_UP = "plan_use"


class Area:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @contextmanager
    def _reading(self, *, set_up: bool = True) -> Iterator[Snapshot]:
        with plain_errors(), closing(snapshot_of(self._workspace)) as snapshot:
            if set_up:
                snapshot.require_set_up()
            yield snapshot
            if "ledger" in vars(snapshot) and is_behind(snapshot):  # Only a reader of receipts can have met a purge.
                from compound_memory.core.index.pulled_purges import follow_purges_if_free

                follow_purges_if_free(snapshot)

    def _operation(
        self,
        name: str,
        reason: str | None,
        planner: Callable[Concatenate[Draft, P], object],
        /,
        *arguments: P.args,
        **options: P.kwargs,
    ) -> Operation:
        """`planner(draft, *arguments, **options)`, not yet applied.

        Receipts keep a digest of `name` and the arguments, by which a repeated confirmation is known. The arguments
        count by name, and only where they differ from their defaults.
        """

        def plan(draft: Draft) -> None:
            if name != SETTING_UP:
                draft.require_set_up()
            planner(draft, *arguments, **options)
            if draft.settings.publish.files or draft.intent.undoes:
                from compound_memory.core.checks.published import stale_among
                from compound_memory.core.publishing.following import follow_changes

                follow_changes(draft, stale_among)

        given = inspect.signature(planner).bind(None, *arguments, **options).arguments
        request = [name, _without_defaults(planner, dict(list(given.items())[1:]))]  # The first is the draft.
        return Operation(
            self._workspace,
            plan,
            request=request,
            reason=reason,
            afterwards=refresh_derived,
            annotate=_annotate,
            advise=_advise,
        )


def _annotate(draft: Draft) -> None:
    """Say which checks end, and how often those that a step sets would have paused the user's past sessions."""
    note_ended_checks(draft)
    for step, scope in draft.report.patterned:
        from compound_memory.core.history.past_pauses import past_pauses

        step["past"] = past_pauses(draft, scope)


def _advise(workspace: Workspace, receipt: Receipt) -> list[str]:
    """How new facts get a check: from the model or, as is said for the first facts only, by hand."""
    added = [one.ref for one in receipt.changes if (one.kind, one.state) == ("fact", "active") and not one.previous]
    if not added:
        return []
    with closing(snapshot_of(workspace)) as snapshot:
        if load_consent(snapshot):
            from compound_memory.core.curation.suggesting import worth_suggesting

            return ["compound-memory line scope --suggest"] if any(worth_suggesting(snapshot, added)) else []
        if snapshot.ledger.at_most("fact") > len(added) or any(scope_of(snapshot, ref).patterns() for ref in added):
            return []
    return ["compound-memory line scope HANDLE --forbid-command COMMAND  # a check pauses an agent that breaks a fact"]


def _without_defaults(taker: Callable[..., object], given: Mapping[str, object]) -> dict[str, object]:
    """The arguments of a function or a class as JSON, less those that it would have assumed."""
    parameters = inspect.signature(taker).parameters
    plain = {name: _as_json(value) for name, value in given.items()}
    return {name: value for name, value in plain.items() if value != _as_json(parameters[name].default)}


def _as_json(value: object) -> object:
    if isinstance(value, BaseModel):
        return _as_json(value.model_dump(exclude_defaults=True))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.init}
        return _without_defaults(type(value), fields)
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return _without_defaults(type(value), value._asdict())
    if isinstance(value, Mapping):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    return value.as_posix() if isinstance(value, PurePath) else value
