"""What to do about a fact that was said again, is always overridden, or has never been used."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from compound_memory.core.agents.moments import MOMENTS
from compound_memory.core.agents.providers import PROVIDERS
from compound_memory.core.evidence.preserved_rules import rule_origins
from compound_memory.core.evidence.sessions import session_id_of
from compound_memory.core.facts.scopes import scope_of
from compound_memory.core.history.fact_lives import Life
from compound_memory.core.history.results import UsageOffer
from compound_memory.core.history.said_again import Remark
from compound_memory.core.hooks.loaded_rules import LoadedRules
from compound_memory.core.hooks.rules import BEFORE, CHECKS, FORBID_COMMAND, OVERRIDES_TO_REST
from compound_memory.core.publishing.layout import words_mark
from compound_memory.core.store.pause_log import LoggedPause
from compound_memory.core.store.served_totals import ServedLog
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.scope import Scope

if TYPE_CHECKING:
    from compound_memory.core.store.served import Serving

# An agent may date a prompt after it has run the hook for that prompt.
OWN_HOOK = timedelta(seconds=5)
WITHOUT_AGENT = ("git-history", "github-comments")  # formats of what people wrote to each other
_FLAGS = {
    "before": "--before COMMAND",
    "forbidCommand": "--forbid-command COMMAND",
    "forbidText": "--forbid-text TEXT",
    "requireRun": "--require-run COMMAND",
}
_COMMANDS = {
    "reword": "line add TEXT --replaces {}",
    "suggest": "line scope --suggest {}",
    "connect": "use --provider AGENT",
    "retire": "line retire {}",
}


class Remedy(NamedTuple):
    advice: str | None = None
    offer: UsageOffer | None = None
    field: str | None = None

    def command(self, handle: str) -> str | None:
        if self.field:
            return f"compound-memory line scope {handle} {_FLAGS[self.field]}"
        return f"compound-memory {_COMMANDS[self.offer].format(handle)}" if self.offer else None


class Remedies:
    """Works out from the log, the rules files and the receipts what an agent had, and so what a fact lacks."""

    def __init__(self, snapshot: Snapshot, log: ServedLog) -> None:
        self._snapshot, self._log = snapshot, log
        self._rules = {name: LoadedRules(str(snapshot.root), name, snapshot.workspace.environ) for name in PROVIDERS}
        self._last_serving = max((last for _, last in log.served.values()), default="")
        self._servings: dict[str, list[Serving]] = defaultdict(list)
        for serving in log.recent:
            for locator in set(serving["locators"]):
                self._servings[locator].append(serving)

    def servings(self, life: Life) -> list[Serving]:
        return [serving for locator in life.locators for serving in self._servings[locator]]

    def was_served(self, life: Life, remark: Remark) -> bool | None:
        """Whether a fact was served before a person said it again, not just in answer. None if the log was pruned."""
        if any(_came_before(serving, remark) for serving in self.servings(life)):
            return True
        was_ever = any(locator in self._log.served for locator in life.locators)
        return None if was_ever and self._log.pruned_through > (remark.started_at or "") else False

    def is_in_rules(self, life: Life, agents: Sequence[str] = tuple(PROVIDERS)) -> bool:
        """Whether one of these agents loads a file that says it. Hooks then leave it out, so no log sees its use."""
        fact = life.fact
        origins = [("", fact.value), *rule_origins(self._snapshot, fact.value, fact.evidence)]
        loaded = (self._rules[agent] for agent in agents if agent in self._rules)
        return any(rules.has_published(fact.value) or any(rules.holds(*one) for one in origins) for rules in loaded)

    def for_repeat(self, life: Life, remark: Remark, pauses: Sequence[LoggedPause]) -> Remedy:
        snapshot, at = self._snapshot, remark.at or self._snapshot.now
        scope, then = scope_of(snapshot, life.fact.handle), life.scope_then(snapshot, at)
        in_rules = self.is_in_rules(life, [remark.format.partition("-")[0]])
        is_newly_published = in_rules and self._published_at(life) > (remark.started_at or at)
        served = self.was_served(life, remark)
        if served:
            had = "The agent had been told in the session where it was last said"
        elif in_rules and not is_newly_published:
            had = "The agent had it from its rules file"
        elif remark.format in WITHOUT_AGENT:
            had = "It was said in a commit or a review"
        elif scope != then or is_newly_published:
            since = "It has been published" if is_newly_published else "Its scope has changed"
            return Remedy(f"{since} since it was last said. See whether that helps.")
        elif served is None:
            return Remedy("The log no longer says whether that session was told. Ask your model.", "suggest")
        else:
            return self._for_missed(life, remark, scope)
        if _checks(scope) - _checks(then):
            return Remedy("It has had a new check since it was last said. See whether that helps.")
        if not _checks(scope):
            return Remedy(f"{had}, so it needs a check.", "check", FORBID_COMMAND)
        there = (one for one in pauses if session_id_of(remark.format, one["session"]) == remark.session_id)
        if any(one["outcome"] == "overridden" and one["at"] <= at for one in there):
            return Remedy("The agent was paused in that session and went ahead. Say why in the fact.", "reword")
        return Remedy(f"{had}, and its check missed this. Add to the check.", "check", min(_checks(scope))[0])

    def for_pauses(self, life: Life, pauses: Sequence[LoggedPause]) -> Remedy | None:
        """For a check that was overridden each time since the scope last changed."""
        scope = scope_of(self._snapshot, life.fact.handle)
        pauses = [pause for pause in pauses if life.scope_then(self._snapshot, pause["at"]) == scope]
        for kind in CHECKS:
            outcomes = [pause["outcome"] for pause in pauses if pause["kind"] == kind]
            if len(outcomes) >= OVERRIDES_TO_REST and set(outcomes) == {"overridden"}:
                advice = (
                    "Its check was always overridden. If the agent was right, loosen it. "
                    "If it was wrong, a pause is no lock: enforce the rule in git or CI."
                )
                return Remedy(advice, "loosen", kind)
        return None

    def for_habit(self, life: Life) -> Remedy | None:
        scope = scope_of(self._snapshot, life.fact.handle)
        if scope.patterns() or scope.finishing:
            return None
        return Remedy("It is a habit with no timing or check. Your model can propose them.", "suggest")

    def for_unused(self, life: Life, week_ago: str) -> Remedy:
        scope = scope_of(self._snapshot, life.fact.handle)
        if self._last_serving < life.began:
            return Remedy("No fact has been told here since it was approved. Connect your agent.", "connect")
        if scope != life.scope_then(self._snapshot, week_ago):
            return Remedy("Its scope has changed in the last week. See whether that helps.")
        if _checks(scope):
            return Remedy("Its check has seen nothing that breaks it, and costs nothing while it waits.")
        if scope:
            return Remedy("It has a scope, and was still never told. Retire it if it is no longer needed.", "retire")
        return Remedy("Nothing says when it applies. Give it timing, or retire it.", "widen", BEFORE)

    def _for_missed(self, life: Life, remark: Remark, scope: Scope) -> Remedy:
        if not any(_came_before(serving, remark) for serving in self._log.recent):
            is_timed = scope.always or scope.before or scope.finishing
            if is_timed and life.was_active(remark.started_at or self._snapshot.now):
                advice = "It has timing, but no fact reached its last session. See that the agent's hooks run."
                return Remedy(advice, "connect")
        return Remedy("It never arrived in the session where it was last said, so it needs timing.", "widen", BEFORE)

    def _published_at(self, life: Life) -> str:
        """When any of its wordings first went into a block. Empty if none did."""
        marks = [words_mark(wording.value) for wording in life.wordings]
        return next((at for at, lines in self._publications if any(mark in lines for mark in marks)), "")

    @cached_property
    def _publications(self) -> list[tuple[str, str]]:
        return [
            (receipt.completed_at, " ".join(marks.values()))
            for receipt in self._snapshot.ledger.mentioning('"published"').values()
            for marks in receipt.details.get("published", {}).values()
        ]


def _checks(scope: Scope) -> set[tuple[str, str]]:
    return {(kind, pattern) for kind, pattern in scope.patterns() if kind in CHECKS}


def _came_before(serving: Serving, remark: Remark) -> bool:
    """Whether a pack reached the remark's session before the remark."""
    lead = datetime.fromisoformat(remark.at) - datetime.fromisoformat(serving["at"]) if remark.at else timedelta.max
    moment = MOMENTS.get(serving["event"] or "")
    if lead <= (OWN_HOOK if moment and moment.submits_prompt else timedelta()):
        return False
    if serving["session"]:
        return session_id_of(remark.format, serving["session"]) == remark.session_id
    # An agent that asks does not name its session.
    return remark.started_at is not None and serving["at"] >= remark.started_at
