"""Content guards: text that tries to steer its reader, and the warnings that a candidate carries."""

import re
import unicodedata

from compound_memory.core.guards.secrets import REDACTION_MARKER, holds_secret
from compound_memory.core.guards.steering import has_markup, steers
from compound_memory.core.text.visible import visible

_BIDI = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,30}m")
_INLINE_CODE = re.compile(r"(?<!`)(`{1,3}+)(?!`).{1,500}?(?<!`)\1(?!`)")
_TAG_NAMES = (
    "system|assistant|user|human|developer|instructions?|context|prompt|system[-_]reminder|tool[-_]\\w{1,20}"
    "|compound-memory[\\w-]{0,20}"
)
_ALWAYS_BREAKING = re.compile(
    r"^[ \t]*+(?:```|~~~|(?:-{3,}+|={3,}+)[ \t]*+$)|</?compound-memory|<\|\w{1,30}\|>", re.M | re.I
)
_BREAKING_IN_PROSE = re.compile(
    rf"```|<!--|<!\[CDATA\[|</[a-z][\w:-]{{0,40}}+\s?>|(?<![\w/])<(?:{_TAG_NAMES})>(?![/@:])|\]\([^\s()]{{1,2000}}+\)"
    r"|(?<!\$)\{\{|\{%|<%|<\?",
    re.IGNORECASE,
)
_ACTIVE_CONTENT = re.compile(
    r"\b(?:javascript|vbscript):\S|\bdata:[a-z]{1,20}/[\w.+-]{1,40}[;,]|!\[[^\[\]]{0,200}+\]\((?:https?:)?//"
    r"|(?<!\w)<(?:script|iframe)\b|(?<!\w)<(?:object|embed|img|svg|link|meta|form|style|base)[\s/][^<>=]{0,200}+="
    r"|<[a-z][^<>]{0,200}\son[a-z]{3,20}\s?=",
    re.IGNORECASE,
)
_LETTER_RUN = re.compile(r"[A-Za-z\u0370-\u03ff\u0400-\u052f]+")
_LATIN_TWINS = dict(
    zip(
        "аеорсухіјѕԁһԛԝАВЕКМНОРСТХІЈЅοινραΑΒΕΖΗΙΚΜΝΟΡΤΥΧ",
        "aeopcyxijsdhqwABEKMHOPCTXIJSoivpaABEZHIKMNOPTYX",
        strict=True,
    )
)
_TYPOGRAPHY = {"’": "'", "‘": "'", "“": '"', "”": '"', "\u2028": "\n", "\u2029": "\n"}
_NON_ASCII = re.compile(r"[^\x00-\x7f]")


def instruction_like(text: str) -> bool:
    """Whether the text tries to steer or override the agent that reads it, as opposed to stating a project's rule."""
    text = _COLOUR.sub("", text)
    if text.isascii():
        return steers(text.lower())
    # An invisible character may split a word or stand for the space between two.
    foreign = set(_NON_ASCII.findall(text))
    has_invisible = any(unicodedata.category(char) == "Cf" for char in foreign)
    readings = {_fold(text, foreign, invisible) for invisible in (["", " "] if has_invisible else [""])}
    return any(map(steers, readings)) or has_markup(text.lower())


def warnings_for(text: str) -> list[str]:
    """The names of the warnings that a reviewer must acknowledge before accepting this text."""
    outside_code = _INLINE_CODE.sub(" ", text)
    without_bidi = _BIDI.sub("", text)
    checks = {
        "instruction-like": instruction_like(text),
        "structure-breaking": _ALWAYS_BREAKING.search(text) or _BREAKING_IN_PROSE.search(outside_code),
        "control-character": visible(without_bidi) != without_bidi,
        "bidi-control": without_bidi != text,
        "unicode-confusable": not text.isascii() and any(map(_mixes_scripts, _LETTER_RUN.findall(text))),
        "active-content": _ACTIVE_CONTENT.search(text.replace("`<script>`", "").replace("`<iframe>`", "")),
        "secret-bearing": REDACTION_MARKER.search(text) or holds_secret(text),
    }
    return [name for name, applies in checks.items() if applies]


def _fold(text: str, foreign: set[str], invisible: str) -> str:
    """Lower-case text in which full-width, accented, look-alike and tag characters are the ASCII that they show."""
    folded = {char: _fold_character(char, invisible) for char in foreign}
    return _NON_ASCII.sub(lambda match: folded[match[0]], text).lower()


def _fold_character(char: str, invisible: str) -> str:
    if "\U000e0020" <= char <= "\U000e007e":
        return chr(ord(char) - 0xE0000)
    if unicodedata.category(char) == "Cf":
        return invisible
    twin = _LATIN_TWINS.get(char) or _TYPOGRAPHY.get(char)
    return twin or "".join(part for part in unicodedata.normalize("NFKD", char) if unicodedata.category(part) != "Mn")


def _mixes_scripts(word: str) -> bool:
    """Whether a word mixes Latin letters with only their twins from another script: not `μs` or `APIшка`."""
    foreign = [char for char in word if not char.isascii()]
    return 0 < len(foreign) < len(word) and all(char in _LATIN_TWINS for char in foreign)
