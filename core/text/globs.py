"""Path globs, as agents' rules files write them. Standard library only: the warm path imports this.

`*`, `?` and `[a-z]` stay within one name, `**` spans folders, and `{a,b}` offers choices. A glob with no folder in it
matches at any depth, unless it starts with `./`. One that ends in a plain name or in `/` covers all that is below it.
Paths are relative to the project, with `/` between names.
"""

from __future__ import annotations

import re
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import takewhile

MAX_LENGTH = 300
MAX_CHOICES = 256
_WILDCARDS = frozenset("*?[")
_VARIABLE = re.compile(r"[*?]|\[.*\]")


def matches(glob: str, path: str) -> bool:
    """Whether a glob matches a path. A malformed one matches nothing."""
    names = path.split("/")
    return any(_covers(parts, names) for parts in _compiled(glob))


def is_within(globs: tuple[str, ...], path: str) -> bool:
    """Whether a check with these paths holds for a file. With none, it holds for all."""
    return not globs or any(matches(glob, path) for glob in globs)


def fixed_folder(glob: str) -> str:
    """The names that every match starts with; empty if matches can be anywhere."""
    columns = zip(*_compiled(glob), strict=False)
    fixed = takewhile(lambda names: len(set(names)) == 1 and _WILDCARDS.isdisjoint(names[0]), columns)
    return "/".join(names[0] for names in fixed)


def fixed_letters(glob: str) -> str:
    """The longest run of letters that every match holds."""
    choices = ["/".join(parts) for parts in _compiled(glob)]
    runs = [run.strip("/") for choice in choices[:1] for run in _VARIABLE.split(choice)]
    plain = [_VARIABLE.sub("*", choice) for choice in choices]
    # Where the choices differ within a run, the names in it may still be common to all.
    held = (run for run in (*runs, fixed_folder(glob)) if all(run in choice for choice in plain))
    return max(held, key=len, default="")


def split_globs(text: str) -> list[str]:
    """The globs in a list such as `src/**/*.{ts,tsx}, docs/**`."""
    return [glob for piece in _split_outside_braces(text) if (glob := piece.strip())]


def fault_of(glob: str) -> str | None:
    """Why `glob` cannot name files of a project, as the end of a sentence about it. None if it can."""
    if len(glob) > MAX_LENGTH:
        return f"is longer than {MAX_LENGTH} characters"
    if not glob.isprintable():
        return "holds a character that cannot be printed"
    if glob.startswith("!"):
        return "starts with `!`, and a scope cannot exclude files"
    try:
        choices = _choices(glob)
    except ValueError as fault:
        return str(fault)
    return next(filter(None, map(_fault_of_choice, choices)), None)


def _fault_of_choice(choice: str) -> str | None:
    names = choice.split("/")
    if choice.startswith(("/", "~/")) or choice[1:3] == ":/" or "://" in choice or ".." in names:
        return "leads outside the project"
    if all(name in ("", ".") for name in names):
        return "names no file"
    if any(name.rfind("[") > name.rfind("]") for name in names):
        return "has a `[` that is not closed"
    return None


@lru_cache(maxsize=4096)
def _compiled(glob: str) -> tuple[tuple[str, ...], ...]:
    return () if fault_of(glob) else tuple(map(_parts, _choices(glob)))


def _parts(choice: str) -> tuple[str, ...]:
    parts = [name for name in choice.split("/") if name not in ("", ".")]
    if "/" not in choice.rstrip("/"):
        parts.insert(0, "**")
    if choice.endswith("/") or parts[-1] == "**":
        return (*parts, "*", "**")
    return tuple(parts) if "*" in parts[-1] or "?" in parts[-1] else (*parts, "**")


def _covers(parts: tuple[str, ...], names: list[str]) -> bool:
    """Whether a glob's parts match these names. It tracks every place reached, so no glob makes it backtrack."""
    reached = [0]
    for part in parts:
        if part == "**":
            reached = list(range(reached[0], len(names) + 1))
        else:
            reached = [at + 1 for at in reached if at < len(names) and _is_named(names[at], part)]
        if not reached:
            return False
    return reached[-1] == len(names)


def _is_named(name: str, part: str) -> bool:
    """Whether a part matches a name. It also matches itself, for names with brackets: `app/[id]/page.tsx`."""
    return name == part or (not _WILDCARDS.isdisjoint(part) and fnmatchcase(name, part))


def _choices(glob: str) -> list[str]:
    """The glob with its braces multiplied out. Braces with no comma are part of a name."""
    opened: list[int] = []
    for at, letter in enumerate(glob):
        if letter == "{":
            opened.append(at)
        elif letter == "}" and not opened:
            raise ValueError("has a `}` that closes nothing")
        elif letter == "}":
            start = opened.pop()
            if not opened and len(options := _split_outside_braces(glob[start + 1 : at])) > 1:
                middles, ends = [one for option in options for one in _choices(option)], _choices(glob[at + 1 :])
                if len(middles) * len(ends) > MAX_CHOICES:
                    raise ValueError(f"has more than {MAX_CHOICES} choices")
                return [glob[:start] + middle + end for middle in middles for end in ends]
    if opened:
        raise ValueError("has a `{` that is not closed")
    return [glob]


def _split_outside_braces(text: str) -> list[str]:
    pieces, start, depth = [], 0, 0
    for at, letter in enumerate(text):
        depth += (letter == "{") - (letter == "}")
        if letter == "," and depth == 0:
            pieces.append(text[start:at])
            start = at + 1
    return [*pieces, text[start:]]
