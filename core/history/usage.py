"""How often each fact was served here, and how often a person had to say it all the same. No claim text."""

from collections import defaultdict
from datetime import datetime, timedelta

from compound_memory.core.agents.moments import MOMENTS
from compound_memory.core.evidence.sessions import session_id_of
from compound_memory.core.facts.facts import Fact, load_facts
from compound_memory.core.facts.scopes import scope_of
from compound_memory.core.history.results import FactUsage, Usage
from compound_memory.core.history.said_again import Remark, remarks_by_fact
from compound_memory.core.store.pause_log import LoggedPause, logged_pauses
from compound_memory.core.store.served_totals import ServedLog
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.scope import Scope

# An agent may date a prompt after it has run the hook for that prompt.
OWN_HOOK = timedelta(seconds=5)


def usage(snapshot: Snapshot, limit: int | None = None) -> Usage:
    """How each active fact has been used: those said again first, then the most served."""
    facts = [fact for fact in load_facts(snapshot) if fact.state == "active"]
    log, remarks = ServedLog(snapshot.paths), remarks_by_fact(snapshot, facts)
    pauses = defaultdict(list)
    for pause in logged_pauses(snapshot.paths):
        pauses[pause["locator"]].append(pause)
    items = [
        _of_fact(fact, scope_of(snapshot, fact.handle), log, remarks[fact.handle], pauses[fact.locator])
        for fact in facts
    ]
    items.sort(key=lambda item: (-item["saidAgain"], -item["served"]))
    return {
        "schemaVersion": "compound-memory.usage.v1",
        "items": items[:limit],
        "total": len(items),
        "neverServed": sum(not item["served"] for item in items),
        "saidAgain": sum(bool(item["saidAgain"]) for item in items),
    }


def _of_fact(fact: Fact, scope: Scope, log: ServedLog, remarks: list[Remark], pauses: list[LoggedPause]) -> FactUsage:
    served, last_served = log.served.get(fact.locator, (0, None))
    last = max(reversed(remarks), key=lambda one: one.at or "", default=None)
    there = _was_served(fact, log, last) if last else None
    item: FactUsage = {
        "handle": fact.handle,
        "served": served,
        "lastServedAt": last_served,
        "paused": len({pause["id"] for pause in pauses}),
        "overridden": len({pause["id"] for pause in pauses if pause["outcome"] == "overridden"}),
        "saidAgain": len(remarks),
        "saidAgainAt": last.at if last else None,
        "saidAgainIn": last.session_id if last else None,
        "servedThere": there,
        "offer": None,
        "command": None,
    }
    if len({one.session_id for one in remarks}) > 1 and not (scope.patterns() or scope.finishing):
        item |= {"offer": "suggest", "command": f"compound-memory line scope --suggest {fact.handle}"}
    elif there:
        item |= {"offer": "reword", "command": f"compound-memory line add TEXT --replaces {fact.handle}"}
    elif there is False:
        item |= {"offer": "widen", "command": f"compound-memory line scope {fact.handle} --always"}
    return item


def _was_served(fact: Fact, log: ServedLog, remark: Remark) -> bool | None:
    """Whether a fact was served before a person said it again, not just in answer. None if the log was pruned."""
    for serving in log.recent:
        if fact.locator not in serving["locators"]:
            continue
        lead = datetime.fromisoformat(remark.at) - datetime.fromisoformat(serving["at"]) if remark.at else timedelta.max
        moment = MOMENTS.get(serving["event"] or "")
        if lead <= (OWN_HOOK if moment and moment.submits_prompt else timedelta()):
            continue
        if serving["session"]:
            if session_id_of(remark.format, serving["session"]) == remark.session_id:
                return True
        elif remark.started_at and serving["at"] >= remark.started_at:  # An agent that asks does not name its session.
            return True
    return None if fact.locator in log.served and log.pruned_through > (remark.started_at or "") else False
