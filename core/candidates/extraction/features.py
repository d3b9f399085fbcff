"""Turns a sentence into the named features that the statement model weighs."""

import itertools
import re
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

_TOKEN = re.compile(r"`[^`]{1,200}+`|\"[^\"]{1,200}+\"|https?://\S++|\w++(?:[-./'_]\w++)*+|[,;:(—–]|\s-++\s|\.\.++")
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


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_BREAK = ","
_JOINERS = _set(", but so and then because please also just")
_BEFORE_A_VERB = {("can", "we"), ("could", "we"), ("can", "you"), ("want", "to"), ("like", "to"), ("need", "to")}
_FILLERS = _set(", ok okay so yeah yes yep and but also oh ah hmm well btw then please just sure cool actually no nope")
_NOT_A_SUBJECT = _set(
    "i you it this that these those they there here he she what why how where which who when if is are do does did can "
    "could would will should lets not to for in on at with like now maybe same both thanks sorry something one as my "
    "your was were has have here after before while looks seems sounds let"
)
_PRESENT = _set("is are has have does do can must should need use go live run require get come belong expire take stay")
_DETERMINERS = _set(
    "the a an our all every each any no some of for to in on with and or new two more other these those"
)
_NOT_AFTER_WE = _set("should could would can will need did had were was just might may want also still got must now")
_THIS_PROJECT = _set("repo repository project codebase team monorepo service app library package")
_EMPTY = (
    _NOT_A_SUBJECT | _DETERMINERS | _FILLERS | _set("we use keep go be instead never always want need please NUMBER")
)
_LASTING_ING = _set("using going sticking switching moving keeping dropping migrating missing string nothing")
_UNITS = _set(
    "s ms sec secs second seconds min mins minute minutes h hour hours day days week weeks month months year years "
    "kb mb gb tb kib mib gib bytes chars characters percent requests rps retries attempts spaces px utc"
)
_LIMITS = _set("timeout limit port version maximum minimum max default ttl size quota budget capped limited retention")
_NOT_GENERAL = _set(
    "asks_for_information asks_you asks_us wonders hedge own_doings about_you points_back pleasantry supposes "
    "task_wish question_mark past in_progress for_the_moment trouble work_in_hand deixis introduces now"
)
_NOT_GENERAL = frozenset(name.replace("_", " ") for name in _NOT_GENERAL)
_RULES = frozenset(
    {"always or never", "must", "should", "prohibition", "preference", "decided", "from now on", "choice"}
)
_TAG_QUESTION = re.compile(r"\b(?:right|correct|or|no|yeah|ok)\s?\?++$")


@dataclass(slots=True)
class _Node:
    cues: list[tuple[str, int]] = field(default_factory=list)  # A feature, and how many ^ hold its phrase.
    idiom: str = ""
    after: dict[str, "_Node"] = field(default_factory=dict)


def features(sentence: str) -> set[str]:
    """The names of everything that the model notices in one sentence."""
    words = _words(sentence)
    first = next((index for index, word in enumerate(words) if word not in _FILLERS), len(words))
    cues = _cues(words, first)
    body = [word for word in words[first:] if word != _BREAK]
    found = set(cues) | _shape(sentence, body) | _grammar(words[first:])
    if "states what is" in found and cues.get("chore") == first and words[first + 1] not in _PRESENT:
        # "Pull requests need ..." opens with a noun, "Update docs and push" with a verb.
        found.discard("chore" if not _PRESENT.isdisjoint(body[2:4]) else "states what is")
    elif cues.get("edit") == first and "states what is" in found:
        found.discard("edit" if not _PRESENT.isdisjoint(body[1:4]) else "states what is")
    if words[first - 1 : first] == ["no"] and len(body) > 2 and body[1] in ("in", "on", "for", "without"):
        found.add("prohibition")  # "No emojis in commit messages."
    if found & {"asks for information", "wonders"} and "question mark" in found:
        found -= _RULES | {"we do not", "we do", "should not", "states what is"}  # Asked about, not laid down.
    if len(body) >= 3 and "bare" not in found:
        found |= _timeless(found, cues, words, first)
    if found & {"timeless statement", "timeless rule"}:
        found.discard("under six words")
    return found


def _timeless(found: set[str], cues: dict[str, int], words: list[str], first: int) -> set[str]:
    """Where nothing ties a sentence to this moment, its grammar can be taken at its word."""
    states = bool(found & {"states what is", "we do"}) and "chore" not in found
    if ties := found & _NOT_GENERAL:
        clause_end = words.index(_BREAK, first) if _BREAK in words[first:] else len(words)
        rules = any(cues.get(name, clause_end) < clause_end for name in _RULES)
        later = all(cues.get(name, -1) > clause_end for name in ties)
        return {"timeless opening"} if later and clause_end - first >= 3 and (states or rules) else set()
    return ({"timeless statement"} if states else set()) | ({"timeless rule"} if found & _RULES else set())


def _words(sentence: str) -> list[str]:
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
            if (unit := token.lstrip("0123456789.-")) in _UNITS:
                words.append(unit)
        elif token.startswith(("http://", "https://")):
            words.append("URL")
        elif ending := next((ending for ending in _ENDINGS if token.endswith(ending)), None):
            words += (token.removesuffix(ending), _ENDINGS[ending])
        else:
            words.append(token.strip("_") if token[0].isalpha() or token[0] == "_" else _BREAK)
    return words


def _cues(words: list[str], first: int) -> dict[str, int]:
    """Each cue that is present, with the place of its first phrase."""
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
    return before in _JOINERS or before == "lets" or (index > 1 and (words[index - 2], before) in _BEFORE_A_VERB)


def _shape(sentence: str, body: list[str]) -> set[str]:
    end = sentence.rstrip(" *_)\"'")
    shape = {
        "bare": len(body) < 2 or _EMPTY.issuperset(body),
        "under three words": len(body) < 3,
        "under six words": len(body) < 6,
        "over twelve words": len(body) > 12,
        "over forty words": len(body) > 40,
        "question mark": end.endswith("?"),
        "tag question": bool(_TAG_QUESTION.search(end[-12:])),
        "introduces": end.endswith(":"),
        "quotes wording": "QUOTE" in body,
        "names code": "CODE" in body,
        "quantity": "NUMBER" in body and not (_UNITS.isdisjoint(body) and _LIMITS.isdisjoint(body)),
    }
    return {name for name, holds in shape.items() if holds}


def _grammar(words: list[str]) -> set[str]:
    found = set()
    for index, (word, after) in enumerate(itertools.pairwise(words)):
        if word in ("is", "are", "am") and after.endswith("ing") and after not in _LASTING_ING:
            found.add("in progress")
        elif word == "we" and after not in _NOT_AFTER_WE and not after.endswith("ed"):
            if index == 0 or words[index - 1] in _JOINERS or words[index - 1] in ("repo", "project", "that", "why"):
                found.add("we do")
    if words[:1] == ["this"] and words[1:2] and words[1] in _THIS_PROJECT:
        words = words[1:]
    if words and words[0] not in _NOT_A_SUBJECT and words[0] != "we" and _has_present_verb(words):
        found.add("states what is")
    return found


def _has_present_verb(words: list[str]) -> bool:
    """Whether a short subject is followed by a verb in the simple present, going by endings and small words."""
    for index in range(1, min(len(words) - 1, 8)):
        word, before = words[index], words[index - 1]
        if word in (_BREAK, "i", "you", "we", "it", "that", "if"):
            return False
        if before in _DETERMINERS:
            continue
        if word in _PRESENT or word in ("always", "never", "only"):
            return True
        third_person = word.endswith("s") and not word.endswith(("ss", "us", "is", "'s")) and word not in ("was", "as")
        plural_subject = before.endswith("s") and not word.endswith(("ed", "ing")) and word not in _NOT_A_SUBJECT
        if (third_person and len(word) > 3) or (plural_subject and word not in _DETERMINERS and word.isalpha()):
            return True
    return False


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
