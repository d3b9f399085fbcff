"""Whether two statements cannot both hold: they differ on a point, and are about the same thing."""

from typing import NamedTuple

from compound_memory.core.claims.choices import PROJECT_WIDE, SINGLE_PURPOSE
from compound_memory.core.claims.rivals import Rivals, is_quantity, rival_values, sign_of
from compound_memory.core.claims.statement import ASSERTING, Statement, Term
from compound_memory.core.claims.subjects import (
    Leftovers,
    Sign,
    Spread,
    leftovers,
    measures_other_things,
    qualifies,
    same_subject,
)
from compound_memory.core.claims.swaps import swaps_word
from compound_memory.core.claims.vocabulary import word_set

_OPPOSED_FORCES = ({"yes", "no"}, {"may", "no"}, {"yes", "optional"})
_CHOOSING = ("use", "prefer")
_TRAFFIC = word_set("connection request traffic")  # what any port takes


class _Dispute(NamedTuple):
    """A point of difference, which is a conflict if the rest turns out to be about one thing."""

    a: Statement
    b: Statement
    rest: Leftovers
    sign: Sign


def conflict(a: Statement, b: Statement, spread: Spread) -> bool:
    if a.labels != b.labels or a.is_history != b.is_history:
        return False
    found = _rejection(a, b) or _rejection(b, a) or _difference(a, b)
    return found if isinstance(found, bool) else same_subject(*found, spread)


def _difference(a: Statement, b: Statement) -> _Dispute | bool:
    if a.negatives != b.negatives:
        others = {term.topic: term for term in b.terms}
        opposed = [(x, others[x.topic]) for x in a.terms if x.topic in others and x.sign != others[x.topic].sign]
        if opposed:
            return len(opposed) == 1 and _opposites(a, b, *opposed[0])
    if a.force != b.force and {a.force, b.force} in _OPPOSED_FORCES:
        return _denial(a, b) if b.force in ASSERTING else _denial(b, a)
    if a.force not in ASSERTING or b.force not in ASSERTING:
        return False
    if a.slots and b.slots and (rivals := rival_values(a, b)):
        return _values(a, b, rivals)
    return _excludes(a, b) or _reverses_order(a, b) or swaps_word(a, b)


def _rejection(a: Statement, b: Statement) -> _Dispute | bool:
    """The dispute, if `b` picks the Y of `a`'s "X instead of Y"."""
    if not a.rejected or a.force not in ASSERTING or b.force != "yes":
        return False
    words = {term.word for term in a.rejected} - {term.word for term in a.terms}
    picked = [term for term in b.terms if term.word in words and not term.clause]
    if not picked or (
        len(picked) * 2 < len(words) and not (a.rejected[0].word == picked[0].word and b.ends_phrase(picked[0]))
    ):
        return False
    # What `a` picks is a value, or stands just after its verb or just before the rejection.
    kept = {term.word for term in b.terms}
    own = [term for term in a.terms if term.word not in kept]
    chosen = [term for term in own if term.slot or term.previous in _CHOOSING] or own[-1:]
    if not chosen or (a.terms[-1].word in kept - words and a.terms[-1].slot):
        return False
    phrases = {term.phrase for term in chosen}
    rest = leftovers(a, b, [*picked, *(term for term in own if term.phrase in phrases)])
    if not rest.shared:
        if not rest.left:  # a rule with no scope covers every use
            return bool(picked[0].slot or picked[0].previous in _CHOOSING or not rest.right)
        return not rest.right and not picked[0].role and not any(term.clause for term in rest.left)
    if picked[0].token.name and b.ends_phrase(picked[0]):
        rest = rest._replace(shared=rest.shared | {picked[0].topic})
    return _Dispute(a, b, rest, Sign.STRONG if len(picked) >= len(words) else Sign.SOME)


def _opposites(a: Statement, b: Statement, x: Term, y: Term) -> _Dispute | bool:
    if x.subject or y.subject or x.clause or y.clause or _differ_in_values(a, b):
        return False
    both_denied = a.force == b.force == "no" and (x.token.either_or or y.token.either_or)
    if not both_denied and not (a.force in ASSERTING and b.force in ASSERTING and "yes" in (a.force, b.force)):
        return False
    if not (_is_predicate(a, x) and _is_predicate(b, y)):
        return False
    rest = leftovers(a, b, [x, y])
    return bool(rest.shared) and _Dispute(
        a, b, rest, Sign.STRONG if x.token.either_or or y.token.either_or else Sign.SOME
    )


def _is_predicate(statement: Statement, term: Term) -> bool:
    """Whether a term picks a side, as in "use absolute imports", and not as in "delete unused files"."""
    if statement.ends_phrase(term) or statement.terms[-1].word == "first" or term.token.text.endswith("cluding"):
        return True
    if statement.force == "may" or any(other.word == "accept" for other in statement.terms):
        return True
    return term.previous in (*_CHOOSING, "be", "without", "have", "") or term.role in ("in", "with", "as")


def _differ_in_values(a: Statement, b: Statement) -> bool:
    return all(
        any(term.token.kind != "word" and term.topic not in other.topics for term in one.terms)
        for one, other in ((a, b), (b, a))
    )


def _denial(denial: Statement, claim: Statement) -> _Dispute | bool:
    """The dispute, if a denial covers the claim. A narrower denial is only an exception."""
    if "guess" in denial.marks or denial.topics.isdisjoint(claim.topics) or _swaps_roles(denial, claim):
        return False
    rest = leftovers(denial, claim, [])
    if "refusal" in denial.marks or "forbid" in denial.marks:
        rest = rest._replace(right=[term for term in rest.right if term.word != "accept"])
    if denial.force == "optional" and denial.terms[-1].topic not in claim.topics:
        return False  # the thing that is not needed goes unmentioned
    if rest.right and "comma" in denial.marks and "and" in denial.marks:
        return False  # what is denied may be the whole list, and not each item
    if not rest.left and len(rest.shared) > 1 and not any(term.clause for term in denial.terms):
        rest = rest._replace(right=[term for term in rest.right if term.clause != "if"])
    if not rest.left and not rest.right:
        if len(rest.shared) == 1:
            return _verbs(denial) == _verbs(claim) or bool(denial.slots)
        return _Dispute(denial, claim, rest, Sign.SOME)
    if not rest.left and len(rest.shared) == 1:
        picked = next(term for term in claim.terms if term.topic in rest.shared)
        chooses = picked.previous in _CHOOSING or bool(picked.slot and not picked.subject)
        narrowed = qualifies(claim, rest.right, rest.shared) and picked.slot not in PROJECT_WIDE
        return chooses and _verbs(denial) <= {"use"} and len(rest.right) <= 3 and not narrowed
    if any(term.token.kind != "word" or (term.token.name and term is not denial.terms[0]) for term in rest.left):
        return False
    if rest.left and (not rest.right or any(term.clause or term.role for term in rest.left)):
        return False
    if len(rest.shared) <= len(rest.left) or qualifies(denial, [t for t in rest.left if not t.subject], rest.shared):
        return False
    if any(term.subject for term in rest.left) and not any(t.subject and t.topic in rest.shared for t in denial.terms):
        return False  # what one party may not do, another may
    # What is denied is the predicate, so the other claim must assert some of it.
    return any(not term.subject and term.topic in rest.shared for term in denial.terms) and _Dispute(
        denial, claim, rest, Sign.SOME
    )


def _verbs(statement: Statement) -> set[str]:
    return statement.marks & {"use", "need", "have"}


def _swaps_roles(a: Statement, b: Statement) -> bool:
    """Whether the parts differ: "A calls B" sits well with "B never calls A", "before X" with "never after X"."""
    others = {term.topic: term for term in b.terms}
    pairs = [(term, others[term.topic]) for term in a.terms if term.topic in others]
    if len(a.topics) == len(a.terms) and any(
        (x.clause != y.clause and x.clause and y.clause) or {x.role, y.role} == {"from", "to"} for x, y in pairs
    ):
        return True
    if a.topics != b.topics:
        return False
    if any(x.subject and not y.subject for x, y in pairs) and any(y.subject and not x.subject for x, y in pairs):
        return not (a.slots and b.slots and a.slots.keys() <= PROJECT_WIDE.keys())
    return any(x.role == "to" and not y.role for x, y in pairs) and any(y.role == "to" and not x.role for x, y in pairs)


def _values(a: Statement, b: Statement, rivals: Rivals) -> _Dispute | bool:
    disputed = [term for sides in rivals for side in sides for term in side]
    rest = leftovers(a, b, disputed)
    slots = {term.slot for term in disputed}
    if (
        slots <= SINGLE_PURPOSE
        and (rest.left or rest.right)
        and not any(term.role == "for" for term in rest.left + rest.right)
    ):
        rest = rest._replace(shared=rest.shared | slots)
    if slots in ({"port"}, {"version"}):
        # Listens on, binds to or is reached at; runs on, ships with or needs: the verb does not matter.
        rest = rest._replace(left=_less_verb(a, rest.left), right=_less_verb(b, rest.right))
    if slots == {"port"}:
        rest = rest._replace(left=_less_traffic(rest.left), right=_less_traffic(rest.right))
    if all(map(is_quantity, disputed)) and measures_other_things(a, b, rest):
        return False
    if not rest.shared:
        return not rest.left and not rest.right and slots <= {*PROJECT_WIDE, *SINGLE_PURPOSE, "port"}
    return not _swaps_roles(a, b) and _Dispute(a, b, rest, max(sign_of(a, b, *sides) for sides in rivals))


def _less_traffic(terms: list[Term]) -> list[Term]:
    return [term for term in terms if term.subject or term.word not in _TRAFFIC]


def _less_verb(statement: Statement, terms: list[Term]) -> list[Term]:
    verb = next((term for term in statement.terms if not term.subject), None)
    if verb and verb.token.name:
        return terms
    return [term for term in terms if term is not verb] if statement.terms[0].subject else terms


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
    return (x.subject, x.role, x.clause) == (y.subject, y.role, y.clause) and not x.clause


def _reverses_order(a: Statement, b: Statement) -> bool:
    """Whether "X before Y" meets "X after Y" or "Y before X"."""
    if a.topics != b.topics:
        return False
    left, right = _sequence(a), _sequence(b)
    return left is not None and right is not None and bool(left[0] - right[0]) and bool(left[1] - right[1])


def _sequence(statement: Statement) -> tuple[set[str], set[str]] | None:
    clauses = {term.clause for term in statement.terms}
    if clauses not in ({"", "before"}, {"", "after"}):
        return None
    # "It" stands for a noun of the other clause, so then only the verbs tell the steps apart.
    end = 1 if "it" in statement.topics else None
    main = set([term.topic for term in statement.terms if not term.clause][:end])
    other = set([term.topic for term in statement.terms if term.clause][:end])
    return (main, other) if "before" in clauses else (other, main)
