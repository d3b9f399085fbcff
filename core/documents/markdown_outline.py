"""The blocks of a Markdown text, each with its place and its context. markdown-it finds them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, Literal, NamedTuple

from compound_memory.core.documents.boxes import box_rule, callout_title, unclosed

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

Span = tuple[int, int]
Kind = Literal["heading", "paragraph", "item", "row", "quote", "code", "box"]

MAX_TITLE_CHARACTERS = 1000
_MAX_BOXES = 20
_BELOW_HEADINGS = 7  # The rank of a box that is never closed, so that any heading ends it.
CODE_SPAN = re.compile(r"(?<!`)(`++)[^\n]{1,2000}?(?<!`)\1(?!`)")
CHECKBOX = re.compile(r"(?:\[[ xX]\]|[☐☑☒])(?:\s++|$)")

# Lists pasted from a word processor.
_TYPED_BULLET = re.compile(r"^([ \t]*+)(?:[•◦▪‣●·]|(?:[–—]|\(\d{1,3}\))(?=[ \t])|(?=[☐☑☒]))[ \t]*+", re.MULTILINE)
_HTML_COMMENT = re.compile(rf"{CODE_SPAN.pattern}|<!--(?s:.*?)(?:(?P<closer>-->)|\Z)")
_OBSIDIAN_COMMENT = re.compile(rf"{CODE_SPAN.pattern}|(?<!\S)%%(?s:.*?)(?:(?P<closer>%%)|\Z)")
_UNDERLINE = re.compile(r"\n[ \t>]*+[-=]++[ \t]*+$", re.MULTILINE)
_ANCHOR = re.compile(r"</?a\b[^<>]{0,300}>")


class Block(NamedTuple):
    """A list item is its first paragraph. A quote or a callout is one block, whatever it holds.

    A box is the first line of an admonition or a tab. Its title is among the headings of all that is in it.
    """

    kind: Kind
    line: int  # Counted from 1 at the top of the file.
    start: int  # After an item's marker and checkbox.
    end: int
    headings: tuple[str, ...]  # From the page's own downwards. A heading is the last of its own.
    parent: "Block | None"  # The item that this is nested in.
    lead_in: "Block | None"  # The paragraph before an item's list.
    boxed: int = 0  # How many of its headings are the title of a box, or stand in one.


@dataclass(frozen=True)
class Outline:
    text: str
    body_start: int
    blocks: list[Block]
    code: list[Span]
    comments: list[Span]
    rules: list[Span]

    @cached_property
    def shown(self) -> str:
        """The text without its HTML comments and rules. Lines keep their numbers, but offsets move."""
        return blank(self.text, sorted(self.comments + self.rules), fill="")

    @cached_property
    def prose(self) -> str:
        """The text with its front matter, code blocks and comments blanked, at the same offsets."""
        text = blank(self.text, sorted([(0, self.body_start), *self.code, *self.comments]))
        return blank(text, _comments(_OBSIDIAN_COMMENT, text, 0, len(text))) if "%%" in text else text


@lru_cache(maxsize=1)  # A page is asked for its title and then for its passages.
def outline(text: str, body_start: int) -> Outline:
    """Parse `text` from `body_start`, the start of a line."""
    # A list pasted from a web page has no-break spaces after its marks.
    body = text[body_start:].replace("\r", " ").replace("\xa0", " ").removeprefix("\ufeff")
    tokens = _parser(bool(_UNDERLINE.search(body)), "|" in body).parse(_TYPED_BULLET.sub(r"\1- ", body))
    reader = _Reader(Outline(text, body_start, [], [], [], []), unclosed(tokens))
    for token in tokens:
        reader.read(token)
    return reader.outline


def blank(text: str, spans: Iterable[Span], fill: str = " ") -> str:
    """Put `fill` for each character of the ordered spans, keeping their newlines."""
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], "\n".join(fill * len(line) for line in text[start:end].split("\n"))]
        position = end
    return "".join(pieces) + text[position:]


@cache
def _parser(has_underlines: bool, has_bars: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import html_block

    def comment_block(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
        """Parse an HTML comment as a block. Other HTML stays text, so a list in `<rules>` is still a list."""
        start = state.bMarks[line] + state.tShift[line]
        is_comment = state.src.startswith("<!--", start) and start < state.env["last closer"]
        return is_comment and html_block(state, line, end, silent)

    # Inline rules would triple the time, and their tokens have no offsets. Without `reference`, every line has a block.
    parser = MarkdownIt("js-default", {"html": True}).disable(["inline", "text_join", "reference"])
    if not has_underlines:
        parser.disable("lheading")  # It reads every paragraph a second time.
    if not has_bars:
        parser.disable("table")
    parser.core.ruler.before("block", "closer", lambda state: state.env.update({"last closer": state.src.rfind("-->")}))
    parser.block.ruler.at("html_block", comment_block, {"alt": ["paragraph", "blockquote"]})
    parser.block.ruler.before("fence", "box", box_rule, {"alt": ["paragraph", "blockquote"]})
    return parser


def _html_comments(text: str, start: int, end: int) -> list[Span]:
    return _comments(_HTML_COMMENT, text, start, end) if text.find("<!--", start, end) >= 0 else []


def _comments(pattern: re.Pattern[str], text: str, start: int, end: int) -> list[Span]:
    return [found.span() for found in pattern.finditer(text, start, end) if found["closer"]]


@dataclass
class _Container:
    """The page, or a list item that is still open."""

    item: Block | None = None
    last_paragraph: Block | None = None
    awaits_words: bool = False


class _Reader:
    """Turns markdown-it's flat tokens, which know only their lines, into an outline."""

    def __init__(self, outline: Outline, unclosed_boxes: set[int]) -> None:
        self.outline = outline
        lines = outline.text[outline.body_start :].split("\n")
        self._starts = list(accumulate((len(line) + 1 for line in lines), initial=outline.body_start))
        self._first_line = outline.text.count("\n", 0, outline.body_start) + 1
        self._open = [_Container()]
        self._titles: dict[int, str] = {}
        self._unclosed_boxes = unclosed_boxes
        self._outer: tuple[str, ...] = ()  # The headings around the open boxes, and their titles.
        self._boxes: list[tuple[str, tuple[str, ...], dict[int, str]]] = []  # Each one's markup, and what it set aside.
        self._quotes = 0
        self._opener: Token | None = None

    def read(self, token: "Token") -> None:
        match token.type:
            case "paragraph_open" | "heading_open":
                self._opener = token
            case "inline" if self._opener:
                self._read_words(self._opener, token.content)
                self._opener = None
            case "list_item_open":
                self._open.append(_Container(self._open[-1].item, awaits_words=True))
            case "list_item_close":
                self._open.pop()
            case "html_block":
                self._read_words(token, token.content)
            case "tr_open":
                self._note_comments(*self._span(token))
                self._add("row", token, *self._span(token))
            case "fence" | "code_block":
                self.outline.code.append(self._span(token))
                self._add("code", token, *self._span(token))
            case "hr":
                self.outline.rules.append(self._span(token))
            case "blockquote_open":
                start, end = self._span(token)
                self._add("quote", token, start, end, callout_title(self.outline.text[start:end]))
                self._quotes += 1
            case "blockquote_close":
                self._quotes -= 1
            case "box_open" if not self._quotes:
                self._open_box(token)
            case "box_close" if self._boxes and self._boxes[-1][0] == token.markup and not self._quotes:
                self._close_box()

    def _open_box(self, token: "Token") -> None:
        assert token.map
        self._note_comments(*self._span(token))
        title = blank(token.content, _html_comments(token.content, 0, len(token.content)), fill="").strip()
        if token.map[0] in self._unclosed_boxes or len(self._boxes) >= _MAX_BOXES:
            self._titles |= {_BELOW_HEADINGS: title} if title else {}
        else:
            self._boxes.append((token.markup, self._outer, self._titles))
            self._outer, self._titles = tuple(filter(None, (*self._outer, *self._titles.values(), title))), {}
        self._add("box", token, *self._span(token))

    def _close_box(self) -> None:
        _, self._outer, self._titles = self._boxes.pop()
        blocks = self.outline.blocks
        if blocks[-1].kind == "box":  # Its title is all that it says.
            blocks[-1] = blocks[-1]._replace(kind="paragraph", headings=(*self._outer, *self._titles.values()))

    def _read_words(self, token: "Token", content: str) -> None:
        text, here = self.outline.text, self._open[-1]
        start, end = self._span(token)
        if token.markup == "-":  # The underline of a heading, which is as often meant as a rule.
            end = text.rindex("\n", start, end)
            self.outline.rules.append((end + 1, self._span(token)[1]))
        self._note_comments(start, end)
        visible = blank(content, _html_comments(content, 0, len(content)), fill="")
        if self._quotes or not visible.strip():
            return
        in_list = len(self._open) > 1
        # In a list, an underline is more likely an empty item than a heading.
        if token.type == "heading_open" and not (in_list and (here.awaits_words or token.markup[0] != "#")):
            rank = int(token.tag[1])
            self._titles = {above: title for above, title in self._titles.items() if above < rank}
            self._titles[rank] = " ".join(_ANCHOR.sub("", visible).split())[:MAX_TITLE_CHARACTERS]
            self._add("heading", token, start, end)
            return
        # The content's first line is the end of the source's, whatever markers stand before it.
        first_line = text[start:end].partition("\n")[0].rstrip()
        start += max(0, len(first_line) - len(content.partition("\n")[0].strip()))
        if here.awaits_words and (checkbox := CHECKBOX.match(text, start, end)):
            start = checkbox.end()
        self._add("item" if here.awaits_words else "paragraph", token, start, end)

    def _add(self, kind: Kind, token: "Token", start: int, end: int, title: str = "") -> None:
        if self._quotes:
            return
        assert token.map
        here = self._open[-1]
        lead_in = self._open[-2].last_paragraph if kind == "item" else None
        unboxed = self._boxes[0][2] if self._boxes else self._titles
        headings = (*self._outer, *self._titles.values(), *([title] if title else []))
        boxed = len(headings) - len(unboxed.keys() - {_BELOW_HEADINGS})
        block = Block(kind, self._first_line + token.map[0], start, end, headings, here.item, lead_in, boxed)
        self.outline.blocks.append(block)
        here.awaits_words = False
        if kind == "item":
            here.item = block
        elif kind not in ("code", "box"):
            here.last_paragraph = block if kind == "paragraph" else None

    def _span(self, token: "Token") -> Span:
        assert token.map
        return self._starts[token.map[0]], self._starts[token.map[1]] - 1

    def _note_comments(self, start: int, end: int) -> None:
        self.outline.comments.extend(_html_comments(self.outline.text, start, end))
