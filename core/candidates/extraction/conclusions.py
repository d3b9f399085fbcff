"""The little that is taken from an assistant unasked: a cause that it established, or a line that it labelled."""

import re
from collections.abc import Iterator, MutableSequence

from compound_memory.core.candidates.extraction.labels import labelled_lines
from compound_memory.core.candidates.extraction.model import MAX_ASSERTION_CHARS, Claim, Span, Turn
from compound_memory.core.candidates.extraction.prose import LIST_MARK, prose_spans
from compound_memory.core.candidates.extraction.wording import one_line, tidy, topic_words, unbolded
from compound_memory.core.text.sentences import sentence_spans

LABEL_CONFIDENCE = 0.3
CAUSE_CONFIDENCE = 0.1  # Under the least that a person's statement can have.

# Most of a transcript is the assistant's, so a message is parsed only if one of these quick searches hits.
_CAUSE_HINTS = ("oot cause", "issue is", "issue was", "problem is", "problem was", "caused by", "urns out", "urned out")
_LABEL_HINT = re.compile(
    r":(?:(?<=sion:)|(?<=aint:)|(?<=tion:)|(?<=sson:)|(?<=rned:)|(?<=tcha:)|(?<=very:)|(?<=oach:)|(?<=ause:)|(?<=\*\*:))"
)
_LABELS = r"(?:decision|constraint|convention|lesson(?: learned)?|gotcha|discovery|failed approach|root cause)"
_LABEL_BEFORE = re.compile(rf"{_LABELS}\*{{0,2}}\Z", re.IGNORECASE)
_LABEL_FIRST = re.compile(rf"\*{{0,2}}{_LABELS}\*{{0,2}}:", re.IGNORECASE)
_CAUSE = re.compile(
    r"(?P<root>\broot cause (?:is|was)\b)|^(?:so,? )?the (?:real |actual |underlying )?(?:issue|problem) (?:is|was)\b"
    r"|\b(?:is|are|was|were) caused by\b|\bturn(?:s|ed) out\b",
    re.IGNORECASE,
)
_CAUSE_WORDS = topic_words("the real issue, problem or root cause turns out caused doesn't can't")
# A cause outlives its bug when it says how something behaves.
_BEHAVIOUR = re.compile(
    r"\b(?:(?:does|do|can)(?: not|n['’]t|not|['’]t)|never|always|only|requires?|needs?|ignores?|not \w+ing|known bug"
    r"|silently|by default|expects?|treats?|assumes?)\b",
    re.IGNORECASE,
)
_PASSING = re.compile(
    r"\b(?:i|my|me|your|might|may|maybe|probably|likely|possibly|if|whether|seems?|(?:is|was) not|lines? \d+"
    r"|(?:this|that|the) tests?|memory pack|project memory)\b|[?:]$",
    re.IGNORECASE,
)


def conclusions(turn: Turn, causes: MutableSequence[frozenset[str]]) -> Iterator[Claim]:
    """The labelled lines of an assistant's message, and at most one cause. `causes` holds the topics so far."""
    text = turn.text
    has_label = any(
        _LABEL_BEFORE.search(text, max(0, colon.start() - 17), colon.start()) for colon in _LABEL_HINT.finditer(text)
    )
    if not has_label and not _has_hint(text):
        return
    lines = prose_spans(turn)
    taken = set()
    for item in labelled_lines(text, lines) if has_label else ():
        if _LABEL_FIRST.match(text, item.start) and len(item.words.split()) >= 3:
            taken.add(item.line)
            spans = (Span(turn.id, item.start, item.line[1]),)
            yield Claim(item.type, one_line(unbolded(item.words)), LABEL_CONFIDENCE, "assistant", spans, "label")
    for line in lines:
        if line in taken or not _has_hint(text[line[0] : line[1]]):
            continue
        mark = LIST_MARK.match(text, *line)
        for start, end in sentence_spans(text, mark.end() if mark else line[0], line[1]):
            if 50 <= end - start <= MAX_ASSERTION_CHARS and _is_lasting_cause(words := tidy(text[start:end])):
                topic = topic_words(words) - _CAUSE_WORDS
                if all(len(topic & earlier) < 2 for earlier in causes):  # A hunt for one bug concludes many times.
                    causes.append(topic)
                    spans = (Span(turn.id, start, end),)
                    yield Claim("discovery", words, CAUSE_CONFIDENCE, "assistant", spans, "cause")
                return


def _has_hint(text: str) -> bool:
    return any(map(text.__contains__, _CAUSE_HINTS))


def _is_lasting_cause(sentence: str) -> bool:
    cause = _CAUSE.search(sentence)
    return cause is not None and bool(cause["root"] or _BEHAVIOUR.search(sentence)) and not _PASSING.search(sentence)
