"""The items of a list of rules or facts, each with the headings, lead-ins and parent items that it stands under.

Only layout and punctuation are read, never words, so it works the same in every language.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise, zip_longest

from compound_memory.core.documents.markdown import plain
from compound_memory.core.documents.markdown_outline import Block, Kind

_MAX_LEAD_CHARS = 2000  # Far more than a fact holds, so what it leads waits for a rewording anyway.
_MAX_LEADS = 6
_WRAPPED_WIDTH = 60  # A shorter line was ended on purpose.
_CLOSERS = "*_\"'”’)」 "
_STOPS = (".", "!", "?", "。", "！", "？", "।", "؟")
_COLONS = (":", "：")
_LABEL = re.compile(r"\W{0,4}?(\*\*|__)(?:(?!\1).){1,200}\1\W{0,4}|<[\w-]{1,60}>")
_TAG = re.compile(r"<([\w-]{1,60})>")
_LINE = re.compile(r"\S(?:.*\S)?")

_BAR = re.compile(r"(?<!\\)\|")


@dataclass(eq=False)
class Item:
    """A list item, a paragraph or a line of one, a table's row, a code block or a heading."""

    kind: Kind
    block: Block
    start: int
    end: int
    line: int
    words: str  # As written, on one line.
    section: int
    parent: "Item | None" = None
    leads: list["Item"] = field(default_factory=list)  # Its lead-ins and parents, the outermost first.
    is_lead: bool = False

    @property
    def ends_sentence(self) -> bool:
        return self.words.rstrip(_CLOSERS).endswith(_STOPS)

    @property
    def is_label(self) -> bool:
        """Whether it is a line in bold, or an opening tag, which people write for a heading."""
        return bool(_LABEL.fullmatch(self.words)) and not self.ends_sentence

    @property
    def introduces(self) -> bool:
        is_words = self.kind in ("paragraph", "item")
        return is_words and (self.words.rstrip(_CLOSERS).endswith(_COLONS) or self.is_label)

    @property
    def only_leads(self) -> bool:
        """Whether it says nothing by itself, and all its words stay with what it leads."""
        return self.is_lead and not self.ends_sentence and len(self.words) <= _MAX_LEAD_CHARS

    @property
    def context(self) -> tuple[str, ...]:
        return tuple(lead.as_lead for lead in self.leads if lead.as_lead)

    @cached_property
    def as_lead(self) -> str:
        """The item as a lead-in: all of its words, since any sentence may be the one that governs."""
        if tag := _TAG.fullmatch(self.words):
            return tag[1]
        return plain(self.words) if len(self.words) <= _MAX_LEAD_CHARS else f"{self.words[:_MAX_LEAD_CHARS]}…"


def items_of(text: str, blocks: list[Block], *, by_line: bool = False) -> list[Item]:
    """The items of these blocks, whose offsets are in `text`. With `by_line`, each line of a paragraph is one."""
    items: list[Item] = []
    last_at: dict[int, Item] = {}
    section = 0
    for block in blocks:
        if block.kind == "box":
            continue
        section += block.kind == "heading"
        parent = last_at.get(block.parent.start) if block.parent else None
        line, counted = block.line, block.start
        for start, end in _parts(text, block, by_line):
            line, counted = line + text.count("\n", counted, start), start
            words = " ".join(text[start:end].split())
            item = Item(block.kind, block, start, end, line, words, section, parent)
            # A lead-in that follows an item with no blank line between is the start of the next list.
            if block.kind == "item" and block.start in last_at:
                item.kind = "paragraph"
                item.parent = last_at[block.start] if text[start - 1] != "\n" else None
            if item.parent is None or item.parent.block is not block:
                last_at[block.start] = item
            items.append(item)
    _find_leads(items)
    return items


def worded(headings: tuple[str, ...], context: tuple[str, ...], words: str) -> str:
    """One line that can stand alone: `Don'ts › Tests: When mocking: Patch the clock`."""
    titles = [title for heading in headings if (title := plain(heading).rstrip(":： "))]
    parts = [" › ".join(titles), *context] if titles else list(context)
    ended = [part if part.endswith(_STOPS + _COLONS) else f"{part}:" for part in parts]
    return " ".join([*ended, words])


def _parts(text: str, block: Block, by_line: bool) -> Iterator[tuple[int, int]]:
    lines = [line.span() for line in _LINE.finditer(text, block.start, block.end)]
    if not lines:
        return
    start = lines[0][0]
    if block.kind in ("paragraph", "item"):
        # Where no line ends a sentence or runs on, these are rules written one a line.
        is_column = not any(_runs_on(text, *pair) or _ends(text, pair[0], _STOPS) for pair in pairwise(lines))
        for above, below in pairwise(lines):
            is_indented = text[below[0] - 1] != "\n"
            if _is_lead_line(text, below) and not _runs_on(text, above, below):
                parted = below is lines[-1] or not is_indented
            elif block.kind == "item":
                parted = by_line and not is_indented and not _runs_on(text, above, below)
            else:
                parted = by_line or is_column or (above[0] == start and _is_lead_line(text, above))
            if parted or (by_line and block.kind == "paragraph"):
                yield start, above[1]
                start = below[0]
    yield start, lines[-1][1]


def _ends(text: str, line: tuple[int, int], marks: tuple[str, ...]) -> bool:
    return text[line[0] : line[1]].rstrip(_CLOSERS).endswith(marks)


def _is_lead_line(text: str, line: tuple[int, int]) -> bool:
    return _ends(text, line, _COLONS) or (bool(_LABEL.fullmatch(text, *line)) and not _ends(text, line, _STOPS))


def _runs_on(text: str, above: tuple[int, int], below: tuple[int, int]) -> bool:
    if _ends(text, above, _STOPS + _COLONS) or _LABEL.fullmatch(text, *above):
        return False
    return text[below[0]].islower() or text[above[1] - 1] == "," or above[1] - above[0] >= _WRAPPED_WIDTH


def _find_leads(items: list[Item]) -> None:
    families: dict[tuple[int, Item | None], list[Item]] = {}
    for item in items:
        if item.kind != "heading":
            families.setdefault((item.section, item.parent), []).append(item)
    # A parent comes before its children, so its own leads are known by then.
    for (_, parent), siblings in families.items():
        inherited = [*parent.leads, parent] if parent else []
        reaches, open_leads = _reaches(siblings), list[int]()
        for at, item in enumerate(siblings):
            while open_leads and (reaches[open_leads[-1]] < at or _has_left_box(siblings[open_leads[-1]], item)):
                open_leads.pop()
            item.leads = [*inherited, *(siblings[lead] for lead in open_leads)]
            if reaches[at] > at and len(open_leads) < _MAX_LEADS and not _has_left_box(item, siblings[at + 1]):
                open_leads.append(at)
                item.is_lead = True
        if parent:
            parent.is_lead = True


def _has_left_box(lead: Item, item: Item) -> bool:
    return item.block.headings[: len(lead.block.headings)] != lead.block.headings


def _reaches(siblings: list[Item]) -> list[int]:
    """For each, the position of the last sibling that it leads, or its own."""
    run_ends: list[int] = []
    for _, run in groupby(siblings, _run_of):
        length = len(list(run))
        run_ends += [len(run_ends) + length - 1] * length
    reaches = list(range(len(siblings)))
    next_of_style = dict.fromkeys((True, False), len(siblings))
    for at in reversed(range(len(siblings) - 1)):
        item, following = siblings[at], siblings[at + 1]
        if item.kind == "item":
            # An item with a colon and no children leads those after it, which should have been indented.
            is_childless = following.start - item.end < 12 and item.introduces and not item.is_label
            if is_childless and following.kind == "item" and not following.introduces:
                reaches[at] = min(run_ends[at], next_of_style[False] - 1)
        elif item.introduces:
            heads_several = following.introduces and following.kind == "paragraph"
            if heads_several and following.is_label == item.is_label:
                reaches[at] = reaches[at + 1]
            elif heads_several or (item.is_label and following.kind == "paragraph" and following.block != item.block):
                # It heads all up to the next of its own style, unless that one is inside something else that it heads.
                last = reaches[at + 1]
                while last + 1 < len(siblings) and not _are_peers(item, siblings[last + 1]):
                    last = reaches[last + 1]
                reaches[at] = last
            else:
                last = run_ends[at + 1]
                if following.kind == "paragraph":
                    last = max(at + 1, min(last, min(next_of_style.values()) - 1))
                reaches[at] = reaches[last]
        elif item.kind == "paragraph" and following.kind == "item" and item.block.kind == "paragraph":
            is_whole = at == 0 or siblings[at - 1].block != item.block or siblings[at - 1].is_label
            reaches[at] = run_ends[at + 1] if is_whole else at
        if item.introduces:
            next_of_style[item.is_label] = at
    return reaches


def _are_peers(lead: Item, other: Item) -> bool:
    return other.kind == "paragraph" and other.introduces and other.is_label == lead.is_label


def _run_of(item: Item) -> object:
    """A key that is equal for a list's items, a table's rows, a paragraph's lines, or code blocks in a row."""
    return item.block.start if item.kind == "paragraph" else item.kind


def row_words(items: Iterable[Item]) -> dict[Item, str]:
    """Each row below a header, with every cell named by its column: `Command: make; Use: builds`."""
    found: dict[Item, str] = {}
    header: list[str] = []
    next_line = 0
    for item in items:
        if item.kind != "row":
            continue
        cells = [cell.strip().replace("\\|", "|") for cell in _BAR.split(item.words.removeprefix("|"))]
        if item.line == next_line:
            named = (f"{name}: {cell}" if name else cell for name, cell in zip_longest(header, cells) if cell)
            found[item] = "; ".join(named)
        else:
            header = cells
        next_line = item.line + (1 if item in found else 2)
    return found
