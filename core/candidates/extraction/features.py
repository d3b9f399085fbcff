"""Turns a sentence into the named features that the statement model weighs."""

import itertools
import re

from compound_memory.core.candidates.extraction.cues import BREAK, JOINERS, UNITS, cues_in, words_of


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _names(*lists: str) -> frozenset[str]:
    return frozenset(name for names in lists for name in names.split(", "))


_FILLERS = _set(
    ", ok okay so yeah yes yep and but also oh ah hmm well btw then please just like sure cool actually no nope"
)
_NOT_A_SUBJECT = _set(
    "i you it this that these those they there here he she what why how where which who when if is are do does did can "
    "could would will should lets not to for in on at with like now maybe same both thanks sorry something one as my "
    "your was were has have here after before while looks seems sounds let"
)
_PRESENT = _set("is are has have does do can must should need use go live run require get come belong expire take stay")
_DETERMINERS = _set(
    "the a an our all every each any no some of for to in on with and or new two more other these those"
)
_DEFINITE = _set("the a an this that these those it them my your")
_NOT_AFTER_WE = _set(
    "should could would can will need did had were was just might may want also still got caught found saw ran must now"
)
_THIS_PROJECT = _set("repo repository project codebase team monorepo service app library package")
_EMPTY = (
    _NOT_A_SUBJECT | _DETERMINERS | _FILLERS | _set("we use keep go be instead never always want need please NUMBER")
)
_LASTING_ING = _set("using going sticking switching moving keeping dropping migrating missing string nothing")
_LIMITS = _set("timeout limit port version maximum minimum max default ttl size quota budget capped limited retention")

# The features that tie a sentence to this moment, and those that lay something down.
_NOT_GENERAL = _names(
    "asks for information, asks you, asks us, wonders, hedge, own doings, about you, points back, pleasantry, supposes",
    "task wish, question mark, past, in progress, for the moment, trouble, work in hand, deixis, introduces, now",
)
_RULES = _names(
    "always or never, must, should, should not, prohibition, preference, decided, from now on, standing order, choice"
)

_CODE_NAME = re.compile(r"`|[a-z][A-Z_]|\s--[a-z]|\bv\d")
_TAG_QUESTION = re.compile(r"\b(?:right|correct|or|no|yeah|ok)\s?\?++$")


def features(sentence: str) -> set[str]:
    """The names of everything that the model notices in one sentence."""
    words = words_of(sentence)
    first = next((index for index, word in enumerate(words) if word not in _FILLERS), len(words))
    cues = cues_in(words, first)
    body = [word for word in words[first:] if word != BREAK]
    found = set(cues) | _shape(sentence, body) | _grammar(words[first:])
    if first in (cues.get("chore"), cues.get("edit")) and body[1:2] not in (["is"], ["are"], ["must"], ["should"]):
        found.discard("states what is")
        if _is_standing_order(found, body):
            found = found - {"chore", "edit", "work in hand"} | {"standing order"}
    if words[first - 1 : first] == ["no"] and len(body) > 2 and body[1] in ("in", "on", "for", "without"):
        found.add("prohibition")  # "No emojis in commit messages."
    if (found & {"asks for information", "wonders"} and "question mark" in found) or "tag question" in found:
        found -= _RULES | {"we do not", "we do", "states what is"}  # Asked about, not laid down.
    if "bare" not in found and (len(body) >= 3 or body[0] in ("use", "avoid", "prefer")):
        found |= _timeless(found, cues, words, first)
    if found & {"timeless statement", "timeless rule"}:
        found -= {"under six words", "under three words"}
    return found


def _is_standing_order(found: set[str], body: list[str]) -> bool:
    """Whether an order is for every occasion: "Lint before you push", "Put shared types in lib"."""
    if "order of steps" in found or ("every" in body and "chore" not in found):
        return True
    about_a_kind = any(word.endswith("s") for word in body[1:3]) and _DEFINITE.isdisjoint(body)
    return body[0] in ("put", "write") and about_a_kind and not {"in", "under", "with", "as"}.isdisjoint(body)


def _timeless(found: set[str], cues: dict[str, int], words: list[str], first: int) -> set[str]:
    """Where nothing ties a sentence to this moment, its grammar can be taken at its word."""
    states = bool(found & {"states what is", "we do"}) and "chore" not in found
    if ties := found & _NOT_GENERAL:
        clause_end = words.index(BREAK, first) if BREAK in words[first:] else len(words)
        rules = any(cues.get(name, clause_end) < clause_end for name in _RULES)
        later = all(cues.get(name, -1) > clause_end for name in ties)
        return {"timeless opening"} if later and clause_end - first >= 3 and (states or rules) else set()
    return ({"timeless statement"} if states else set()) | ({"timeless rule"} if found & _RULES else set())


def _shape(sentence: str, body: list[str]) -> set[str]:
    end = sentence.rstrip(" *_)\"'")
    shape = {
        "bare": len(body) < 2 or _EMPTY.issuperset(body),
        "under three words": len(body) < 3,
        "under six words": len(body) < 6,
        "over twelve words": len(body) > 12,
        "over thirty words": len(body) > 30,
        "question mark": end.endswith("?"),
        "aside": sentence.startswith("("),
        "tag question": bool(_TAG_QUESTION.search(end[-12:])),
        "introduces": end.endswith(":"),
        "quotes wording": "QUOTE" in body,
        "names code": bool(_CODE_NAME.search(sentence)),
        "quantity": "NUMBER" in body and not (UNITS.isdisjoint(body) and _LIMITS.isdisjoint(body)),
    }
    return {name for name, holds in shape.items() if holds}


def _grammar(words: list[str]) -> set[str]:
    found = set()
    for index, (word, after) in enumerate(itertools.pairwise(words)):
        if word in ("is", "are", "am") and after.endswith("ing") and after not in _LASTING_ING:
            found.add("in progress")
        elif word == "we" and after not in _NOT_AFTER_WE and not after.endswith("ed") and _is_main(words, index):
            found.add("we do")
    if words[:1] == ["this"] and words[1:2] and words[1] in _THIS_PROJECT:
        words = words[1:]
    if words and words[0] not in _NOT_A_SUBJECT and words[0] != "we" and _has_present_verb(words):
        found.add("states what is")
    return found


def _is_main(words: list[str], index: int) -> bool:
    """Whether the subject at `index` is that of a statement, and not of a condition or a question."""
    if index == 0 or (words[0] in ("if", "when") and index > 2):
        return True
    return words[index - 1] in JOINERS or words[index - 1] in ("repo", "project", "that", "why")


def _has_present_verb(words: list[str]) -> bool:
    """Whether a short subject is followed by a verb in the simple present, going by endings and small words."""
    for index in range(1, min(len(words) - 1, 8)):
        word, before = words[index], words[index - 1]
        if word in (BREAK, "i", "you", "we", "it", "that", "if"):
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
