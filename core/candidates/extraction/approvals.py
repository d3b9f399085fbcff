"""Finds the proposal that a bare "yes, do that" approves."""

import re
from collections.abc import Iterator

from compound_memory.core.candidates.extraction.features import features
from compound_memory.core.candidates.extraction.model import MAX_ASSERTION_CHARS, Claim, Span, Turn
from compound_memory.core.candidates.extraction.prose import LIST_MARK, prose_spans
from compound_memory.core.candidates.extraction.scoring import Weights, probability
from compound_memory.core.candidates.extraction.wording import tidy, topic_words, unbolded
from compound_memory.core.text.sentences import sentence_spans

# Most proposals are next steps, so one must be clearly durable. The words are still the assistant's, hence the cap.
_LEAST = 0.24
_MOST = 0.6
_REACH = 2_500
_YES = (
    r"(?:yes|yeah|yep|yup|sure|ok(?:ay)?|agreed?|i agree|approved|exactly|perfect|great|good (?:idea|call|plan)|lgtm"
    r"|(?:that )?(?:sounds (?:good|great|right)|makes sense|works(?: for me)?)|go (?:ahead|for it)|please|thanks"
    r"|(?:let['’]?s |please )?(?:do|go with) (?:that|it|this|so)|please do)\b"
)
_APPROVAL = re.compile(rf"(?:{_YES}[\s,.!–—-]*+)++", re.IGNORECASE)
_ONLY_POLITE = re.compile(r"(?:(?:please|thanks|great|perfect)\W*+)++", re.IGNORECASE)
_RESERVATION = re.compile(r"\b(?:but|no|not|wait|instead|except|actually|however|scrap)\b|n['’]t\b|\?", re.IGNORECASE)
_PICK = re.compile(
    rf"(?:{_YES}[\s,.!]*+)*+(?:let['’]?s )?(?:(?:go with|do|use|take) )?(?:option )?([1-9a-e])(?:,? please)?[.!]?",
    re.IGNORECASE,
)
_OPTION = re.compile(r"[-#* ]*+(?:option ([1-9a-e])\b|([1-9a-e])[.)])[*:.) –—-]*+", re.IGNORECASE)
_PROPOSAL = re.compile(
    r"""(?:(?:so|then|given\ that|in\ that\ case),?\ )?
        (?:i(?:['’]d|\ would)?\ (?:strongly\ )?(?:recommend|suggest|propose)(?:\ that)?(?:\ (?:we|you))?(?:\ to)?
         | (?:my\ )?(?:recommendation|suggestion|proposal)(?::|\ is(?:\ to|\ that\ we)?)
         | (?:should|shall)\ (?:we|i) | (?:do\ you\ )?want\ me\ to | would\ you\ like\ me\ to | how\ about(?:\ we)?
         | (?:i\ think\ )?we\ (?:should|could) | i(?:['’]d|\ would) | let['’]s | (?:if\ you\ want,\ )?i\ can
         | the\ (?:best|simplest|cleanest|safest)\ (?:option|approach|fix|way)\ (?:is|would\ be)(?:\ to)?)\ """,
    re.VERBOSE | re.IGNORECASE,
)
_ASKING_BACK = re.compile(r"(?: [–—-]|,) (?:thoughts|ok(?:ay)?|sound good|agreed?|what do you think)\?$")
_ING_FORMS = {
    "using": "use",
    "keeping": "keep",
    "switching": "switch",
    "storing": "store",
    "adopting": "adopt",
    "pinning": "pin",
    "going": "go",
    "sticking": "stick",
    "adding": "add",
    "running": "run",
}


def approved(reply: Turn, proposal: Turn, weights: Weights) -> Claim | None:
    """The durable proposal in the assistant's message that the person's reply approves, if there is one."""
    words = reply.text.strip()
    offset = reply.text.find(words)
    if pick := _PICK.fullmatch(words):
        length, offers = len(words), list(_options(proposal, pick[1].lower()))[-1:]
    elif length := _approval_length(words):
        offers = list(_proposals(proposal))[-2:]
    else:
        return None
    scored = [(_durability(offer, weights), start, end, offer) for start, end, offer in offers]
    if not scored or max(scored)[0] < _LEAST:
        return None
    chance, start, end, offer = max(scored)
    spans = (Span(proposal.id, start, end), Span(reply.id, offset, offset + length))
    assertion = tidy(_as_order(offer))
    return Claim("decision", assertion, round(min(chance, _MOST), 2), "assistant", spans, "approval")


def _approval_length(words: str) -> int:
    match = _APPROVAL.match(words, 0, 200)
    if not match or _ONLY_POLITE.fullmatch(match[0]) or _RESERVATION.search(words, 0, 200):
        return 0
    yes = match[0].rstrip(" \t\r\n,–—-")
    # "ok, now the parser" changes the subject; "yes, do that and run the tests" does not.
    explicit = re.search(r"\b(?:do|go|agreed?|good)\b", yes, re.IGNORECASE)
    return len(yes) if explicit or match.end() == len(words) else 0


def _proposals(turn: Turn) -> Iterator[tuple[int, int, str]]:
    text = turn.text
    for line in prose_spans(turn):
        if line[1] < len(text) - _REACH:
            continue
        mark = LIST_MARK.match(text, *line)
        for start, end in sentence_spans(text, mark.end() if mark else line[0], line[1]):
            sentence = unbolded(text[start:end]) if end - start <= MAX_ASSERTION_CHARS else ""
            if lead := _PROPOSAL.match(sentence):
                offer = sentence[lead.end() :]
                offer = _ASKING_BACK.sub("", offer)
                if not offer or offer.endswith(":") or (offer.endswith("?") and " or " in offer):
                    continue  # A yes does not choose between two.
                yield start, end, offer.removesuffix("?") + "." * offer.endswith("?")


def _options(turn: Turn, name: str) -> Iterator[tuple[int, int, str]]:
    for start, end in prose_spans(turn):
        option = _OPTION.match(turn.text, start, end)
        if option and (option[1] or option[2]).lower() == name and end - start <= MAX_ASSERTION_CHARS:
            yield start, end, turn.text[option.end() : end].replace("**", "")


def _durability(offer: str, weights: Weights) -> float:
    """Score the proposal as if the person had said it."""
    if len(topic_words(offer)) < 2:
        return 0.0
    return probability(features(_as_order(offer)), weights)


def _as_order(offer: str) -> str:
    verb, _, rest = offer.partition(" ")
    verb = _ING_FORMS.get(verb.lower(), verb)
    return f"{verb.capitalize() if verb.isalpha() and verb.islower() else verb} {rest}"
