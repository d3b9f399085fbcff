"""The patterns that say when a fact is told and what breaks it. Hooks import this, and matching is linear.

A COMMAND is words. It holds for a simple command that runs that program and has the other words in that order, each
whole. `*` stands for any characters of a word, and `!WORD` for a word that the command, with its variables, lacks.
`--name=value` has the word `--name` for that purpose.
A TEXT is literal within one line, with `*`, and neither starts nor ends inside a word.
"""

from __future__ import annotations

import posixpath

from compound_memory.core.text.shell import Command, is_variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

MAX_LENGTH = 200


def command_holds(pattern: str, commands: Iterable[Command]) -> bool:
    """Whether a COMMAND holds for any of these, which come from `simple_commands` or `tool_commands`."""
    program, *words = pattern.split() or [""]
    return any(_runs(command, program) and _has(command, words) for command in commands)


def tool_commands(name: str) -> list[Command]:
    """A call of an MCP tool, under its full name and under the name that its server gives it."""
    return [Command([one]) for one in dict.fromkeys((name, name.rpartition("__")[2].rpartition(":")[2])) if one]


def program_of(pattern: str) -> str:
    """The `name` of every command that a COMMAND holds for, unless it has a `*`."""
    return (pattern.split() or [""])[0].rpartition("/")[2]


def fixed_pieces(pattern: str) -> list[str]:
    """The runs of letters that every command has for which a COMMAND holds."""
    words = [program_of(pattern), *(word for word in pattern.split()[1:] if not word.startswith("!"))]
    return "*".join(words).split("*")


def may_hold(pattern: str, text: str) -> bool:
    """A quick test of a whole file. False means that a TEXT holds for none of its lines."""
    return all(piece in text for piece in pattern.split("*"))


def added_lines(pattern: str, old: Sequence[str], new: Sequence[str]) -> list[int]:
    """Which of the `new` lines add a TEXT that the `old` lines did not have, counted from 0.

    A line that was only moved or indented adds nothing, nor does a changed line that has no more matches than before.
    """
    come = {at: count for at, line in enumerate(new) if (count := _matches(pattern, line))}
    if not come:
        return []
    from collections import Counter

    gone = {at: count for at, line in enumerate(old) if (count := _matches(pattern, line))}
    old, new = [line.strip() for line in old], [line.strip() for line in new]
    in_old, in_new = Counter(old), Counter(new)
    landmarks = {line for line, count in in_old.items() if count == in_new[line] == 1}
    was, now = _places(old, landmarks), _places(new, landmarks)
    # Lines are paired where they stood, then wherever they moved to. What is left at one place was changed there.
    for start, end in ((0, 2), (1, 2), (0, 1)):
        waiting: dict[tuple[str, ...], list[int]] = {}
        for at in reversed(gone):
            waiting.setdefault(was[at][start:end], []).append(at)
        for at in list(come):
            earlier = waiting.get(now[at][start:end], [])
            while earlier and at in come:
                paired = min(come[at], gone[earlier[-1]])
                come[at] -= paired
                gone[earlier[-1]] -= paired
                if not come[at]:
                    del come[at]
                if not gone[earlier[-1]]:
                    del gone[earlier.pop()]
    return list(come)


def added_text(pattern: str, old: str, new: str) -> str | None:
    """The first line with which an edit from `old` to `new` adds a TEXT."""
    lines = new.split("\n") if may_hold(pattern, new) else []
    return next((lines[at].strip() for at in added_lines(pattern, old.split("\n"), lines)), None)


def patch_edits(patch: str) -> list[tuple[str, str, str]]:
    """Each file of an `apply_patch` text, with the lines that the patch shows of it before and after."""
    files: list[tuple[str, list[str], list[str]]] = []
    for line in patch.split("\n"):
        if line.startswith(("*** Add File: ", "*** Update File: ", "*** Delete File: ")):
            files.append((line.partition(": ")[2].strip(), [], []))
        elif files and line.startswith("*** Move to: "):
            files[-1] = (line.partition(": ")[2].strip(), *files[-1][1:])
        elif files:
            if line.startswith(("-", " ")):
                files[-1][1].append(line[1:])
            if line.startswith(("+", " ")):
                files[-1][2].append(line[1:])
    return [(path, "\n".join(old), "\n".join(new)) for path, old, new in files]


def fault_of_text(pattern: str) -> str | None:
    """Why this is no TEXT, as the end of a sentence about it. None if it is one."""
    if len(pattern) > MAX_LENGTH:
        return f"is longer than {MAX_LENGTH} characters"
    if not pattern.isprintable():
        return "holds a line break, a tab or another character that cannot be printed"
    return None if pattern.replace("*", "").strip() else "has nothing to look for"


def fault_of_command(pattern: str) -> str | None:
    """Why this is no COMMAND, as the end of a sentence about it. None if it is one."""
    if fault := fault_of_text(pattern):
        return fault
    words = pattern.split()
    if words[0].startswith(("!", "-")) or is_variable(words[0]) or not program_of(pattern):
        return "does not start with a program"
    if "!" in words:
        return "has a `!` with no word joined to it"
    if any(word.startswith("^") or "\\" in word or ".+" in word for word in words):
        return "looks like a regular expression, and only `*` and `!` have a meaning"
    if sign := next((sign for sign in ("&&", "|", ";", "$(", "`") if sign in pattern), None):
        return f"holds `{sign}`, and a pattern is one simple command"
    if any(word.lstrip("2&").startswith((">", "<")) for word in words):
        return "holds a redirection or a placeholder, and `*` stands for any word"
    if '"' in pattern or "'" in pattern:
        return "holds a quotation mark, and words are compared without theirs"
    return None


def _places(lines: Sequence[str], landmarks: set[str]) -> list[tuple[str, str]]:
    """Each line, after the last landmark above it."""
    places, last = [], ""
    for line in lines:
        places.append((last, line))
        last = line if line in landmarks else last
    return places


def _runs(command: Command, program: str) -> bool:
    if "/" not in program:
        return _is_word(program, command.name)
    # A path is the end of the program's own, since the line may start in any folder.
    path, program = posixpath.normpath(posixpath.join(command.folder, command.words[0])), posixpath.normpath(program)
    return _is_word(program, path) or _is_word(f"*/{program}", path)


def _has(command: Command, words: list[str]) -> bool:
    arguments = iter(command.words[1:])
    for word in words:
        if word.startswith("!"):
            forms = (word[1:], f"{word[1:]}=*") if word.startswith("!--") else (word[1:],)
            if any(_is_word(form, one) for form in forms for one in (*command.prefix, *command.words)):
                return False
        elif not any(_is_word(word, one) for one in arguments):
            return False
    return True


def _is_word(pattern: str, word: str) -> bool:
    if "*" not in pattern:
        return pattern == word
    first, *middle, last = pattern.split("*")
    at = len(first)
    for piece in middle:
        if (at := word.find(piece, at)) < 0:
            return False
        at += len(piece)
    return word.startswith(first) and word.endswith(last) and at <= len(word) - len(last)


def _matches(pattern: str, line: str) -> int:
    """How often a TEXT is in a line. Each piece is taken at its first place, so nothing is tried twice."""
    pieces = pattern.split("*")
    count = at = 0
    while any(pieces):
        for number, piece in enumerate(pieces):
            start = line.find(piece, at)
            while start >= 0 and piece:
                splits_start = number == 0 and _is_inside_word(line, start)
                if not splits_start and not (number == len(pieces) - 1 and _is_inside_word(line, start + len(piece))):
                    break
                start = line.find(piece, start + 1)
            if start < 0:
                return count
            at = start + len(piece)
        count += 1
    return count


def _is_inside_word(line: str, at: int) -> bool:
    return 0 < at < len(line) and line[at - 1 : at + 1].replace("_", "a").isalnum()
