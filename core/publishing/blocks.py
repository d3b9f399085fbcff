"""A file's block, edited line by line, so that every other byte stays as a person or a formatter left it."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import groupby

from compound_memory.core.documents import published
from compound_memory.core.documents.published import BEGIN, END, FILES, LINKED_FILE, Part, escaped
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.publishing.layout import code, rank, words_mark
from compound_memory.core.text.claim_key import claim_key
from compound_memory.core.text.saved_text import SavedText
from compound_memory.core.text.sentences import sentences

_TITLES = ("## Project rules", "## More project rules")
_EDITING = "<!-- Edit, add or delete lines freely; `compound-memory publish` takes them into the team's memory. -->\n"
_LINK = "More rules are in [{name}]({path}). Read its sections on your task and on the files you will change.\n"
# Both sides of a conflict stay. What they came from, in git's diff3 style, does not.
_CONFLICT = re.compile(r"(?ms)^\|{7}[ \r\n].*?^={7}\r?\n|^(?:<{7}|>{7})(?: [^\n]*)?\r?\n|^={7}\r?\n")

_parts_of = lru_cache(maxsize=4)(published.parts_of)  # A plan is made twice.

# Of the lines that a new rule could follow, the ones that it had best follow.
Preference = Callable[[Sequence[Part]], Sequence[Part]]


class Block:
    """The block of the file `name`, which is empty if the file has none yet."""

    def __init__(self, name: str, content: bytes | None, recognized: Callable[[Part], Part]) -> None:
        self.name = name
        self._content = content
        self._saved = SavedText(content or b"", name)
        text = self._saved.text
        spans = published.block_spans(text)
        if len(spans) > 1 or (not spans and published.has_marker(text)):
            advice = f"Leave one `{BEGIN}` above its rules, and one `{END}` below."
            raise CompoundMemoryError("INVALID_FORMAT", f"{name} has a marker too many or too few. {advice}")
        self._span = spans[0] if spans else None
        title = _TITLES[1] if name == LINKED_FILE else _TITLES[0]
        body = published.body_of(text[slice(*spans[0])]) if spans else f"\n{title}\n\n{_EDITING}\n"
        self.has_conflict = bool(re.search(r"(?m)^(?:<{7}|>{7})(?: |\r?$)", body))
        self.parts = list(map(recognized, _both_sides(body) if self.has_conflict else _parts_of(body)))
        self.rules_as_read = self.rules

    @property
    def exists(self) -> bool:
        return self._span is not None

    @property
    def rules(self) -> list[Part]:
        return [part for part in self.parts if part.kind == "rule"]

    @property
    def size(self) -> int:
        return len(self._body)

    @property
    def _body(self) -> str:
        return "".join([part.written for part in self.parts])

    @property
    def link(self) -> Part | None:
        return next((part for part in self.parts if part.kind == "other" and f"{LINKED_FILE})" in part.written), None)

    @cached_property
    def outside(self) -> str:
        return published.without_block(self._saved.text)

    def says_outside(self, words: str, quotes: Iterable[str] = ()) -> bool:
        """Whether the rest of the file has these words as an item or a sentence, or the passage that they came from."""
        if not self._said_outside:
            return False
        quoted = (f" {' '.join(quote.split())} " for quote in quotes if quote.strip())
        return _bare(words) in self._said_outside or any(quote in self._flat_outside for quote in quoted)

    def line_number(self, part: Part) -> int:
        above = "".join(other.written for other in self.parts[: self.parts.index(part)])
        return self._saved.text.count("\n", 0, self._span[0] if self._span else 0) + above.count("\n") + 2

    def add(self, rules: Iterable[Part], prefer: Preference, leaving: Collection[Part] = ()) -> None:
        """Put each rule in its section. One that replaces a `leaving` rule takes its place."""
        sections: dict[str, list[Part]] = {}
        for rule in sorted(rules, key=lambda rule: (rank(rule.heading), rule.label.casefold())):
            sections.setdefault(rule.heading, []).append(_written(rule))
        for heading, new in sections.items():
            self._add_to_section(heading, new, prefer, leaving)

    def name_files(self, heading: str, before: Collection[str], now: Collection[str]) -> None:
        """Change a topic's line of paths as its rules' paths have changed. What a person changed there stays."""
        lines = [part for part in self.parts if part.heading == heading and part.kind == "files"]
        listed = [path for line in lines for path in re.findall(r"`([^`]+)`", line.written)]
        paths = [path for path in listed if path in now or path not in before]
        paths = list(dict.fromkeys([*paths, *(path for path in now if path not in before)]))
        if paths == listed:
            return
        for at in reversed([self.parts.index(line) for line in lines]):
            del self.parts[at - (1 if self.parts[at - 1].kind == "blank" else 0) : at + 1]
        at = max((at + 1 for at, part in enumerate(self.parts) if part.heading == heading and part.words), default=0)
        if paths and at:
            line = Part("files", f"{FILES} {', '.join(map(code, paths))}.\n", heading)
            self.parts[at:at] = [Part("blank", "\n", heading), line]

    def remove(self, rules: Iterable[Part]) -> None:
        """Remove these rules, and each label and heading that they leave with nothing below it."""
        if not (gone := set(rules)):
            return
        touched = {rule.heading for rule in gone}
        kept: list[Part] = []
        for heading, grouped in groupby(self.parts, lambda part: part.heading):
            section = [part for part in grouped if part not in gone]
            if heading in touched:
                labels = {part.label for part in section if part.is_nested}
                section = [part for part in section if part.kind != "lead" or part.label in labels]
                if all(part.kind in ("blank", "files") or part.written.startswith("###") for part in section):
                    continue
            kept += section
        self.parts = kept

    def set_link(self, is_wanted: bool) -> None:
        if (link := self.link) and not is_wanted:
            at = self.parts.index(link)
            del self.parts[at : at + (2 if self.parts[at + 1 :] and self.parts[at + 1].kind == "blank" else 1)]
        elif is_wanted and not link:
            path = posixpath.relpath(LINKED_FILE, posixpath.dirname(self.name) or ".")
            at = next((at for at, part in enumerate(self.parts) if part.written.startswith("###")), len(self.parts))
            above = self.parts[at - 1].heading if at else ""
            words = _LINK.format(name=LINKED_FILE, path=path)
            self.parts[at:at] = [Part("other", words, above), Part("blank", "\n", above)]

    def content(self) -> bytes:
        """The file with the block as it now is. A new block goes last, in a way that `without` can take back."""
        text, body = self._saved.text, self._body
        if self._span:
            start, end = text.index("\n", self._span[0]) + 1, text.rindex("\n", 0, self._span[1]) + 1
            return self._saved.encode(text[:start] + body + text[end:])
        block = f"{BEGIN}\n{body}{END}"
        if self._content is None:
            return self._saved.encode(f"{block}\n")
        return self._saved.encode(f"{text}\n{block}\n" if text.endswith("\n") or not text else f"{text}\n\n{block}")

    def without(self) -> bytes | None:
        """The file with no block, but with what people wrote between its rules. None if nothing else was in it."""
        if not self._span:
            return self._content
        ours = (_EDITING.split(), *(title.split() for title in _TITLES), self.link and self.link.written.split())
        others = [part for part in self.parts if part.written.split() not in ours]
        sections = {part.heading for part in others if part.kind == "other"}
        kept = [part for part in others if part.kind in ("heading", "other", "blank") and part.heading in sections]
        if kept:
            text, own = self._saved.text, "".join(part.written for part in kept).strip("\r\n")
            return self._saved.encode(text[: self._span[0]] + own + text[self._span[1] :])
        return None if self._span[0] == 0 and not self.outside else self._saved.encode(self.outside)

    @cached_property
    def _flat_outside(self) -> str:
        return f" {' '.join(self.outside.split())} "

    @cached_property
    def _said_outside(self) -> set[str]:
        parts = published.parts_of(f"### Outside\n{self.outside}\n")
        items = [f"{part.label} {part.words}" for part in parts if part.kind == "rule"]
        return {_bare(said) for item in items for said in (item, *sentences(item))}

    def _insert(self, new: list[Part], items: Sequence[Part], prefer: Preference, leaving: Collection[Part]) -> None:
        """Put parts beside these items of one list. Their words pick the gap evenly, so branches seldom share one."""
        preferred = [item for item in items if item in leaving] or prefer(items)
        gaps: Sequence[Part | None] = preferred or [None, *items]
        above = gaps[int(words_mark(new[-1].words), 16) % len(gaps)]
        at = self.parts.index(above) + 1 if above else self.parts.index(items[0])
        while above and not above.is_nested and at < len(self.parts) and self.parts[at].is_nested:
            at += 1
        self.parts[at:at] = new

    def _add_to_section(self, heading: str, new: list[Part], prefer: Preference, leaving: Collection[Part]) -> None:
        items = [part for part in self.parts if part.heading == heading and part.kind in ("rule", "lead")]
        if items := [part for part in items if not part.is_nested]:
            self._insert(new, items, prefer, leaving)
            return
        headings = [(at, part.heading) for at, part in enumerate(self.parts) if part.written.startswith("###")]
        section = [Part("blank", "\n", heading), *new]
        if own := [at for at, name in headings if name == heading]:
            self.parts[own[0] + 1 : own[0] + 1] = section
        else:
            at = next((at for at, name in headings if rank(name) > rank(heading)), len(self.parts))
            self.parts[at:at] = [Part("heading", f"### {heading}\n", heading), *section, Part("blank", "\n", heading)]


def _both_sides(body: str) -> list[Part]:
    """The parts of a block in conflict, with one section for each heading."""
    sections: dict[str, list[Part]] = {}
    for heading, parts in groupby(published.parts_of(_CONFLICT.sub("", body)), lambda part: part.heading):
        section = sections.setdefault(heading, [])
        for part in parts:
            if part.kind != "heading" or not section:
                section.append(part)
    for section in sections.values():
        if section[-1].kind != "blank":
            section.append(Part("blank", "\n", section[-1].heading))
    return [part for section in sections.values() for part in section]


def _written(rule: Part) -> Part:
    """A rule as a list item. One that is only moved keeps its bytes."""
    if rule.written and not rule.is_nested:
        return rule
    label = f"**{rule.label}:** " if rule.label else ""
    return Part("rule", f"- {label}{escaped(rule.words)}\n", rule.heading, rule.label, rule.words, rule.place)


def _bare(words: str) -> str:
    return claim_key(words.replace("**", ""))
