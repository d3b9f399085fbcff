"""Whether two statements are about the same thing, judged by the words that only one of them has."""

from typing import NamedTuple

from compound_memory.core.text.claims.choices import SCOPES
from compound_memory.core.text.claims.statement import Statement, Term
from compound_memory.core.text.claims.vocabulary import MEASURES, VERBS, stem

_SCOPES = frozenset(map(stem, SCOPES))
# Words too general to tell one subject from another.
_VAGUE = frozenset(
    map(
        stem,
        [
            "run",
            "go",
            "come",
            "make",
            "set",
            "it",
            "them",
            "this",
            "these",
            "those",
            "there",
            "same",
            "new",
            "whole",
            "entire",
            "default",
            "value",
            "time",
            "standard",
            "official",
            "main",
            "service",
            "system",
            "enough",
            "total",
            "instead",
            "then",
            "first",
            "every",
            "morning",
            "evening",
            "plain",
            "regular",
            "stay",
            "put",
            "work",
            "get",
            "long",
            "current",
            "usual",
            "normal",
            "actual",
            "own",
            "across",
            "thing",
            "way",
            "column",
            "field",
            "data",
            "entry",
            "record",
            "item",
            "hold",
            "contain",
        ],
    )
)


class Leftovers(NamedTuple):
    shared: frozenset[str]
    left: list[Term]
    right: list[Term]
    narrowed_left: bool  # a leftover qualifies a shared word, as "retry" does in "retry timeout"
    narrowed_right: bool


def leftovers(a: Statement, b: Statement, disputed: list[Term]) -> Leftovers:
    """Sort the terms, the disputed ones aside, into those shared and those that only one side has."""
    aside = set(map(id, disputed))
    shared = frozenset([term.topic for term in a.terms if term.topic in b.topics and id(term) not in aside])
    shared &= {term.topic for term in b.terms if id(term) not in aside}
    left = [term for term in a.terms if term.topic not in b.topics and id(term) not in aside]
    right = [term for term in b.terms if term.topic not in a.topics and id(term) not in aside]
    return Leftovers(shared, left, right, _narrows(a, left, shared), _narrows(b, right, shared))


def _narrows(statement: Statement, rest: list[Term], shared: frozenset[str]) -> bool:
    phrases = {term.phrase for term in statement.terms if term.topic in shared}
    return any(term.phrase in phrases and term.topic not in _VAGUE and term.token.kind != "value" for term in rest)


def same_subject(a: Statement, b: Statement, rest: Leftovers, *, support: int) -> bool:
    """`support` is 1 where the point of difference is itself a sign of a common subject, such as two weekdays."""
    if any(map(_limits_scope, rest.left)) or any(map(_limits_scope, rest.right)):
        return False
    if rest.left and rest.right and _are_contrasted(a, b, rest):
        return False
    left = [term for term in rest.left if _is_telling(term)]
    right = [term for term in rest.right if _is_telling(term)]
    shared = len(rest.shared - _VAGUE)
    if not left and not right:
        return True
    if not left or not right:
        if _narrows_subject(a if left else b, left or right, rest.shared):
            return False
        return len(left or right) <= shared + support and shared + support > 1
    if any(term.topic in MEASURES for term in left) and any(term.topic in MEASURES for term in right):
        return False
    return (
        shared >= 2 and shared + support > min(len(left), len(right)) and len(left) + len(right) <= 2 * shared + support
    )


def _is_telling(term: Term) -> bool:
    return term.topic not in _VAGUE and term.word not in _VAGUE and not (term.slot and term.token.kind == "value")


def _limits_scope(term: Term) -> bool:
    """An environment, a condition or an identifier on one side makes it a special case."""
    if term.word in _SCOPES or term.clause in ("if", "unless", "until"):
        return True
    return not term.slot and (term.token.code or term.token.kind == "value")


def _narrows_subject(statement: Statement, rest: list[Term], shared: frozenset[str]) -> bool:
    phrases = {term.phrase for term in statement.terms if term.topic in shared}
    return any(
        (term.phrase in phrases and (term.subject or term.word not in VERBS)) or term.role == "for" for term in rest
    )


def _are_contrasted(a: Statement, b: Statement, rest: Leftovers) -> bool:
    """Whether each side has its own word in the same place: "the read timeout", "the write timeout"."""
    return not _places(a, rest.left, rest.shared).isdisjoint(_places(b, rest.right, rest.shared))


def _places(statement: Statement, rest: list[Term], shared: frozenset[str]) -> set[tuple[str, str]]:
    own = set(map(id, rest))
    places: set[tuple[str, str]] = set()
    terms = statement.terms
    anchor, pending = "^", False
    for position, term in enumerate(terms):
        if id(term) not in own:
            name = term.topic if term.topic in shared else "disputed"
            if pending:
                places.add((anchor, name))
                if terms[position - 1].phrase == term.phrase:
                    places.add(("qualifies", name))
            anchor, pending = name, False
            continue
        pending = True
        if term.clause:
            places.add(("clause", ""))
        elif term.role in ("for", "in") and not term.slot:
            places.add(("role", "for"))
        if position and id(terms[position - 1]) not in own and terms[position - 1].phrase == term.phrase:
            places.add(("follows", anchor))
    if pending:
        places.add((anchor, "$"))
    return places
