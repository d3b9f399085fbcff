"""Each hook's budget, and whether it is on.

They have a file of their own. It is JSON, which the standard library reads however it was saved.
"""

from __future__ import annotations

import json
import os

from compound_memory.core.agents.moments import MOMENTS
from compound_memory.core.recall.budget import PARTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

PROJECT_FILE = ".aiwg/compound-memory-hooks.json"
USER_FILE = "hooks.json"
FORMAT = 1
BUDGETS = {name: moment.budget for name, moment in MOMENTS.items() if moment.budget and moment.can_be_turned_off}
PAUSE = "pause"
HOOKS = [*(name for name, moment in MOMENTS.items() if moment.can_be_turned_off), PAUSE]
LEAST_BUDGET, MOST_BUDGET = PARTS["totalCharacters"][2:]


class HookSettings:
    """Reads the project's file, then the user's, which wins. One with a fault is ignored, and `problems` says so."""

    def __init__(self, root: Path, home: Path) -> None:
        self.budgets = dict(BUDGETS)
        self.enabled = dict.fromkeys(HOOKS, True)
        self.problems: list[str] = []
        for file, name in ((root / PROJECT_FILE, PROJECT_FILE), (home / USER_FILE, str(home / USER_FILE))):
            if os.path.isfile(file):
                try:
                    self._take(file)
                except (OSError, ValueError, RecursionError) as error:
                    self.problems.append(f"{name} was ignored ({error}). Correct it.")

    def _take(self, file: Path) -> None:
        tables = json.loads(file.read_bytes())
        if not isinstance(tables, dict):
            raise ValueError("it must be a JSON object")
        if tables.pop("format", FORMAT) != FORMAT:
            raise ValueError(f"this release reads format {FORMAT}")
        for hook, table in tables.items():
            if hook not in HOOKS or not isinstance(table, dict):
                raise ValueError(f"it takes an object for each of {', '.join(HOOKS)}")
            keys = ("enabled", "budget") if hook in BUDGETS else ("enabled",)
            if table.keys() - keys:
                raise ValueError(f"{hook} takes only {' and '.join(keys)}")
            if not isinstance(table.get("enabled", True), bool):
                raise ValueError(f"{hook}.enabled must be true or false")
            budget = table.get("budget", LEAST_BUDGET)
            if not isinstance(budget, int) or not LEAST_BUDGET <= budget <= MOST_BUDGET:
                raise ValueError(f"{hook}.budget must be a whole number from {LEAST_BUDGET} to {MOST_BUDGET}")
        self.enabled |= {hook: table["enabled"] for hook, table in tables.items() if "enabled" in table}
        self.budgets |= {hook: table["budget"] for hook, table in tables.items() if "budget" in table}


def hook_warnings(root: Path, home: Path) -> list[str]:
    """Why hooks may do less than their user expects."""
    from compound_memory.core.semantic.download import is_on, problem

    lexical = problem(home) if is_on(home) else None
    settings = HookSettings(root, home)
    off = ", ".join(hook for hook, is_enabled in settings.enabled.items() if not is_enabled)
    turned_off = off and f"These hooks are turned off in {PROJECT_FILE} or your {USER_FILE}: {off}."
    return [*settings.problems, *filter(None, [turned_off, lexical])]
