"""HTML as a browser would show it, going by the file's own styles. No script runs and nothing is fetched."""

import re
from contextlib import suppress

from bs4 import BeautifulSoup, Tag
from bs4.dammit import EncodingDetector
from bs4.element import PreformattedString
from markdownify import MarkdownConverter
from soupsieve import SelectorSyntaxError

from compound_memory.core.documents.converters import UnreadableError
from compound_memory.core.text.decoding import decode

_NOT_CONTENT = "title, script, style, template, noscript, iframe, object, svg, nav, img, [hidden], dialog:not([open])"
_PERMALINKS = "a.headerlink, a.hash-link"  # The ¶ or # that generators show only under the pointer.
_HIDES = re.compile(
    r"(?:^|;)\s*+(?:display\s*+:\s*+none|visibility\s*+:\s*+hidden|(?:opacity|font-size)\s*+:\s*+0(?![.\d]))", re.I
)
_CSS_TOKEN = re.compile(r"([^{}]*+)([{}]|\Z)")
_ACTIVE_LINK = re.compile(r"\s*+(?:javascript:|data:|#)", re.IGNORECASE)


def declared_encoding(content: bytes) -> str | None:
    """A code page that the file names. Editors change between the UTF forms and leave that line as it was."""
    name = EncodingDetector.find_declared_encoding(content, is_html=True)
    with suppress(LookupError, UnicodeError):
        if name and not name.startswith("utf") and content.decode("utf-8", "ignore").encode() != content:
            content.decode(name)
            return name
    return None


def convert(content: bytes) -> str:
    encoding = declared_encoding(content)
    soup = BeautifulSoup(f"<body>{decode(content.decode(encoding).encode() if encoding else content)}", "html.parser")
    title = " ".join(soup.title.get_text().split()) if soup.title else ""
    for element in _unseen(soup):
        element.extract()
    for comment in soup.find_all(string=lambda text: isinstance(text, PreformattedString)):
        comment.extract()
    for link in soup.select("a[href]"):
        link.attrs = {} if _ACTIVE_LINK.match(str(link["href"])) else {"href": link["href"]}
    _mark_boxes(soup)
    converter = MarkdownConverter(
        heading_style="atx", bullets="-", escape_asterisks=False, escape_underscores=False, table_infer_header=True
    )
    text = re.sub(r"\n{3,}", "\n\n", converter.convert_soup(soup).replace("\xa0", " ")).strip()
    if not text:
        raise UnreadableError("shows no text unless its scripts run. Save the page as a browser shows it.")
    return f"# {title}\n\n{text}\n" if title and not soup.h1 else f"{text}\n"


def _mark_boxes(soup: BeautifulSoup) -> None:
    """Rewrite folded sections, and the admonitions of Sphinx and MkDocs, as Markdown's boxes."""
    for title in soup.select("details > summary:first-of-type, .admonition > .admonition-title:first-child"):
        if title.parent:
            title.parent.append(soup.new_tag("p", string=":::"))
            title.replace_with(soup.new_tag("p", string=f":::admonition {' '.join(title.get_text().split())}"))


def _unseen(soup: BeautifulSoup) -> list[Tag]:
    unseen = [*soup.select(f"{_NOT_CONTENT}, {_PERMALINKS}")]
    unseen += [element for element in soup.select("[style]") if _HIDES.search(str(element["style"]))]
    for sheet in soup.select("style:not([media=print])"):
        for selector in _hiding_selectors(sheet.get_text()):
            with suppress(SelectorSyntaxError, NotImplementedError):  # Pseudo-elements match no text of the file.
                unseen += soup.select(selector)
    return unseen


def _hiding_selectors(css: str) -> list[str]:
    """The selectors that hide text. Rules within `@media` and the like hold only sometimes, and do not count."""
    selectors, open_rules = [], []
    for words, brace in _CSS_TOKEN.findall(re.sub(r"(?s)/\*.*?(?:\*/|\Z)", "", css)):
        if brace == "{":
            open_rules.append(words.rpartition(";")[2].strip())
        elif open_rules:
            selector = open_rules.pop()
            if not open_rules and _HIDES.search(words):
                selectors += selector.split(",")
    return selectors
