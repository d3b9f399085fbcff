"""Asking a model for the lessons in one window, and keeping those whose quotes are really in it."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence

from compound_memory.core.candidates.extraction.claim import Claim, Span, Turn
from compound_memory.core.candidates.extraction.prompts import LESSONS
from compound_memory.core.candidates.extraction.reply import FIELDS, Reported, reported_claims
from compound_memory.core.candidates.extraction.windows import offset_of, passages_of
from compound_memory.core.candidates.extraction.wording import one_line, topic_words
from compound_memory.core.llm.questions import Question
from compound_memory.core.text.decoding import JsonObject

_MAX_QUOTE_CHARS = 2_000
MIN_QUOTE_CHARS = 8
# A model's own confidence is not calibrated, so it never outranks a label that a person wrote.
_HIGHEST_CONFIDENCE = 0.85
_UNAUTHORED_DISCOUNT = 0.5  # For words in the person's role that no person is known to have written.

_Shown = Sequence[tuple[Turn, Sequence[tuple[int, int]]]]


class Reading:
    """One window as the model sees it: the speakers' own words, with no paste and no tool output."""

    def __init__(self, window: Sequence[Turn], method: str) -> None:
        self._shown = [(turn, passages) for turn in window if (passages := passages_of(turn))]
        self._method = method
        self._refs: dict[str, str] = {}
        self._texts = ["\n[...]\n".join(turn.text[start:end] for start, end in spans) for turn, spans in self._shown]

    @property
    def text(self) -> str:
        """Empty where there is nothing new to ask about."""
        return "\n".join(self._texts) if any(turn.fresh for turn, _ in self._shown) else ""

    def question(self, remembered: Mapping[str, str], preface: str = "") -> Question:
        """`remembered` has, by ref, a line for each claim that the model may say that it repeats or replaces."""
        return Question(LESSONS + preface + self._lines(remembered), "claims", FIELDS)

    def claims(self, answer: list[JsonObject]) -> list[Claim]:
        claims: list[Claim] = []
        for reported in reported_claims(answer):
            if (claim := self._verified(reported, claims)) and claim not in claims:
                claims.append(claim)
        return claims

    def _lines(self, remembered: Mapping[str, str]) -> str:
        self._refs = {f"k{number}": ref for number, ref in enumerate(remembered, 1)}
        lines = [f"{label}: {remembered[ref]}" for label, ref in self._refs.items()]
        lines = ["Remembered claims:", *lines, ""] if lines else []
        records: list[JsonObject] = []
        for number, ((turn, _), text) in enumerate(zip(self._shown, self._texts, strict=True), 1):
            goes_on = records and turn.role == records[-1]["role"] == "assistant" and "context" not in records[-1]
            # An assistant says a little before each tool call. Only a user's own command is promised a line for each.
            if self._method == "model" and goes_on:
                records[-1]["text"] = f"{records[-1]['text']}\n{text}"
            else:
                records.append({"turn": number, "role": turn.role, "text": text} | self._about(turn))
        return "".join(f"{line}\n" for line in (*lines, *(json.dumps(one, ensure_ascii=False) for one in records)))

    def _about(self, turn: Turn) -> JsonObject:
        return {} if turn.fresh else {"context": True}

    def _verified(self, reported: Reported, earlier: Sequence[Claim]) -> Claim | None:
        if len(reported.quote.strip()) < MIN_QUOTE_CHARS:
            return None
        shown = self._shown
        # Models miscount, so the turn number only chooses between several places that hold the quote.
        places = sorted(
            _find(reported.quote, shown),
            key=lambda place: (not shown[place[0]][0].fresh, str(place[0] + 1) != str(reported.turn)),
        )
        if not places:
            return None
        index, span = places[0]
        turn = shown[index][0]
        approval = None
        if turn.role == "assistant" and reported.approval:
            replies = [(later, passages) for later, passages in shown[index + 1 :] if _can_approve(later)]
            approval = next((found for _, found in _find(reported.approval, replies)), None)
        if not (turn.fresh or approval):
            return None
        assertion = one_line(reported.assertion)
        if _is_unrelated(assertion, " ".join(self._texts[max(0, index - 1) : index + 2])):
            assertion = one_line(reported.quote)  # A real quote must not vouch for something else.
        confidence = min(max(reported.confidence, 0.0), _HIGHEST_CONFIDENCE)
        if turn.role == "human" and not turn.authored:
            confidence *= _UNAUTHORED_DISCOUNT
        reverses = one_line(reported.reverses or "")
        return Claim(
            type=reported.type,
            assertion=assertion,
            confidence=round(confidence, 2),
            said_by=turn.role,
            spans=(span, approval) if approval else (span,),
            method=self._method,
            reverses=reverses if reverses != assertion and any(c.assertion == reverses for c in earlier) else None,
            applies=reported.applies,
            same_as=None if reported.replaces in self._refs else self._refs.get(reported.known or ""),
            replaces=self._refs.get(reported.replaces or ""),
            personal=reported.personal,
        )


def _is_unrelated(assertion: str, exchange: str) -> bool:
    """Scripts that put no space between words are compared by their letters."""
    letters = {letter for letter in assertion if letter.isalpha() and letter >= "\u0e00"}
    return topic_words(assertion).isdisjoint(topic_words(exchange)) and letters.isdisjoint(exchange)


def _can_approve(turn: Turn) -> bool:
    return turn.role == "human" and turn.fresh and turn.authored


def _find(quote: str, shown: _Shown) -> Iterator[tuple[int, Span]]:
    """Where the quote stands in someone's own words. Only its white space may differ."""
    if not quote.strip() or len(quote) > _MAX_QUOTE_CHARS:
        return
    pattern = re.compile(r"\s++".join(map(re.escape, quote.split())))
    for index, (turn, passages) in enumerate(shown):
        offset = offset_of(turn)
        for start, end in passages:
            if match := pattern.search(turn.text, start, end):
                yield index, Span(turn.id, offset + match.start(), offset + match.end())
