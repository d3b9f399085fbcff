"""The points on which two freely worded statements differ, found without trusting how either was parsed."""

from collections.abc import Iterator
from typing import NamedTuple

from compound_memory.core.claims.choices import PROJECT_WIDE, SINGLE_PURPOSE
from compound_memory.core.claims.qualities import names_quality, opposed_qualities
from compound_memory.core.claims.rivals import counted, incompatible
from compound_memory.core.claims.statement import ASSERTING, Statement, Term
from compound_memory.core.claims.subjects import qualifies
from compound_memory.core.claims.vocabulary import OWNING, SCOPE_WORDS, TEAM_WORDS, VERBS, word_set

_GIVING_UP = word_set("hand transfer give")
# How much shared subject matter each sort of value needs: the commoner the sort, the more.
_NEEDED = {"weekday": 1.0, "date": 1.0, "port": 1.0, "time": 1.5, "path": 1.5, "version": 2.0, "number": 2.0}
_NEEDED_FOR_AMOUNTS = 1.5
_COUNTS = {"characters": "number", "pixels": "number"}  # units that often go unsaid


class Point(NamedTuple):
    disputed: list[Term]
    needed: float  # the weight of shared words that would make it a conflict
    sweeping: bool = False  # said of all cases, so that it leaves no room for a second choice


def points(first: list[Statement], second: list[Statement]) -> Iterator[Point]:
    """Yield each way in which the opening statements of two claims may be at odds."""
    a, b = first[0], second[0]
    for one, others in ((a, second), (b, first)):
        if "owner" in one.slots:
            yield from _other_owner(one, others)
    if words := opposed_qualities(a, b):
        outright = names_quality(a) and names_quality(b)
        yield Point([term for term in a.terms + b.terms if term.word in words], 1.0 if outright else 1.5)
    if a.force in ASSERTING and b.force in ASSERTING:
        yield from _picks_rejected(a, b)
        yield from _picks_rejected(b, a)
        yield from _rival_amounts(a, b)
        if a.force == b.force == "yes":
            yield from _rival_tools(a, b)
    elif {a.force, b.force} in ({"no", "yes"}, {"no", "may"}):
        yield from _denies(a, b) if a.force == "no" else _denies(b, a)


def _other_owner(owned: Statement, claim: list[Statement]) -> Iterator[Point]:
    """The point at odds, if the claim speaks of ownership too and names the owner only as a former one, or not."""
    terms = [term for statement in claim for term in statement.terms]
    if owned.force != "yes" or claim[0].force != "yes":
        return
    owners = {term.word for term in owned.slots["owner"]}
    if owners & {term.word for term in claim[0].slots.get("owner", ())}:
        return
    gave_up = any(term.word in owners for term in terms) and any(term.word in _GIVING_UP for term in terms)
    if gave_up or (owners.isdisjoint(term.word for term in claim[0].terms) and any(map(_speaks_of_owning, claim))):
        named = [term for term in claim[0].terms if term.slot == "owner" or term.topic == "own" or term.word in owners]
        yield Point([*owned.slots["owner"], *named], 1.0)


def _speaks_of_owning(statement: Statement) -> bool:
    return any(
        (term.word in OWNING and (term.topic == "own" or not term.subject))
        or term.token.text in ("theirs", "ours")
        or (term.word in TEAM_WORDS and (term.token.possessive or term.role == "to"))
        for term in statement.terms
    )


def _picks_rejected(a: Statement, b: Statement) -> Iterator[Point]:
    rejected = [term for term in a.rejected if term.topic not in a.topics]
    picked = [term for term in b.terms if not term.clause and any(term.topic == other.topic for other in rejected)]
    if not picked or b.rejected or any(term.token.name and term.topic in b.topics for term in a.terms[-1:]):
        return
    is_named = any(term.token.name for term in rejected if term.topic in b.topics) and len(rejected) <= 2 * len(picked)
    if is_named or len(picked) >= len(rejected):
        chosen = [term for term in a.terms if term.token.name and term is not a.terms[0]]
        yield Point(picked + chosen, 0.0 if is_named and "all" in b.marks else 0.5 if is_named else 1.0)


def _rival_amounts(a: Statement, b: Statement) -> Iterator[Point]:
    ours, theirs = ({_COUNTS.get(slot, slot): terms for slot, terms in one.slots.items()} for one in (a, b))
    for slot in ours.keys() & theirs.keys():
        left, right = _less_articles(ours[slot]), _less_articles(theirs[slot])
        x, y = left[0], right[0]
        if len(left) + len(right) > 2 or x.token.kind != "value" or not incompatible(x, y):
            continue
        needed = _NEEDED.get(slot, _NEEDED_FOR_AMOUNTS)
        if slot == "number":
            if counted(a, x) and counted(b, y) and not (counted(a, x) & counted(b, y) or (x.bound and y.bound)):
                continue
            nouns = counted(a, x) | counted(b, y)
            same_noun = bool(nouns & a.topics & b.topics) if nouns else bool(x.bound and y.bound)
            if x.bound or y.bound:
                needed -= 0.5
            if same_noun:
                needed -= 0.5
        elif (x.bound and y.bound) or (slot == "path" and "only" in a.marks | b.marks):
            needed -= 0.5
        yield Point([x, y], needed)


def _less_articles(amounts: list[Term]) -> list[Term]:
    """The amounts less a "one" that is an article: "one booking covers five rooms" claims only the five."""
    return [term for term in amounts if term.token.text not in ("one", "a single")] or amounts


def _rival_tools(a: Statement, b: Statement) -> Iterator[Point]:
    left, right = _tools(a, b), _tools(b, a)
    if not left or not right:
        return
    # "X handles images" leaves room for another tool; "X handles all images" does not.
    if any(one.additive and not (tools[0].subject and "all" in one.marks) for one, tools in ((a, left), (b, right))):
        return
    sweeping = not {"all", "every", "only", "is the", "what"}.isdisjoint(a.marks | b.marks)
    families = {term.token.slot for term in left} & {term.token.slot for term in right} - {""}
    if any(family in PROJECT_WIDE or family in SINGLE_PURPOSE for family in families):
        yield Point(left + right, 0.0 if sweeping else 0.5, sweeping)
    elif families:
        yield Point(left + right, 1.0 if sweeping else 1.5, sweeping)
    elif sweeping:
        # Two known tools of different families usually do different jobs, and code need not be a tool at all.
        doubts = 2 if left[0].token.slot and right[0].token.slot else 0
        if left[0].token.code != right[0].token.code:
            doubts += 1
        yield Point(left + right, 1.0 + 0.5 * doubts, sweeping)


def _tools(statement: Statement, other: Statement) -> list[Term]:
    """The proper names that it alone has, other than those that only say which thing is meant."""
    return [
        term
        for term in statement.terms
        if term.token.name and term.token.kind != "value" and term.topic not in other.topics
        if not term.clause and term.role not in ("for", "of") and term.word not in SCOPE_WORDS
        if term.slot or (not term.token.code and _is_proper(statement, term))
    ]


def _is_proper(statement: Statement, term: Term) -> bool:
    """Whether a capitalised term is a name. At the start of a sentence, only a singular that acts alone is."""
    if term is not statement.terms[0]:
        return not term.subject and (bool(term.role) or term.previous in ("use", "be"))
    alone = term.subject and statement.ends_phrase(term) and not term.token.text.endswith(("s", "ing"))
    return alone and term.word not in VERBS and (" be ." not in statement.shape[:6] or "is the" in statement.marks)


def _denies(denial: Statement, claim: Statement) -> Iterator[Point]:
    """The point at odds, if the claim asserts most of what is denied, and of the same subject."""
    missing = [term for term in denial.terms if term.topic not in claim.topics]
    if len(denial.terms) < max(2, 2 * len(missing)):
        return
    if any(term.token.name and term is not denial.terms[0] for term in missing):
        return
    if (denial.negatives ^ claim.negatives) & denial.topics & claim.topics or "comma" in denial.marks:
        return
    if any(term.role not in ("", "of") for term in missing):
        return  # a narrower denial is only an exception
    if len(missing) > 1 and missing[0] is denial.terms[0] and not missing[0].subject:
        return  # the action that is forbidden is not mentioned
    last = denial.terms[-1]
    if last.topic not in claim.topics and qualifies(denial, [last], claim.topics):
        return  # "avoid merge conflicts" does not deny merging
    subject = [term for term in denial.terms if term.subject]
    if subject and claim.topics.isdisjoint(term.topic for term in subject) and "all" not in claim.marks:
        return
    if any(not term.subject and term.topic in claim.topics for term in denial.terms):
        yield Point([], 1.5 + 0.25 * len(missing))
