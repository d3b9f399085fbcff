"""Which facts' timing and checks hold for a tool call, or for the end of a turn.

Every call waits for this, so it imports only what the call at hand needs.
"""

from __future__ import annotations

import os

from compound_memory.core.hooks.conduct import EDITED, MAY_WRITE, OWN_FILES, PAUSED, RAN, REPEATED, stamp
from compound_memory.core.hooks.told import checksum
from compound_memory.core.recall.scoped import project_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator

    from compound_memory.core.hooks.conduct import Conduct
    from compound_memory.core.hooks.payloads import Call
    from compound_memory.core.index.tables import Tables
    from compound_memory.core.text.shell import Command

# The kinds of rule, by their keys in a scope.
BEFORE, FINISHING = "before", "finishing"
CHECKS = FORBID_COMMAND, FORBID_TEXT, REQUIRE_RUN = "forbidCommand", "forbidText", "requireRun"
OVERRIDES_TO_REST = 2
# The act of ending a turn. A call's is a checksum.
FINISH = "finish"


class Rule:
    """One pattern or flag of a fact."""

    def __init__(self, locator: str, kind: str, pattern: str = "") -> None:
        self.locator, self.kind, self.pattern = locator, kind, pattern


class Verdict:
    """What to do about one act. A repeat goes through, and so has no rules that are `due`."""

    def __init__(self, act: str, conduct: Conduct, holding: Iterable[Rule], pauses: Iterable[list[str]]) -> None:
        self.act = act
        # What the session's conduct gains if the act goes through.
        self.rows: list[tuple[str, ...]] = []
        repeated = conduct.pauses(REPEATED) if (holding := list(holding)) else []
        held = {(rule.locator, rule.kind) for rule in holding if rule.kind in CHECKS}
        # The checks that this act overrides. Timing needs no such note: it is over once the agent has the fact.
        self.repeats = [one for one in pauses if one not in repeated and tuple(one[2:]) in held]
        overridden = [tuple(one[2:]) for one in repeated]
        awake = [rule for rule in holding if overridden.count((rule.locator, rule.kind)) < OVERRIDES_TO_REST]
        self.due = [] if self.repeats else awake

    def let_through(self, conduct: Conduct) -> None:
        if rows := [*((REPEATED, *pause) for pause in self.repeats), *self.rows]:
            conduct.note(*rows)
        else:
            conduct.note_step()


class Rules:
    """The timing and checks of a project's facts, against what one session has done."""

    def __init__(self, index: Tables, root: str, conduct: Conduct) -> None:
        self._index, self._root, self._conduct = index, root, conduct

    def on_call(self, call: Call, told: Collection[str], agent: str = "") -> Verdict:
        """`told` is what the caller has in its context, and `agent` the id of a subagent."""
        commands = call.commands()
        required = self._holding(REQUIRE_RUN, commands)
        holding = [self._rule(section, FORBID_COMMAND, one) for section, one in self._holding(FORBID_COMMAND, commands)]
        holding += self._forbidden_texts(call)
        for section, pattern in self._holding(BEFORE, commands):
            holding += self._unrun_at(section, pattern, commands)
            if (rule := self._rule(section, BEFORE, pattern)).locator not in told:
                holding.append(rule)
        act = checksum(agent + call.identity())
        recent = self._conduct.pauses(PAUSED, self._conduct.recent()) if holding else []
        pauses = [one for one in recent if one[1] == act and not self._was_heeded(one)]
        verdict = Verdict(act, self._conduct, holding, pauses)
        for path in {os.path.join(call.cwd, file) for file, _, _ in call.edits}:  # It may be in another worktree.
            verdict.rows += [(EDITED, file, path, stamp(path)) for file in project_paths(self._root, call.cwd, [path])]
        if commands:
            from compound_memory.core.recall.commands import may_write

            if any(map(may_write, commands)):
                verdict.rows.append((MAY_WRITE,))
        if required:
            verdict.rows.append((RAN, *{checksum(pattern) for _, pattern in required}))
        return verdict

    def on_finish(self) -> Verdict:
        conduct, turn = self._conduct, self._conduct.turn()
        said = {locator for _, _, locator, kind in conduct.pauses(PAUSED) if kind == FINISHING}
        holding = [
            self._rule(section, REQUIRE_RUN, pattern)
            for section, pattern in self._index.triggers(REQUIRE_RUN, None)
            if not self._index.triggers_in(section, BEFORE)
            and self._has_changes(section, max(turn, conduct.after_run(pattern)))
        ]
        for section, _ in self._index.triggers(FINISHING):
            if (rule := self._rule(section, FINISHING)).locator not in said and self._has_changes(section, turn):
                holding.append(rule)
        sent_back = [one for one in conduct.pauses(PAUSED, turn) if one[1] == FINISH]
        verdict = Verdict(FINISH, conduct, holding, sent_back)
        if sent_back:
            verdict.due = []
        return verdict

    def _rule(self, section: int, kind: str, pattern: str = "") -> Rule:
        return Rule(self._index.locator(section), kind, pattern)

    def _holding(self, kind: str, commands: list[Command]) -> list[tuple[int, str]]:
        words = " ".join(word for command in commands for word in command.words)
        if not (likely := self._index.triggers(kind, words) if commands else []):
            return []
        from compound_memory.core.text.patterns import command_holds

        return [(section, pattern) for section, pattern in likely if command_holds(pattern, commands)]

    def _forbidden_texts(self, call: Call) -> Iterator[Rule]:
        """Each edit is judged by the file as it will be, since it may change only a part of a line."""
        checked = {section for section, _ in self._index.triggers(FORBID_TEXT, None)} if call.edits else ()
        texts: dict[str, str] = {}
        for file, old, new in call.edits if checked else ():
            files = [one for one in project_paths(self._root, call.cwd, [file]) if not one.startswith(OWN_FILES)]
            if not any(self._covers(section, files) for section in checked):
                continue
            before = texts[file] if file in texts else _content(os.path.join(call.cwd, file))
            if old is None or (old and old in before):
                after = texts[file] = new if old is None else before.replace(old, new)
            else:  # Such as a patch of several hunks.
                before, after = old, new
            for section, pattern in self._index.triggers(FORBID_TEXT, after):
                from compound_memory.core.text.patterns import added_text

                if self._covers(section, files) and added_text(pattern, before, after) is not None:
                    yield self._rule(section, FORBID_TEXT, pattern)

    def _unrun_at(self, section: int, gate: str, commands: list[Command]) -> Iterator[Rule]:
        """The fact's required runs that are overdue at its `before` command. One earlier in the line counts."""
        from compound_memory.core.text.patterns import command_holds

        at = next(at for at, command in enumerate(commands) if command_holds(gate, [command]))
        for pattern in self._index.triggers_in(section, REQUIRE_RUN):
            has_run = command_holds(pattern, commands[: at + 1])
            if not has_run and self._has_changes(section, self._conduct.after_run(pattern), by_anyone=True):
                yield self._rule(section, REQUIRE_RUN, pattern)

    def _was_heeded(self, pause: list[str]) -> bool:
        """Whether the runs that a pause asked for were made. The same call is then a new one, and no repeat."""
        if pause[3] != REQUIRE_RUN:
            return False
        at = next(at for at, row in enumerate(self._conduct.rows) if row[2:] == pause)
        asked = [
            one for section, one in self._index.triggers(REQUIRE_RUN, None) if self._index.locator(section) == pause[2]
        ]
        return all(self._conduct.after_run(pattern) > at for pattern in asked)

    def _has_changes(self, section: int, since: int, *, by_anyone: bool = False) -> bool:
        return self._covers(section, self._conduct.changed_since(since, self._root, by_anyone=by_anyone))

    def _covers(self, section: int, files: list[str]) -> bool:
        """Whether any of the files is in the fact's scope. With no paths of its own, every file is."""
        globs = self._index.triggers_in(section, "path") if files else []
        if not globs or self._index.triggers_in(section, "named"):
            return bool(files)
        from compound_memory.core.text.globs import matches

        return any(matches(glob, file) for glob in globs for file in files)


def _content(file: str) -> str:
    if not os.path.isfile(file):
        return ""
    with open(file, "rb") as stream:
        return stream.read().decode("utf-8", "replace").replace("\r\n", "\n")
