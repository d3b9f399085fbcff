"""The programs that a shell command runs, and the files that it names. It is only read, never run or expanded."""

import os
from collections.abc import Sequence

from compound_memory.core.text.shell import Command, simple_commands

# After the program, so many words can still say what it is to do, as in `npm run db:migrate`.
SUBCOMMAND_WORDS = 3
# These are how some agents open a file, so their files count, as those of a tool for reading do.
OPENING = frozenset(("awk", "cat", "head", "less", "nl", "sed", "tail", "tee"))
# Agents run these all the time to look around. Only a file that they are redirected to counts.
LOOKING = frozenset(
    """[ cd cut date diff echo export false file find grep ls printf pwd read rg set sleep sort stat test tr tree true
    type uniq wc which""".split()  # noqa: SIM905
)
LOOKING_SUBCOMMANDS = {
    "git": frozenset(
        """blame cat-file describe diff for-each-ref grep log ls-files ls-remote ls-tree merge-base reflog rev-list
        rev-parse shortlog show show-ref status""".split()  # noqa: SIM905
    ),
    "gh": frozenset(("checks", "diff", "list", "search", "status", "view", "watch")),
}
# Without a name to act on, these only list what there is.
LISTING = ("branch", "remote", "tag")
# With one of these, a program that otherwise looks or opens may write.
_WRITING_OPTIONS = {
    "awk": ("-i",),
    "find": ("-delete", "-exec"),
    "sed": ("-i", "-Ei", "-ri", "-ni", "--in-place"),
    "sort": ("-o", "--output"),
}


def read_command(line: str) -> tuple[list[list[str]], list[str]]:
    """Each program that does more than look, with the plain words that follow it; and what could be its files."""
    programs, files = [], []
    for command in simple_commands(line):
        looks = _only_looks(command.name, command.words[1:])
        words = (*(() if looks or command.is_wrapper else command.words), *command.redirected)
        files += [os.path.join(command.folder, word) for word in words if "/" in word or "." in word]
        # A fact can be about `uv run`, but none is about `sudo` or `bash -c`.
        is_plumbing = command.is_wrapper and not {"run", "exec", "-m"} & set(command.words[1:2])
        if command.name and command.name not in OPENING and not looks and not is_plumbing:
            programs.append([command.name, *_subcommand(command.words[1:])])
    return programs, list(dict.fromkeys(files))


def may_write(command: Command) -> bool:
    """Whether a command could change a file."""
    name, arguments = command.name, command.words[1:]
    is_own_script = command.words[0].find("/") > 0  # `bin/test` is not `test`.
    files = [file for file in command.redirected if not (file.startswith("/dev/") or file.isdigit())]
    if files or name == "tee" or (is_own_script and not command.is_wrapper):
        return True
    if name in _WRITING_OPTIONS:
        return any(word.startswith(_WRITING_OPTIONS[name]) for word in arguments)
    return not (command.is_wrapper or name in OPENING or _only_looks(name, arguments))


def _only_looks(program: str, arguments: Sequence[str]) -> bool:
    if program not in LOOKING_SUBCOMMANDS:
        return program in LOOKING
    values = {at + 1 for at, word in enumerate(arguments) if word in ("-C", "-c", "-R", "--repo")}
    first, *others = [word for at, word in enumerate(arguments) if word[:1] != "-" and at not in values] or [""]
    if program == "gh":
        return not LOOKING_SUBCOMMANDS["gh"].isdisjoint([first, *others[:1]])
    return first in LOOKING_SUBCOMMANDS["git"] or (first in LISTING and not others)


def _subcommand(arguments: Sequence[str]) -> list[str]:
    """A flag ends it, so `git log --grep commit` commits nothing. After `run`, the program is still to come."""
    words: list[str] = []
    for word in arguments:
        if word.startswith("-") and words and words[-1] not in ("run", "exec"):
            break
        if word[:1].isalpha() and not any(sign in word for sign in "/= \n"):
            words.append(word)
    return words[:SUBCOMMAND_WORDS]
