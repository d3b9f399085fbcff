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
                        \ (?:that|what\ i\ (?:just\ )?said(?:\ earlier|\ before)?)
                        (?=\s*+(?:[,.;:!–—-]|$)|\ and\ |\ use\ )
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
    r"|replace|(?:switch|mov|migrat)(?:e|ed|ing)? (?:away )?from) (?:the |using |use )?([\w`./-]++)"
    r"(?= ?(?:[,;!)]|$)| (?:for|in|with|to|as|and|because|since|here|any ?more|after|then|please)\b)",
    re.IGNORECASE,
)
_CHOICE = re.compile(r"\b(?:use|using|go with|going with|switch|stick|keep|make it|set it|prefer)\b", re.IGNORECASE)
_OWN_SUBJECT = re.compile(r"\b(?:for|in|on|when)\b(?! (?:that|this|it|now)\b)", re.IGNORECASE)
_DIGIT = re.compile(r"\d")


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
        if not self._claims:
            return None
        changing = retracting or bool(_CHANGE.search(words))
        choosing = bool(_CHOICE.search(words))
        if not ((changing and (retracting or durable or choosing)) or (durable and choosing)):
            return None
        topic, given_up = topic_words(words), _given_up(words)
        if not (changing or given_up):
            return None
        best, most = None, 0.0
        for earlier in self._claims:
            fit = _fit(topic, given_up, earlier, changing=changing, retracting=retracting)
            if fit and fit >= most:
                best, most = earlier.claim, fit
        latest = self.just_said()
        if best or not (latest and changing and choosing) or topic <= self._claims[-1].topic:
            return best
        # "Actually, use Memcached" names no subject of its own, so it goes on with the last one.
        like_for_like = _CHOICE.search(latest.assertion) or (_DIGIT.search(words) and _DIGIT.search(latest.assertion))
        abrupt = retracting or "actually" in words.lower()
        return latest if abrupt and like_for_like and not _OWN_SUBJECT.search(words) else None


def _fit(
    topic: frozenset[str], given_up: frozenset[str], earlier: _Earlier, *, changing: bool, retracting: bool
) -> float:
    """How well new words match an earlier claim as its replacement; 0 if they do not."""
    shared = topic & earlier.topic
    chosen_before = earlier.topic - earlier.given_up
    if given_up & chosen_before:
        # "Use Redis for sessions, not Postgres" leaves "We use Postgres for orders" standing.
        same_subject = chosen_before <= given_up or len(shared) > 1 or (changing and len(topic) <= 2)
        return len(shared) + 2 if same_subject else 0
    if not changing or (given_up and given_up <= earlier.given_up):
        return 0
    if given_up and topic - given_up <= chosen_before:
        return 0  # The same choice, now with what it was chosen over.
    if topic <= earlier.topic and not topic & earlier.given_up:
        return 0  # The same, said again.
    needed = 1 if retracting else min(len(topic), len(earlier.topic)) / 2
    return len(shared) if len(shared) >= needed else 0


def _given_up(words: str) -> frozenset[str]:
    return topic_words(" ".join(_GIVEN_UP.findall(words)))
