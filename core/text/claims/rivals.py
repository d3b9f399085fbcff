"""Finding the values on which two statements disagree."""

from compound_memory.core.text.claims.statement import Statement, Term

Rivals = list[tuple[list[Term], list[Term]]]

_LOWER = (">", ">=")
_UPPER = ("<", "<=")


def rival_values(a: Statement, b: Statement) -> Rivals:
    """Return, for each slot that the two fill differently, the terms of each."""
    rivals = [(terms, b.slots[slot]) for slot, terms in a.slots.items() if slot in b.slots]
    rivals = [(left, right) for left, right in rivals if _disagree(left, right)]
    if not rivals:
        left, right = _picks(a, b), _picks(b, a)
        if left and right and "name" in (left[0].slot, right[0].slot) and left[0].slot != right[0].slot:
            rivals = [(left, right)]
    picks = [sides for sides in rivals if _is_pick(sides[0][0])]
    if picks and (len(picks) > 1 or any(left[0].slot != "version" for left, _ in rivals if not _is_pick(left[0]))):
        return []  # one of the differences says what the other applies to: tabs in Go, spaces in Python
    if any(
        left[0].subject and right[0].subject and left[0].slot != "owner" for left, right in rivals if not left[0].bound
    ):
        if not ("passive" in a.marks and "passive" in b.marks and picks):
            return []
    several = a.additive or b.additive or "may" in (a.force, b.force)
    if several and not all(_is_amount(left[0]) or left[0].bound for left, _ in rivals):
        return []
    return rivals


def _is_pick(term: Term) -> bool:
    return term.slot == "name" or term.token.kind == "choice"


def _is_amount(term: Term) -> bool:
    return term.token.kind == "value" and term.slot not in ("version", "path", "region", "email", "weekday", "address")


def _picks(statement: Statement, other: Statement) -> list[Term]:
    return [term for term in statement.terms if term.slot and _is_pick(term) and term.topic not in other.topics]


def _disagree(left: list[Term], right: list[Term]) -> bool:
    if len(left) == 1 and len(right) == 1:
        return _incompatible(left[0], right[0])
    ours, theirs = {term.word for term in left}, {term.word for term in right}
    if left[0].token.kind != "value" or left[0].slot == "path":
        return ours.isdisjoint(theirs)
    if len(left) == len(right):
        return ours != theirs and any(map(_incompatible, left, right))
    return all(_incompatible(x, y) for x in left for y in right)


def _incompatible(x: Term, y: Term) -> bool:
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
