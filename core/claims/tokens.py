"""Cutting a claim into classified words, phrases and values."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from compound_memory.core.claims.choices import CHOICES
from compound_memory.core.claims.grammar import GRAMMAR
from compound_memory.core.claims.values import (
    MONTHS,
    NAMED_VALUES,
    NUMBER_WORDS,
    UNITS,
    clock_time,
    plus_half,
    read_value,
    scaled,
)
from compound_memory.core.claims.vocabulary import MANNERS, OPPOSITES, SYNONYMS, TOPICS, canonical, stem, topic_of


class Token(NamedTuple):
    kind: str  # "word", "value", "choice", or a kind of the grammar
    text: str  # as written, in lower case
    word: str  # equal for interchangeable words
    topic: str = ""  # equal for related words and for opposites
    slot: str = ""  # what a value or a choice is one of
    sign: int = 1  # the side, among opposites
    either_or: bool = False
    name: bool = False  # capitalised, or written as code
    code: bool = False
    possessive: bool = False


_CODE_SPAN = re.compile(r"`[^`]+`")
_POSSESSION = re.compile(r"\b(?:is|are) ((?:[\w-]+ ){0,3}[\w-]+)'s(?: job| problem| now){0,2}(?=[,.;]|$)")
_CONTRACTION = re.compile(
    r"(?<!\b[Ll]et)(?<!\b[Ii]t)(?<![Tt]hat)(?<!here)(?<!\b[Hh]e)'s (?=(?:on|in|at|not|now|a|an|the) )"
)
_JOINER = "\0"
_IDENTIFIER = re.compile(r"[\d_./\\:=@#+*<>()\[\]{}$]|^-")
_PATH = re.compile(r"[/\\].*[/\\.]|^[/~.]+\w|\w/$|\w\.(?:json|ya?ml|toml|ini|cfg|conf|md|txt|env|xml|lock|log|db)$")
_NEGATED = re.compile(r"non-?(\w{4,})|un(?!der|it|if|iq|iv)(\w{3,}(?:ed|able|ible|en|ant|ent|al|y))")
_PHRASES = {
    spelling for table in (GRAMMAR, CHOICES, NAMED_VALUES, SYNONYMS, TOPICS) for spelling in table if " " in spelling
}
_OPENINGS = {" ".join(words[:end]) for words in map(str.split, _PHRASES) for end in range(1, len(words))}


def tokenize(text: str) -> list[Token]:
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("’", "'").replace("—", " — ")
    if "'s" in text:
        text = _POSSESSION.sub(r"belongs to \1", text)
        text = _CONTRACTION.sub(" is ", text)
    if "`" in text:
        text = _CODE_SPAN.sub(lambda span: _JOINER.join(span[0].split()), text)
    return _join([token for chunk in text.split() for token in _read_chunk(chunk)])


@lru_cache(maxsize=1 << 15)
def _read_chunk(chunk: str) -> tuple[Token, ...]:
    """Read what stands between two spaces."""
    if chunk in GRAMMAR:
        return (_classify(chunk),)
    if chunk.startswith("**") and len(chunk) > 4 and chunk[2] != "/":
        chunk = chunk[2:]
    body = chunk.rstrip(".,;:!?\"'”»)")
    marks = chunk[len(body) :]
    if body.endswith("**") and "/" not in body:
        body = body[:-2].rstrip(".,;:!")
        marks = chunk[len(body) :]
    quoted = body.startswith(('"', "'", "“", "‘", "«")) and any(mark in marks for mark in "\"'”»")
    body = body.lstrip("\"'“‘«(")
    if "`" in body or quoted:
        tokens = [_literal(part) for part in body.replace("`", "").split(_JOINER) if part]
    elif not body:
        tokens = [] if marks.strip("\"'”»)!?") != chunk else [_literal(chunk)]
    elif body[-1] == "+" and body[0].isdigit():
        tokens = [_classify(body[:-1]), _classify(">=")]
    else:
        tokens = _split_compound(body)
    if body and (mark := marks.strip("\"'”»)*")):
        tokens.append(_classify(mark[-1] if mark[-1] in ",:" else "."))
    return tuple(tokens)


def _split_compound(written: str) -> list[Token]:
    """Read "build-number" as two words, unless it is known as one or would lose a part, like "plan-a"."""
    whole = _classify(written)
    if "-" not in written or whole.kind != "word" or whole.code or whole.sign < 0 or whole.either_or:
        return [whole]
    parts = [_classify(part) for part in written.split("-")]
    if whole.text in _OPENINGS or stem(whole.text) in SYNONYMS or whole.word in TOPICS:
        return [whole]
    if parts[-1].text in MANNERS or any(len(part.text) < 3 for part in parts):
        return [whole]
    is_duration = len(parts) == 2 and parts[0].slot == "number" and parts[1].text in UNITS
    return parts if is_duration or all(part.kind == "word" for part in parts) else [whole]


def _literal(written: str) -> Token:
    """The token for code, taken as it is spelt: `not` negates nothing, and `user` is not `users`."""
    token = _classify(written)
    if token.kind in ("value", "choice"):
        return token._replace(name=True, code=True)
    text = written.casefold()
    if "/" in text and text.replace("/", "").isidentifier():
        return _value(text, "path", text)._replace(name=True, code=True)
    return Token("word", text, text, token.word if token.kind == "word" else text, name=True, code=True)


@lru_cache(maxsize=1 << 15)
def _classify(written: str) -> Token:
    text = written.casefold()
    if text in ("it's", "that's", "there's"):
        text = "is"
    elif text.endswith("'s") and text != "let's" and "'" not in text[:-2]:
        return _classify(written[:-2])._replace(possessive=True)
    text = {"we're": "we", "we'll": "we", "we'd": "we", "i'd": "i"}.get(text) or text.replace("'", "")
    if text in GRAMMAR and written not in ("US", "CAN"):
        kind, meaning = GRAMMAR[text]
        return Token(kind, text, meaning, name=written == "A")
    if choice := CHOICES.get(text) or CHOICES.get(written):
        return Token("choice", text, choice[0], choice[0], choice[1], name=True)
    if text in NUMBER_WORDS:
        return _value(text, "number", NUMBER_WORDS[text])
    if text in NAMED_VALUES:
        return _value(text, *NAMED_VALUES[text])
    if _IDENTIFIER.search(text):
        if value := read_value(text):
            return _value(text, *value)
        if _PATH.search(text) and "](" not in text:
            return _value(text, "path", text.rstrip("/"))
        return Token("word", text, SYNONYMS.get(text, text), SYNONYMS.get(text, text), name=True, code=True)
    return plain_word(text, name=written != text)


def plain_word(text: str, *, name: bool = False) -> Token:
    word = canonical(text)
    if word in OPPOSITES:
        axis, sign, either_or = OPPOSITES[word]
        return Token("word", text, word, axis, sign=sign, either_or=either_or)
    if negated := _NEGATED.fullmatch(text):
        base = plain_word(negated[1] or negated[2])
        return base._replace(text=text, word=word, sign=-base.sign, either_or=True)
    return Token("word", text, word, topic_of(text), name=name)


def _value(text: str, slot: str, value: str) -> Token:
    return Token("value", text, value, f"{slot}={value}", slot)


def _join(tokens: list[Token]) -> list[Token]:
    """Join set phrases, and numbers with their units or months."""
    joined: list[Token] = []
    position, count = 0, len(tokens)
    while position < count:
        token = tokens[position]
        position += 1
        if token.text in _OPENINGS and not token.code:
            phrase = token.text
            for end in range(position, count):
                phrase = f"{phrase} {tokens[end].text}"
                if phrase in _PHRASES or stem(phrase) in _PHRASES:
                    token, position = _classify(phrase), end + 1
                if phrase not in _OPENINGS:
                    break
        if joined and token.slot in ("number", "version") and joined[-1].kind == "word" and joined[-1].text != "go":
            joined[-1] = _as_product(joined[-1])
        if joined and (token.kind == "value" or token.text in _COMPLETING) and (value := _combine(joined[-1], token)):
            joined[-1] = value
        else:
            joined.append(token)
    return joined


_COMPLETING = frozenset((*UNITS, *MONTHS, "am", "pm"))


def _as_product(token: Token) -> Token:
    """Read a word before a number as a product if it can be one: there, "rails" is Rails."""
    return _classify(token.text.title()) if token.text.title() in CHOICES else token


def _is_duration(token: Token) -> bool:
    return token.text in UNITS and UNITS[token.text][0] == "duration"


def _combine(first: Token, second: Token) -> Token | None:
    text = f"{first.text} {second.text}"
    if first.slot in ("number", "time") and second.text in ("am", "pm"):
        time = clock_time(first.text + second.text)
        return _value(text, "time", time) if time else None
    if second.text == "and a half" and first.kind == "value" and (unit := first.text.split()[-1]) in UNITS:
        return _value(text, first.slot, plus_half(first.word, unit))
    if second.text == "and a half" and first.slot == "number" and first.word.isdigit():
        return _value(text, "number", f"{first.word}.5")
    if first.slot == "number" and second.text in UNITS:
        return _value(text, *scaled(first.word, second.text))
    if first.kind in ("a", "every") and second.text not in ("second", "quarter") and _is_duration(second):
        return _value(text, "period" if first.kind == "every" else "duration", scaled("1", second.text)[1])
    if first.kind == "every" and second.text in ("second", "quarter"):
        return _value(text, "period", scaled("1", second.text)[1])
    for day, month in ((first, second), (second, first)):
        if month.text in MONTHS and day.slot in ("number", "ordinal") and day.word.isdigit():
            if len(day.word) == 4:
                return _value(text, "date", f"{day.word}-{MONTHS[month.text]:02}")
            if int(day.word) <= 31:
                return _value(text, "date", f"{MONTHS[month.text]:02}-{int(day.word):02}")
    if first.slot == "date" and second.slot == "number" and len(second.word) == 4:
        return _value(text, "date", f"{second.word}-{first.word}")
    return None
