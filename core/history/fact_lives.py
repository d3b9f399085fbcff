"""A fact together with those that it replaced, so that new words or a new owner keep its history."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from compound_memory.core.claims import compare
from compound_memory.core.facts.facts import Fact, handle_for, load_fact
from compound_memory.core.facts.scopes import scope_at
from compound_memory.core.store.ledger import Event
from compound_memory.core.store.models import SCOPE_PREFIX
from compound_memory.core.store.paths import is_personal
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.scope import Scope


@dataclass(frozen=True)
class Life:
    wordings: list[Fact]  # today's first

    @property
    def fact(self) -> Fact:
        return self.wordings[0]

    @property
    def locators(self) -> list[str]:
        return [wording.locator for wording in self.wordings]

    @property
    def began(self) -> str:
        return min(wording.standing.history[0].receipt.completed_at for wording in self.wordings)

    def was_active(self, at: str) -> bool:
        return any(_was_active(wording, at) for wording in self.wordings)

    def means(self, wording: Fact, at: str | None) -> bool:
        """Whether to say these words then was to say this fact. Words that it has since contradicted are not."""
        is_own = wording is self.fact or at is None or _was_active(wording, at)
        return is_own or compare(wording.value, self.fact.value) != "contradiction"

    def scope_then(self, snapshot: Snapshot, at: str) -> Scope:
        standings = (snapshot.ledger.standings.get(SCOPE_PREFIX + wording.handle) for wording in self.wordings)
        last = _last((event for standing in standings if standing for event in standing.history), at)
        return scope_at(snapshot, [last] if last else [])


def lives_of(snapshot: Snapshot, facts: Sequence[Fact]) -> list[Life]:
    replaced, erased = defaultdict(list), {}
    for standing in snapshot.ledger.of_kind("fact"):
        if standing.state != "active" and (old := load_fact(snapshot, standing.ref)):
            # A shared receipt never names a personal fact, so a move to one is known by its words.
            heir = standing.latest.change.replaced_by or handle_for(old.value, personal=True)
            replaced[heir].append(old)
        elif standing.state == "archived":
            erased[standing.ref] = standing
    lives = []
    for fact in facts:
        wordings = [fact]
        for wording in wordings:
            wordings += replaced.pop(wording.handle, ())
            # A move erases the team's record if it was never committed. The personal one has its words.
            if is_personal(wording.handle) and (shared := erased.pop(handle_for(wording.value), None)):
                wordings.append(Fact(shared, wording.records))
        lives.append(Life(wordings))
    return lives


def _was_active(wording: Fact, at: str) -> bool:
    last = _last(wording.standing.history, at)
    return last is not None and last.change.state == "active"


def _last(events: Iterable[Event], at: str) -> Event | None:
    earlier = [event for event in events if event.receipt.completed_at <= at]
    return max(reversed(earlier), key=lambda event: event.receipt.completed_at, default=None)
