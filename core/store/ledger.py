"""What the receipts of a checkout say about each record."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.digests import PREFIX, short
from compound_memory.core.store.models import Change, Kind, Receipt, State, receipt_file_name
from compound_memory.core.store.paths import RECEIPTS
from compound_memory.core.store.receipt_keys import Meta

# Where merged branches disagree, the state further right wins.
PRECEDENCE: tuple[State, ...] = (
    "active", "origin-unavailable", "superseded", "pruned", "removed", "archived", "revoked", "purged",
)  # fmt: skip


@dataclass(frozen=True)
class Event:
    """One change, with the receipt that made it."""

    receipt_id: str
    receipt: Receipt
    change: Change

    @property
    def receipt_path(self) -> str:
        return f"{RECEIPTS}/{receipt_file_name(self.receipt.operation_id, self.receipt_id)}"


@dataclass
class Standing:
    """One record's history, oldest first, and the latest event of each merged branch, the prevailing one first."""

    ref: str
    kind: Kind
    history: list[Event] = field(default_factory=list)
    heads: list[Event] = field(default_factory=list)

    @property
    def latest(self) -> Event:
        return self.heads[0]

    @property
    def state(self) -> State:
        return self.latest.change.state

    @property
    def receipt_ids(self) -> tuple[str, ...]:
        return tuple(sorted({short(event.receipt_id) for event in self.history if event.receipt_id}))

    @property
    def last_meta(self) -> Meta:
        """Each key as the most recent change to mention it gave it."""
        merged = Meta()
        for event in (*self.history, self.latest):
            merged |= event.change.meta
        return merged

    def settle(self) -> None:
        self.history.sort(key=lambda event: (len(event.change.previous), event.receipt.completed_at, event.receipt_id))
        followed = {earlier for event in self.history for earlier in event.change.previous}
        last_of_receipt = {short(event.receipt_id): event for event in self.history}
        heads = [event for name, event in last_of_receipt.items() if name not in followed] or self.history[-1:]
        self.heads = sorted(heads, key=lambda event: -PRECEDENCE.index(event.change.state))


class Ledger:
    def __init__(self, receipts: dict[str, Receipt], unreadable: dict[str, str]) -> None:
        self.receipts = oldest_first(receipts)
        self.unreadable = unreadable
        self._standings = standings_of(self.receipts)
        self.standings: Mapping[str, Standing] = self._standings

    @property
    def file_names(self) -> frozenset[str]:
        """The locators of the receipts, unreadable ones too."""
        return frozenset((*self._by_file, *self.unreadable))

    def receipt_in(self, locator: str) -> tuple[str, Receipt] | None:
        """The id and the receipt in this file, or None."""
        return self._by_file.get(locator)

    def mentioning(self, *texts: str) -> dict[str, Receipt]:
        """Every receipt whose JSON holds one of these texts, and perhaps others. Oldest first."""
        return self.receipts

    def at_most(self, kind: Kind) -> int:
        """A quick upper bound on the number of records of this kind."""
        return len(self.standings)

    def of_kind(self, kind: Kind) -> Iterator[Standing]:
        return (standing for standing in list(self.standings.values()) if standing.kind == kind)

    def active(self, kind: Kind) -> list[Standing]:
        return [standing for standing in self.of_kind(kind) if standing.state == "active"]

    def state_of(self, ref: str) -> State | None:
        standing = self.standings.get(ref)
        return standing.state if standing else None

    def stage(self, pending: Receipt, change: Change) -> None:
        """Let later steps of one plan see an earlier step's change."""
        if change.ref not in self.standings:
            self._add(Standing(change.ref, change.kind))
        standing, event = self.standings[change.ref], Event("", pending, change)
        standing.history.append(event)
        standing.heads = [event]

    @cached_property
    def _by_file(self) -> dict[str, tuple[str, Receipt]]:
        return {
            f"{RECEIPTS}/{receipt_file_name(receipt.operation_id, receipt_id)}": (receipt_id, receipt)
            for receipt_id, receipt in self.receipts.items()
        }

    def _add(self, standing: Standing) -> None:
        self._standings[standing.ref] = standing


def oldest_first(receipts: dict[str, Receipt]) -> dict[str, Receipt]:
    return dict(sorted(receipts.items(), key=lambda item: (item[1].completed_at, item[0])))


def standings_of(receipts: dict[str, Receipt], wanted: Callable[[Change], bool] | None = None) -> dict[str, Standing]:
    standings: dict[str, Standing] = {}
    for receipt_id, receipt in receipts.items():
        for change in filter(wanted, receipt.changes):
            if change.ref not in standings:
                standings[change.ref] = Standing(change.ref, change.kind)
            standings[change.ref].history.append(Event(receipt_id, receipt, change))
    for standing in standings.values():
        standing.settle()
    return standings


def undone_operations(receipts: Iterable[Receipt]) -> set[str]:
    """The operations that stand reversed: undoing an undo brings the first one back."""
    undoers: dict[str, list[str]] = {}
    for receipt in receipts:
        if receipt.undoes:
            undoers.setdefault(receipt.undoes, []).append(receipt.operation_id)
    undone: set[str] = set()
    for _ in undoers:
        settled = {name for name, by in undoers.items() if any(undoer not in undone for undoer in by)}
        if settled == undone:
            break
        undone = settled
    return undone


def resolve(wanted: str, known: Iterable[str], what: str, hint: str) -> str:
    """The one id among `known` that `wanted` is, or begins, with or without its type prefix."""
    names = set(known)
    if wanted in names:
        return wanted
    starts = tuple(prefix + wanted for prefix in ("", PREFIX, "lm_", "session_", "f_"))
    matches = sorted(name for name in names if wanted and name.startswith(starts))
    if not matches:
        raise CompoundMemoryError("NOT_FOUND", f"There is no {what} {wanted[:100]}. {hint}")
    if len(matches) > 1:
        raise CompoundMemoryError("AMBIGUOUS_ID", f"{wanted} begins {len(matches)} ids. Give more of the {what}'s id.")
    return matches[0]
