"""Whether two statements cannot both hold: they differ on a point, and are about the same thing."""

from compound_memory.core.text.claims.choices import PROJECT_WIDE
from compound_memory.core.text.claims.rivals import rival_values
from compound_memory.core.text.claims.statement import Statement, Term
from compound_memory.core.text.claims.subjects import Leftovers, leftovers, same_subject

_OPPOSED_FORCES = ({"yes", "no"}, {"may", "no"}, {"yes", "optional"})
_ASSERTING = ("yes", "may")


def conflict(a: Statement, b: Statement) -> bool:
    if a.labels != b.labels or _is_history(a) != _is_history(b):
        return False
    if _rejects(a, b) or _rejects(b, a):
        return True
    signs = {term.topic: term for term in b.terms}
    opposed = [(x, signs[x.topic]) for x in a.terms if x.topic in signs and x.sign != signs[x.topic].sign]
    if opposed:
        return len(opposed) == 1 and _opposites_conflict(a, b, *opposed[0])
    if {a.force, b.force} in _OPPOSED_FORCES:
        return _denies(a, b) if b.force in _ASSERTING else _denies(b, a)
    if a.force not in _ASSERTING or b.force not in _ASSERTING:
        return False
    if rivals := rival_values(a, b):
        return _values_conflict(a, b, rivals)
    return _excludes(a, b) or _reverses_order(a, b)


def _is_history(statement: Statement) -> bool:
    return "past" in statement.marks and "change" not in statement.marks


def _rejects(a: Statement, b: Statement) -> bool:
    """Whether `b` picks the Y of `a`'s "X instead of Y"."""
    if not a.rejected or a.force not in _ASSERTING or b.force != "yes":
        return False
    rejected = {(term.topic, term.sign) for term in a.rejected if term.topic not in a.topics or term.sign < 0}
    picked = [term for term in b.terms if (term.topic, term.sign) in rejected and not term.clause]
    values = {term.word for term in a.rejected if term.token.kind != "word"}
    picked += [term for term in b.terms if term.word in values and term.topic not in a.topics and term not in picked]
    if not picked or (len(picked) * 2 < len(rejected) and not any(term.token.name for term in picked)):
        return False
    # What `a` picks stands just before the rejection, or just after its verb.
    role = picked[0].role
    own = [term for term in a.terms if term.topic not in b.topics]
    chosen = [term for term in own if term.slot or term.previous in ("use", "prefer")] or own[-1:]
    if not chosen:
        return False
    phrases = {term.phrase for term in chosen}
    rest = leftovers(a, b, [*picked, *(term for term in own if term.phrase in phrases)])
    if not rest.shared:
        return not rest.right and not role and not any(term.clause for term in rest.left)
    return same_subject(a, b, rest, support=1)


def _opposites_conflict(a: Statement, b: Statement, x: Term, y: Term) -> bool:
    if x.subject or y.subject or x.clause or y.clause or a.force != b.force:
        return False
    if a.force != "yes" and not (x.token.either_or or y.token.either_or):
        return False
    if not (_is_predicate(a, x) and _is_predicate(b, y)) or _differ_in_values(a, b):
        return False
    rest = leftovers(a, b, [x, y])
    return bool(rest.shared) and same_subject(a, b, rest, support=0)


def _is_predicate(statement: Statement, term: Term) -> bool:
    """ "Use absolute imports" picks a side; "delete unused files" only says which files."""
    following = statement.terms[statement.terms.index(term) + 1 :][:1]
    if not following or following[0].phrase != term.phrase:
        return True
    return term.previous in ("use", "prefer", "be", "without", "have", "") or term.role in ("in", "with", "as")


def _differ_in_values(a: Statement, b: Statement) -> bool:
    return all(
        any(term.token.kind != "word" and term.topic not in other.topics for term in one.terms)
        for one, other in ((a, b), (b, a))
    )


def _denies(denial: Statement, claim: Statement) -> bool:
    """A denial covers the narrower claims under it, while a narrower denial is only an exception."""
    rest = leftovers(denial, claim, [])
    if not rest.shared or _swaps_roles(denial, claim):
        return False
    if not rest.left and not rest.right:
        return _verbs(denial) == _verbs(claim) or len(rest.shared) > 1 or bool(denial.slots)
    if any(term.token.kind != "word" or (term.token.name and term is not denial.terms[0]) for term in rest.left):
        return False
    if not rest.left and len(rest.shared) == 1:
        picked = next(term for term in claim.terms if term.topic in rest.shared)
        chooses = picked.previous in ("use", "prefer") or bool(picked.slot and not picked.subject)
        return chooses and _verbs(denial) <= {"use"} and len(rest.right) <= 3 and not rest.narrowed_right
    if rest.left and (not rest.right or rest.narrowed_left or any(term.role or term.clause for term in rest.left)):
        return False
    return len(rest.shared) > len(rest.left) and same_subject(denial, claim, rest, support=0)


def _verbs(statement: Statement) -> set[str]:
    return statement.marks & {"use", "need", "have"}


def _swaps_roles(a: Statement, b: Statement) -> bool:
    """ "A calls B" sits well with "B never calls A", and "before X" with "never after X"."""
    others = {term.topic: term for term in b.terms}
    pairs = [(term, others[term.topic]) for term in a.terms if term.topic in others]
    if len(a.topics) == len(a.terms) and any(
        (x.clause != y.clause and x.clause and y.clause) or {x.role, y.role} == {"from", "to"} for x, y in pairs
    ):
        return True
    if any(x.subject and not y.subject for x, y in pairs) and any(y.subject and not x.subject for x, y in pairs):
        return True
    return any(x.role == "to" and not y.role for x, y in pairs) and any(y.role == "to" and not x.role for x, y in pairs)


def _values_conflict(a: Statement, b: Statement, rivals: list[tuple[list[Term], list[Term]]]) -> bool:
    rest = leftovers(a, b, [term for sides in rivals for side in sides for term in side])
    slots = {term.slot for sides in rivals for side in sides for term in side}
    if _swaps_roles(a, b) and not any(term.subject for sides in rivals for side in sides for term in side):
        return False
    if not rest.shared:
        return _is_project_wide(slots, rest)
    if not slots.isdisjoint(("name", "path", "number")) and rest.left and rest.right:
        return same_subject(a, b, rest, support=0)
    return same_subject(a, b, rest, support=1)


def _is_project_wide(slots: set[str], rest: Leftovers) -> bool:
    return not rest.left and not rest.right and (slots <= PROJECT_WIDE.keys() or slots == {"port"})


def _excludes(a: Statement, b: Statement) -> bool:
    """Whether "only X" meets the same claim made of Y."""
    if "only" not in a.marks and "only" not in b.marks:
        return False
    rest = leftovers(a, b, [])
    if len(rest.shared) < 2 or not rest.left or not rest.right:
        return False
    if any(len({term.phrase for term in side}) > 1 for side in (rest.left, rest.right)):
        return False
    x, y = rest.left[0], rest.right[0]
    if (x.subject, x.role, x.clause) != (y.subject, y.role, y.clause) or x.clause:
        return False
    return _is_restricted(a, x) or _is_restricted(b, y)


def _is_restricted(statement: Statement, term: Term) -> bool:
    if "only" not in statement.marks:
        return False
    if term.previous == "only":
        return True
    last = statement.terms[-1].phrase == term.phrase
    return last and not term.subject and not statement.shape.startswith("only . ") and term.role != "for"


def _reverses_order(a: Statement, b: Statement) -> bool:
    """ "X before Y" against "X after Y" or "Y before X"."""
    if a.topics != b.topics:
        return False
    left, right = _sequence(a), _sequence(b)
    return left is not None and right is not None and bool(left[0] - right[0]) and bool(left[1] - right[1])


def _sequence(statement: Statement) -> tuple[set[str], set[str]] | None:
    clauses = {term.clause for term in statement.terms}
    if clauses not in ({"", "before"}, {"", "after"}):
        return None
    main = {term.topic for term in statement.terms if not term.clause}
    other = {term.topic for term in statement.terms if term.clause}
    return (main, other) if "before" in clauses else (other, main)
