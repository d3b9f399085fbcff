"""The programs that a shell command runs, and the files that it names. It is only read, never run or expanded."""

import os
from collections.abc import Sequence

from compound_memory.core.text.shell import simple_commands

# After the program, so many words can still say what it is to do, as in `npm run db:migrate`.
SUBCOMMAND_WORDS = 3
# Agents run these all the time to look around, and most are English words too. Only their files count.
LOOKING = frozenset(
    """[ awk cat cd cut date diff echo export false file find grep head less ls nl printf pwd read rg sed set sleep sort
    stat tail tee test tr tree true type uniq wc which""".split()  # noqa: SIM905
)


def read_command(line: str) -> tuple[list[list[str]], list[str]]:
    """Each program with the plain words that follow it; and every word that could be a path."""
    programs, files = [], []
    for command in simple_commands(line):
        words = (*command.words, *command.redirected)
        files += [os.path.join(command.folder, word) for word in words if "/" in word or "." in word]
        # A fact can be about `uv run`, but none is about `sudo` or `bash -c`.
        is_plumbing = command.is_wrapper and not {"run", "exec", "-m"} & set(command.words[1:2])
        if command.name and command.name not in LOOKING and not is_plumbing:
            programs.append([command.name, *_subcommand(command.words[1:])])
    return programs, list(dict.fromkeys(files))


def _subcommand(arguments: Sequence[str]) -> list[str]:
    """A flag ends it, so `git log --grep commit` commits nothing. After `run`, the program is still to come."""
    words: list[str] = []
    for word in arguments:
        if word.startswith("-") and words and words[-1] not in ("run", "exec"):
            break
        if word[:1].isalpha() and not any(sign in word for sign in "/= \n"):
            words.append(word)
    return words[:SUBCOMMAND_WORDS]
