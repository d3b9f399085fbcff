"""How a passage of a topic page cites facts and statements. It stands only while all that it cites does."""

import re
from collections.abc import Callable

from compound_memory.core.documents.markdown import parse
from compound_memory.core.documents.markdown_outline import Block, blank
from compound_memory.core.store.purged import served_state
from compound_memory.core.store.snapshot import Snapshot

CITED_HANDLE = len("lm_") + 8
UNCITED = "[no citation]"

_CITATION = re.compile(r"\[(lm_[0-9a-f]{8}|statement:[0-9a-f]{12})\]")


def cited_as(ref: str) -> str:
    return ref[:CITED_HANDLE] if ref.startswith("lm_") else ref


def cited_refs(snapshot: Snapshot, text: str) -> list[str]:
    """The refs that a text cites. A citation that names nothing stays as it is written."""

    def handles() -> dict[str, str]:
        return {cited_as(standing.ref): standing.ref for standing in snapshot.ledger.of_kind("fact")}

    names = dict.fromkeys(_CITATION.findall(text))
    return [snapshot.memo("cited handles", handles).get(name, name) for name in names]


def lapsed_refs(snapshot: Snapshot, text: str) -> list[str]:
    return [ref for ref in cited_refs(snapshot, text) if served_state(snapshot, ref) != "active"]


def without_lapsed(snapshot: Snapshot, text: str) -> str:
    lapsed = set(lapsed_refs(snapshot, text))
    return without_passages(snapshot, text, lapsed.__contains__) if lapsed else text


def without_passages(snapshot: Snapshot, text: str, goes: Callable[[str], bool], marked: str | None = None) -> str:
    """Blank each passage that cites a ref which `goes`, or is `marked`, and emptied headings. Lines stay put."""
    blocks = parse(text).outline.blocks
    gone = {block.start for block in blocks if any(map(goes, cited_refs(snapshot, text[block.start : block.end])))}
    gone |= {block.start for block in blocks if marked and marked in text[block.start : block.end]}

    def is_emptied(heading: Block) -> bool:
        depth = len(heading.headings)
        under = [b.start for b in blocks if b.kind != "heading" and b.headings[:depth] == heading.headings]
        return depth > 1 and bool(under) and gone.issuperset(under)

    gone |= {block.start for block in blocks if block.kind == "heading" and is_emptied(block)}
    spans = [(text.rfind("\n", 0, block.start) + 1, block.end) for block in blocks if block.start in gone]
    return blank(text, spans, fill="")
