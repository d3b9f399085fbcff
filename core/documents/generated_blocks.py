"""The blocks that other tools keep in a rules file. They are logs and manuals, and the tool rewrites them at will.

People mark their own sections in the same ways, so a block is a tool's only if its marker names one or says so.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOOLS_TAGS = ("claude-mem-context", "laravel-boost-guidelines", "skills_system")
_TOOLS = re.compile(
    r"claude-mem|beads|openspec|backlog\.md|gitnexus|nx configuration|next-agents-md"
    r"|nextjs-agent-rules|usage-rules|convex-ai|byterover|\bom[cx]\b|\baiwg\b"
    r"|\bauto\b|generated|\bmanaged|do[ _-]not[ _-](?:edit|modify)|\bhash[:=]",
    re.IGNORECASE,
)
_MARKER = re.compile(
    r"^\ufeff?[ \t]*+(?:<(?P<slash>/?)(?P<tag>[\w-]{1,60}+)(?: [^<>\n]{0,200})?>(?=[ \t\r]*+$)"
    r"|<!--(?P<comment>[^\n]{1,300}?)-->|(?P<fence>```|~~~))",
    re.MULTILINE,
)
_EDGE = re.compile(r"(?<![a-z])(?:(?P<opens>begin|start)|end)(?![a-z])|^\s*/", re.IGNORECASE)
_PEOPLE = re.compile(r"manual|custom|\buser\b|\bnot (?:auto|generated|managed)", re.IGNORECASE)


class GeneratedBlock(NamedTuple):
    name: str
    start: int
    end: int


def generated_blocks(text: str) -> list[GeneratedBlock]:
    """The outermost blocks that tools generated, in order. One that is never closed is no block."""
    opened: dict[str, tuple[str, int]] = {}
    blocks: list[GeneratedBlock] = []
    for marker in _markers(text):
        words = marker["tag"] or marker["comment"]
        edge = None if marker["tag"] else _EDGE.search(words)
        name = " ".join(_EDGE.sub(" ", words).split()).strip(":-_ ") if edge else words.strip()
        # An opening marker often says more than its closing one, such as a version.
        key = name.partition(" ")[0].lower()
        if marker["slash"] or (edge and not edge["opens"]):
            if key in opened:
                name, start = opened.pop(key)
                while blocks and blocks[-1].end > start:
                    start = min(start, blocks.pop().start)
                blocks.append(GeneratedBlock(name, start, marker.end()))
        elif marker["tag"] in _TOOLS_TAGS or (edge and _TOOLS.search(words) and not _PEOPLE.search(name)):
            opened.setdefault(key, (name, marker.start()))
    return blocks


def _markers(text: str) -> Iterator[re.Match[str]]:
    """The markers outside code, where they would only be examples."""
    fence = None
    for marker in _MARKER.finditer(text):
        if marker["fence"] and fence in (None, marker["fence"]):
            fence = None if fence else marker["fence"]
        elif not fence:
            yield marker
