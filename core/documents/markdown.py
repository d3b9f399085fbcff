"""Read a Markdown page: front matter, title, links, contradictions and an ADR's status."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from compound_memory.core.documents import front_matter
from compound_memory.core.documents.markdown_outline import CODE_SPAN, Outline, outline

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
# Logseq keeps a page's properties in its first lines.
_PROPERTIES = re.compile(r"\s*+(?:[ \t]*+(?:- )?[\w-]++:: [^\n]*+\n?)++")
_PROPERTY = re.compile(r"([\w-]++):: ([^\n]*+)")
_TOP_RANK = re.compile(r"^\ufeff?[ \t]*+(?:#[ \t]|=++[ \t\r]*+$)", re.MULTILINE)
_CONFLICT_OPENER = re.compile(r"^(?:#+ )?<{7} ", re.MULTILINE)  # Converted, it may be a heading.
_EMPHASIS = re.compile(r"(?<![\w*/])(\*\*|__(?![a-z]+__)|\*)(?=[^\s*/.])([^*\n]{1,300}?)(?<=[^\s/])\1(?![\w*])")
_INLINE_CODE = re.compile(r"`[^`]{1,500}+`")
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,30}m")


@dataclass(frozen=True)
class Link:
    target: str
    line: int
    wikilink: bool
    embed: bool


class Document:
    """A Markdown file, each part parsed when first asked for. Lines count from 1 at the top of the file."""

    def __init__(self, text: str) -> None:
        self.front_matter, self.problem, self.body_start = front_matter.read(text)
        self.body = text[self.body_start :]
        self._text = text
        values = front_matter.salvage(text) if self.problem else self.front_matter
        properties = _PROPERTIES.match(self.body)
        pairs = [*_PROPERTY.findall(properties[0] if properties else ""), *values.items()]
        self._fields = {key.lower(): value for key, value in pairs}

    def field(self, name: str) -> tuple[str, ...]:
        return _strings(self._fields.get(name))

    @cached_property
    def outline(self) -> Outline:
        return outline(self._text, self.body_start)

    @cached_property
    def title(self) -> str | None:
        """The stated title or the first heading; None if the page opens with a section, such as `## Context`."""
        if stated := self.field("title"):
            return stated[0]
        prose = self.outline.prose
        headings = [b for b in self.outline.blocks if b.kind == "heading" and prose[b.start : b.end].strip()]
        if not headings:
            return None
        first, *others = headings
        title, has_peers = plain(first.headings[-1]), any(len(other.headings) == 1 for other in others)
        is_top_rank = _TOP_RANK.search(prose, first.start, first.end)
        opens_a_record = title.lower() in ("context", "status")
        is_section = has_peers and opens_a_record if is_top_rank else has_peers or opens_a_record
        return None if is_section else title or None

    @cached_property
    def aliases(self) -> tuple[str, ...]:
        aliases = self._fields.get("aliases") or self._fields.get("alias")
        return _strings([name.strip("[] ") for name in aliases.split(",")] if isinstance(aliases, str) else aliases)

    @cached_property
    def sources(self) -> tuple[str, ...]:
        return _strings([self._fields.get(key) for key in ("source", "sources", "provenance")])

    @cached_property
    def links(self) -> tuple[Link, ...]:
        return tuple(_links(self.outline.prose))

    @cached_property
    def contradiction_lines(self) -> tuple[int, ...]:
        lines = self.outline.prose.split("\n") if "[!" in self.body else []
        return tuple(number for number, line in enumerate(lines, start=1) if _CONTRADICTION.match(line))

    @cached_property
    def conflict_line(self) -> int | None:
        """Where git left the two sides of a merge. An example in a code block is not that."""
        if "<<<<<<< " not in self._text:
            return None
        text = self._text[: self.body_start] + self.outline.prose[self.body_start :]
        opener = _CONFLICT_OPENER.search(text)
        return text.count("\n", 0, opener.start()) + 1 if opener and ">>>>>>> " in self._text[opener.end() :] else None


def parse(text: str) -> Document:
    """Read Markdown. Never raises: broken front matter is reported in `problem`, and the body is still read."""
    return Document(text)


def plain(markup: str) -> str:
    """One line of Markdown without its emphasis marks and link targets. Inline code stays as written."""
    markup = without_colours(markup)
    code = _INLINE_CODE.findall(markup)
    text = _INLINE_CODE.sub("\0", markup)
    if "[" in text:
        text = _LINK.sub(lambda link: link[0] if "\0" in (link[1] or link[3]) else _label(link), text)
    pieces = _EMPHASIS.sub(r"\2", text).split("\0")
    return " ".join("".join(piece + span for piece, span in zip(pieces, [*code, ""], strict=False)).split())


def without_colours(text: str) -> str:
    """Drop the colour codes and NULs that text copied from a terminal or an export carries."""
    return _COLOUR.sub("", text).replace("\0", "")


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


def _links(prose: str) -> Iterator[Link]:
    for number, raw_line in enumerate(prose.split("\n"), start=1):
        if "]" not in raw_line:
            continue
        line = CODE_SPAN.sub(" ", raw_line)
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
