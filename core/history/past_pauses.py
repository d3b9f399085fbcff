"""How often a scope's patterns would have paused the user's past sessions, so that a dead or nagging one shows.

What this returns is for the user's eyes. It goes into no receipt, no operation's id and no prompt.
"""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING

from compound_memory.core.agents.moments import START
from compound_memory.core.candidates.known import known_claim
from compound_memory.core.guards.secrets import redact
from compound_memory.core.hooks.applying import LEAST_LABEL
from compound_memory.core.hooks.offers import Addition
from compound_memory.core.hooks.settings import HookSettings
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.globs import is_within
from compound_memory.core.text.patterns import added_text, command_holds, fixed_pieces
from compound_memory.core.text.scope import Scope
from compound_memory.core.text.visible import counted

if TYPE_CHECKING:
    from compound_memory.core.history.past_calls import Call

EXAMPLES = 3
EXAMPLE_CHARACTERS = 100

_fixed_pieces = lru_cache(maxsize=256)(fixed_pieces)


def past_pauses(snapshot: Snapshot, scope: Scope) -> list[str]:
    """A line for each pattern, with its examples indented below it."""
    if not scope.patterns():
        return []
    from compound_memory.core.history.past_calls import past_sessions

    sessions, are_all = past_sessions(snapshot)
    if not sessions:
        return ["Not tried on your past: no Claude Code or Codex session is here. `sessions sync` brings them."]
    among = counted(len(sessions), "session")
    among = among if are_all else f"your last {among}"
    lines = []
    for key, pattern in scope.patterns():
        paused = [found for calls in sessions if (found := list(_pauses(calls, scope, key, pattern)))]
        times = sum(map(len, paused))
        rule = Scope.from_json({key: [pattern]})
        did, never = (
            ("that ran", "that never ran") if key == "before" else ("would have paused", "would never have paused")
        )
        if not times:
            lines.append(f"{rule}: {never} in {among}")
            continue
        often = "once" if times == 1 else f"{times:,} times"
        lines.append(f"{rule}: {did} {often} in {len(paused):,} of {among}")
        # What an agent's shell prints goes to its model.
        if not snapshot.workspace.agent:
            examples = list(dict.fromkeys(example for found in paused for example in found))[:EXAMPLES]
            lines += [f"  {_cut(redact(example))}" for example in examples]
    return [*lines, _whether_timing_pauses(snapshot, scope)] if scope.before else lines


def _whether_timing_pauses(snapshot: Snapshot, scope: Scope) -> str:
    """`before` does not pause an agent that has the fact, as it may from the start."""
    settings = HookSettings(snapshot.root, snapshot.workspace.home)
    if settings.enabled[START.name] and scope.always:
        said = "will not pause: an always-on fact is told at the start"
    elif settings.enabled[START.name] and _all_fits(snapshot, settings.budgets[START.name]):
        said = "will not pause while your memory is small enough to be told whole at the start"
    elif files := snapshot.settings.publish.files:
        said = (
            f"will not pause an agent that loads the fact from {' or '.join(files)}, and others once a session at most"
        )
    else:
        said = "pauses once a session at most, and not if the agent has the fact already"
    return f"“Told before” {said}. A check, such as a forbidden command, pauses regardless."


def _all_fits(snapshot: Snapshot, budget: int) -> bool:
    frame = Addition(budget, ())
    frame.instruct(list(snapshot.settings.context.guidance), anyway=False)
    claims = (known_claim(snapshot, one.ref) for kind in ("fact", "entry") for one in snapshot.ledger.active(kind))
    sizes = (len(claim.value) + LEAST_LABEL for claim in claims if claim)
    return all(total <= budget for total in accumulate(sizes, initial=frame.size()))


def _pauses(calls: list[Call], scope: Scope, key: str, pattern: str) -> Iterator[str]:
    """What one session was doing at each pause or, for `before`, at each run."""
    if key == "forbidText":
        return _additions(calls, scope, pattern)
    if key == "requireRun":
        return _missed_runs(calls, scope, pattern)
    # Only the command that matched is shown, and not the rest of its line.
    return (run for call in calls if (run := _run_of(pattern, call)))


def _additions(calls: list[Call], scope: Scope, pattern: str) -> Iterator[str]:
    written: dict[str, str] = {}
    for call in calls:
        added = []
        for path, old, new in call.edits:
            if (line := added_text(pattern, old or written.get(path, ""), new)) and is_within(scope.paths, path):
                added.append(f"{path}: {line}")
            if old is None:
                written[path] = new
        yield from added[:1]


def _missed_runs(calls: list[Call], scope: Scope, pattern: str) -> Iterator[str]:
    changed = ""
    for call in calls:
        changed = next((path for path, _, _ in call.edits if is_within(scope.paths, path)), changed)
        if not changed:
            continue
        if not (call.line or call.edits or scope.before):
            yield f"a turn ended after changing {changed}"
            changed = ""
        elif any(_may_run(one, call) for one in (pattern, *scope.before)):
            for command in call.commands:
                if command_holds(pattern, [command]):
                    changed = ""
                elif changed and any(command_holds(one, [command]) for one in scope.before):
                    yield f"{' '.join(command.words[:3])}, after changing {changed}"
                    changed = ""


def _run_of(pattern: str, call: Call) -> str:
    commands = call.commands if _may_run(pattern, call) else []
    return next((shlex.join((*one.prefix, *one.words)) for one in commands if command_holds(pattern, [one])), "")


def _may_run(pattern: str, call: Call) -> bool:
    """A quick test, which spares most lines their parsing."""
    return all(piece in call.line for piece in _fixed_pieces(pattern))


def _cut(text: str) -> str:
    text = " ".join(text.encode("utf-8", "replace").decode().split())
    return text if len(text) <= EXAMPLE_CHARACTERS else f"{text[: EXAMPLE_CHARACTERS - 1]}…"
