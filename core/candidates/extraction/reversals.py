"""Links "actually, scrap that, use X" to the claim that it takes back."""

import re
from collections import deque
from dataclasses import dataclass

from compound_memory.core.candidates.extraction.model import Claim
from compound_memory.core.candidates.extraction.wording import topic_words

_REMEMBERED = 200
_RETRACTION = re.compile(
    r"""(?:(?:ok(?:ay)?|actually|no|wait|hmm+|sorry|oh|so|let['’]?s|please)\b[\s,.!:–—-]*+)*+
        (?:(?P<pointing>(?:scrap|scratch|forget|ignore|disregard|strike|cancel)
                        \ (?:that|what\ i\ (?:just\ )?said(?:\ earlier|\ before)?)(?=\s*+(?:[,.;:!–—-]|$)|\ and\ |\ use\ )
                      | i\ take\ (?:that|it)\ back)
          | never\ ?mind | on\ second\ thoughts? | change\ (?:of|in)\ plans? | i(?:['’]ve|\ have)?\ changed\ my\ mind
          | i\ was\ wrong(?=[,.;:!]) | correction(?=:))[\s,.;:!–—-]*+(?:and\ )?""",
    re.VERBOSE | re.IGNORECASE,
)
_CHANGE = re.compile(
    r"^\W*+(?:\w++\W++)?actually\b|\b(?:instead|after all|no longer|any ?more|(?:go|switch) back to)\b", re.I
)
_GIVEN_UP = re.compile(
    r"\b(?:instead of|rather than|not|(?:don['’]t|do not|no longer|never) use|stop using|drop(?:ping)?|scrap|forget"
    r"|replace|(?:switch|mov|migrat)(?:e|ed|ing)? (?:away )?from) (?:the |using |use )?([\w`./-]++)",
    re.IGNORECASE,
)
_CHOICE = re.compile(r"\b(?:use|using|go with|going with|switch|stick|keep|make it|set it|prefer)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class _Earlier:
    claim: Claim
    exchange: int
    topic: frozenset[str]
    given_up: frozenset[str]


def retraction(sentence: str) -> tuple[int, bool]:
    """The length of a leading "scrap that," or 0, and whether it points at what was just said."""
    match = _RETRACTION.match(sentence)
    return (match.end(), bool(match["pointing"])) if match else (0, False)


class History:
    """The latest claims of a session that still stand."""

    def __init__(self) -> None:
        self._claims: deque[_Earlier] = deque(maxlen=_REMEMBERED)
        self._exchange = 0

    def next_exchange(self) -> None:
        """The person speaks again."""
        self._exchange += 1

    def add(self, claim: Claim) -> None:
        if claim.reverses:
            standing = (earlier for earlier in self._claims if earlier.claim.assertion != claim.reverses)
            self._claims = deque(standing, maxlen=_REMEMBERED)
        self._claims.append(_Earlier(claim, self._exchange, topic_words(claim.assertion), _given_up(claim.assertion)))

    def just_said(self) -> Claim | None:
        """The claim that "that" would mean."""
        if self._claims and self._exchange - self._claims[-1].exchange <= 1:
            return self._claims[-1].claim
        return None

    def reversed_by(self, words: str, *, retracting: bool, durable: bool) -> Claim | None:
        """The claim that these words replace. `retracting` says that "scrap that" or the like came before them."""
        changing = retracting or bool(_CHANGE.search(words))
        if not self._claims or not (changing or durable):
            return None
        topic, given_up = topic_words(words), _given_up(words)
        choosing = bool(_CHOICE.search(words))
        best, most = None, 0.0
        for earlier in self._claims:
            shared = len(topic & earlier.topic)
            if not shared or (topic <= earlier.topic and given_up <= earlier.given_up and not topic & earlier.given_up):
                continue  # Another subject, or the same said again.
            drops_it = bool(given_up & (earlier.topic - earlier.given_up))
            if drops_it and (changing or (choosing and _CHOICE.search(earlier.claim.assertion))):
                fit = shared + 2.0
            elif given_up and given_up <= earlier.given_up:
                continue
            elif changing and (retracting or durable or choosing) and shared >= _needed(topic, earlier, retracting):
                fit = shared
            else:
                continue
            if fit >= most:
                best, most = earlier.claim, fit
        latest = self.just_said()
        if best is None and latest and choosing and (retracting or (changing and "actually" in words.lower())):
            return latest if _CHOICE.search(latest.assertion) and not topic <= self._claims[-1].topic else None
        return best


def _needed(topic: frozenset[str], earlier: _Earlier, retracting: bool) -> float:
    return 1 if retracting else min(len(topic), len(earlier.topic)) / 2


def _given_up(words: str) -> frozenset[str]:
    return topic_words(" ".join(_GIVEN_UP.findall(words)))
