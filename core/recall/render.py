"""A pack as the text that an agent reads. The total budget is the length of exactly this text."""

from __future__ import annotations

from collections.abc import Iterable

from compound_memory.core.text.visible import visible

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compound_memory.core.recall.results import Pack, PackItem

TAG = "compound-memory-pack"


def render_pack(pack: Pack) -> str:
    """A pack as text. It ends with a newline, which the budget counts: write it as it is."""
    instructions = "".join(render_instruction(instruction["text"]) for instruction in pack["instructions"])
    return wrapped(pack["id"], instructions + render_items(pack["items"]))


def wrapped(pack_id: str, body: str) -> str:
    return f'<{TAG} id="{pack_id}">\n{body}</{TAG}>\n'


def render_instruction(text: str) -> str:
    return f"[trusted] {_one_line(text)}\n"


def render_items(items: Iterable[PackItem], *, lean: bool = False) -> str:
    """Items as labelled quotes. Every quoted line starts with `>`, so no excerpt can pose as a label.

    In a `lean` pack, a run of facts without marks shares the label of its first. Each keeps its citation.
    """
    blocks, last_place, in_run = [], None, False
    for item in items:
        label = f"[{', '.join(['quoted-data', *item['marks']])}] {item['citation']}"
        shares_label = lean and item["kind"] == "fact" and not item["marks"]
        if shares_label and in_run:
            label = item["citation"]
        in_run = shares_label
        place = (item["locator"], item["title"])
        if item["title"] and place != last_place and not (item["text"][:1] == "#" and item["title"] in item["text"]):
            label += f" ({item['title']})"
        last_place = place
        quoted = inert(item["text"]).replace("\n", "\n> ")
        blocks.append(f"{_one_line(label)}\n> {quoted}\n")
    return "".join(blocks)


def inert(text: str) -> str:
    """Shows hidden characters, and escapes the bracket of anything that looks like the pack's own tag."""
    text = visible(text)
    if "<" not in text:
        return text
    first, *rest = text.split("<")
    return first + "".join(("&lt;" if _opens_tag(piece) else "<") + piece for piece in rest)


def _opens_tag(piece: str) -> bool:
    return piece.lstrip("/ \t\n")[: len(TAG)].casefold() == TAG


def _one_line(text: str) -> str:
    return inert(text).replace("\n", " ")
