"""Read a Markdown page: front matter, title, links, contradictions and an ADR's status."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from compound_memory.core.text import front_matter
from compound_memory.core.text.front_matter import Problem
from compound_memory.core.text.markdown_blocks import without_code, without_colours, without_inline_code
from compound_memory.core.text.markdown_lists import Span, blocks, bullets, fact_lines

__all__ = ["Document", "Link", "Problem", "Span", "bullets", "fact_lines", "parse", "plain"]

_WIKILINK = r"\[\[([^\[\]\n]{1,500}+)\]\]"
_LABEL = r"\[((?:[^\[\]\n]|\[[^\[\]\n]{0,200}+\]){0,500}+)\]"
_DESTINATION = (
    r"""\([ \t]*+(<[^<>\n]{1,500}+>|(?:[^\s()]|\([^\s()]{0,100}+\)){1,1000}+)(?:[ \t]++["'][^\n)]{0,300}+)?[ \t]*+\)"""
)
_LINK = re.compile(f"{_WIKILINK}|{_LABEL}{_DESTINATION}")
_LINK_START = re.compile(rf"{_WIKILINK}|\]{_DESTINATION}|\]:[ \t]++(<[^<>\n]{{1,500}}+>|[^\s\[\]]{{1,1000}}+)")
_DEFINITION_LABEL = re.compile(r" {0,3}\[[^\[\]^]+")
_NOT_RELATIVE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|/|www\.")
_CONTRADICTION = re.compile(r"^[ \t]*+>[ \t>]*+\[!contradiction\]", re.IGNORECASE | re.MULTILINE)
_STATUS = re.compile(
    r"""^[ \t]*+(?:\#{1,6}[ \t]++[*_]*+status[*_]*+(?::|[ \t\r\#]*+$)|status[ \t\r]*+\n[-=]{3,}+
    |(?:[-*+>|][ \t]++)?[*_]*+status[*_]*+[ \t]*+[:|]|\*\*status\*\*[ \t\r]*+$)""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_SUPERSEDED = re.compile(r"(?:^[\W_]*|, (?:then |now |later )?)super[sc]ee?ded[*_]* by\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]+")
_EMPHASIS = re.compile(r"(?<![\w*/])(\*\*|__(?![a-z]+__)|\*)(?=[^\s*/.])([^*\n]{1,300}?)(?<=[^\s/])\1(?![\w*])")
_INLINE_CODE = re.compile(r"`[^`]{1,500}+`")


@dataclass(frozen=True)
class Link:
    target: str
    line: int
    wikilink: bool
    embed: bool


@dataclass(frozen=True)
class Document:
    """Line numbers count from 1 at the top of the file."""

    front_matter: dict[str, Any]
    problem: Problem | None
    body: str
    body_start: int
    title: str | None
    aliases: tuple[str, ...]
    sources: tuple[str, ...]
    links: tuple[Link, ...]
    contradiction_lines: tuple[int, ...]
    status: str | None


def parse(text: str) -> Document:
    """Never raises: broken front matter is reported in `problem`, and the body is still read."""
    values, problem, body_start = front_matter.read(text)
    fields = {key.lower(): value for key, value in (front_matter.salvage(text) if problem else values).items()}
    body = text[body_start:]
    masked = without_code(body)
    first_line = text.count("\n", 0, body_start) + 1
    aliases = fields.get("aliases") or fields.get("alias")
    return Document(
        front_matter=values,
        problem=problem,
        body=body,
        body_start=body_start,
        title=next(iter(_strings(fields.get("title"))), None) or _first_heading(masked),
        aliases=_strings(aliases.strip("[]").split(",") if isinstance(aliases, str) else aliases),
        sources=_strings([fields.get(key) for key in ("source", "sources", "provenance")]),
        links=tuple(_links(masked, first_line)),
        contradiction_lines=_contradiction_lines(masked, first_line),
        status=_status(fields, masked),
    )


def plain(markup: str) -> str:
    """One line of Markdown without its emphasis marks and link targets. Inline code stays as written."""
    markup = without_colours(markup)
    code = _INLINE_CODE.findall(markup)
    text = _INLINE_CODE.sub("\0", markup)
    if "[" in text:
        text = _LINK.sub(lambda link: link[0] if "\0" in (link[1] or link[3]) else _label(link), text)
    pieces = _EMPHASIS.sub(r"\2", text).split("\0")
    return " ".join("".join(piece + span for piece, span in zip(pieces, [*code, ""], strict=False)).split())


def _label(link: re.Match[str]) -> str:
    return link[1].rpartition("|")[2] if link[1] else link[2]


def _strings(value: Any) -> tuple[str, ...]:
    """The distinct texts in a value of any shape."""
    if isinstance(value, dict):
        references = [value[key] for key in ("locator", "ref", "url", "path", "source", "id") if value.get(key)]
        value = references[:1] or list(value.values())
    if isinstance(value, list | tuple):
        return tuple(dict.fromkeys(text for item in value for text in _strings(item)))
    text = "" if value is None else " ".join(str(value).split())
    return (text,) if text else ()


def _first_heading(masked: str) -> str | None:
    heading = next((block for block in blocks(masked) if block.kind == "heading"), None)
    return (plain(masked[heading.start : heading.end][:1000]) or None) if heading else None


def _links(masked: str, first_line: int) -> Iterator[Link]:
    for number, raw_line in enumerate(masked.split("\n"), start=first_line):
        if "]" not in raw_line:
            continue
        line = without_inline_code(raw_line)
        for match in _LINK_START.finditer(line):
            before = line[max(0, match.start() - 500) : match.start()]
            if before.endswith("\\"):
                continue
            if match[1]:
                # In a table, the bar before a label is escaped.
                target = match[1].partition("|")[0].removesuffix("\\").partition("#")[0].strip()
                is_shell_test = (
                    match[1].startswith(" ") and match[1].endswith(" ") and target.startswith(("-", "$", '"', "!"))
                )
                if target and not is_shell_test:
                    yield Link(target, number, wikilink=True, embed=before.endswith("!"))
            elif "[" in before if match[2] else _is_definition(before, match[3]):
                destination = (match[2] or match[3]).strip("<>")
                target = unquote(destination.partition("#")[0].partition("?")[0]).replace("\\", "")
                if target and not _NOT_RELATIVE.match(target):
                    yield Link(target, number, wikilink=False, embed=before.rpartition("[")[0].endswith("!"))


def _is_definition(before: str, destination: str) -> bool:
    return bool(_DEFINITION_LABEL.fullmatch(before) and re.search(r"\w[./]\w", destination))


def _contradiction_lines(masked: str, first_line: int) -> tuple[int, ...]:
    if "[!" not in masked:
        return ()
    return tuple(number for number, line in enumerate(masked.split("\n"), first_line) if _CONTRADICTION.match(line))


def _status(fields: dict[str, Any], masked: str) -> str | None:
    stated = " ".join(_strings(fields.get("status")))
    if not stated and "status" in masked.lower() and (label := _STATUS.search(masked)):
        section = masked[label.end() : label.end() + 500].partition("\n#")[0]
        # A struck-out status is an earlier one.
        lines = re.sub(r"~~[^~]*~~", "", section).lstrip("*_ \t\r\n").split("\n")
        # Records often keep "Accepted" and add their fate below it.
        is_section = label[0].lstrip().startswith("#")
        stated = "superseded" if any(map(_SUPERSEDED.search, lines[: 6 if is_section else 1])) else lines[0]
    word = _WORD.search(stated)
    return word[0].lower() if word else None
