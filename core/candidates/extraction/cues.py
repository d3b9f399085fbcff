"""Finds the phrases of `cues.txt` in a sentence."""

import itertools
import re
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

BREAK = ","
JOINERS = frozenset({BREAK, "but", "so", "and", "then", "because", "please", "also", "just"})
_UNIT_NAMES = (
    "s ms sec secs second seconds min mins minute minutes h hour hours day days week weeks month months year years "
    "kb mb gb tb kib mib gib bytes chars characters percent requests rps retries attempts spaces px utc"
)
UNITS = frozenset(_UNIT_NAMES.split())

_TOKEN = re.compile(
    r"`[^`]{1,200}+`|\"[^\"]{1,200}+\"|https?://\S++|\w++(?:[-./'_]\w++)*+|[,;:(—–]|<-|->|\s-++\s|\.\.++"
)
_SPELLED_OUT = {
    "can't": "can not",
    "cant": "can not",
    "cannot": "can not",
    "won't": "will not",
    "wont": "will not",
    "dont": "do not",
    "doesnt": "does not",
    "didnt": "did not",
    "shouldnt": "should not",
    "let's": "lets",
    "im": "i am",
    "its": "it is",
    "thats": "that is",
} | {f"{word}'s": f"{word} is" for word in ("it", "that", "there", "what", "here", "how", "where", "who")}
_ENDINGS = {"n't": "not", "'d": "would", "'ll": "will", "'re": "are", "'ve": "have", "'m": "am"}
_BEFORE_A_VERB = {("can", "we"), ("could", "we"), ("can", "you"), ("want", "to"), ("like", "to"), ("need", "to")}


@dataclass(slots=True)
class _Node:
    cues: list[tuple[str, int]] = field(default_factory=list)  # A feature, and how many ^ hold its phrase.
    idiom: str = ""
    after: dict[str, "_Node"] = field(default_factory=dict)


def words_of(sentence: str) -> list[str]:
    """The sentence in the words that cues are written in, with BREAK between clauses."""
    words: list[str] = []
    for token in _TOKEN.findall(sentence.lower().replace("’", "'")):
        if token in _SPELLED_OUT:
            words += _SPELLED_OUT[token].split()
        elif token.isalpha():
            words.append(token)
        elif token[0] == "`":
            words.append("CODE")
        elif token[0] == '"':
            words.append("QUOTE")
        elif token[0].isdigit():
            words.append("NUMBER")
            if (unit := token.lstrip("0123456789.-")) in UNITS:
                words.append(unit)
        elif token.startswith(("http://", "https://")):
            words.append("URL")
        elif ending := next((ending for ending in _ENDINGS if token.endswith(ending)), None):
            words += (token.removesuffix(ending), _ENDINGS[ending])
        else:
            words.append(token.strip("_") if token[0].isalpha() or token[0] == "_" else BREAK)
    return words


def cues_in(words: list[str], first: int) -> dict[str, int]:
    """Each cue that is present, with the place of its first phrase. The sentence proper starts at word `first`."""
    found: dict[str, int] = {}
    phrases = _phrases().after
    idiom_end = 0
    for index, word in enumerate(words):
        if (node := phrases.get(word)) is None or index < idiom_end:
            continue
        hold = 2 if index <= first else _opens_clause(words, index)
        names = []
        ahead = index + 1
        while node:
            if node.idiom:
                names, idiom_end = [node.idiom], ahead
                break
            names += [name for name, needed in node.cues if needed <= hold]
            node = node.after.get(words[ahead]) if ahead < len(words) else None
            ahead += 1
        for name in names:
            if not (name == "edit" and "prohibition" in names):  # The "do" of "do not".
                found.setdefault(name, index)
    return found


def _opens_clause(words: list[str], index: int) -> bool:
    before = words[index - 1]
    return before in JOINERS or before == "lets" or (index > 1 and (words[index - 2], before) in _BEFORE_A_VERB)


@cache
def _phrases() -> _Node:
    root = _Node()
    name = ""
    for line in files(__package__).joinpath("cues.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            name = line.strip("[]")
        elif line and not line.startswith("#"):
            for phrase in line.split(", "):
                for words in itertools.product(*(word.split("/") for word in phrase.lstrip("^!").split())):
                    node = root
                    for word in words:
                        node = node.after.setdefault(word, _Node())
                    if phrase.startswith("!"):
                        node.idiom = name
                    else:
                        node.cues.append((name, phrase.count("^")))
    return root
