"""reStructuredText, parsed by docutils with every way of reading another file turned off."""

import re
from collections.abc import Iterable
from textwrap import indent

from docutils import nodes
from docutils.core import publish_doctree
from docutils.parsers.rst import Directive, directives, roles
from docutils.parsers.rst.states import Inliner

from compound_memory.core.documents.converters import UnreadableError
from compound_memory.core.text.decoding import decode

_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "traceback": True,
}
_DIRECTIVE = re.compile(r"\.\. +([\w:+.-]+) ?::")
_ROLE = re.compile(r"(?<![\w:]):([\w+.:-]{1,50}):`")
_OPTION = re.compile(r":[\w-]+:(?: |$)")
_CODE = ("code", "code-block", "sourcecode", "parsed-literal", "math")
# These stand for another file, the clock, or text that only some builds show.
_NOT_SHOWN = ("include", "literalinclude", "raw", "toctree", "contents", "image", "index", "meta", "only", "ifconfig")
_SETS_STYLE = ("role", "default-role", "highlight", "class", "rst-class", "currentmodule", "module", "sectnum")
_LEFT_TO_DOCUTILS = ("table", "list-table", "csv-table", "replace", "unicode")
_UNSEEN = (nodes.Invisible, nodes.system_message, nodes.raw, nodes.image, nodes.transition)


class _AnyDirective(Directive):
    """Shows any directive as its name and its body, since Sphinx and its extensions bring them without end."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        name, lines = self.name.lower(), list(self.content)
        if name in (*_NOT_SHOWN, *_SETS_STYLE):
            return []
        has_argument = bool(self.block_text.partition("\n")[0].partition("::")[2].strip())
        argument, start = lines[0] if has_argument and lines else "", int(has_argument)
        while start < len(lines) and _OPTION.match(lines[start]):
            start += 1
        if name in _CODE:
            return [nodes.literal_block(text="\n".join(lines[start:]).strip("\n"), language=argument)]
        body = self.content[start:]
        kind = name.rpartition(":")[2].capitalize()
        # An admonition's words may start on its first line, where a tab has its title.
        has_title = has_argument and len(body) > 1 and not body[0].strip()
        if not has_title:
            body.insert(0, f"**{kind}:** {argument}".strip(), source="", offset=0)
        if not has_argument and len(body) > 2 and not body[1].strip() and body[2][:1].isalpha():
            del body[1]
        box = nodes.container()
        self.state.nested_parse(body, self.content_offset, box)
        if has_title or len(box.children) > 1:
            title, _ = self.state.inline_text(argument if has_title else "", self.lineno)
            if not has_title and box[0].astext() == f"{kind}:":
                del box[0]
            box["opener"] = f":::{kind} {''.join(map(_inline, title))}".strip()
        return [box]


def _any_role(
    name: str, source: str, text: str, line: int, inliner: Inliner, /, *options: object
) -> tuple[list[nodes.Node], list[nodes.system_message]]:
    """Show any role as its label, or else its target."""
    label = nodes.unescape(text).rpartition(" <")[0] if text.endswith(">") else ""
    return [nodes.Text(label) if label else nodes.literal(source, nodes.unescape(text).lstrip("~!"))], []


def convert(content: bytes) -> str:
    text = decode(content)
    for name in {name.lower() for name in _DIRECTIVE.findall(text)} - {*_LEFT_TO_DOCUTILS}:
        directives.register_directive(name, _AnyDirective)
    for name in set(_ROLE.findall(text)):
        roles.register_local_role(name, _any_role)  # type: ignore[arg-type]
    limit = {"line_length_limit": max(10_000, *map(len, text.split("\n")))}  # It also bounds substitutions.
    try:
        document = publish_doctree(text, settings_overrides=_SETTINGS | limit)
    except (AssertionError, AttributeError, LookupError, TypeError, ValueError):
        raise UnreadableError("is not reStructuredText that docutils can read. Save it as Markdown.") from None
    # Several sections side by side have no title above them.
    rank = int(sum(isinstance(child, nodes.section) for child in document.children) > 1)
    return f"{_blocks(document.children, rank)}\n"


def _blocks(children: Iterable[nodes.Node], rank: int, between: str = "\n\n") -> str:
    return between.join(filter(None, (_block(child, rank) for child in children)))


def _block(node: nodes.Node, rank: int) -> str:
    match node:
        case _ if isinstance(node, _UNSEEN):
            return ""
        case nodes.section():
            return f"{'#' * min(rank + 1, 6)} {_words(node[0])}\n\n{_blocks(node.children[1:], rank + 1)}".strip()
        case nodes.container() if "opener" in node.attributes:
            return f"{node['opener']}\n\n{_blocks(node.children, rank)}\n\n:::"
        case nodes.literal_block() | nodes.doctest_block():
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", node.astext()))])
            return f"{fence}{node.get('language', '')}\n{node.astext()}\n{fence}"
        case nodes.bullet_list() | nodes.enumerated_list():
            is_numbered, first = isinstance(node, nodes.enumerated_list), node.get("start", 1)
            items = enumerate((_blocks(item.children, rank) for item in node.children), first)
            return "\n".join(_item(f"{number}." if is_numbered else "-", text) for number, text in items)
        case nodes.field() | nodes.definition_list_item() | nodes.option_list_item() | nodes.footnote():
            return _item("-", f"**{_words(node[0])}:** {_blocks(node.children[1:], rank)}")
        case nodes.tgroup():
            rows = [[_words(cell).replace("|", r"\|") for cell in row.children] for row in node.findall(nodes.row)]
            rows.insert(1, ["---"] * len(rows[0]))
            return "\n".join(f"| {' | '.join(row)} |" for row in rows)
        case nodes.TextElement() | nodes.Text():
            return _inline(node).strip()
        case _:
            return _blocks(node.children, rank)


def _item(marker: str, text: str) -> str:
    return f"{marker} {indent(text, ' ' * (len(marker) + 1)).lstrip()}"


def _words(node: nodes.Node) -> str:
    return " ".join(_inline(node).split())


def _inline(node: nodes.Node) -> str:
    match node:
        case nodes.Text():
            return node.astext()
        case nodes.literal() | nodes.title_reference():
            return f"`{node.astext()}`"
        case _ if isinstance(node, _UNSEEN) and not isinstance(node, nodes.target):
            return ""
    text = ("" if isinstance(node, nodes.TextElement) else " ").join(map(_inline, node.children))
    if isinstance(node, nodes.reference) and node.get("refuri", text) not in (text, f"mailto:{text}"):
        return f"[{text}]({node['refuri']})"
    return f"**{text}**" if isinstance(node, nodes.strong) else text
