"""Whether two statements say the same. Strict, since a pack drops one of two duplicates."""

from compound_memory.core.claims.choices import PROJECT_WIDE
from compound_memory.core.claims.statement import Statement, Term

# Function words that change the meaning, so both statements must have them or neither.
_TELLING = frozenset(("past", "or", "need", "only", "prefer", "refusal"))
_PERSONS = frozenset(("speaker", "hearer"))
_DIRECTED = frozenset(("to", "from", "than", "per", "by"))


def same(a: Statement, b: Statement) -> bool:
    if a.topics != b.topics or len(a.terms) != len(b.terms) or _rejections(a) != _rejections(b):
        return False
    if not a.terms:
        return a.shape == b.shape
    if len(a.terms) == 1 and a.terms[0].word == b.terms[0].word and _only_chooses(a) and _only_chooses(b):
        return a.force == b.force and a.terms[0].sign == b.terms[0].sign and a.terms[0].bound == b.terms[0].bound
    if _telling_marks(a) != _telling_marks(b) or a.denied_after != b.denied_after:
        return False
    ours, theirs = a.marks & _PERSONS, b.marks & _PERSONS
    if ours and theirs and (ours != theirs or (len(ours) > 1 and a.shape != b.shape)):
        return False
    left, right = sorted(a.terms, key=_topic), sorted(b.terms, key=_topic)
    if not all(map(_same_part, left, right)):
        return False
    opposed = [(x, y) for x, y in zip(left, right, strict=True) if x.sign != y.sign]
    if any(x.word != y.word for x, y in zip(left, right, strict=True) if x.sign == y.sign):
        return False
    if opposed:
        if len(opposed) > 1 or {a.force, b.force} != {"yes", "no"} or not _denial_cancels(a, b, *opposed[0]):
            return False
    elif a.force != b.force:
        return False
    return _same_order(a, b)


def _topic(term: Term) -> str:
    return term.topic


def _only_chooses(statement: Statement) -> bool:
    """Whether it is a bare "use X", in which "only" and "prefer" add nothing worth keeping twice."""
    term = statement.terms[0]
    if term.clause or not statement.marks.isdisjoint(("past", "enable", "disable", "refusal")):
        return False
    return term.slot in PROJECT_WIDE or (not term.role and not statement.marks.isdisjoint(("use", "prefer")))


def _telling_marks(statement: Statement) -> set[str]:
    marks = statement.marks & _TELLING
    if "enable" in statement.marks or "disable" in statement.marks:
        marks.add("enable")
    if "use" in statement.marks and not statement.slots:
        marks.add("use")
    if "only" in marks:
        marks.update(term.topic for term in statement.terms if term.previous == "only")
    return marks


def _rejections(statement: Statement) -> set[str]:
    """What it rules out, beyond the rivals that its choice rules out anyway."""
    return {
        term.word
        for term in statement.rejected
        if not (term.token.slot in PROJECT_WIDE and term.token.slot in statement.slots)
    }


def _same_part(x: Term, y: Term) -> bool:
    if x.topic != y.topic or x.clause != y.clause or x.bound != y.bound:
        return False
    if x.role == y.role:
        return True
    if x.role in _DIRECTED or y.role in _DIRECTED:
        return False
    return not x.role or not y.role or "of" in (x.role, y.role) or bool(x.slot and x.token.kind == "choice")


def _denial_cancels(a: Statement, b: Statement, x: Term, y: Term) -> bool:
    """What is not private is public, but "do not delete unused files" is not "delete used files"."""
    denied, term = (a, x) if a.force == "no" else (b, y)
    if term.subject or term.clause or not term.token.either_or or not (x.token.either_or or y.token.either_or):
        return False
    return denied.ends_phrase(term)


def _same_order(a: Statement, b: Statement) -> bool:
    """Whether two statements have the same order. A phrase may move, but two things may not trade places."""
    left, right = [term.topic for term in a.terms], [term.topic for term in b.terms]
    if left == right:
        return True
    if len(a.topics) != len(left):
        left, right = _numbered(a), _numbered(b)
        if set(left) != set(right):
            return False
    if a.shape == b.shape and not (a.shape == ". be ." and a.slots):
        return False
    if "and" in a.marks or "or" in a.marks:
        return _main_first(a) == _main_first(b)
    # Trading places around a third term leaves three in reverse order; moving a phrase never does.
    highest = second = -1
    places = {topic: place for place, topic in enumerate(right)}
    for place in map(places.__getitem__, left):
        if place > highest:
            highest = place
        elif place > second:
            second = place
        else:
            return False
    return True


def _numbered(statement: Statement) -> list[str]:
    """Tell repeats of a word apart by the clause and role that each has."""
    return [f"{term.topic} {term.clause} {term.role}" for term in statement.terms]


def _main_first(statement: Statement) -> list[str]:
    return [term.topic for term in sorted(statement.terms, key=lambda term: (term.clause, term.role))]
