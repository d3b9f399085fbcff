"""Links between pages: wikilinks by path, name, alias or title, and relative Markdown links."""

import posixpath
import unicodedata
from collections.abc import Sequence
from urllib.parse import unquote

from compound_memory.core.documents.markdown import Link
from compound_memory.core.store.paths import WIKI
from compound_memory.core.wiki.pages import SUFFIXES, Page

_ATTACHMENTS = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".pdf", ".mp4", ".base", ".canvas")


class LinkGraph:
    def __init__(self, pages: Sequence[Page]) -> None:
        self._by_name: dict[str, list[str]] = {}
        self._by_path = {_folded(page.locator): page.locator for page in pages}
        self._by_origin = {page.origin: page.locator for page in pages if page.origin}
        for page in pages:
            parts = _folded(page.locator.removeprefix(f"{WIKI}/")).split("/")
            for start in range(len(parts)):
                self._by_name.setdefault("/".join(parts[start:]), []).append(page.locator)
        for page in pages:
            for name in (*page.document.aliases, page.name, page.title):
                self._by_name.setdefault(_folded(name), [page.locator])
        self.links: dict[str, set[str]] = {page.locator: set() for page in pages}
        self.backlinks: dict[str, set[str]] = {page.locator: set() for page in pages}
        self.broken: dict[str, list[Link]] = {}
        for page in pages:
            for link in page.document.links:
                target = self._by_origin.get(project_path(page, link))
                if target is None and _names_a_page(link) and not (target := self._resolve(page.locator, link)):
                    self.broken.setdefault(page.locator, []).append(link)
                elif target and target != page.locator:
                    self.links[page.locator].add(target)
                    self.backlinks[target].add(page.locator)

    def _resolve(self, origin: str, link: Link) -> str | None:
        target = link.target if link.wikilink else unquote(link.target)
        folder = posixpath.dirname(origin)
        if beside := self._by_path.get(_folded(posixpath.normpath(posixpath.join(folder, target)))):
            return beside
        # Documents added one by one lose their folders, so a Markdown link falls back to the file's name.
        name = target.lstrip("/") if link.wikilink else posixpath.basename(target)
        return next(iter(self._by_name.get(_folded(name), [])), None)


def project_path(page: Page, link: Link) -> str:
    """The file that the link names, seen from where its author wrote it."""
    target = f"{link.target}.md" if link.wikilink and not link.target.lower().endswith(SUFFIXES) else link.target
    return posixpath.normpath(posixpath.join(posixpath.dirname(page.origin or page.locator), target))


def _names_a_page(link: Link) -> bool:
    target = link.target.lower()
    return bool(target) and (not target.endswith(_ATTACHMENTS) if link.wikilink else target.endswith(SUFFIXES))


def _folded(name: str) -> str:
    stem, suffix = posixpath.splitext(name)
    return unicodedata.normalize("NFC", stem if suffix.lower() in SUFFIXES else name).casefold().strip()
