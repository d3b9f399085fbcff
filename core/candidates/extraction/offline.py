"""Finds claims in a session without a language model or a network."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

from compound_memory.core.candidates.extraction.approvals import approved
from compound_memory.core.candidates.extraction.commit_messages import per_commit
from compound_memory.core.candidates.extraction.conclusions import conclusions
from compound_memory.core.candidates.extraction.features import features
from compound_memory.core.candidates.extraction.labels import Labelled, label_lines, labelled_lines
from compound_memory.core.candidates.extraction.model import Claim, Span, Turn
from compound_memory.core.candidates.extraction.prose import prose_spans
from compound_memory.core.candidates.extraction.reversals import History, retraction
from compound_memory.core.candidates.extraction.scoring import THRESHOLD, Weights, probability, shipped_weights
from compound_memory.core.candidates.extraction.statements import Listener, Statement
from compound_memory.core.candidates.extraction.wording import claim_type, one_line, tidy, topic_words, unbolded
from compound_memory.core.text.citations import COMMIT, is_history

LABEL_CONFIDENCE = 0.95
_HIGHEST_STATEMENT = 0.9
_UNVERIFIED_DISCOUNT = 0.75
_REMEMBERED_CAUSES = 50


def extract(turns: Iterable[Turn], weights: Weights | None = None) -> Iterator[Claim]:
    """Yield the claims in one session's turns, in order. `weights` replaces the shipped model, for measuring."""
    weights = weights or shipped_weights()
    history, listener = History(), Listener()
    causes: deque[frozenset[str]] = deque(maxlen=_REMEMBERED_CAUSES)
    answering: Turn | None = None
    for turn in turns:
        if turn.role == "assistant":
            answering = turn if turn.text.strip() else answering
            if turn.fresh:
                yield from conclusions(turn, causes)
            continue
        if is_history(turn.id):  # It answers nothing that came before it, and takes nothing back.
            found = _human_claims(turn, None, Listener(), History(), weights) if turn.fresh else ()
            found = per_commit(turn, found) if turn.id.startswith(COMMIT) else found
            yield from (_weighed(turn, claim) for claim in found)
            continue
        history.next_exchange()
        for claim in _human_claims(turn, answering, listener, history, weights):
            history.add(claim)
            if turn.fresh:
                yield _weighed(turn, claim)
        answering = None


def _weighed(turn: Turn, claim: Claim) -> Claim:
    return claim if turn.authored else replace(claim, confidence=round(claim.confidence * _UNVERIFIED_DISCOUNT, 2))


def _human_claims(
    turn: Turn, answering: Turn | None, listener: Listener, history: History, weights: Weights
) -> Iterator[Claim]:
    if answering and (claim := approved(turn, answering, weights)):
        yield claim
    lines = label_lines(turn.text, prose_spans(turn), wrapped=turn.id.startswith(COMMIT))
    labelled = labelled_lines(turn.text, lines)
    taken = {item.line for item in labelled}
    rest = [line for line in lines if line not in taken]
    plain = listener.statements(turn.text, rest, answering.text if answering else "")
    parts: list[Labelled | Statement] = [*labelled, *plain]
    withdrawal: Claim | None = None
    retracting = False
    for part in sorted(parts, key=lambda part: part.start):
        length, pointing = retraction(part.words)
        retracting = retracting or length > 0
        if pointing and isinstance(part, Statement) and (latest := history.just_said()):
            withdrawal = _withdrawal(latest, Span(turn.id, part.start, part.end))
        if length == len(part.words):
            continue  # What replaces the claim may be in the next sentence.
        if isinstance(part, Labelled):
            claim = _from_label(turn, part, history, retracting)
        else:
            claim = _from_statement(turn, part, length, history, retracting, weights)
        if claim:
            if withdrawal and not claim.reverses:
                if length or claim.type == "decision":
                    claim = replace(claim, reverses=withdrawal.reverses)
                else:
                    yield withdrawal
            withdrawal = None
            yield claim
        retracting = False
    if withdrawal:
        yield withdrawal


def _from_label(turn: Turn, item: Labelled, history: History, retracting: bool) -> Claim:
    assertion = one_line(unbolded(item.words))
    earlier = history.reversed_by(assertion, retracting=retracting, durable=True)
    spans = (Span(turn.id, item.start, item.line[1]),)
    return Claim(
        item.type, assertion, LABEL_CONFIDENCE, "human", spans, "label", earlier.assertion if earlier else None
    )


def _from_statement(
    turn: Turn, statement: Statement, skipped: int, history: History, retracting: bool, weights: Weights
) -> Claim | None:
    words = statement.words[skipped:]
    found = features(words) if skipped else statement.features
    chance = probability(found, weights)
    durable = chance >= THRESHOLD
    earlier = None
    if durable or "question mark" not in found:
        earlier = history.reversed_by(words, retracting=retracting, durable=durable)
    if not (durable or earlier) or not topic_words(assertion := tidy(words)):
        return None
    # Whatever replaces a claim matters as much as the claim did.
    confidence = round(min(max(chance, earlier.confidence if earlier else 0), _HIGHEST_STATEMENT), 2)
    spans = (Span(turn.id, statement.start, statement.end),)
    kind = claim_type(words, found)
    return Claim(kind, assertion, confidence, "human", spans, "statement", earlier.assertion if earlier else None)


def _withdrawal(claim: Claim, words: Span) -> Claim:
    """A claim that was taken back with nothing in its place must not reach the reviewer as if it stood."""
    confidence = min(claim.confidence, _HIGHEST_STATEMENT)
    assertion = one_line(f"Withdrawn: {claim.assertion}")
    return Claim("decision", assertion, confidence, "human", (words,), "withdrawal", claim.assertion)
