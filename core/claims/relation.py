"""How two claims relate, by subject, polarity and value."""

import re
from typing import Literal, NamedTuple

from compound_memory.core.claims.clauses import split_clauses
from compound_memory.core.claims.conflict import conflict
from compound_memory.core.claims.parsing import parse
from compound_memory.core.claims.rewording import reworded_conflict
from compound_memory.core.claims.sameness import same
from compound_memory.core.claims.statement import Statement
from compound_memory.core.claims.subjects import Spread
from compound_memory.core.claims.tokens import tokenize
from compound_memory.core.text.claim_key import claim_key

Relation = Literal["duplicate", "contradiction", "similar", "unrelated"]

# Longer text is a passage, not a claim: its opening is read and the rest must match word for word.
_READ_CHARACTERS = 600
_HEADING = re.compile(r".+(?=: |：)")


class Claim(NamedTuple):
    key: str
    statements: list[Statement]  # never empty
    unread: str
    topics: frozenset[str]
    heading: str  # the key of what it stands under, as in "Python backend: …"


def compare(a: str, b: str) -> Relation:
    """Return how two claims relate; their order does not matter.

    "similar" is a near repeat or a refinement that neither repeats nor contradicts.
    """
    return relate(read_claim(a), read_claim(b))


def read_claim(text: str) -> Claim:
    """Parse a claim once, to relate it to many."""
    key = claim_key(text)
    cut = len(text) if len(text) <= _READ_CHARACTERS else max(text.rfind(" ", 0, _READ_CHARACTERS), 0)
    statements = [parse(clause) for clause in split_clauses(tokenize(text[:cut]))] or [Statement()]
    topics = statements[0].topics
    if len(statements) > 1:
        topics = topics.union(*(statement.topics for statement in statements))
    # A question repeats no statement, and contradicts none.
    unread = " ".join(text[cut:].casefold().split())
    if text.rstrip().endswith("?"):
        unread += "?"
    heading = _HEADING.match(text[:cut])
    return Claim(key, statements, unread, topics, claim_key(heading[0]) if heading else "")


def relate(a: Claim, b: Claim, spread: Spread = lambda _: 0) -> Relation:
    """Relate two parsed claims. `spread` counts the claims that have a word: the rarer, the more it tells."""
    if a.key == b.key:
        return "duplicate"
    # A heading may name a scope, or turn its items into prohibitions, in any language.
    if a.heading and b.heading and a.heading != b.heading:
        return "unrelated"
    if b.key < a.key:
        a, b = b, a
    # A later clause leans on the earlier ones, so only the first that differs is judged.
    for left, right in zip(a.statements, b.statements, strict=False):
        if not same(left, right):
            if a.unread.endswith("?") or b.unread.endswith("?"):
                break
            if conflict(left, right, spread):
                return "contradiction"
            if left is a.statements[0] and reworded_conflict(a.statements, b.statements, spread):
                return "contradiction"
            break
    else:
        if a.topics and len(a.statements) == len(b.statements) and a.unread == b.unread:
            return "duplicate"
    return "similar" if _resemble(a, b) else "unrelated"


def _resemble(a: Claim, b: Claim) -> bool:
    first, second = a.statements[0].labels, b.statements[0].labels
    if first and second and first != second:
        return False
    shared = len(a.topics & b.topics)
    fewer, more = sorted((len(a.topics), len(b.topics)))
    return shared > 0 and (3 * shared >= 2 * more or (shared == fewer and 4 * shared >= more))
