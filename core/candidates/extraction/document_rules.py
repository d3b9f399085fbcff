"""The rules and facts of an instruction file such as CLAUDE.md, without its listings, steps and fragments."""

import re
from collections.abc import Iterator

from compound_memory.core.candidates.extraction.document_outline import DocumentClaim, Passage, sentences_in, statement
from compound_memory.core.text.markdown import plain

_CODE = re.compile(r"`[^`]*`")
_CLAUSE = r"(?:^|[,:;.—–] ?|-- | - )(?:please |but |and )?"
_PROHIBITION = re.compile(
    rf"{_CLAUSE}(?:(?:always|never)(?! \w+[^e]ed\b)|do not|don't|avoid)\b|^no \w|\b(?:must|you cannot|is forbidden"
    rf"|not allowed)\b",
    re.I,
)
_ORDER = re.compile(
    r"(?:^|^(?:before|after|when|if|for|in|on|to|while|unless)\b[^.]{0,160}?, |^[\w /-]{1,40}: )(?:please |only )?"
    r"(?:use|prefer|run|keep|write|follow|put|add|make sure|ensure|commit|name|place|bump|update|test|check|ask|treat"
    r"|pin"
    r"|document|wrap|return|reuse|import|store|log|format|include|remember|stick|favou?r|limit|squash|rebase|branch"
    r"|deploy"
    r"|validate|handle|raise|throw|mock|create|define|call|set|leave|skip|be|respond|answer|indent|target|mark|split"
    r"|open)\b(?!:| (?:is|are)\b)"
    r"|\b(?:should|prefers?|we use)\b",
    re.IGNORECASE,
)
# "Test failures: ..." and "Commit subjects are ..." start with a noun that looks like an order.
_NOUN_OPENING = re.compile(
    r"(?:\w+: )?(?:test|commit|log|name|branch|format|import|store|check|update|return|call|target|document|deploy)"
    r"(?: (?!the |an? |with |all )[\w-]+){1,3}(?: \([^()]*\))?(?::| →| (?:is|are)\b)",
    re.IGNORECASE,
)
_FACT = re.compile(
    r"\b(?:is|are|uses?|lives?|runs?|requires?|needs?|has|have|listens?|depends?|stores?|deploys?|supports?|goes|go"
    r"|expires?"
    r"|comes?|takes?|wants?|likes?|owns?|fails?|breaks?|holds?|builds?|built|written|managed|pinned|cannot|only)\b",
    re.IGNORECASE,
)
_LEANS_ON_CONTEXT = re.compile(
    r"(?:this(?! (?:repo|project|codebase|package|app|service|library))|these|that|those|it|its|they|them|the latter"
    r"|the former|both"
    r"|and|or|but|so|also|then|otherwise|instead|however|as a result|in those|without this|see|e\.g|for example|example"
    r"|if not|if so|here|there|exception|note that|plus|additionally|address)\b",
    re.IGNORECASE,
)
_POINTS_ELSEWHERE = re.compile(
    r"\b(?:below|above|the following|these (?:steps|commands|rules)|this (?:file|document|section))\b", re.I
)
_LISTING = re.compile(
    r"(?:\*\*)?(?:`[^`]+`|\[[^\]]+\]\([^)]+\)|[\w.-]*[/.][\w./-]+)(?:\*\*)?(?: ?\([^)]*\))?\s*(?:[-–—:→]|$)"
)
_SETTING = re.compile(r"[A-Z][\w /-]{1,30}: \S")
_STACK_SECTION = re.compile(r"stack|tooling|technolog|environment|preferences|conventions|style", re.IGNORECASE)
_FACT_SECTION = re.compile(
    r"convention|gotcha|pitfall|rule|style|guideline|orientation|overview|important|notes|fact|memor|prefer|learn|stack"
    r"|careful|constraint|decision|about",
    re.IGNORECASE,
)
_NEGATIVE_LEAD = re.compile(r"(?:please )?(do not|don'?t|never|avoid|always)s?:?", re.IGNORECASE)
_CONDITION_LEAD = re.compile(r"(?:when|before|after|if|for)\b(?! to\b| not to\b| example)[^:]{3,80}:", re.IGNORECASE)
_SHORT_FILE_PASSAGES = 40
_BRIEF_CHARS = 70
_ITEM_CHARS = 300


def rule_claims(masked: str, passages: list[Passage]) -> Iterator[DocumentClaim]:
    # A long file also describes the code, which the code says better; there, only some sections give facts.
    is_short = len(passages) <= _SHORT_FILE_PASSAGES
    for passage in passages:
        section = passage.headings[-1] if passage.headings else ""
        gives_facts = is_short or bool(_FACT_SECTION.search(section))
        claim = _whole_item(masked, passage, section, gives_facts) if passage.is_item else None
        if claim:
            yield claim
        elif not (passage.is_item and _LISTING.match(masked, passage.start, passage.end)):
            yield from _sentence_claims(masked, passage, gives_facts and not passage.is_item)


def _whole_item(masked: str, passage: Passage, section: str, gives_facts: bool) -> DocumentClaim | None:
    text, end = statement(masked, passage.start, passage.end, _ITEM_CHARS)
    if not text or text.endswith(":"):
        return None
    if negative := _NEGATIVE_LEAD.fullmatch(passage.lead_in or section):
        # Without its list's "Never:", the item would say the opposite.
        text = text if _PROHIBITION.match(text) else _join(negative[1].capitalize(), text)
        return DocumentClaim("constraint", text, 0.75, passage.start, end)
    if _is_counterexample(passage, section):
        return None
    if _STACK_SECTION.search(section) and _SETTING.match(text) and len(text) < 100 and not _PROHIBITION.search(text):
        return DocumentClaim("preference", text, 0.55, passage.start, end)
    if _LISTING.match(masked, passage.start, passage.end) and not re.search(r"(?i)\b(?:never|do not|don't)\b", text):
        return None
    verdict = _judge(text, gives_facts and not passage.lead_in)
    if verdict is None or (verdict[0] != "constraint" and _is_step(masked, passage)):
        return None
    if _CONDITION_LEAD.fullmatch(passage.lead_in):
        text = f"{passage.lead_in} {text}"
    return DocumentClaim(verdict[0], text, verdict[1], passage.start, end)


def _sentence_claims(masked: str, passage: Passage, gives_facts: bool) -> Iterator[DocumentClaim]:
    section = passage.headings[-1] if passage.headings else ""
    if _is_counterexample(passage, section):
        return
    for start, end in sentences_in(masked, passage.start, passage.end):
        text = plain(masked[start:end]).replace("**", "") if end - start < 1000 else ""
        verdict = _judge(text, gives_facts and start == passage.start)
        if verdict and (verdict[0] == "constraint" or not passage.is_item):
            needs_topic = start > passage.start and len(text) < _BRIEF_CHARS and len(passage.headings) > 1
            text = f"{section}: {text}" if needs_topic else text
            yield DocumentClaim(verdict[0], text, round(verdict[1] - 0.05, 2), start, end)


def _judge(text: str, gives_facts: bool) -> tuple[str, float] | None:
    """The type and confidence of a statement that stands on its own."""
    words = _CODE.sub("code", text).replace("’", "'")
    if text.endswith((":", "?")) or _LEANS_ON_CONTEXT.match(words) or _POINTS_ELSEWHERE.search(words):
        return None
    count = len(words.split())
    if count >= 3 and _PROHIBITION.search(words):
        return "constraint", 0.75
    if count >= 2 and _ORDER.search(words) and not _NOUN_OPENING.match(words):
        return "preference", 0.6
    is_other_language = sum(char.isalpha() and not char.isascii() for char in words) > 5
    if gives_facts and (is_other_language or (count >= 4 and _FACT.search(words))):
        return "discovery", 0.45
    return None


def _join(lead: str, item: str) -> str:
    return f"{lead} {item[0].lower()}{item[1:]}" if item.split()[0].istitle() and lead != "Avoid" else f"{lead}: {item}"


def _is_step(masked: str, passage: Passage) -> bool:
    """A numbered item is a step that means little alone, except in a list of rules."""
    is_numbered = masked[max(0, passage.start - 8) : passage.start].rstrip().endswith((".", ")"))
    return is_numbered and not any(map(_FACT_SECTION.search, (*passage.headings[-1:], passage.lead_in)))


def _is_counterexample(passage: Passage, section: str) -> bool:
    return bool(
        re.search(
            r"(?i)anti-?patterns?|\bnot to do\b|\bto avoid\b|^bad\b|^wrong\b|mistakes", passage.lead_in or section
        )
    )
