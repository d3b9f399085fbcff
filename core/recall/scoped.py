"""The facts that apply by their scope, whatever their words. Each function returns section numbers, with why."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator

    from compound_memory.core.index.tables import Tables

MAX_FILES = 50
# A program that more facts name is what the project is about, and no reason for any one of them.
RARE = 3
# Only with a subcommand do these say what an agent is doing.
MULTITOOLS = ("git", "gh", "bash", "sh")
SHORTEST_ENDING = 4


def by_tool_call(index: Tables, root: str, cwd: str, files: list[str], command: str) -> dict[int, str]:
    found = {}
    if command:
        from compound_memory.core.recall.commands import read_command

        programs, words = read_command(command)
        files = [*files, *(word for word in words[:MAX_FILES] if os.path.isfile(os.path.join(cwd, word)))]
        found = _by_programs(index, programs) if programs else {}
    return found | by_files(index, project_paths(root, cwd, files))


def project_paths(root: str, cwd: str, files: Iterable[str]) -> list[str]:
    """Those of the files that lie in the project, in any of its worktrees, as globs name them."""
    found: dict[str, None] = {}
    for file in files:
        path = os.path.normpath(os.path.join(cwd, file))
        if "\0" in path:
            continue
        if not path.startswith(os.path.join(root, "")):
            path = os.path.realpath(path)
        if path.startswith(top := os.path.join(_root_around(path, root), "")):
            found[path[len(top) :].replace(os.sep, "/").encode("utf-8", "replace").decode()] = None
        if len(found) == MAX_FILES:
            break
    return list(found)


def checkouts_around(path: str) -> Iterator[tuple[str, str]]:
    """The top of each work tree that holds `path`, nearest first, with the git folder that its worktrees share."""
    while True:
        git = os.path.join(path, ".git")
        if os.path.isdir(git):
            yield path, git
        elif os.path.isfile(git) and os.access(git, os.R_OK):
            with open(git, "rb") as stream:
                git = os.path.join(path, os.fsdecode(stream.readline()).removeprefix("gitdir:").strip())
            # A worktree's file names a folder two below the shared one.
            yield path, os.path.join(git, "..", "..") if os.path.exists(os.path.join(git, "commondir")) else git
        if path == os.path.dirname(path):
            return
        path = os.path.dirname(path)


def _root_around(path: str, root: str) -> str:
    """The project's folder in the worktree that holds `path`. If no other does, `root`."""
    if own := next(checkouts_around(root), None):
        for top, git in checkouts_around(path):
            if top == own[0]:
                break
            if os.path.isdir(git) and os.path.realpath(git) == os.path.realpath(own[1]):
                return os.path.normpath(os.path.join(top, os.path.relpath(root, own[0])))
    return root


def by_files(index: Tables, files: Iterable[str]) -> dict[int, str]:
    """The facts whose globs match these files, the narrowest globs first."""
    found: dict[int, str] = {}
    for file in files:
        for section, glob in index.triggers("path", file):
            from compound_memory.core.text.globs import matches

            if section not in found and matches(glob, file):
                found[section] = f"{file} is in its scope ({glob})."
    return found


def by_cue(index: Tables, *sentences: Collection[str]) -> dict[int, str]:
    """The facts whose cue has most of its terms in one of these."""
    found = {}
    for section, cue in index.triggers("cue"):
        wanted = cue.split()
        if any(2 * sum(term in terms for term in wanted) > len(wanted) for terms in sentences):
            found[section] = "Its cue names this."
    return found


def _by_programs(index: Tables, programs: list[list[str]]) -> dict[int, str]:
    from compound_memory.core.text.terms import EVERYDAY_WORDS, WEAK_WORDS, Analyzer

    analyzer = Analyzer()
    found: dict[int, str] = {}
    try:
        for words in programs:
            words = [word.encode("utf-8", "replace").decode() for word in words]
            terms = dict(zip(words, analyzer.terms(words), strict=True))
            # `uv run pytest` runs two programs, and `run` says nothing of either.
            runs = [0, *(at for at in range(2, len(words)) if words[at - 1] in ("run", "exec"))]
            if words[0].startswith("python") and len(words) > 1:
                runs.append(1)
            # The cue "running tests" is also about pytest, and "linting" about eslint.
            endings = {
                terms[words[at]][cut:] for at in runs for cut in range(len(terms[words[at]]) - SHORTEST_ENDING + 1)
            }
            found |= by_cue(index, {"run", *" ".join(terms.values()).split(), *endings})
            for at in runs:
                program, *rest = words[at:]
                telling = next((end for end, word in enumerate(rest, 1) if word not in ("run", "exec")), 0)
                phrase = [program, *rest[:telling]]
                if telling and all(terms[word] for word in phrase):
                    named = index.holding("line", " ".join(terms[word] for word in phrase))
                    found |= dict.fromkeys(named, f"It names `{' '.join(phrase)}`.")
                if terms[program] and program not in (*MULTITOOLS, *WEAK_WORDS, *EVERYDAY_WORDS):
                    found = _by_name(index, program, terms[program], bool(rest)) | found
    finally:
        analyzer.close()
    return found


def _by_name(index: Tables, program: str, terms: str, has_subcommand: bool) -> dict[int, str]:
    """A fact that only spells out other subcommands, as `npm publish`, is not about `npm test`."""
    holding, found = index.holding("line", terms), {}
    for section in holding if len(holding) <= RARE else ():
        before, *afters = index.section("line", section).text.casefold().split(program.casefold())
        pairs = zip([before, *afters], afters, strict=False)
        spelled = [_spells_subcommand(ahead, after) for ahead, after in pairs]
        if spelled and not (has_subcommand and all(spelled)):
            found[section] = f"It names `{program}`."
    return found


def _spells_subcommand(ahead: str, after: str) -> bool:
    """Whether the program between these is followed by one: in backticks, or by a word that says something."""
    from compound_memory.core.text.terms import STOP_WORDS

    if after[:1] != " " or not after[1:2].isalpha():
        return False
    return ahead.endswith("`") or after.split()[0].rstrip(".,;:") not in STOP_WORDS
