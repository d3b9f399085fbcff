"""Cutting a session into the parts that a model is shown, one a call."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from compound_memory.core.candidates.extraction.claim import Turn
from compound_memory.core.candidates.extraction.prose import prose_spans

WINDOW_CHARS = 12_000
WINDOW_TURNS = 60  # in that many characters


@dataclass(frozen=True, slots=True)
class Excerpt(Turn):
    """A part of a turn that is too long for one window. Spans still count from the start of the whole turn."""

    offset: int = 0
    passages: tuple[tuple[int, int], ...] = ()  # The speaker's own words, judged on the whole turn.


def windows(turns: Iterable[Turn], limit: int = WINDOW_CHARS, *, as_shown: bool = False) -> Iterator[list[Turn]]:
    """Group turns into windows of bounded size. Appending turns can change only the last window.

    With `as_shown`, pastes and output take no room, so there are fewer windows.
    """
    window: list[Turn] = []
    size = 0
    for part in (part for turn in turns for part in parts_of(turn)):
        length = shown_length(part) if as_shown else len(part.text)
        if size + length > limit or len(window) == WINDOW_TURNS * limit // WINDOW_CHARS:
            yield window
            window, size = [], 0
        window.append(part)
        size += length
    if window:
        yield window


def parts_of(turn: Turn) -> Iterable[Turn]:
    return (turn,) if len(turn.text) <= WINDOW_CHARS else _excerpts(turn)


def offset_of(turn: Turn) -> int:
    return turn.offset if isinstance(turn, Excerpt) else 0


def passages_of(turn: Turn) -> list[tuple[int, int]]:
    """Runs of the speaker's own words, joined where only white space parts them."""
    if isinstance(turn, Excerpt):
        return list(turn.passages)
    passages: list[tuple[int, int]] = []
    for start, end in prose_spans(turn):
        if passages and not turn.text[passages[-1][1] : start].strip():
            start = passages.pop()[0]
        passages.append((start, end))
    return passages


def shown_length(turn: Turn) -> int:
    return sum(end - start for start, end in passages_of(turn))


def _excerpts(turn: Turn) -> Iterator[Turn]:
    groups: list[list[tuple[int, int]]] = []
    for start, end in passages_of(turn):
        while start < end:
            stop = _cut(turn.text, start, end)
            if not groups or stop - groups[-1][0][0] > WINDOW_CHARS:
                groups.append([])
            groups[-1].append((start, stop))
            start = stop
    for group in groups:
        offset = group[0][0]
        passages = tuple((start - offset, end - offset) for start, end in group)
        yield Excerpt(turn.id, turn.role, turn.text[offset : group[-1][1]], turn.fresh, turn.authored, offset, passages)


def _cut(text: str, start: int, end: int) -> int:
    limit = start + WINDOW_CHARS
    if end <= limit:
        return end
    for gap in ("\n", ". ", " "):
        if (found := text.rfind(gap, start + WINDOW_CHARS // 2, limit)) >= 0:
            return found + len(gap)
    return limit
