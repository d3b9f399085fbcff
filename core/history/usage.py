"""What memory did in a period: what was told, what paused an agent, what a person said again, what is never used.

Only what the logs and the synced sessions show is counted. There is no claim text unless it is asked for.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.facts import load_facts
from compound_memory.core.facts.scopes import scope_of
from compound_memory.core.guards.secrets import redact
from compound_memory.core.history.fact_lives import Life, lives_of
from compound_memory.core.history.past import moment_meant
from compound_memory.core.history.results import FactUsage, Usage, UsageSection, UsageWeek
from compound_memory.core.history.said_again import remarks_by_fact
from compound_memory.core.history.usage_remedies import WITHOUT_AGENT, Remedies, Remedy
from compound_memory.core.store.digests import timestamp
from compound_memory.core.store.overrules import shown
from compound_memory.core.store.pause_log import LoggedPause, last_pruned_day, logged_pauses
from compound_memory.core.store.served_totals import ServedLog
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import asked, sessions
from compound_memory.core.text.visible import counted

WEEK = timedelta(weeks=1)  # A fact is also this old before it can count as never used.
LEAST_WEEKS, MOST_WEEKS = 12, 52  # of the trend
_SPAN = re.compile(r"(\d{1,4})([dw])")


def usage(
    snapshot: Snapshot, limit: int | None = None, since: str | timedelta | None = None, reveal: bool = False
) -> Usage:
    """How each active fact has been used: those said again first, then those with a remedy, then the most served."""
    period = _Period(snapshot, since)
    items = [period.of_fact(life) for life in period.lives]
    if reveal:
        for item, life in zip(items, period.lives, strict=True):
            item["text"] = shown(snapshot, life.fact.handle, life.fact.value)
            item["scope"] = scope_of(snapshot, life.fact.handle).through(redact).in_words()
    items.sort(key=lambda item: (-item["saidAgain"], item["neverUsed"] or not item["offer"], -item["served"]))
    return {
        "schemaVersion": "compound-memory.usage.v1",
        "since": period.start or None,
        "items": items[:limit],
        "total": len(items),
        "neverServed": sum(not item["lastServedAt"] for item in items),
        "neverUsed": sum(item["neverUsed"] for item in items),
        "saidAgain": sum(bool(item["saidAgain"]) for item in items),
        "weeks": period.weeks(),
        "summary": list(period.summary(items)) if items else [],
        "notes": list(period.notes()) if items else [],
    }


class _Period:
    """What was seen from `start` on. An empty `start` is all time."""

    def __init__(self, snapshot: Snapshot, since: str | timedelta | None) -> None:
        self._snapshot, self._now = snapshot, datetime.fromisoformat(snapshot.now)
        self.start = ""
        if isinstance(since, str) and (span := _SPAN.fullmatch(since)):
            since = int(span[1]) * (WEEK if span[2] == "w" else timedelta(days=1))
        if since is not None:
            self.start = timestamp(moment_meant(since, time.min) if isinstance(since, str) else self._now - since)
        if self.start > snapshot.now:
            raise CompoundMemoryError("USAGE", f"{since} is still to come, in UTC. Give an earlier date.")
        self.lives = lives_of(snapshot, [fact for fact in load_facts(snapshot) if fact.state == "active"])
        self._log = ServedLog(snapshot.paths)
        self._remedies = Remedies(snapshot, self._log)
        self._remarks = remarks_by_fact(snapshot, self.lives)
        self._sessions = [
            row["started_at"] or "" for row in sessions.newest_first(snapshot) if row["format"] not in WITHOUT_AGENT
        ]
        self._pauses: dict[str, list[LoggedPause]] = defaultdict(list)
        for pause in logged_pauses(snapshot.paths):
            self._pauses[pause["locator"]].append(pause)

    def of_fact(self, life: Life) -> FactUsage:
        remedies, handle, week_ago = self._remedies, life.fact.handle, timestamp(self._now - WEEK)
        totals = [self._log.served[locator] for locator in life.locators if locator in self._log.served]
        served = sum(count for count, _ in totals)
        if self.start:
            served = sum(serving["at"] >= self.start for serving in remedies.servings(life))
        all_pauses = [pause for locator in life.locators for pause in self._pauses[locator]]
        pauses = self._pauses_of([life])
        paused, changed_course, overridden = _outcomes(pauses)
        remarks = [remark for remark in self._remarks[handle] if (remark.at or "") >= self.start]
        repeats = [remark for remark in remarks if remark.is_repeat]
        last = max(reversed(repeats), key=lambda one: one.at or "", default=None)
        last_served = max((at for _, at in totals), default=None)

        words: dict[UsageSection, str] = {}
        if last:
            words["saidAgain"] = f"said again {_times(len(repeats))}" + (f", last on {last.at[:10]}" if last.at else "")
        if pauses:
            words["paused"] = f"paused {_times(paused)}: {_what_came_of(pauses)}"
        if served:
            words["told"] = f"told {_times(served)}"
        if not (served or pauses):
            if remedies.is_in_rules(life):
                words["rest"] = "in a rules file, where its use is not seen"
            elif last_served or all_pauses:
                words["rest"] = f"last told on {(last_served or all_pauses[-1]['at'])[:10]}"
            elif not life.was_active(week_ago):
                words["rest"] = "approved in the last week, so too new to judge"
            else:
                words["neverUsed"] = f"not told since its approval on {life.began[:10]}"
            if last:
                words.pop("rest", None)
        if early := len(remarks) - len(repeats):
            words["rest"] = f"asked for {_times(early)} before it was approved"

        remedy = remedies.for_repeat(life, last, all_pauses) if last else None
        remedy = remedy or (remedies.for_pauses(life, all_pauses) if pauses else None)
        remedy = remedy or (remedies.for_habit(life) if early else None)
        remedy = remedy or (remedies.for_unused(life, week_ago) if "neverUsed" in words else Remedy())
        return {
            "handle": handle,
            "served": served,
            "lastServedAt": last_served,
            "paused": paused,
            "overridden": overridden,
            "changedCourse": changed_course,
            "saidAgain": len(repeats),
            "saidBeforeApproval": early,
            "saidAgainAt": last.at if last else None,
            "saidAgainIn": last.session_id if last else None,
            "servedThere": remedies.was_served(life, last) if last else None,
            "neverUsed": "neverUsed" in words,
            "inWords": words,
            "advice": remedy.advice,
            "offer": remedy.offer,
            "field": remedy.field,
            "command": remedy.command(handle),
        }

    def weeks(self) -> list[UsageWeek]:
        """The period's weeks, and more if it is short. Those before the first approval could have had no repeat."""
        began = min((life.began for life in self.lives), default=self._snapshot.now)
        repeats = [one.at or "" for remarks in self._remarks.values() for one in remarks if one.is_repeat]
        weeks: list[UsageWeek] = []
        for ago in reversed(range(MOST_WEEKS)):
            start, end = timestamp(self._now - (ago + 1) * WEEK), timestamp(self._now - ago * WEEK)
            if end > began and (ago < LEAST_WEEKS or end > self.start):
                said, synced = (sum(start < at <= end for at in times) for times in (repeats, self._sessions))
                weeks.append({"start": start, "repeats": said, "sessions": synced})
        return weeks

    def summary(self, items: Sequence[FactUsage]) -> Iterator[str]:
        told, pauses = sum(bool(item["served"]) for item in items), self._pauses_of(self.lives)
        yield f"Agents were told {told:,} of {counted(len(items), 'fact')}." if told else "Agents were told no fact."
        if pauses:
            pausing = counted(sum(bool(item["paused"]) for item in items), "fact")
            yield f"They were paused {_times(_outcomes(pauses)[0])}, by {pausing}: {_what_came_of(pauses)}."
        else:
            yield "No agent was paused."
        if repeats := [item["saidAgain"] for item in items if item["saidAgain"]]:
            yield f"You had to say {counted(len(repeats), 'fact')} again, {_times(sum(repeats))} in all."
        else:
            yield "No fact was seen to be said again."
        if unused := sum(item["neverUsed"] for item in items):
            yield f"{counted(unused, 'fact')} {'has' if unused == 1 else 'have'} never been used."

    def notes(self) -> Iterator[str]:
        if self.start and self.start <= self._log.pruned_through:
            yield f"The log is pruned: what was told up to {self._log.pruned_through[:10]} is not counted."
        if (day := last_pruned_day(self._snapshot.paths)) and self.start[:10] <= day:
            yield f"The log is pruned: pauses up to {day} are not counted."
        if not any(started >= self.start for started in self._sessions):
            yield "No synced session began in this time. Repeats are seen only in synced sessions."
        if unread := sum((at or "") >= self.start for at in asked.unread_sessions(self._snapshot, None).values()):
            yield f"Repeats in other words are missed in {counted(unread, 'session')} that no model has read."

    def _pauses_of(self, lives: Sequence[Life]) -> list[LoggedPause]:
        locators = (locator for life in lives for locator in life.locators)
        return [pause for locator in locators for pause in self._pauses[locator] if pause["at"] >= self.start]


def _outcomes(pauses: Sequence[LoggedPause]) -> tuple[int, int, int]:
    """How many pauses there were, after how many the agent changed course, and after how many it went ahead."""
    overridden = {pause["id"] for pause in pauses if pause["outcome"] == "overridden"}
    changed = {pause["id"] for pause in pauses if pause["outcome"] == "changed-course"} - overridden
    return len({pause["id"] for pause in pauses}), len(changed), len(overridden)


def _what_came_of(pauses: Sequence[LoggedPause]) -> str:
    paused, changed, overridden = _outcomes(pauses)
    counts = {"changed course": changed, "went ahead": overridden, "only reminded": paused - changed - overridden}
    return ", ".join(
        outcome if count == paused else f"{outcome} {_times(count)}" for outcome, count in counts.items() if count
    )


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")
