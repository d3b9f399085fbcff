"""MDX without its JavaScript. Lines keep their numbers."""

import re

from compound_memory.core.documents.front_matter import locate
from compound_memory.core.text.decoding import decode

_EXPRESSION = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
# Code comes first, so that an example of an import stays. What is never closed runs to the end, as it does in MDX.
_TOKEN = re.compile(
    rf"""(?P<code>^[ \t>]*+(?P<fence>`{{3,}}+|~{{3,}}+)(?s:.*?)(?:^[ \t>]*+(?P=fence)|\Z)|`[^`\n]*+`|\\.)
    |(?:\A|(?<=\n\n))(?:import|export)[ {{*](?:{_EXPRESSION}|[^\n]|\n(?![ \t]*+\n))*+
    |\{{\s*+/\*(?s:.*?)(?:\*/\s*+\}}|\Z)
    |<(?P<script>script|style)\b(?s:.*?)(?:</(?P=script)>|\Z)
    |</?(?:[A-Z][\w.]*+|div|span|details|summary)(?:\s(?:"[^"]*+"|'[^']*+'|{_EXPRESSION}|[^<>"'{{])*+)?/?>""",
    re.MULTILINE | re.VERBOSE,
)
_BOXES = "Admonition|Aside|Callout|Alert|Note|Info|Tip|Important|Caution|Warning|Danger|Tab|TabItem|Accordion|Step"
_BOX_TAG = re.compile(rf"<(?P<closes>/?)(?P<name>{_BOXES})(?:\s[^<]*)?(?<!/)>")
_ATTRIBUTE = re.compile(r"""([\w-]+)=\{?(["'])(.*?)\2""")
_LINE_END = re.compile(r"[ \t\r]*+$", re.MULTILINE)
_FOLD = re.compile(r"</?(?:details|summary)>|<details open>")


def convert(content: bytes) -> str:
    text = decode(content)
    start = (locate(text) or (0, 0, 0))[2]
    # Two line ends in front let a statement stand on any of the body's first lines.
    body = "\n\n" + re.sub(r"(?m)^[ \t]++$", "", text[start:])
    return text[:start] + re.sub(r"(?m)^[ \t]{4,}+(?=:::|</?(?:details|summary))", "", _TOKEN.sub(_shown, body))[2:]


def _shown(token: re.Match[str]) -> str:
    """What is left of a token: code stays, and a component that is an admonition or a tab keeps its title."""
    if token["code"] or _FOLD.match(token[0]):
        return token[0]
    line_ends = "\n" * token[0].count("\n")
    tag = _BOX_TAG.fullmatch(token[0])
    if not tag:
        return line_ends
    before = token.string[token.string.rfind("\n", 0, token.start()) : token.start()]
    is_alone = before.isspace() and _LINE_END.match(token.string, token.end())
    if tag["closes"]:
        return (":::" if is_alone else "") + line_ends
    given = {name: value for name, _, value in _ATTRIBUTE.findall(token[0])}
    kind = given.get("type", tag["name"])
    title = given.get("title") or given.get("label") or given.get("value", "")
    return (f":::{kind} {title}".strip() if is_alone else f"**{title or kind}:** ") + line_ends
