"""Asking a model what a person keeps asking for, and keeping a verified quote from each session."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from compound_memory.core.candidates.extraction.claim import Claim, Turn
from compound_memory.core.candidates.extraction.lessons import Reading
from compound_memory.core.candidates.extraction.prompts import HABITS
from compound_memory.core.candidates.extraction.reply import FIELDS, reported_claims
from compound_memory.core.candidates.extraction.wording import one_line
from compound_memory.core.llm.questions import TEXT, Question, object_of
from compound_memory.core.text.decoding import JsonObject

_FIELDS = {key: schema for key, schema in FIELDS.items() if key not in ("approval", "replaces")}
_FIELDS["also"] = {"type": "array", "items": object_of({"turn": FIELDS["turn"], "quote": TEXT})}


class HabitReading(Reading):
    """A person's messages from many sessions, after the requests that were `noted` in earlier calls."""

    def __init__(self, noted: Sequence[Turn], new: Sequence[Turn], session_of: Mapping[str, str], method: str) -> None:
        super().__init__([*noted, *new], method)
        self._noted = set(noted)
        numbers: dict[str, int] = {}
        self._session = {turn.id: numbers.setdefault(session_of[turn.id], len(numbers) + 1) for turn in (*noted, *new)}

    def question(self, remembered: Mapping[str, str], preface: str = "") -> Question:
        return Question(HABITS + preface + self._lines(remembered), "claims", _FIELDS)

    def claims(self, answer: list[JsonObject]) -> list[Claim]:
        """Each claim with one span for every session in which a quote of it was found."""
        reported_claims(answer)  # It refuses an answer with nothing usable in it.
        return [claim for item in answer if (claim := self._habit(item))]

    def _about(self, turn: Turn) -> JsonObject:
        return {"session": self._session[turn.id], **({"noted": True} if turn in self._noted else {})}

    def _habit(self, item: JsonObject) -> Claim | None:
        also = item.get("also")
        places = [item, *(also if isinstance(also, list) else ())]
        said = [item | {"turn": at.get("turn"), "quote": at.get("quote")} for at in places if isinstance(at, dict)]
        found = [claim for one in reported_claims(said, strict=False) if (claim := self._verified(one, ()))]
        if not found:
            return None
        # The model's wording stands if any of the quotes bears it out.
        found.sort(key=lambda claim: claim.assertion != one_line(str(item.get("assertion"))))
        first_in = {self._session[claim.spans[0].turn]: claim.spans[0] for claim in reversed(found)}
        return replace(found[0], spans=tuple(dict.fromkeys([found[0].spans[0], *first_in.values()])))
