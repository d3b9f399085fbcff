"""Telling the values that a statement claims from the things that it is about.

In "Service 12 listens on port 8012" another port would be a rival claim, and another service a different one.
"""

from itertools import takewhile

from compound_memory.core.claims.choices import PROJECT_WIDE
from compound_memory.core.claims.statement import Statement, Term
from compound_memory.core.claims.subjects import VAGUE
from compound_memory.core.claims.vocabulary import (
    ADDITIVE,
    ASSIGNING,
    COUNTABLE_VERBS,
    MEASURES,
    OPPOSITES,
    OWNING,
    ROLES,
    SCOPE_WORDS,
    TEAM_WORDS,
    TOPICS,
    VERBS,
    word_set,
)

_DESCRIBING = {family: word_set(f"{words} tool standard choice default") for family, words in PROJECT_WIDE.items()}
_ARRANGING = word_set("sort key partition order group shard index")
_OWNER_NOUNS = ("owner", "maintainer", "responsibility")
_MEANS = word_set("default email post phone sms mail name design convention accident mistake")
_VERSIONED = word_set("node nodejs android ios macos windows xcode jdk sdk dotnet chrome firefox safari")
_PORT_WORDS = frozenset(("port", "listen"))
_PLACING = frozenset(("in", "to", "from", "with", "as", "by"))
_CHOOSING = frozenset(("use", "prefer", "be", "change"))
_ADJECTIVE_ENDINGS = ("ed", "ing", "ble", "ive", "al", "ous", "ful", "less", "ic", "y", "ent", "ant")


def assign_slots(statement: Statement) -> None:
    """Mark the statement's values, then fill in its topics, labels and frame."""
    terms, marks = statement.terms, statement.marks
    if "by" in statement.shape:
        _make_active(statement)
    words = {term.word for term in terms}
    statement.additive = "also" in marks or any(term.word in ADDITIVE and not term.subject for term in terms)
    if not words.isdisjoint(OWNING):
        _mark_owner(statement)
    labels = []
    for position, term in enumerate(terms):
        token = term.token
        if term.slot:
            continue
        if token.kind == "value":
            term.slot = _value_slot(statement, position, words)
            term.topic = f"{term.slot or token.slot}={term.word}"
            if not term.slot and token.slot == "number":
                labels.append(term.word)
        elif token.kind == "choice":
            term.slot = token.slot if _is_chosen(statement, position) else ""
        elif ((token.name or term.previous == "be") and _is_named(statement, position, words)) or (
            ("use" in marks or " as " in statement.shape) and _is_lower_case_tool(statement, position)
        ):
            term.slot = "name"
    _drop_implied(statement)
    for term in statement.terms:
        if term.slot:
            statement.slots.setdefault(term.slot, []).append(term)
    statement.labels = frozenset(labels)
    statement.negatives = frozenset([term.topic for term in terms if term.sign < 0])
    statement.topics = frozenset([term.topic for term in statement.terms])
    statement.frame = frozenset([term.topic for term in statement.terms if not term.slot or term.subject])


def _make_active(statement: Statement) -> None:
    """Read "X is renewed by Y" as "Y renews X"."""
    terms = statement.terms
    subject = [term for term in terms if term.subject]
    agent = [term for term in terms if term.role == "by" and not term.clause]
    if not subject or not agent or agent[-1].token.kind == "value" or agent[0].word in _MEANS:
        return
    rest = [term for term in terms if not term.subject and (term.role != "by" or term.clause)]
    if not rest or rest[0].previous not in ("be", "have", "past", "not"):
        return
    if rest[0].word in _ARRANGING and agent[0].token.kind != "choice":
        return  # "sorted by date" names no agent
    for term in subject:
        term.subject = False
    for term in agent:
        term.subject, term.role = True, ""
        if all(other.token.name and other.token.kind == "word" for other in agent):
            term.slot = "name"
    statement.terms[:] = [*agent, rest[0], *subject, *rest[1:]]
    statement.marks.add("passive")


def _mark_owner(statement: Statement) -> None:
    terms = statement.terms
    position, verb = next((position, term) for position, term in enumerate(terms) if term.word in OWNING)
    if verb.token.text == "ownership" and "have" in statement.marks and terms[0].subject:
        _name_owners(statement, verb, [term for term in terms if term.subject])
        return
    if verb.token.text in ("own", "lead", "leads") and verb.previous != "word":
        return
    if verb.token.text.endswith("ed") and verb.previous == "be" and "passive" not in statement.marks:
        return
    if verb.word == "belong" or verb.token.text.startswith(_OWNER_NOUNS) or verb.subject:
        owners = [term for term in terms[position + 1 :] if not term.subject and term.role in ("", "to")]
        owners = list(takewhile(lambda term: term.previous != "comma", owners))
        if not verb.subject and verb.word != "belong":
            owners = [term for term in terms[:position] if not term.subject] or terms[:position]
    else:
        owners = terms[:position]
    if not 0 < len(owners) <= 4 or any(term.clause for term in owners):
        return
    if verb.token.text.startswith(_OWNER_NOUNS) and "be" not in statement.marks:
        return
    _name_owners(statement, verb, owners)


def _name_owners(statement: Statement, verb: Term, owners: list[Term]) -> None:
    terms = statement.terms
    verb.topic = "own"
    for term in terms:
        term.subject = False
    for term in owners:
        term.slot = "owner"
    former = [term for term in terms if term.role == "from"] if " over" in verb.token.text else []
    statement.rejected += former
    terms[:] = [term for term in terms if not (term.slot and term.word in TEAM_WORDS) and term not in former]


def _value_slot(statement: Statement, position: int, words: set[str]) -> str:
    terms = statement.terms
    term = terms[position]
    slot = term.token.slot
    if slot == "number":
        slot = _number_slot(statement, position, words)
        return "" if term.clause and slot == "number" and not term.bound and term.previous == "be" else slot
    if slot == "duration" and term.previous == "every":
        return "period"
    if slot == "duration" and term.token.text.startswith(("a ", "an ")) and position > 1:
        return "period" if terms[position - 2].slot == "number" and term.previous == "word" else slot  # 5 posts a day
    if slot == "path" and position and terms[position - 1].token.text in ("named", "called"):
        return "name"
    if slot in ("path", "email", "region", "address"):
        placed = term.previous in _CHOOSING or (term.role in _PLACING and term.previous != "and")
        return slot if placed and not term.clause else ""
    if slot == "ordinal":
        return slot if term.role == "in" else ""
    return slot


def _number_slot(statement: Statement, position: int, words: set[str]) -> str:
    terms, marks = statement.terms, statement.marks
    term = terms[position]
    before = terms[position - 1] if position and term.previous in ("word", "choice") else None
    after = terms[position + 1] if position + 1 < len(terms) and terms[position + 1].previous == "value" else None
    if position == 0 and not term.previous and not term.subject and len(terms) > 1 and "be" not in marks:
        return ""  # an item of a list, as in "2 workers"
    if before is None:
        if after is None and len(term.word) > 1 and not words.isdisjoint(_PORT_WORDS) and not term.bound:
            return "port"
        return "version" if "version" in words and after is None else "number"
    if before.word in ("port", "version"):
        return before.word
    if before.token.kind == "choice" or ("." in term.word and before.word not in VERBS and after is None):
        return "version"
    if before.word in _VERSIONED and not term.subject and (before.token.name or before.word != "nod"):
        return "version"
    if before.word in MEASURES or (after and after.token.text.endswith("s") and "we" in marks):
        return "number"
    if before.token.name and not term.subject and (before.previous not in ("", "word") or terms[0].subject):
        return "version"
    if before.word in VERBS and before.word not in COUNTABLE_VERBS:
        return "number"
    counts = after is not None and after.token.text.endswith("s") and not term.subject
    if counts and terms[0].subject and not before.role:
        return "number"
    return "number" if position > 1 and before.token.text.endswith(("s", "ed")) and (counts or not after) else ""


def _is_chosen(statement: Statement, position: int) -> bool:
    """Whether a known technology is what the statement picks, as against where it applies."""
    term = statement.terms[position]
    if term.clause or term.role in ("for", "of"):
        return False
    if term.subject and ("is the" in statement.marks or "what" in statement.marks or ". be use" in statement.shape):
        term.subject = False
    if term.subject:
        following = statement.terms[position + 1 : position + 2]
        return not (following and following[0].subject)
    if term.token.slot in PROJECT_WIDE or term.previous in _CHOOSING or term.role or position == 0:
        return True
    return statement.terms[0].subject and statement.ends_phrase(term)


def _is_named(statement: Statement, position: int, words: set[str]) -> bool:
    """Whether an unknown word is the one name that the statement gives to something."""
    terms, marks = statement.terms, statement.marks
    term = terms[position]
    if term.clause or term.token.either_or or len(terms) < 2 or "](" in term.word:
        return False
    if term.word in SCOPE_WORDS and not (term.token.code and term.previous == "be"):
        return False
    if term.subject:
        if "is the" in marks and all(other.token.name for other in terms if other.subject):
            term.subject = False
            return True
        return False
    follows_name = position and terms[position - 1].slot == "name"
    if follows_name and (terms[position - 1].phrase == term.phrase or term.previous == "and"):
        return True
    if position == 0 and not term.previous:
        return False
    if not term.token.name:
        head = terms[position - 1].word in ROLES and position == len(terms) - 1
        return head and "all" not in marks and term.sign > 0 and not term.token.text.endswith(_ADJECTIVE_ENDINGS)
    if term.previous == "be":
        return term.word not in VERBS
    if term.previous in ("use", "prefer", "change"):
        return any(other.role in ("as", "for", "to") for other in terms[position + 1 :]) or "change" in marks
    if position and terms[position - 1].word in ("nam", "call") and term.previous == "word":
        return terms[position - 1].previous == "be"
    return term.previous == "preposition" and term.role in _PLACING and not words.isdisjoint(ASSIGNING)


def _is_lower_case_tool(statement: Statement, position: int) -> bool:
    """Whether a word may be a name and is given a job, as in "we run foo as the proxy"."""
    term, later = statement.terms[position], statement.terms[position + 1 :]
    if not later or term.subject or term.clause or term.role or not may_be_name(statement, term):
        return False
    if later[0].role == "as":
        return any(other.word in ROLES for other in later)
    return term.previous == "use" and later[0].role == "for"


def may_be_name(statement: Statement, term: Term) -> bool:
    """Whether a term is a lone singular with no article, and no word that we know."""
    if term.word in VERBS or term.word in TOPICS or term.word in OPPOSITES or term.word in SCOPE_WORDS:
        return False
    if term.topic in VAGUE or term.token.kind != "word" or term.token.text.endswith((*_ADJECTIVE_ENDINGS, "s", "tion")):
        return False
    return term.bare and statement.ends_phrase(term)


def _drop_implied(statement: Statement) -> None:
    """Leave out what the values already say: "port" before a port, "package manager" beside pnpm."""
    terms = statement.terms
    slots = {term.slot for term in terms}
    if "port" in slots or "version" in slots:
        terms[:] = [term for term in terms if term.slot or term.word not in slots]
    for family in slots.intersection(PROJECT_WIDE):
        if all(term.slot == family or term.word in _DESCRIBING[family] for term in terms):
            terms[:] = [term for term in terms if term.slot == family]
            for term in terms:
                term.subject, term.role = False, ""
