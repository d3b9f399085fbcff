"""Finding the values on which two statements disagree."""

from compound_memory.core.claims.choices import SINGLE_PURPOSE
from compound_memory.core.claims.statement import Statement, Term
from compound_memory.core.claims.subjects import LIGHT_VERBS, Sign
from compound_memory.core.claims.vocabulary import ROLES

Rivals = list[tuple[list[Term], list[Term]]]

_LOWER = (">", ">=")
_UPPER = ("<", "<=")
_OCCASIONS = ("period", "weekday")


def rival_values(a: Statement, b: Statement) -> Rivals:
    """Return, for each slot that the two fill differently, the terms of each."""
    rivals = [(terms, b.slots[slot]) for slot, terms in a.slots.items() if slot in b.slots]
    rivals = [sides for sides in rivals if _disagree(*sides)] or _unlike_rivals(a, b)
    firsts = [(left[0], right[0]) for left, right in rivals]
    if any(_is_pick(x) for x, _ in firsts) and sum(x.slot != "version" for x, _ in firsts) > 1:
        return []  # one of the differences says what the other applies to: tabs in Go, spaces in Python
    named_agents = "passive" in a.marks or "passive" in b.marks
    if any(x.subject and y.subject and not x.bound and not (named_agents and _is_pick(x)) for x, y in firsts):
        return []
    optional = "may" in (a.force, b.force)
    several = (a.additive or b.additive or optional) and (optional or not all(_is_means(x) for x, _ in firsts))
    if several and not all(_is_amount(x) or x.bound or x.slot == "owner" for x, _ in firsts):
        return []
    if optional and any(x.slot in _OCCASIONS and not x.bound for x, _ in firsts):
        return []  # what can be paid monthly can be paid yearly too
    return rivals


def _is_means(term: Term) -> bool:
    """Whether a term is the one means of doing something, as the provider through which mail is sent."""
    return term.slot in SINGLE_PURPOSE and term.role == "with"


def _unlike_rivals(a: Statement, b: Statement) -> Rivals:
    """Rivals that were read as different sorts: a known tool and an unknown name, a version and a bare number."""
    left, right = _picks(a, b), _picks(b, a)
    if left and right and left[0].slot != right[0].slot:
        is_sole = _fills_role(a, left[0]) and _fills_role(b, right[0])
        if is_sole or (
            "name" in (left[0].slot, right[0].slot)
            and a.frame ^ b.frame <= _set_aside(a, left[0]) | _set_aside(b, right[0])
        ):
            return [(left, right)]
    for one, other in ((a, b), (b, a)):
        for slot in ("version", "port"):
            if slot in one.slots and slot not in other.slots and "number" not in one.slots:
                numbers = other.slots.get("number")
                if numbers and numbers[0] is other.terms[-1] and _disagree(one.slots[slot], numbers):
                    return [(one.slots[slot], numbers)]
    return []


def _set_aside(statement: Statement, pick: Term) -> frozenset[str]:
    """The topics to ignore beside a pick: light verbs, and the rest of a name of several words."""
    return LIGHT_VERBS | {term.topic for term in statement.terms if term.phrase == pick.phrase and term.token.name}


def _fills_role(statement: Statement, term: Term) -> bool:
    """Whether a term is given a role, as in "uses X as its broker" and "the broker is X"."""
    if term.previous == "be" or "is the" in statement.marks:
        return any(other.word in ROLES for other in statement.terms)
    return any(other.role == "as" and other is not term for other in statement.terms)


def _is_pick(term: Term) -> bool:
    return term.slot == "name" or term.token.kind == "choice"


def _is_amount(term: Term) -> bool:
    return term.token.kind == "value" and term.slot not in ("version", "path", "region", "email", "address")


def is_quantity(term: Term) -> bool:
    """Whether a term is a mere amount. Two that differ say less than two dates or two ports do."""
    return _is_amount(term) and term.slot not in ("weekday", "date", "time", "port")


def _picks(statement: Statement, other: Statement) -> list[Term]:
    return [term for term in statement.terms if term.slot and _is_pick(term) and term.topic not in other.topics]


def _disagree(left: list[Term], right: list[Term]) -> bool:
    if len(left) == 1 and len(right) == 1:
        return incompatible(left[0], right[0])
    ours, theirs = {term.word for term in left}, {term.word for term in right}
    if left[0].slot == "owner":
        return not (ours <= theirs or theirs <= ours)
    if left[0].token.kind != "value" or left[0].slot == "path":
        # With two apiece, one of each says where the other applies.
        return ours.isdisjoint(theirs) and min(len({term.role for term in side}) for side in (left, right)) == 1
    if len(left) == len(right):
        return ours != theirs and any(map(incompatible, left, right))
    return all(incompatible(x, y) for x in left for y in right)


def incompatible(x: Term, y: Term) -> bool:
    if {x.role, y.role} == {"from", "to"}:
        return False
    if (x.bound in _LOWER, x.bound in _UPPER) != (y.bound in _LOWER, y.bound in _UPPER):
        return _breaks_bound(x, y) or _breaks_bound(y, x)
    shorter, longer = sorted((x.word, y.word), key=len)
    if x.slot == "version":
        return not f"{longer.removesuffix('.x')}.".startswith(f"{shorter.removesuffix('.x')}.")
    if x.slot == "path":
        return not f"{longer}/".startswith(f"{shorter}/") and not longer.endswith(f"/{shorter}")
    if x.slot == "date":
        return shorter not in longer
    if x.token.kind == "value" and (ours := _magnitude(x)) and (theirs := _magnitude(y)):
        # 1 GB is often written for 1024 MB, and a month for 30 days.
        loosely = x.slot in ("size", "duration", "period") and x.token.text[-2:] != y.token.text[-2:]
        return abs(ours[0] - theirs[0]) > (0.025 * ours[0] + 0.025 * theirs[0] if loosely else 0)
    return shorter != longer


def _breaks_bound(limit: Term, term: Term) -> bool:
    allowed, amount = _magnitude(limit), _magnitude(term)
    if not limit.bound or not allowed or not amount:
        return False
    if term.bound in ("<", ">") and limit.bound in ("<", ">"):
        return False  # two triggers, as in "alert below 10" and "alert above 90"
    return amount > allowed if limit.bound in _UPPER else amount < allowed


def _magnitude(term: Term) -> tuple[float, ...]:
    try:
        return tuple(map(float, term.word.split("."))) if term.slot == "version" else (float(term.word),)
    except ValueError:
        return ()


def sign_of(a: Statement, b: Statement, left: list[Term], right: list[Term]) -> Sign:
    """How unlikely it is that two claims about different things would differ in just this way."""
    x, y = left[0], right[0]
    if "name" in (x.slot, y.slot):
        return Sign.SOME if _fills_role(a, x) and _fills_role(b, y) else Sign.NONE
    if x.slot == "number" and y.slot == "number":
        ours, theirs = counted(a, x), counted(b, y)
        if ours and theirs and ours.isdisjoint(theirs):
            return Sign.SOME if x.bound and y.bound else Sign.NONE
        return Sign.STRONG if (ours and theirs) or (x.bound and y.bound) else Sign.SOME
    if x.slot in ("version", "port") or (x.slot == "path" and x.role != y.role):
        return Sign.SOME
    return Sign.STRONG


def counted(statement: Statement, number: Term) -> set[str]:
    phrase = [term for term in statement.terms if term.phrase == number.phrase and term.token.kind != "value"]
    return {term.topic for term in phrase if term.token.text != "times"}
