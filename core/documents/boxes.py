"""Admonitions, tabs and folded sections, as documentation tools write them in Markdown. A rule for markdown-it.

A box's title governs what is in it, as a heading does. Its first line becomes a `box_open` token, whose content is the
title, and its end a `box_close`. Both have as their markup what pairs them.
"""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

_MAX_LINE = 1000
# MkDocs: what is indented under it.
_INDENTED = re.compile(r"""(?:(?:!!!|\?\?\?\+?) ?(?P<name>[\w-]++)|===[!+]{0,2}(?= ["']))(?P<title>.*)""")
_SHORTCODES = "hint|tab|notice|alert|callout|details|admonition|expand"
# By what closes them: Docusaurus, VitePress, MyST and Pandoc; pymdownx; HTML; GitBook and Hugo.
_PAIRS = {
    ":::": (re.compile(r":{3,}+ *\{?\.?(?P<name>[^\W\d][\w-]*+)(?!\.)\}?(?P<title>.*)(?<!:::)"), re.compile(":{3,}")),
    "///": (re.compile(r"/{3,} (?P<name>[\w-]+)(?: \|(?P<title>.*))?"), re.compile("/{3,}")),
    "details": (
        re.compile(r"(?:<details[^<>]*> *)?<(?P<name>summary)[^<>]*>(?P<title>.*)</summary>"),
        re.compile("</details>"),
    ),
    "{%": (
        re.compile(rf"\{{\{{?[%<] *(?P<name>{_SHORTCODES})\b(?P<title>[^%>]*)[%>]\}}\}}?"),
        re.compile(rf"\{{\{{?[%<] *(?:end|/ ?)(?:{_SHORTCODES}) *[%>]\}}\}}?"),
    ),
}
# These say how a box is drawn, where `danger` says what it means.
_LAYOUT = re.compile(
    r"(?:code-|group-|panel-)?tab(?:s|-?set|-?item)?|code-group|summary|details|dropdown|admonition|container|div"
    r"|accordion|expand|card|grid(?:-item)?(?:-card)?|columns?|step",
    re.IGNORECASE,
)
_SETTINGS = re.compile(r"""\{?\s*(?:[\w-]+=)?["“](.*)["”]\s*\}?""")
_CALLOUT = re.compile(r"[ \t>]*+\[!(?P<name>[\w-]++)\][+-]?(?P<title>.*)")


def box_rule(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
    start = state.bMarks[line] + state.tShift[line]
    if state.src[start : start + 1] not in ":!?=/<{" or state.eMarks[line] - start > _MAX_LINE:
        return False
    words = state.src[start : state.eMarks[line]].rstrip()
    if opener := _INDENTED.fullmatch(words):
        return _indented_box(state, line, end, silent, _title(opener))
    for markup, (opens, closes) in _PAIRS.items():
        if (opener := opens.fullmatch(words)) or closes.fullmatch(words):
            if not silent:
                _push(state, "box_open" if opener else "box_close", markup, line, _title(opener) if opener else "")
                state.line = line + 1
            return True
    return False


def unclosed(tokens: list["Token"]) -> set[int]:
    """The lines of the boxes that nothing closes."""
    lines: dict[str, list[int]] = {}
    for token in tokens:
        if token.type == "box_open" and token.map:
            lines.setdefault(token.markup, []).append(token.map[0])
        elif token.type == "box_close":
            del lines.get(token.markup, [])[-1:]
    return {line for left in lines.values() for line in left}


def callout_title(quote: str) -> str:
    """The title of a quote that opens as `> [!WARNING] Title`. One that disputes its section is no box."""
    found = _CALLOUT.match(quote[:_MAX_LINE])
    return _title(found) if found and found["name"].lower() != "contradiction" else ""


def _indented_box(state: "StateBlock", line: int, end: int, silent: bool, title: str) -> bool:
    first = state.skipEmptyLines(line + 1)
    if first >= end or state.sCount[first] < state.sCount[line] + 2:
        return False
    if not silent:
        _push(state, "box_open", "indent", line, title)
        outer, state.blkIndent = state.blkIndent, min(state.sCount[first], state.sCount[line] + 4)
        state.md.block.tokenize(state, first, end)
        state.blkIndent = outer
        _push(state, "box_close", "indent", line, "")
    return True


def _push(state: "StateBlock", kind: str, markup: str, line: int, title: str) -> None:
    token = state.push(kind, "", 0)
    token.markup, token.map, token.content = markup, [line, line + 1], title


def _title(opener: re.Match[str]) -> str:
    name, title = opener["name"] or "", re.sub(r"</?(?:b|strong|em|i|h\d)>", "", opener["title"] or "").strip()
    if quoted := _SETTINGS.fullmatch(title):
        title = re.sub(r'"\s+(?:[\w-]+=)?"', " ", quoted[1])
    elif title[:1] + title[-1:] in ("[]", "''"):
        title = title[1:-1]
    parts = [title] if _LAYOUT.fullmatch(name) else [name, title.lstrip(":： ").removeprefix("}")]
    return ": ".join(" ".join(part.split()) for part in parts if part.strip())
