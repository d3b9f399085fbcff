"""The programs that a shell command runs, and the files that it names. It is only read, never run or expanded."""

import os
import re

READ_CHARACTERS = 2000
# After the program, so many words can still say what it is to do, as in `npm run db:migrate`.
SUBCOMMAND_WORDS = 3
# Agents run these all the time to look around, and most are English words too. Only their files count.
LOOKING = frozenset(
    """[ awk cat cd cut date diff echo export false file find grep head less ls nl printf pwd read rg sed set sleep sort
    stat tail tee test tr tree true type uniq wc which""".split()  # noqa: SIM905
)
SHELLS = ("bash", "sh", "zsh")
# These run the command that follows them.
WRAPPERS = frozenset(("do", "env", "exec", "if", "nice", "npx", "sudo", "then", "time", "timeout", "uvx", "xargs"))

_TOKEN = r""""(?:[^"\\]|\\.)*"?|'[^']*'?|[;&|\n()]+|[^\s;&|()"']+"""


def read_command(command: str) -> tuple[list[list[str]], list[str]]:
    """Each program with the plain words that follow it; and every word that could be a path."""
    tokens = re.findall(_TOKEN, command[:READ_CHARACTERS].partition("<<")[0])
    calls: list[list[str]] = [[]]
    for token in tokens:
        if token[0] in ";&|\n()":
            calls.append([])
        elif calls[-1] or not (token in WRAPPERS or "=" in token or token[0] in "-0123456789"):
            calls[-1].append(token)
    programs, files, folder = [], [], ""
    for program, *rest in filter(None, calls):
        name, arguments = program.rpartition("/")[2], [word.strip("\"'<>") for word in rest]
        files += [os.path.join(folder, word) for word in (program, *arguments) if "/" in word or "." in word]
        if name == "cd" and arguments:
            folder = os.path.join(folder, arguments[0])
        elif name in SHELLS and len(rest) > 1 and rest[0].startswith("-") and rest[0].endswith("c"):
            inner = read_command(rest[1][1:-1] if rest[1][0] in "\"'" else " ".join(rest[1:]))
            programs += inner[0]
            files += [os.path.join(folder, file) for file in inner[1]]
        elif name not in LOOKING:
            programs.append([name, *_subcommand(rest)])
    return programs, files


def _subcommand(arguments: list[str]) -> list[str]:
    """A flag ends it, so `git log --grep commit` commits nothing. After `run`, the program is still to come."""
    words: list[str] = []
    for word in arguments:
        if word[0] == "-" and words and words[-1] not in ("run", "exec"):
            break
        if word[0].isalpha() and "/" not in word and "=" not in word:
            words.append(word)
    return words[:SUBCOMMAND_WORDS]
