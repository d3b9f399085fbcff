"""Whether two statements are about the same thing, judged by the words that only one of them has."""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from compound_memory.core.claims.statement import Statement, Term
from compound_memory.core.claims.vocabulary import MEASURES, SCOPE_WORDS, VERBS, topic_set

# How many claims have a word. A word that a crowd of them share is no sign of a common subject.
Spread = Callable[[str], int]
CROWD = 6

LIGHT_VERBS = topic_set("run go come make set stay work done contain handle give")
# Words too general to tell one subject from another.
VAGUE = LIGHT_VERBS | topic_set("""
    it them they this these those there same new whole entire default value time standard official service system
    enough total instead then first morning evening plain regular current usual normal actual thing way column data
    record item file anything everything something even again already off up down out code tool project own
    between about around among other next anyone anybody themselves itself alone else e.g i.e etc
""")
GENERIC = (
    VAGUE
    | MEASURES
    | SCOPE_WORDS
    | topic_set("store write user take send create change number name day week month year")
)


class Sign(IntEnum):
    """How far the point of difference is itself a sign of a common subject."""

    NONE = 0  # two unknown names
    SOME = 1  # a denial; two amounts of one kind
    STRONG = 2  # two weekdays, two owners, two rival tools


class Leftovers(NamedTuple):
    shared: frozenset[str]
    left: list[Term]
    right: list[Term]


def leftovers(a: Statement, b: Statement, disputed: list[Term]) -> Leftovers:
    """Sort the terms, the disputed ones aside, into those shared and those that only one side has."""
    aside = set(map(id, disputed))
    ours = [term for term in a.terms if id(term) not in aside]
    theirs = [term for term in b.terms if id(term) not in aside]
    return Leftovers(
        frozenset([term.topic for term in ours]).intersection([term.topic for term in theirs]),
        [term for term in ours if term.topic not in b.topics],
        [term for term in theirs if term.topic not in a.topics],
    )


def same_subject(a: Statement, b: Statement, rest: Leftovers, sign: Sign, spread: Spread) -> bool:
    if not rest.left and not rest.right:
        return not (_renames_subject(a, b) and _are_alike(a, b))
    if any(map(_limits_scope, rest.left + rest.right)) or _have_own_nouns(a, b):
        return False
    if any(term.subject for term in rest.left + rest.right) and _renames_subject(a, b) and _are_alike(a, b):
        return False
    left, right = ([term for term in side if not _adds_nothing(term)] for side in (rest.left, rest.right))
    if left and right and _are_contrasted(a, b, Leftovers(rest.shared, left, right)):
        return False
    left = [term for term in left if term.topic not in VAGUE]
    right = [term for term in right if term.topic not in VAGUE]
    shared = len(rest.shared - VAGUE)
    if not left and not right:
        return shared > 0
    if not left or not right:
        longer, extra = (a, left) if left else (b, right)
        if _is_special_case(longer, extra, rest.shared, alike=_are_alike(a, b)):
            return False
        if len(extra) <= shared + sign and shared + sign > 1 and rest.shared - GENERIC:
            return True
    if sign == Sign.NONE or differ_in_measure(left, right):
        return False
    return _is_rewording(left, right, rest.shared, sign, spread)


def _is_rewording(left: list[Term], right: list[Term], shared: frozenset[str], sign: Sign, spread: Spread) -> bool:
    """Whether two sides that each have words left over share enough telling ones to be about one thing."""
    telling = [topic for topic in shared - GENERIC if "=" not in topic or topic.startswith("choice:")]
    weight = len(shared - VAGUE) + sign
    if not telling or weight < 3 or min(len(left), len(right)) > weight or len(left) + len(right) > 2 * weight + 1:
        return False
    return len(shared - VAGUE) > 2 or any(spread(topic) <= CROWD for topic in telling)


def _have_own_nouns(a: Statement, b: Statement) -> bool:
    """Whether they are built alike and each opens with a word the other lacks: "arrow keys", "shifted arrows"."""
    if _build(a) != _build(b):
        return False
    openings = [
        {term.word for term in one.terms if term.phrase == one.terms[0].phrase and not term.slot} - VERBS - VAGUE
        for one in (a, b)
    ]
    words = [{term.word for term in one.terms} for one in (a, b)]
    return bool(openings[0] - words[1]) and bool(openings[1] - words[0])


def _renames_subject(a: Statement, b: Statement) -> bool:
    """Whether claims worded alike name another subject: "client" for "user" is a choice, not a rewording."""
    words = {term.topic: term.word for term in a.terms if term.sign > 0}
    renamed = [term for term in b.terms if term.sign > 0 and words.get(term.topic, term.word) != term.word]
    return any(term.subject or (term.role and term.token.kind == "word") for term in renamed)


def _adds_nothing(term: Term) -> bool:
    """Whether a term is only a light verb, or a further value."""
    if term.topic in LIGHT_VERBS or term.token.text in ("go out", "goes out"):
        return True
    return bool(term.slot) and term.token.kind == "value" and not term.subject


def _limits_scope(term: Term) -> bool:
    """Whether a term makes its claim a special case: an environment, an exception or an identifier."""
    if term.word in SCOPE_WORDS or term.clause in ("unless", "until"):
        return True
    return not term.slot and (term.token.code or term.token.kind == "value")


def measures_other_things(a: Statement, b: Statement, rest: Leftovers) -> bool:
    """Whether two quantities have one word in common, and it is only what they count or is narrowed on one side."""
    shared = rest.shared - VAGUE
    sides = [[term for term in side if term.topic not in VAGUE] for side in (rest.left, rest.right)]
    if len(shared) != 1 or not all(sides):
        return False
    anchors = [next(term for term in one.terms if term.topic in shared) for one in (a, b)]
    if all(anchor.previous == "value" for anchor in anchors):
        return all(any(term.subject for term in side) for side in sides)
    return any(
        ("before", anchor.topic) in places(one, side, shared).beside
        for one, side, anchor in zip((a, b), sides, anchors, strict=True)
    )


def differ_in_measure(left: list[Term], right: list[Term]) -> bool:
    return any(term.topic in MEASURES for term in left) and any(term.topic in MEASURES for term in right)


def _are_alike(a: Statement, b: Statement) -> bool:
    """Whether they are built the same way, so that a difference in words is meant."""
    ours, theirs = (_build(one) for one in (a, b))
    shorter, longer = sorted((ours, theirs), key=len)
    return shorter == longer or (shorter in longer and (shorter != "." or a.terms[0].topic == b.terms[0].topic))


def _build(statement: Statement) -> str:
    return statement.shape.replace("must ", "").replace("not ", "").replace(". .", ".")


def qualifies(statement: Statement, rest: list[Term], shared: frozenset[str]) -> bool:
    """Whether a leftover stands in one phrase with a shared word, as "retry" does in "retry timeout"."""
    phrases = {term.phrase for term in statement.terms if term.topic in shared}
    return any(term.phrase in phrases and term.token.kind != "value" for term in rest)


def _is_special_case(statement: Statement, extra: list[Term], shared: frozenset[str], *, alike: bool) -> bool:
    conditional = not any(term.clause and term.slot for term in statement.terms)
    if any(
        (term.clause == "if" and conditional) or (term.role == "for" and alike and not term.clause) for term in extra
    ):
        return True
    objects = [term for term in extra if term.previous == "word" and not (term.subject or term.role or term.clause)]
    if alike and any(term.token.text.endswith("s") and term.word not in VERBS for term in objects):
        return True  # "exposes metrics on 9090" is not about where it listens
    nouns = [term for term in extra if term.subject or term.word not in VERBS or not statement.ends_phrase(term)]
    return (alike or len(shared) < 2) and qualifies(statement, nouns, shared)


def _are_contrasted(a: Statement, b: Statement, rest: Leftovers) -> bool:
    """Whether each side has its own word in the same place: "the read timeout", "the write timeout"."""
    ours, theirs = places(a, rest.left, rest.shared), places(b, rest.right, rest.shared)
    if not ours.beside.isdisjoint(theirs.beside):
        return True
    if _are_alike(a, b):
        return not ours.gaps.isdisjoint(theirs.gaps)
    return (
        any("choice:" not in topic for topic in rest.shared)
        and ours.gaps == theirs.gaps
        and len(rest.left) + len(rest.right) <= 4
    )


class Places(NamedTuple):
    beside: set[tuple[str, str]]  # next to a shared word, or in a condition
    gaps: set[tuple[str, str]]  # between two shared words


def places(statement: Statement, rest: list[Term], shared: frozenset[str]) -> Places:
    own = set(map(id, rest))
    found = Places(set(), set())
    anchor, pending = "start", False
    before: Term | None = None
    for term in statement.terms:
        adjacent = before is not None and before.phrase == term.phrase
        if id(term) in own:
            pending = True
            if term.clause:
                found.beside.add(("condition", term.clause))
            elif term.role in ("for", "in") and not term.slot:
                found.gaps.add(("scope", ""))
            if adjacent and before and before.topic in shared:
                found.beside.add(("after", before.topic))
        elif term.topic in shared or term.slot:
            name = term.topic if term.topic in shared else "value"
            if pending:
                found.gaps.add((anchor, name))
            if adjacent and id(before) in own and name != "value":
                found.beside.add(("before", name))
            anchor, pending = name, False
        before = term
    if pending:
        found.gaps.add((anchor, "end"))
    return found
