"""A page's YAML front matter, read safely and within bounds."""

import json
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from compound_memory.core.text.decoding import JsonObject

MAX_CHARS = 65_536
MAX_DEPTH = 20
MAX_VALUES = 10_000

_OPENER = re.compile(r"\ufeff?(?:[ \t\r]*+\n){0,5}---[ \t\r]*+\n")
_CLOSER = re.compile(r"^(?:---|\.\.\.)[ \t\r]*+(?:\n|\Z)", re.MULTILINE)
_KEY_LINE = re.compile(r"""^(["']?+)(\w[\w .-]{0,80}+)\1:(?:[ \t]++(.*)|\r?$)""", re.MULTILINE)
_FIRST_KEY = re.compile(r"""(?:[ \t\r]*+(?:#.*+)?\n)*+[ \t]*+["']?[^\s:#][^\n:]{0,80}+:""")

# Cursor writes `globs: *.go`, which YAML takes for an alias, and people follow it in other agents' rules files.
_BARE_GLOBS = re.compile(
    r"^((?:globs|paths|applyTo|fileMatchPattern):[ \t]++|[ \t]*+- (?=\*[*./]))([*{](?:[^\r\n]*\S)?)", re.MULTILINE
)


@dataclass(frozen=True)
class Problem:
    """Where front matter is broken. The message never repeats the page's text."""

    line: int
    message: str


class _TooLargeError(Exception):
    pass


def locate(text: str) -> tuple[int, int, int] | None:
    """Where the YAML starts and ends and the body starts, or None without a closed block."""
    opener = _OPENER.match(text)
    closer = _CLOSER.search(text, opener.end()) if opener else None
    if not opener or not closer:
        return None
    block = text[opener.end() : closer.start()]
    # Prose between two rules is body, not broken YAML.
    has_content = any(line.strip() and not line.startswith("#") for line in block.split("\n"))
    if has_content and not _FIRST_KEY.match(block) and not block.lstrip().startswith("{"):
        return None
    return opener.end(), closer.start(), closer.end()


def read(text: str) -> tuple[JsonObject, Problem | None, int]:
    """The front matter's values, its problem if any, and the offset of the body."""
    place = locate(text)
    if place is None:
        opener = _OPENER.match(text)
        if opener and _KEY_LINE.match(text, opener.end()):
            return {}, Problem(opener[0].count("\n"), "The front matter is never closed. End it with a --- line."), 0
        return {}, None, 0
    start, end, body_start = place
    block = _BARE_GLOBS.sub(lambda line: line[1] + json.dumps(line[2], ensure_ascii=False), text[start:end])
    values, problem = _load(block, first_line=text.count("\n", 0, start) + 1)
    return values, problem, body_start


def salvage(text: str) -> dict[str, str]:
    """The one-line values of front matter that does not parse, so that a stray quote cannot hide a status."""
    start, end, _ = locate(text) or (0, 0, 0)
    return {key: (value or "").strip().strip("\"'") for _, key, value in _KEY_LINE.findall(text[start:end])}


def _load(block: str, first_line: int) -> tuple[JsonObject, Problem | None]:
    import yaml

    try:
        _check_bounds(block)
        values = yaml.load(block, _loader())
    except _TooLargeError:
        return {}, Problem(first_line, "The front matter is too large or too deeply nested. Shorten it.")
    except (yaml.YAMLError, ValueError, TypeError, LookupError, AttributeError) as error:
        line = first_line + min(_error_line(error), block.count("\n") - 1)
        return {}, Problem(line, "The front matter is not valid YAML. Check this line's quotes, colons and indent.")
    if values is not None and not isinstance(values, dict):
        return {}, Problem(first_line, "The front matter is not a set of keys. Write each line as `key: value`.")
    return {str(key): value for key, value in (values or {}).items()}, None


def _error_line(error: Exception) -> int:
    # An open quote or bracket is noticed lines later; its context says where it began.
    context = getattr(error, "context", None) or ""
    began_earlier = any(word in context for word in ("quoted", "flow", "simple key"))
    mark = getattr(error, "context_mark" if began_earlier else "problem_mark", None)
    return int(mark.line) if mark else 0


def _check_bounds(block: str) -> None:
    """Count values as if aliases were expanded, before anything is built."""
    import yaml

    if len(block) > MAX_CHARS:
        raise _TooLargeError
    if "*" not in block and sum(map(block.count, "[{-:?")) <= MAX_DEPTH:
        return
    total = 0
    sizes: dict[str | None, int] = {}
    open_collections: list[tuple[str | None, int]] = []
    for event in yaml.parse(block, _loader()):
        if isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, total))
            sizes[event.anchor] = MAX_VALUES  # An alias to a collection that is still open is a cycle.
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_collections.pop()
            sizes[anchor] = total - before
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if total > MAX_VALUES or len(open_collections) > MAX_DEPTH:
            raise _TooLargeError


@cache
def _loader() -> Any:
    """The safe loader, except that dates and YAML 1.1's odd numbers and booleans (`1.10`, `no`) stay as typed."""
    import yaml

    def scalar(loader: Any, node: Any) -> Any:
        text = str(loader.construct_scalar(node))
        if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text):
            return int(text)
        if re.fullmatch(r"-?[0-9]+\.[0-9]+", text) and str(float(text)) == text:
            return float(text)
        return {"true": True, "false": False}.get(text.lower(), text)

    loader: Any = type("FrontMatterLoader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {})
    for tag in ("timestamp", "int", "float", "bool", "value", "binary"):
        loader.add_constructor(f"tag:yaml.org,2002:{tag}", scalar)
    return loader
