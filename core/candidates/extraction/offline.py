"""The claims that a message labels as such. Finding any other needs a model."""

import re
from collections.abc import Iterator

from compound_memory.core.candidates.extraction.claim import Claim, Span, Turn
from compound_memory.core.candidates.extraction.labels import Labelled, could_hold_label, label_lines, labelled_lines
from compound_memory.core.candidates.extraction.prose import prose_spans
from compound_memory.core.candidates.extraction.wording import one_line
from compound_memory.core.text.citations import COMMIT

PERSON_CONFIDENCE = 0.95
UNVERIFIED_CONFIDENCE = 0.71  # The transcript does not show that a person wrote the message.
ASSISTANT_CONFIDENCE = 0.3

# An assistant heads parts of any answer with "Risk:" or "Fix:", so only these count from it.
_CONCLUSION = re.compile(
    r"\**(?:decision|constraint|convention|lesson(?: learned)?|gotcha|discovery|failed approach|root cause)\**:",
    re.IGNORECASE,
)
_BOLD = re.compile(r"(?<![\w*`/])\*\*(?=[\w`])([^*]{1,500}+)\*\*(?![\w*/])")


def labelled_claims(turn: Turn) -> Iterator[Claim]:
    """The claims of one message, in its order."""
    if not could_hold_label(turn.text):
        return
    if turn.role == "assistant":
        found, confidence = _concluded(turn), ASSISTANT_CONFIDENCE
    else:
        found, confidence = _stated(turn), PERSON_CONFIDENCE if turn.authored else UNVERIFIED_CONFIDENCE
    for item in found:
        quote = Span(turn.id, item.start, item.line[1])
        yield Claim(item.type, one_line(_BOLD.sub(r"\1", item.words)), confidence, turn.role, (quote,), "label")


def _stated(turn: Turn) -> list[Labelled]:
    return labelled_lines(turn.text, label_lines(turn.text, prose_spans(turn), wrapped=turn.id.startswith(COMMIT)))


def _concluded(turn: Turn) -> list[Labelled]:
    found = labelled_lines(turn.text, prose_spans(turn))
    return [item for item in found if _CONCLUSION.match(turn.text, item.start) and len(item.words.split()) >= 3]
