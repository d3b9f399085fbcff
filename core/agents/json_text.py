"""Editing JSON text in place, so that every other character stays as its author wrote it."""

import json
import re
from typing import Any, NamedTuple

Place = tuple[str | int, ...]

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[ \t\r\n]*")
_INDENT = re.compile(r"\n([ \t]+)[^ \t\r\n]")


class _Member(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


def has_repeated_key(text: str, place: Place) -> bool:
    """Whether the object at `place` has a key twice, so that readers may disagree on what it holds."""
    members, _ = _members(text, _find(text, place))
    return len({member.key for member in members}) < len(members)


def insert(text: str, place: Place, key: str | None, value: Any) -> str:
    """Add a last member to the object at `place` or, with no key, a last item to the list there."""
    opening = _find(text, place)
    members, closing = _members(text, opening)
    found = _INDENT.search(text)
    step = found[1] if found else "  "
    label = "" if key is None else f"{json.dumps(key)}: "

    def spread(margin: str) -> str:
        return f"\n{label}{json.dumps(value, indent=step)}".replace("\n", f"\n{margin}")

    if members:
        last = members[-1]
        on_own_line = "\n" in text[opening : members[0].start]
        added = spread(_margin(text, last.start)) if on_own_line else f" {label}{json.dumps(value)}"
        return f"{text[: last.end]},{added}{text[last.end :]}"
    margin = _margin(text, opening)
    added = f"{spread(margin + step)}\n{margin}" if found or not place else label + json.dumps(value)
    return text[: opening + 1] + added + text[closing:]


def replace(text: str, place: Place, value: Any) -> str:
    """Put `value` at `place`, on one line if what it replaces was."""
    start = _find(text, place)
    end = _DECODER.raw_decode(text, start)[1]
    found = _INDENT.search(text)
    written = json.dumps(value, indent=found[1] if found and "\n" in text[start:end] else None)
    return text[:start] + written.replace("\n", f"\n{_margin(text, start)}") + text[end:]


def delete(text: str, place: Place) -> str:
    """Take out the member or item at `place`, with the comma and the spaces that `insert` would have added."""
    opening = _find(text, place[:-1])
    members, closing = _members(text, opening)
    at = [member.key for member in members].index(place[-1])
    if at:
        start, end = members[at - 1].end, members[at].end
    elif len(members) > 1:
        start, end = members[0].start, members[1].start
    else:
        start, end = opening + 1, closing
    return text[:start] + text[end:]


def _find(text: str, place: Place) -> int:
    position = _skip(text, 0)
    for key in place:
        position = {member.key: member.value_start for member in _members(text, position)[0]}[key]
    return position


def _members(text: str, opening: int) -> tuple[list[_Member], int]:
    """The members of the object or list that opens here, and where it closes. The text is valid JSON."""
    members: list[_Member] = []
    position = _skip(text, opening + 1)
    while text[position] not in "}]":
        start, key = position, len(members)
        if text[opening] == "{":
            key, position = _DECODER.raw_decode(text, position)
            position = _skip(text, _skip(text, position) + 1)
        end = _DECODER.raw_decode(text, position)[1]
        members.append(_Member(key, start, position, end))
        position = _skip(text, end)
        if text[position] == ",":
            position = _skip(text, position + 1)
    return members, position


def _skip(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _margin(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]
