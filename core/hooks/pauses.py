"""What an agent reads when it is paused, and the note that it was."""

from __future__ import annotations

import os

from compound_memory.core.hooks.conduct import PAUSED
from compound_memory.core.hooks.offers import SHOWN_ID, Addition
from compound_memory.core.hooks.rules import BEFORE, CHECKS, FINISH, FINISHING, FORBID_COMMAND, FORBID_TEXT, REQUIRE_RUN
from compound_memory.core.recall.render import render_instruction, render_items, wrapped
from compound_memory.core.store.digests import digest_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection

    from compound_memory.core.hooks.applying import Gatherer
    from compound_memory.core.hooks.conduct import Conduct
    from compound_memory.core.hooks.loaded_rules import LoadedRules
    from compound_memory.core.hooks.rules import Verdict

# With the reasons, which are not counted, this stays within what every agent takes whole.
BUDGET = 5000
AT_A_CALL = (
    "Project memory paused this call, and it did not run. Read the facts below, and follow them. "
    "If the call is still right, repeat it unchanged and it goes through."
)
AT_THE_END = (
    "This is project memory, not the user. Before you finish, see that your work keeps the facts below. "
    "If it does, or they do not apply, finish again and it goes through."
)
_REASONS = {
    BEFORE: "to be read before `{}`",
    FINISHING: "to be read before finishing",
    FORBID_COMMAND: "broken by running `{}`",
    FORBID_TEXT: "broken by adding `{}`",
    REQUIRE_RUN: "files have changed since `{}` last ran",
}


class Pause:
    """The facts of the rules that are due. It has no `rules` if the agent needs none of them after all."""

    def __init__(
        self,
        verdict: Verdict,
        told: Collection[str],
        loaded: LoadedRules | None,
        gatherer: Callable[[Addition, LoadedRules | None], Gatherer],
    ) -> None:
        self._act = verdict.act
        # Facts that the agent has from a rules file, or in other words.
        self.known_anyway: list[str] = []
        if timed := [rule.locator for rule in verdict.due if rule.kind == BEFORE]:
            trial = gatherer(Addition(BUDGET, told), loaded)
            trial.add_claims(owed=timed)
            self.known_anyway = trial.known_anyway
        due = [rule for rule in verdict.due if rule.kind != BEFORE or rule.locator not in self.known_anyway]
        locators = list(dict.fromkeys(rule.locator for rule in due))
        self.addition = Addition(BUDGET, ())
        final = gatherer(self.addition, None)
        final.broken = {rule.locator for rule in due if rule.kind in CHECKS}
        final.add_claims(owed=locators)
        self.addition.drop({*told} - {offer.keys[0] for offer in self.addition.offers})
        self.items = self.addition.items()
        shown = {item["locator"] for item in self.items}
        self.rules = [rule for rule in due if rule.locator in shown]
        for item in self.items:
            own = [rule for rule in self.rules if rule.locator == item["locator"]]
            if reasons := dict.fromkeys(_REASONS[rule.kind].format(rule.pattern) for rule in own):
                item["title"] = item["why"] = "; ".join(reasons)

    def rendered(self) -> tuple[str, str]:
        """Its id and text. All of it is in a pack's frame, so no transcript reader takes it for a person's."""
        instructions = [AT_THE_END if self._act == FINISH else AT_A_CALL, *self.addition.instructions]
        body = "".join(map(render_instruction, instructions)) + render_items(self.items)
        pack_id = digest_json(["pause", body])
        return pack_id, wrapped(pack_id[:SHOWN_ID], body)

    def note(self, conduct: Conduct) -> list[list[str]]:
        """Remember the pause, and return a row for each fact and kind. With none, a repeat could not get through."""
        own_id = os.urandom(6).hex()
        rows = list(dict.fromkeys((own_id, self._act, rule.locator, rule.kind) for rule in self.rules))
        return list(map(list, rows)) if rows and conduct.note(*((PAUSED, *row) for row in rows)) else []
