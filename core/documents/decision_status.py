"""Whether a decision record still stands.

There is no end to the ways of saying that one does not. So a record stands only if it has no status, or one of the
few that the usual templates define. Any other is `unclear`, and a person says what it means.
"""

import re
from itertools import takewhile
from typing import Literal

from compound_memory.core.documents.markdown import Document, plain
from compound_memory.core.documents.markdown_outline import Block

Verdict = Literal["active", "superseded", "revoked", "unclear"]

DECISION_FOLDERS = ("adr", "adrs", "decisions", "architecture-decisions", "decision-records")
STANDS = frozenset(
    {"accepted", "approved", "adopted", "implemented", "active", "final", "proposed", "draft", "pending"}
)
ENDS: dict[str, Verdict] = {"superseded": "superseded", "deprecated": "superseded", "rejected": "revoked"}
MAX_LINES = 6
SHORT_CHARACTERS = 80

_LABEL = re.compile(
    r"""^[ \t]*+(?:(?P<heading>\#{1,6}[ \t]++[*_]*+(?:\d\.?[ ])?status[*_]*+(?::|[ \t\r\#]*+$)
    |status[ \t\r]*+\n[-=*~^+\#"']{3,}+|\*\*status\*\*[ \t\r]*+$)
    |(?:[-*+>][ \t]++|:)?[*_]*+status[*_]*+[ \t]*+:)""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_NEXT_HEADING = re.compile(r"\n(?:#|\*\*[^*\n]++\*\*[ \t]*+\n\n|[^\n]++\n[-=*~^+]{3,}+[ \t]*+\n)")
_SUPERSEDED = re.compile(r"(?:^[\W_]*|, (?:then |now |later )?)super[sc]ee?ded[*_]* by\b", re.IGNORECASE)
_LINK = re.compile(r"\[[^\[\]]{0,300}+\]\([^()]{0,300}+\)")
_WORD = re.compile(r"[^\W\d_]+")
_NUMBERED_NAME = re.compile(r"adr[-_ ]?\d|\d{3,5}[-_ .](?!\d)", re.IGNORECASE)
_NUMBERED_TITLE = re.compile(r"adr\b|\d+\. ", re.IGNORECASE)
_NAMES_A_RECORD = re.compile(r"\badr[- ]?\d", re.IGNORECASE)


class Status:
    """The status that a document states. `path` is the document's own, from the project's root."""

    def __init__(self, path: str, document: Document) -> None:
        *folders, name = path.lower().split("/")
        self._document = document
        self._is_index = name.partition(".")[0] in ("readme", "index")
        self._is_filed_as_record = bool(_NUMBERED_NAME.match(name) or {*folders} & {*DECISION_FOLDERS})
        self.lines = stated_status(document)
        if self._is_filed_as_record and not self._is_index:
            self.lines = self.lines or _opening_label(document)
            if status_word(self.lines) in (None, *STANDS):
                self.lines = _marked_as_ended(document) or self.lines

    @property
    def text(self) -> str:
        return plain(" ".join(self.lines))

    @property
    def wording(self) -> str:
        """What two records with the same status share: its words, without dates, numbers and links."""
        return " ".join(_WORD.findall(_LINK.sub("", " ".join(self.lines)).casefold())) or self.text

    @property
    def verdict(self) -> Verdict:
        word = status_word(self.lines)
        if word in ENDS:
            return ENDS[word]
        if not self.lines or not self._is_record():
            return "active"
        # Records often keep "Accepted" and add their fate beside it or below it.
        openings = [status_word([line]) for line in self.lines]
        is_qualified = not ENDS.keys().isdisjoint([*_WORD.findall(_LINK.sub("", self.lines[0]).lower()), *openings])
        return "active" if word in STANDS and not is_qualified else "unclear"

    def _is_record(self) -> bool:
        """Whether it is a decision record. Other pages have a status too, such as a note's `published`."""
        if self._is_index:
            return False
        if self._is_filed_as_record or _NUMBERED_TITLE.match(self._document.title or ""):
            return True
        headings = {plain(block.headings[-1]).lower() for block in self._document.outline.blocks if block.headings}
        return bool(_NAMES_A_RECORD.search(self.text) or headings & {"decision", "decision outcome"})


def stated_status(document: Document) -> list[str]:
    """The lines of a status that is labelled as one: in the front matter, a section, a line or a table."""
    if stated := " ".join(document.field("status")):
        return [stated]
    if "status" not in document.body.lower():
        return []
    prose = document.outline.prose
    label, (start, cell) = _LABEL.search(prose), _in_table(document)
    if label is None or (cell and start < label.start()):
        return [cell] if cell else []
    section = _NEXT_HEADING.split(prose[label.end() : label.end() + 500])[0]
    # A struck-out status is an earlier one.
    lines = [line.strip("*_ \t\r") for line in re.sub(r"~~[^~]*~~", "", section).split("\n")]
    return [line for line in lines if any(map(str.isalnum, line)) or not line.isascii()][
        : MAX_LINES if label["heading"] else 1
    ]


def status_word(lines: list[str]) -> str | None:
    if any(map(_SUPERSEDED.search, lines)):
        return "superseded"
    word = _WORD.search(" ".join(lines))
    return word[0].lower() if word else None


def _in_table(document: Document) -> tuple[int, str]:
    """The status in a table: beside the label, or under it if there is one row. Longer tables list other things."""
    tables: list[list[Block]] = []
    for block in document.outline.blocks:
        if block.kind == "row" and tables and block.line <= tables[-1][-1].line + (2 if len(tables[-1]) == 1 else 1):
            tables[-1].append(block)
        elif block.kind == "row" or document.outline.prose[block.start : block.start + 1] == "|":
            tables.append([block])
    for table in tables:
        lines = [line for block in table for line in document.outline.prose[block.start : block.end].split("\n")]
        rows = [[cell.strip("*_: \t") for cell in line.strip().strip("|").split("|")] for line in lines]
        for number, row in enumerate(rows):
            if "status" not in (labels := [cell.lower() for cell in row]):
                continue
            at = labels.index("status")
            beside = row[1:2] if at == 0 and (number > 0 or len(row) == 2) else []
            under = rows[1][at : at + 1] if number == 0 and len(rows) == 2 else []
            known = [cell for cell in (*beside, *under) if status_word([cell]) in (*STANDS, *ENDS)]
            if cell := next(iter([*known, *under, *beside]), ""):
                return table[0].start, re.sub(r"~~[^~]*~~", "", cell)
    return 0, ""


def _opening_label(document: Document) -> list[str]:
    """A record's first section as its status, in any language, if that is a few words and no sentence."""
    sections: dict[str, list[str]] = {}
    for block in document.outline.blocks:
        if block.kind != "heading" and block.headings and plain(block.headings[-1]) != document.title:
            sections.setdefault(block.headings[-1], []).append(document.outline.prose[block.start : block.end].strip())
    worded = [(heading, blocks) for heading, blocks in sections.items() if _WORD.search(" ".join(blocks))]
    if len(worded) < 2:
        return []
    heading, blocks = worded[0]
    words = plain(" ".join(blocks))
    is_label = len(words) <= SHORT_CHARACTERS and words[-1:] not in ".!?。:" and len(blocks) <= 2
    return blocks if is_label and len(heading.split()) == 1 and heading.lower() not in ("context", "decision") else []


def _marked_as_ended(document: Document) -> list[str]:
    """A key of the front matter, the title, or a banner or badge above the first section, that names an end."""
    keys = [f"{key}: {value}" for key, value in document.front_matter.items() if value and _names_an_end(key)]
    title = document.outline.blocks[0].headings if document.outline.blocks else ()
    opening = takewhile(lambda block: block.headings == title, document.outline.blocks)
    lines = [line.strip() for block in opening for line in document.outline.prose[block.start : block.end].split("\n")]
    marks = [line for line in lines if line and not (line[0].isalpha() and line[-1] in ".!?") and _names_an_end(line)]
    return [*keys, *(line for line in marks if len(plain(line)) <= SHORT_CHARACTERS)][:1]


def _names_an_end(text: str) -> bool:
    return not ENDS.keys().isdisjoint(_WORD.findall(re.sub(r"~~[^~]*~~", "", text).lower()))


def status_of(document: Document) -> str | None:
    """The word that a document's status comes down to."""
    return status_word(stated_status(document))
