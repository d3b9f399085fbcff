"""`line pull`: taking another project's facts, and following what it changes.

Each pull's receipt says what it took. Against that, the next one tells a change there from a change here.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from compound_memory.core.candidates.disputes import disputes
from compound_memory.core.candidates.known import known_claim
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.changes import NewFact, add_facts, check_bound, handle_here, retire_fact
from compound_memory.core.facts.facts import PULLED
from compound_memory.core.facts.scopes import checked_scope, scope_of, stage_scope
from compound_memory.core.intake.other_project import OtherProject, read_other_project
from compound_memory.core.store.digests import digest_json, short
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.ledger import undone_operations
from compound_memory.core.store.models import Model
from compound_memory.core.text.scope import Scope
from compound_memory.core.text.visible import counted

OPERATION = "line-pull"


class Taken(Model):
    handle: str  # here
    scope: str  # the digest of the scope that it had there


class Pull(Model):
    schema_version: Literal["compound-memory.pull.v1"] = "compound-memory.pull.v1"
    project: str
    origin: str
    # How far that project's memory had come.
    receipts: int
    newest_receipt: str
    facts: dict[str, Taken | None]  # what changed, by the handle there; None once it is retired there


def plan_line_pull(draft: Draft, folder: Path, allow_older: bool = False) -> None:
    draft.intent.operation = OPERATION
    other = read_other_project(draft, folder)
    earlier = list(_pulls_from(draft, other))
    if earlier and not allow_older:
        _refuse_if_older(other, earlier[-1])
    before = {theirs: taken for pull in earlier for theirs, taken in pull.facts.items()}
    following = _Following(draft, other, {theirs: taken for theirs, taken in before.items() if taken})
    following.follow()
    check_bound(draft)
    if draft.changes:
        draft.intent.details["pull"] = Pull(
            project=other.key,
            origin=following.origin,
            receipts=len(other.receipts),
            newest_receipt=other.receipts[-1] if other.receipts else "",
            facts=following.changed,
        ).to_json()
    uncommitted = " Some of its memory is not committed." if other.commit and other.has_uncommitted else ""
    draft.report.note(f"{following.origin} has {counted(len(other.facts), 'fact')}.{uncommitted}")
    if following.own:
        draft.report.note(f"{following.own:,} of them were here already, and keep their own scopes and state.")
    if following.kept:
        draft.report.note(f"{following.kept:,} of them were retired or reworded here, and stay so.")
    _note_contradictions(draft, [taken.handle for taken in following.changed.values() if taken])


def _note_contradictions(draft: Draft, pulled: list[str]) -> None:
    rivals = disputes(draft) if pulled else {}
    for pair in sorted({tuple(sorted((handle, rival))) for handle in pulled for rival in rivals.get(handle, ())}):
        words = " and ".join(f'"{claim.value}"' for ref in pair if (claim := known_claim(draft, ref)))
        draft.report.note(f"{words} seem to contradict each other. `check` will ask which to keep.")


class _Following:
    """Stages what the other project has changed since `taken`."""

    def __init__(self, draft: Draft, other: OtherProject, taken: dict[str, Taken]) -> None:
        self._draft, self._other, self._taken = draft, other, taken
        self.origin = f"{other.name}#{other.commit}" if other.commit else other.name
        self.changed: dict[str, Taken | None] = {}
        self.kept = self.own = 0

    def follow(self) -> None:
        draft, facts = self._draft, self._other.facts
        ended = {theirs: self._heir_of(theirs) for theirs in self._taken if theirs not in facts}
        new: dict[str, list[Taken]] = {}
        for theirs, (text, _) in facts.items():
            taken = self._taken.get(theirs)
            handle = taken.handle if taken else handle_here(draft, " ".join(text.split()))
            forebears = [self._taken[old] for old, heir in ended.items() if heir == theirs]
            if self._is_active(handle):
                if taken:
                    self._follow_scope(theirs, taken)
                else:
                    self.own += 1
            elif self._was_retired_here(handle) or (
                forebears and all(self._was_retired_here(old.handle) for old in forebears)
            ):
                self.kept += 1
            else:
                new[theirs] = forebears
        source = (PULLED + self.origin,)
        handles = add_facts(draft, [NewFact(facts[theirs][0], self._name(theirs), source) for theirs in new])
        scopes = {}
        for (theirs, forebears), handle in zip(new.items(), handles, strict=True):
            scope = self._their_scope(theirs)
            self.changed[theirs] = Taken(handle=handle, scope=_digest(scope))
            own = (scope_of(draft, old.handle) for old in forebears if self._was_rescoped(old))
            scopes[handle] = next(own, scope)
            stage_scope(draft, handle, scopes[handle])
        for theirs, heir in ended.items():
            self._retire(theirs, heir)
        for handle, scope in scopes.items():  # A retirement hands the old scope to an heir that has none.
            stage_scope(draft, handle, scope)

    def _follow_scope(self, theirs: str, taken: Taken) -> None:
        scope = self._their_scope(theirs)
        if _digest(scope) == taken.scope:
            return
        if not self._was_rescoped(taken):
            stage_scope(self._draft, taken.handle, scope, note=self._other.facts[theirs][0])
        elif scope != scope_of(self._draft, taken.handle):
            self._draft.report.note(f"{taken.handle} keeps the scope that it got here. There it is now: {scope}.")
            return
        self.changed[theirs] = Taken(handle=taken.handle, scope=_digest(scope))

    def _retire(self, theirs: str, heir: str | None) -> None:
        handle = self._taken[theirs].handle
        if self._is_active(handle):
            by = handle_here(self._draft, self._other.facts[heir][0]) if heir else None
            retire_fact(self._draft, handle, by=by if by and by != handle and self._is_active(by) else None)
            self.changed[theirs] = None

    def _heir_of(self, theirs: str) -> str | None:
        """The active fact that has replaced this one there, through any number of rewordings."""
        seen = {theirs}
        while (theirs := self._other.successors.get(theirs, theirs)) not in seen:
            seen.add(theirs)
        return theirs if theirs in self._other.facts else None

    def _their_scope(self, theirs: str) -> Scope:
        try:
            return checked_scope(self._draft.root, self._other.facts[theirs][1])
        except CompoundMemoryError as error:
            raise CompoundMemoryError(error.code, f"{self._name(theirs)} has a bad scope. {error.message}") from None

    def _name(self, theirs: str) -> str:
        return f"The fact {theirs[:11]} of {self._other.name}"

    def _is_active(self, handle: str) -> bool:
        return self._draft.ledger.state_of(handle) == "active"

    def _was_rescoped(self, taken: Taken) -> bool:
        return _digest(scope_of(self._draft, taken.handle)) != taken.scope

    def _was_retired_here(self, handle: str) -> bool:
        """Whether someone here chose that, and did not just follow a pull or undo one."""
        standing = self._draft.ledger.standings.get(handle)
        if standing is None or standing.state == "active":
            return False
        return standing.latest.receipt.operation not in (OPERATION, "undo")


def _pulls_from(draft: Draft, other: OtherProject) -> Iterator[Pull]:
    """The pulls from that project which stand, oldest first."""
    undone = undone_operations(draft.ledger.mentioning('"undo"').values())
    for receipt in draft.ledger.mentioning(f'"{OPERATION}"').values():
        if receipt.operation == OPERATION and receipt.operation_id not in undone:
            try:
                pull = Pull.model_validate(receipt.details.get("pull"))
            except ValidationError:
                message = f"The receipt of the pull {short(receipt.operation_id, 12)} cannot be read."
                raise CompoundMemoryError("INVALID_FORMAT", f"{message} Upgrade compound-memory, or undo it.") from None
            if pull.project == other.key:
                yield pull


def _is_older(other: OtherProject, last: Pull) -> bool:
    """Receipts are only ever added, so a checkout that lacks one is behind, or on another branch."""
    return len(other.receipts) < last.receipts or last.newest_receipt not in ("", *other.receipts)


def _refuse_if_older(other: OtherProject, last: Pull) -> None:
    if _is_older(other, last):
        raise CompoundMemoryError(
            "OLDER_SOURCE",
            f"That checkout lacks changes that were pulled from {last.origin}, so pulling it would roll facts back. "
            "Update it with git. To go back on purpose, add --allow-older.",
        )


def _digest(scope: Scope) -> str:
    return short(digest_json(scope.stored()))
